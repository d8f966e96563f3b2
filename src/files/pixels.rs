//! The memory that frames are decoded into.

use crate::pyrowave::{Colour, Picture, PixelFormat, Primaries, Shape, Transfer};
use crate::{Error, Reason, Result};

/// A cache line.
const ALIGNMENT: usize = 64;

/// A packed picture, with room before it so that a short prefix goes out in the same write.
#[derive(Debug, Default)]
pub struct Pixels {
    buffer: Vec<u8>,
    /// Where the last picture is in `buffer`.
    picture: std::ops::Range<usize>,
}

impl Pixels {
    /// Makes room for a frame.
    ///
    /// # Errors
    /// The format cannot hold such a frame, or there is not enough memory.
    pub fn picture(
        &mut self,
        format: PixelFormat,
        shape: Shape,
        colour: Colour,
    ) -> Result<Picture<'_>> {
        if format == PixelFormat::ScRgb
            && (colour.primaries, colour.transfer) != (Primaries::Bt2020, Transfer::Pq)
        {
            return Err(Error::argument("scrgb needs BT.2020 PQ video").because(Reason::NotHdr));
        }
        let len = format.packed_len(shape);
        if let Some(more) = (len + 2 * ALIGNMENT).checked_sub(self.buffer.len()) {
            let reserved = self.buffer.try_reserve_exact(more);
            reserved.map_err(|_| Error::limit(format!("no memory for {shape} as {format}")))?;
            self.buffer.resize(len + 2 * ALIGNMENT, 0);
        }
        let start = 2 * ALIGNMENT - self.buffer.as_ptr().addr() % ALIGNMENT;
        self.picture = start..start + len;
        let picture = Picture::packed(format, shape, &mut self.buffer[start..]);
        Ok(picture.map_err(|error| error.because(Reason::UnsuitableOption))?.with_colour(colour))
    }

    /// The last picture, after a prefix of at most 64 bytes.
    pub(super) fn prefixed(&mut self, prefix: &[u8]) -> &mut [u8] {
        let bytes = &mut self.buffer[self.picture.start - prefix.len()..self.picture.end];
        bytes[..prefix.len()].copy_from_slice(prefix);
        bytes
    }
}
