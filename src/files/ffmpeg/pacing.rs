//! Giving FFmpeg's pictures a constant rate. Its own `fps` filter would drop those that come early.

use crate::files::note::Note;
use crate::files::timeline::{Timeline, quotient};
use crate::{Error, Result};

/// Holds each picture, so that it can be repeated until the next is due.
pub(super) struct Pacing {
    timeline: Timeline,
    /// How many seconds the last picture of the video stays.
    last_duration: f64,
    picture: Vec<u8>,
    /// How often `picture` is still to be repeated.
    repeats: u64,
}

impl Pacing {
    pub(super) fn new(rate: (u32, u32), last_duration: f64) -> Self {
        Self { timeline: Timeline::new(rate), last_duration, picture: Vec::new(), repeats: 0 }
    }

    /// Says that the next picture, which has this `number`, is due at `time`.
    pub(super) fn expect(
        &mut self,
        time: Option<f64>,
        number: u64,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        self.repeats = self.timeline.place(time, number, notes);
        if self.timeline.is_too_slow() {
            return Err(Error::unsupported(format!(
                "the video's rate rises above the {:.2} frames a second that its start shows, and \
                 the output has only one rate; encode it from a file, or give it a constant rate \
                 with FFmpeg's -r",
                quotient(self.timeline.rate())
            )));
        }
        Ok(())
    }

    /// Says that no more pictures come.
    pub(super) fn end(&mut self) {
        let slots = self.timeline.slots_in(self.last_duration);
        self.repeats = slots.min(self.timeline.most_repeats()).saturating_sub(1);
    }

    pub(super) fn hold(&mut self, pixels: &[u8]) {
        pixels.clone_into(&mut self.picture);
    }

    /// Replaces `pixels` with the held picture, if that is to be shown once more.
    pub(super) fn repeat(&mut self, pixels: &mut Vec<u8>) -> bool {
        let is_due = self.repeats > 0 && !self.picture.is_empty();
        if is_due {
            self.repeats -= 1;
            pixels.clone_from(&self.picture);
        }
        is_due
    }
}
