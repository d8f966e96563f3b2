//! Blocks taken apart into their cells, to compare them and to join the parts of one.
//!
//! A sender that fills its packets exactly may cut a block between cells. The parts are records of
//! one index with disjoint ballots.

use super::block::Block;
use super::record::{BlockRecord, HEAD, LONGEST_CELL};
use super::write::{BlockLabel, CodedCell, write_block};

/// Each coded cell of a block with its plane bytes, indexed by its bit in the ballot.
pub(super) type Cells<'a> = [Option<(CodedCell, &'a [u8])>; 16];

/// The cells of a record, unless they end past its length.
pub(super) fn cells(record: BlockRecord<'_>) -> Option<Cells<'_>> {
    let block = Block::at(record.bytes(), 0).ok()?;
    let (mut planes, signs) = block.body.split_at_checked(block.planes_len())?;
    let mut signs = signs.iter().flat_map(|byte| (0..8).map(move |bit| u64::from(byte >> bit & 1)));
    let mut cells = [None; 16];
    let positions = (0..16).filter(|bit| record.ballot() >> bit & 1 == 1);
    for (position, cell) in positions.zip(block.cells()) {
        let planes = planes.split_off(..cell.planes_len())?;
        let signs_len = cell.count_signs(planes) as u8;
        let signs = (0..signs_len).try_fold(0, |all, bit| Some(all | signs.next()? << bit))?;
        let (control, scale_byte) = (cell.control, cell.scale_byte);
        let coded = CodedCell { signs, signs_len, position, control, scale_byte };
        cells[usize::from(position)] = Some((coded, planes));
    }
    Some(cells)
}

/// How many whole words of padding a record ends with, unless it is malformed.
pub(crate) fn spare_words(record: BlockRecord<'_>) -> Option<usize> {
    let bits_of =
        |(cell, planes): (CodedCell, &[u8])| 8 * (3 + planes.len()) + usize::from(cell.signs_len);
    let bits: usize = cells(record)?.into_iter().flatten().map(bits_of).sum();
    Some((record.len() - HEAD) / 4 - bits.div_ceil(32))
}

/// Whether each record has cells, and none that the other has.
pub(crate) fn are_disjoint(first: BlockRecord<'_>, second: BlockRecord<'_>) -> bool {
    first.ballot() != 0 && second.ballot() != 0 && first.ballot() & second.ballot() == 0
}

/// Whether `whole` has every cell of `part`, with the same coefficients.
pub(crate) fn contains(whole: BlockRecord<'_>, part: BlockRecord<'_>) -> bool {
    whole.quant_code() == part.quant_code()
        && part.ballot() & !whole.ballot() == 0
        && cells(whole).zip(cells(part)).is_some_and(|(whole, part)| {
            whole.iter().zip(&part).all(|(whole, part)| part.is_none() || whole == part)
        })
}

/// Replaces `joined` by one record with the cells of two sound, disjoint parts of one quantiser.
pub(crate) fn join(first: BlockRecord<'_>, second: BlockRecord<'_>, joined: &mut Vec<u8>) {
    let [of_first, of_second] = [first, second].map(|part| cells(part).unwrap_or_default());
    let (mut coded, mut coded_len) = ([CodedCell::default(); 16], 0);
    let (mut planes, mut planes_len) = ([0; 16 * LONGEST_CELL], 0);
    for (cell, bytes) in (0..16).filter_map(|position| of_first[position].or(of_second[position])) {
        coded[coded_len] = cell;
        planes[planes_len..][..bytes.len()].copy_from_slice(bytes);
        (coded_len, planes_len) = (coded_len + 1, planes_len + bytes.len());
    }
    joined.clear();
    write_block(BlockLabel::of(first), &coded[..coded_len], &planes[..planes_len], joined);
}
