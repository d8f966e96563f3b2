//! Fitting a picture to its budget without the frame before, while coding most blocks only once.
//!
//! The cells' peaks give a first guess at the coarseness, and the runs are then coded in stages.
//! What each stage really took corrects the coarseness of the next, so the frame ends near its
//! target. If it is not near enough, runs are coded again, a little coarser or finer, until it fits.

use super::slot::Slot;
use super::{Fitting, len_of};
use crate::pyrowave::encode::estimate::Histogram;
use crate::pyrowave::encode::tasks;
use crate::pyrowave::encode::weights::COARSEST;

/// Where the stages end, in eighths of the runs. The first is only a sample to correct the guess.
const STAGE_ENDS: [usize; 4] = [1, 5, 7, 8];

/// No second pass to fill the frame begins once no more than this part of the target is left.
const GOOD_ENOUGH: usize = 64;

/// Codes every run in `slots`. `histograms` is room for one histogram of each band.
pub(super) fn fit(frame: &Fitting<'_>, slots: &mut [Slot], histograms: &mut [Histogram]) {
    histograms.fill(Histogram::EMPTY);
    for &Slot { place, .. } in &*slots {
        histograms[place.band].add(&frame.pyramid.run(place).histogram);
    }
    let (target, spread) = (frame.target(), frame.effort.spread());
    let search = Search { frame, histograms, target, slack: frame.effort.slack(target) };
    let mut coarseness = search.code_once(slots, spread);
    let mut total = len_of(slots);

    // Each further pass moves farther, so that few are needed where the estimate is poor.
    let mut distance = spread;
    while total > target {
        let estimated = search.coarseness_for(target as f64 / total as f64, coarseness);
        coarseness = (estimated + 1).max(coarseness + distance);
        total = search.adjust(slots, coarseness, total);
        distance += spread;
    }
    let (mut distance, mut slack) = (spread, search.slack);
    while target - total > slack.max(3) && coarseness > 0 {
        let estimated = search.coarseness_for(target as f64 / total.max(1) as f64, coarseness);
        coarseness = (estimated - 2).min(coarseness - distance).max(0);
        total = search.adjust(slots, coarseness, total);
        (distance, slack) = (distance + spread / 2, target / GOOD_ENOUGH);
    }
    for slot in slots {
        slot.withdraw();
        slot.first_coarseness = slot.coarseness;
    }
}

/// The search for one frame's coarseness.
struct Search<'a> {
    frame: &'a Fitting<'a>,
    /// The peaks of each band.
    histograms: &'a [Histogram],
    /// The most bytes that the blocks shall take.
    target: usize,
    /// How much of the target may stay unused.
    slack: usize,
}

impl Search<'_> {
    /// Codes every run, near the target, and returns the coarseness of most of them.
    fn code_once(&self, slots: &mut [Slot], spread: i32) -> i32 {
        let code = |slots: &mut [Slot], coarseness| {
            tasks::for_each(self.frame.execution, slots, Slot::home, |slot| {
                slot.propose_all(coarseness);
                slot.code(self.frame);
                slot.adopt_all();
            });
        };
        let aim = (self.target - self.slack / 2) as f64;
        let [sample, later @ ..] = STAGE_ENDS.map(|eighths| slots.len() * eighths / 8);
        let guess = self.finest_within(aim);
        code(&mut slots[..sample], guess);

        let (mut usual, mut done) =
            (self.coarseness_for_rest(&slots[..sample], guess, aim), sample);
        if (usual - guess).abs() > spread {
            (usual, done) = (self.finest_within(aim / self.correction(&slots[..sample], guess)), 0);
        }
        let mut coarseness = usual;
        for end in later {
            code(&mut slots[done..end], coarseness);
            if end < slots.len() {
                let wanted = self.coarseness_for_rest(&slots[..end], usual, aim);
                (coarseness, done) = (wanted.clamp(usual - spread / 2, usual + spread / 2), end);
            }
        }
        usual
    }

    /// How many times their estimate the `coded` runs took. Their coarseness is near `usual`.
    fn correction(&self, coded: &[Slot], usual: i32) -> f64 {
        let expected: f64 =
            coded.iter().map(|slot| self.estimate_run(slot, slot.coarseness[0])).sum();
        // A sample that holds little of the frame says little about the rest.
        let doubt = self.estimate(usual) / 64.0 + 1.0;
        (len_of(coded) as f64 + doubt) / (expected + doubt)
    }

    /// The coarseness at which the runs after `coded` are expected to bring the frame to `aim`.
    fn coarseness_for_rest(&self, coded: &[Slot], usual: i32, aim: f64) -> i32 {
        let whole = self.estimate(usual);
        let rest = whole - coded.iter().map(|slot| self.estimate_run(slot, usual)).sum::<f64>();
        let share_of_rest = self.correction(coded, usual) * (rest + 1.0) / (whole + 1.0);
        self.finest_within((aim - len_of(coded) as f64) / share_of_rest)
    }

    /// Codes runs again and adopts their blocks, until the frame of `total` bytes has shrunk into
    /// the target or has grown to fill it. Returns the new total.
    fn adjust(&self, slots: &mut [Slot], coarseness: i32, mut total: usize) -> usize {
        let is_over = total > self.target;
        let is_done = |total: usize| match is_over {
            true => total <= self.target,
            false => self.target - total <= self.slack,
        };
        let threads = self.frame.execution.threads();
        for batch in slots.chunks_mut(if threads > 1 { 2 * threads } else { 1 }) {
            tasks::for_each(self.frame.execution, batch, Slot::home, |slot| {
                slot.propose_all(coarseness);
                slot.code(self.frame);
            });
            for slot in batch {
                let with_run = total - slot.kept.len() + slot.tried.len();
                // A run is taken whole, unless it is the one that crosses the target.
                if (with_run > self.target) == is_over {
                    slot.adopt_all();
                    total = with_run;
                } else {
                    for block in self.frame.pyramid.run(slot.place).blocks().iter() {
                        let with_block = slot.total_with(block, total);
                        if !is_done(total) && (is_over || with_block <= self.target) {
                            slot.adopt(block);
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

    /// The bytes that one run is expected to take.
    fn estimate_run(&self, &Slot { place, .. }: &Slot, coarseness: i32) -> f64 {
        let log_step = self.frame.steps[place.band].at(coarseness);
        self.frame.pyramid.run(place).histogram.bits(log_step) as f64 / 8.0
    }

    /// The bytes that the frame is expected to take.
    fn estimate(&self, coarseness: i32) -> f64 {
        let bands = self.frame.steps.iter().zip(self.histograms);
        bands.map(|(steps, peaks)| peaks.bits(steps.at(coarseness))).sum::<u64>() as f64 / 8.0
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
