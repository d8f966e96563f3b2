//! Bands that are missing or have the wrong scale.
//!
//! The error is then a multiple of what those bands add to the picture. Least squares finds the
//! bands and the factor, and a decode with them must reproduce the candidate.

use super::Cause;
use super::trial::{Finding, Trial};
use crate::oracle::coding::{map, zip};
use crate::oracle::wavelet::Edges;
use crate::oracle::{Part, StageId};
use crate::pyrowave::bitstream::layout::LEVELS;
use crate::pyrowave::decode::reference::Image;
use crate::{Arithmetic, Result};

/// Bands that one mistake can affect together.
#[derive(Clone, Copy)]
enum Group {
    Band(usize, Part),
    /// The three high bands.
    Level(usize),
    /// Everything that feeds a level's output.
    Output(usize),
    /// One orientation at every level.
    Orientation(Part),
}

impl Group {
    /// The narrowest first, which wins when the other bands of a group are empty.
    fn all(last_level: usize) -> Vec<Self> {
        let high = [Part::Hl, Part::Lh, Part::Hh];
        let levels = || last_level..LEVELS;
        (levels().flat_map(|level| high.map(|part| Self::Band(level, part))))
            .chain([Self::Band(LEVELS - 1, Part::Ll)])
            .chain(levels().map(Self::Level))
            .chain(levels().rev().map(Self::Output))
            .chain(high.map(Self::Orientation))
            .collect()
    }

    fn holds(self, band: StageId) -> bool {
        match self {
            Self::Band(level, part) => (band.level, band.part) == (level, part),
            Self::Level(level) => band.level == level && band.part != Part::Ll,
            Self::Output(level) => band.level >= level,
            Self::Orientation(part) => band.part == part,
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Band(level, part) => format!("The {part} band of level {level}"),
            Self::Level(level) => format!("All of level {level} (HL, LH and HH)"),
            Self::Output(4) => "All of level 4 (LL, HL, LH and HH)".into(),
            Self::Output(level) => format!("The output of level {level}"),
            Self::Orientation(part) => format!("The {part} band of every level"),
        }
    }
}

/// The sums of a least-squares fit of the errors by a group's contribution.
#[derive(Clone, Copy, Default)]
struct Regression {
    product: f64,
    energy: f64,
}

impl Regression {
    fn new(trial: &Trial<'_>, plane: usize, errors: &Image, group: Group) -> Self {
        let added = trial.linear(plane, |band| group.holds(band), |_| Edges::RIGHT);
        let mut sums = Self::default();
        let (mut lowest, mut highest) = (f32::INFINITY, f32::NEG_INFINITY);
        for (&added, &error) in added.samples.iter().zip(&errors.samples) {
            if (added + error).is_finite() {
                sums.product += f64::from(added) * f64::from(error);
                sums.energy += f64::from(added) * f64::from(added);
                (lowest, highest) = (lowest.min(added), highest.max(added));
            }
        }
        // A flat contribution would fit any offset, whatever its cause.
        if highest - lowest > highest.abs() / 64.0 { sums } else { Self::default() }
    }

    fn slope(self) -> f64 {
        if self.energy > 0.0 { self.product / self.energy } else { 0.0 }
    }

    /// The squared error that goes away if the slope is `slope`.
    fn removed(self, slope: f64) -> f64 {
        slope * (2.0 * self.product - slope * self.energy)
    }
}

/// The candidate minus the reference's values before their store; NaN where it is clamped.
fn unclamped_errors(trial: &Trial<'_>, plane: usize) -> Image {
    let (coding, arithmetic) = (trial.coding, trial.closest().arithmetic);
    zip(&trial.planes(arithmetic)[plane], &trial.candidate[plane], |value, found| match value {
        _ if coding.is_clamped(found) => f32::NAN,
        // Within its own code, the candidate gives no reason to think that the value moved.
        _ if coding.store(value, arithmetic) == found && trial.closest().gross == 0 => 0.0,
        _ if trial.closest().gross == 0 => (found - coding.store(value, arithmetic)) / coding.top(),
        _ => found / coding.top() - value,
    })
}

