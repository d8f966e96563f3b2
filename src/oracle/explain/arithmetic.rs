//! Differences that come from another GPU's rounding.

use super::Cause;
use super::trial::{Finding, Score, Trial};
use crate::{Arithmetic, Contraction, HalfStore, UnormStore};

/// The choices that act before the last store. That of subnormals is left out: a lifting pass
/// starts from f16 and ends in f16, which cannot tell an f32 subnormal from zero.
pub(super) const TRANSFORMS: [Arithmetic; 4] = [
    Arithmetic::SPEC,
    Arithmetic { contraction: Contraction::Fused, ..Arithmetic::SPEC },
    Arithmetic { half_store: HalfStore::TowardZero, ..Arithmetic::SPEC },
    Arithmetic { unorm_store: UnormStore::NearestEven, ..Arithmetic::NVIDIA },
];

const PRESETS: [(Arithmetic, &str); 3] = [
    (Arithmetic::SPEC, "the spec arithmetic"),
    (Arithmetic::NVIDIA, "NVIDIA's rounding"),
    (Arithmetic::APPLE, "the rounding reported of Apple's GPUs"),
];

/// Which of [`TRANSFORMS`] makes the same planes.
pub(super) fn transform_index(arithmetic: Arithmetic) -> usize {
    usize::from(arithmetic.contraction == Contraction::Fused)
        + 2 * usize::from(arithmetic.half_store == HalfStore::TowardZero)
}

/// Whether two arithmetics always make the same picture.
pub(super) fn alike(a: Arithmetic, b: Arithmetic) -> bool {
    Arithmetic { subnormals: b.subnormals, ..a } == b
}

/// Every combination that can change a picture, the presets first.
pub(super) fn all() -> Vec<Arithmetic> {
    let presets = PRESETS.map(|(preset, _)| preset);
    let combinations = [UnormStore::NearestEven, UnormStore::FixedPoint]
        .into_iter()
        .flat_map(|unorm_store| TRANSFORMS.map(|rest| Arithmetic { unorm_store, ..rest }));
    let others = combinations.filter(|&a| !presets.iter().any(|&preset| alike(a, preset)));
    presets.into_iter().chain(others.filter(|&a| a != TRANSFORMS[3])).collect()
}

fn preset_name(arithmetic: Arithmetic) -> Option<&'static str> {
    PRESETS.into_iter().find(|&(preset, _)| preset == arithmetic).map(|(_, name)| name)
}

fn choices(arithmetic: Arithmetic) -> [&'static str; 3] {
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
    ]
}

pub(super) fn describe(arithmetic: Arithmetic) -> String {
    let choices = choices(arithmetic).join(", ");
    format!("{} ({choices})", preset_name(arithmetic).unwrap_or("another arithmetic"))
}

fn removes_nearly_all(score: Score, asked: Score) -> bool {
    let before = asked.difference.differing;
    before > 0 && 20 * score.difference.differing <= before
}

/// The arithmetic that removes 95 % of `asked`'s differences and leaves none above 1.
///
/// When none is exact, a lead of a few samples is chance, and a preset is preferred.
pub(super) fn named(ranking: &[Score], asked: Score) -> Option<Score> {
    let fits = |score: &&Score| removes_nearly_all(**score, asked) && score.difference.is_within(1);
    let best = ranking.iter().find(fits)?;
    let known = ranking.iter().filter(fits).find(|score| {
        preset_name(score.arithmetic).is_some()
            && score.difference.differing <= 2 * best.difference.differing
    });
    Some(*known.unwrap_or(best))
}

pub(super) fn find(trial: &Trial<'_>) -> Option<Finding> {
    let asked = trial.asked();
    let score = named(&trial.ranking, asked)?;
    let (before, after) = (asked.difference.differing, score.difference.differing);
    let mut summary = format!(
        "The cause is {}, which removes {} of the {before} differences.",
        describe(score.arithmetic),
        before - after
    );
    let tied = || trial.ranking.iter().filter(|other| other.difference.differing <= after);
    let open: Vec<_> = (0..3)
        .filter(|&i| tied().any(|o| choices(o.arithmetic)[i] != choices(score.arithmetic)[i]))
        .map(|i| ["contraction", "the f16 store", "the unorm store"][i])
        .collect();
    if !open.is_empty() {
        summary += &format!(" This frame does not decide {}.", open.join(" or "));
    }
    Some(Finding {
        cause: Cause::Arithmetic,
        arithmetic: Some(score.arithmetic),
        summary,
        remainder: Some(score.difference),
    })
}

/// What can be said of rounding when nothing fits, with a space before it, or nothing.
pub(super) fn near_miss(trial: &Trial<'_>) -> String {
    let closest = trial.closest();
    let mut facts = String::new();
    if closest.gross == 0 {
        facts += " No error is above one 8-bit code.";
    }
    if closest.difference.differing <= trial.asked().difference.differing / 2 {
        facts += &format!(
            " The closest is {}, but it leaves too much to be named: {}.",
            describe(closest.arithmetic),
            closest.difference
        );
    }
    facts
}
