//! What is remembered of the last frame with each counter, to tell its copies from a new frame.

use super::pending::PendingFrame;
use crate::bitstream::record::{BlockRecord, FrameHeader, Record};

/// How many of a frame's first blocks are remembered. Those are the coarsest, and in a picture of up to
/// 4K they cover all of it, so nearly any change shows in them.
const DIGESTS: usize = 16;

/// What became of the last frame that had a given counter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum CounterUse {
    /// The stream has not reached this counter yet.
    #[default]
    Unknown,
    /// A later frame began before anything of this one came.
    Skipped,
    /// Records of the frame arrived.
    Seen,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    last_use: CounterUse,
    header: Option<FrameHeader>,
    /// The ballot and a hash of each block that came.
    digests: [Option<(u16, u32)>; DIGESTS],
}

/// One entry for each of the eight counters.
#[derive(Debug, Default)]
pub(super) struct CounterHistory([Entry; 8]);

impl CounterHistory {
    pub(super) fn last_use(&self, counter: u8) -> CounterUse {
        self.0[usize::from(counter & 7)].last_use
    }

    pub(super) fn skip(&mut self, counter: u8) {
        self.0[usize::from(counter & 7)] =
            Entry { last_use: CounterUse::Skipped, ..Entry::default() };
    }

    pub(super) fn remember(&mut self, frame: &PendingFrame) {
        // The hash of a joined block would match none of its parts.
        let block = |index| frame.store.block(index).filter(|_| !frame.store.has_joined());
        let digests = std::array::from_fn(|index| block(index).map(digest));
        let entry = Entry { last_use: CounterUse::Seen, header: frame.header(), digests };
        self.0[usize::from(frame.progress.counter)] = entry;
    }

    /// Whether `record` cannot be of the last frame that had its counter.
    pub(super) fn contradicts(&self, record: Record<'_>) -> bool {
        let entry = &self.0[usize::from(record.counter())];
        match record {
            Record::Header(header) => entry.header.is_some_and(|seen| seen != header),
            Record::Block(block) => {
                let seen = entry.digests.get(block.index()).copied().flatten();
                seen.is_some_and(|seen| seen != digest(block))
            }
        }
    }
}

/// A block's ballot, and a hash of its words after the first. The first is left out because it has the
/// counter.
fn digest(block: BlockRecord<'_>) -> (u16, u32) {
    let words = block.bytes().as_chunks::<4>().0[1..].iter().map(|&word| u32::from_le_bytes(word));
    let mix = |hash: u32, word: u32| (hash.rotate_left(5) ^ word).wrapping_mul(0x0100_0193);
    (block.ballot(), words.fold(0x811c_9dc5, mix))
}
