//! Choosing one frame rate for a video whose own may vary, since PWV1 has no timestamps.

use super::Source;
use super::probe::{Track, ratio};
use crate::Result;
use crate::files::timeline::{DRIFT, multiples, quotient, sufficient_rate};
use crate::files::video::Video;

/// A rate is not raised beyond this many frames a second only to spare some frames a short delay.
const HIGHEST_USUAL_RATE: f64 = 240.0;

pub(super) struct Timing {
    /// Absent for still pictures.
    pub(super) rate: Option<(u32, u32)>,
    /// Each frame is known to follow the one before at that rate, so none needs repeating.
    pub(super) is_steady: bool,
    /// How many seconds the last frame stays, or 0 if that is not known.
    pub(super) last_duration: f64,
}

impl Timing {
    pub(super) fn of(track: &Track, source: &mut Source) -> Result<Self> {
        let stated = stated_rate(track);
        if track.is_picture_file() || track.is_y4m() {
            let rate = track.is_y4m().then_some(stated);
            return Ok(Self { rate, is_steady: true, last_duration: 0.0 });
        }
        let is_whole = source.read_ahead()?;
        // An interlaced track may have a packet for each field.
        if track.is_interlaced {
            return Ok(Self { rate: Some(stated), is_steady: false, last_duration: 0.0 });
        }
        let index = track.stream.index;
        let entries = "packet=pts_time,dts_time,duration_time";
        let arguments = format!("-select_streams {index} -show_entries {entries} -of csv");
        let table =
            if is_whole { source.probe(&arguments) } else { source.probe_start(&arguments) };
        let (times, last_duration) = packet_times(&String::from_utf8_lossy(&table?));
        if !is_whole {
            let rate = Some(room_for(stated, &times));
            return Ok(Self { rate, is_steady: false, last_duration: 0.0 });
        }
        let (rate, is_steady) = fit(stated, &times);
        Ok(Self { rate, is_steady: is_steady && !track.is_animation(), last_duration })
    }
}

/// The rate for all the sorted `times` of a video, and whether they follow each other at that rate.
fn fit(stated: (u32, u32), times: &[f64]) -> (Option<(u32, u32)>, bool) {
    let is_steady = |rate| steps(rate, times).all(|step| step == 1.0);
    if times.len() == 1 {
        (None, true)
    } else if only_jitters(times, quotient(stated)) || is_steady(stated) {
        (Some(stated), true)
    } else if is_steady(half(stated)) {
        // For H.264, FFmpeg may state the rate of fields even if the video has none.
        (Some(half(stated)), true)
    } else {
        let rate = room_for(stated, times);
        (Some(rate), is_steady(rate))
    }
}

/// The lowest multiple of `stated` at which 99 in 100 of the frames need not be delayed.
fn room_for(stated: (u32, u32), times: &[f64]) -> (u32, u32) {
    if only_jitters(times, quotient(stated)) {
        return stated;
    }
    let crowded = |rate| steps(rate, times).filter(|&step| step == 0.0).count();
    let higher = multiples(stated).take_while(|&rate| quotient(rate) <= HIGHEST_USUAL_RATE);
    let rates = [stated].into_iter().chain(higher);
    let best = rates.min_by_key(|&rate| crowded(rate).max(times.len() / 100));
    sufficient_rate(best.unwrap_or(stated), times)
}

/// How many frames at `rate` lie between each of the sorted `times` and the next.
fn steps(rate: (u32, u32), times: &[f64]) -> impl Iterator<Item = f64> {
    let slot = move |time: f64| ((time - times[0]) * quotient(rate)).round();
    times.windows(2).map(move |pair| slot(pair[1]) - slot(pair[0]))
}

/// Whether each of the sorted `times` is about one frame after the last, and the whole is within 1 %
/// of `rate`. A phone's clock drifts so, which is no reason to repeat a frame.
fn only_jitters(times: &[f64], rate: f64) -> bool {
    let [first, .., last] = times else { return false };
    let drift = (last - first) * rate / (times.len() - 1) as f64 - 1.0;
    drift.abs() < DRIFT && times.windows(2).all(|pair| ((pair[1] - pair[0]) * rate).round() == 1.0)
}

/// The sorted times of the packets in `ffprobe`'s table, and the duration of the last packet. A bare
/// stream has only durations.
fn packet_times(table: &str) -> (Vec<f64>, f64) {
    let (mut next, mut last_duration) = (0.0, 0.0);
    let times = table.lines().filter_map(|row| {
        let mut cells =
            row.strip_prefix("packet,")?.split(',').map(|cell| cell.parse::<f64>().ok());
        let (shown, decoded, duration) = (cells.next()?, cells.next()?, cells.next()?);
        let time = shown.or(decoded).or(duration.and(Some(next)))?;
        last_duration = duration.unwrap_or(0.0);
        next = time + last_duration;
        Some(time)
    });
    let mut times: Vec<f64> = times.collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    (times, last_duration)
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
    let is_average = |rate| {
        average.is_some_and(|average| (quotient(rate) / quotient(average) - 1.0).abs() < DRIFT)
    };
    match (finest, average) {
        (Some(finest), _) if is_average(finest) => finest,
        // FFmpeg's finest rate may be that of the fields, or just the clock of the timestamps.
        (Some(finest), _) if !track.is_interlaced && is_average(half(finest)) => half(finest),
        (Some(finest), _) if track.is_interlaced && quotient(finest) <= 30.0 => finest,
        (Some(finest), _) if track.is_interlaced && quotient(finest) <= 60.0 => half(finest),
        (Some(finest), _) if quotient(finest) <= HIGHEST_USUAL_RATE => finest,
        (_, Some(average)) if quotient(average) <= HIGHEST_USUAL_RATE => average,
        _ => Video::USUAL_RATE,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_rises_until_the_frames_have_room() {
        let fit = |milliseconds: &[u32]| {
            let times: Vec<_> = milliseconds.iter().map(|&ms| f64::from(ms) / 1e3).collect();
            fit((10, 1), &times)
        };
        assert_eq!(fit(&[50, 149, 251]), (Some((10, 1)), true));
        assert_eq!(fit(&[0, 100, 900]), (Some((10, 1)), false));
        assert_eq!(fit(&[0, 100, 133, 167, 200]), (Some((30, 1)), false));
        assert_eq!(fit(&[0, 100, 101]), (Some((10, 1)), false));
        assert_eq!(fit(&[0, 200, 400]), (Some((5, 1)), true));
        assert_eq!(fit(&[0]), (None, true));
        let drifting: Vec<u32> = (0..600).map(|frame| frame * 996 / 10 + frame % 3 * 9).collect();
        assert_eq!(fit(&drifting), (Some((10, 1)), true));
    }
}
