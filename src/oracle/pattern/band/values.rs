//! Magnitudes that are off by an amount or by a factor.

use std::collections::BTreeMap;

use super::Evidence;
use super::group::{Coefficient, Group, Slack};
use crate::oracle::pattern::{Pattern, PatternKind, Step, figure, list};

/// Nothing is further off than a store can round.
pub(super) fn rounding(evidence: &Evidence<'_>) -> Option<Pattern> {
    let text = "Every value is right to within the rounding of its store, or the sign of a zero.";
    (evidence.counts[0] == 0).then(|| Pattern::new(PatternKind::Rounding, text, &[Step::Precision]))
}

/// Nothing is further off than a few roundings to f16, with subnormals flushed, would leave it.
pub(super) fn small_errors(evidence: &Evidence<'_>) -> Option<Pattern> {
    let slack = Slack { relative: 3e-3, absolute: 6.2e-5, ..Slack::HALF };
    let is_small = |c: Coefficient| {
        let is_flushed = c.found == 0.0 || c.group.step < slack.absolute;
        let absolute = if is_flushed { slack.absolute } else { 0.0 };
        !c.is_wrong() || Slack { absolute, ..slack }.same(c.expected(), c.found)
    };
    let text = "The errors are those of a value that passes through f16: below 0.3 %, or beyond its range.";
    let pattern = || Pattern::new(PatternKind::Rounding, text, &[Step::Precision, Step::StepSize]);
    evidence.coefficients().all(is_small).then(pattern)
}

