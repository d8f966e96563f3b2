//! Quantising a batch at its chosen scales, and writing each cell's plane bytes, signs and tables.

use super::batch::{Batch, MOST_LANES};
use super::choose::{Choice, power_of_two};
use crate::bitstream::write::CodedCell;
use crate::pyrowave::encode::quant::coded::CodedRun;
use crate::simd::{DerivedOps, I16, U8, VectorOps};

/// A vector in memory, from which each cell can read its own lane.
type Lanes = [i16; MOST_LANES];

/// Eight plane bytes for each of two groups of every cell, in the order in which the transposition
/// leaves them: the cell of a lane is at `[lane % 8][lane / 8]`.
type PlaneBytes = [[[[u8; 8]; 2]; MOST_LANES / 8]; 8];

/// The results for a whole batch, from which the cells that are sent are then copied one by one.
#[derive(Default)]
pub(super) struct Packer {
    /// The first eight planes and any further ones, each for the four pairs of groups.
    planes: [[PlaneBytes; 4]; 2],
    /// Whether a cell of the batch has more than eight planes.
    has_further_planes: bool,
    /// For each pair of groups, the signs of its magnitudes that are not zero, from bit 0.
    signs: [Lanes; 4],
    /// How many signs each pair of groups has.
    signs_lens: [Lanes; 4],
    /// Where each group's planes begin, among those of its cell.
    starts: [Lanes; 8],
}

impl Packer {
    /// Quantises the batch's `cells`, and adds those that are sent to `coded`.
    #[inline(always)]
    pub(super) fn append<V: VectorOps>(
        &mut self,
        simd: V,
        batch: &Batch<'_, V>,
        choice: &Choice<V>,
        cells: &[u8],
        coded: &mut CodedRun,
    ) {
        let base_planes = to_lanes(simd, choice.base_planes);
        self.has_further_planes = base_planes.iter().fold(0, |most, &base| base.max(most)) + 3 > 8;
        for pair in 0..4 {
            self.quantise_pair(simd, batch, choice, pair);
        }
        let (mut len, mut control) = (simd.zeros(), simd.zeros());
        for (group, starts) in self.starts.iter_mut().enumerate() {
            simd.store(len, starts);
            len = simd.add16(len, choice.planes[group]);
            let extra = simd.sub16(choice.planes[7 - group], choice.base_planes);
            control = simd.or(simd.shift_left16(control, 2), extra);
        }
        let scale_bytes = simd.or(simd.shift_left16(choice.scale_nibble, 4), choice.base_planes);
        let (lens, controls) = (to_lanes(simd, len), to_lanes(simd, control));
        let (scale_bytes, gains) = (to_lanes(simd, scale_bytes), to_lanes(simd, choice.gain));

        let mut sent = 0u32;
        for (lane, &gain) in gains.iter().enumerate() {
            sent |= u32::from(gain > 0) << lane;
        }
        sent &= u32::MAX >> (MOST_LANES - cells.len());
        while sent != 0 {
            let lane = sent.trailing_zeros() as usize % MOST_LANES;
            sent &= sent - 1;
            self.copy_planes(lane, &mut coded.planes[coded.planes_len..]);
            let mut cell = CodedCell {
                position: cells[lane] % 16,
                control: controls[lane] as u16,
                scale_byte: scale_bytes[lane] as u8,
                ..CodedCell::default()
            };
            for (signs, lens) in self.signs.iter().zip(&self.signs_lens) {
                cell.signs |= u64::from(signs[lane] as u16) << cell.signs_len;
                cell.signs_len += lens[lane] as u8;
            }
            coded.push(usize::from(cells[lane] / 16), cell, lens[lane] as usize, gains[lane]);
        }
    }

    /// Quantises two groups of every cell. They are taken together because a lane has 16 bits, which
    /// hold one plane byte of each, or all their signs.
    #[inline(always)]
    fn quantise_pair<V: VectorOps>(
        &mut self,
        simd: V,
        batch: &Batch<'_, V>,
        choice: &Choice<V>,
        pair: usize,
    ) {
        // Signs enter at the low end, so the last coefficient goes first.
        let mut signs = Signs { bits: simd.zeros(), len: simd.zeros() };
        let second = quantise_group(simd, batch, choice, 2 * pair + 1, &mut signs);
        let first = quantise_group(simd, batch, choice, 2 * pair, &mut signs);
        simd.store(signs.bits, &mut self.signs[pair]);
        simd.store(signs.len, &mut self.signs_lens[pair]);

        let (mut bytes, high) = ([simd.zeros(); 8], simd.splat16(!0xff));
        for i in 0..8 {
            bytes[i] = simd.or(simd.shift_right_unsigned16(first[i], 8), simd.and(second[i], high));
        }
        store_planes(simd, bytes, &mut self.planes[0][pair]);
        if self.has_further_planes {
            for i in 0..8 {
                let low = simd.and(first[i], simd.splat16(0xff));
                bytes[i] = simd.or(low, simd.shift_left16(second[i], 8));
            }
            store_planes(simd, bytes, &mut self.planes[1][pair]);
        }
    }

