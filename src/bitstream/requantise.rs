//! Making a block record shorter by quantising its coefficients again, with a larger step.
//!
//! It needs only the record, so it works on the frames of any encoder.

use super::block::{Cell, quantiser};
use super::parts::{self, Cells};
use super::record::{BlockRecord, LONGEST_CELL};
use super::write::{BlockLabel, CodedCell, write_block};

/// XOR with this turns a quantiser code into a rank that grows with the step, eight to a doubling.
const CODE_TO_RANK: u8 = 0xf8;

/// Doubling the step saves a cell a plane in each of its eight groups, and some of its signs.
const BYTES_A_DOUBLING: usize = 12;

/// The coefficients of one cell, in the order of the bitstream.
#[derive(Clone, Copy, Default)]
struct UnpackedCell {
    /// Its bit in the ballot.
    position: u8,
    /// The top half of its scale byte.
    scale: u8,
    magnitudes: [[u32; 8]; 8],
    /// Bit `8 * group + i` is set where that coefficient is negative.
    negatives: u64,
}

/// Appends `record` in at most `limit` bytes, and returns whether that was possible without losing
/// all of its coefficients. The record must have passed [`check`](super::block::check).
pub(crate) fn requantise(record: BlockRecord<'_>, limit: usize, output: &mut Vec<u8>) -> bool {
    let Some(coded) = parts::cells(record) else { return false };
    let (cells, start) = (unpack(&coded), output.len());
    let cells = &cells[..record.ballot().count_ones() as usize];
    // The first try keeps the step, and so only takes the padding off.
    let mut rank = usize::from(record.quant_code() ^ CODE_TO_RANK);
    while let Ok(quant_code) = u8::try_from(rank).map(|rank| rank ^ CODE_TO_RANK) {
        let ratio = f64::from(quantiser(record.quant_code())) / f64::from(quantiser(quant_code));
        let label = BlockLabel { quant_code, ..BlockLabel::of(record) };
        let kept_cells = write_scaled(label, cells, ratio, output);
        let excess = (output.len() - start).saturating_sub(limit);
        // A block that had no coefficient to begin with has lost none.
        if excess == 0 && (kept_cells > 0 || ratio == 1.0) {
            return true;
        }
        output.truncate(start);
        if kept_cells == 0 {
            break;
        }
        rank += (8 * excess / (BYTES_A_DOUBLING * kept_cells)).clamp(1, 8);
    }
    false
}

fn unpack(coded: &Cells<'_>) -> [UnpackedCell; 16] {
    let mut cells = [UnpackedCell::default(); 16];
    for (cell, &(coded, planes)) in cells.iter_mut().zip(coded.iter().flatten()) {
        let tables = Cell { control: coded.control, scale_byte: coded.scale_byte };
        let mut planes = planes.iter();
        (cell.position, cell.scale) = (coded.position, coded.scale_byte >> 4);
        for (group, magnitudes) in cell.magnitudes.iter_mut().enumerate() {
            for plane in planes.by_ref().take(tables.planes(group)) {
                for (i, magnitude) in magnitudes.iter_mut().enumerate() {
                    *magnitude = *magnitude << 1 | u32::from(plane >> i & 1);
                }
            }
        }
        if tables.control == 0 {
            cell.magnitudes = [[0; 8]; 8];
        }
        let non_zero = (0..64).filter(|&i| cell.magnitudes.as_flattened()[i] != 0);
        cell.negatives = non_zero.enumerate().map(|(bit, i)| (coded.signs >> bit & 1) << i).sum();
    }
    cells
}

/// Appends a record of `cells` with their values times `ratio`. Returns how many are not all zeros.
fn write_scaled(
    label: BlockLabel,
    cells: &[UnpackedCell],
    ratio: f64,
    output: &mut Vec<u8>,
) -> usize {
    // Magnitude `m` stands for `m + 0.5` steps, so 1 is nearer than 0 from 0.75 steps on.
    let scaled = |magnitude: u32| {
        let steps = (f64::from(magnitude) + 0.5) * ratio;
        (steps as u32).max(u32::from(steps >= 0.75))
    };
    let (mut coded, mut coded_len) = ([CodedCell::default(); 16], 0);
    let (mut planes, mut planes_len) = ([0; 16 * LONGEST_CELL], 0);
    for cell in cells {
        let groups = cell.magnitudes.map(|group| group.map(scaled));
        let needed =
            groups.map(|group| 32 - group.iter().fold(0, |all, m| all | m).leading_zeros());
        let Some(most @ 1..) = needed.into_iter().max() else { continue };
        // A control word can add three planes at most.
        let base = most.saturating_sub(3);
        let tables = &mut coded[coded_len];
        (tables.position, tables.scale_byte) = (cell.position, cell.scale << 4 | base as u8);
        coded_len += 1;
        for (group, magnitudes) in groups.iter().enumerate() {
            let group_planes = needed[group].max(base);
            tables.control |= ((group_planes - base) as u16) << (2 * group);
            for plane in (0..group_planes).rev() {
                let bits = (0..8).map(|i| (magnitudes[i] >> plane & 1) << i);
                planes[planes_len] = bits.sum::<u32>() as u8;
                planes_len += 1;
            }
            for i in (0..8).filter(|&i| magnitudes[i] != 0) {
                tables.signs |= (cell.negatives >> (8 * group + i) & 1) << tables.signs_len;
                tables.signs_len += 1;
            }
        }
    }
    write_block(label, &coded[..coded_len], &planes[..planes_len], output);
    coded_len
}
