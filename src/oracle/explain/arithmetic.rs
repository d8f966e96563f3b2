//! Differences that come from another GPU's rounding, or from another precision.

use super::cause::{Cause, Finding};
use super::score::Score;
use crate::oracle::coding::Coding;
use crate::{Arithmetic, Contraction, HalfStore, Precision, UnormStore};

pub(super) const PRESETS: [(Arithmetic, &str); 4] = [
    (Arithmetic::SPEC, "the spec arithmetic"),
    (Arithmetic::NVIDIA, "NVIDIA's rounding"),
    (Arithmetic::APPLE, "the rounding reported of Apple's GPUs"),
    (Arithmetic::H200, "NVIDIA's rounding as on an H200"),
];

/// Whether two arithmetics make the same planes before the last store. Subnormals never matter:
/// an f16 cannot tell an f32 subnormal from zero, and nor can the sum with 0.5.
pub(super) fn same_transform(a: Arithmetic, b: Arithmetic) -> bool {
    let choices = |arithmetic: Arithmetic| {
        let Arithmetic { contraction, half_store, precision, .. } = arithmetic;
        let half_store = (precision != Precision::Single).then_some(half_store);
        let h200 = arithmetic.has_h200_compiler();
        let precision = if h200 && precision.lifts_in_half() { Precision::Half } else { precision };
        (contraction, half_store, precision, h200)
    };
    choices(a) == choices(b)
}

/// Every float arithmetic that can make another picture in `coding`, the presets first.
pub(super) fn all(coding: Coding) -> Vec<Arithmetic> {
    let mut others = Vec::new();
    for unorm_store in [UnormStore::NearestEven, UnormStore::FixedPoint, UnormStore::ExactProduct] {
        for half_store in [HalfStore::NearestEven, HalfStore::TowardZero] {
            others.extend([Contraction::Off, Contraction::Fused].map(|contraction| Arithmetic {
                contraction,
                half_store,
                unorm_store,
                ..Arithmetic::SPEC
            }));
        }
    }
    let mut all: Vec<Arithmetic> = Vec::new();
    for family in [&PRESETS.map(|(preset, _)| preset)[..], &others] {
        for &precision in Precision::ALL {
            for new in family.iter().map(|arithmetic| arithmetic.with_precision(precision)) {
                let is_alike = |&known: &Arithmetic| {
                    same_transform(known, new)
                        && (coding.bits.is_none() || known.unorm_store == new.unorm_store)
                };
                if !all.iter().any(is_alike) {
                    all.push(new);
                }
            }
        }
    }
    all
}

fn choices(arithmetic: Arithmetic) -> [&'static str; 4] {
    [
        match arithmetic.contraction {
            Contraction::Off => "no fused multiply-add",
            Contraction::Fused => "fused multiply-adds",
        },
        match arithmetic.half_store {
            HalfStore::NearestEven => "f16 stores to nearest",
            HalfStore::TowardZero => "f16 stores toward zero",
        },
        match arithmetic.unorm_store {
            UnormStore::NearestEven => "unorm stores to nearest",
            UnormStore::FixedPoint => "unorm stores in fixed point",
            UnormStore::ExactProduct => "unorm stores of the exact product",
        },
        match arithmetic.precision {
            Precision::Mixed => "",
            Precision::Half => " at precision 0",
            Precision::HalfSpirv => " at precision 0, with truncated constants",
            Precision::Single => " at precision 2",
            Precision::Metal => " at the Metal port's precision",
        },
    ]
}

pub(super) fn describe(arithmetic: Arithmetic) -> String {
    if arithmetic.fixed_point {
        return "the fixed arithmetic (16-bit integers)".into();
    }
    let plain = arithmetic.with_precision(Precision::Mixed);
    let name = PRESETS.iter().find(|(preset, _)| *preset == plain);
    let [roundings @ .., precision] = choices(arithmetic);
    let name = name.map_or("another arithmetic", |(_, name)| name);
    format!("{name} ({}){precision}", roundings.join(", "))
}

/// The arithmetic that removes 95 % of `asked`'s differences and leaves none above 1.
///
/// When none is exact, a lead of a few samples is chance, and a preset is preferred. The H200's
/// compiler is named only where NVIDIA's rounding alone does not do.
pub(super) fn named(ranking: &[Score], asked: Score) -> Option<Score> {
    let before = asked.difference.differing;
    let fitting = || {
        ranking.iter().copied().filter(|score| {
            before > 0 && 20 * score.difference.differing <= before && score.difference.is_within(1)
        })
    };
    let best = fitting().next()?;
    let is_known = |score: &Score| match best.arithmetic {
        Arithmetic::H200 => score.arithmetic == Arithmetic::NVIDIA,
        _ => {
            score.arithmetic.preset_name().is_some()
                && score.difference.differing <= 2 * best.difference.differing
        }
    };
    Some(fitting().find(is_known).unwrap_or(best))
}

/// The command's flags for an arithmetic, if it has any.
fn flags(arithmetic: Arithmetic) -> Option<String> {
    let name = arithmetic.preset_name()?;
    Some(match arithmetic.precision {
        Precision::Mixed => format!("--arith {name}"),
        precision => format!("--arith {name} --precision {precision}"),
    })
}

pub(super) fn finding(ranking: &[Score], asked: Score) -> Option<Finding> {
    let score = named(ranking, asked)?;
    let (before, after) = (asked.difference.differing, score.difference.differing);
    let mut summary = format!(
        "The cause is {}, which removes {} of the {before} differences.",
        describe(score.arithmetic),
        before - after
    );
    let tied = || ranking.iter().filter(|other| other.difference.differing <= after);
    let open: Vec<_> = (0..4)
        .filter(|&i| tied().any(|o| choices(o.arithmetic)[i] != choices(score.arithmetic)[i]))
        .map(|i| ["contraction", "the f16 store", "the unorm store", "the precision"][i])
        .collect();
    if !open.is_empty() {
        summary += &format!(" This frame does not decide {}.", open.join(" or "));
    }
    let mut exact = ranking.iter().filter(|score| score.difference.differing == 0);
    if let Some(flags) = exact.find_map(|score| flags(score.arithmetic)) {
        summary += &format!(" It is identical under {flags}.");
    }
    Some(Finding {
        cause: Cause::Arithmetic,
        is_proved: true,
        pattern: None,
        arithmetic: Some(score.arithmetic),
        summary,
        remainder: Some(score.difference),
    })
}