pub(super) fn find(trial: &Trial<'_>) -> Result<Option<Finding>> {
    let worst = trial.worst_plane();
    let errors = [0, 1, 2].map(|plane| unclamped_errors(trial, plane));
    let groups = Group::all(trial.shape.last_level(worst));
    let screened = trial.each(&groups, |&g| Regression::new(trial, worst, &errors[worst], g));
    let removed = |fit: &Regression| fit.removed(fit.slope());
    let most = screened.iter().map(removed).fold(0.0, f64::max);
    // Faint faults drown in the rounding, so this bar is low. The decode that follows decides.
    if most <= super::trial::energy(&errors[worst]) / 200.0 {
        return Ok(None);
    }
    let mut leaders: Vec<_> = groups.into_iter().zip(screened).collect();
    leaders.retain(|(_, fit)| removed(fit) >= 0.9 * most);
    leaders.sort_by(|(_, a), (_, b)| removed(b).total_cmp(&removed(a)));
    for (group, lead) in leaders.into_iter().take(2) {
        let fits = [0, 1, 2].map(|plane| Regression::new(trial, plane, &errors[plane], group));
        let planes = fits.map(|fit| fit.removed(lead.slope()) > 0.0);
        let affected = || (0..3).filter(|&plane| planes[plane]).map(|plane| fits[plane]);
        let slope = affected().map(|fit| fit.product).sum::<f64>()
            / affected().map(|fit| fit.energy).sum::<f64>();
        if let Some(finding) = confirm(trial, group, planes, 1.0 + slope)? {
            return Ok(Some(finding));
        }
    }
    Ok(None)
}

fn confirm(
    trial: &Trial<'_>,
    group: Group,
    planes: [bool; 3],
    estimate: f64,
) -> Result<Option<Finding>> {
    let ids = trial.shape.bands().map(|band| StageId::of(&band));
    let bands: Vec<_> = ids.filter(|&id| planes[id.plane] && group.holds(id)).collect();
    let decode = |factor: f32, arithmetic| {
        let mut scaled = trial.bands(arithmetic).clone();
        for (_, image) in scaled.iter_mut().filter(|(id, _)| bands.contains(id)) {
            *image = map(image, |value| if factor == 0.0 { 0.0 } else { value * factor });
        }
        trial.synthesise(&scaled, arithmetic)
    };
    // The true factor is often a round number, and only it gives the very same roundings.
    let mut factors: Vec<f32> = [1.0, 4.0, 10.0, 20.0, 100.0, 1e3, 1e4]
        .map(|scale| (estimate * scale).round() / scale)
        .into_iter()
        .filter(|factor| (factor - estimate).abs() <= 0.25 * (estimate - 1.0).abs())
        .map(|factor| factor as f32 + 0.0)
        .collect();
    factors.dedup();
    let arithmetic = trial.closest().arithmetic;
    // A gross fault hides which store the candidate uses, and they round mid-grey apart.
    let stores = [Arithmetic::SPEC, Arithmetic::NVIDIA]
        .map(|preset| Arithmetic { unorm_store: preset.unorm_store, ..arithmetic });
    let mut best: Option<(f32, f64)> = None;
    for factor in factors {
        let decoded = decode(factor, arithmetic)?;
        let [a, b] = stores.map(|store| trial.score(&trial.store(&decoded, store), store));
        let squares = a.difference.squares.min(b.difference.squares);
        if best.is_none_or(|(_, least)| squares < 0.9 * least) {
            best = Some((factor, squares));
        }
        if squares == 0.0 {
            break;
        }
    }
    let Some((factor, _)) = best else { return Ok(None) };
    Ok(trial.fit_decoder(|arithmetic| decode(factor, arithmetic))?.map(|fit| {
        let names: Vec<_> = (0..3).filter(|&i| planes[i]).map(|i| ["Y", "Cb", "Cr"][i]).collect();
        let fault = if factor == 0.0 { "missing".into() } else { format!("scaled by {factor}") };
        let claim = format!("{} is {fault} in {}.", group.describe(), names.join(", "));
        fit.finding(Cause::Gain { bands: bands.clone(), factor }, &claim)
    }))
}
