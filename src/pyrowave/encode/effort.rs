//! The choice between speed and quality.

use crate::base::names::names;
use crate::pyrowave::encode::quant::{OCTAVE, Search};

/// How hard an [`Encoder`](crate::pyrowave::Encoder) looks for the best picture within its budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effort {
    /// For live video.
    #[default]
    Fast,
    /// A somewhat better picture, in about twice as long.
    Best,
}

impl Effort {
    pub(super) fn search(self) -> &'static Search {
        match self {
            Self::Fast => &Search::QUICK,
            Self::Best => &Search::THOROUGH,
        }
    }

    /// How far apart the coarseness of a frame's blocks may be. With more, fewer are coded twice.
    pub(super) fn spread(self) -> i32 {
        match self {
            Self::Fast => OCTAVE / 2,
            Self::Best => OCTAVE / 8,
        }
    }

    /// How many bytes of `budget` are not worth coding any block twice for.
    pub(super) fn slack(self, budget: usize) -> usize {
        match self {
            Self::Fast => budget / 128,
            Self::Best => budget / 1000,
        }
    }
}

names!(Effort, "effort", { Fast: "fast", Best: "best" });
