//! Other lifting constants, fitted to the picture.

use crate::oracle::coding::Coding;
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Suspects, suspects};
use crate::oracle::explain::model::Model;
use crate::oracle::explain::recovered::HALF_NOISE;
use crate::oracle::explain::score::Bar;
use crate::oracle::explain::trial::Trial;
use crate::oracle::pattern::level::lifting::{Constants, RIGHT, fit_constants};
use crate::oracle::pattern::{Pattern, PatternKind};
use crate::{Arithmetic, Precision};

struct OtherConstants {
    constants: Constants,
    /// The description of the constants, or `None` while they are being fitted.
    pattern: Option<Pattern>,
}

impl Fault for OtherConstants {
    fn describe(&self, _: Coding) -> (Cause, String) {
        (Cause::LiftingConstant, self.pattern.iter().map(Pattern::to_string).collect())
    }

    fn pattern(&self) -> Option<Pattern> {
        self.pattern.clone()
    }

    fn bar(&self) -> Bar {
        Bar::Estimated
    }

    fn scales(&self, _: usize, _: usize) -> [f32; 2] {
        [0, 1].map(|index| self.constants[index] as f32)
    }

    fn lifting_factors(&self) -> [f32; 4] {
        [2, 3, 4, 5].map(|index| self.constants[index] as f32)
    }
}

pub(super) fn fitted(trial: &Trial<'_>) -> Suspects {
    let (region, coding) = (&trial.regions.survey[trial.regions.spot[0].plane], trial.coding);
    // Without any rounding to f16, the picture is a smooth function of the constants.
    let smooth = Arithmetic::SPEC.with_precision(Precision::Single);
    let values = |fault: &dyn Fault| Model::new(&trial.blocks, fault).values(region, smooth);
    // What the model should give at each position, or `None` where the candidate hides it.
    let candidate = &trial.candidate[region.plane];
    let targets = region.positions().map(|[x, y]| {
        let found = candidate.samples[y * candidate.width + x];
        (found.is_finite() && !coding.is_clamped(found)).then_some(found / coding.top())
    });
    let targets: Vec<_> = targets.collect();
    // A flat area rounds the same way throughout, so only what lies beyond a code's own interval
    // counts as a residual.
    let half_code = if coding.bits.is_some() { 0.5 / coding.top() } else { 0.0 };
    let residual =
        |error: f32| f64::from((error - error.clamp(-half_code, half_code)) / HALF_NOISE);
    let fit = fit_constants(|&constants| {
        let pairs = values(&OtherConstants { constants, pattern: None }).into_iter().zip(&targets);
        pairs.filter_map(|(value, &target)| Some(residual(value - target?))).collect()
    });
    let fit = fit.filter(|(_, pattern)| pattern.kind == PatternKind::LiftingConstant);
    // The rounding to f16 biases the estimate a little, so its neighbours get a trial too.
    let neighbours = fit.iter().flat_map(|(fitted, pattern)| {
        (0..=10).flat_map(|percent| [percent, -percent]).skip(1).map(|percent| {
            let scale = 1.0 + f64::from(percent) / 100.0;
            let constants = std::array::from_fn(|i| RIGHT[i] + scale * (fitted[i] - RIGHT[i]));
            OtherConstants { constants, pattern: Some(pattern.clone()) }
        })
    });
    suspects(neighbours)
}
