//! Reading a block's control words and scale bytes, for all of its cells at once.
//!
//! A block lists only its coded cells. A loop over them would end at a place that no CPU predicts,
//! so one shuffle spreads the list over the 16 places of the ballot.

use bytemuck::must_cast;

use super::cell::ONES;
use super::mask::CELLS;
use crate::bitstream::block::Block;
use crate::simd::{DerivedOps, I16, NO_BYTE, VectorOps, Width256, window};

/// For eight bits of a ballot, a byte for each: how many set bits come before it, or [`NO_BYTE`] if
/// it is clear itself.
static RANKS: [u64; 256] = {
    let mut table = [0; 256];
    let mut entry = 0;
    while entry < 8 * table.len() {
        let (bits, place) = (entry / 8, entry % 8);
        let before = (bits & ((1 << place) - 1)).count_ones() as u8;
        let rank = if bits >> place & 1 == 1 { before } else { NO_BYTE };
        table[bits] |= (rank as u64) << (8 * place);
        entry += 1;
    }
    table
};

/// The cells of a block, by row and column. Those that are not coded have no planes.
pub(super) struct Tables {
    pub(super) controls: [[u16; CELLS]; CELLS],
    /// The scale bytes. A cell whose control word is 0 is all zeros, so here it has no base planes.
    pub(super) scale_bytes: [[u8; CELLS]; CELLS],
    /// Where each cell's planes begin in the block's body.
    pub(super) planes: [[u16; CELLS]; CELLS],
    /// Where the signs begin in the block's body.
    pub(super) planes_len: usize,
}

impl Tables {
    /// Reads the tables of `block`, whose body ends where `payload` does.
    #[inline(always)]
    pub(super) fn read<D: Width256>(s: D, block: &Block<'_>, payload: &[u8]) -> Self {
        let (quad, cells, mut spare) = (s.quad(), block.scale_bytes.len(), None);
        let listed: &[u8; 48] =
            window(payload, payload.len() - block.body.len() - 3 * cells, &mut spare);
        let [upper, lower] = block.ballot.to_le_bytes();
        let before_lower = u64::from(upper.count_ones()) * ONES;
        let ranks = [RANKS[usize::from(upper)], RANKS[usize::from(lower)] + before_lower];
        let ranks = quad.load(&ranks).cast();

        let scale_bytes = quad.look_up(quad.load(&listed[2 * cells.min(16)..]), ranks);
        let (words, byte) = (s.load(listed).cast(), s.splat16(0xff));
        let [lows, highs] = [s.and(words, byte), s.shift_right_unsigned16(words, 8)];
        let [lows, highs] = [s.split(lows), s.split(highs)];
        let lows = quad.look_up(quad.pack_u8(lows[0], lows[1]), ranks);
        let highs = quad.look_up(quad.pack_u8(highs[0], highs[1]), ranks);
        let controls = quad.zip8(lows, highs);
        let controls = s.join(controls[0], controls[1]).cast();

        let bases = quad.and(scale_bytes, quad.splat8(15));
        let is_empty = quad.equal8(quad.or(lows, highs), quad.zeros());
        let scale_bytes = quad.xor(scale_bytes, quad.and(bases, is_empty.cast()));
        let bases = quad.zip8(bases, quad.zeros());
        let bases = s.join(bases[0], bases[1]).cast();
        let lens = s.add16(s.shift_left16(bases, 3), extra_planes(s, controls));

        // Each row of cells is one u64. The vector sums within the rows, and the loop down them.
        let ends = s.add16(lens, s.shift_left64(lens.cast(), 16).cast());
        let ends = s.add16(ends, s.shift_left64(ends.cast(), 32).cast());
        let [mut starts, ends]: [[u64; CELLS]; 2] = must_cast([s.sub16(ends, lens), ends]);
        let mut planes_len = 0;
        for (starts, ends) in starts.iter_mut().zip(ends) {
            *starts += planes_len * (u64::MAX / 0xffff);
            planes_len += ends >> 48;
        }
        Self {
            controls: must_cast(controls),
            scale_bytes: must_cast(scale_bytes),
            planes: must_cast(starts),
            planes_len: planes_len as usize,
        }
    }
}

/// The sum of the eight fields of two bits in each control word.
#[inline(always)]
fn extra_planes<V: VectorOps>(s: V, controls: I16<V>) -> I16<V> {
    let (pairs, nibbles) = (s.splat16(0x3333), s.splat16(0x0f0f));
    let sums = s.add16(s.and(controls, pairs), s.and(s.shift_right_unsigned16(controls, 2), pairs));
    let sums = s.and(s.add16(sums, s.shift_right_unsigned16(sums, 4)), nibbles);
    s.shift_right_unsigned16(s.mul16(sums, s.splat16(0x0101)), 8)
}
