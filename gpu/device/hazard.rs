//! Faults in a kernel's use of memory and barriers, which need not show in its results.

use std::fmt;

/// What is wrong in a [`Hazard`]. It prints as the word that starts a line of `gpu check`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HazardKind {
    /// Two threads use the same threadgroup memory, one of them writes, and no barrier orders them.
    Race,
    /// An access lies outside its array, variable or buffer.
    OutOfBounds,
    /// An output depends on threadgroup memory that nothing has written.
    UnwrittenRead,
    /// The threads of a threadgroup wait at different barriers.
    DivergentBarrier,
}

impl HazardKind {
    pub(super) const ALL: [Self; 4] =
        [Self::Race, Self::OutOfBounds, Self::UnwrittenRead, Self::DivergentBarrier];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Race => "RACE",
            Self::OutOfBounds => "BOUNDS",
            Self::UnwrittenRead => "UNINIT",
            Self::DivergentBarrier => "BARRIER",
        }
    }

    /// Whether it leaves the results to the order in which the threads happen to run.
    pub(in crate::gpu) fn is_about_order(self) -> bool {
        matches!(self, Self::Race | Self::DivergentBarrier)
    }
}

impl fmt::Display for HazardKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.label())
    }
}

/// Something that a kernel did on the `host` device, and whose outcome MSL leaves undefined.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hazard {
    /// What is wrong.
    pub kind: HazardKind,
    /// The memory, the accesses with their `file:line`, and their threads, in words.
    pub description: String,
}
