//! How far a conforming GPU may stray, by the looser of Metal's and Vulkan's rule for each step.

use std::ops::RangeInclusive;

use super::pq::{BT2020_TO_BT709, C1, C2, C3, INVERSE_M1, INVERSE_M2, PEAK};

/// The results that Metal and Vulkan allow for `pow(x, y)`, or `None` where they define none: for
/// x < 0, for x = 0 with y ≤ 0, and when an operand or the result is not finite.
///
/// It covers 16 ulp around the true value, and exp2(y · log2 x) with a log2 within 3 ulp (2^−21
/// between 0.5 and 2) and an exp2 of t within 3 + 2|t| ulp. Subnormals may be flushed.
///
/// ```
/// use bitmirror::present::{pow, pow_interval};
///
/// assert!(pow_interval(0.5, 2.4).unwrap().contains(&pow(0.5, 2.4)));
/// assert_eq!(pow_interval(-1.0, 2.4), None);
/// ```
pub fn pow_interval(x: f32, y: f32) -> Option<RangeInclusive<f32>> {
    Interval::exact(x).flushed().pow(y)?.floats()
}

/// The red, green and blue that a conforming GPU may compute from the sampled PQ `codes`, before
/// the store to the target. It is `None` if a code is negative, not finite or near the curve's pole.
///
/// It allows for [`pow_interval`], division within 2.5 ulp, rounding in either direction, fusing,
/// and any order of the matrix's sums. The curve is ill-conditioned, so the interval of peak white
/// is 0.7 % wide.
pub fn pq_to_scrgb_interval(codes: [f32; 3]) -> Option<[RangeInclusive<f32>; 3]> {
    let light = [curve(codes[0])?, curve(codes[1])?, curve(codes[2])?];
    let [red, green, blue] = BT2020_TO_BT709.map(|row| {
        let terms = [0, 1, 2].map(|c| light[c].times(row[c]).rounded());
        // Whichever two are added first, their sum is no larger than this.
        let slack = ulp(terms.iter().map(|term| term.magnitude()).sum());
        let low = terms.iter().map(|term| term.low).sum::<f64>() - slack;
        let high = terms.iter().map(|term| term.high).sum::<f64>() + slack;
        Interval { low, high }.rounded().floats()
    });
    Some([red?, green?, blue?])
}

fn curve(code: f32) -> Option<Interval> {
    let p = Interval::exact(code).flushed().pow(INVERSE_M2)?;
    let above = p.plus(-C1).rounded();
    let below = p.times(-C3).rounded().plus(C2).rounded();
    if below.low <= 0.0 {
        return None;
    }
    let ratio = Interval { low: above.low / below.high, high: above.high / below.low };
    let ratio = if ratio.high > 0.0 { ratio.within(2.5).non_negative() } else { Interval::ZERO };
    Some(ratio.pow(INVERSE_M1)?.times(PEAK).rounded())
}

/// The gap between the two f32 around `x`.
fn ulp(x: f64) -> f64 {
    libm::scalbn(1.0, libm::ilogb(x).clamp(-126, 127) - 23)
}

/// Bounds in f64, whose own rounding is far below an f32 step.
#[derive(Clone, Copy)]
struct Interval {
    low: f64,
    high: f64,
}

impl Interval {
    const ZERO: Self = Self { low: 0.0, high: 0.0 };

    fn exact(x: f32) -> Self {
        Self { low: x.into(), high: x.into() }
    }

    fn between(a: f64, b: f64) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    fn plus(self, x: f32) -> Self {
        Self { low: self.low + f64::from(x), high: self.high + f64::from(x) }
    }

    fn times(self, x: f32) -> Self {
        Self::between(self.low * f64::from(x), self.high * f64::from(x))
    }

    fn non_negative(self) -> Self {
        Self { low: self.low.max(0.0), ..self }
    }

    fn widened(self, by: f64) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }

    fn within(self, ulps: f64) -> Self {
        self.widened(ulps * ulp(self.magnitude())).flushed()
    }

    /// Out to the neighbouring f32, which also covers a result that fusing left unrounded.
    fn rounded(self) -> Self {
        Self { low: at_or_below(self.low).into(), high: (-at_or_below(-self.high)).into() }
            .flushed()
    }

    fn flushed(self) -> Self {
        let tiny = |x: f64| x.abs() < f32::MIN_POSITIVE.into();
        if tiny(self.low) || tiny(self.high) { self.hull(Self::ZERO) } else { self }
    }

    /// `pow` is monotonic in x, so the ends decide.
    fn pow(self, y: f32) -> Option<Self> {
        Some(pow_at(self.low, y)?.hull(pow_at(self.high, y)?))
    }

    /// The f32 values inside.
    fn floats(self) -> Option<RangeInclusive<f32>> {
        (self.magnitude() <= f32::MAX.into())
            .then(|| -at_or_below(-self.low)..=at_or_below(self.high))
    }
}

fn at_or_below(x: f64) -> f32 {
    let nearest = x as f32;
    if f64::from(nearest) > x { nearest.next_down() } else { nearest }
}

fn pow_at(x: f64, y: f32) -> Option<Interval> {
    if !(x.is_finite() && y.is_finite() && x >= 0.0) {
        return None;
    }
    if x == 0.0 {
        return (y > 0.0).then_some(Interval::ZERO);
    }
    let log = libm::log2(x);
    let error = if (0.5..=2.0).contains(&x) { 1.0 / f64::from(1 << 21) } else { 3.0 * ulp(log) };
    let exponent = Interval::between(log, log).widened(error).times(y).rounded();
    let fast = Interval { low: libm::exp2(exponent.low), high: libm::exp2(exponent.high) };
    // Far below the subnormals, the allowance must stop growing.
    let fast = fast.within(3.0 + 2.0 * exponent.magnitude().min(256.0));
    let exact = libm::pow(x, y.into());
    let all = fast.hull(Interval::between(exact, exact).within(16.0)).non_negative();
    (fast.high <= f32::MAX.into()).then_some(all)
}
