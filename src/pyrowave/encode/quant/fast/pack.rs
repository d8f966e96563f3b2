//! From a choice to the cells' plane bytes, signs and tables.

use super::batch::{Batch, MOST_LANES};
use super::choose::{Choice, power_of_two};
use crate::bitstream::write::CodedCell;
use crate::pyrowave::encode::quant::coded::CodedRun;
use crate::simd::{DerivedOps, I16, U8, VectorOps};

/// A vector, where each cell can pick its lane.
type EightLanes = [i16; MOST_LANES];

/// Eight plane bytes of two groups of each cell. Cell `8 * quad + i` is at `[i][quad]`.
type PlaneBytes = [[[[u8; 8]; 2]; MOST_LANES / 8]; 8];

/// Vectors on their way to becoming cells.
pub(super) struct Packer {
    /// For each pair of groups: the first eight planes, and any further ones.
    planes: [[PlaneBytes; 4]; 2],
    /// Whether some cell has further planes.
    is_deep: bool,
    signs: [EightLanes; 4],
    signs_lens: [EightLanes; 4],
    /// Where each group's planes begin, among those of its cell.
    starts: [EightLanes; 8],
}

impl Packer {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            planes: Default::default(),
            is_deep: false,
            signs: Default::default(),
            signs_lens: Default::default(),
            starts: Default::default(),
        }
    }

    /// Quantises the batch's `cells`, and adds those that are sent to `coded`.
    #[inline(always)]
    pub(super) fn append<V: VectorOps>(
        &mut self,
        simd: V,
        batch: &Batch<V>,
        choice: &Choice<V>,
        cells: &[u8],
        coded: &mut CodedRun,
    ) {
        let base_planes = spill(simd, choice.base_planes);
        self.is_deep = base_planes.iter().fold(0, |most, &base| base.max(most)) + 3 > 8;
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
        let (lens, controls) = (spill(simd, len), spill(simd, control));
        let (scale_bytes, gains) = (spill(simd, scale_bytes), spill(simd, choice.gain));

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

    /// Two groups share each lane, with a byte each for a plane, and 16 bits for their signs.
    #[inline(always)]
    fn quantise_pair<V: VectorOps>(
        &mut self,
        simd: V,
        batch: &Batch<V>,
        choice: &Choice<V>,
        pair: usize,
    ) {
        // Signs enter at the low end, so the last coefficient goes first.
        let mut signs = Signs { bits: simd.zeros(), len: simd.zeros() };
        let second = magnitudes(simd, batch, choice, 2 * pair + 1, &mut signs);
        let first = magnitudes(simd, batch, choice, 2 * pair, &mut signs);
        simd.store(signs.bits, &mut self.signs[pair]);
        simd.store(signs.len, &mut self.signs_lens[pair]);

        let (mut bytes, high) = ([simd.zeros(); 8], simd.splat16(!0xff));
        for i in 0..8 {
            bytes[i] = simd.or(simd.shift_right_unsigned16(first[i], 8), simd.and(second[i], high));
        }
        store_planes(simd, bytes, &mut self.planes[0][pair]);
        if self.is_deep {
            for i in 0..8 {
                let low = simd.and(first[i], simd.splat16(0xff));
                bytes[i] = simd.or(low, simd.shift_left16(second[i], 8));
            }
            store_planes(simd, bytes, &mut self.planes[1][pair]);
        }
    }

    /// Each group's store runs on into the place of the next, which overwrites it.
    #[inline(always)]
    fn copy_planes(&self, lane: usize, output: &mut [u8]) {
        let output = &mut output[..128 + 16];
        for (group, starts) in self.starts.iter().enumerate() {
            let output = &mut output[starts[lane] as usize % 128..];
            let [first, further] = &self.planes;
            output[..8].copy_from_slice(&first[group / 2][lane % 8][lane / 8][group % 2]);
            if self.is_deep {
                output[8..16].copy_from_slice(&further[group / 2][lane % 8][lane / 8][group % 2]);
            }
        }
    }
}

#[inline(always)]
fn spill<V: VectorOps>(simd: V, v: I16<V>) -> EightLanes {
    let mut lanes = [0; MOST_LANES];
    simd.store(v, &mut lanes);
    lanes
}

/// The signs of the magnitudes that are not zero.
struct Signs<V: VectorOps> {
    bits: I16<V>,
    len: I16<V>,
}

/// A group's magnitudes, shifted so that its first plane is the top bit.
#[inline(always)]
fn magnitudes<V: VectorOps>(
    simd: V,
    batch: &Batch<V>,
    choice: &Choice<V>,
    group: usize,
    signs: &mut Signs<V>,
) -> [I16<V>; 8] {
    let (planes, group) = (choice.planes[group], &batch.groups[group]);
    let (zero, one) = (simd.zeros(), simd.splat16(1));
    let largest = simd.sub16(power_of_two(simd, planes), one);
    let to_top = power_of_two(simd, simd.and(simd.sub16(zero, planes), simd.splat16(15)));
    let mut magnitudes = [zero; 8];
    for i in (0..8).rev() {
        let (magnitude, error) = choice.scales.quantise(simd, group.sizes[i], largest);
        let magnitude = simd.select(simd.greater16(group.zero_costs[i], error), magnitude, zero);
        magnitudes[i] = simd.mul16(magnitude, to_top);

        let has_sign = simd.min16(magnitude, one);
        let doubled = simd.add16(signs.bits, simd.shift_right_unsigned16(group.values[i], 15));
        signs.bits = simd.add16(signs.bits, simd.mul16(doubled, has_sign));
        signs.len = simd.add16(signs.len, has_sign);
    }
    magnitudes
}

/// Turns a byte of each of eight coefficients into eight planes, the most significant first.
#[inline(always)]
fn store_planes<V: VectorOps>(simd: V, mut v: [I16<V>; 8], output: &mut PlaneBytes) {
    swap_bits(simd, &mut v, 4, 0x0f0f);
    swap_bits(simd, &mut v, 2, 0x3333);
    swap_bits(simd, &mut v, 1, 0x5555);
    let [a, b, c, d, e, f, g, h] = v;
    let planes = [h.cast(), g.cast(), f.cast(), e.cast(), d.cast(), c.cast(), b.cast(), a.cast()];
    let by_cell = shuffle(simd, shuffle(simd, shuffle(simd, planes)));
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

/// A perfect shuffle of the bytes of each quad. After three, the bytes that had the same place in
/// the eight vectors are together.
#[inline(always)]
fn shuffle<V: VectorOps>(simd: V, v: [U8<V>; 8]) -> [U8<V>; 8] {
    let ([a, b], [c, d]) = (simd.zip8(v[0], v[4]), simd.zip8(v[1], v[5]));
    let ([e, f], [g, h]) = (simd.zip8(v[2], v[6]), simd.zip8(v[3], v[7]));
    [a, b, c, d, e, f, g, h]
}
