//! Rate control: filling a frame's budget while coding most blocks only once.
//!
//! One number, the coarseness, sets every band's step. The cells' peaks give a first guess at it,
//! and coding a sample of the runs corrects that guess for the rest. The frame is then a few
//! percent off, so runs are coded again, a little coarser or finer, until it fits. Runs are taken
//! in a fixed order that is spread over the bands and the picture, and blocks are adopted in that
//! order whichever thread coded them.

use super::coder::{Coder, Records};
use super::effort::Effort;
use super::estimate::Histogram;
use super::pyramid::{Place, Pyramid};
use super::tasks::{self, Home};
use super::weights::{BandSteps, COARSEST};
use crate::Execution;
use crate::pyrowave::BitDepth;
use crate::pyrowave::encode::dwt::RUN;

/// One run in this many is in the sample.
const SAMPLED: usize = 8;

/// No second pass to fill the budget begins once no more than this part of it is left.
const GOOD_ENOUGH: usize = 64;

/// One thread copies up to this many bytes.
const WORTH_SHARING: usize = 48 << 10;

/// A run's records, and the room to try others.
struct Slot {
    place: Place,
    kept: Records,
    tried: Records,
}

impl Slot {
    fn home(&self) -> Home {
        self.place.home
    }
}

pub(super) struct RateControl {
    /// In the order in which they are coded.
    slots: Vec<Slot>,
    /// The positions in `slots`, by rising block index.
    in_order: Vec<usize>,
    bands: Vec<(BandSteps, Histogram)>,
    /// The depth that the steps in `bands` are for, once they are filled in.
    depth: Option<Option<BitDepth>>,
}

impl RateControl {
    pub(super) fn new(pyramid: &Pyramid) -> Self {
        let mut places: Vec<(u32, Place)> = (0..).zip(pyramid.places()).collect();
        // Multiples of the golden ratio spread every first part evenly over the whole.
        places.sort_by_key(|(position, _)| position.wrapping_mul(0x9e37_79b9));
        let mut in_order: Vec<usize> = (0..places.len()).collect();
        in_order.sort_by_key(|&slot| places[slot].0);
        let records = |place| Records::new(place, pyramid.run(place));
        let slot = |(_, place)| Slot { place, kept: records(place), tried: records(place) };
        Self {
            slots: places.into_iter().map(slot).collect(),
            in_order,
            bands: vec![(BandSteps::default(), Histogram::EMPTY); pyramid.shape.bands().count()],
            depth: None,
        }
    }

    /// The bytes of the blocks that were last fitted.
    pub(super) fn len(&self) -> usize {
        len_of(&self.slots)
    }

    /// Their indices, in any order.
    pub(super) fn sent_blocks(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().flat_map(|slot| slot.kept.indices())
    }

    /// Fills `output` with their records, by rising index.
    pub(super) fn copy_to(&self, output: &mut [u8], execution: Execution) {
        self.copy_runs(&self.in_order, output, execution);
    }

    fn copy_runs(&self, runs: &[usize], output: &mut [u8], execution: Execution) {
        let bytes_of = |slot: &usize| self.slots[*slot].kept.bytes();
        if runs.len() > 1 && output.len() > WORTH_SHARING {
            let (first, second) = runs.split_at(runs.len() / 2);
            let (a, b) = output.split_at_mut(first.iter().map(|slot| bytes_of(slot).len()).sum());
            let copy = |runs, output| move || self.copy_runs(runs, output, execution);
            return tasks::join(execution, copy(first, a), copy(second, b));
        }
        let mut end = 0;
        for bytes in runs.iter().map(bytes_of) {
            output[end..][..bytes.len()].copy_from_slice(bytes);
            end += bytes.len();
        }
    }

    /// Codes the runs of `pyramid` in at most `budget` bytes.
    pub(super) fn fit(
        &mut self,
        pyramid: &Pyramid,
        coder: &Coder<'_>,
        effort: Effort,
        budget: usize,
        execution: Execution,
    ) {
        self.describe_bands(pyramid);
        let (slots, spread) = (&mut self.slots[..], effort.spread());
        let slack = effort.slack(budget);
        let frame = Fitting { pyramid, coder, bands: &self.bands, budget, slack, execution };
        let mut coarseness = frame.code_once(slots, spread);
        let mut total = len_of(slots);

        // Each further pass moves farther, so that few are needed where the estimate is poor.
        let mut distance = spread;
        while total > budget {
            let estimated = frame.coarseness_for(budget as f64 / total as f64, coarseness);
            coarseness = (estimated + 1).max(coarseness + distance);
            total = frame.adjust(slots, coarseness, total);
            distance += spread;
        }
        let (mut distance, mut slack) = (spread, slack);
        while budget - total > slack.max(3) && coarseness > 0 {
            let estimated = frame.coarseness_for(budget as f64 / total.max(1) as f64, coarseness);
            coarseness = (estimated - 2).min(coarseness - distance).max(0);
            total = frame.adjust(slots, coarseness, total);
            (distance, slack) = (distance + spread / 2, budget / GOOD_ENOUGH);
        }
    }

