//! Unpacking a shallow cell in one vector of 64 bytes, with VBMI2 and GFNI.
//!
//! Each group's planes are dealt out to eight bytes of its own, and one instruction transposes
//! them into its eight magnitudes. These are then in the order of their signs.

use super::cell::{Coded, MAX_SHALLOW_BASE, Rows, Unpacker};
use crate::number::Dequantiser;
use crate::pyrowave::bitstream::block::Cell;
use crate::simd::{Avx2, Avx512, Derived, Native, Scatter, U8, Vbmi2, Vectors, window};

/// For a base count and the control bits of four groups: the bytes that their planes go to. A
/// group's last plane goes to its byte 6, so that the transposed magnitudes come out doubled.
static PLANE_PLACES: [[u32; 256]; MAX_SHALLOW_BASE + 1] = {
    let mut table = [[0; 256]; MAX_SHALLOW_BASE + 1];
    let mut entry = 0;
    while entry < table.len() * 1024 {
        let (base, control, group) = (entry / 1024, entry / 4 % 256, entry % 4);
        let count = base + (control >> (2 * group) & 3);
        table[base][control] |= ((1 << count) - 1) << (8 * group + 7 - count);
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

#[inline(always)]
fn doubled_magnitudes(simd: Vbmi2, cell: Cell, payload: &[u8], planes: usize) -> U8<Avx512> {
    let table = &PLANE_PLACES[cell.base_planes()];
    let [left, right] = cell.control.to_le_bytes();
    let places = u64::from(table[usize::from(left)]) | u64::from(table[usize::from(right)]) << 32;
    let planes = simd.vectors().load(window::<_, 64>(payload, planes, &mut None));
    simd.transpose_bits(simd.expand(places, planes))
}

impl Unpacker for Vbmi2 {
    type Double = Avx2;

    #[inline(always)]
    fn double(self) -> Avx2 {
        self.vectors().double()
    }

    #[inline(always)]
    fn count_signs(self, cell: Cell, payload: &[u8], planes: usize) -> usize {
        self.non_zero(doubled_magnitudes(self, cell, payload, planes)).count_ones() as usize
    }

    #[inline(always)]
    fn unpack<Q: Dequantiser>(self, coded: Coded<'_>, mut rows: Rows<'_, Q>) -> usize {
        let s = self.vectors();
        let doubled = doubled_magnitudes(self, coded.cell, coded.payload, coded.planes);
        let non_zero = self.non_zero(doubled);
        let signs = u128::from_le_bytes(*window(coded.payload, coded.signs, &mut None))
            >> (coded.first_sign % 8);
        let negative = self.deposit(signs as u64, non_zero);

        let low_bytes = self.negate_where(negative, self.increment_where(non_zero, doubled));
        let high_bytes = self.to_mask(negative).cast();
        let order = s.load(&const { row_order(Q::WIDENS) });
        let [even_rows, odd_rows] =
            s.zip8(self.permute(low_bytes, order), self.permute(high_bytes, order));
        rows.put_shorts(s, 0, even_rows.cast());
        rows.put_shorts(s, 1, odd_rows.cast());
        non_zero.count_ones() as usize
    }
}
