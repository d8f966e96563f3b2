//! Finds the frame rate of a Matroska track, which the format stores only in rounded forms.

use super::walk::{Event, Walk};
use crate::pyrowave::receive::container::clock::SECOND;
use crate::pyrowave::receive::transport::input::{Beyond, Input, MAX_PEEK, Stop};

/// The rate whose frames last `nanos` once that is rounded: 60/1 for 16666666.
pub(super) fn of_duration(nanos: u64) -> Option<(u32, u32)> {
    let nanos = u64::from(u32::try_from(nanos).ok().filter(|&nanos| nanos > 0)?);
    let fitting = |seconds: u64| {
        let frames = (seconds * SECOND + nanos / 2) / nanos;
        // FFmpeg shortens a rate's fraction when it copies a track, which costs some nanoseconds.
        let fits = (frames * nanos).abs_diff(seconds * SECOND) < frames * (1 + nanos / 2_000_000);
        Some((u32::try_from(frames).ok().filter(|_| fits)?, seconds as u32))
    };
    [1, 2, 1001].into_iter().find_map(fitting).or(Some((SECOND as u32, nanos as u32)))
}

/// The rate at which most frames follow each other, given the nanoseconds between each and the next.
///
/// The intervals were rounded to a `tick`, so many rates fit them. The most usual of those is chosen.
fn of_intervals(intervals: &[u64], tick: u64) -> Option<(u32, u32)> {
    const WHOLE_RATES: [u32; 16] =
        [60, 30, 25, 50, 24, 120, 144, 90, 240, 100, 75, 165, 48, 20, 15, 10];
    const NTSC_RATES: [u32; 4] = [60_000, 30_000, 24_000, 120_000];

    // The lower quartile is typical even of a capture that has more pauses than motion.
    let rank = |interval: u64| intervals.iter().filter(|&&other| other <= interval).count();
    let typical = intervals.iter().copied().filter(|&i| 4 * rank(i) > intervals.len()).min()?;
    let is_regular = |interval: &u64| interval.abs_diff(typical) <= tick.max(typical / 4);
    let regular = || intervals.iter().copied().filter(is_regular);
    let (count, total) = (regular().count() as f64, regular().map(|i| i as f64).sum::<f64>());
    // Within a run of regular intervals the errors cancel, but for those of its two ends.
    let runs = intervals.split(|i| !is_regular(i)).filter(|run| !run.is_empty()).count();
    let tolerance = runs as f64 * tick.max(regular().max()? - regular().min()?) as f64;
    let fits = |&(frames, seconds): &(u32, u32)| {
        (count * f64::from(seconds) * SECOND as f64 / f64::from(frames) - total).abs() < tolerance
    };
    if total == 0.0 {
        return None;
    }
    let whole = WHOLE_RATES.into_iter().map(|frames| (frames, 1));
    let ntsc = NTSC_RATES.into_iter().map(|frames| (frames, 1001));
    let nearest_whole = ((count * SECOND as f64 / total + 0.5) as u32, 1);
    let usual = whole.chain(ntsc).chain([nearest_whole]).find(fits);
    usual.or_else(|| of_duration((total / count) as u64))
}

/// Looks ahead at the times of a track's first frames, and consumes nothing.
#[derive(Debug)]
pub(super) struct RateProbe {
    /// A copy of the reader's walk, and the offset that it has reached.
    walk: Walk,
    position: u64,
    /// The times of the first and the latest frame, in nanoseconds.
    span: Option<(i64, i64)>,
    intervals: Vec<u64>,
}

impl RateProbe {
    /// A probe that starts where `walk` stands, which is at `position`.
    pub(super) fn new(walk: Walk, position: u64) -> Self {
        Self { walk, position, span: None, intervals: Vec::new() }
    }

    /// Returns the rate, once enough frames have been seen or the buffer is full.
    pub(super) fn run(&mut self, input: &Input<'_>) -> Result<Option<(u32, u32)>, Stop> {
        let held = &input.held()[..input.held().len().min(MAX_PEEK)];
        let may_grow = held.len() < MAX_PEEK && matches!(input.beyond, Beyond::More);
        let beyond = if may_grow { Beyond::More } else { Beyond::Nothing };
        let offset_of = |position: u64| (position - input.position()) as usize;
        let mut ahead = Input::new(&held[offset_of(self.position)..], self.position, beyond);
        while !self.has_seen_enough() {
            let event = self.walk.next(&mut ahead);
            self.position = ahead.position();
            match event {
                Ok(Event::Frame(block)) => block.stamp.iter().for_each(|s| self.note(s.nanos)),
                Err(Stop::Starved(wanted)) => {
                    return Err(Stop::Starved(MAX_PEEK.min(offset_of(self.position) + wanted)));
                }
                Ok(Event::End) | Err(Stop::Fault(_)) => break,
                Ok(_) => {}
            }
        }
        Ok(of_intervals(&self.intervals, self.walk.tick()))
    }

    fn note(&mut self, time: i64) {
        let (first, latest) = self.span.unwrap_or((time, time));
        if self.span.replace((first, time)).is_some() {
            self.intervals.push(time.saturating_sub(latest).try_into().unwrap_or(0));
        }
    }

    /// The first frame of a live stream waits for the probe, so there it stops early.
    fn has_seen_enough(&self) -> bool {
        let span = self.span.map_or(0, |(first, latest)| first.abs_diff(latest));
        match self.walk.is_live() {
            true => self.intervals.len() >= 8 || span >= SECOND / 4,
            false => self.intervals.len() >= 128,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: u64 = 1_000_000;

    fn rate_of(milliseconds: impl Iterator<Item = f64>) -> Option<(u32, u32)> {
        let times: Vec<_> = milliseconds.map(|time| time.round() as u64 * MILLISECOND).collect();
        of_intervals(&times.windows(2).map(|t| t[1] - t[0]).collect::<Vec<_>>(), MILLISECOND)
    }

    #[test]
    fn rounded_durations_give_the_rates_that_were_meant() {
        let rates = [16_666_666, 16_666_667, 16_683_333, 16_683_332, 80_000_000].map(of_duration);
        assert_eq!(rates, [(60, 1), (60, 1), (60_000, 1001), (60_000, 1001), (25, 2)].map(Some));
    }

    #[test]
    fn steady_rates_are_found_in_millisecond_times() {
        let usual = [(60, 1), (30, 1), (25, 1), (24, 1), (120, 1), (144, 1), (240, 1), (1, 1)];
        let subtle = [(60_000, 1001), (30_000, 1001), (24_000, 1001), (37, 1), (1, 2), (25, 2)];
        let few = usual.into_iter().flat_map(|rate| [2, 3, 8, 9].map(|frames| (rate, frames)));
        for (rate, frames) in few.chain(usual.into_iter().chain(subtle).map(|rate| (rate, 129))) {
            let time = |frame| f64::from(frame * rate.1) * 1000.0 / f64::from(rate.0);
            assert_eq!(rate_of((0..frames).map(time)), Some(rate), "from {frames} frames");
        }
    }

    #[test]
    fn pauses_and_jitter_do_not_change_the_rate() {
        let paused = (0..40).map(|n| f64::from(n + 50 * (n / 2)) * 1000.0 / 30.0);
        let jittery = (0..40).map(|n| f64::from(n) * 1000.0 / 60.0 + f64::from(n * 7 % 3));
        assert_eq!((rate_of(paused), rate_of(jittery)), (Some((30, 1)), Some((60, 1))));
        assert_eq!((rate_of([5.0].into_iter()), rate_of([5.0; 4].into_iter())), (None, None));
    }
}
