//! Guessing the size of coded cells from their peaks alone.

use crate::pyrowave::encode::quant::{OCTAVE, Peaks};

/// A histogram has four bins to a doubling, as a float's exponent and two bits of its mantissa give them. Peaks are
/// below 2^14.
const BINS: usize = 4 * 14;

/// The logarithms of the middles of one doubling's bins.
const BIN_MIDDLES: [i32; 4] = [5, 15, 22, 29];

/// The mean bits of a cell whose peak is 1, √2, 2, ... times the step, as fitted to photographs
/// and screens. An error in them costs no quality: it only decides how many blocks are coded twice.
const MEAN_BITS: [i32; 12] = [0, 34, 81, 114, 132, 158, 190, 222, 262, 296, 330, 365];

/// The bits of a cell by the logarithm of its peak in steps.
const fn cell_bits(log: i32) -> i32 {
    let (half, last) = (OCTAVE / 2, MEAN_BITS.len() - 1);
    let point = (log / half) as usize;
    if log < 0 {
        0
    } else if point < last {
        MEAN_BITS[point] + (MEAN_BITS[point + 1] - MEAN_BITS[point]) * (log % half) / half
    } else {
        // Each doubling adds a plane to all 64 coefficients.
        MEAN_BITS[last] + 64 * (log - last as i32 * half) / OCTAVE
    }
}

/// The bits of a cell in each bin, for each step of the first doubling.
const BIN_BITS: [[u32; BINS]; OCTAVE as usize] = {
    let mut table = [[0; BINS]; _];
    let mut entry = 0;
    while entry < BINS * OCTAVE as usize {
        let (log_step, bin) = (entry / BINS, entry % BINS);
        let log_peak = (bin / 4) as i32 * OCTAVE + BIN_MIDDLES[bin % 4];
        table[log_step][bin] = cell_bits(log_peak - log_step as i32) as u32;
        entry += 1;
    }
    table
};

/// How many cells have a peak of each size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Histogram([u32; BINS]);

impl Histogram {
    pub(super) const EMPTY: Self = Self([0; BINS]);

    pub(super) fn of<'a>(blocks: impl Iterator<Item = &'a Peaks>) -> Self {
        // Neighbours often share a bin, and would wait for each other's count.
        let mut counts = [[0u8; 4]; 64];
        for peaks in blocks {
            let bins = peaks.map(|peak| (f32::from(peak | 1).to_bits() >> 21) - 4 * 127);
            for (position, bin) in bins.into_iter().enumerate() {
                counts[bin as usize % 64][position % 4] += 1;
            }
        }
        Self(std::array::from_fn(|bin| counts[bin].into_iter().map(u32::from).sum()))
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(count, more)| *count += more);
    }

    /// The bits that these cells will take, roughly, at a step.
    pub(super) fn bits(&self, log_step: i32) -> u64 {
        let counts = self.0.get(4 * (log_step / OCTAVE) as usize..).unwrap_or_default();
        let bits = counts.iter().zip(&BIN_BITS[(log_step % OCTAVE) as usize]);
        // A band has at most 2^20 cells, of under 2^10 bits.
        bits.map(|(count, bits)| count * bits).sum::<u32>().into()
    }
}
