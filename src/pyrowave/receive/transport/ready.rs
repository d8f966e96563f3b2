//! What becomes of a frame that an assembler has stopped waiting for.

use std::collections::VecDeque;

use super::coarsest;
use super::loss::LossPolicy;
use super::pending::{ExpectedHeader, FramePool, FrameProgress, FrameState, PendingFrame};
use crate::bitstream::record::{HEAD, LONGEST_CELL};
use crate::pyrowave::receive::frame::BlockCounts;
use crate::pyrowave::receive::frame::conceal::Concealer;
use crate::pyrowave::receive::totals::Totals;

/// Closes frames, conceals their holes, applies the loss policy, and queues those that pass it.
#[derive(Debug, Default)]
pub(super) struct ReadyFrames {
    pub(super) policy: LossPolicy,
    pub(super) concealer: Option<Concealer>,
    /// The header for the next frame that has lost its own.
    pub(super) expected: Option<ExpectedHeader>,
    /// Frames that are due, oldest first.
    pub(super) waiting: VecDeque<PendingFrame>,
    /// The assembler's account. It lacks the blocks of open frames, and what `FramesByCounter` counts.
    pub(super) totals: Totals,
    /// Whether the last frame had blocks that came in parts.
    pub(super) sender_cuts_blocks: bool,
}

impl ReadyFrames {
    /// Whether an open frame has all its records, so that there is nothing more to wait for.
    ///
    /// Where blocks come in parts, the count is complete with the first part of the last block. But
    /// such a sender fills every packet except the last, so one with room for a cell ends the frame.
    pub(super) fn is_whole(&self, frame: &PendingFrame) -> bool {
        let FrameProgress { packets, shortest_packet, longest_packet, .. } = frame.progress;
        let may_be_cut = (self.sender_cuts_blocks || frame.store.has_joined())
            && packets > 1
            && shortest_packet + (HEAD + LONGEST_CELL) as u64 > longest_packet;
        frame.is_open() && frame.store.is_complete() && !frame.is_mixed() && !may_be_cut
    }

    /// Whether the policy lets the frame through as it stands.
    pub(super) fn accepts(&self, frame: &PendingFrame) -> bool {
        let store = frame.shown();
        frame.header_or(self.expected).filter(|_| !frame.is_mixed()).is_some_and(|header| {
            let counts = store.counts();
            let announced = match store.header() {
                Some(_) => counts.announced,
                None => header.blocks.max(counts.received + 1),
            };
            let has_coarsest = || coarsest::is_whole(store, header.shape, &frame.sent);
            self.policy.accepts(BlockCounts { announced, ..counts }, has_coarsest)
        })
    }

    /// Closes an open frame, which is then due or dropped.
    pub(super) fn close(&mut self, frame: &mut PendingFrame) {
        if !frame.is_open() {
            return;
        }
        frame.close(&mut self.expected);
        self.sender_cuts_blocks = frame.store.has_joined();
        if let Some(concealer) = self.concealer.as_mut().filter(|_| !frame.is_mixed())
            && let Some(gathered) = frame.store.frame()
            && let concealed = concealer.conceal(&gathered)
            && concealed.counts.concealed > 0
        {
            self.totals.blocks_concealed += u64::from(concealed.counts.concealed);
            frame.patched.copy_frame(&concealed);
        }
        match self.accepts(frame) {
            true => frame.progress.state = FrameState::Due,
            false => self.totals.frames_dropped += 1,
        }
    }

    /// Closes and queues the frames in `pool` that have ended. If more than `room` frames then wait, the
    /// oldest is dropped.
    pub(super) fn drain(&mut self, pool: &mut FramePool, room: usize) {
        while let Some(mut frame) = pool.ended.pop_front() {
            self.close(&mut frame);
            self.totals.add_blocks(frame.store.counts());
            match frame.progress.state {
                FrameState::Due => self.waiting.push_back(frame),
                _ => pool.spare.push(frame),
            }
            if self.waiting.len() > room {
                pool.spare.extend(self.waiting.pop_front());
                self.totals.frames_dropped += 1;
            }
        }
    }
}
