//! Blocks taken apart into their cells, to compare them and to join the parts of one.
//!
//! A sender that fills its packets exactly may cut a block between cells. The parts are records of
//! one index with disjoint ballots.

use super::block::Block;
use super::record::{BlockRecord, HEAD, first_word};

/// Everything that a record holds of one cell.
#[derive(Clone, Copy, PartialEq, Eq)]
struct CodedCell<'a> {
    control: u16,
    scale_byte: u8,
    planes: &'a [u8],
    /// From the low bit.
    signs: u64,
    sign_count: usize,
}

/// By their bit in the ballot.
type Cells<'a> = [Option<CodedCell<'a>>; 16];

/// The cells of a record, unless they end past its length.
fn cells(record: BlockRecord<'_>) -> Option<Cells<'_>> {
    let block = Block::at(record.bytes(), 0).ok()?;
    let (mut planes, signs) = block.body.split_at_checked(block.planes_len())?;
    let mut signs = signs.iter().flat_map(|byte| (0..8).map(move |bit| u64::from(byte >> bit & 1)));
    let mut cells = [None; 16];
    let places = (0..16).filter(|bit| record.ballot() >> bit & 1 == 1);
    for (place, cell) in places.zip(block.cells()) {
        let planes = planes.split_off(..cell.planes_len())?;
        let mut bytes = planes.iter();
        let non_zero = |group| bytes.by_ref().take(cell.planes(group)).fold(0, |any, p| any | p);
        let groups = if cell.control == 0 { 0..0 } else { 0..8 };
        let sign_count = groups.map(non_zero).map(u8::count_ones).sum::<u32>() as usize;
        let signs = (0..sign_count).try_fold(0, |all, bit| Some(all | signs.next()? << bit))?;
        let (control, scale_byte) = (cell.control, cell.scale_byte);
        cells[place] = Some(CodedCell { control, scale_byte, planes, signs, sign_count });
    }
    Some(cells)
}

/// The length of the shortest record of these cells.
fn len_of(cells: &Cells<'_>) -> usize {
    let bits = cells.iter().flatten().map(|cell| 8 * (3 + cell.planes.len()) + cell.sign_count);
    HEAD + 4 * bits.sum::<usize>().div_ceil(32)
}

/// How many whole words of padding a record ends with, unless it is malformed.
pub(crate) fn spare_words(record: BlockRecord<'_>) -> Option<usize> {
    Some((record.len() - len_of(&cells(record)?)) / 4)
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
    let all: Cells<'_> = std::array::from_fn(|place| of_first[place].or(of_second[place]));
    let (cells, len) = (|| all.iter().flatten(), len_of(&all));
    joined.clear();
    joined.extend(first_word(first.ballot() | second.ballot(), len, first.counter()).to_le_bytes());
    joined.extend(&first.bytes()[4..HEAD]);
    joined.extend(cells().flat_map(|cell| cell.control.to_le_bytes()));
    joined.extend(cells().map(|cell| cell.scale_byte));
    joined.extend(cells().flat_map(|cell| cell.planes));
    let signs_at = joined.len();
    joined.resize(len, 0);
    let signs = cells().flat_map(|cell| (0..cell.sign_count).map(|bit| cell.signs >> bit & 1));
    for (bit, sign) in signs.enumerate() {
        joined[signs_at + bit / 8] |= (sign as u8) << (bit % 8);
    }
}
