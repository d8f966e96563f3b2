//! How the steps of the bands relate: by each band's gain in synthesis, and by how well it is seen.

use crate::bitstream::layout::{Band, LEVELS};
use crate::pyrowave::encode::dwt::band_unit;
use crate::pyrowave::encode::quant::OCTAVE;
use crate::pyrowave::{BitDepth, Chroma};

/// The coarseness at which nothing is sent. At 0 every band has its finest step.
pub(super) const COARSEST: i32 = 22 * OCTAVE;

/// The root of the energy that a coefficient of 1 has in the picture, for each level and kind.
const SYNTHESIS_GAINS: [[f64; 4]; LEVELS] = [
    [1.966, 1.011, 1.011, 0.520],
    [4.122, 1.997, 1.997, 0.967],
    [8.417, 4.183, 4.183, 2.079],
    [16.94, 8.534, 8.534, 4.300],
    [33.92, 17.17, 17.17, 8.687],
];

/// The eye's sensitivity to each level and kind: Mannos and Sakrison's curve, at 96 dots an inch
/// from a metre away, flat below its peak, and raised a little at the finest level.
const SENSITIVITIES: [[f64; 4]; LEVELS] = [
    [1.0, 0.35, 0.35, 0.175],
    [1.0, 0.80, 0.80, 0.58],
    [1.0, 1.0, 1.0, 1.0],
    [1.0, 1.0, 1.0, 1.0],
    [1.0, 1.0, 1.0, 1.0],
];

/// The same for chroma, which is weighed evenly from level 1 on. There the curve of luma would blur
/// the edges of coloured text long after luma has stopped gaining anything visible.
const CHROMA_SENSITIVITIES: [[f64; 4]; LEVELS] =
    [[1.0, 0.33, 0.33, 0.14], [1.0; 4], [1.0; 4], [1.0; 4], [1.0; 4]];

/// A finer step, in stored values, would code the transform's own rounding.
const FINEST_STEP: f64 = 2.0;

/// With this step in the picture, in codes, nearly every sample rounds back to its code.
const LOSSLESS_STEP: f64 = 0.35;

/// The steps of one band, as logarithms of stored values.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BandSteps {
    /// The step at a coarseness of 0, if there were no finest one.
    offset: i32,
    /// No coarseness gives a finer step.
    finest: i32,
}

impl BandSteps {
    /// `depth` is the depth of the samples, if they are whole codes.
    pub(super) fn new(band: &Band, chroma: Chroma, depth: Option<BitDepth>) -> Self {
        let is_subsampled = band.component != 0 && chroma == Chroma::Yuv420;
        let gains = |level: usize| SYNTHESIS_GAINS[level][band.kind] * band_unit(band.kind);
        let importance = match (band.component, is_subsampled) {
            (0, _) => 1.0,
            (_, true) if band.level < LEVELS - 1 => 0.265,
            _ => 0.43,
        };
        let sensitivities = if band.component == 0 { SENSITIVITIES } else { CHROMA_SENSITIVITIES };
        let weight = gains(band.level) * sensitivities[band.level][band.kind] * importance;
        let lossless = depth.map_or(0.0, |depth| {
            let largest_code = f64::from((1 << depth.bits()) - 1);
            LOSSLESS_STEP / largest_code / gains(band.level - usize::from(is_subsampled))
        });
        let log = |step: f64| (libm::log2(step) * f64::from(OCTAVE)).round() as i32;
        Self { offset: log(1.0 / weight) - 15 * OCTAVE, finest: log(lossless.max(FINEST_STEP)) }
    }

    /// The step at a coarseness.
    pub(super) fn at(self, coarseness: i32) -> i32 {
        (coarseness + self.offset).max(self.finest)
    }
}
