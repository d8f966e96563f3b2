//! The definition of the quantiser, one coefficient at a time.

use std::array::from_fn;

use super::coded::{CodedRun, Peaks};
use super::step::{CELL_BITS, CELL_SHIFT, LARGEST_ERROR, Scale, Search, Step};
use crate::bitstream::write::CodedCell;
use crate::pyrowave::encode::dwt::Coefficients;
use crate::pyrowave::encode::run::BlockSet;

/// The eight groups of a cell, each with its eight coefficients in the order of the bitstream.
type Cell = [[i16; 8]; 8];

fn cell_of(run: &Coefficients, block: usize, position: usize) -> Cell {
    let (left, top) = (32 * block + 8 * (position % 4), 8 * (position / 4));
    from_fn(|group| {
        from_fn(|i| run.rows[top + 2 * (group % 4) + i % 2].0[left + 4 * (group / 4) + i / 2])
    })
}

fn peak(values: &[i16]) -> i16 {
    values.iter().fold(0, |peak, value| value.abs().max(peak))
}

pub(super) fn peaks(run: &Coefficients, peaks: &mut [Peaks]) {
    for (block, peaks) in peaks.iter_mut().enumerate() {
        *peaks = from_fn(|position| peak(cell_of(run, block, position).as_flattened()));
    }
}

pub(super) fn run(
    run: &Coefficients,
    peaks: &[Peaks],
    blocks: BlockSet,
    step: Step,
    search: &Search,
    coded: &mut CodedRun,
) {
    for block in blocks.iter() {
        for (position, &stored_peak) in peaks[block].iter().enumerate() {
            if i32::from(stored_peak) < step.least_peak(search) {
                continue;
            }
            let cell = cell_of(run, block, position);
            let sizes = cell.map(|group| {
                group.map(|value| value.abs() * step.whole + times(value.abs(), step.fraction))
            });
            let choices = search.scales.iter().map(|&scale| choose(&sizes, scale, step, search));
            let Some(best) = choices.min_by_key(|choice| choice.cost) else { continue };
            let header_cost = (CELL_BITS * step.bit_price) >> CELL_SHIFT;
            let gain = if peak(sizes.as_flattened()) > LARGEST_ERROR {
                i16::MAX
            } else {
                cell_cost(sizes.map(|group| cost_of_zeros(&group)))
                    - best.cost.saturating_add(header_cost)
            };
            if gain > 0 {
                let (cell, planes) = code(&cell, &sizes, position, &best, step);
                coded.planes[coded.planes_len..][..planes.len()].copy_from_slice(&planes);
                coded.push(block, cell, planes.len(), gain);
            }
        }
    }
}

/// A way to code a cell.
struct Choice {
    scale: u8,
    base_planes: i16,
    planes: [i16; 8],
    cost: i16,
}

/// Codes or drops each group at one scale, whichever costs less.
fn choose(sizes: &Cell, scale: u8, step: Step, search: &Search) -> Choice {
    let scaling = Scale::ALL[usize::from(scale)];
    let needed = |group: &[i16]| {
        times(peak(group) - search.margin, scaling.inverse).max(1).ilog2() as i16 + 1
    };
    // A control word can add three planes at most.
    let base_planes = (needed(sizes.as_flattened()) - 3).max(0);
    let groups = sizes.map(|group| {
        let planes = needed(&group).max(base_planes);
        let costs = group.map(|size| quantise(size, scaling, planes, step).1);
        let cost = costs.into_iter().fold((8 * planes + 8) * step.bit_price, i16::saturating_add);
        let of_zeros = cost_of_zeros(&group);
        if base_planes == 0 && of_zeros <= cost { (0, of_zeros) } else { (planes, cost) }
    });
    let cost = cell_cost(groups.map(|(_, cost)| cost));
    Choice { scale, base_planes, planes: groups.map(|(planes, _)| planes), cost }
}

/// The magnitude for a coefficient, and its squared error. Every coefficient has been charged for a
/// sign, so a zero gets that back.
fn quantise(size: i16, scale: Scale, planes: i16, step: Step) -> (i16, i16) {
    let above_half = size - scale.step / 2;
    let magnitude = times(above_half, scale.inverse).max(1).min((1 << planes) - 1);
    let error = above_half - magnitude * scale.step;
    let zero_cost = cost_of_zero(size) - step.bit_price;
    if error * error < zero_cost { (magnitude, error * error) } else { (0, zero_cost) }
}

fn cost_of_zero(size: i16) -> i16 {
    size.min(LARGEST_ERROR).pow(2)
}

fn cost_of_zeros(group: &[i16; 8]) -> i16 {
    group.iter().fold(0, |sum, &size| sum.saturating_add(cost_of_zero(size)))
}

fn cell_cost(of_groups: [i16; 8]) -> i16 {
    of_groups.into_iter().fold(0, |sum, cost| sum.saturating_add(cost >> CELL_SHIFT))
}

/// A cell's tables and signs, and its plane bytes.
fn code(
    cell: &Cell,
    sizes: &Cell,
    position: usize,
    choice: &Choice,
    step: Step,
) -> (CodedCell, Vec<u8>) {
    let scale_byte = choice.scale << 4 | choice.base_planes as u8;
    let mut coded = CodedCell { position: position as u8, scale_byte, ..CodedCell::default() };
    let mut bytes = Vec::new();
    for (group, planes) in choice.planes.into_iter().enumerate() {
        coded.control |= ((planes - choice.base_planes) as u16) << (2 * group);
        let scale = Scale::ALL[usize::from(choice.scale)];
        let magnitudes = sizes[group].map(|size| match planes {
            0 => 0,
            _ => quantise(size, scale, planes, step).0,
        });
        for plane in (0..planes).rev() {
            bytes.push((0..8).map(|i| (magnitudes[i] >> plane & 1) << i).sum::<i16>() as u8);
        }
        for i in (0..8).filter(|&i| magnitudes[i] != 0) {
            coded.signs |= u64::from(cell[group][i] < 0) << coded.signs_len;
            coded.signs_len += 1;
        }
    }
    (coded, bytes)
}

fn times(value: i16, weight: i16) -> i16 {
    ((i32::from(value) * i32::from(weight) + (1 << 14)) >> 15) as i16
}
