//! Reading buffers of `video/x-pyrowave`, from our own elements or from a host's GPU encoder.

use bitmirror::pyrowave::{Colour, Deframer, Frame, FrameHeader, Framing, Matrix, Options};
use gst::prelude::*;

use crate::caps::{self, StatedColour};

/// What the caps of a sink pad say about the buffers that follow them.
#[derive(Debug)]
pub struct Input {
    pub frame_rate: Option<(u32, u32)>,
    colour: StatedColour,
    deframer: Option<Deframer>,
}

impl Input {
    pub fn new(caps: &gst::CapsRef) -> Option<Self> {
        let caps = caps.structure(0)?;
        let mut input = Self {
            frame_rate: caps::frame_rate(caps),
            colour: StatedColour::read(caps),
            deframer: None,
        };
        // Only Wolf's encoder spells the field so. It pads its frames for Moonlight, and sends
        // limited-range BT.709 without saying so in its caps or its frames.
        if caps.has_field("chroma") {
            input.deframer = Deframer::new(Framing::Moonlight).ok();
            input.colour.colorimetry = input.colour.colorimetry.or("bt709".parse().ok());
        }
        Some(input)
    }

    /// Warns if the caps state a colour that is lost where only a header carries it on.
    pub fn warn_of_lost_colour(&self, element: &impl IsA<gst::Element>) {
        if self.colour.overrule(Colour::default()).matrix == Matrix::Bt601 {
            crate::warn(element, "PyroWave cannot signal BT.601, so the video is labelled BT.709");
        }
    }

    /// The records of the frame in a buffer, and its header with the colour of the caps.
    pub fn frame<'a>(&'a mut self, buffer: &'a [u8]) -> bitmirror::Result<(FrameHeader, &'a [u8])> {
        let records = match &mut self.deframer {
            Some(deframer) => deframer.deframe(buffer)?,
            None => buffer,
        };
        let mut header = FrameHeader::peek_within(records, Options::default().max_pixels)?;
        header.colour = self.colour.overrule(header.colour);
        Ok((header, records))
    }
}

/// A checked frame as one buffer: its header, then its blocks.
pub fn buffer_of(frame: &Frame<'_>, mut header: FrameHeader) -> gst::Buffer {
    // Concealment can add blocks that the header of this frame did not announce.
    header.blocks = header.blocks.max(frame.blocks().count() as u32);
    let mut bytes = Vec::with_capacity(8 + frame.blocks().map(<[u8]>::len).sum::<usize>());
    bytes.extend(header.to_bytes());
    frame.blocks().for_each(|block| bytes.extend_from_slice(block));
    gst::Buffer::from_mut_slice(bytes)
}
