//! What can be said of the errors without a model of their cause.

use std::ops::Range;

use super::arithmetic;
use super::score::FEWEST_DIFFERENCES;
use super::trial::Trial;
use crate::oracle::coding::PLANE_NAMES;
use crate::oracle::difference::error;

/// The errors that count: those beyond rounding, or all if there are none such.
fn threshold(trial: &Trial<'_>) -> f32 {
    if trial.base.gross > 0 { trial.coding.rounding() } else { 0.0 }
}

/// The x and y of each error of a plane that counts, with the candidate's sample.
pub(super) fn wrong<'a>(
    trial: &'a Trial<'_>,
    plane: usize,
) -> impl Iterator<Item = ([usize; 2], f32)> + 'a {
    let (errors, threshold) = (&trial.errors[plane], threshold(trial));
    let rows = errors
        .samples
        .chunks(errors.width)
        .zip(trial.candidate[plane].samples.chunks(errors.width));
    rows.enumerate().flat_map(move |(y, (errors, found))| {
        let wrong = errors.iter().enumerate().filter(move |(_, error)| error.abs() > threshold);
        wrong.map(move |(x, _)| ([x, y], found[x]))
    })
}

/// The columns and rows that hold a plane's wrong samples.
pub(super) fn bounds(trial: &Trial<'_>, plane: usize) -> Option<[Range<usize>; 2]> {
    let each = wrong(trial, plane).map(|([x, y], _)| [x..x + 1, y..y + 1]);
    each.reduce(|a, b| [0, 1].map(|i| a[i].start.min(b[i].start)..a[i].end.max(b[i].end)))
}

/// The one sample that each plane has wherever it is wrong, or `None` in a plane that is right.
pub(super) fn constant(trial: &Trial<'_>) -> Option<[Option<f32>; 3]> {
    if trial.base.gross < FEWEST_DIFFERENCES {
        return None;
    }
    let mut constants = [None; 3];
    for (plane, constant) in constants.iter_mut().enumerate() {
        for (_, found) in wrong(trial, plane) {
            if error(*constant.get_or_insert(found), found) != 0.0 {
                return None;
            }
        }
    }
    Some(constants)
}

/// A plane's errors where neither the candidate nor the reference is clamped.
fn unclamped<'a>(trial: &'a Trial<'_>, plane: usize) -> impl Iterator<Item = f32> + 'a {
    let coding = trial.coding;
    let pairs = trial.errors[plane].samples.iter().zip(&trial.candidate[plane].samples);
    let free = pairs.filter(move |&(error, &found)| {
        !coding.is_clamped(found) && !coding.is_clamped(found - error)
    });
    free.map(|(&error, _)| error)
}

/// The mean error of each plane, if but for rounding and clamping that is all there is.
fn offsets(trial: &Trial<'_>) -> Option<[f32; 3]> {
    let (rounding, mut means) = (trial.coding.rounding(), [0.0; 3]);
    for (plane, mean) in means.iter_mut().enumerate() {
        let errors = || unclamped(trial, plane);
        let (count, sum) = errors().fold((0, 0.0), |(n, sum), e| (n + 1u32, sum + f64::from(e)));
        *mean = (sum / f64::from(count.max(1))) as f32;
        if !errors().all(|error| (error - *mean).abs() <= 1.25 * rounding) {
            return None;
        }
    }
    means.iter().any(|mean| mean.abs() > 0.25 * rounding).then_some(means)
}

/// If the errors are [`offsets`]: the differences that adding whole codes to each plane leaves.
pub(super) fn left_by_offsets(trial: &Trial<'_>) -> Option<u64> {
    let left = |(plane, mean): (usize, f32)| {
        unclamped(trial, plane).filter(|&error| error != mean.round()).count() as u64
    };
    Some(offsets(trial)?.into_iter().enumerate().map(left).sum())
}

/// Some points of the curve that takes the reference's samples of a plane to the candidate's.
fn curve(trial: &Trial<'_>, plane: usize) -> Option<String> {
    const BINS: usize = 256;
    let mut ranges = [[f32::INFINITY, f32::NEG_INFINITY]; BINS];
    for (value, &found) in trial.values[plane].samples.iter().zip(&trial.candidate[plane].samples) {
        let [low, high] = &mut ranges[(value.clamp(0.0, 1.0) * 255.0 + 0.5) as usize];
        (*low, *high) = (low.min(found), high.max(found));
    }
    let seen: Vec<_> = (0..BINS).filter(|&bin| ranges[bin][0] <= ranges[bin][1]).collect();
    let unit = trial.coding.rounding();
    let narrow = seen.iter().filter(|&&bin| ranges[bin][1] - ranges[bin][0] <= 2.0 * unit).count();
    let middle = |bin: usize| (ranges[bin][0] + ranges[bin][1]) / 2.0 / unit;
    let moved: Vec<_> =
        seen.iter().filter(|&&bin| (middle(bin) - bin as f32).abs() > 1.5).collect();
    let varies = seen.iter().any(|&bin| middle(bin) != middle(seen[0]));
    (seen.len() >= 16 && 10 * narrow >= 9 * seen.len() && moved.len() >= 4 && varies).then(|| {
        let bins = [1, 4, 7].map(|eighth| *moved[moved.len() * eighth / 8]);
        let points = bins.map(|bin| format!("{bin} to {:.0}", middle(bin))).join(", ");
        format!(
            "Each sample of {} depends only on the right one, as after a tone curve. In 8-bit \
             codes it takes {points}.",
            PLANE_NAMES[plane]
        )
    })
}

