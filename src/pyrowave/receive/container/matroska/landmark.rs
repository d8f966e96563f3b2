//! Recognises the places from which a Matroska file can be read, without trusting any size before them.
//!
//! A landmark is a cluster, a block of the PyroWave track, or the start of a file. Each is told by
//! 47 bits or more, so the data of other tracks does not spell one by chance.

use super::block::{BlockHead, frame_size, start_of_frame};
use super::ebml::{Fields, Unreadable, id};
use super::tracks::Track;
use crate::pyrowave::receive::transport::input::{Input, Stop};

/// What to search for.
#[derive(Clone, Copy)]
pub(super) struct Landmarks {
    /// The track whose blocks count.
    pub(super) track: Option<Track>,
    /// Whether `Segment`, `Info` and `Tracks` count too. They are told by fewer bits, so they are
    /// only searched for where a file's head is expected, or damage has been found.
    pub(super) with_head: bool,
}

impl Landmarks {
    /// Passes over the bytes before the next landmark, and tells whether one begins before `end`.
    pub(super) fn search(self, input: &mut Input<'_>, end: u64) -> Result<bool, Stop> {
        let may_begin = |byte| matches!(byte, 0xa1 | 0xa3 | 0x1f | 0x1a | 0x18 | 0x16 | 0x15);
        input.search(end, may_begin, |input| match self.is_next(&mut Fields::new(input)) {
            Err(Unreadable::Stop(stop)) => Err(stop),
            verdict => Ok(verdict.unwrap_or(false)),
        })
    }

    fn is_next(self, fields: &mut Fields<'_, '_>) -> Result<bool, Unreadable> {
        const EBML_VERSION: u32 = 0x4286;
        const DOC_TYPE: u32 = 0x4282;
        /// The children with which muxers begin `Info`: the segment's UUID, its duration, its title,
        /// and the names of the muxer and the application.
        const OF_INFO: [u32; 5] = [0x73a4, 0x4489, 0x7ba9, 0x4d80, 0x5741];

        let id = fields.id()?;
        let is_of_head = matches!(id, id::SEGMENT | id::INFO | id::TRACKS) && self.with_head;
        if !is_of_head && !matches!(id, id::EBML | id::CLUSTER | id::SIMPLE_BLOCK | id::BLOCK) {
            return Ok(false);
        }
        let size = fields.size()?;
        if !id::is_top_level(id) {
            return self.is_frame(fields, size.ok_or(Unreadable::Invalid)?);
        }
        let mut child = fields.id()?;
        if child == id::CRC_32 && fields.size()? == Some(4) {
            fields.bytes(4)?;
            child = fields.id()?;
        }
        Ok(match (id, child) {
            (id::CLUSTER, id::TIMESTAMP) => {
                let size = fields.size()?.ok_or(Unreadable::Invalid)?;
                fields.integer(size)?;
                let next = fields.id()?;
                matches!(next, id::SIMPLE_BLOCK | id::BLOCK_GROUP | id::POSITION | id::PREV_SIZE)
            }
            (id::EBML, EBML_VERSION | DOC_TYPE) | (id::TRACKS, id::TRACK_ENTRY) => true,
            (id::INFO, _) => child == id::TIMESTAMP_SCALE || OF_INFO.contains(&child),
            (id::SEGMENT, _) => id::is_top_level(child) || child == id::VOID,
            _ => false,
        })
    }

    /// Whether a block of `size` bytes is of the track, and begins a frame of the expected size.
    fn is_frame(self, fields: &mut Fields<'_, '_>, size: u64) -> Result<bool, Unreadable> {
        let Some(track) = self.track.filter(|track| track.size.is_some()) else { return Ok(false) };
        let end = fields.position() + size;
        let head = BlockHead::read(fields, end)?;
        Ok(head.track_number == track.number
            && !head.is_laced
            && frame_size(start_of_frame(fields, end, &track)?) == track.size)
    }
}
