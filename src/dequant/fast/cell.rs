//! Unpacking all 64 coefficients of a cell in two vectors of bytes.
//!
//! The left four columns (groups 0 to 3) live in the vectors' low halves and the right four in
//! their high halves. Within a half, two layouts occur, named here by the bits of the index:
//!
//! | Layout | Vector | Byte | Bit |
//! |---|---|---|---|
//! | planes | group bit 1 | plane bits 2 1 0, group bit 0 | coefficient |
//! | values | odd row | group bits 1 0, column bits 1 0 | plane |

use bytemuck::must_cast;

use super::Sink;
use crate::pyrowave::bitstream::block::Cell;
use crate::simd::{NO_BYTE, Simd, window};

/// Up to here a magnitude and its sign fit a byte. 98 % of real cells do.
const MAX_SHALLOW_BASE: usize = 4;

/// For a base count and the control bits of two groups: the shuffle that takes their planes from
/// the stream, where the most significant is first, to the planes layout.
static PLANE_ORDER: [[[u8; 16]; 16]; MAX_SHALLOW_BASE + 1] = {
    let mut table = [[[NO_BYTE; 16]; 16]; MAX_SHALLOW_BASE + 1];
    let mut entry = 0;
    while entry < table.len() * 256 {
        let (base, control, byte) = (entry / 256, entry / 16 % 16, entry % 16);
        let counts = [base + (control & 3), base + (control >> 2)];
        let (plane, group) = (byte / 2, byte % 2);
        if plane < counts[group] {
            table[base][control][byte] = (counts[0] + group * counts[1] - 1 - plane) as u8;
        }
        entry += 1;
    }
    table
};

const BIT: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

/// A coded cell. Both slices may run on past it.
pub(super) struct Input<'a> {
    pub(super) cell: Cell,
    pub(super) planes: &'a [u8],
    pub(super) signs: &'a [u8],
    /// The cell's first bit in `signs[0]`.
    pub(super) first_sign: u8,
    pub(super) step: f32,
}

/// Hands the cell's rows to `sink`, and returns how many signs it took.
#[inline(always)]
pub(super) fn unpack<S: Simd>(
    s: S,
    input: &Input<'_>,
    column: usize,
    sink: &mut impl Sink<S>,
) -> usize {
    if input.cell.base_planes() > MAX_SHALLOW_BASE {
        return s.vectorised(
            #[inline(always)]
            || unpack_deep(s, input, column, sink),
        );
    }
    let zero = s.splat_int(0);
    let magnitudes = transpose(s, shallow_planes(s, input.cell, input.planes));
    let signs = Signs::spread(s, magnitudes, input);
    let step = s.splat(input.step / (1 << 24) as f32);
    let mut rows = [step; 8];
    for odd in 0..2 {
        // In fixed point with 24 fractional bits, where -(m + 0.5) is !m + 0.5.
        let whole = magnitudes[odd] ^ signs.negative[odd];
        let shorts = s.zip_bytes(s.shift_left::<7>(signs.non_zero[odd]), whole);
        let ([a, b], [c, d]) = (s.zip_shorts(zero, shorts[0]), s.zip_shorts(zero, shorts[1]));
        for (pair, fixed) in [a, b, c, d].into_iter().enumerate() {
            rows[2 * pair + odd] = s.to_float(fixed) * step;
        }
    }
    sink.put(s, column, rows);
    signs.count
}

/// The same for up to 18 planes, as three bytes of magnitude.
#[inline(always)]
fn unpack_deep<S: Simd>(s: S, input: &Input<'_>, column: usize, sink: &mut impl Sink<S>) -> usize {
    let zero = s.splat_int(0);
    let mut digits = [[zero; 2]; 3];
    for (index, digit) in digits.iter_mut().enumerate().take(digit_count(input.cell)) {
        *digit = transpose(s, digit_planes(s, input.cell, input.planes, index));
    }
    let [low, middle, high] = digits;
    let signs =
        Signs::spread(s, [low[0] | middle[0] | high[0], low[1] | middle[1] | high[1]], input);
    let step = s.splat(input.step / 256.0);
    let mut rows = [step; 8];
    for odd in 0..2 {
        // In fixed point with 8 fractional bits.
        let negative = signs.negative[odd];
        let lower = s.zip_bytes(s.shift_left::<7>(signs.non_zero[odd]), low[odd] ^ negative);
        let upper = s.zip_bytes(middle[odd] ^ negative, high[odd] ^ negative);
        let ([a, b], [c, d]) = (s.zip_shorts(lower[0], upper[0]), s.zip_shorts(lower[1], upper[1]));
        for (pair, fixed) in [a, b, c, d].into_iter().enumerate() {
            rows[2 * pair + odd] = s.to_float(fixed) * step;
        }
    }
    sink.put(s, column, rows);
    signs.count
}

/// How many of the cell's coefficients are not zero.
#[inline(always)]
pub(super) fn count_signs<S: Simd>(s: S, cell: Cell, stream: &[u8]) -> usize {
    if cell.control == 0 {
        return 0;
    }
    let mut planes = [s.splat_int(0); 2];
    if cell.base_planes() <= MAX_SHALLOW_BASE {
        planes = shallow_planes(s, cell, stream);
    } else {
        for digit in 0..digit_count(cell) {
            let more = digit_planes(s, cell, stream, digit);
            planes = [planes[0] | more[0], planes[1] | more[1]];
        }
    }
    let [lower, upper] = s.zip_shorts(planes[0], planes[1]);
    let [a, b, c, d]: [u64; 4] = must_cast(s.to_int_array(lower | upper));
    let (left, right) = (a | b, c | d);
    (((left | left >> 32) as u32).count_ones() + ((right | right >> 32) as u32).count_ones())
        as usize
}

