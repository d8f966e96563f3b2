//! Gives each frame of a stream its time.

use std::time::Duration;

/// Nanoseconds in a second.
pub(super) const SECOND: u64 = 1_000_000_000;

/// The time that a container stores for a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    /// Nanoseconds from any starting point.
    pub(super) nanos: i64,
    /// The nanoseconds to a multiple of which the time was rounded.
    pub(super) tick: u64,
}

/// Turns frame rates and stored times into times that start at 0 and never go back, across all the
/// files that were joined into a stream. Its times are in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Clock {
    /// The time of the current file's first frame.
    file_start: u64,
    /// The stored times that belong to `file_start` and to the last frame, once there has been one.
    stamps: Option<(i64, i64)>,
    /// When the last frame is shown.
    last_start: u64,
    /// When the last frame ends, which is when the next one is expected.
    last_end: u64,
}

impl Clock {
    /// Makes the next frame the first of a file that was joined on. It follows without a gap.
    pub(super) fn begin_file(&mut self) {
        (self.file_start, self.last_start, self.stamps) = (self.last_end, self.last_end, None);
    }

    /// Returns the time of the next frame. Without a stamp, it follows the last frame directly.
    pub(super) fn advance(&mut self, rate: Option<(u32, u32)>, stamp: Option<Stamp>) -> Duration {
        let grid = rate.map(Grid);
        let start = stamp.map_or(self.last_end, |stamp| self.time_of(stamp, grid));
        let in_file = start - self.file_start;
        let end_in_file = grid.map_or(in_file, |grid| grid.end_of_frame_at(in_file));
        (self.last_start, self.last_end) = (start, self.file_start.saturating_add(end_in_file));
        Duration::from_nanos(start)
    }

    /// Takes the length that the container stores for the last frame, unless that is only the
    /// rounded form of the length that the rate gave it.
    pub(super) fn set_last_length(&mut self, nanos: u64, tick: u64) {
        if nanos.abs_diff(self.last_end - self.last_start) >= tick {
            self.last_end = self.last_start.saturating_add(nanos);
        }
    }

    /// When the last frame ends.
    pub(super) fn end(self) -> Duration {
        Duration::from_nanos(self.last_end)
    }

    fn time_of(&mut self, stamp: Stamp, grid: Option<Grid>) -> u64 {
        let Some((zero, previous)) = self.stamps else {
            let zero = stamp.nanos.saturating_sub_unsigned(self.last_end - self.file_start);
            self.stamps = Some((zero, stamp.nanos));
            return self.last_end;
        };
        self.stamps = Some((zero, stamp.nanos));
        let since = |earlier: i64| {
            let nanos = u64::try_from(stamp.nanos.saturating_sub(earlier)).unwrap_or(0);
            grid.map_or(nanos, |grid| grid.unround(nanos, stamp.tick))
        };
        match (self.file_start.saturating_add(since(zero)), since(previous)) {
            (stored, _) if stored > self.last_start => stored,
            // The stored times stand still or have gone back. Frames then follow each other, no
            // slower than the rate, until the stored times have caught up.
            (_, 0) => self.last_end,
            (_, step) => self.last_end.min(self.last_start.saturating_add(step)),
        }
    }
}

/// The times at which frames begin at a steady rate, given as frames and seconds.
#[derive(Clone, Copy)]
struct Grid((u32, u32));

impl Grid {
    fn time_of(self, frame: u128) -> u64 {
        let Self((frames, seconds)) = self;
        let nanos = frame * u128::from(u64::from(seconds) * SECOND) / u128::from(frames);
        nanos.try_into().unwrap_or(u64::MAX)
    }

    fn frame_nearest(self, time: u64) -> u128 {
        let Self((frames, seconds)) = self;
        let period = u128::from(u64::from(seconds) * SECOND);
        (u128::from(time) * u128::from(frames) + period / 2) / period
    }

    /// Undoes the rounding of a time to a `tick`: at 60 frames a second, 17 ms becomes 16.667 ms.
    fn unround(self, time: u64, tick: u64) -> u64 {
        Some(self.time_of(self.frame_nearest(time)))
            .filter(|exact| exact.abs_diff(time) < tick)
            .unwrap_or(time)
    }

    /// A frame that begins on the grid ends on it too, so that rounding errors do not add up.
    fn end_of_frame_at(self, start: u64) -> u64 {
        match self.frame_nearest(start) {
            frame if self.time_of(frame) == start => self.time_of(frame + 1),
            _ => start.saturating_add(self.time_of(1)),
        }
    }
}
