//! An encoded frame in a context, and how the interface cuts it into packets.

use std::mem;

use bitmirror::pyrowave::EncodedFrame;
use bytemuck::{cast_slice, cast_slice_mut};

use crate::result::{OUT_OF_HOST_MEMORY, Result};

const WORD: usize = size_of::<u32>();
const HEADER_BYTES: usize = 8;

/// `pyrowave_packet`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Packet {
    offset: usize,
    size: usize,
}

/// Where a block lies in the bitstream, in words. One that is not sent has a length of 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Place {
    offset: u32,
    len: u32,
}

/// A copy of a frame: its header, then its blocks by rising index.
#[derive(Default)]
pub struct Encoded {
    /// Zeros may follow the frame.
    words: Vec<u32>,
    len: usize,
    budget: usize,
    /// By block index.
    places: Vec<Place>,
}

impl Encoded {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn fill(&mut self, frame: EncodedFrame<'_>, budget: usize) {
        (self.len, self.budget) = (frame.data().len(), budget);
        self.words.clear();
        self.words.resize(self.len / WORD, 0);
        cast_slice_mut(&mut self.words).copy_from_slice(frame.data());

        self.places.clear();
        self.places.resize(frame.header().shape.block_count(), Place::default());
        let is_sent = |index: usize| frame.sent_blocks()[index / 32] >> (index % 32) & 1 == 1;
        let sent = self.places.iter_mut().enumerate().filter(|&(index, _)| is_sent(index));
        let mut offset = (HEADER_BYTES / WORD) as u32;
        for ((_, place), block) in sent.zip(frame.blocks()) {
            *place = Place { offset, len: (block.len() / WORD) as u32 };
            offset += place.len;
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.len]
    }

    pub fn is_sent(&self, index: usize) -> bool {
        self.places[index].len != 0
    }

    /// The packets that carry the header and the blocks below index `end`.
    pub fn packets(&self, end: usize, boundary: usize, mut padding: usize) -> Vec<Packet> {
        let mut packets = Vec::new();
        let mut open = Packet { offset: 0, size: HEADER_BYTES };
        for place in self.places.iter().take(end).filter(|place| place.len != 0) {
            let size = place.len as usize * WORD;
            if padding.saturating_add(open.size + size) > boundary {
                let next = Packet { offset: open.offset + open.size, size: 0 };
                packets.push(mem::replace(&mut open, next));
                padding = 0;
            }
            open.size += size;
        }
        packets.push(open);
        packets
    }

    /// The bitstream and its table. Hosts are promised room for the budget and the table together.
    pub fn mapped(&mut self) -> Result<(&[u32], &[Place])> {
        let words = self.budget.saturating_add(size_of_val(&self.places[..])) / WORD;
        self.words.try_reserve_exact(words - self.words.len()).map_err(|_| OUT_OF_HOST_MEMORY)?;
        self.words.resize(words, 0);
        Ok((&self.words, &self.places))
    }
}
