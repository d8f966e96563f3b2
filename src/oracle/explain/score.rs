//! How far a model is from the candidate, and how close it has to be.

use crate::Arithmetic;
use crate::oracle::coding::Coding;
use crate::oracle::difference::Difference;

/// Among fewer differences than this, some model would fit by chance.
pub(super) const FEWEST_DIFFERENCES: u64 = 16;

/// The size of some errors.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub(super) differing: u64,
    /// The errors that are too large for rounding.
    pub(super) gross: u64,
    pub(super) squares: f64,
}

impl Tally {
    #[inline]
    pub(super) fn add(&mut self, error: f32, slack: f32) {
        self.differing += u64::from(error != 0.0);
        self.gross += u64::from(error.abs() > slack);
        self.squares += if error.is_finite() { f64::from(error) * f64::from(error) } else { 0.0 };
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            differing: self.differing + other.differing,
            gross: self.gross + other.gross,
            squares: self.squares + other.squares,
        }
    }
}

/// What a model leaves of the differences, in one arithmetic.
#[derive(Clone, Copy, Debug)]
pub(super) struct Score {
    pub(super) arithmetic: Arithmetic,
    pub(super) difference: Difference,
    /// The errors that are too large for rounding.
    pub(super) gross: u64,
    /// What a decoder without a fault leaves on the same samples.
    pub(super) before: Tally,
}

/// How closely a model must reproduce the candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Bar {
    /// It removes 95 % of the differences, and leaves only rounding.
    Exact,
    /// Or, since the candidate may round in a way that we cannot, it removes 99.5 % of the errors
    /// that are too large for rounding and three quarters of the squared error.
    Usual,
    /// The same, even of a single error, for a fault that predicts rare and large ones.
    Rare,
    /// Or it removes 98 % of the squared error, for a model with a choice at each block or
    /// coefficient: clamping and the crop hide some of those.
    Fitted,
}

impl Score {
    pub(super) fn empty(arithmetic: Arithmetic, coding: Coding) -> Self {
        let difference = Difference::empty_in(coding);
        Self { arithmetic, difference, gross: 0, before: Tally::default() }
    }

    pub(super) fn and(self, later: Self) -> Self {
        Self {
            arithmetic: self.arithmetic,
            difference: self.difference.and(later.difference),
            gross: self.gross + later.gross,
            before: self.before.and(later.before),
        }
    }

    /// Whether a model, in an arithmetic that may be the wrong one, is worth a closer look.
    pub(super) fn is_promising(&self) -> bool {
        (self.difference.squares <= self.before.squares / 2.0 && self.gross <= self.before.gross)
            || self.difference.differing <= self.before.differing / 2
    }

    /// Whether a model does well enough on part of the picture to be tried on all of it.
    pub(super) fn is_convincing(&self) -> bool {
        self.difference.differing <= self.before.differing / 4
            || (self.gross <= self.before.gross / 4
                && self.difference.squares <= self.before.squares / 3.0)
    }

    pub(super) fn passes(&self, bar: Bar) -> bool {
        let (before, after) = (self.before, self.difference);
        let fewest = if bar == Bar::Rare { 1 } else { FEWEST_DIFFERENCES };
        let leaves = |gross: u64, squares: f64| {
            before.gross >= fewest
                && self.gross <= before.gross / gross
                && after.squares <= before.squares / squares
        };
        let exact = before.differing >= FEWEST_DIFFERENCES
            && self.gross == 0
            && after.differing <= before.differing / 20;
        exact || (bar != Bar::Exact && leaves(200, 4.0)) || (bar == Bar::Fitted && leaves(4, 50.0))
    }
}
