//! The memory that frames are decoded into.

use anyhow::{Context, Result};
use bitmirror::pyrowave::{Colour, Picture, PixelFormat, Primaries, Shape, Transfer};

/// A cache line.
const ALIGNMENT: usize = 64;

/// A packed picture, with room before it so that a short prefix goes out in the same write.
pub struct Pixels {
    format: PixelFormat,
    buffer: Vec<u8>,
    picture: std::ops::Range<usize>,
}

impl Pixels {
    pub fn new(format: PixelFormat) -> Self {
        Self { format, buffer: Vec::new(), picture: 0..0 }
    }

    pub fn format(&self) -> PixelFormat {
        self.format
    }

    /// Makes room for a frame.
    ///
    /// # Errors
    /// The format cannot hold such a frame, or there is not enough memory.
    pub fn picture(&mut self, shape: Shape, colour: Colour) -> Result<Picture<'_>> {
        if self.format == PixelFormat::ScRgb
            && (colour.primaries, colour.transfer) != (Primaries::Bt2020, Transfer::Pq)
        {
            anyhow::bail!(Unfit(
                "scrgb needs BT.2020 PQ video; if this stream is that without saying so, add \
                 --primaries bt2020 --transfer pq --matrix bt2020"
                    .into()
            ));
        }
        let len = self.format.packed_len(shape);
        if let Some(more) = (len + 2 * ALIGNMENT).checked_sub(self.buffer.len()) {
            let reserved = self.buffer.try_reserve_exact(more);
            reserved.with_context(|| format!("no memory for {shape} as {}", self.format))?;
            self.buffer.resize(len + 2 * ALIGNMENT, 0);
        }
        let start = 2 * ALIGNMENT - self.buffer.as_ptr().addr() % ALIGNMENT;
        self.picture = start..start + len;
        let picture = Picture::packed(self.format, shape, &mut self.buffer[start..]);
        Ok(picture.map_err(|error| Unfit(error.to_string()))?.with_colour(colour))
    }

    /// The last picture, after a prefix of at most 64 bytes.
    pub fn prefixed(&mut self, prefix: &[u8]) -> &[u8] {
        let bytes = &mut self.buffer[self.picture.start - prefix.len()..self.picture.end];
        bytes[..prefix.len()].copy_from_slice(prefix);
        bytes
    }
}

/// The pixel format that was asked for does not suit a frame.
#[derive(Debug)]
pub struct Unfit(String);

impl std::fmt::Display for Unfit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unfit {}

/// At a stream's first frame, an unfit format is a fault of the command line.
pub fn blame_usage(error: anyhow::Error) -> anyhow::Error {
    if error.is::<Unfit>() { super::exit::usage(error) } else { error }
}
