//! Faults that may strike any block or any sign.
//!
//! The forward transform of the error tells what each coefficient of the port was. Each block
//! takes what comes closest among the choices that the fault leaves it. Clamping and the crop hide
//! part of the error, so this is repeated on what remains.

use std::sync::Arc;

use super::regression::residual;
use crate::bitstream::layout::LEVELS;
use crate::dequant::{ABSENT, BLOCK};
use crate::oracle::coding::{Coding, zip};
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Suspects, suspects};
use crate::oracle::explain::model::blocks::{Blocks, Coefficients, ZEROS, dequantise};
use crate::oracle::explain::score::{Bar, FEWEST_DIFFERENCES};
use crate::oracle::explain::trial::Trial;
use crate::oracle::stage::StageId;
use crate::oracle::wavelet;
use crate::pyrowave::Shape;
use crate::pyrowave::decode::reference::Image;

/// The rounds of one fit together decode about this many samples at most.
const BUDGET: usize = 1 << 26;

/// A decoder with other blocks.
struct Replaced {
    blocks: Vec<Coefficients>,
    cause: Cause,
    claim: String,
    bar: Bar,
}

impl Fault for Replaced {
    fn block(&self, _: &Blocks<'_>, index: usize) -> Coefficients {
        self.blocks[index].clone()
    }

    fn describe(&self, _: Coding) -> (Cause, String) {
        (self.cause.clone(), self.claim.clone())
    }

    fn bar(&self) -> Bar {
        self.bar
    }
}

impl Replaced {
    fn unchanged(trial: &Trial<'_>) -> Self {
        let blocks = (0..trial.blocks.count()).map(|i| trial.blocks.right(i).clone()).collect();
        Self { blocks, cause: Cause::Dequantisation, claim: String::new(), bar: Bar::Fitted }
    }

    /// The indices of the blocks that differ from the right ones.
    fn changed(&self, trial: &Trial<'_>) -> Vec<usize> {
        (0..self.blocks.len()).filter(|&i| self.blocks[i] != *trial.blocks.right(i)).collect()
    }

    /// Offers this decoder as a suspect whose changed blocks are missing or left over, if it has any.
    fn blame_blocks(self, trial: &Trial<'_>) -> Suspects {
        let changed = self.changed(trial).into_iter();
        let (missing, stale): (Vec<_>, Vec<_>) = changed.partition(|&i| self.blocks[i] == *ZEROS);
        let kinds = [(&missing, "missing"), (&stale, "left over from an earlier frame")];
        let claims = kinds.into_iter().filter_map(|(blocks, what)| {
            let first = locate(trial.shape, *blocks.first()?)?;
            Some(match blocks.len() {
                1 => format!("One block is {what}: {first}."),
                count => format!("{count} blocks are {what}, the first of them {first}."),
            })
        });
        let mut claim = claims.collect::<Vec<_>>().join(" ");
        if !stale.is_empty() && stale.iter().all(|&i| trial.blocks.frame.offsets[i] == ABSENT) {
            claim += " A block that a frame does not send is zeros, and must be cleared.";
        }
        let any = !claim.is_empty();
        suspects(any.then_some(Self { cause: Cause::Blocks { missing, stale }, claim, ..self }))
    }
}

fn locate(shape: Shape, index: usize) -> Option<String> {
    let band = shape.bands().find(|band| band.blocks.contains(&index))?;
    let (within, columns) = (index - band.blocks.start, band.width.div_ceil(BLOCK));
    let (id, column, row) = (StageId::of(&band), within % columns, within / columns);
    Some(format!("block {index}, at column {column}, row {row} of {id}"))
}

/// For each coefficient of a block that lies in the picture: its place, and the port's value.
type Estimates = [(usize, f32)];

/// Refits each block by `choose`, which gets its index and its present coefficients.
fn fit(
    trial: &Trial<'_>,
    choose: impl Fn(usize, &Coefficients, &Estimates) -> Option<Coefficients>,
) -> Replaced {
    let samples: usize = trial.values.iter().map(|plane| plane.samples.len()).sum();
    let rounds = (BUDGET / samples).clamp(3, 24);
    let mut fault = Replaced::unchanged(trial);
    for plane in (0..3).filter(|&plane| trial.tally(plane).differing >= FEWEST_DIFFERENCES) {
        let errors = |values: &Image| {
            let errors = zip(values, &trial.candidate[plane], |value, found| {
                Some(residual(trial, value, found)).filter(|error| error.is_finite()).unwrap_or(0.0)
            });
            let energy: f64 = errors.samples.iter().map(|&error| f64::from(error).powi(2)).sum();
            (errors, energy)
        };
        let (mut left, mut energy) = errors(&trial.values[plane]);
        // Beyond the crop the error is unknown. A mirror and zeros each mend what the other cannot.
        let (mut beyond, mut stalls) = ([None, Some(0.0)], 0);
        for round in 0..rounds {
            let before = fault.blocks.clone();
            let coded = wavelet::resize(&left, wavelet::coded_size(trial.shape, plane), beyond[0]);
            let mut gain = 0.0;
            if refit(trial.shape, plane, coded, &mut fault.blocks, &choose) {
                let (next, next_energy) =
                    errors(&trial.plane(&fault, plane, trial.base.arithmetic));
                if next_energy < energy {
                    gain = 1.0 - next_energy / energy;
                    (left, energy) = (next, next_energy);
                } else {
                    fault.blocks = before;
                }
            }
            stalls = if gain < 0.03 { stalls + 1 } else { 0 };
            if stalls > 0 {
                beyond.reverse();
            }
            if stalls == 2 || energy == 0.0 || (stalls, round) == (1, 0) && rounds < 24 {
                break;
            }
        }
    }
    fault
}

