//! Writing block records.

use super::record::{BlockRecord, HEAD, first_word};

/// The most planes that the encoder gives a group. The format allows 18.
pub(crate) const MOST_PLANES: usize = 12;

/// The longest record that the encoder makes.
pub(crate) const LONGEST_WRITTEN_BLOCK: usize = HEAD + 16 * (3 + 8 * MOST_PLANES + 8);

/// An 8x8 cell that is sent, apart from its plane bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CodedCell {
    /// The signs of the magnitudes that are not zero, from bit 0. The other bits are 0.
    pub(crate) signs: u64,
    pub(crate) signs_len: u8,
    /// Its bit in the ballot.
    pub(crate) position: u8,
    /// Decoders take a control word of 0 for a cell of zeros, whatever its planes hold.
    pub(crate) control: u16,
    pub(crate) scale_byte: u8,
}

/// The fields of a block's header that do not follow from its cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockLabel {
    pub(crate) index: usize,
    pub(crate) counter: u8,
    pub(crate) quant_code: u8,
}

impl BlockLabel {
    pub(super) fn of(record: BlockRecord<'_>) -> Self {
        Self { index: record.index(), counter: record.counter(), quant_code: record.quant_code() }
    }
}

/// Appends the record of a block with `cells`, by rising position, and their plane bytes.
pub(crate) fn write_block(
    label: BlockLabel,
    cells: &[CodedCell],
    planes: &[u8],
    output: &mut Vec<u8>,
) {
    let mut head = [0; HEAD + 16 * 3];
    let mut signs = [0; 17 * 8];
    let (mut ballot, mut signs_len, mut pending) = (0, 0, 0);
    let (controls, scales) = head[HEAD..].split_at_mut(2 * cells.len());
    for ((cell, control), scale) in cells.iter().zip(controls.as_chunks_mut().0).zip(scales) {
        ballot |= 1 << cell.position;
        (*control, *scale) = (cell.control.to_le_bytes(), cell.scale_byte);

        let (word, used) = (signs_len / 64, signs_len % 64);
        let joined = u128::from(pending) | u128::from(cell.signs) << used;
        signs[8 * word..][..16].copy_from_slice(&joined.to_le_bytes());
        signs_len += usize::from(cell.signs_len);
        pending = if signs_len / 64 == word { joined as u64 } else { (joined >> 64) as u64 };
    }
    let head_len = HEAD + 3 * cells.len();
    let words = (head_len + planes.len() + signs_len.div_ceil(8)).div_ceil(4);
    let first = first_word(ballot, 4 * words, label.counter);
    let second = u32::from(label.quant_code) | (label.index as u32) << 8;
    head[..HEAD].copy_from_slice(&(u64::from(first) | u64::from(second) << 32).to_le_bytes());
    output.extend_from_slice(&head[..head_len]);
    output.extend_from_slice(planes);
    output.extend_from_slice(&signs[..4 * words - head_len - planes.len()]);
}
