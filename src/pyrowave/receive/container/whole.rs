//! Frames that each come in one piece: those of PWV1 and Matroska, and one frame in any framing.

use super::found::{Bookmark, CurrentFile, Found};
use super::header::{PWV1_HEADER_BYTES, StreamInfo};
use crate::pyrowave::receive::frame::store::Store;
use crate::pyrowave::receive::transport::framing::{FramingWalk, dense};
use crate::pyrowave::receive::transport::input::{Input, MAX_PEEK, Stop, ends_inside};
use crate::pyrowave::receive::transport::padded::Holes;
use crate::{Error, FileKind};

/// A frame whose container has said where it ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct SizedFrame {
    /// The offsets of its first byte, and of the byte after its last.
    pub(super) start: u64,
    pub(super) end: u64,
    /// Whether the input has all of it. If not, the store has its first record already.
    pub(super) may_stay_in_place: bool,
}

impl SizedFrame {
    /// Reads the frame, and fails only for lack of bytes. A frame that fits the buffer stays there. A
    /// longer one is gathered in `store`, as far as its first malformed record.
    pub(super) fn read(self, input: &mut Input<'_>, store: &mut Store) -> Result<Found, Stop> {
        self.read_until_fault(input, store).or_else(|stop| match stop {
            Stop::Starved(_) => Err(stop),
            Stop::Fault(fault) => {
                store.note(fault);
                Ok(Found::Stored)
            }
        })
    }

    fn read_until_fault(self, input: &mut Input<'_>, store: &mut Store) -> Result<Found, Stop> {
        let size = self.end - self.start;
        let cut_short = |reached: u64| -> Option<Error> {
            let len = reached - self.start;
            let frame = format_args!("a frame of {size} bytes, after {len} of them");
            (len < size).then(|| ends_inside(frame).offset_by(reached))
        };
        if self.may_stay_in_place && input.position() == self.start {
            let len = input.peek(size.min(MAX_PEEK as u64) as usize)?.len();
            if len < MAX_PEEK || len as u64 == size {
                input.consume(len);
                return Ok(Found::InPlace { len, cut_short: cut_short(input.position()) });
            }
        }
        dense(input, self.end, &mut |at, record| store.add_packet(at, record))?;
        cut_short(input.position()).map_or(Ok(Found::Stored), |fault| Err(fault.into()))
    }
}

/// The frames of a PWV1 file, each after its size, and those of the PWV1 files that were joined on.
#[derive(Debug, Default)]
pub(super) struct Pwv1Frames {
    /// The frame that is being read.
    frame: Option<SizedFrame>,
    /// Where the last frame ends. The input may be short of that if the frame was damaged.
    last_end: u64,
}

impl Pwv1Frames {
    /// Finds the next frame, and keeps `file` up to date.
    pub(super) fn next(
        &mut self,
        input: &mut Input<'_>,
        store: &mut Store,
        file: &mut CurrentFile,
    ) -> Result<Option<(Found, Bookmark)>, Stop> {
        let frame = loop {
            if let Some(frame) = self.frame {
                break frame;
            }
            // A sender that was stopped inside a frame and restarted has put a file header there.
            if input.search(self.last_end, |byte| byte == b'P', begins_sound_file)? {
                self.last_end = 0;
            }
            if begins_file(input)? {
                match StreamInfo::read(input) {
                    Ok(info) => file.info = info,
                    Err(Stop::Fault(fault)) => {
                        self.last_end = u64::MAX;
                        return Ok(Some((Found::Damage(fault), Bookmark::default())));
                    }
                    Err(starved) => return Err(starved),
                }
                file.clock.begin_file();
                continue;
            }
            let Some(size) = input.word("a frame's size")? else { return Ok(None) };
            let start = input.position();
            let end = start + u64::from(u32::from_le_bytes(size));
            self.frame = Some(SizedFrame { start, end, may_stay_in_place: true });
            store.clear();
        };
        let found = frame.read(input, store)?;
        (self.frame, self.last_end) = (None, frame.end);
        Ok(Some((found, Bookmark::at(frame.start - 4))))
    }
}

/// Whether the signature of a PWV1 file comes next. As the size of a frame it would mean 828 MB.
fn begins_file(input: &mut Input<'_>) -> Result<bool, Stop> {
    Ok(FileKind::of(input.peek(4)?) == Some(FileKind::Pwv1))
}

fn begins_sound_file(input: &mut Input<'_>) -> Result<bool, Stop> {
    Ok(begins_file(input)? && StreamInfo::from_pwv1(input.peek(PWV1_HEADER_BYTES)?).is_ok())
}

/// One frame in a network framing, which lasts to the end of the stream.
#[derive(Debug)]
pub(super) struct Framed {
    walk: FramingWalk,
    is_over: bool,
}

impl Framed {
    pub(super) fn new(walk: FramingWalk) -> Self {
        Self { walk, is_over: false }
    }

    pub(super) fn restart(&mut self) {
        self.walk.restart();
        self.is_over = false;
    }

    pub(super) fn next(
        &mut self,
        input: &mut Input<'_>,
        store: &mut Store,
    ) -> Result<Option<(Found, Bookmark)>, Stop> {
        if self.is_over {
            input.discard();
            return Ok(None);
        }
        match self.walk.run(input, Holes::default(), |at, packet| store.add_packet(at, packet)) {
            Err(Stop::Starved(wanted)) => return Err(Stop::Starved(wanted)),
            Err(Stop::Fault(fault)) => store.note(fault),
            Ok(()) => {}
        }
        self.is_over = true;
        Ok(Some((Found::Stored, Bookmark::at(0))))
    }
}
