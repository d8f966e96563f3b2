//! Keeping time in an output with a constant rate, by repeating a picture until the next is due.

use std::time::Duration;

/// A longer gap is more likely a damaged timestamp, and filling it could fill the disk.
pub(super) const LONGEST_GAP: Duration = Duration::from_secs(600);

/// Counts the output's frames, which are called slots here, against the stream's timestamps.
#[derive(Debug)]
pub(super) struct Timeline {
    slots_per_second: f64,
    /// A timestamp and its slot: those of the first frame, or of the first after too long a gap.
    anchor: Option<(Duration, u64)>,
    /// How many slots have been filled.
    filled: u64,
    /// Whether frames have come so much faster than the slots that one was half a second late.
    pub(super) has_fallen_behind: bool,
}

impl Timeline {
    pub(super) fn new((frames, seconds): (u32, u32)) -> Self {
        // The cap bounds the number of repeats when a damaged header claims a huge rate.
        let slots_per_second = (f64::from(frames) / f64::from(seconds)).min(1000.0);
        Self { slots_per_second, anchor: None, filled: 0, has_fallen_behind: false }
    }

    /// Gives a frame its slot, and returns how many before it are empty, or `None` if that gap is too
    /// long and is closed up. An early frame takes the next free slot, so that none is ever lost.
    pub(super) fn place(&mut self, timestamp: Option<Duration>) -> Option<u64> {
        let mut empty = Some(0);
        if let Some(timestamp) = timestamp {
            let (start, first_slot) = *self.anchor.get_or_insert((timestamp, self.filled));
            let slot = first_slot.saturating_add(self.slots_in(timestamp.saturating_sub(start)));
            self.has_fallen_behind |=
                self.filled.saturating_sub(slot) > self.slots_in(Duration::from_millis(500)).max(1);
            empty = Some(slot.saturating_sub(self.filled))
                .filter(|&gap| gap <= self.slots_in(LONGEST_GAP));
            if empty.is_none() {
                self.anchor = Some((timestamp, self.filled));
            }
        }
        self.filled += empty.unwrap_or(0) + 1;
        empty
    }

    pub(super) fn slots_in(&self, time: Duration) -> u64 {
        (time.as_secs_f64() * self.slots_per_second).round() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_filled_and_early_frames_are_kept() {
        let mut timeline = Timeline::new((10, 1));
        let milliseconds = [5000, 5099, 5401, 5410, 5420, 5900, 9_000_000, 9_000_200];
        let gaps = milliseconds.map(|time| timeline.place(Some(Duration::from_millis(time))));
        assert_eq!(gaps, [Some(0), Some(0), Some(2), Some(0), Some(0), Some(2), None, Some(1)]);
        assert!(!timeline.has_fallen_behind);
        (0..8).for_each(|_| _ = timeline.place(Some(Duration::from_millis(9_000_300))));
        assert!(timeline.has_fallen_behind);
    }
}
