//! The quantiser's output: the cells that are worth sending, before they are joined into records.

use crate::bitstream::write::{CodedCell, MOST_PLANES};
use crate::pyrowave::encode::dwt::RUN;

/// The largest absolute coefficient of each cell of a block, in the order of the ballot.
pub(crate) type Peaks = [i16; 16];

pub(super) const MOST_CELLS: usize = 16 * RUN;

/// The cells of a run that are worth sending, in the order of the bitstream.
pub(crate) struct CodedRun {
    pub(super) cells: [CodedCell; MOST_CELLS],
    pub(super) cells_len: usize,
    /// The plane bytes of those cells, and room for whole stores at their end.
    pub(super) planes: [u8; MOST_CELLS * 8 * MOST_PLANES + 64],
    pub(super) planes_len: usize,
    /// For each block, how much of `cells` and `planes` is its own.
    pub(super) totals: [Totals; RUN],
}

/// The sums over the coded cells of one block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub(super) cells: usize,
    pub(super) planes_len: usize,
    pub(super) gain: i32,
}

/// The coded cells of one block.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct CodedBlock<'a> {
    pub(crate) cells: &'a [CodedCell],
    pub(crate) planes: &'a [u8],
    /// How much less the cells cost than leaving them at zero would: see [`Step::pays_for`](super::Step::pays_for).
    pub(crate) gain: i32,
}

impl CodedRun {
    pub(crate) fn new() -> Self {
        Self {
            cells: [CodedCell::default(); _],
            cells_len: 0,
            planes: [0; _],
            planes_len: 0,
            totals: [Totals::default(); _],
        }
    }

    pub(super) fn clear(&mut self) {
        (self.cells_len, self.planes_len, self.totals) = (0, 0, [Totals::default(); _]);
    }

    /// Adds a cell of `block`, whose `planes_len` plane bytes are already in place.
    #[inline(always)]
    pub(super) fn push(&mut self, block: usize, cell: CodedCell, planes_len: usize, gain: i16) {
        self.cells[self.cells_len] = cell;
        self.cells_len += 1;
        self.planes_len += planes_len;
        let totals = &mut self.totals[block];
        totals.cells += 1;
        totals.planes_len += planes_len;
        totals.gain += i32::from(gain);
    }

    /// All [`RUN`] blocks. Those that were not coded are empty.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = CodedBlock<'_>> {
        let (mut cells, mut planes) = (&self.cells[..], &self.planes[..]);
        self.totals.iter().filter_map(move |totals| {
            Some(CodedBlock {
                cells: cells.split_off(..totals.cells)?,
                planes: planes.split_off(..totals.planes_len)?,
                gain: totals.gain,
            })
        })
    }
}
