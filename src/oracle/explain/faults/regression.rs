//! Least squares, for faults whose error is a multiple of something known.

use crate::oracle::explain::fault::Fault;
use crate::oracle::explain::model::Model;
use crate::oracle::explain::region::Region;
use crate::oracle::explain::trial::Trial;
use crate::{Arithmetic, Precision};

/// The sums of a fit of the candidate's errors by one direction.
#[derive(Clone, Copy, Default)]
pub(super) struct Regression {
    product: f64,
    energy: f64,
}

impl Regression {
    /// The direction is what the coefficients of `part` add to the picture.
    pub(super) fn new(trial: &Trial<'_>, region: &Region, part: &dyn Fault) -> Self {
        // Without any rounding to f16 the transform is linear.
        let linear = Arithmetic::SPEC.with_precision(Precision::Single);
        let shifted = Model::new(&trial.blocks, part).values(region, linear);
        let mut sums = Self::default();
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        for ([x, y], shifted) in region.positions().zip(shifted) {
            let added = shifted - 0.5;
            let at = y * trial.values[region.plane].width + x;
            let [value, found] =
                [&trial.values, &trial.candidate].map(|p| p[region.plane].samples[at]);
            let error = residual(trial, value, found);
            if !trial.coding.is_clamped(found) && (added + error).is_finite() {
                sums.product += f64::from(added) * f64::from(error);
                sums.energy += f64::from(added) * f64::from(added);
                (lowest, highest) = (lowest.min(added), highest.max(added));
            }
        }
        // A flat contribution would fit any offset, whatever its cause.
        if highest - lowest > highest.abs() / 64.0 { sums } else { Self::default() }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self { product: self.product + other.product, energy: self.energy + other.energy }
    }

    pub(super) fn slope(self) -> f64 {
        if self.energy > 0.0 { self.product / self.energy } else { 0.0 }
    }

    /// The squared error that goes away if the slope is `slope`.
    pub(super) fn removed(self, slope: f64) -> f64 {
        slope * (2.0 * self.product - slope * self.energy)
    }
}

/// How far `value` would have to move to be stored as `found`. Within its own code, the candidate
/// gives no reason to think that it moved.
pub(super) fn residual(trial: &Trial<'_>, value: f32, found: f32) -> f32 {
    let coding = trial.coding;
    match coding.store(value, trial.base.arithmetic) {
        stored if stored == found => 0.0,
        stored if coding.is_clamped(stored) => found / coding.top() - value,
        stored => (found - stored) / coding.top(),
    }
}

/// Numbers near `estimate` but not near `right`, the roundest first. A true parameter is often
/// round, and only it gives the very same roundings.
pub(super) fn round_numbers(estimate: f64, right: f64) -> Vec<f32> {
    let mut numbers = Vec::new();
    for scale in [1.0, 4.0, 8.0, 10.0, 20.0, 100.0, 1e3, 1e4] {
        let number = (estimate * scale).round() / scale;
        let is_near = (number - estimate).abs() < 0.25 * (estimate - right).abs();
        // The sum turns -0 into 0.
        let number = number as f32 + 0.0;
        if is_near && !numbers.contains(&number) {
            numbers.push(number);
        }
    }
    numbers
}
