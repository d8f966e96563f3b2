//! How to read the pictures of a file, and what they turn out to be.

use std::io::Read;

use super::colour::ColourOverrides;
use crate::base::error::ensure;
use crate::pyrowave::{Chroma, Colour, Options, PixelFormat, Shape, SourcePicture};
use crate::{Error, Reason, Result};

/// The choices of a [`VideoReader`](super::VideoReader).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format, width and height of raw frames. Any other input describes itself.
    pub raw: Option<(PixelFormat, usize, usize)>,
    /// The chroma sampling of raw planes, or the one to convert anything else to. By default it
    /// is 4:2:0 for raw frames and 4:2:0 video, and 4:4:4 for the rest.
    pub chroma: Option<Chroma>,
    /// A rate to give the pictures in place of their own. None is added or left out for it.
    pub frame_rate: Option<(u32, u32)>,
    /// What overrules the file's colour description.
    pub colour: ColourOverrides,
    /// Leaves non-square pixels and interlaced fields as they are stored.
    pub as_stored: bool,
    /// Pictures of more pixels are refused before anything is allocated for them.
    pub max_pixels: u64,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            raw: None,
            chroma: None,
            frame_rate: None,
            colour: ColourOverrides::default(),
            as_stored: false,
            max_pixels: Options::default().max_pixels,
        }
    }
}

impl ReadOptions {
    /// Checks a size, before there is any memory for it.
    pub(super) fn shape(&self, width: usize, height: usize, chroma: Chroma) -> Result<Shape> {
        if chroma == Chroma::Yuv420 && (width | height) % 2 == 1 {
            let cause = format!("the size is {width}x{height}, but 4:2:0 needs even sides");
            return Err(Error::argument(cause).because(Reason::OddSize));
        }
        Shape::checked(width, height, chroma).map_err(Error::limit)?.within(self.max_pixels)
    }
}

/// What all pictures of an input have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Video {
    /// Their size, and the chroma sampling to encode them with.
    pub shape: Shape,
    /// The layout of their pixels.
    pub format: PixelFormat,
    /// The description to encode them with.
    pub colour: Colour,
    /// Frames a second, as a numerator and a denominator. Still pictures have none.
    pub frame_rate: Option<(u32, u32)>,
}

impl Video {
    /// The rate of raw frames, and of other video that states none.
    pub const USUAL_RATE: (u32, u32) = (60, 1);

    /// Views pixels that were read as a picture for the encoder.
    ///
    /// # Errors
    /// They are too few.
    pub fn picture(self, pixels: &[u8]) -> Result<SourcePicture<'_>> {
        Ok(SourcePicture::packed(self.format, self.shape, pixels)?.with_colour(self.colour))
    }

    /// Replaces `pixels` with the next packed picture of `input`.
    pub(super) fn read_pixels(self, input: &mut impl Read, pixels: &mut Vec<u8>) -> Result<()> {
        let len = self.format.packed_len(self.shape);
        pixels.clear();
        let reserved = pixels.try_reserve_exact(len);
        reserved.map_err(|_| Error::limit(format!("no memory for {len} bytes")))?;
        let found = input.take(len as u64).read_to_end(pixels)?;
        ensure!(found == len, "the input ends after {found} of the picture's {len} bytes");
        Ok(())
    }
}
