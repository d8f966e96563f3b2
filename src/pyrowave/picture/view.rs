//! The caller's memory that a frame is decoded into.

use std::fmt;

use crate::pyrowave::{Chroma, Colour, Shape};
use crate::{Error, PlaneMut, Result};

/// How decoded samples are laid out. Samples wider than a byte are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Planes of Y, Cb and Cr, a byte a sample.
    Yuv8,
    /// The same with 10-bit codes in the low bits of two bytes.
    Yuv10,
    /// The same with 16-bit codes.
    Yuv16,
    /// The same as f32, with 0 to 1 for the codes' range and no clamp. NaN is `0x7fc00000`.
    YuvF32,
    /// A plane of Y and a plane of Cb, Cr pairs, a byte a sample. For 4:2:0 only.
    Nv12,
    /// Like [`Nv12`](Self::Nv12), with 10-bit codes in the top bits of two bytes.
    P010,
    /// One plane of R', G', B', 255 bytes, with chroma interpolated bilinearly.
    Rgba,
    /// The same in the order B', G', R', 255.
    Bgra,
    /// One plane of linear scRGB as R, G, B, 1 in f16, where 1 is 80 nits. For BT.2020 PQ only.
    ScRgb,
}

impl PixelFormat {
    /// The bytes in a row, and the number of rows, of each plane of a picture.
    pub fn plane_sizes(self, shape: Shape) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let bytes_per_pixel: &[usize] = match self {
            Self::Yuv8 => &[1, 1, 1],
            Self::Yuv10 | Self::Yuv16 => &[2, 2, 2],
            Self::YuvF32 => &[4, 4, 4],
            Self::Nv12 => &[1, 2],
            Self::P010 => &[2, 4],
            Self::Rgba | Self::Bgra => &[4],
            Self::ScRgb => &[8],
        };
        bytes_per_pixel.iter().enumerate().map(move |(plane, bytes)| {
            let (width, height) = shape.plane_size(plane);
            (width * bytes, height)
        })
    }

    /// The bytes of a picture whose rows and planes follow each other without padding.
    pub fn packed_len(self, shape: Shape) -> usize {
        self.plane_sizes(shape).map(|(row, rows)| row * rows).sum()
    }
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Yuv8 => "yuv8",
            Self::Yuv10 => "yuv10",
            Self::Yuv16 => "yuv16",
            Self::YuvF32 => "yuvf32",
            Self::Nv12 => "nv12",
            Self::P010 => "p010",
            Self::Rgba => "rgba",
            Self::Bgra => "bgra",
            Self::ScRgb => "scrgb",
        })
    }
}

/// A checked view of the memory to decode one frame into. It needs no alignment.
#[derive(Debug)]
pub struct Picture<'a> {
    pub(crate) format: PixelFormat,
    pub(crate) shape: Shape,
    pub(crate) colour: Option<Colour>,
    /// In bytes. Those that the format lacks are empty.
    pub(crate) planes: [PlaneMut<'a, u8>; 3],
}

impl<'a> Picture<'a> {
    /// Views one buffer and its stride in bytes for each plane of `format`.
    ///
    /// # Errors
    /// The number of planes is wrong, one is too small, or `format` cannot hold `shape`.
    pub fn strided(
        format: PixelFormat,
        shape: Shape,
        planes: impl IntoIterator<Item = (&'a mut [u8], usize)>,
    ) -> Result<Self> {
        if matches!(format, PixelFormat::Nv12 | PixelFormat::P010)
            && shape.chroma() != Chroma::Yuv420
        {
            return Err(Error::argument(format!(
                "{format} holds only 4:2:0, but the frame is {shape}"
            )));
        }
        let sizes = format.plane_sizes(shape);
        let needed = sizes.len();
        let miscounted =
            || Error::argument(format!("the number of planes in {format} is {needed}"));
        let mut given = planes.into_iter();
        let mut planes = [(); 3].map(|()| PlaneMut::default());
        for (index, (row, rows)) in sizes.enumerate() {
            let (bytes, stride) = given.next().ok_or_else(miscounted)?;
            planes[index] = PlaneMut::new(bytes, row, rows, stride)
                .map_err(|error| Error::argument(format!("plane {index}, in bytes: {error}")))?;
        }
        match given.next() {
            Some(_) => Err(miscounted()),
            None => Ok(Self { format, shape, colour: None, planes }),
        }
    }

    /// Views the first [`PixelFormat::packed_len`] bytes of a buffer.
    ///
    /// # Errors
    /// The buffer is too small, or `format` cannot hold `shape`.
    pub fn packed(format: PixelFormat, shape: Shape, mut bytes: &'a mut [u8]) -> Result<Self> {
        let needed = format.packed_len(shape);
        if bytes.len() < needed {
            return Err(Error::argument(format!(
                "{shape} as {format} needs {needed} bytes, but the buffer holds {}",
                bytes.len()
            )));
        }
        let planes = format
            .plane_sizes(shape)
            .filter_map(|(row, rows)| Some((bytes.split_off_mut(..row * rows)?, row)));
        Self::strided(format, shape, planes)
    }

    /// Converts to RGB by this description instead of the frame header's.
    #[must_use]
    pub fn with_colour(self, colour: Colour) -> Self {
        Self { colour: Some(colour), ..self }
    }
}
