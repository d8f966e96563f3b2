//! Bands that are missing or have the wrong scale.
//!
//! The error is then a multiple of what those bands add to the picture, so least squares finds
//! the bands and the factor.

use super::regression::{Regression, round_numbers};
use crate::bitstream::layout::LEVELS;
use crate::oracle::coding::{Coding, PLANE_NAMES};
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Suspects, suspects};
use crate::oracle::explain::trial::Trial;
use crate::oracle::stage::{Part, StageId};
use crate::pyrowave::Shape;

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

    fn name(self) -> String {
        match self {
            Self::Band(level, part) => format!("The {part} band of level {level}"),
            Self::Level(level) => format!("All of level {level} (HL, LH and HH)"),
            Self::Output(4) => "All of level 4 (LL, HL, LH and HH)".into(),
            Self::Output(level) => format!("The output of level {level}"),
            Self::Orientation(part) => format!("The {part} band of every level"),
        }
    }
}

/// As a fault, a group decodes only its own bands, which gives what they add to the picture.
impl Fault for Group {
    fn describe(&self, _: Coding) -> (Cause, String) {
        (Cause::Gain { bands: Vec::new(), factor: 0.0 }, self.name())
    }

    fn band(&self, band: StageId) -> (StageId, f32) {
        (band, self.holds(band).into())
    }
}

struct Gain {
    shape: Shape,
    group: Group,
    planes: [bool; 3],
    factor: f32,
}

impl Gain {
    fn affects(&self, band: StageId) -> bool {
        self.planes[band.plane] && self.group.holds(band)
    }
}

impl Fault for Gain {
    fn describe(&self, _: Coding) -> (Cause, String) {
        let ids = self.shape.bands().map(|band| StageId::of(&band));
        let (bands, factor): (Vec<_>, _) =
            (ids.filter(|&id| self.affects(id)).collect(), self.factor);
        let planes = (0..3).filter(|&plane| bands.iter().any(|band| band.plane == plane));
        let names: Vec<_> = planes.map(|plane| PLANE_NAMES[plane]).collect();
        let fault = if factor == 0.0 { "missing".into() } else { format!("scaled by {factor}") };
        let claim = format!("{} is {fault} in {}.", self.group.name(), names.join(", "));
        (Cause::Gain { bands, factor }, claim)
    }

    fn band(&self, band: StageId) -> (StageId, f32) {
        (band, if self.affects(band) { self.factor } else { 1.0 })
    }
}

pub(super) fn factors(trial: &Trial<'_>) -> Suspects {
    let (shape, survey) = (trial.shape, &trial.regions.survey);
    let worst = &survey[trial.regions.spot[0].plane];
    let groups = Group::all(shape.last_level(worst.plane));
    let fits = trial.each(&groups, |group| Regression::new(trial, worst, group));
    let removed = |fit: &Regression| fit.removed(fit.slope());
    let most = fits.iter().map(removed).fold(f64::MIN_POSITIVE, f64::max);
    let mut leaders: Vec<_> = groups.into_iter().zip(fits).collect();
    leaders.retain(|(_, fit)| removed(fit) >= 0.9 * most);
    leaders.sort_by(|(_, a), (_, b)| removed(b).total_cmp(&removed(a)));

    let mut gains = Vec::new();
    for (group, lead) in leaders.into_iter().take(3) {
        let fits = trial.each(survey, |region| Regression::new(trial, region, &group));
        let shown = [0, 1, 2].map(|plane| fits[plane].removed(lead.slope()) > 0.0);
        let affected = (0..3).filter(|&plane| shown[plane]).map(|plane| fits[plane]);
        let slope = affected.fold(Regression::default(), Regression::and).slope();
        // The survey may miss all of a plane's coefficients, and clamping hides a large factor.
        let factors = round_numbers(1.0 + slope, 1.0);
        for planes in [shown, [true; 3]].into_iter().take(if shown == [true; 3] { 1 } else { 2 }) {
            gains.extend(factors.iter().map(|&factor| Gain { shape, group, planes, factor }));
        }
    }
    suspects(gains)
}
