//! Describing how a kernel's output is wrong, without a list of known bugs.
//!
//! Each description is a general statement that is tested against the wrong array, such as "the
//! magnitudes are right" or "other lifting constants reproduce it". The first statement that holds
//! also says which steps of the kernel can be at fault. [`band`] describes `wavelet_dequant`,
//! [`level`] describes `idwt`, and [`frame`] applies both to the stages of a frame.
//! `docs/internals/diagnosis.md` has the thresholds.

pub(crate) mod band;
mod confine;
mod fit;
pub(crate) mod frame;
pub(crate) mod level;
mod step;

use std::fmt;

use half::f16;

pub use step::Step;

/// The byte that `gpu check` fills its outputs with, so that a missing store shows. It makes no NaN
/// in any format.
pub(crate) const UNWRITTEN: u8 = 0x5a;

/// Whether a texel still holds the [`UNWRITTEN`] bytes, as an f16 or as an f32.
fn is_unwritten(value: f32) -> bool {
    value == f32::from_ne_bytes([UNWRITTEN; 4])
        || value == f16::from_ne_bytes([UNWRITTEN; 2]).to_f32_const()
}

/// What the errors of a stage have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatternKind {
    /// Whole 32x32 blocks are wrong.
    Blocks,
    /// Whole 8x8 cells are empty, or should be.
    Cells,
    /// Some places were never written.
    Unwritten,
    /// The magnitudes are right, and some signs are not.
    Signs,
    /// The right values are in the wrong places.
    Permutation,
    /// Values are off by a few fixed factors.
    Ratio,
    /// Values are off by a fixed amount.
    Offset,
    /// Magnitudes are made from the right bit planes, in the wrong way.
    BitPlanes,
    /// Magnitudes are made from other bytes of the payload.
    PlaneBytes,
    /// Errors lie only at the borders of a level.
    Border,
    /// Errors lie only at some positions of each 32x32 tile.
    TilePosition,
    /// The output is the right transform of other texels.
    Inputs,
    /// Other lifting constants reproduce the output.
    LiftingConstant,
    /// Another filter, the same along both axes, reproduces the output.
    Filter,
    /// Values are limited to a range.
    Clamp,
    /// The errors have the size of rounding, and no other pattern.
    Rounding,
    /// None of the others.
    Unknown,
}

impl PatternKind {
    /// Its name in reports and in JSON, such as `tile-position`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocks => "blocks",
            Self::Cells => "cells",
            Self::Unwritten => "unwritten",
            Self::Signs => "signs",
            Self::Permutation => "permutation",
            Self::Ratio => "ratio",
            Self::Offset => "offset",
            Self::BitPlanes => "bit-planes",
            Self::PlaneBytes => "plane-bytes",
            Self::Border => "border",
            Self::TilePosition => "tile-position",
            Self::Inputs => "inputs",
            Self::LiftingConstant => "lifting-constant",
            Self::Filter => "filter",
            Self::Clamp => "clamp",
            Self::Rounding => "rounding",
            Self::Unknown => "unknown",
        }
    }
}

/// A description of a wrong stage. It prints as the evidence, and then the steps to look at.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pattern {
    /// What the errors have in common.
    pub kind: PatternKind,
    /// What was observed, in a few sentences. The wording may change.
    pub evidence: String,
    /// The steps of the kernel that can cause it, the likeliest first. It is empty if the evidence
    /// singles out none.
    pub steps: Vec<Step>,
}

impl Pattern {
    pub(crate) fn new(kind: PatternKind, evidence: impl Into<String>, steps: &[Step]) -> Self {
        Self { kind, evidence: evidence.into(), steps: steps.to_vec() }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<_> = self.steps.iter().map(Step::to_string).collect();
        match steps.is_empty() {
            true => write!(f, "{} This does not single out a step.", self.evidence),
            false => write!(f, "{} Look at {}.", self.evidence, steps.join("; then at ")),
        }
    }
}

/// Rising numbers in words, with runs shortened: "0, 2 and 25 to 31".
fn ranges(numbers: &[usize]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        short => short.iter().map(usize::to_string).collect(),
    });
    list(runs.collect())
}

/// "a, b and c". A long list is cut short.
fn list(mut items: Vec<String>) -> String {
    const LONGEST: usize = 8;
    if items.len() > LONGEST + 1 {
        let more = items.split_off(LONGEST).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A measured number, to four significant digits.
fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    match rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        true => (rounded + 0.0).to_string(),
        false => format!("{rounded:e}"),
    }
}

/// At most `count` of `items`, evenly spaced.
fn spread<T>(items: Vec<T>, count: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(count).max(1);
    items.into_iter().step_by(step)
}
