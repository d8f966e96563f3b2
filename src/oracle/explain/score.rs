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
    /// The model removes 95 % of the differences, and leaves none above rounding.
    Exact,
    /// The model is exact, or it leaves what looks like rounding, since the candidate may round in a
    /// way that we cannot.
    Usual,
    /// This is `Usual` for a fault that predicts rare and large errors, so a single one is enough.
    Rare,
    /// A model with a choice at each block or coefficient. Clamping and the crop hide some of those,
    /// so it is suggested even if it leaves a quarter of the large errors.
    Fitted,
    /// A model whose parameters were estimated from the picture, and passed a test of their own. They
    /// are never exact, so it is suggested if it removes three quarters of the squared error.
    Estimated,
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

    /// Whether the model removes all but one in `gross` of the errors above rounding, and all but one
    /// part in `squares` of the squared error.
    fn leaves(&self, gross: u64, squares: f64) -> bool {
        self.gross <= self.before.gross / gross
            && self.difference.squares <= self.before.squares / squares
    }

    /// Whether the model accounts for the differences, so that the rest looks like rounding.
    pub(super) fn proves(&self, bar: Bar, coding: Coding) -> bool {
        let (before, after) = (self.before, self.difference);
        let is_exact =
            before.differing >= FEWEST_DIFFERENCES && after.differing <= before.differing / 20;
        let is_removed = self.leaves(200, 25.0) || after.differing <= before.differing / 5;
        self.gross == 0 && (is_exact || is_removed && self.turns_fault_into_rounding(bar, coding))
    }

    /// Whether the errors were too large for rounding, and now have about its size.
    fn turns_fault_into_rounding(&self, bar: Bar, coding: Coding) -> bool {
        // Another GPU moves up to one 8-bit sample in 25 by a code. Finer formats show the errors
        // behind that, which are about a tenth of such a code.
        let mean_square = if coding.bits == Some(8) { 0.04 } else { 0.01 };
        let samples = self.difference.samples as f64;
        let rounding = mean_square * f64::from(coding.rounding()).powi(2) * samples;
        let fewest = if bar == Bar::Rare { 1 } else { FEWEST_DIFFERENCES };
        let was_fault = self.before.gross >= fewest || self.before.squares > 3.0 * rounding;
        bar != Bar::Exact
            && was_fault
            && self.leaves(200, 4.0)
            && self.difference.squares <= rounding
    }

    /// Whether the model comes so close that it is worth naming without proof.
    pub(super) fn suggests(&self, bar: Bar, coding: Coding) -> bool {
        let gross = if bar == Bar::Fitted { 4 } else { 200 };
        let is_close = self.before.gross >= FEWEST_DIFFERENCES && self.leaves(gross, 50.0);
        match bar {
            Bar::Exact => false,
            Bar::Estimated => {
                self.leaves(200, 4.0) && self.before.differing >= self.difference.samples / 8
            }
            _ => is_close || self.leaves(200, 10.0) && self.turns_fault_into_rounding(bar, coding),
        }
    }
}
