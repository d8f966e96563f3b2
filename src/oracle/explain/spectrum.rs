//! The error by level and band.

use super::BandError;
use super::trial::Trial;
use crate::oracle::coding::map;
use crate::oracle::{StageId, wavelet};
use crate::pyrowave::bitstream::layout::LEVELS;

/// The forward transform of the error, in the bitstream's order of bands.
pub(super) fn by_band(trial: &Trial<'_>) -> Vec<BandError> {
    let mut squares = [[[0.0; 4]; LEVELS]; 3];
    for (plane, levels) in squares.iter_mut().enumerate() {
        let errors = trial.errors(plane, trial.asked().arithmetic);
        let finite = map(&errors, |error| if error.abs() < 1e9 { error } else { 0.0 });
        let mut low = wavelet::resize(&finite, trial.coded_size(plane), None);
        // The mirror has made the plane larger.
        let mut scale = finite.samples.len() as f64 / low.samples.len() as f64;
        for kinds in &mut levels[trial.shape.last_level(plane)..] {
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
    let bands = || trial.shape.bands().map(|b| (squares[b.component][b.level][b.kind], b));
    let total: f64 = bands().map(|(squares, _)| squares).sum();
    bands()
        .map(|(squares, band)| BandError {
            band: StageId::of(&band),
            rms: (squares / trial.candidate[band.component].samples.len() as f64).sqrt(),
            share: if total > 0.0 { squares / total } else { 0.0 },
        })
        .collect()
}
