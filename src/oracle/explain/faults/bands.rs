//! Bands that have changed places, and passes that scale them wrongly.

use crate::bitstream::layout::LEVELS;
use crate::bitstream::wavelet::{INV_K, K};
use crate::oracle::coding::Coding;
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Suspects, suspects};
use crate::oracle::explain::trial::Trial;
use crate::oracle::stage::{Part, StageId};
use crate::pyrowave::Shape;

/// The levels that a fault may strike: `None`, which stands for all, and then each by itself.
pub(super) fn levels() -> impl Iterator<Item = Option<usize>> {
    [None].into_iter().chain((0..LEVELS).map(Some))
}

pub(super) fn level_name(level: Option<usize>) -> String {
    level.map_or("every level".into(), |level| format!("level {level}"))
}

struct SwappedChroma;

impl Fault for SwappedChroma {
    fn describe(&self, _: Coding) -> (Cause, String) {
        (Cause::SwappedChroma, "The chroma planes are swapped.".into())
    }

    fn band(&self, band: StageId) -> (StageId, f32) {
        (StageId { plane: [0, 2, 1][band.plane], ..band }, 1.0)
    }
}

const HIGH: [Part; 3] = [Part::Hl, Part::Lh, Part::Hh];

const PLANES: [([bool; 3], &str); 3] =
    [([true; 3], ""), ([true, false, false], " of luma"), ([false, true, true], " of chroma")];

struct Order {
    /// What is read for HL, LH and HH.
    read: [Part; 3],
    level: Option<usize>,
    planes: ([bool; 3], &'static str),
}

impl Fault for Order {
    fn describe(&self, _: Coding) -> (Cause, String) {
        let claim = match self.read {
            [Part::Lh, Part::Hl, _] => "HL and LH are exchanged".into(),
            [hl, lh, hh] => format!("The bands HL, LH, HH are read as {hl}, {lh}, {hh}"),
        };
        let advice = "HL comes first in the bitstream, and goes to odd x and even y.";
        (
            Cause::BandOrder,
            format!("{claim} at {}{}. {advice}", level_name(self.level), self.planes.1),
        )
    }

    fn band(&self, band: StageId) -> (StageId, f32) {
        let applies = self.planes.0[band.plane] && self.level.is_none_or(|l| l == band.level);
        let high = HIGH.iter().position(|&part| applies && part == band.part);
        (StageId { part: high.map_or(band.part, |i| self.read[i]), ..band }, 1.0)
    }
}

pub(super) fn orders(_: &Trial<'_>) -> Suspects {
    let order =
        |read: [usize; 3], level, planes| Order { read: read.map(|i| HIGH[i]), level, planes };
    let exchanged = levels().flat_map(|level| PLANES.map(|planes| order([1, 0, 2], level, planes)));
    let others =
        [[0, 2, 1], [2, 1, 0], [1, 2, 0], [2, 0, 1]].map(|read| order(read, None, PLANES[0]));
    let mut all = suspects([SwappedChroma]);
    all.extend(suspects(exchanged.chain(others)));
    all
}

const SCALINGS: [([f32; 2], &str); 4] = [
    ([INV_K, K], "K and 1/K are exchanged"),
    ([1.0, 1.0], "The scaling by K and 1/K is missing"),
    ([K, K], "Odd samples are scaled by K, not by 1/K,"),
    ([INV_K, INV_K], "Even samples are scaled by 1/K, not by K,"),
];

const PASSES: [([bool; 2], &str); 3] =
    [([true; 2], "both passes"), ([true, false], "the rows"), ([false, true], "the columns")];

struct Scaling {
    shape: Shape,
    scales: ([f32; 2], &'static str),
    passes: ([bool; 2], &'static str),
    level: Option<usize>,
}

impl Fault for Scaling {
    fn describe(&self, _: Coding) -> (Cause, String) {
        let finest = |id: &StageId| self.level.unwrap_or(self.shape.last_level(id.plane));
        let ids = self.shape.bands().map(|band| StageId::of(&band));
        let bands = ids.filter(|id| id.part == Part::Hh && id.level == finest(id)).collect();
        let along = |is_wrong: bool| if is_wrong { self.scales.0[1] / INV_K } else { 1.0 };
        let claim = format!(
            "{} in {} of {}. Before lifting, even samples are multiplied by K and odd ones by 1/K.",
            self.scales.1,
            self.passes.1,
            level_name(self.level)
        );
        (Cause::Gain { bands, factor: self.passes.0.map(along).iter().product() }, claim)
    }

    fn scales(&self, level: usize, axis: usize) -> [f32; 2] {
        let applies = self.passes.0[axis] && self.level.is_none_or(|faulty| faulty == level);
        if applies { self.scales.0 } else { [K, INV_K] }
    }
}

pub(super) fn scalings(trial: &Trial<'_>) -> Suspects {
    let shape = trial.shape;
    let everywhere = SCALINGS[1..].iter().map(|&scales| (scales, None));
    let variants = levels().map(|level| (SCALINGS[0], level)).chain(everywhere);
    suspects(
        variants.flat_map(|(scales, level)| {
            PASSES.map(|passes| Scaling { shape, scales, passes, level })
        }),
    )
}
