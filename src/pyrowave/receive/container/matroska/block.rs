//! The start of a Matroska block, which holds one frame of one track.

use super::ebml::{Fields, Unreadable};
use super::tracks::{Track, size_of};
use crate::bitstream::record::{HEAD, Record};

/// The fields of a `Block` or `SimpleBlock` that come before its frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlockHead {
    pub(super) track_number: u64,
    /// The frame's time after that of its cluster, in ticks.
    pub(super) time: i16,
    /// Whether the block holds several frames, as those of audio often do.
    pub(super) is_laced: bool,
}

impl BlockHead {
    /// Reads the head of a block that ends at the offset `end`.
    pub(super) fn read(fields: &mut Fields<'_, '_>, end: u64) -> Result<Self, Unreadable> {
        let track_number = fields.size()?.ok_or(Unreadable::Invalid)?;
        let (time, flags) = (fields.integer(2)? as i16, fields.integer(1)?);
        match fields.position() <= end {
            true => Ok(Self { track_number, time, is_laced: flags & 6 != 0 }),
            false => Err(Unreadable::Invalid),
        }
    }
}

/// The first bytes of the frame that comes next in `fields` and ends at `end`, with the stripped ones
/// put back. A frame that is too short to have a header gives `None`.
pub(super) fn start_of_frame(
    fields: &mut Fields<'_, '_>,
    end: u64,
    track: &Track,
) -> Result<Option<[u8; HEAD]>, Unreadable> {
    let mut start = [0; HEAD];
    let (stripped, stored) = start.split_at_mut(track.stripped().len());
    let bytes = fields.up_to((end - fields.position()).min(stored.len() as u64) as usize)?;
    if bytes.len() < stored.len() {
        return Ok(None);
    }
    stripped.copy_from_slice(track.stripped());
    stored.copy_from_slice(bytes);
    Ok(Some(start))
}

/// The width and height of a frame that begins with `start`, if that is a frame header.
pub(super) fn frame_size(start: Option<[u8; HEAD]>) -> Option<(u16, u16)> {
    match Record::first(&start?) {
        Ok(Record::Header(header)) => Some(size_of(header.shape)),
        _ => None,
    }
}
