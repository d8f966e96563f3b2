//! Frames that their transport numbers, a few of which may be open at once.

use std::collections::VecDeque;

use super::pending::{FramePool, PendingFrame};
use crate::bitstream::record::steps;

/// After this many frames in rising order, all behind the newest, the numbering has begun anew.
const LONGEST_RUN_BEHIND: u32 = 16;

/// Sorts packets into frames by the transport's numbers, and releases the frames in order.
#[derive(Debug, Default)]
pub(super) struct FramesByNumber {
    /// How many later frames may begin while one is waited for.
    pub(super) size: usize,
    /// The frames that still take packets, oldest first.
    pub(super) open: VecDeque<PendingFrame>,
    /// The number and counter of the frame that was released last.
    released: Option<(u32, u8)>,
    /// The least by which the numbers of two frames have differed.
    least_step: Option<u32>,
    /// While frames keep arriving in rising order but behind the newest: the number of the last of them,
    /// and how many there have been.
    run_behind: Option<(u32, u32)>,
}

/// Whether the number `second` comes after `first`. Numbers wrap, as RTP's timestamps do.
fn is_after(first: u32, second: u32) -> bool {
    second.wrapping_sub(first).cast_signed() > 0
}

fn number_of(frame: &PendingFrame) -> u32 {
    frame.progress.number.unwrap_or(0)
}

impl FramesByNumber {
    /// Forgets the numbering. The open frames must have been dealt with.
    pub(super) fn reset(&mut self) {
        (self.released, self.least_step, self.run_behind) = (None, None, None);
    }

    pub(super) fn find(&mut self, number: u32) -> Option<&mut PendingFrame> {
        self.open.iter_mut().find(|frame| frame.progress.number == Some(number))
    }

    /// Whether the frame `number`, or a later one, has been released already.
    pub(super) fn is_late(&self, number: u32) -> bool {
        self.released.is_some_and(|(released, _)| !is_after(released, number))
    }

    /// Notes a packet of a frame that is not open, and tells whether the numbering seems to have
    /// begun anew. An open frame counts as the newest too: a stray one with a far later number would
    /// otherwise hold its place for ever, and cut short every frame before it.
    pub(super) fn has_begun_anew(&mut self, number: u32) -> bool {
        let is_overtaken = self.open.back().is_some_and(|open| is_after(number, number_of(open)));
        if !is_overtaken && !self.is_late(number) {
            self.run_behind = None;
            return false;
        }
        let (last, frames) = self.run_behind.unwrap_or((number, 1));
        let frames = if number == last {
            frames
        } else if is_after(last, number) {
            frames + 1
        } else {
            1
        };
        self.run_behind = Some((number, frames));
        frames > LONGEST_RUN_BEHIND
    }

    /// Takes a frame whose number is neither late nor open.
    pub(super) fn insert(&mut self, frame: PendingFrame) {
        let number = number_of(&frame);
        let others = self.open.iter().map(number_of).chain(self.released.map(|(last, _)| last));
        let gaps = others.map(|other| number.wrapping_sub(other).cast_signed().unsigned_abs());
        self.least_step = gaps.chain(self.least_step).min();
        let place = self.open.iter().take_while(|open| is_after(number_of(open), number)).count();
        self.open.insert(place, frame);
    }

    /// Moves to the pool the frames that are whole and have their turn, or have waited too long.
    pub(super) fn release(
        &mut self,
        pool: &mut FramePool,
        is_whole: impl Fn(&PendingFrame) -> bool,
    ) {
        while let Some(oldest) = self.open.front() {
            // A frame of which nothing has come yet is waited for like any other.
            let later = self.open.len() - 1;
            let has_its_turn = later >= self.size || self.follows(oldest);
            if later <= self.size && !(has_its_turn && is_whole(oldest)) {
                break;
            }
            self.release_oldest(pool);
        }
    }

    pub(super) fn release_oldest(&mut self, pool: &mut FramePool) {
        if let Some(oldest) = self.open.pop_front() {
            self.released = Some((number_of(&oldest), oldest.progress.counter));
            pool.ended.push_back(oldest);
        }
    }

    /// The counter of the frame that was released last.
    pub(super) fn last_counter(&self) -> Option<u8> {
        self.released.map(|(_, counter)| counter)
    }

    /// Whether no frame lies between the last that was released and this one. Timestamps do not
    /// say, but the counter does, unless there has been time for it to come round.
    fn follows(&self, frame: &PendingFrame) -> bool {
        self.released.is_none_or(|(number, counter)| {
            let (gap, step) = (number_of(frame).wrapping_sub(number), self.least_step.unwrap_or(1));
            gap == 1 || step > 1 && gap / 8 < step && steps(counter, frame.progress.counter) == 1
        })
    }
}