/// The planes layout of a cell with at most 7 planes a group.
#[inline(always)]
fn shallow_planes<S: Simd>(s: S, cell: Cell, stream: &[u8]) -> [S::I32; 2] {
    let mut spare = None;
    let stream: &[u8; 80] = window(stream, &mut spare);
    let (base, control) = (cell.base_planes(), usize::from(cell.control));
    // In each 4 bits: the extra planes of two groups.
    let extra = (control & 0x3333) + (control >> 2 & 0x3333);
    let mut start = 0;
    let mut pairs = [(&BIT, &BIT); 4];
    for (index, pair) in pairs.iter_mut().enumerate() {
        // The mask changes nothing, but spares the bounds check.
        let bytes = stream[start & 63..].first_chunk().unwrap_or(&BIT);
        *pair = (bytes, &PLANE_ORDER[base][control >> (4 * index) & 15]);
        start += 2 * base + (extra >> (4 * index) & 15);
    }
    [
        s.look_up(s.join(pairs[0].0, pairs[2].0), s.join(pairs[0].1, pairs[2].1)),
        s.look_up(s.join(pairs[1].0, pairs[3].0), s.join(pairs[1].1, pairs[3].1)),
    ]
}

/// The bytes that the cell's largest magnitude can need.
#[inline(always)]
fn digit_count(cell: Cell) -> usize {
    (cell.base_planes() + 3).div_ceil(8)
}

/// The planes layout of planes `8 * digit` to `8 * digit + 7`.
#[inline(always)]
fn digit_planes<S: Simd>(s: S, cell: Cell, stream: &[u8], digit: usize) -> [S::I32; 2] {
    let mut spare = None;
    let stream: &[u8; 8 * 18 + 8] = window(stream, &mut spare);
    let mut start = 0;
    let mut groups = [0u64; 8];
    for (group, planes) in groups.iter_mut().enumerate() {
        let from_digit_up = cell.planes(group).saturating_sub(8 * digit);
        let count = from_digit_up.min(8);
        let bytes = stream[start + from_digit_up - count..].first_chunk().unwrap_or(&[0; 8]);
        *planes = u64::from_be_bytes(*bytes).unbounded_shr(64 - 8 * count as u32);
        start += cell.planes(group);
    }
    let [g0, g1, g2, g3, g4, g5, g6, g7] = groups;
    s.zip_bytes(s.load_int(&must_cast([g0, g2, g4, g6])), s.load_int(&must_cast([g1, g3, g5, g7])))
}

/// From the planes layout to the values layout. Each round moves a bit of the plane index to the
/// vector index, and there trades it for a bit of the coefficient index.
#[inline(always)]
fn transpose<S: Simd>(s: S, [a, b]: [S::I32; 2]) -> [S::I32; 2] {
    let [a, b] = trade_bits::<S, 4>(s, s.zip_shorts(a, b), 0x0f);
    let [a, b] = trade_bits::<S, 2>(s, s.zip_bytes(a, b), 0x33);
    trade_bits::<S, 1>(s, s.zip_bytes(a, b), 0x55)
}

/// Swaps the bits of `b` under `mask` with those of `a` that are `DISTANCE` higher.
#[inline(always)]
fn trade_bits<S: Simd, const DISTANCE: i32>(s: S, [a, b]: [S::I32; 2], mask: u8) -> [S::I32; 2] {
    let difference = (s.shift_right_unsigned::<DISTANCE>(a) ^ b) & s.splat_byte(mask);
    [a ^ s.shift_left::<DISTANCE>(difference), b ^ difference]
}

/// The signs of a cell, in the values layout.
struct Signs<S: Simd> {
    /// 1 where a value takes a sign, else 0.
    non_zero: [S::I32; 2],
    /// A mask.
    negative: [S::I32; 2],
    count: usize,
}

impl<S: Simd> Signs<S> {
    /// Ranks the values that are not zero in stream order, and lets each look its bit up.
    #[inline(always)]
    fn spread(s: S, magnitudes: [S::I32; 2], input: &Input<'_>) -> Self {
        let (zero, one) = (s.splat_int(0), s.splat_byte(1));
        let even = (s.equal_bytes(magnitudes[0], zero) & one) ^ one;
        let odd = (s.equal_bytes(magnitudes[1], zero) & one) ^ one;
        let taken = s.running_sum(even + odd);
        let odd_rank = taken - odd + s.splat_byte(input.first_sign);

        let mut spare = None;
        let stream = window(input.signs, &mut spare);
        let stream = s.join(stream, stream);
        let mut negative = [zero; 2];
        for (row, (rank, non_zero)) in
            [(odd_rank - even, even), (odd_rank, odd)].into_iter().enumerate()
        {
            let byte = s.look_up(stream, s.shift_right_unsigned::<3>(rank) & s.splat_byte(15));
            let bit = s.look_up(s.join(&BIT, &BIT), rank & s.splat_byte(7));
            let positive = s.equal_bytes(byte & bit, zero);
            negative[row] = s.equal_bytes(positive ^ non_zero, one);
        }
        Self { non_zero: [even, odd], negative, count: usize::from(s.to_byte_array(taken)[31]) }
    }
}
