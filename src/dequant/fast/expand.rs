//! Unpacking a cell in vectors of 64 bytes, with VBMI2 and GFNI.
//!
//! Each group's planes are dealt out to eight bytes of its own, and one instruction transposes
//! them into its eight magnitudes. These are then in the order of their signs.

use super::cell::{Rows, ShallowPlanes, Unpacker, plane_counts_and_ends, signed_longs};
use crate::bitstream::block::Cell;
use crate::number::Dequantiser;
use crate::simd::{Avx512, CrossLaneOps, DerivedOps, U8, Vbmi2, VectorOps, window};

/// For each base count and byte of a cell's vector: the extra planes that the byte's group needs for
/// the byte to get a plane. A group's last plane goes to its byte 6, so that the transposed
/// magnitudes come out doubled. The entries of deep bases are spare, and save a bounds check.
static EXTRA_NEEDED: [[[u8; 8]; 8]; 16] = {
    let mut table = [[[u8::MAX; 8]; 8]; 16];
    let mut entry = 0;
    while entry < table.len() * 8 * 7 {
        let (base, group, byte) = (entry / 56, entry / 7 % 8, entry % 7);
        table[base][group][byte] = (7 - byte).saturating_sub(base) as u8;
        entry += 1;
    }
    table
};

/// The permutation from stream order to the bytes whose zip holds the even rows and the odd rows:
/// in order, or as a pack of their widened lanes would leave them.
const fn row_order(widens: bool) -> [u8; 64] {
    let mut order = [0; 64];
    let mut byte = 0;
    while byte < 64 {
        let (quad, parity, lane) = (byte / 16, byte / 8 % 2, byte % 8);
        let (x, row_pair) = match widens {
            false => (lane, quad),
            true => (4 * (quad % 2) + lane % 4, 2 * (lane / 4) + quad / 2),
        };
        order[byte] = (8 * (4 * (x / 4) + row_pair) + 2 * (x % 4) + parity) as u8;
        byte += 1;
    }
    order
}

/// The low, the middle and the high byte of any cell's magnitudes.
#[inline(always)]
fn magnitude_bytes(simd: Vbmi2, cell: Cell, payload: &[u8], planes: usize) -> [U8<Avx512>; 3] {
    const GROUP_OF_BYTE: [[u8; 8]; 8] =
        [[0; 8], [1; 8], [2; 8], [3; 8], [4; 8], [5; 8], [6; 8], [7; 8]];
    let (s, mut spare) = (simd.vectors(), None);
    let stream: &[u8; 192] = window(payload, planes, &mut spare);
    let stream = [s.load(stream), s.load(&stream[64..]), s.load(&stream[128..])];
    let (counts, ends) = plane_counts_and_ends(cell);
    let groups = s.load(GROUP_OF_BYTE.as_flattened());
    let counts = s.look_up(s.load(&[counts; 8]).cast(), groups);
    let ends = s.look_up(s.load(&[ends; 8]).cast(), groups);

    // Planes are numbered from the least significant, which is a group's last.
    let mut plane = s.load([[7, 6, 5, 4, 3, 2, 1, 0]; 8].as_flattened());
    let mut bytes = [s.zeros(); 3];
    for byte in &mut bytes {
        let places = s.sub8(ends, s.add8(plane, s.splat8(1)));
        *byte = simd.transpose_bits(simd.pick(simd.below(plane, counts), stream, places));
        plane = s.add8(plane, s.splat8(8));
    }
    bytes
}

impl Unpacker for Vbmi2 {
    /// Twice each magnitude, in the order of the stream.
    type Magnitudes = U8<Avx512>;

    #[inline(always)]
    fn outlined<R>(self, body: impl FnOnce() -> R) -> R {
        self.vectorised(body)
    }

    #[inline(always)]
    fn magnitudes(self, cell: Cell, planes: &ShallowPlanes) -> U8<Avx512> {
        const FIELD_OF_BYTE: [[u8; 8]; 8] =
            [[0; 8], [2; 8], [4; 8], [6; 8], [8; 8], [10; 8], [12; 8], [14; 8]];
        let s = self.vectors();
        let control = s.splat16(cell.control as i16).cast();
        let extra =
            s.and(self.bits_from(control, s.load(FIELD_OF_BYTE.as_flattened())), s.splat8(3));
        let places = !self.below(extra, s.load(EXTRA_NEEDED[cell.base_planes()].as_flattened()));
        self.transpose_bits(self.expand(places, s.load(planes)))
    }

    #[inline(always)]
    fn count_shallow(self, cell: Cell, planes: &ShallowPlanes) -> usize {
        self.non_zero(self.magnitudes(cell, planes)).count_ones() as usize
    }

    #[inline(always)]
    fn unpack_shallow<Q: Dequantiser>(
        self,
        doubled: U8<Avx512>,
        signs: u64,
        mut rows: Rows<'_, Q>,
    ) -> usize {
        let s = self.vectors();
        let non_zero = self.non_zero(doubled);
        let negative = self.deposit(signs, non_zero);
        let low_bytes = self.negate_where(negative, self.increment_where(non_zero, doubled));
        let high_bytes = self.to_mask(negative).cast();
        let order = s.load(&const { row_order(Q::WIDENS) });
        let [even_rows, odd_rows] =
            s.zip8(self.permute(low_bytes, order), self.permute(high_bytes, order));
        rows.put_shorts(s, 0, even_rows.cast());
        rows.put_shorts(s, 1, odd_rows.cast());
        non_zero.count_ones() as usize
    }

    #[inline(always)]
    fn count_deep(self, cell: Cell, payload: &[u8], planes: usize) -> usize {
        let (s, [low, middle, high]) =
            (self.vectors(), magnitude_bytes(self, cell, payload, planes));
        self.non_zero(s.or(s.or(low, middle), high)).count_ones() as usize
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
        let s = self.vectors();
        let [low, middle, high] = magnitude_bytes(self, cell, payload, planes);
        let non_zero = self.non_zero(s.or(s.or(low, middle), high));
        let negative = self.deposit(signs, non_zero);

        let mut bytes =
            [low, middle, high, self.to_mask(non_zero).cast(), self.to_mask(negative).cast()];
        for bytes in &mut bytes {
            *bytes = self.permute(*bytes, s.load(&const { row_order(Q::WIDENS) }));
        }
        let [even_rows, odd_rows] =
            signed_longs(s, [bytes[0], bytes[1], bytes[2]], bytes[3], bytes[4]);
        rows.put_longs(s, 0, even_rows);
        rows.put_longs(s, 1, odd_rows);
        non_zero.count_ones() as usize
    }
}
