//! Cutting a frame into packets that are never longer than asked.
//!
//! A packet holds whole records. The format lets a block travel in parts, but PyroWave's own decoder
//! takes the second part for a repeat and ignores it. So a block that is longer than a packet is
//! quantised again, more coarsely, which every decoder reads.

use std::mem;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::bitstream::block;
use crate::bitstream::layout::LEVELS;
use crate::bitstream::record::{BlockRecord, HEAD, Record, records};
use crate::bitstream::requantise::requantise;
use crate::pyrowave::FrameHeader;
use crate::{Error, Result};

/// Every block can be made to fit this many bytes. A flat block of the coarsest band takes 312 even
/// with one plane.
pub(super) const LEAST_SAFE_PACKET: usize = 512;

/// Cuts frames that are already encoded, by any encoder, into packets.
///
/// A block that is longer than a packet is quantised more coarsely until it fits. All other records
/// keep their bytes and their order. The frame of an [`Encoder`](crate::pyrowave::Encoder) does the
/// same with its own [`try_packets`](crate::pyrowave::EncodedFrame::try_packets).
///
/// ```
/// use bitmirror::pyrowave::{Options, Packetizer, Reader};
///
/// let file = std::fs::File::open("samples/photo-1080p.pwv1")?;
/// let mut reader = Reader::new(file, Options::default())?;
/// let mut packetizer = Packetizer::new();
/// while let Some(frame) = reader.next_frame()? {
///     let mut bytes = frame.header().to_bytes().to_vec();
///     frame.blocks().for_each(|block| bytes.extend(block));
///     assert!(packetizer.packets(&bytes, 1200)?.all(|packet| packet.len() <= 1200));
/// }
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Packetizer {
    /// The last frame that had a long block, with that block shortened.
    shortened: Vec<u8>,
}

impl Packetizer {
    /// Makes a packetizer. It allocates only once a frame has a block that is too long.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cuts one whole frame between its records, into packets of at most `packet_bytes`.
    ///
    /// # Errors
    /// A record is malformed, or the size cannot be met without ruining the picture. 512 bytes and
    /// more can be met for the frame of any real picture, so only a smaller size gives
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument).
    pub fn packets<'a>(
        &'a mut self,
        frame: &'a [u8],
        packet_bytes: usize,
    ) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>> {
        if records_fit(frame, packet_bytes)? {
            return Ok(cut(frame, packet_bytes));
        }
        shorten_blocks(frame, packet_bytes, &mut self.shortened)?;
        Ok(cut(&self.shortened, packet_bytes))
    }
}

/// Copies of one frame with its long blocks shortened, one for each packet size that needed it.
///
/// Packets borrow from a copy while another size may be asked for, so the list only grows until
/// the next frame [clears](Self::clear) it.
#[derive(Debug, Default)]
pub(super) struct ShortenedCopies {
    /// A packet size, and the frame for it.
    first: OnceLock<(usize, Vec<u8>)>,
    /// The memory for `first`, while that is not set.
    unused: Mutex<Vec<u8>>,
    others: OnceLock<Box<Self>>,
}

impl ShortenedCopies {
    /// The first copy of each frame will not allocate, if the frame has at most `frame_bytes`.
    pub(super) fn with_capacity(frame_bytes: usize) -> Self {
        let unused = Mutex::new(Vec::with_capacity(frame_bytes));
        Self { first: OnceLock::new(), unused, others: OnceLock::new() }
    }

    pub(super) fn clear(&mut self) {
        if let Some((_, bytes)) = self.first.take() {
            self.unused = Mutex::new(bytes);
        }
        // A loop, since dropping a long list by recursion could overflow the stack.
        let mut others = self.others.take();
        while let Some(mut copies) = others {
            others = copies.others.take();
        }
    }

    /// `frame` itself if its records fit `packet_bytes`, or else a copy in which they do.
    pub(super) fn fitting<'a>(&'a self, frame: &'a [u8], packet_bytes: usize) -> Result<&'a [u8]> {
        if records_fit(frame, packet_bytes)? {
            return Ok(frame);
        }
        let mut copies = self;
        loop {
            let mut unused = copies.unused.lock().unwrap_or_else(PoisonError::into_inner);
            if copies.first.get().is_none() {
                shorten_blocks(frame, packet_bytes, &mut unused)?;
            }
            match copies.first.get_or_init(|| (packet_bytes, mem::take(&mut unused))) {
                (size, bytes) if *size == packet_bytes => return Ok(bytes),
                _ => copies = copies.others.get_or_init(Box::default),
            }
        }
    }
}

impl Drop for ShortenedCopies {
    fn drop(&mut self) {
        self.clear();
    }
}

fn records_fit(frame: &[u8], packet_bytes: usize) -> Result<bool> {
    if packet_bytes < HEAD {
        return Err(Error::argument(format!(
            "a packet of {packet_bytes} bytes cannot hold a frame's header, which takes {HEAD}"
        )));
    }
    records(frame).try_fold(true, |fit, record| Ok(record?.1.len() <= packet_bytes && fit))
}

/// Replaces `output` by `frame`, with every block that is longer than `packet_bytes` shortened.
fn shorten_blocks(frame: &[u8], packet_bytes: usize, output: &mut Vec<u8>) -> Result<()> {
    let shape = FrameHeader::peek_within(frame, u64::MAX)?.shape;
    // The coarsest level holds the brightness of whole areas, which a few bits cannot tell.
    let first_shrinkable = match packet_bytes {
        ..LEAST_SAFE_PACKET => shape.level_blocks(LEVELS - 1, 2).end,
        _ => 0,
    };
    output.clear();
    for record in records(frame) {
        match record? {
            (start, Record::Block(long)) if long.len() > packet_bytes => {
                block::check(long.bytes(), 0).map_err(|error| error.offset_by(start as u64))?;
                if long.index() < first_shrinkable || !requantise(long, packet_bytes, output) {
                    return Err(does_not_fit(long, packet_bytes));
                }
            }
            (start, record) => output.extend_from_slice(&frame[start..][..record.len()]),
        }
    }
    Ok(())
}

/// A size under the safe one is the caller's fault. At any other, the block is no real picture's.
fn does_not_fit(block: BlockRecord<'_>, packet_bytes: usize) -> Error {
    let (index, len) = (block.index(), block.len());
    let cause = format!(
        "block {index} takes {len} bytes, and cannot be made to fit a packet of {packet_bytes}"
    );
    match packet_bytes {
        ..LEAST_SAFE_PACKET => {
            Error::argument(format!("{cause}; allow at least {LEAST_SAFE_PACKET}"))
        }
        _ => Error::limit(cause),
    }
}

/// Cuts sound records into runs of at most `packet_bytes`. A longer record is a run by itself.
pub(super) fn cut(mut rest: &[u8], packet_bytes: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let mut ends = records(rest).flatten().map(|(start, record)| start + record.len());
        let first = ends.next()?;
        rest.split_off(..ends.take_while(|&end| end <= packet_bytes).last().unwrap_or(first))
    })
}
