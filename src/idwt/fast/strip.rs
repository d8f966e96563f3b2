//! A level's input, eight rows of a band at a time.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::dequant::fast::mask::CELLS_IN_WORD;
use crate::number::{CELL, Number};

/// One vector's width of a strip, row by row: one, two or four cells side by side.
pub(crate) type Stack<N> = [<N as Number>::Stored; CELL];

/// One row of cells of a band.
pub(crate) struct Strip<N: Number> {
    pub(crate) stacks: Vec<Stack<N>>,
    /// A bit for each cell, set if the cell is coded. A stack with no coded cell counts as zeros,
    /// whatever its memory holds.
    pub(crate) coded: Vec<u64>,
}

impl<N: Number> Strip<N> {
    /// Makes a strip of `len` stacks, all marked as coded.
    pub(super) fn new(len: usize) -> Self {
        let words = (len * N::LANES / CELL).div_ceil(CELLS_IN_WORD);
        Self { stacks: vec![Zeroable::zeroed(); len], coded: vec![u64::MAX; words] }
    }
}

/// The rows of the bands that a level needs next.
pub(crate) struct Request {
    /// Which strip, counted from the top.
    pub(crate) strip: usize,
    /// Which of its rows.
    pub(crate) rows: Range<usize>,
}