/// The columns or rows, modulo a small power of two, that hold nearly all wrong samples.
fn period(trial: &Trial<'_>, plane: usize) -> Option<String> {
    let mut counts = [[0u64; 32]; 2];
    for (at, _) in wrong(trial, plane) {
        (0..2).for_each(|axis| counts[axis][at[axis] % 32] += 1);
    }
    let (all, bounds) = (counts[0].iter().sum::<u64>(), bounds(trial, plane)?);
    let periods = [32, 16, 8, 4, 2].into_iter().flat_map(|period| [(period, 0), (period, 1)]);
    periods.filter(|&(period, axis)| all >= 64 && bounds[axis].len() > 2 * period).find_map(
        |(period, axis)| {
            let held = |phase: &usize| counts[axis][*phase..].iter().step_by(period).sum::<u64>();
            let phase = (0..period).find(|phase| 20 * held(phase) >= 19 * all)?;
            Some(format!("They lie where {} is {phase} modulo {period}.", ["x", "y"][axis]))
        },
    )
}

/// Which planes are wrong, and where.
fn places(trial: &Trial<'_>) -> String {
    let places = (0..3).map(|plane| {
        let name = PLANE_NAMES[plane];
        let Some([xs, ys]) = bounds(trial, plane) else { return format!("none in {name}") };
        let (count, (width, height)) = (wrong(trial, plane).count(), trial.shape.plane_size(plane));
        match 10 * xs.len() * ys.len() >= 9 * width * height {
            true => format!("{count} all over {name}"),
            false => {
                let [xs, ys] =
                    [xs, ys].map(|lines| format!("{} to {}", lines.start, lines.end - 1));
                format!("{count} in {name} at x {xs}, y {ys}")
            }
        }
    });
    let what = match trial.base.gross {
        0 => "No error is above one 8-bit code. Differences",
        _ => "Errors above one 8-bit code",
    };
    format!("{what}: {}.", places.collect::<Vec<_>>().join("; "))
}

/// The band or else the level that holds most of the squared error, unless noise would put it there.
fn concentration(trial: &Trial<'_>) -> Option<String> {
    let band = trial.bands.iter().max_by(|a, b| a.share.total_cmp(&b.share))?;
    let level = band.band.level;
    let share: f64 = trial.bands.iter().filter(|e| e.band.level == level).map(|e| e.share).sum();
    let (what, share) = match band.share {
        0.6.. => (format!("The band {}", band.band), band.share),
        _ if share >= if level <= trial.shape.last_level(1) { 0.9 } else { 0.6 } => {
            (format!("Level {level}"), share)
        }
        _ => return None,
    };
    Some(format!("{what} holds {:.0} % of the squared error.", 100.0 * share))
}

/// What the wrong samples hold, if there is a simple rule for it.
fn contents(trial: &Trial<'_>, worst: usize) -> Option<String> {
    if let Some(constants) = constant(trial) {
        let named = constants.iter().zip(PLANE_NAMES);
        let each = named.filter_map(|(constant, name)| Some(format!("{} in {name}", (*constant)?)));
        return Some(format!(
            "Every one of them holds {}, as if it had not been written or read back.",
            each.collect::<Vec<_>>().join(", ")
        ));
    }
    let digits = if trial.coding.bits.is_some() { 1 } else { 4 };
    let offset = offsets(trial).map(|[y, cb, cr]| {
        format!("The error is a constant: {y:+.digits$} in Y, {cb:+.digits$} in Cb, {cr:+.digits$} in Cr.")
    });
    offset.or_else(|| curve(trial, worst))
}

/// A few sentences for when no cause fits.
pub(super) fn describe(trial: &Trial<'_>) -> String {
    let worst = trial.regions.spot[0].plane;
    let closest = trial.ranking[0];
    let near_miss =
        (closest.difference.differing <= trial.asked.difference.differing / 2).then(|| {
            format!(
                "The closest is {}, but it leaves too much to be named: {}.",
                arithmetic::describe(closest.arithmetic),
                closest.difference
            )
        });
    let pattern = contents(trial, worst).or_else(|| concentration(trial));
    let facts = [Some(places(trial)), period(trial, worst), pattern, near_miss];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
