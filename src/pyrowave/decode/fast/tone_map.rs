//! The mapping from PQ to sRGB, on vectors of 16-bit integers.
//!
//! A pixel's steps form one long chain of multiplications. So each step is taken by all channels
//! of several vectors before the next step, which gives the CPU independent work to overlap.

use crate::pyrowave::decode::tone_curve::{
    COMPRESSION, KNEE, LINEAR_WHITE, ROOT_OF_LIGHT, SRGB_SHORTFALL, SRGB_WHITE, TO_BT709,
};
use crate::simd::{DerivedOps, I16, VectorOps};

/// Red, green and blue of `LEN` vectors of pixels.
pub(super) type Channels<S, const LEN: usize> = [[I16<S>; 3]; LEN];

/// Builds [`Channels`] from an expression in the vector's and the channel's index.
/// `array::from_fn` would compile its closure without the backend's instructions.
macro_rules! each {
    ($s:ident, |$vector:ident, $channel:ident| $value:expr) => {{
        let mut channels: Channels<S, LEN> = [[$s.zeros(); 3]; LEN];
        #[allow(clippy::needless_range_loop)]
        for $vector in 0..LEN {
            for $channel in 0..3 {
                channels[$vector][$channel] = $value;
            }
        }
        channels
    }};
}

/// Turns PQ levels, already clipped to the source's peak, into tone-mapped linear light.
#[inline(always)]
pub(super) fn compress<S: VectorOps, const LEN: usize>(
    s: S,
    levels: Channels<S, LEN>,
) -> Channels<S, LEN> {
    let mut dimming = [s.zeros(); LEN];
    for (dimming, [r, g, b]) in dimming.iter_mut().zip(levels) {
        let brightest = s.max16(s.max16(r, g), s.max16(b, s.splat16(KNEE)));
        let excess = s.shift_left16(s.sub16(brightest, s.splat16(KNEE)), 3);
        let mut sum = s.splat16(COMPRESSION[0]);
        for &coefficient in &COMPRESSION[1..] {
            sum = s.add16(s.mul_q15(sum, excess), s.splat16(coefficient));
        }
        *dimming = s.shift_left16(s.mul_q15(s.mul_q15(sum, excess), excess), 3);
    }
    let signals = each!(s, |v, c| s.shift_left16(levels[v][c], 2));
    let mut sums = [[s.splat16(ROOT_OF_LIGHT[0]); 3]; LEN];
    for &coefficient in &ROOT_OF_LIGHT[1..] {
        sums =
            each!(s, |v, c| s.add16(s.mul_q15(sums[v][c], signals[v][c]), s.splat16(coefficient)));
    }
    let dimmed = each!(s, |v, c| s.add16(signals[v][c], s.mul_q15(signals[v][c], dimming[v])));
    let roots = each!(s, |v, c| s.shift_left16(s.mul_q15(sums[v][c], dimmed[v][c]), 3));
    each!(s, |v, c| s.mul_q15(roots[v][c], roots[v][c]))
}

/// Converts linear light from BT.2020 to BT.709 primaries.
#[inline(always)]
pub(super) fn to_bt709<S: VectorOps, const LEN: usize>(
    s: S,
    light: Channels<S, LEN>,
) -> Channels<S, LEN> {
    let over_next = each!(s, |v, c| s.sub16(light[v][c], light[v][(c + 1) % 3]));
    each!(s, |v, c| {
        let from_next = s.mul_q15(over_next[v][c], s.splat16(TO_BT709[c][0]));
        // The excess over the last channel is minus that channel's excess over this one.
        let from_last = s.mul_q15(over_next[v][(c + 2) % 3], s.splat16(-TO_BT709[c][1]));
        s.add16(light[v][c], s.add16(from_next, from_last))
    })
}

/// Turns linear light into 8-bit sRGB codes.
#[inline(always)]
pub(super) fn encode<S: VectorOps, const LEN: usize>(
    s: S,
    light: Channels<S, LEN>,
) -> Channels<S, LEN> {
    let mut powers = each!(s, |v, c| {
        let clipped = s.clamp16(light[v][c], 0, LINEAR_WHITE - 1);
        s.sub16(s.splat16(i16::MAX), s.add16(clipped, clipped))
    });
    let mut codes = [[s.splat16(SRGB_WHITE); 3]; LEN];
    // The terms are spelled out, because the compiler would keep a loop over them.
    macro_rules! subtract_terms {
        ($($term:literal)*) => {$(
            let (squarings, weight) = SRGB_SHORTFALL[$term];
            for _ in 0..squarings {
                powers = each!(s, |v, c| s.mul_q15(powers[v][c], powers[v][c]));
            }
            codes = each!(s, |v, c| s.sub16(codes[v][c], s.mul_q15(powers[v][c], s.splat16(weight))));
        )*};
    }
    subtract_terms!(0 1 2 3 4);
    each!(s, |v, c| s.shift_right_unsigned16(codes[v][c], 7))
}