    /// Copies the plane bytes of the cell in `lane`. Every group stores eight or sixteen bytes however
    /// many planes it has, and the next group overwrites the excess.
    #[inline(always)]
    fn copy_planes(&self, lane: usize, output: &mut [u8]) {
        let output = &mut output[..128 + 16];
        for (group, starts) in self.starts.iter().enumerate() {
            let output = &mut output[starts[lane] as usize % 128..];
            let [first, further] = &self.planes;
            output[..8].copy_from_slice(&first[group / 2][lane % 8][lane / 8][group % 2]);
            if self.has_further_planes {
                output[8..16].copy_from_slice(&further[group / 2][lane % 8][lane / 8][group % 2]);
            }
        }
    }
}

#[inline(always)]
fn to_lanes<V: VectorOps>(simd: V, v: I16<V>) -> Lanes {
    let mut lanes = [0; MOST_LANES];
    simd.store(v, &mut lanes);
    lanes
}

/// The signs of the magnitudes that are not zero.
struct Signs<V: VectorOps> {
    bits: I16<V>,
    len: I16<V>,
}

/// Returns a group's magnitudes, shifted so that its first plane is the top bit, and puts their signs
/// in front of `signs`.
#[inline(always)]
fn quantise_group<V: VectorOps>(
    simd: V,
    batch: &Batch<'_, V>,
    choice: &Choice<V>,
    group: usize,
    signs: &mut Signs<V>,
) -> [I16<V>; 8] {
    let (planes, group) = (choice.planes[group], batch.group(group));
    let (zero, one) = (simd.zeros(), simd.splat16(1));
    let largest = simd.sub16(power_of_two(simd, planes), one);
    let shift_to_top = power_of_two(simd, simd.and(simd.sub16(zero, planes), simd.splat16(15)));
    let mut magnitudes = [zero; 8];
    for i in (0..8).rev() {
        let (magnitude, error) = choice.scales.quantise(simd, group.sizes[i], largest);
        let magnitude = simd.select(simd.greater16(group.zero_costs[i], error), magnitude, zero);
        magnitudes[i] = simd.mul16(magnitude, shift_to_top);

        // Where the magnitude is not zero, this makes the bits `2 * bits + sign`.
        let has_sign = simd.min16(magnitude, one);
        let doubled = simd.add16(signs.bits, simd.shift_right_unsigned16(group.values[i], 15));
        signs.bits = simd.add16(signs.bits, simd.mul16(doubled, has_sign));
        signs.len = simd.add16(signs.len, has_sign);
    }
    magnitudes
}

/// Turns eight magnitudes of eight bits into eight plane bytes, the most significant plane first.
#[inline(always)]
fn store_planes<V: VectorOps>(simd: V, mut v: [I16<V>; 8], output: &mut PlaneBytes) {
    swap_bits(simd, &mut v, 4, 0x0f0f);
    swap_bits(simd, &mut v, 2, 0x3333);
    swap_bits(simd, &mut v, 1, 0x5555);
    let [a, b, c, d, e, f, g, h] = v;
    let planes = [h.cast(), g.cast(), f.cast(), e.cast(), d.cast(), c.cast(), b.cast(), a.cast()];
    let by_cell = interleave_bytes(simd, interleave_bytes(simd, interleave_bytes(simd, planes)));
    for (bytes, output) in by_cell.into_iter().zip(output) {
        simd.store(bytes, output.as_flattened_mut().as_flattened_mut());
    }
}

/// One of the three rounds that transpose the bits of eight bytes, one from each vector.
#[inline(always)]
fn swap_bits<V: VectorOps>(simd: V, v: &mut [I16<V>; 8], distance: usize, low_bits: i16) {
    for pair in 0..4 {
        let i = pair / distance * 2 * distance + pair % distance;
        let shifted = simd.shift_right_unsigned16(v[i], distance as i32);
        let changes = simd.and(simd.xor(shifted, v[i + distance]), simd.splat16(low_bits));
        v[i + distance] = simd.xor(v[i + distance], changes);
        v[i] = simd.xor(v[i], simd.shift_left16(changes, distance as i32));
    }
}

/// Interleaves the bytes of the first four vectors with those of the last four, within each 16 bytes.
/// After three times, the bytes that had the same place in the eight vectors lie together.
#[inline(always)]
fn interleave_bytes<V: VectorOps>(simd: V, v: [U8<V>; 8]) -> [U8<V>; 8] {
    let ([a, b], [c, d]) = (simd.zip8(v[0], v[4]), simd.zip8(v[1], v[5]));
    let ([e, f], [g, h]) = (simd.zip8(v[2], v[6]), simd.zip8(v[3], v[7]));
    [a, b, c, d, e, f, g, h]
}
