//! Moonlight's records: with padding between them, and zeros where a payload was lost.
//!
//! A lost payload can take the start of a record with it. The bytes after the hole are then searched
//! for the next record, word by word.

use std::ops::Range;

use super::input::{Input, Stop, ends_inside};
use crate::bitstream::parts::spare_words;
use crate::bitstream::record::{BlockRecord, Claim, FrameHeader, HEAD, Record};

/// The first word of a padding record.
pub(crate) const PADDING: [u8; 4] = [0xff; 4];

/// The most words of padding that a block may have to be recognised after a hole. Upstream's encoder leaves up to 32.
const MOST_SPARE_WORDS: usize = 64;

/// What a transport knows of the bytes that it could not deliver. Both lists rise.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Holes<'a> {
    pub(crate) lost: &'a [Range<usize>],
    /// Offsets at which a record is known to begin.
    pub(crate) record_starts: &'a [usize],
}

impl Holes<'_> {
    /// The end of the first hole among the `len` bytes at `at`.
    pub(crate) fn end_of_first(self, at: u64, len: usize) -> Option<u64> {
        let next = self.lost.get(self.lost.partition_point(|hole| hole.end as u64 <= at))?;
        ((next.start as u64) < at + len as u64).then_some(next.end as u64)
    }

    /// The first known start of a record from `at` on.
    fn next_start(self, at: u64) -> Option<u64> {
        let passed = self.record_starts.partition_point(|&start| (start as u64) < at);
        self.record_starts.get(passed).map(|&start| start as u64)
    }
}

/// The state of a walk over such records.
#[derive(Debug, Default)]
pub(super) struct PaddedRecords {
    header: Option<FrameHeader>,
    /// Whether the position may be in the middle of a record.
    has_lost_sync: bool,
    /// Whether the records may be in counted packets, each after its size.
    has_sizes: bool,
    /// The padding record that is being passed over.
    padding: Option<Range<u64>>,
}

impl PaddedRecords {
    /// A walk over counted packets, whose count and sizes may be among what was lost.
    pub(super) fn among_sizes() -> Self {
        Self { has_lost_sync: true, has_sizes: true, ..Self::default() }
    }

    /// Hands over each record that no hole touches.
    pub(super) fn walk(
        &mut self,
        input: &mut Input<'_>,
        holes: Holes<'_>,
        deliver: &mut impl FnMut(u64, &[u8]),
    ) -> Result<(), Stop> {
        loop {
            if let Some(padding) = self.padding.clone() {
                if !input.skip_to(padding.end)? {
                    return Err(ends_inside("a padding record").offset_by(padding.start).into());
                }
                self.padding = None;
            }
            let (at, head) = (input.position(), input.peek(HEAD)?);
            self.has_lost_sync &= holes.next_start(at) != Some(at);
            if head.is_empty() {
                return Ok(());
            } else if let Some(end) = holes.end_of_first(at, 4) {
                self.has_lost_sync = true;
                input.skip_to(end.saturating_add(3) & !3)?;
            } else if head.iter().take(4).all(|&byte| byte == 0) {
                self.has_lost_sync = true;
                input.consume(head.len().min(4));
            } else if self.is_size(head)
                || self.has_lost_sync && !self.begins_record(input, holes)?
            {
                input.consume(head.len().min(4));
            } else if let Some(words) = head.strip_prefix(&PADDING) {
                let words = words.first_chunk().map_or(0, |&words| u32::from_le_bytes(words));
                let words = if holes.end_of_first(at, HEAD).is_some() { 0 } else { words };
                self.padding = Some(at..at + HEAD as u64 + 4 * u64::from(words));
            } else {
                self.take_record(input, holes, deliver)?;
            }
        }
    }

    /// Whether this is the size of a packet, in either byte order. As a block it would have no length,
    /// or no cells.
    fn is_size(&self, head: &[u8]) -> bool {
        self.has_sizes && matches!(head, [_, _, 0, 0, ..] | [0, 0, ..])
    }

    fn take_record(
        &mut self,
        input: &mut Input<'_>,
        holes: Holes<'_>,
        deliver: &mut impl FnMut(u64, &[u8]),
    ) -> Result<(), Stop> {
        let (at, len) = (input.position(), input.record_len(u64::MAX)?);
        let ahead = input.peek(len + 4)?;
        self.has_lost_sync = false;
        if holes.end_of_first(at, len).is_some() {
            input.consume(len.min(ahead.len()));
            return Ok(());
        }
        match Record::first(ahead).map_err(|fault| fault.offset_by(at))? {
            Record::Block(block) if holes.lost.is_empty() && runs_into_zeros(block) => {}
            record => {
                if let Record::Header(header) = record {
                    self.header.get_or_insert(header);
                }
                deliver(at, &ahead[..len]);
            }
        }
        input.consume(len);
        Ok(())
    }

    /// Whether the bytes here are a record of this frame, and not the inside of another.
    fn begins_record(&self, input: &mut Input<'_>, holes: Holes<'_>) -> Result<bool, Stop> {
        let (at, head) = (input.position(), input.peek(HEAD)?);
        let Some(claim) = Claim::of(head) else { return Ok(false) };
        if claim.is_header {
            let header = FrameHeader::peek(head).ok().flatten();
            // In a frame of counted packets, the header follows a preamble and the first size.
            return Ok(header.is_some() && (header == self.header || at <= 12));
        }
        let is_of_frame = |counter| self.header.is_none_or(|header| header.counter == counter);
        let crosses_a_start = holes.next_start(at + 1).is_some_and(|s| s < at + claim.len as u64);
        if !is_of_frame(claim.counter) || crosses_a_start {
            return Ok(false);
        }
        let ahead = input.peek(claim.len + HEAD)?;
        let Some(block) = BlockRecord::at(ahead, 0) else { return Ok(false) };
        // No layout has 2^20 blocks.
        let blocks = self.header.map_or(1 << 20, |header| header.shape.block_count());
        if block.index() >= blocks || block.ballot() == 0 {
            return Ok(false);
        }
        // By chance, data hardly ever fills its length exactly or is followed by a record of the
        // frame. It takes one of the two, and nothing that speaks against it.
        let after = &ahead[claim.len..];
        let is_unknown = after.len() < HEAD
            || after.starts_with(&[0; 4])
            || self.is_size(after)
            || holes.end_of_first(at + claim.len as u64, HEAD).is_some();
        let is_followed = after.first_chunk().zip(Claim::of(after)).is_some_and(|(head, next)| {
            let is_block = !next.is_header && next.counter == claim.counter && next.len > HEAD;
            let is_header = FrameHeader::peek(head).is_ok_and(|h| h.is_some() && h == self.header);
            head.starts_with(&PADDING) || is_header || is_block && Claim::index(head) < blocks
        });
        Ok(match spare_words(block) {
            Some(0) => is_followed || is_unknown,
            // Zeros among the planes read as index 0.
            Some(1..=MOST_SPARE_WORDS) => is_followed && block.index() != 0,
            _ => false,
        })
    }
}

/// Whether a hole that nobody named seems to have taken the end of this block. Planes that have become
/// zeros need fewer signs, so such a block is sound, but longer than it need be. Zeros that stay inside
/// a block prove nothing: upstream's encoder writes runs of over a thousand.
fn runs_into_zeros(block: BlockRecord<'_>) -> bool {
    let (body, after) = block.onward()[HEAD..].split_at(block.len() - HEAD);
    after.starts_with(&[0; 4])
        && body.ends_with(&[0; 4])
        && (body.ends_with(&[0; 8]) || spare_words(block).is_some_and(|spare| spare > 0))
}
