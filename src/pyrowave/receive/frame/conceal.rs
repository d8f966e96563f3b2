//! Filling a frame's holes with blocks of the frame before, where the picture has not changed.
//!
//! An old block is better than zeros if it differs from the lost one by less than the lost one's
//! own energy. That cannot be measured, so the blocks that did arrive for the same part of the
//! picture stand witness.

use std::mem;

use super::checked::Frame;
use super::store::Store;
use crate::bitstream::layout::{Band, LEVELS};
use crate::bitstream::record::BlockRecord;
use crate::dequant::{self, BLOCK};
use crate::{Execution, PlaneMut, Threading};

/// For how many frames in a row one block may stand in.
const MAX_AGE: u8 = 3;

/// How many blocks are asked about one hole.
const WITNESSES: usize = 4;

/// The change below which witnesses of the hole's level, or a finer one, let an old block in.
/// At 1 it would be no better than zeros, and an unrelated picture gives about 2.
const SMALL_CHANGE: f32 = 0.5;

/// The same for coarser witnesses, which motion disturbs less than the lost block.
const NO_CHANGE: f32 = 0.02;

/// Keeps a copy of the last frame, with its holes filled.
#[derive(Debug)]
pub(crate) struct Concealer {
    last: Store,
    /// For each block of `last`, how many frames ago it arrived.
    ages: Vec<u8>,
    next: Store,
    bands: Vec<Band>,
    /// The [`change`] of each witness, once it has been measured.
    changes: Vec<Option<f32>>,
}

impl Concealer {
    pub(crate) fn new(like: &Store) -> Self {
        let (last, next) = (like.sibling(), like.sibling());
        Self { last, ages: Vec::new(), next, bands: Vec::new(), changes: Vec::new() }
    }

    /// Forgets the last frame, as after a seek.
    pub(crate) fn reset(&mut self) {
        self.last.clear();
    }

    /// Takes the next frame of a stream, and gives it back with what could be filled in.
    pub(crate) fn conceal<'a>(&'a mut self, frame: &Frame<'a>) -> Frame<'a> {
        let shape = frame.header.shape;
        self.next.copy_frame(frame);
        match self.last.frame().filter(|last| last.header.shape == shape) {
            Some(last) if frame.counts.missing() > 0 => {
                self.bands.clear();
                self.bands.extend(shape.bands());
                self.changes.clear();
                self.changes.resize(frame.offsets.len(), None);
                let mut pair =
                    Pair { now: *frame, last, bands: &self.bands, changes: &mut self.changes };
                for band in &self.bands {
                    for index in band.blocks.clone() {
                        let age = mem::take(&mut self.ages[index]);
                        if frame.record(index).is_none()
                            && let Some(old) = last.record(index).filter(|_| age < MAX_AGE)
                            && pair.is_unchanged_at(band, index)
                        {
                            self.next.conceal_with(old);
                            self.ages[index] = age + 1;
                        }
                    }
                }
            }
            _ => {
                self.ages.clear();
                self.ages.resize(frame.offsets.len(), 0);
            }
        }
        mem::swap(&mut self.last, &mut self.next);
        self.last.frame().unwrap_or(*frame)
    }
}

/// A frame and the one before it, of one shape.
struct Pair<'a> {
    now: Frame<'a>,
    last: Frame<'a>,
    bands: &'a [Band],
    changes: &'a mut [Option<f32>],
}

impl Pair<'_> {
    /// Asks the nearest level that has witnesses: the hole's own, then finer ones, then coarser.
    /// LL comes last, because unrelated pictures often share their brightness.
    fn is_unchanged_at(&mut self, hole: &Band, index: usize) -> bool {
        let finer = (0..=hole.level).rev().map(|level| (level, false, SMALL_CHANGE));
        let coarser = (hole.level + 1..LEVELS).map(|level| (level, false, NO_CHANGE));
        let mut tiers = finer.chain(coarser).chain([(LEVELS - 1, true, NO_CHANGE)]);
        let verdict = tiers.find_map(|(level, is_lowpass, limit)| {
            let bands = self.bands.iter();
            let bands = bands.filter(|band| band.level == level && (band.kind == 0) == is_lowpass);
            Some(self.mean_change(bands.flat_map(|band| band.blocks_over(hole, index)))? < limit)
        });
        verdict.unwrap_or(false)
    }

    /// The mean [`change`] of the first few of these blocks that have arrived. Long records, which
    /// have more to say, weigh more.
    fn mean_change(&mut self, indices: impl Iterator<Item = usize>) -> Option<f32> {
        let (now, last) = (self.now, self.last);
        // A block that a partial frame lacked may have been lost, and then says nothing.
        let is_known = |&index: &usize| last.counts.missing() == 0 || last.record(index).is_some();
        let (mut sum, mut weights) = (0.0, 0.0);
        for block in indices.filter(is_known).filter_map(|index| now.record(index)).take(WITNESSES)
        {
            let measure = || change(block, last.record(block.index()));
            sum += block.len() as f32 * *self.changes[block.index()].get_or_insert_with(measure);
            weights += block.len() as f32;
        }
        (weights > 0.0).then(|| sum / weights)
    }
}

/// The energy of a block's change, as a share of its own, from 0 to 2.
fn change(now: BlockRecord<'_>, last: Option<BlockRecord<'_>>) -> f32 {
    let Some(last) = last else { return 1.0 };
    if now.is_copy_of(last) {
        return 0.0;
    }
    let Some((now, last)) = coefficients(now).zip(coefficients(last)) else { return 2.0 };
    // A sum for each column, so that the compiler may use vectors.
    let (mut changed, mut energy) = ([0.0; BLOCK], [0.0; BLOCK]);
    for (now, last) in now.iter().zip(&last) {
        for x in 0..BLOCK {
            changed[x] += (now[x] - last[x]) * (now[x] - last[x]);
            energy[x] += now[x] * now[x];
        }
    }
    // This `min` also turns NaN into 2.
    (changed.iter().sum::<f32>() / energy.iter().sum::<f32>()).min(2.0)
}

fn coefficients(block: BlockRecord<'_>) -> Option<[[f32; BLOCK]; BLOCK]> {
    let mut rows = [[0.0; BLOCK]; BLOCK];
    let plane = PlaneMut::packed(rows.as_flattened_mut(), BLOCK, BLOCK).ok()?;
    let execution = Execution::default().with_threading(Threading::Single);
    dequant::band(&[0], block.onward(), plane, execution).ok()?;
    Some(rows)
}
