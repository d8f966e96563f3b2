//! Unpacking all 64 coefficients of a cell in two vectors of 32 bytes, by byte shuffles.
//!
//! The left four columns (groups 0 to 3) live in the vectors' first quads and the right four in
//! their second. Within a quad, two layouts occur, named here by the bits of the index:
//!
//! | Layout | Vector | Byte | Bit |
//! |---|---|---|---|
//! | planes | group bit 1 | plane bits 2 1 0, group bit 0 | coefficient |
//! | values | odd row | group bits 1 0, column bits 1 0 | plane |

use bytemuck::must_cast;

use super::cell::{
    MAX_SHALLOW_BASE, ONES, Rows, ShallowPlanes, Unpacker, plane_counts_and_ends, signed_longs,
};
use crate::bitstream::block::Cell;
use crate::number::Dequantiser;
use crate::simd::{DerivedOps, NO_BYTE, U8, VectorOps, Width256, window};

/// For a base count and the control bits of two groups: the shuffle that takes their planes from
/// the stream, where the most significant is first, to the planes layout. The entries of deep
/// bases are spare, and save a bounds check.
static PLANE_ORDER: [[[u8; 16]; 16]; 16] = {
    let mut table = [[[NO_BYTE; 16]; 16]; 16];
    let mut entry = 0;
    while entry < (MAX_SHALLOW_BASE + 1) * 256 {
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

/// For each count of planes up to 16: the shuffle that reverses them. The spare entries save a
/// bounds check.
static REVERSED: [[u8; 16]; 32] = {
    let mut table = [[NO_BYTE; 16]; 32];
    let mut entry = 0;
    while entry < table.len() * 16 {
        let (count, plane) = (entry / 16, entry % 16);
        if plane < count {
            table[count][plane] = (count - 1 - plane) as u8;
        }
        entry += 1;
    }
    table
};

#[derive(Clone, Copy)]
pub(super) struct ShuffleUnpacker<D>(pub(super) D);

impl<D: Width256> Unpacker for ShuffleUnpacker<D> {
    /// The magnitudes are in the values layout.
    type Magnitudes = [U8<D>; 2];

    #[inline(always)]
    fn outlined<R>(self, body: impl FnOnce() -> R) -> R {
        self.0.vectorised(body)
    }

    #[inline(always)]
    fn magnitudes(self, cell: Cell, planes: &ShallowPlanes) -> [U8<D>; 2] {
        transpose(self.0, shallow_planes(self.0, cell, planes))
    }

    #[inline(always)]
    fn count_shallow(self, cell: Cell, planes: &ShallowPlanes) -> usize {
        count_non_zero(self.0, shallow_planes(self.0, cell, planes))
    }

    #[inline(always)]
    fn unpack_shallow<Q: Dequantiser>(
        self,
        magnitudes: [U8<D>; 2],
        signs: u64,
        mut rows: Rows<'_, Q>,
    ) -> usize {
        let s = self.0;
        let signs = Signs::spread(s, magnitudes, signs);
        for (parity, magnitudes) in magnitudes.into_iter().enumerate() {
            // In two's complement, -(2m + 1) is 2 * !m + 1.
            let flipped = s.xor(magnitudes, signs.negative[parity]);
            let low_bytes = s.sub8(s.add8(flipped, flipped), signs.non_zero[parity]);
            for (half, odd) in s.zip8(low_bytes, signs.negative[parity]).into_iter().enumerate() {
                let odd = if Q::WIDENS { odd } else { s.in_order(odd) };
                rows.put_shorts(s, 4 * half + parity, odd.cast());
            }
        }
        signs.count
    }

    #[inline(always)]
    fn count_deep(self, cell: Cell, payload: &[u8], planes: usize) -> usize {
        count_non_zero(self.0, any_of(self.0, deep_planes(self.0, cell, payload, planes)))
    }

    #[inline(always)]
    fn unpack_deep<Q: Dequantiser>(
        self,
        cell: Cell,
        payload: &[u8],
        planes: usize,
        signs: u64,
        mut rows: Rows<'_, Q>,
    ) -> usize {
        let s = self.0;
        let [low, middle, high] = deep_planes(s, cell, payload, planes);
        let (low, middle) = (transpose(s, low), transpose(s, middle));
        let high = if has_third_byte(cell) { transpose(s, high) } else { high };
        let signs = Signs::spread(s, any_of(s, [low, middle, high]), signs);
        for parity in 0..2 {
            let bytes = [low[parity], middle[parity], high[parity]];
            let halves = signed_longs(s, bytes, signs.non_zero[parity], signs.negative[parity]);
            for (half, [lower, upper]) in halves.into_iter().enumerate() {
                let odd =
                    if Q::WIDENS { [lower, upper] } else { [s.in_order(lower), s.in_order(upper)] };
                rows.put_longs(s, 4 * half + parity, odd);
            }
        }
        signs.count
    }
}

#[inline(always)]
fn any_of<D: Width256>(s: D, [a, b, c]: [[U8<D>; 2]; 3]) -> [U8<D>; 2] {
    [s.or(s.or(a[0], b[0]), c[0]), s.or(s.or(a[1], b[1]), c[1])]
}

/// Counts the coefficients that have a bit in any plane, given the planes layout.
#[inline(always)]
fn count_non_zero<D: Width256>(s: D, planes: [U8<D>; 2]) -> usize {
    let [lower, upper] = s.zip16(planes[0].cast(), planes[1].cast());
    let [left, right] = s.split(s.or(lower, upper).cast());
    let [lower, upper] = s.quad().zip32(left, right);
    let [even, odd]: [u64; 2] = must_cast(s.quad().or(lower, upper));
    (even | odd).count_ones() as usize
}

#[inline(always)]
fn load_two<D: Width256>(s: D, first: &[u8; 16], second: &[u8; 16]) -> U8<D> {
    s.join(s.quad().load(first), s.quad().load(second))
}

/// Gathers the planes of a shallow cell into the planes layout.
#[inline(always)]
fn shallow_planes<D: Width256>(s: D, cell: Cell, stream: &ShallowPlanes) -> [U8<D>; 2] {
    let (base, control) = (cell.base_planes(), usize::from(cell.control));
    // Each 4 bits of this count the extra planes of two groups.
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
        s.look_up(load_two(s, pairs[0].0, pairs[2].0), load_two(s, pairs[0].1, pairs[2].1)),
        s.look_up(load_two(s, pairs[1].0, pairs[3].0), load_two(s, pairs[1].1, pairs[3].1)),
    ]
}

#[inline(always)]
fn has_third_byte(cell: Cell) -> bool {
    cell.base_planes() + 3 > 16
}

/// The planes layouts of the low, the middle and the high byte of any cell's magnitudes.
#[inline(always)]
fn deep_planes<D: Width256>(s: D, cell: Cell, payload: &[u8], start: usize) -> [[U8<D>; 2]; 3] {
    let mut spare = None;
    let stream: &[u8; 256 + 16] = window(payload, start, &mut spare);
    let (counts, ends) = plane_counts_and_ends(cell);
    let starts = ends - counts;
    let beyond_16 = counts & (3 * (counts >> 4 & ONES));
    let [low, middle] = gather_groups(s, stream, starts + beyond_16, counts - beyond_16);
    match has_third_byte(cell) {
        true => [low, middle, gather_groups(s, stream, starts, beyond_16)[0]],
        false => [low, middle, [s.zeros(); 2]],
    }
}

/// The planes layouts of two bytes of magnitude, from each group's start and count of planes.
#[inline(always)]
fn gather_groups<D: Width256>(
    s: D,
    stream: &[u8; 272],
    starts: u64,
    counts: u64,
) -> [[U8<D>; 2]; 2] {
    let (starts, counts) = (starts.to_le_bytes(), counts.to_le_bytes());
    let bytes = |group: usize| stream[usize::from(starts[group])..].first_chunk().unwrap_or(&BIT);
    let order = |group: usize| &REVERSED[usize::from(counts[group]) % REVERSED.len()];
    let mut planes = [s.zeros(); 4];
    for (left, planes) in planes.iter_mut().enumerate() {
        let both = load_two(s, bytes(left), bytes(left + 4));
        *planes = s.look_up(both, load_two(s, order(left), order(left + 4)));
    }
    let (upper, lower) = (s.zip8(planes[0], planes[1]), s.zip8(planes[2], planes[3]));
    [[upper[0], lower[0]], [upper[1], lower[1]]]
}

/// Turns the planes layout into the values layout. Each round moves a bit of the plane index to the
/// vector index, and there trades it for a bit of the coefficient index.
#[inline(always)]
fn transpose<D: Width256>(s: D, [a, b]: [U8<D>; 2]) -> [U8<D>; 2] {
    let [a, b] = s.zip16(a.cast(), b.cast());
    let [a, b] = trade_bits(s, [a.cast(), b.cast()], 4, 0x0f);
    let [a, b] = trade_bits(s, s.zip8(a, b), 2, 0x33);
    trade_bits(s, s.zip8(a, b), 1, 0x55)
}

/// Swaps the bits of `b` under `mask` with those of `a` that are `distance` higher.
#[inline(always)]
fn trade_bits<D: Width256>(s: D, [a, b]: [U8<D>; 2], distance: i32, mask: u8) -> [U8<D>; 2] {
    let lowered = s.shift_right_unsigned32(a.cast(), distance).cast();
    let difference = s.and(s.xor(lowered, b), s.splat8(mask));
    [s.xor(a, s.shift_left64(difference, distance)), s.xor(b, difference)]
}

/// Makes each byte the sum of itself and all before it. The total must be below 256.
#[inline(always)]
fn running_sum<D: Width256>(s: D, mut sums: U8<D>) -> U8<D> {
    const N: u8 = NO_BYTE;
    const CARRY: [u8; 16] = [N, N, N, N, N, N, N, N, 7, 7, 7, 7, 7, 7, 7, 7];
    for bits in [8, 16, 32] {
        sums = s.add8(sums, s.shift_left64(sums, bits));
    }
    let sums = s.add8(sums, s.look_up(sums, load_two(s, &CARRY, &CARRY)));
    let quad = s.quad();
    s.add8(sums, s.join(quad.zeros(), quad.look_up(s.split(sums)[0], quad.splat8(15))))
}

/// The signs of a cell, as masks in the values layout.
struct Signs<D: Width256> {
    non_zero: [U8<D>; 2],
    negative: [U8<D>; 2],
    count: usize,
}

impl<D: Width256> Signs<D> {
    /// Numbers the values that are not zero in stream order, and has each look up the sign bit with
    /// its number.
    #[inline(always)]
    fn spread(s: D, magnitudes: [U8<D>; 2], bits: u64) -> Self {
        let (zero, ones) = (s.zeros(), s.splat8(u8::MAX));
        let even = s.xor(s.equal8(magnitudes[0], zero).cast(), ones);
        let odd = s.xor(s.equal8(magnitudes[1], zero).cast(), ones);
        // A mask is -1, so adding it counts down.
        let taken = running_sum(s, s.sub8(s.sub8(zero, even), odd));
        let odd_rank = s.add8(taken, odd);
        let place = s.and(s.shift_right_unsigned32(odd_rank.cast(), 3).cast(), s.splat8(7));
        let bit = s.look_up(load_two(s, &BIT, &BIT), s.and(odd_rank, s.splat8(7)));

        // An even value's sign comes just before that of the odd one below it.
        let stream: U8<D> = s.load(&[bits; 4]).cast();
        let mut negative = [even, odd];
        for (negative, stream) in negative.iter_mut().zip([s.shift_left64(stream, 1), stream]) {
            let is_set = s.equal8(s.and(s.look_up(stream, place), bit), bit);
            *negative = s.and(*negative, is_set.cast());
        }
        let count = must_cast::<_, [u8; 32]>(taken)[31];
        Self { non_zero: [even, odd], negative, count: usize::from(count) }
    }
}
