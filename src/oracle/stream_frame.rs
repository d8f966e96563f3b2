//! One frame, taken out of its stream.

use std::io::Read;

use super::count;
use super::history::History;
use crate::pyrowave::{BlockCounts, Frame, FrameHeader, Reader};
use crate::{Error, ErrorKind, Result};

/// A copy of one frame of a stream, with its number and with what the frames before it sent.
#[derive(Clone, Debug)]
pub struct StreamFrame {
    number: u64,
    history: History,
    header: FrameHeader,
    counts: BlockCounts,
    offsets: Vec<u32>,
    payload: Vec<u8>,
}

impl StreamFrame {
    /// Copies `frame`, which has `number` in its stream and follows the frames in `history`.
    pub fn new(frame: &Frame<'_>, number: u64, history: History) -> Self {
        let (offsets, payload) = (frame.offsets.into(), frame.payload.into());
        Self { number, history, header: frame.header, counts: frame.counts, offsets, payload }
    }

    /// Reads on to frame `number`, counted from 0. Damage in the frames before it does not matter.
    ///
    /// # Errors
    /// Reading fails, that frame is damaged, the stream ends before it, or `reader` is past it.
    pub fn read(reader: &mut Reader<impl Read>, number: u64) -> Result<Self> {
        if reader.frames_read() > number {
            return Err(Error::argument(format!("the reader is already past frame {number}")));
        }
        let mut history = History::default();
        while reader.frames_read() < number {
            match reader.salvage_frame() {
                Ok(None) => break,
                Ok(Some((frame, _))) => history.push(&frame),
                Err(error) if error.kind() == ErrorKind::Io => return Err(error),
                Err(_) => {}
            }
        }
        let frames = count(reader.frames_read(), "frame");
        let frame = reader.next_frame()?.ok_or_else(|| {
            Error::argument(format!("the stream has {frames}, so there is no frame {number}"))
        })?;
        Ok(Self::new(&frame, number, history))
    }

    /// The frame itself.
    pub fn frame(&self) -> Frame<'_> {
        Frame::new(self.header, self.counts, &self.offsets, &self.payload)
    }

    /// Its number in the stream, counted from 0.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The blocks that the earlier frames sent.
    pub fn history(&self) -> &History {
        &self.history
    }
}
