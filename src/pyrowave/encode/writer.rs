//! Writing frames to a file.

use std::io::Write;

use crate::bitstream::record::FrameHeader;
use crate::bitstream::{BitDepth, Chroma, Colour, Range, Shape};
use crate::pyrowave::receive::container::Container;
use crate::{Error, Result};

/// Writes frames as a PWV1 or `.wave` file. It does not buffer.
#[derive(Debug)]
pub struct Writer<W> {
    output: W,
}

impl<W: Write> Writer<W> {
    /// Writes the file's header. Take `shape` and `colour` from the first frame's
    /// [`header`](crate::pyrowave::EncodedFrame::header).
    ///
    /// `frame_rate` is a numerator and a denominator, or `None` for unrelated stills. Of the colour
    /// description, `.wave` keeps only the range, and whether there are more than 8 bits.
    ///
    /// # Errors
    /// `container` is another one, a part of the rate is outside 1 to 2³¹ − 1, or writing fails.
    pub fn new(
        mut output: W,
        container: Container,
        shape: Shape,
        colour: Colour,
        frame_rate: Option<(u32, u32)>,
    ) -> Result<Self> {
        shape.codable()?;
        let (numerator, denominator) = frame_rate.unwrap_or((0, 0));
        if frame_rate.is_some() && numerator.cast_signed().min(denominator.cast_signed()) < 1 {
            return Err(Error::argument(format!(
                "the frame rate is {numerator}/{denominator}, but each part must be 1 to {}",
                i32::MAX
            )));
        }
        let depth = match colour.bit_depth.map(BitDepth::bits) {
            None => 0,
            Some(bits @ (8 | 10)) => u32::from(bits),
            Some(_) => 16,
        };
        match container {
            Container::Pwv1 => {
                let header = FrameHeader { shape, colour, counter: 0, blocks: 0 }.to_bytes();
                let [size, flags]: [u32; 2] = bytemuck::must_cast(header);
                let (magic, version) = (u32::from_le_bytes(*b"PWV1"), 1 << 8);
                let words =
                    [magic, size & !(1 << 31), flags, numerator, denominator, depth | version];
                output.write_all(bytemuck::must_cast_slice(&words))?;
            }
            Container::Wave => {
                let [first, second]: [u32; 2] = bytemuck::must_cast(*b"PYROWAVE");
                let (width, height) = (shape.width() as u32, shape.height() as u32);
                let is_444 = u32::from(shape.chroma() == Chroma::Yuv444);
                let format = is_444 + 2 * u32::from(depth > 8);
                let is_full = u32::from(colour.range == Range::Full);
                let words = [
                    first,
                    second,
                    width,
                    height,
                    format,
                    is_444,
                    is_full,
                    numerator,
                    denominator,
                    0,
                ];
                output.write_all(bytemuck::must_cast_slice(&words))?;
            }
            _ => {
                return Err(Error::argument(format!(
                    "pwv1 and wave can be written, not {container}"
                )));
            }
        }
        Ok(Self { output })
    }

    /// Appends one whole frame.
    ///
    /// # Errors
    /// The frame has 4 GiB or more, or writing fails.
    pub fn write_frame(&mut self, frame: &[u8]) -> Result<()> {
        let len = u32::try_from(frame.len())
            .map_err(|_| Error::argument("a frame in a file must be under 4 GiB"))?;
        self.output.write_all(&len.to_le_bytes())?;
        Ok(self.output.write_all(frame)?)
    }

    /// The output, for example to flush it.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.output
    }

    /// Gives the output back. A file needs no ending.
    pub fn into_inner(self) -> W {
        self.output
    }
}