/// The one `measure` that all non-zero coefficients with the same `key` share, for each key.
/// `measure` turns a size that the port may have computed into the quantity in question.
fn shared(
    evidence: &Evidence<'_>,
    key: impl Fn(Coefficient<'_>) -> usize,
    measure: impl Fn(Coefficient<'_>, f64) -> f64,
) -> Option<BTreeMap<usize, [f64; 2]>> {
    let (mut intervals, mut wrong) = (BTreeMap::new(), 0);
    for c in evidence.coefficients() {
        if c.found.is_nan() || c.magnitude() == 0 && !c.is_zero() {
            return None;
        }
        if c.magnitude() != 0 {
            let [low, high] = c.group.slack.interval(c.found).map(|size| measure(c, size.into()));
            let both: &mut [f64; 2] = intervals.entry(key(c)).or_insert([low, high]);
            *both = [both[0].max(low), both[1].min(high)];
            if both[0] > both[1] {
                return None;
            }
            wrong += usize::from(!c.has_right_size());
        }
    }
    // A quantity for each key explains any few errors.
    let free = intervals.values().filter(|[low, high]| !(*low..=*high).contains(&1.0)).count();
    (wrong >= 2 * free + 2).then_some(intervals)
}

fn middle([low, high]: [f64; 2]) -> String {
    match (low..=high).contains(&0.0) {
        true => "0".into(),
        false => figure(if high.is_finite() { (low + high) / 2.0 } else { low }),
    }
}

/// Something other than half a step is added to the magnitudes.
pub(super) fn offset(evidence: &Evidence<'_>) -> Option<Pattern> {
    let pattern =
        |text: String| Some(Pattern::new(PatternKind::Offset, text, &[Step::Reconstruction]));
    let is_biased_zero = |c: Coefficient| {
        c.magnitude() == 0
            && c.group.is_coded
            && c.group.slack.same_size(c.group.step / 2.0, c.found)
    };
    let zeros = || evidence.coefficients().filter(|c| c.magnitude() == 0 && c.group.control != 0);
    let visible = zeros().filter(|c| c.group.step > 4.0 * c.group.slack.absolute).count();
    if evidence.coefficients().all(|c| c.has_right_size() || is_biased_zero(c))
        && 2 * zeros().filter(|c| !c.has_right_size()).count() > visible
    {
        return pattern("Magnitudes of 0 come out as half a step. The others are right.".into());
    }
    let in_steps =
        |c: Coefficient, size: f64| size / f64::from(c.group.step) - f64::from(c.magnitude());
    let in_value =
        |c: Coefficient, size: f64| size - f64::from(c.group.step) * f64::from(c.magnitude());
    // Where every magnitude is the same, an offset cannot be told from a factor.
    let mut magnitudes = evidence.coefficients().map(Coefficient::magnitude).filter(|&m| m != 0);
    let first = magnitudes.next()?;
    magnitudes.find(|&m| m != first)?;
    if let Some(all) = shared(evidence, |_| 0, in_steps) {
        let offset = middle(all[&0]);
        return pattern(format!(
            "Zeros are right, and a magnitude m stands for m + {offset} steps, not m + 0.5."
        ));
    }
    if let Some(all) = shared(evidence, |_| 0, in_value) {
        let offset = middle(all[&0]);
        return pattern(format!(
            "A magnitude m stands for m steps plus {offset}, whatever the step size."
        ));
    }
    if let Some(by_sign) = shared(evidence, |c| usize::from(c.expected() < 0.0), in_steps) {
        let offsets = list(by_sign.into_values().map(middle).collect());
        return pattern(format!(
            "Positive and negative values get the offsets {offsets}, not 0.5."
        ));
    }
    let by_size = shared(evidence, |c| c.magnitude().min(3) as usize, in_steps)?;
    let by_place = by_size.values().all(|[low, high]| *high > -0.25 && *low < 1.25);
    let offsets = by_size.iter().map(|(m, offset)| format!("{} at {m}", middle(*offset)));
    let offsets = list(offsets.collect());
    by_place
        .then(|| pattern(format!("The offset depends on the magnitude: it is {offsets} and up.")))?
}

type Field = (&'static str, fn(Coefficient<'_>) -> usize, &'static [Step]);

fn ratio(evidence: &Evidence<'_>, (name, key, steps): Field, lists_keys: bool) -> Option<Pattern> {
    let factors = shared(evidence, key, |c, size| size / f64::from(c.expected().abs()))?;
    let is_wrong = |(_, [low, high]): &(usize, [f64; 2])| !(*low..=*high).contains(&1.0);
    let count = factors.len();
    let wrong: Vec<_> = factors.into_iter().filter(is_wrong).collect();
    let keys = wrong.iter().take(6).map(|(key, factor)| match lists_keys {
        true => format!("{} at {key}", middle(*factor)),
        false => middle(*factor),
    });
    let text = match count {
        1 => format!(
            "Zeros are right, and every other value is {} times the right one.",
            middle(wrong.first()?.1)
        ),
        _ => format!(
            "Zeros are right, and the other values are off by a factor that depends only on {name}. \
             It is wrong for {} of {count}, such as {}.",
            wrong.len(),
            list(keys.collect())
        ),
    };
    Some(Pattern::new(PatternKind::Ratio, text, steps))
}

/// Factors that a field of the bitstream predicts.
pub(super) fn ratio_by_field(evidence: &Evidence<'_>) -> Option<Pattern> {
    let fields: [Field; 5] = [
        ("nothing", |_| 0, &[Step::StepSize]),
        ("the cell's scale code", |c| usize::from(c.group.scale_byte >> 4), &[Step::CellScale]),
        ("the block's quantiser code", |c| c.group.quant_code.into(), &[Step::Quantiser]),
        // The low four bits of that byte are the cell's base planes.
        (
            "the cell's scale byte",
            |c| c.group.scale_byte.into(),
            &[Step::CellScale, Step::PlaneCount],
        ),
        ("the coefficient's number in its group", |c| c.index, &[Step::StepSize]),
    ];
    // Recovered from a picture, one factor on everything could come from the transform.
    if evidence.is_recovered && ratio(evidence, fields[0], true).is_some() {
        return None;
    }
    fields.into_iter().find_map(|field| ratio(evidence, field, true))
}

/// Factors that are fixed in each block or cell, but follow no one field.
pub(super) fn ratio_by_place(evidence: &Evidence<'_>) -> Option<Pattern> {
    let fields: [Field; 3] = [
        ("the block", |c| c.group.block, &[Step::Quantiser]),
        ("the cell", |c| 16 * c.group.block + c.group.thread / 8, &[Step::StepSize, Step::Tables]),
        (
            "the cell and the coefficient's number in its group",
            |c| 128 * c.group.block + c.group.thread / 8 * 8 + c.index,
            &[Step::StepSize],
        ),
    ];
    let keeps_values = |group: &Group| group.coefficients().any(|c| !c.is_zero());
    let mut wrong = evidence.groups.iter().filter(|group| group.has_wrong_size());
    wrong.any(keeps_values).then(|| fields.into_iter().find_map(|f| ratio(evidence, f, false)))?
}
