//! From the bytes of a file to the buffers and events of its frames.

use std::time::Duration;

use bitmirror::pyrowave::StreamParser;
use gst::prelude::*;

use super::index::{end_of, new_parser, start_of};
use crate::{caps, fail, input, warn};

pub fn clock_time(time: Duration) -> gst::ClockTime {
    time.try_into().unwrap_or(gst::ClockTime::MAX)
}

pub struct Playback {
    pub parser: StreamParser,
    /// The offset of the next byte to pull.
    pub offset: u64,
    pub segment: gst::FormattedSegment<gst::ClockTime>,
    /// The number of the seek that the segment and the end of the stream answer.
    pub seqnum: gst::Seqnum,
    pub owes_segment: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            parser: new_parser(),
            offset: 0,
            segment: gst::FormattedSegment::new(),
            seqnum: gst::Seqnum::next(),
            owes_segment: true,
        }
    }
}

impl Playback {
    /// Pushes the frames that the parser has. At the end of the segment it returns `Eos`.
    pub fn push_frames(
        &mut self,
        element: &gst::Element,
        source: &gst::Pad,
    ) -> Result<(), gst::FlowError> {
        loop {
            let (header, mut buffer) = match self.parser.next_frame() {
                Ok(None) => return Ok(()),
                Ok(Some(frame)) => {
                    frame.fault().into_iter().for_each(|damage| warn(element, damage));
                    (frame.header(), input::buffer_of(&frame, frame.header()))
                }
                // Only the refusal of the file's header names no frame.
                Err(fault) if fault.frame().is_none() => return Err(fail(element, fault)),
                Err(damage) => {
                    warn(element, damage);
                    continue;
                }
            };
            let pts = clock_time(self.parser.bookmark().map(start_of).unwrap_or_default());
            if self.segment.stop().is_some_and(|stop| pts >= stop) {
                return Err(gst::FlowError::Eos);
            }
            let caps = caps::of_frames(header, self.parser.info().and_then(|info| info.frame_rate));
            if source.current_caps().as_ref() != Some(&caps) {
                source.push_event(gst::event::Caps::new(&caps));
            }
            let mut end = clock_time(end_of(&self.parser));
            let frame = buffer.make_mut();
            if std::mem::take(&mut self.owes_segment) {
                source.push_event(
                    gst::event::Segment::builder(&self.segment).seqnum(self.seqnum).build(),
                );
                frame.set_flags(gst::BufferFlags::DISCONT);
                // A seek into a gap lands on the frame before it, which must not be clipped away.
                let start = self.segment.start().unwrap_or_default();
                end = end.max(start.saturating_add(gst::ClockTime::NSECOND));
            }
            frame.set_pts(pts);
            frame.set_duration(end.saturating_sub(pts));
            self.segment.set_position(pts);
            source.push(buffer)?;
        }
    }
}
