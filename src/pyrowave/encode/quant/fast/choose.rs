//! Choosing each cell's scale, and each group's planes.

use super::batch::{Batch, Group};
use crate::pyrowave::encode::quant::step::{
    CELL_BITS, CELL_SHIFT, LARGEST_ERROR, Scale, Search, Step,
};
use crate::simd::{DerivedOps, I16, VectorOps};

/// The scale of each cell, as a [`Scale`] has it.
#[derive(Clone, Copy)]
pub(super) struct Scales<V: VectorOps> {
    step: I16<V>,
    half_step: I16<V>,
    inverse: I16<V>,
}

impl<V: VectorOps> Scales<V> {
    #[inline(always)]
    fn new(simd: V, step: I16<V>, inverse: I16<V>) -> Self {
        Self { step, half_step: simd.shift_right_unsigned16(step, 1), inverse }
    }

    /// Returns the magnitude from 1 to `largest` that is nearest to `size`, and its squared error.
    #[inline(always)]
    pub(super) fn quantise(self, simd: V, size: I16<V>, largest: I16<V>) -> (I16<V>, I16<V>) {
        let above_half = simd.sub16(size, self.half_step);
        let nearest = simd.mul_q15(above_half, self.inverse);
        let magnitude = simd.min16(simd.max16(nearest, simd.splat16(1)), largest);
        let error = simd.sub16(above_half, simd.mul16(magnitude, self.step));
        (magnitude, simd.mul16(error, error))
    }

    /// Returns the number of planes that `peak - margin` needs, which is at least one.
    #[inline(always)]
    fn planes_for(self, simd: V, peak: I16<V>, margin: i16) -> I16<V> {
        let magnitude = simd.mul_q15(simd.sub16(peak, simd.splat16(margin)), self.inverse);
        bit_length(simd, simd.max16(magnitude, simd.splat16(1)))
    }
}

/// How each cell is to be coded.
pub(super) struct Choice<V: VectorOps> {
    pub(super) scales: Scales<V>,
    /// The top half of the cell's scale byte.
    pub(super) scale_nibble: I16<V>,
    /// The planes that every group of the cell has at least.
    pub(super) base_planes: I16<V>,
    /// The planes of each group.
    pub(super) planes: [I16<V>; 8],
    /// How much less the cell costs than leaving it at zero. It is sent if this is positive.
    pub(super) gain: I16<V>,
}

/// Tries every scale of `search` on all cells, and keeps the cheapest for each.
#[inline(always)]
pub(super) fn best<V: VectorOps>(
    simd: V,
    batch: &Batch<'_, V>,
    step: Step,
    search: &Search,
) -> Choice<V> {
    let zero = simd.zeros();
    let (mut nibble, mut best_step, mut inverse, mut base_planes) = (zero, zero, zero, zero);
    let (mut planes, mut least_cost) = ([zero; 8], simd.splat16(i16::MAX));
    for (position, &scale) in search.scales.iter().enumerate() {
        let scaling = Scale::ALL[usize::from(scale)];
        let scales = Scales::new(simd, simd.splat16(scaling.step), simd.splat16(scaling.inverse));
        let most_planes = scales.planes_for(simd, batch.peak, search.margin);
        // A control word can add three planes at most.
        let base = simd.max16(simd.sub16(most_planes, simd.splat16(3)), zero);
        let (mut tried, mut cost) = ([zero; 8], zero);
        for (group, planes) in tried.iter_mut().enumerate() {
            let of_group;
            (*planes, of_group) =
                best_planes(simd, batch.group(group), scales, base, step, search.margin);
            cost = add_group_cost(simd, cost, of_group);
        }
        // The first scale stands even if its cost has saturated.
        let to_beat = if position == 0 { simd.splat16(-1) } else { cost };
        let is_better = simd.greater16(least_cost, to_beat);
        least_cost = simd.min16(least_cost, cost);
        nibble = simd.select(is_better, simd.splat16(scale.into()), nibble);
        best_step = simd.select(is_better, scales.step, best_step);
        inverse = simd.select(is_better, scales.inverse, inverse);
        base_planes = simd.select(is_better, base, base_planes);
        for (planes, tried) in planes.iter_mut().zip(tried) {
            *planes = simd.select(is_better, tried, *planes);
        }
    }

    let mut cost_of_zeros = zero;
    for group in 0..8 {
        cost_of_zeros = add_group_cost(simd, cost_of_zeros, batch.group(group).cost_of_zeros);
    }
    let header_cost = simd.splat16((CELL_BITS * step.bit_price) >> CELL_SHIFT);
    let gain = simd.sub16(cost_of_zeros, simd.add_saturating(least_cost, header_cost));
    let is_large = simd.greater16(batch.peak, simd.splat16(LARGEST_ERROR));
    Choice {
        scales: Scales::new(simd, best_step, inverse),
        scale_nibble: nibble,
        base_planes,
        planes,
        gain: simd.select(is_large, simd.splat16(i16::MAX), gain),
    }
}