/// Does one round of the fit on one plane, and tells whether any block changed.
fn refit(
    shape: Shape,
    plane: usize,
    mut errors: Image,
    blocks: &mut [Coefficients],
    choose: impl Fn(usize, &Coefficients, &Estimates) -> Option<Coefficients>,
) -> bool {
    let ((mut width, mut height), mut any) = (shape.plane_size(plane), false);
    let mut estimates = Vec::new();
    for level in shape.last_level(plane)..LEVELS {
        let interleaved = wavelet::analyse(errors);
        (width, height) = (width.div_ceil(2), height.div_ceil(2));
        for band in shape.bands().filter(|band| (band.component, band.level) == (plane, level)) {
            let columns = band.width.div_ceil(BLOCK);
            for (within, index) in band.blocks.clone().enumerate() {
                let (left, top) = (within % columns * BLOCK, within / columns * BLOCK);
                estimates.clear();
                for y in top..height.min(top + BLOCK) {
                    let row = &interleaved.samples[(2 * y + band.kind / 2) * interleaved.width..];
                    estimates.extend((left..width.min(left + BLOCK)).map(|x| {
                        let at = (y - top) * BLOCK + x - left;
                        (at, blocks[index][at] + row[2 * x + band.kind % 2])
                    }));
                }
                if let Some(block) = choose(index, &blocks[index], &estimates) {
                    (blocks[index], any) = (block, true);
                }
            }
        }
        errors = wavelet::low_band(&interleaved);
    }
    any
}

/// What each block held when it was last sent before this frame, if it ever was.
fn earlier(trial: &Trial<'_>) -> Vec<Option<Coefficients>> {
    let records = trial.history.iter().map(|sent| &sent.record);
    records.map(|record| dequantise(record, 0).ok()).collect()
}

/// Every block that the frame does not send keeps what an earlier frame sent, or the last one did.
pub(super) fn never_cleared(trial: &Trial<'_>) -> Suspects {
    let earlier = earlier(trial);
    let variants =
        [false, true].into_iter().filter(|_| !earlier.is_empty()).flat_map(|only_last| {
            let mut fault = Replaced { bar: Bar::Usual, ..Replaced::unchanged(trial) };
            for (index, (block, sent)) in earlier.iter().zip(trial.history).enumerate() {
                if let Some(block) = block
                    && trial.blocks.frame.offsets[index] == ABSENT
                    && (sent.in_last_frame || !only_last)
                {
                    fault.blocks[index] = block.clone();
                }
            }
            fault.blame_blocks(trial)
        });
    variants.collect()
}

/// Each block is right, or zeros, or what an earlier frame sent.
pub(super) fn blocks(trial: &Trial<'_>) -> Suspects {
    let earlier = earlier(trial);
    let fault = fit(trial, |index, present, estimates| {
        let distance = |block: &Coefficients| -> f32 {
            estimates.iter().map(|&(at, estimate)| (block[at] - estimate).powi(2)).sum()
        };
        let choices = [trial.blocks.right(index), &*ZEROS].into_iter();
        let others = choices.chain(earlier.get(index).into_iter().flatten());
        let others = others.filter(|block| !Arc::ptr_eq(block, present));
        let (least, best) =
            others.map(|block| (distance(block), block)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        (least < distance(present)).then(|| best.clone())
    });
    fault.blame_blocks(trial)
}

/// Each coefficient has its magnitude, and either sign.
pub(super) fn signs(trial: &Trial<'_>) -> Suspects {
    // With so much freedom, errors of the size of rounding prove nothing.
    if trial.base.gross < FEWEST_DIFFERENCES {
        return Vec::new();
    }
    let fault = fit(trial, |_, present, estimates| {
        let mut wrong =
            estimates.iter().filter(|&&(at, estimate)| present[at] * estimate < 0.0).peekable();
        wrong.peek()?;
        let mut block = **present;
        wrong.for_each(|&(at, _)| block[at] = -block[at]);
        Some(Arc::new(block))
    });
    let changed = fault.changed(trial);
    let flipped = |&index: &usize| {
        fault.blocks[index]
            .iter()
            .zip(trial.blocks.right(index).iter())
            .filter(|(a, b)| a != b)
            .count()
    };
    let Some(first) = changed.first().and_then(|&index| locate(trial.shape, index)) else {
        return Vec::new();
    };
    let count: usize = changed.iter().map(flipped).sum();
    let claim = format!(
        "The magnitudes are right, but about {count} signs are not, from {first} on. Signs follow \
         the order cell, group, coefficient, and zeros take none."
    );
    suspects([Replaced { claim, ..fault }])
}
