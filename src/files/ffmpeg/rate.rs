//! Choosing one frame rate for a video whose own may vary, since PWV1 has no timestamps.

use super::Source;
use super::probe::{Track, ratio};
use crate::Result;
use crate::files::timeline::quotient;
use crate::files::video::Video;

/// A rate is not raised beyond this many frames a second to keep frames that are close together.
const HIGHEST_RATE: f64 = 240.0;

pub(super) struct Timing {
    /// Absent for still pictures.
    pub(super) rate: Option<(u32, u32)>,
    /// Each frame is known to follow the one before at that rate, so none needs repeating.
    pub(super) is_steady: bool,
    /// How many frames are so close to another that the rate has no place for them.
    pub(super) crowded_frames: usize,
}

impl Timing {
    pub(super) fn of(track: &Track, source: &mut Source) -> Result<Self> {
        if track.is_picture_file() {
            return Ok(Self { rate: None, is_steady: true, crowded_frames: 0 });
        }
        let rate = stated_rate(track);
        // A live pipe has no end to read to, and an interlaced track may have a packet for each field.
        if track.is_interlaced || matches!(source, Source::Piped { is_cached: false, .. }) {
            return Ok(Self { rate: Some(rate), is_steady: false, crowded_frames: 0 });
        }
        let index = track.stream.index;
        let entries = "packet=pts_time,dts_time,duration_time";
        let table =
            source.probe(&format!("-select_streams {index} -show_entries {entries} -of csv"))?;
        let mut timing = Self::fit(rate, packet_times(&String::from_utf8_lossy(&table)));
        timing.is_steady &= !track.is_animation();
        Ok(timing)
    }

    /// Takes the lowest multiple of `stated` at which 99 in 100 of the frames have a place of their own.
    fn fit(stated: (u32, u32), mut times: Vec<f64>) -> Self {
        times.sort_by(f64::total_cmp);
        times.dedup();
        if only_jitters(&times, quotient(stated)) {
            return Self { rate: Some(stated), is_steady: true, crowded_frames: 0 };
        }
        let at = |rate: (u32, u32)| {
            let slot = |time: f64| ((time - times[0]) * quotient(rate)).round();
            let steps = || times.windows(2).map(|pair| slot(pair[1]) - slot(pair[0]));
            Self {
                rate: (times.len() != 1).then_some(rate),
                is_steady: steps().all(|step| step == 1.0),
                crowded_frames: steps().filter(|&step| step == 0.0).count(),
            }
        };
        let multiples =
            (2..=1000).map_while(|factor: u32| Some((stated.0.checked_mul(factor)?, stated.1)));
        let mut best = at(stated);
        // For H.264, FFmpeg may state the rate of fields even if the video has none.
        if !best.is_steady && at(half(stated)).is_steady {
            return at(half(stated));
        }
        for rate in multiples.take_while(|&rate| quotient(rate) <= HIGHEST_RATE) {
            if best.crowded_frames <= times.len() / 100 {
                break;
            }
            best = std::cmp::min_by_key(best, at(rate), |timing| timing.crowded_frames);
        }
        best
    }
}

/// Whether each of the sorted `times` is about one frame after the last, and the whole is within 1 %
/// of `rate`. A phone's clock drifts so, which is no reason to repeat or drop a frame.
fn only_jitters(times: &[f64], rate: f64) -> bool {
    let [first, .., last] = times else { return false };
    let drift = (last - first) * rate / (times.len() - 1) as f64 - 1.0;
    drift.abs() < 0.01 && times.windows(2).all(|pair| ((pair[1] - pair[0]) * rate).round() == 1.0)
}

/// The time of each packet in `ffprobe`'s table. A bare stream has only the packets' durations.
fn packet_times(table: &str) -> Vec<f64> {
    let mut next = 0.0;
    let times = table.lines().filter_map(|row| {
        let mut cells =
            row.strip_prefix("packet,")?.split(',').map(|cell| cell.parse::<f64>().ok());
        let (shown, decoded, duration) = (cells.next()?, cells.next()?, cells.next()?);
        let time = shown.or(decoded).or(duration.and(Some(next)))?;
        next = time + duration.unwrap_or(0.0);
        Some(time)
    });
    times.collect()
}

fn half((frames, seconds): (u32, u32)) -> (u32, u32) {
    if frames.is_multiple_of(2) {
        (frames / 2, seconds)
    } else {
        (frames, seconds.saturating_mul(2))
    }
}

/// The rate that the track's header and first frames suggest.
fn stated_rate(track: &Track) -> (u32, u32) {
    let (finest, average) =
        (ratio(&track.stream.r_frame_rate), ratio(&track.stream.avg_frame_rate));
    match (finest, average) {
        (Some(finest), Some(average))
            if (quotient(finest) / quotient(average) - 1.0).abs() < 0.01 =>
        {
            finest
        }
        // FFmpeg's finest rate may be that of the fields, or just the clock of the timestamps.
        (Some(finest), _) if track.is_interlaced && quotient(finest) <= 30.0 => finest,
        (Some(finest), _) if track.is_interlaced && quotient(finest) <= 60.0 => half(finest),
        (Some(finest), _) if quotient(finest) <= HIGHEST_RATE => finest,
        (_, Some(average)) if quotient(average) <= HIGHEST_RATE => average,
        _ => Video::USUAL_RATE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_rises_until_the_frames_have_room() {
        let fit = |milliseconds: &[u32]| {
            let timing =
                Timing::fit((10, 1), milliseconds.iter().map(|&ms| f64::from(ms) / 1e3).collect());
            (timing.rate, timing.is_steady, timing.crowded_frames)
        };
        assert_eq!(fit(&[50, 251, 149]), (Some((10, 1)), true, 0));
        assert_eq!(fit(&[0, 100, 900]), (Some((10, 1)), false, 0));
        assert_eq!(fit(&[0, 100, 133, 167, 200]), (Some((30, 1)), false, 0));
        assert_eq!(fit(&[0, 100, 101]), (Some((10, 1)), false, 1));
        assert_eq!(fit(&[0, 200, 400]), (Some((5, 1)), true, 0));
        assert_eq!(fit(&[0]), (None, true, 0));
        let drifting: Vec<u32> = (0..600).map(|frame| frame * 996 / 10 + frame % 3 * 9).collect();
        assert_eq!(fit(&drifting), (Some((10, 1)), true, 0));
    }
}
