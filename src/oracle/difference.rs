//! How far a candidate is from the reference.

use std::fmt;

use half::f16;

use super::coding::Coding;
use crate::pyrowave::Frame;
use crate::{Execution, Result};

/// The errors of some samples. An error is the candidate's sample minus the reference's.
///
/// Any NaN equals any NaN, and the two zeros are equal. A NaN or an infinity in place of something
/// else is an infinite error, which the mean and the PSNR leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// How many samples were compared.
    pub samples: u64,
    /// How many of them differ.
    pub differing: u64,
    /// The largest error without its sign: in codes, or for floats as a value.
    pub largest: f64,
    /// For floats, the largest distance in f16 steps, and at least 1 if anything differs.
    /// A picture's samples are measured before their +0.5 shift, where the transform rounds them.
    pub f16_steps: Option<u32>,
    /// The x and y of the first sample that differs, row by row.
    pub first: Option<[usize; 2]>,
    /// Whether the errors are scattered like rounding, or structured like a fault.
    /// [`compare`](super::compare) sets it for a plane that differs, unless its errors are too
    /// large to be taken for rounding.
    pub spread: Option<Spread>,
    sum: f64,
    pub(super) squares: f64,
    peak: f64,
}

impl Difference {
    /// The difference of no samples yet. `peak` is the sample that stands for 1.
    pub(super) fn empty(peak: f32, is_float: bool) -> Self {
        Self { peak: peak.into(), f16_steps: is_float.then_some(0), ..Self::default() }
    }

    pub(super) fn empty_in(coding: Coding) -> Self {
        Self::empty(coding.top(), coding.bits.is_none())
    }

    /// Counts a sample and returns its error. `shift` was added to floats after their rounding.
    #[inline]
    pub(super) fn add(&mut self, at: [usize; 2], expected: f32, found: f32, shift: f32) -> f32 {
        let error = error(expected, found);
        self.samples += 1;
        if error != 0.0 {
            let error = f64::from(error);
            self.differing += 1;
            self.first.get_or_insert(at);
            self.largest = self.largest.max(error.abs());
            if error.is_finite() {
                self.sum += error;
                self.squares += error * error;
            }
            if let Some(steps) = &mut self.f16_steps {
                *steps = f16_steps(expected, found, shift).max(*steps);
            }
        }
        error
    }

    /// The mean error, with its sign.
    pub fn mean(&self) -> f64 {
        self.sum / self.samples.max(1) as f64
    }

    /// The peak signal-to-noise ratio in dB, which is infinite if nothing differs.
    pub fn psnr(&self) -> f64 {
        if self.squares == 0.0 {
            return f64::INFINITY;
        }
        10.0 * (self.peak * self.peak * self.samples as f64 / self.squares).log10()
    }

    /// Whether no error is above `tolerance` codes, or for floats f16 steps, and the errors are not
    /// [structured](Spread::is_structured): a tolerance is for rounding, and hides no fault.
    pub fn is_within(&self, tolerance: u32) -> bool {
        self.f16_steps.map_or(self.largest, f64::from) <= f64::from(tolerance)
            && !self.spread.is_some_and(Spread::is_structured)
    }

    /// The errors of these samples and of `later` ones together.
    #[must_use]
    pub fn and(self, later: Self) -> Self {
        Self {
            samples: self.samples + later.samples,
            differing: self.differing + later.differing,
            largest: self.largest.max(later.largest),
            f16_steps: self.f16_steps.max(later.f16_steps),
            first: self.first.or(later.first),
            spread: self.spread.max(later.spread),
            sum: self.sum + later.sum,
            squares: self.squares + later.squares,
            peak: self.peak.max(later.peak),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} samples differ", self.differing, self.samples)?;
        match self.f16_steps {
            _ if self.differing == 0 => Ok(()),
            Some(steps) => write!(f, ", by at most {:.2e} ({steps} in f16 steps)", self.largest),
            None => write!(f, ", by at most {}", self.largest),
        }?;
        self.spread.map_or(Ok(()), |spread| write!(f, "; the errors are {spread}"))
    }
}

/// `found - expected`, but 0 between NaNs and between equal infinities, and never NaN.
#[inline]
pub(super) fn error(expected: f32, found: f32) -> f32 {
    match found - expected {
        error if !error.is_nan() => error,
        _ if found == expected || (found.is_nan() && expected.is_nan()) => 0.0,
        _ => f32::INFINITY,
    }
}

/// The distance of two samples in f16 steps, before `shift` was added to them. It is 0 only if
/// there is no [`error`].
pub(super) fn f16_steps(a: f32, b: f32, shift: f32) -> u32 {
    let ordinal = |shifted: f32| {
        let value = shifted - shift;
        let magnitude = i32::from(f16::from_f32(value).to_bits() & 0x7fff);
        if value < 0.0 { -magnitude } else { magnitude }
    };
    match error(a, b) {
        0.0 => 0,
        _ if a.is_nan() || b.is_nan() => u16::MAX.into(),
        _ => ordinal(a).abs_diff(ordinal(b)).max(1),
    }
}

/// How small errors lie in a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Spread {
    /// They are what rounding makes, or lie anywhere without a pattern.
    Scattered,
    /// They are beyond rounding, and form patches or lean one way.
    Patches,
    /// They are beyond rounding, and keep to some columns or rows of each 32x32 tile.
    Tiles,
    /// They keep to the picture's borders.
    Border,
}

impl Spread {
    /// Whether the errors have a structure, which means that they come from a fault.
    pub fn is_structured(self) -> bool {
        self != Self::Scattered
    }

    /// Its name in JSON: `scattered`, `patches`, `tiles` or `border`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scattered => "scattered",
            Self::Patches => "patches",
            Self::Tiles => "tiles",
            Self::Border => "border",
        }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = match self {
            Self::Scattered => return f.write_str("scattered, like rounding"),
            Self::Patches => "form patches or lean one way",
            Self::Tiles => "recur at the same places of each tile",
            Self::Border => "keep to the borders",
        };
        write!(f, "structured, not rounding: they {how}")
    }
}

/// How a picture differs from the reference's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The errors of Y, Cb and Cr.
    pub planes: [Difference; 3],
}

impl Comparison {
    /// The three planes together.
    pub fn total(&self) -> Difference {
        self.planes.into_iter().fold(Difference::default(), Difference::and)
    }
}

/// The errors of each plane of `candidate` against `execution`'s picture, without their spread.
pub(super) fn measure(
    frame: &Frame<'_>,
    coding: Coding,
    candidate: &[u8],
    execution: Execution,
) -> Result<[Difference; 3]> {
    let shape = frame.header.shape;
    coding.check(shape, candidate)?;
    let expected = coding.decode(frame, execution)?;
    Ok([0, 1, 2].map(|plane| {
        let mut difference = Difference::empty_in(coding);
        let rows = coding.rows(shape, plane, &expected).zip(coding.rows(shape, plane, candidate));
        for (y, (expected, found)) in rows.enumerate() {
            if expected == found {
                difference.samples += shape.plane_size(plane).0 as u64;
                continue;
            }
            let pairs = coding.samples(plane, expected).zip(coding.samples(plane, found));
            for (x, (expected, found)) in pairs.enumerate() {
                difference.add([x, y], expected, found, 0.5);
            }
        }
        difference
    }))
}
