//! The PQ curve in bulk: by table for formats with few codes, and by series for f32.

use std::f64::consts::{LN_2, LOG2_E};
use std::sync::OnceLock;

use half::f16;

use super::colour::{Colour, RUN};
use crate::present::pixel::Pixels;
use crate::present::pq::{C1, C2, C3, INVERSE_M1, INVERSE_M2, PEAK, pow};
use crate::simd::{FullWidth, FullWidthKernel, Isa};

/// Values that go through the curve together.
const BATCH: usize = 48;

/// The light of every code of one format.
struct Table<const CODES: usize>(OnceLock<Box<[f32]>>);

impl<const CODES: usize> Table<CODES> {
    const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Every backend would build the same table, so the first to ask does.
    #[inline]
    fn get(&self, isa: Isa, value: fn(u16) -> f32) -> &[f32] {
        &self.0.get_or_init(|| {
            let codes = 0..CODES.next_multiple_of(BATCH);
            let mut table: Box<[f32]> = codes.map(|code| value(code as u16)).collect();
            table.as_chunks_mut().0.iter_mut().for_each(|batch| isa.run_full_width(Curve(batch)));
            table
        })[..CODES]
    }
}

/// The light of each 16-bit PQ code, where 1 is 80 nits.
#[inline]
pub(crate) fn light_of_pq_codes(isa: Isa) -> &'static [f32] {
    static UNORM16: Table<65536> = Table::new();
    UNORM16.get(isa, unorm::<65535>)
}

/// Loads `source` with red, green and blue linear, and returns whether its format has a table.
pub(super) fn look_up(isa: Isa, source: Pixels<'_>, colours: &mut [Colour; RUN]) -> bool {
    static HALF: Table<65536> = Table::new();
    static UNORM8: Table<256> = Table::new();
    static UNORM10: Table<1024> = Table::new();
    match source {
        Pixels::F32(_) => return false,
        Pixels::F16(source) => {
            let value = |bits| f16::from_bits(bits).to_f32();
            let codes = source.iter().map(|pixel| pixel.map(f16::to_bits));
            through(HALF.get(isa, value), codes, value, colours);
        }
        Pixels::Unorm8(source) => {
            let codes = source.iter().map(|pixel| pixel.map(u16::from));
            through(UNORM8.get(isa, unorm::<255>), codes, unorm::<255>, colours);
        }
        Pixels::Unorm16(source) => {
            let codes = source.iter().copied();
            through(light_of_pq_codes(isa), codes, unorm::<65535>, colours);
        }
        Pixels::Rgb10A2(source) => {
            let codes = source.iter().map(|pixel| pixel.codes());
            through(UNORM10.get(isa, unorm::<1023>), codes, unorm::<3>, colours);
        }
    }
    true
}

fn unorm<const TOP: u16>(code: u16) -> f32 {
    f32::from(code) / f32::from(TOP)
}

#[inline(always)]
fn through(
    table: &[f32],
    pixels: impl Iterator<Item = [u16; 4]>,
    alpha: impl Fn(u16) -> f32,
    colours: &mut [Colour],
) {
    for (colour, [r, g, b, a]) in colours.iter_mut().zip(pixels) {
        *colour = [table[usize::from(r)], table[usize::from(g)], table[usize::from(b)], alpha(a)];
    }
}

/// Makes red, green and blue linear.
pub(super) fn linearize(isa: Isa, colours: &mut [Colour]) {
    for colours in colours.chunks_mut(BATCH / 3) {
        let mut batch = [0.0; BATCH];
        for (rgb, colour) in batch.chunks_exact_mut(3).zip(&*colours) {
            rgb.copy_from_slice(&colour[..3]);
        }
        isa.run_full_width(Curve(&mut batch));
        for (rgb, colour) in batch.chunks_exact(3).zip(colours) {
            colour[..3].copy_from_slice(rgb);
        }
    }
}

/// Plain loops without branches, which the compiler turns into the backend's f64 vectors.
struct Curve<'a>(&'a mut [f32; BATCH]);

impl FullWidthKernel for Curve<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, _: S) {
        raise(self.0, INVERSE_M2);
        for p in self.0.iter_mut() {
            *p = if *p > C1 { *p - C1 } else { 0.0 } / (C2 - C3 * *p);
        }
        raise(self.0, INVERSE_M1);
        for light in self.0 {
            *light *= PEAK;
        }
    }
}

/// The series below are within 2^-43 of the true power, and `pow` is far closer. So where both
/// ends of this margin round to one f32, `pow` gives that f32 too.
const MARGIN: f64 = 1.0 / (1u64 << 40) as f64;

/// Replaces each value by `pow(value, exponent)`, for an exponent above 0 and below 8.
#[inline(always)]
fn raise(values: &mut [f32; BATCH], exponent: f32) {
    let mut logs = [0.0; BATCH];
    for (log, &x) in logs.iter_mut().zip(&*values) {
        *log = log2(x) * f64::from(exponent);
    }
    let (mut powers, mut any_doubt) = ([0.0; BATCH], false);
    for ((power, &x), log) in powers.iter_mut().zip(&*values).zip(logs) {
        let estimate = exp2(log);
        let (low, high) = ((estimate * (1.0 - MARGIN)) as f32, (estimate * (1.0 + MARGIN)) as f32);
        let certain = (low == high) & (f32::MIN_POSITIVE..f32::INFINITY).contains(&x);
        let special = if x == 0.0 { 0.0 } else { f32::NAN };
        *power = if certain { low } else { special };
        any_doubt |= power.is_nan();
    }
    if any_doubt {
        for (power, &x) in powers.iter_mut().zip(&*values).filter(|(power, _)| power.is_nan()) {
            *power = pow(x, exponent);
        }
    }
    *values = powers;
}

/// For a positive normal `x`: its exponent, and the series of atanh for a rest near 1.
#[inline(always)]
fn log2(x: f32) -> f64 {
    const ODD_RECIPROCALS: [f64; 9] =
        [1., 1. / 3., 1. / 5., 1. / 7., 1. / 9., 1. / 11., 1. / 13., 1. / 15., 1. / 17.];
    let bits = x.to_bits() as i32;
    let whole = bits.wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let rest = f64::from(f32::from_bits(bits.wrapping_sub(whole << 23) as u32));
    let z = (rest - 1.0) / (rest + 1.0);
    f64::from(whole) + 2.0 * LOG2_E * z * polynomial(ODD_RECIPROCALS, z * z)
}

/// For `t` of magnitude below 1022: a power of two, and the series of exp for the rest.
#[inline(always)]
fn exp2(t: f64) -> f64 {
    const INVERSE_FACTORIALS: [f64; 12] = {
        let (mut terms, mut n) = ([1.0; 12], 1);
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as f64;
            n += 1;
        }
        terms
    };
    // Adding this rounds to an integer, and leaves that integer's f64 exponent in the low bits.
    const SHIFTER: f64 = (3u64 << 51) as f64 + 1023.0;
    let shifted = t + SHIFTER;
    let rest = (t - (shifted - SHIFTER)) * LN_2;
    polynomial(INVERSE_FACTORIALS, rest) * f64::from_bits(shifted.to_bits() << 52)
}

#[inline(always)]
fn polynomial<const TERMS: usize>(coefficients: [f64; TERMS], x: f64) -> f64 {
    let mut sum = coefficients[TERMS - 1];
    for term in (0..TERMS - 1).rev() {
        sum = sum * x + coefficients[term];
    }
    sum
}