/// Adds a group's cost to its cell's, which has fewer fractional bits so that the sum fits.
#[inline(always)]
fn add_group_cost<V: VectorOps>(simd: V, sum: I16<V>, cost: I16<V>) -> I16<V> {
    simd.add_saturating(sum, simd.shift_right_unsigned16(cost, CELL_SHIFT))
}

/// Returns a group's planes at one scale, or 0 if dropping the group costs less, and the cost.
#[inline(always)]
fn best_planes<V: VectorOps>(
    simd: V,
    group: Group<'_, V>,
    scales: Scales<V>,
    base_planes: I16<V>,
    step: Step,
    margin: i16,
) -> (I16<V>, I16<V>) {
    let (zero, one) = (simd.zeros(), simd.splat16(1));
    let planes = simd.max16(scales.planes_for(simd, group.peak, margin), base_planes);
    let largest = simd.sub16(power_of_two(simd, planes), one);
    // Each plane takes eight bits, and the signs are charged as eight more: a zero gets its own back.
    let mut cost = simd.mul16(simd.add16(planes, one), simd.splat16(8 * step.bit_price));
    for (&size, &zero_cost) in group.sizes.iter().zip(group.zero_costs) {
        let (_, error) = scales.quantise(simd, size, largest);
        cost = simd.add_saturating(cost, simd.min16(error, zero_cost));
    }
    let is_coded =
        simd.or(simd.greater16(base_planes, zero), simd.greater16(group.cost_of_zeros, cost));
    (simd.select(is_coded, planes, zero), simd.select(is_coded, cost, group.cost_of_zeros))
}

/// Replaces each byte of `indices` by its entry in a table, which is given once for each 16 bytes.
#[inline(always)]
fn look_up<V: VectorOps>(simd: V, table: &[[u8; 16]; 4], indices: I16<V>) -> I16<V> {
    simd.look_up(simd.load(table.as_flattened()), indices.cast()).cast()
}

/// Returns how many bits each number has, for numbers below 4096. Each nibble is looked up by itself.
#[inline(always)]
fn bit_length<V: VectorOps>(simd: V, v: I16<V>) -> I16<V> {
    const LOW: [u8; 16] = [0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4];
    const MIDDLE: [u8; 16] = [0, 5, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8];
    const HIGH: [u8; 16] = [0, 9, 10, 10, 11, 11, 11, 11, 12, 12, 12, 12, 12, 12, 12, 12];
    let nibble = simd.splat16(15);
    let low = look_up(simd, &[LOW; 4], simd.and(v, nibble));
    let middle = look_up(simd, &[MIDDLE; 4], simd.and(simd.shift_right_unsigned16(v, 4), nibble));
    let high = look_up(simd, &[HIGH; 4], simd.shift_right_unsigned16(v, 8));
    simd.max16(simd.max16(low, middle), high)
}

/// Returns `2^exponent`, for exponents below 16.
#[inline(always)]
pub(super) fn power_of_two<V: VectorOps>(simd: V, exponent: I16<V>) -> I16<V> {
    const BYTES: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
    // The low byte looks up the exponent, and the high byte the exponent with its bit 3 flipped.
    let twice = simd.or(exponent, simd.shift_left16(exponent, 8));
    look_up(simd, &[BYTES; 4], simd.xor(twice, simd.splat16(8 << 8)))
}
