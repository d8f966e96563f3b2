//! Outputs of a level that are a simple function of the right ones.

use super::SeenLevel;
use crate::oracle::difference::error;
use crate::oracle::pattern::{Pattern, PatternKind, Step, figure, list};

/// Every wrong sample stops at a limit that the right one passes.
pub(super) fn clamp(level: &SeenLevel<'_>) -> Option<Pattern> {
    let found = || level.found.samples.iter().copied();
    let [low, high] = [found().reduce(f32::min)?, found().reduce(f32::max)?];
    let (mut counts, rounding) = ([0; 2], level.rounding());
    for (_, expected, found) in level.samples() {
        match error(expected, found) {
            error if error > 0.0 && found == low => counts[0] += 1,
            error if error < 0.0 && found == high => counts[1] += 1,
            error if error.abs() > rounding => return None,
            _ => {}
        }
    }
    if low == high {
        let text = format!("Every sample is {low}.");
        return Some(Pattern::new(PatternKind::Unknown, text, &[]));
    }
    let limits = [format!("below {low}"), format!("above {high}")].into_iter().zip(counts);
    let limits: Vec<_> = limits.filter(|(_, count)| *count >= 4).map(|(words, _)| words).collect();
    (!limits.is_empty() && !level.wrong(rounding).is_empty()).then(|| {
        let text = format!("Samples {} are clamped, and the others are right.", list(limits));
        Pattern::new(PatternKind::Clamp, text, &[Step::OutputStore])
    })
}

/// A constant is added to all samples, or to those of even or odd columns or rows.
pub(super) fn offset(level: &SeenLevel<'_>) -> Option<Pattern> {
    let mut errors: [Vec<f32>; 4] = Default::default();
    for ([x, y], expected, found) in level.samples().filter(|(_, expected, _)| expected.is_finite())
    {
        errors[x % 2 + y % 2 * 2].push(error(expected, found));
    }
    let (mut offsets, rounding) = ([0.0; 4], level.rounding());
    for (errors, offset) in errors.iter_mut().zip(&mut offsets) {
        errors.sort_by(f32::total_cmp);
        let [least, low, median, high, most] = [0, 1, 5, 9, 10]
            .map(|tenths| errors.get(errors.len().saturating_sub(1) * tenths / 10).copied());
        *offset = median?;
        let is_steady = *offset == 0.0 || high? - low? <= offset.abs() / 16.0;
        if !(is_steady && most? - least? <= 2.0 * rounding + offset.abs() / 512.0) {
            return None;
        }
    }
    // On a flat level any fault looks like an offset.
    let first = level.expected.samples[0];
    level.expected.samples.iter().find(|sample| (*sample - first).abs() > 8.0 * rounding)?;
    let largest = offsets.into_iter().reduce(|a, b| if b.abs() > a.abs() { b } else { a })?;
    let is_alike = offsets.iter().all(|offset| (offset - largest).abs() <= largest.abs() / 16.0);
    let amounts = match is_alike {
        true => figure(largest.into()),
        false => {
            let each = list(offsets.map(|offset| figure(offset.into())).into());
            format!("{each} in the four places of each 2x2, row by row")
        }
    };
    let role = if level.shift == 0.0 { "should have no shift" } else { "should be shifted by 0.5" };
    let text =
        format!("The output is right but for a constant error of {amounts}. This level {role}.");
    (largest != 0.0).then(|| Pattern::new(PatternKind::Offset, text, &[Step::DcShift]))
}

/// The output is scaled and offset as a whole.
pub(super) fn affine(level: &SeenLevel<'_>, gross: &[[usize; 2]]) -> Option<Pattern> {
    gross.first()?;
    let pairs = || level.samples().map(|(_, x, y)| (f64::from(x - level.shift), f64::from(y)));
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        pairs().map(|(x, y)| of(x, y)).sum::<f64>() / level.found.samples.len() as f64
    };
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let (variance, rounding) = (mean(&|x, _| (x - mean_x).powi(2)), f64::from(level.rounding()));
    let gain = mean(&|x, y| (x - mean_x) * (y - mean_y)) / variance;
    let offset = mean_y - gain * mean_x;
    let fits = pairs().all(|(x, y)| (gain * x + offset - y).abs() <= gain.abs() * rounding / 4.0);
    (fits && variance.sqrt() > 8.0 * rounding).then(|| {
        let (gain, offset, shift) = (figure(gain), figure(offset), level.shift);
        let text =
            format!("Each lifted value v is stored as {gain} v + {offset}, not as v + {shift}.");
        Pattern::new(PatternKind::Offset, text, &[Step::DcShift, Step::OutputStore])
    })
}
