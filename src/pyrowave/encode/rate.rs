//! Rate control: choosing each block's step so that the frame fills its budget.
//!
//! One number, the coarseness, gives a step for every band, and all blocks have nearly the same
//! coarseness. There are two ways to find it:
//!
//! - [`afresh`] codes the whole picture, as if no frame had come before.
//! - [`update`] starts from the frame before, and codes little more than the blocks that changed.
//!
//! Both take blocks in an order that does not depend on which thread coded them.

mod afresh;
mod slot;
mod update;

use self::slot::Slot;
use self::update::Candidate;
use super::coder::Coder;
use super::effort::Effort;
use super::estimate::Histogram;
use super::pyramid::{Place, Pyramid};
use super::tasks;
use super::weights::BandSteps;
use crate::Execution;
use crate::bitstream::record::set_counter;
use crate::pyrowave::BitDepth;

/// One part in this many of the budget is left unused, so that a picture can grow a little, as by
/// typing, before any of its still blocks has to change.
const RESERVE: usize = 256;

/// A budget that differs from the last by more than one part in this many is fitted afresh.
const BUDGET_JITTER: usize = 16;

/// One thread copies up to this many bytes.
const WORTH_SHARING: usize = 48 << 10;

/// What a block's record depends on, besides its coefficients and its coarseness.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Settings {
    effort: Effort,
    block_limit: usize,
    depth: Option<BitDepth>,
}

pub(super) struct RateControl {
    /// One for each run, in an order that spreads every first part over the bands and the picture.
    slots: Vec<Slot>,
    /// The positions in `slots`, by rising block index.
    in_order: Vec<usize>,
    /// The steps of each band.
    steps: Vec<BandSteps>,
    /// Room for [`afresh`] to count the peaks of each band.
    histograms: Vec<Histogram>,
    /// Room for [`update`] to rank the blocks.
    candidates: Vec<Candidate>,
    /// The settings and the budget of the frame in `slots`, if the next may build on it.
    previous: Option<(Settings, usize)>,
}

/// What stays the same while one frame is fitted.
struct Fitting<'a> {
    pyramid: &'a Pyramid,
    coder: &'a Coder<'a>,
    steps: &'a [BandSteps],
    effort: Effort,
    /// The most bytes that the blocks may take.
    budget: usize,
    execution: Execution,
}

impl RateControl {
    pub(super) fn new(pyramid: &Pyramid) -> Self {
        let mut places: Vec<(u32, Place)> = (0..).zip(pyramid.places()).collect();
        // Multiples of the golden ratio spread every first part evenly over the whole.
        places.sort_by_key(|(position, _)| position.wrapping_mul(0x9e37_79b9));
        let mut in_order: Vec<usize> = (0..places.len()).collect();
        in_order.sort_by_key(|&slot| places[slot].0);
        let bands = pyramid.shape.bands().count();
        Self {
            slots: places.into_iter().map(|(_, place)| Slot::new(place, pyramid)).collect(),
            in_order,
            steps: vec![BandSteps::default(); bands],
            histograms: vec![Histogram::EMPTY; bands],
            candidates: Vec::with_capacity(pyramid.shape.block_count()),
            previous: None,
        }
    }

    /// Makes the next frame independent of those before.
    pub(super) fn reset(&mut self) {
        self.previous = None;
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
        let settings = Settings { effort, block_limit: coder.block_limit, depth: pyramid.depth };
        let previous = self.previous.replace((settings, budget));
        let previous_budget = previous.filter(|last| last.0 == settings).map(|last| last.1);
        if previous_budget.is_none() {
            for (steps, band) in self.steps.iter_mut().zip(pyramid.shape.bands()) {
                *steps = BandSteps::new(&band, pyramid.shape.chroma(), pyramid.depth);
            }
        }
        let frame = Fitting { pyramid, coder, steps: &self.steps, effort, budget, execution };
        let is_updated = previous_budget.is_some_and(|previous| {
            previous.abs_diff(budget) <= budget / BUDGET_JITTER
                && update::fit(&frame, &mut self.slots, &mut self.candidates, previous)
        });
        if !is_updated {
            afresh::fit(&frame, &mut self.slots, &mut self.histograms);
        }
    }

    /// The bytes of the blocks that were last fitted.
    pub(super) fn len(&self) -> usize {
        len_of(&self.slots)
    }

    /// The indices of the blocks that were last fitted, in any order.
    pub(super) fn sent_blocks(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().flat_map(|slot| slot.kept.sent().map(|(index, _)| index))
    }

    /// Fills `output` with the records that were last fitted, by rising index and with `counter`.
    pub(super) fn copy_to(&self, output: &mut [u8], counter: u8, execution: Execution) {
        self.copy_runs(&self.in_order, output, counter, execution);
    }

    fn copy_runs(&self, runs: &[usize], mut output: &mut [u8], counter: u8, execution: Execution) {
        let records_of = |slot: &usize| &self.slots[*slot].kept;
        if runs.len() > 1 && output.len() > WORTH_SHARING {
            let (first, second) = runs.split_at(runs.len() / 2);
            let (a, b) = output.split_at_mut(first.iter().map(|slot| records_of(slot).len()).sum());
            let copy = |runs, output| move || self.copy_runs(runs, output, counter, execution);
            return tasks::join(execution, copy(first, a), copy(second, b));
        }
        for (position, records) in runs.iter().map(records_of).enumerate() {
            runs.get(position + 1).map(records_of).inspect(|next| next.prefetch());
            for (_, record) in records.sent() {
                let copy;
                (copy, output) = output.split_at_mut(record.len());
                copy.copy_from_slice(record);
                set_counter(copy, counter);
            }
        }
    }
}

impl Fitting<'_> {
    /// The bytes to aim at: the budget less its reserve.
    fn target(&self) -> usize {
        self.budget - self.budget / RESERVE
    }
}

fn len_of(slots: &[Slot]) -> usize {
    slots.iter().map(|slot| slot.kept.len()).sum()
}
