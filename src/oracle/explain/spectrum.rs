//! The error by level and band.

use crate::bitstream::layout::LEVELS;
use crate::oracle::coding::{Planes, map};
use crate::oracle::stage::StageId;
use crate::oracle::wavelet;
use crate::pyrowave::Shape;

/// The part of the error that falls in one band.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BandError {
    /// Which band.
    pub band: StageId,
    /// About the root mean square error that it alone gives its plane, in codes or as a value.
    pub rms: f64,
    /// Its share of the picture's squared error, from 0 to 1.
    pub share: f64,
}

/// The forward transform of the error, in the bitstream's order of bands.
pub(super) fn by_band(shape: Shape, errors: &Planes) -> Vec<BandError> {
    let mut squares = [[[0.0; 4]; LEVELS]; 3];
    for (plane, levels) in squares.iter_mut().enumerate() {
        let finite = map(&errors[plane], |error| if error.abs() < 1e9 { error } else { 0.0 });
        let mut low = wavelet::resize(&finite, wavelet::coded_size(shape, plane), None);
        // The mirror has made the plane larger.
        let mut scale = finite.samples.len() as f64 / low.samples.len() as f64;
        for kinds in &mut levels[shape.last_level(plane)..] {
            let bands = wavelet::analyse(low);
            for (y, row) in bands.samples.chunks(bands.width).enumerate() {
                for (x, &error) in row.iter().enumerate() {
                    let kind = x % 2 + y % 2 * 2;
                    kinds[kind] += scale * f64::from(error * wavelet::weight(kind)).powi(2);
                }
            }
            low = wavelet::low_band(&bands);
            scale *= 4.0;
        }
    }
    let bands = || shape.bands().map(|b| (squares[b.component][b.level][b.kind], b));
    let total: f64 = bands().map(|(squares, _)| squares).sum();
    bands()
        .map(|(squares, band)| BandError {
            band: StageId::of(&band),
            rms: (squares / errors[band.component].samples.len() as f64).sqrt(),
            share: if total > 0.0 { squares / total } else { 0.0 },
        })
        .collect()
}