    fn describe_bands(&mut self, pyramid: &Pyramid) {
        if self.depth.replace(pyramid.depth) != Some(pyramid.depth) {
            for ((steps, _), band) in self.bands.iter_mut().zip(pyramid.shape.bands()) {
                *steps = BandSteps::new(&band, pyramid.shape.chroma(), pyramid.depth);
            }
        }
        self.bands.iter_mut().for_each(|(_, histogram)| *histogram = Histogram::EMPTY);
        for &Slot { place, .. } in &self.slots {
            self.bands[place.band].1.add(&pyramid.run(place).histogram);
        }
    }
}

fn len_of(slots: &[Slot]) -> usize {
    slots.iter().map(|slot| slot.kept.bytes().len()).sum()
}

/// What stays the same while one frame is fitted.
struct Fitting<'a> {
    pyramid: &'a Pyramid,
    coder: &'a Coder<'a>,
    bands: &'a [(BandSteps, Histogram)],
    budget: usize,
    /// How much of the budget may stay unused.
    slack: usize,
    execution: Execution,
}

impl Fitting<'_> {
    /// Codes every run, near the budget, and returns the coarseness of most of them.
    fn code_once(&self, slots: &mut [Slot], spread: i32) -> i32 {
        let code = |slots: &mut [Slot], coarseness| {
            tasks::for_each(self.execution, slots, Slot::home, |slot| {
                self.code(slot.place, coarseness, &mut slot.kept);
            });
        };
        let (budget, sampled) = ((self.budget - self.slack / 2) as f64, slots.len() / SAMPLED);
        let guess = self.finest_within(budget);
        let sample = &mut slots[..sampled];
        code(sample, guess);

        let estimate = |&Slot { place, .. }: &Slot| {
            self.pyramid.run(place).histogram.bits(self.bands[place.band].0.at(guess))
        };
        let expected = sample.iter().map(estimate).sum::<u64>() as f64 / 8.0;
        let (found, whole) = (len_of(sample) as f64, self.estimate(guess));
        // A sample that holds little of the frame says little about the rest.
        let doubt = whole / 64.0 + 1.0;
        let correction = (found + doubt) / (expected + doubt);
        let of_rest = correction * (whole - expected + 1.0) / (whole + 1.0);
        let coarseness = self.finest_within((budget - found) / of_rest);
        if (coarseness - guess).abs() <= spread {
            code(&mut slots[sampled..], coarseness);
            return coarseness;
        }
        let coarseness = self.finest_within(budget / correction);
        code(slots, coarseness);
        coarseness
    }

    /// Codes runs again and adopts their blocks, until the frame of `total` bytes has shrunk into
    /// the budget or has grown to fill it. Returns the new total.
    fn adjust(&self, slots: &mut [Slot], coarseness: i32, mut total: usize) -> usize {
        let is_over = total > self.budget;
        let is_done = |total: usize| match is_over {
            true => total <= self.budget,
            false => self.budget - total <= self.slack,
        };
        let threads = self.execution.threads();
        for batch in slots.chunks_mut(if threads > 1 { 2 * threads } else { 1 }) {
            tasks::for_each(self.execution, batch, Slot::home, |slot| {
                self.code(slot.place, coarseness, &mut slot.tried);
            });
            for Slot { kept, tried, .. } in batch {
                let whole = total - kept.bytes().len() + tried.bytes().len();
                if if is_over { whole > self.budget } else { whole <= self.budget } {
                    std::mem::swap(kept, tried);
                    total = whole;
                } else {
                    for block in 0..RUN {
                        let with_block = total - kept.len_of(block) + tried.len_of(block);
                        if !is_done(total) && (is_over || with_block <= self.budget) {
                            kept.adopt(block, tried);
                            total = with_block;
                        }
                    }
                }
                if is_done(total) {
                    return total;
                }
            }
        }
        total
    }

    fn code(&self, place: Place, coarseness: i32, records: &mut Records) {
        let log_step = self.bands[place.band].0.at(coarseness);
        self.coder.code(self.pyramid.run(place), place.kind, log_step, records);
    }

    /// The bytes that the frame is expected to take.
    fn estimate(&self, coarseness: i32) -> f64 {
        let bits = self.bands.iter().map(|(steps, histogram)| histogram.bits(steps.at(coarseness)));
        bits.sum::<u64>() as f64 / 8.0
    }

    /// The coarseness at which the frame is expected to take `factor` times what it does at `now`.
    fn coarseness_for(&self, factor: f64, now: i32) -> i32 {
        self.finest_within(factor * self.estimate(now))
    }

    /// The least coarseness whose estimate is at most `bytes`.
    fn finest_within(&self, bytes: f64) -> i32 {
        let (mut low, mut high) = (0, COARSEST);
        while low < high {
            let middle = (low + high) / 2;
            if self.estimate(middle) <= bytes { high = middle } else { low = middle + 1 }
        }
        low
    }
}
