//! The errors as evidence of place: in the picture, and at each level of their own transform.

use std::borrow::Cow;

use super::trial::Trial;
use crate::bitstream::layout::LEVELS;
use crate::oracle::coding::{map, zip};
use crate::oracle::wavelet;
use crate::pyrowave::decode::reference::Image;

/// This many samples of evidence tell a zone's share of it well enough.
const MOST_WITNESSES: usize = 1 << 18;

/// One plane at one scale.
pub(super) struct View {
    pub(super) plane: usize,
    /// How often the plane has been halved.
    depth: usize,
    /// The width and height at this scale, without what the crop removes.
    pub(super) size: [usize; 2],
    /// How much evidence each sample is: 0 for none, NaN where it cannot be seen.
    pub(super) weights: Image,
    /// The places and weights of the evidence. Where there is much, some stand for the rest.
    pub(super) witnesses: Vec<([usize; 2], f32)>,
}

impl View {
    fn new(trial: &Trial<'_>, plane: usize, depth: usize, weights: Image) -> Self {
        let (width, height) = trial.shape.plane_size(plane);
        let size = [width, height].map(|len| len.div_ceil(1 << depth));
        let count = weights.samples.iter().filter(|&&weight| weight > 0.0).count();
        // An odd step does not keep pace with tiles.
        let (step, mut seen, mut witnesses) = ((count / MOST_WITNESSES) | 1, 0, Vec::new());
        for (y, row) in weights.samples.chunks(weights.width).take(size[1]).enumerate() {
            for (x, &weight) in row[..size[0]].iter().enumerate() {
                seen += usize::from(weight > 0.0);
                if seen == step {
                    witnesses.push(([x, y], weight * step as f32));
                    seen = 0;
                }
            }
        }
        Self { plane, depth, size, weights, witnesses }
    }

    /// The errors and the reference's picture at this scale.
    pub(super) fn context<'a>(&self, trial: &'a Trial<'_>) -> [Cow<'a, Image>; 2] {
        [&trial.errors, &trial.values].map(|planes| {
            let image = &planes[self.plane];
            if self.depth == 0 {
                return Cow::Borrowed(image);
            }
            let coded = wavelet::resize(image, wavelet::coded_size(trial.shape, self.plane), None);
            let low = (0..self.depth).fold(coded, |i, _| wavelet::low_band(&wavelet::analyse(i)));
            Cow::Owned(wavelet::resize(&low, self.size.into(), None))
        })
    }
}

/// For each plane, the samples whose error is more than `above`.
pub(super) fn of_samples(trial: &Trial<'_>, above: f32) -> Vec<View> {
    trial.each(&[0, 1, 2], |&plane| {
        View::new(trial, plane, 0, map(&trial.errors[plane], |error| (error.abs() > above).into()))
    })
}

/// For each level, the squares of the error's high-band coefficients that are more than rounding.
pub(super) fn by_level(trial: &Trial<'_>, skip_clamped: bool) -> Vec<Vec<View>> {
    let mut levels: Vec<Vec<View>> = (0..LEVELS).map(|_| Vec::new()).collect();
    let planes = trial.each(&[0, 1, 2], |&plane| of_bands(trial, plane, skip_clamped));
    for view in planes.into_iter().flatten() {
        levels[trial.shape.last_level(view.plane) + view.depth].push(view);
    }
    levels
}

fn of_bands(trial: &Trial<'_>, plane: usize, skip_clamped: bool) -> Vec<View> {
    let coding = trial.coding;
    // Five deviations of the noise from a code, or from an f16 below 1 if that is coarser.
    let floor = 2.0 * (coding.top() / 1024.0).max(coding.bits.map_or(0.0, |_| 1.0));
    let visible = zip(&trial.errors[plane], &trial.candidate[plane], |error, found| {
        let clamped = coding.is_clamped(found) || coding.is_clamped(found - error);
        if skip_clamped && clamped { f32::NAN } else { error }
    });
    let mut seen =
        wavelet::resize(&visible, wavelet::coded_size(trial.shape, plane), Some(f32::NAN));
    let mut views = Vec::new();
    for depth in 0..LEVELS - trial.shape.last_level(plane) {
        let mut weights = wavelet::analyse(seen);
        seen = wavelet::low_band(&weights);
        for (y, row) in weights.samples.chunks_mut(weights.width).enumerate() {
            for (x, sample) in row.iter_mut().enumerate() {
                let kind = x % 2 + y % 2 * 2;
                let error = *sample * wavelet::weight(kind) * (1 << depth) as f32;
                let quiet = error.abs() <= floor || (kind == 0 && !error.is_nan());
                *sample = if quiet { 0.0 } else { error * error };
            }
        }
        views.push(View::new(trial, plane, depth, weights));
    }
    views
}
