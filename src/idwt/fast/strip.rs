//! A level's input, eight rows of a band at a time.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::dequant::BLOCK;
use crate::number::{CELL, Number};

/// One vector's width of a strip, row by row: one, two or four cells side by side.
pub(crate) type Stack<N> = [<N as Number>::Stored; CELL];

/// One row of cells of a band.
pub(crate) struct Strip<N: Number> {
    pub(crate) stacks: Vec<Stack<N>>,
    /// For each block, a bit for each of its cells. A stack without one counts as zeros, whatever
    /// it holds.
    pub(crate) coded: Vec<u8>,
}

impl<N: Number> Strip<N> {
    /// With `len` stacks, which make whole blocks, and all of them coded.
    pub(super) fn new(len: usize) -> Self {
        Self { stacks: vec![Zeroable::zeroed(); len], coded: vec![0xf; len * N::LANES / BLOCK] }
    }

    /// Looks up the first `len` stacks.
    #[inline(always)]
    pub(super) fn first<'a>(&'a self, len: usize) -> impl Fn(usize) -> Option<&'a Stack<N>> {
        let (stacks, coded) = (&self.stacks[..len], &self.coded[..]);
        move |column| {
            let (left, cells) = (column * N::LANES, (1 << (N::LANES / CELL)) - 1);
            (coded[left / BLOCK] >> (left % BLOCK / CELL) & cells != 0).then_some(&stacks[column])
        }
    }
}

/// The rows of the bands that a level needs next.
pub(crate) struct Request {
    /// Which strip, counted from the top.
    pub(crate) strip: usize,
    /// Which of its rows.
    pub(crate) rows: Range<usize>,
}
