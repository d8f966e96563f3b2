//! Keeping time at a constant rate, by repeating a picture until the next is due.
//!
//! No frame is ever dropped. All times are in seconds.

use super::note::Note;

/// A longer gap is more likely a damaged timestamp, and filling it could fill the disk.
const LONGEST_GAP: f64 = 600.0;

/// A rate is never raised beyond this many frames a second.
pub(super) const HIGHEST_RATE: f64 = 1000.0;

/// Frames that are closer together than this may have been held up by the pause before them, as in
/// a capture from a network.
const BURST_INTERVAL: f64 = 0.004;

/// The share by which frames may come faster than the rate without a backlog, since clocks drift.
pub(super) const DRIFT: f64 = 0.01;

/// A rate is too low once the backlog is longer than this, and than two frames.
const LONGEST_BACKLOG: f64 = 0.5;

/// The backlog that is allowed at a rate that [`sufficient_rate`] has raised.
const UNNOTICED_BACKLOG: f64 = 0.02;

/// Counts the output's frames, which are called slots here, against the input's timestamps.
#[derive(Debug)]
pub(super) struct Timeline {
    rate: (u32, u32),
    /// A time and its slot: those of the first frame, or of the first after a jump in time.
    anchor: (f64, u64),
    /// The time of the last frame that had one.
    last_time: Option<f64>,
    /// How many slots have been filled.
    filled: u64,
    /// How much longer the latest frames take in their slots than they did in the input. After a
    /// pause it is negative.
    backlog: f64,
}

impl Timeline {
    pub(super) fn new(rate: (u32, u32)) -> Self {
        Self { rate, anchor: (0.0, 0), last_time: None, filled: 0, backlog: 0.0 }
    }

    pub(super) fn rate(&self) -> (u32, u32) {
        self.rate
    }

    /// Gives frame `number` its slot, and returns how often the picture before it must be repeated.
    /// An early frame takes the next free slot. A gap that is too long is closed, with a note.
    pub(super) fn place(&mut self, time: Option<f64>, number: u64, notes: &mut Vec<Note>) -> u64 {
        let repeats = time.map_or(Some(0), |time| self.empty_slots_before(time));
        if repeats.is_none() {
            let text = format!("the overlong gap in time before frame {number} is left out");
            notes.push(Note::LeftOut(text));
        }
        self.filled += repeats.unwrap_or(0) + 1;
        repeats.unwrap_or(0)
    }

    /// Whether frames have come faster than the rate for so long that they visibly play too slowly.
    pub(super) fn is_too_slow(&self) -> bool {
        self.backlog > LONGEST_BACKLOG.max(2.0 / quotient(self.rate))
    }

    /// How many slots last this long.
    pub(super) fn slots_in(&self, time: f64) -> u64 {
        (time * quotient(self.rate)).round() as u64
    }

    /// The most repeats that fill one gap. A damaged header may claim a huge rate.
    pub(super) fn most_repeats(&self) -> u64 {
        self.slots_in(LONGEST_GAP).min((LONGEST_GAP * HIGHEST_RATE) as u64)
    }

    /// Gives `None` for a gap that is too long.
    fn empty_slots_before(&mut self, time: f64) -> Option<u64> {
        let interval = self.last_time.replace(time).map(|last| time - last);
        // Time counts from the first frame, and anew from one whose time stands still or goes back.
        let Some(interval) = interval.filter(|&interval| interval > 0.0) else {
            self.anchor = (time, self.filled);
            return Some(0);
        };
        let backlog = if interval < BURST_INTERVAL { self.backlog } else { self.backlog.max(0.0) };
        self.backlog = backlog + (1.0 - DRIFT) / quotient(self.rate) - interval;
        let slot = self.anchor.1.saturating_add(self.slots_in(time - self.anchor.0));
        let empty = Some(slot.saturating_sub(self.filled)).filter(|&n| n <= self.most_repeats());
        if empty.is_none() {
            self.anchor = (time, self.filled);
        }
        empty
    }
}

/// Returns `rate`, or if that is too slow for frames at these `times`, its lowest multiple that
/// keeps up with them.
pub(super) fn sufficient_rate(rate: (u32, u32), times: &[f64]) -> (u32, u32) {
    let ever = |rate, is_behind: fn(&Timeline) -> bool| {
        let mut timeline = Timeline::new(rate);
        times.iter().any(|&time| {
            timeline.place(Some(time), 0, &mut Vec::new());
            is_behind(&timeline)
        })
    };
    if !ever(rate, Timeline::is_too_slow) {
        return rate;
    }
    let keeps_up = |&rate: &_| !ever(rate, |timeline| timeline.backlog > UNNOTICED_BACKLOG);
    multiples(rate).find(keeps_up).or_else(|| multiples(rate).last()).unwrap_or(rate)
}

/// Twice `rate`, three times it, and so on up to [`HIGHEST_RATE`].
pub(super) fn multiples((frames, seconds): (u32, u32)) -> impl Iterator<Item = (u32, u32)> {
    let all = (2..=1000).map_while(move |factor| Some((frames.checked_mul(factor)?, seconds)));
    all.take_while(|&rate| quotient(rate) <= HIGHEST_RATE)
}

/// The value of a fraction, such as a rate.
pub(super) fn quotient((above, below): (u32, u32)) -> f64 {
    f64::from(above) / f64::from(below)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_filled_and_early_frames_are_kept() {
        let (mut timeline, mut notes) = (Timeline::new((10, 1)), Vec::new());
        let times = [5.0, 5.099, 5.401, 5.41, 5.42, 5.9, 9000.0, 9000.2, 1.0, 1.3];
        let repeats = times.map(|time| timeline.place(Some(time), 0, &mut notes));
        assert_eq!((repeats, notes.len()), ([0, 0, 2, 0, 0, 2, 0, 1, 0, 2], 1));
        assert!(!timeline.is_too_slow());
    }

    #[test]
    fn only_a_lasting_rise_raises_the_rate() {
        let rate_for = |runs: &[(usize, f64)]| {
            let mut times = vec![0.0];
            for &(frames, interval) in runs {
                (0..frames).for_each(|_| times.push(times[times.len() - 1] + interval));
            }
            sufficient_rate((30, 1), &times).0
        };
        assert_eq!(rate_for(&[(100_000, 1.0 / 30.1)]), 30, "a drifting clock");
        assert_eq!(rate_for(&[(1, 2.0), (59, 0.001), (30, 1.0 / 30.0)]), 30, "a stall");
        assert_eq!(rate_for(&[(1, 9.0), (60, 1.0 / 60.0)]), 60);
        assert_eq!(rate_for(&[(30, 1.0 / 30.0), (360, 1.0 / 360.0)]), 360);
    }
}
