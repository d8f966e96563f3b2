//! The records of one run, and the room to try others.

use super::Fitting;
use crate::pyrowave::encode::coder::Records;
use crate::pyrowave::encode::dwt::RUN;
use crate::pyrowave::encode::pyramid::{Place, Pyramid};
use crate::pyrowave::encode::run::BlockSet;
use crate::pyrowave::encode::tasks::Home;

/// A change goes in three steps: [`propose`](Self::propose) a coarseness for some blocks,
/// [`code`](Self::code) them, and [`adopt`](Self::adopt) those that suit the budget.
pub(super) struct Slot {
    pub(super) place: Place,
    /// All the blocks of the run.
    blocks: BlockSet,
    /// The records that the frame has.
    pub(super) kept: Records,
    /// The coarseness that each block in `kept` was coded with.
    pub(super) coarseness: [i32; RUN],
    /// The coarseness that each block had when the picture was last fitted afresh.
    pub(super) first_coarseness: [i32; RUN],
    /// The blocks for which another record is tried.
    proposed: BlockSet,
    /// The coarseness to try for each of those blocks.
    proposals: [i32; RUN],
    /// The records that came of the proposals.
    pub(super) tried: Records,
}

impl Slot {
    pub(super) fn new(place: Place, pyramid: &Pyramid) -> Self {
        let blocks = pyramid.run(place).blocks();
        Self {
            place,
            blocks,
            kept: Records::new(place.first_block, blocks.len()),
            coarseness: [0; RUN],
            first_coarseness: [0; RUN],
            proposed: BlockSet::EMPTY,
            proposals: [0; RUN],
            tried: Records::new(place.first_block, blocks.len()),
        }
    }

    pub(super) fn home(&self) -> Home {
        self.place.home
    }

    pub(super) fn propose(&mut self, block: usize, coarseness: i32) {
        self.proposed.insert(block);
        self.proposals[block] = coarseness;
    }

    /// Proposes one coarseness for the whole run.
    pub(super) fn propose_all(&mut self, coarseness: i32) {
        (self.proposed, self.proposals) = (self.blocks, [coarseness; RUN]);
    }

    /// Withdraws every proposal.
    pub(super) fn withdraw(&mut self) {
        self.proposed = BlockSet::EMPTY;
    }

    /// Codes the proposed blocks, in place of the records that were tried before.
    pub(super) fn code(&mut self, frame: &Fitting<'_>) {
        if self.proposed != BlockSet::EMPTY {
            let (run, steps) = (frame.pyramid.run(self.place), frame.steps[self.place.band]);
            let log_steps = self.proposals.map(|coarseness| steps.at(coarseness));
            frame.coder.code(run, self.place.kind, self.proposed, log_steps, &mut self.tried);
        }
    }

    /// The length that a frame of `total` bytes would have if it adopted `block`.
    pub(super) fn total_with(&self, block: usize, total: usize) -> usize {
        total - self.kept.len_of(block) + self.tried.len_of(block)
    }

    /// Puts the record that was tried for `block` into the frame.
    pub(super) fn adopt(&mut self, block: usize) {
        self.kept.adopt(block, &self.tried);
        self.coarseness[block] = self.proposals[block];
    }

    /// Adopts every proposed block.
    pub(super) fn adopt_all(&mut self) {
        if self.proposed == BlockSet::EMPTY {
            return;
        }
        // Blocks are moved one by one, so it is the smaller set that moves.
        let others = self.blocks.without(self.proposed);
        if others.len() < self.proposed.len() {
            others.iter().for_each(|block| self.tried.adopt(block, &self.kept));
            std::mem::swap(&mut self.kept, &mut self.tried);
            self.proposed.iter().for_each(|block| self.coarseness[block] = self.proposals[block]);
        } else {
            self.proposed.iter().for_each(|block| self.adopt(block));
        }
        self.withdraw();
    }
}
