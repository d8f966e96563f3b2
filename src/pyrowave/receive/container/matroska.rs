//! The frames of the PyroWave track of a Matroska file, read front to back without seeking.
//!
//! `docs/internals/format.md` says what is accepted, and why no damage goes unnoticed.

mod block;
mod ebml;
mod landmark;
mod rate;
mod tracks;
mod walk;

use std::mem;

use super::clock::Stamp;
use super::found::{Bookmark, CurrentFile, Found, Resume};
use super::header::StreamInfo;
use super::whole::SizedFrame;
use crate::Error;
use crate::pyrowave::receive::frame::store::Store;
use crate::pyrowave::receive::transport::input::{Input, Stop, ends_inside};
use rate::RateProbe;
pub(super) use walk::Context;
use walk::{Block, Event, Walk};

#[derive(Debug, Default)]
pub(super) struct MatroskaFrames {
    walk: Walk,
    /// What the track says, while the times of the first frames are searched for its rate.
    probing: Option<(StreamInfo, RateProbe)>,
    /// Damage before the list of tracks. The file opens, and this is its first error.
    early_damage: Option<Error>,
    /// The frame that is being read, and its block.
    reading: Option<(SizedFrame, Block)>,
    /// The time of the frame that was found last.
    pub(super) stamp: Option<Stamp>,
}

impl MatroskaFrames {
    /// A reader whose input starts at the block of a bookmark.
    pub(super) fn resume(context: Context) -> Self {
        Self { walk: Walk::resume(context), ..Self::default() }
    }

    /// Reads the head of the file, as far as its list of tracks.
    pub(super) fn open(&mut self, input: &mut Input<'_>) -> Result<StreamInfo, Stop> {
        loop {
            if let Some((info, probe)) = &mut self.probing {
                return Ok(info.in_matroska(probe.run(input)?));
            }
            let refusal = match self.walk.next(input)? {
                Event::Track(Ok(info)) if info.frame_rate.is_some() => return Ok(info),
                Event::Track(Ok(info)) => {
                    self.probing = Some((info, RateProbe::new(self.walk, input.position())));
                    continue;
                }
                Event::Damage(fault) => {
                    self.early_damage.get_or_insert(fault);
                    continue;
                }
                Event::Track(Err(refusal)) => refusal,
                Event::End => {
                    ends_inside("the head of the Matroska file").offset_by(input.position())
                }
                Event::File | Event::Frame(_) | Event::FrameLength(_) => continue,
            };
            return Err(self.early_damage.take().unwrap_or(refusal).into());
        }
    }

    /// Finds the next frame or damage, and keeps `file` up to date.
    pub(super) fn next(
        &mut self,
        input: &mut Input<'_>,
        store: &mut Store,
        file: &mut CurrentFile,
    ) -> Result<Option<(Found, Bookmark)>, Stop> {
        let damage = loop {
            if let Some(fault) = self.early_damage.take() {
                break fault;
            }
            if let Some((frame, block)) = self.reading {
                let found = frame.read(input, store)?;
                (self.reading, self.stamp) = (None, block.stamp);
                let (position, context) = block.start;
                return Ok(Some((found, Bookmark::new(position, Resume::Matroska(context)))));
            }
            match self.walk.next(input)? {
                Event::File => file.clock.begin_file(),
                Event::Track(Ok(info)) => {
                    file.info = info.in_matroska(info.frame_rate.or(file.info.frame_rate));
                }
                Event::Frame(block) => self.begin_frame(block, input.position(), store),
                Event::FrameLength(nanos) => file.clock.set_last_length(nanos, self.walk.tick()),
                Event::Track(Err(fault)) if fault.byte().is_none() => {
                    break fault.offset_by(input.position());
                }
                Event::Track(Err(fault)) | Event::Damage(fault) => break fault,
                Event::End => return Ok(None),
            }
        };
        Ok(Some((Found::Damage(damage), Bookmark::default())))
    }

    /// Says that the frame that was found last is damaged, so that its size cannot be trusted.
    pub(super) fn distrust_frame(&mut self) {
        self.walk.distrust_frame();
    }

    /// How many bytes have been lost to damage since the last call.
    pub(super) fn take_bytes_skipped(&mut self) -> u64 {
        mem::take(&mut self.walk.bytes_skipped)
    }

    fn begin_frame(&mut self, block: Block, start: u64, store: &mut Store) {
        store.clear();
        if let Some(header) = block.restored_header {
            store.add_packet(block.start.0, &header);
        }
        let may_stay_in_place = block.restored_header.is_none();
        self.reading = Some((SizedFrame { start, end: block.end, may_stay_in_place }, block));
    }
}
