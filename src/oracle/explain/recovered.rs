//! The port's bands, recovered from its picture by the forward transform, and their description.

use std::collections::HashSet;

use super::cause::{Cause, Finding};
use super::trial::Trial;
use crate::bitstream::layout::{Band, LEVELS};
use crate::dequant::BLOCK;
use crate::oracle::coding::{Coding, zip};
use crate::oracle::pattern::band::{self, SeenBand};
use crate::oracle::pattern::{Pattern, PatternKind, Step};
use crate::oracle::wavelet;
use crate::pyrowave::decode::reference::Image;

/// About the root mean square error that the transform's roundings to f16 leave in a picture.
pub(super) const HALF_NOISE: f32 = 2e-4;

/// [`HALF_NOISE`] together with the rounding to the picture's codes, as a value from 0 to 1.
fn noise(coding: Coding) -> f32 {
    let of_codes = if coding.bits.is_some() { 12f32.sqrt().recip() / coding.top() } else { 0.0 };
    of_codes.hypot(HALF_NOISE)
}

/// Recovers the port's bands, and describes them if they show a pattern. A coefficient that a
/// clamped sample or the cropped margin touches is unknown, and becomes NaN.
pub(super) fn describe(trial: &Trial<'_>) -> Option<Pattern> {
    const DEVIATIONS: f32 = 5.5;
    let (shape, coding, mut recovered) = (trial.shape, trial.coding, Vec::new());
    for plane in 0..3 {
        let errors = zip(&trial.values[plane], &trial.candidate[plane], |value, found| {
            if coding.is_clamped(found) { f32::NAN } else { found / coding.top() - value }
        });
        let mut low = wavelet::resize(&errors, wavelet::coded_size(shape, plane), Some(f32::NAN));
        let mut noise = noise(coding);
        for level in shape.last_level(plane)..LEVELS {
            let errors = wavelet::analyse(low);
            for band in shape.bands().filter(|band| (band.component, band.level) == (plane, level))
            {
                let samples = (0..band.width * band.height).map(|at| {
                    let (x, y) = (at % band.width, at / band.width);
                    let right = right(trial, &band, [x, y]);
                    right
                        + errors.samples
                            [(2 * y + band.kind / 2) * errors.width + 2 * x + band.kind % 2]
                });
                let found =
                    Image { width: band.width, height: band.height, samples: samples.collect() };
                recovered.push((DEVIATIONS * noise / wavelet::weight(band.kind), band, found));
            }
            low = wavelet::low_band(&errors);
            noise = (noise / wavelet::weight(0)).hypot(HALF_NOISE);
        }
    }
    let bands = recovered.iter();
    let bands = bands.map(|(noise, band, found)| SeenBand {
        band: band.clone(),
        found,
        noise: Some(*noise),
    });
    let frame = &trial.blocks.frame;
    let bands: Vec<_> = bands.collect();
    band::describe_recovered(frame.offsets, frame.payload, &bands)
        .or_else(|| tile_ends(trial, &bands))
}

/// Errors at the end of each tile, in the finest bands of luma. Those bands do not see the errors of
/// coarser levels, which blur this pattern in the picture.
fn tile_ends(trial: &Trial<'_>, bands: &[SeenBand<'_>]) -> Option<Pattern> {
    let (mut wrong, mut detail) = (Vec::new(), Vec::new());
    for SeenBand { band, found, noise } in
        bands.iter().filter(|b| (b.band.component, b.band.level) == (0, 0))
    {
        for (at, value) in found.samples.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let (x, y) = (at % band.width, at / band.width);
            let (right, position) =
                (right(trial, band, [x, y]), [2 * x + band.kind % 2, 2 * y + band.kind / 2]);
            wrong.extend(((value - right).abs() > (*noise)?).then_some(position));
            detail.extend((right != 0.0).then_some(position));
        }
    }
    let share = |positions: &[[usize; 2]], axis: usize, from: usize, len: usize| {
        let inside = positions.iter().filter(|at| (at[axis] + 32 - from) % 32 < len);
        inside.count() as f64 / positions.len().max(1) as f64
    };
    // The forward transform spreads samples 25 to 31 by four each way. A mere jump between two
    // tiles does not reach back as far as 28.
    let is_late = |&axis: &usize| {
        share(&wrong, axis, 21, 15) >= 0.97
            && share(&wrong, axis, 24, 8) >= 0.65
            && share(&wrong, axis, 21, 8) >= 0.05
            && share(&detail, axis, 21, 15) <= 0.75
    };
    let axes: Vec<_> = (0..2).filter(is_late).map(|axis| ["x", "y"][axis]).collect();
    let tiles: HashSet<_> = wrong.iter().map(|at| at.map(|at| (at + 11) / 32)).collect();
    (wrong.len() >= 64 && tiles.len() >= 6 && !axes.is_empty()).then(|| {
        let text = format!(
            "The errors of level 0 lie only around {} 25 to 31 of each 32x32 tile.",
            axes.join(" and ")
        );
        Pattern::new(PatternKind::TilePosition, text, &[Step::ApronLoad, Step::ApronPass])
    })
}

/// The coefficient that a sound decoder has at a position of `band`.
fn right(trial: &Trial<'_>, band: &Band, [x, y]: [usize; 2]) -> f32 {
    let index = band.blocks.start + y / BLOCK * band.width.div_ceil(BLOCK) + x / BLOCK;
    trial.blocks.right(index)[y % BLOCK * BLOCK + x % BLOCK]
}

/// Joins a description with what a model found. A model without proof gives way to it.
pub(super) fn finding(pattern: Pattern, model: Option<Finding>) -> Finding {
    let summary = format!("In the bands that the picture gives back: {pattern}");
    let is_in_transform = pattern.kind == PatternKind::TilePosition;
    let cause = if is_in_transform { Cause::TileSeams } else { Cause::Dequantisation };
    let pattern = Some(pattern);
    match model.filter(|model| model.is_proved) {
        Some(model) => {
            Finding { summary: format!("{} {summary}", model.summary), pattern, ..model }
        }
        None => {
            Finding { cause, is_proved: false, pattern, arithmetic: None, summary, remainder: None }
        }
    }
}
