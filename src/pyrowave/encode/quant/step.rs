//! The quantiser's parameters.

/// Steps are given as logarithms, with this many to a doubling.
pub(crate) const OCTAVE: i32 = 32;

/// The largest stored value that the transform's rounding can make of a flat area. A cell with no
/// larger one is never sent.
pub(crate) const FLAT_PEAK: i16 = 2;

/// The quantiser of a block, in search units.
const QUANTISER: f64 = 32.0;

/// The step over the square root of the price of a bit. With this ratio the best scales lie on both
/// sides of 1.
const STEP_OVER_ROOT_OF_PRICE: f64 = 3.3;

/// The largest coefficient in search units. It leaves room to round up by a step.
const LARGEST: f64 = 32000.0;

/// The largest error whose square fits 16 bits. A cell with a larger coefficient is always sent.
pub(super) const LARGEST_ERROR: i16 = 181;

/// The bits of a cell's control word and scale byte.
pub(super) const CELL_BITS: i16 = 24;

/// A cell's costs are the sums of its groups', shifted right by this much so that they fit.
pub(super) const CELL_SHIFT: i32 = 2;

/// How finely a run of blocks is quantised, and what a bit is worth there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    /// The quantiser, as a block's header has it.
    pub(crate) quant_code: u8,
    /// A coefficient `x` is `x * whole + x * fraction / 2^15` in search units.
    pub(super) whole: i16,
    pub(super) fraction: i16,
    /// The price of a bit: the squared error that it must save.
    pub(super) bit_price: i16,
    /// Whether a large coefficient has forced the quantiser well above the step that was asked for.
    pub(crate) is_too_coarse: bool,
}

impl Step {
    /// The step nearest to `2^(log_step / OCTAVE)` stored values, each of which is worth `unit` to a
    /// decoder. It is raised where needed, so that `peak` fits 16 bits in search units.
    pub(crate) fn new(log_step: i32, unit: f64, peak: i16) -> Self {
        let finest = f64::from(peak) * QUANTISER / LARGEST * 1.07;
        let wanted = libm::exp2(f64::from(log_step) / f64::from(OCTAVE));
        // A quantiser is a float with three bits of mantissa, whose exponent counts down from 4.
        let rounded = (((wanted.max(finest) * unit).min(30.0) as f32).to_bits() + (1 << 19)) >> 20;
        let quantiser = f64::from(f32::from_bits(rounded << 20)) / unit;
        let factor = (QUANTISER / quantiser * 32768.0).round() as i32;
        let root_of_price =
            (wanted / quantiser).clamp(0.25, 2.0) * QUANTISER / STEP_OVER_ROOT_OF_PRICE;
        Self {
            quant_code: ((127 + 4 - (rounded >> 3)) << 3 | rounded & 7) as u8,
            whole: (factor >> 15) as i16,
            fraction: (factor & 0x7fff) as i16,
            bit_price: (root_of_price * root_of_price).round() as i16,
            is_too_coarse: wanted < 0.7 * finest,
        }
    }

    /// Whether cells whose gains add up to `gain` are worth `bits` more.
    pub(crate) fn pays_for(self, bits: i32, gain: i32) -> bool {
        gain << CELL_SHIFT > bits * i32::from(self.bit_price)
    }

    /// The least stored peak of a cell that is tried.
    pub(super) fn least_peak(self, search: &Search) -> i32 {
        let factor = i32::from(self.whole) << 15 | i32::from(self.fraction);
        ((i32::from(search.least_peak) << 15) / factor.max(1)).max(FLAT_PEAK.into()) + 1
    }
}

/// What is tried for each cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    /// The scales, as a scale byte has them. The first wins a tie.
    pub(super) scales: &'static [u8],
    /// A group gets the planes that its peak needs after this is subtracted from it. Clamping the
    /// peak a little often costs less than another plane does.
    pub(super) margin: i16,
    /// Cells with a smaller peak are left at zero untried.
    pub(super) least_peak: i16,
}

impl Search {
    pub(crate) const QUICK: Self = Self { scales: &[6, 4, 9], margin: 30, least_peak: 34 };
    pub(crate) const THOROUGH: Self = Self {
        scales: &[6, 5, 7, 4, 8, 3, 9, 2, 10, 11, 12, 13, 14, 15],
        margin: 28,
        least_peak: 28,
    };
    /// Scales of a half and a quarter, for a step that [is too coarse](Step::is_too_coarse). Their
    /// inverses are exact, which magnitudes in the thousands need.
    pub(crate) const FINE_SCALES: Self = Self { scales: &[2, 0, 6], margin: 8, least_peak: 10 };
}

/// One of a cell's 16 scales, in search units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    /// The distance between magnitudes. Magnitude `m` stands for `m + 0.5` of them.
    pub(super) step: i16,
    /// `2^15 / step`.
    pub(super) inverse: i16,
}

impl Scale {
    pub(super) const ALL: [Self; 16] = {
        let mut all = [Self { step: 0, inverse: 0 }; 16];
        let mut nibble = 0;
        while nibble < 16 {
            let step = QUANTISER * (nibble as f64 / 8.0 + 0.25);
            all[nibble] = Self { step: step as i16, inverse: (32768.0 / step).round() as i16 };
            nibble += 1;
        }
        all
    };
}
