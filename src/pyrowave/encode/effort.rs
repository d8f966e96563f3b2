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

    /// How far a block's coarseness may be from that of the others when a frame is fitted afresh. With
    /// a larger spread, fewer blocks are coded twice.
    pub(super) fn spread(self) -> i32 {
        match self {
            Self::Fast => OCTAVE / 2,
            Self::Best => OCTAVE / 8,
        }
    }

    /// How many bytes of `budget` may stay unused, rather than any block be coded twice.
    pub(super) fn slack(self, budget: usize) -> usize {
        match self {
            Self::Fast => budget / 128,
            Self::Best => budget / 1000,
        }
    }
}

names!(Effort, "effort", { Fast: "fast", Best: "best" });
