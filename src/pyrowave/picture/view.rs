//! The caller's memory that a frame is decoded into, or encoded from.

use super::format::PixelFormat;
use crate::bitstream::{Chroma, Colour, Shape};
use crate::{Error, Plane, PlaneMut, Result};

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
        let planes = view_planes(format, shape, planes, |(bytes, stride), (row, rows)| {
            PlaneMut::new(bytes, row, rows, stride)
        })?;
        Ok(Self { format, shape, colour: None, planes })
    }

    /// Takes a view in bytes of each plane, of the sizes that [`PixelFormat::plane_sizes`] gives.
    ///
    /// # Errors
    /// The number of planes or the size of one is wrong, or `format` cannot hold `shape`.
    pub fn from_planes(
        format: PixelFormat,
        shape: Shape,
        planes: impl IntoIterator<Item = PlaneMut<'a, u8>>,
    ) -> Result<Self> {
        let planes = view_planes(format, shape, planes, |plane, size| {
            check_size((plane.width(), plane.height()), size).map(|()| plane)
        })?;
        Ok(Self { format, shape, colour: None, planes })
    }

    /// Views the first [`PixelFormat::packed_len`] bytes of a buffer.
    ///
    /// # Errors
    /// The buffer is too small, or `format` cannot hold `shape`.
    pub fn packed(format: PixelFormat, shape: Shape, mut bytes: &'a mut [u8]) -> Result<Self> {
        check_packed(format, shape, bytes.len())?;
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

/// A checked view of the pixels to encode one frame from. It needs no alignment.
#[derive(Clone, Copy, Debug)]
pub struct SourcePicture<'a> {
    pub(crate) format: PixelFormat,
    pub(crate) shape: Shape,
    pub(crate) colour: Colour,
    /// In bytes. Those that the format lacks are empty.
    pub(crate) planes: [Plane<'a, u8>; 3],
}

impl<'a> SourcePicture<'a> {
    /// Views one buffer and its stride in bytes for each plane of `format`.
    ///
    /// # Errors
    /// The number of planes is wrong, one is too small, or `format` cannot hold `shape`.
    pub fn strided(
        format: PixelFormat,
        shape: Shape,
        planes: impl IntoIterator<Item = (&'a [u8], usize)>,
    ) -> Result<Self> {
        let planes =
            view_planes(format, shape.codable()?, planes, |(bytes, stride), (row, rows)| {
                Plane::new(bytes, row, rows, stride)
            })?;
        Ok(Self { format, shape, colour: Colour::default(), planes })
    }

    /// Takes a view in bytes of each plane, of the sizes that [`PixelFormat::plane_sizes`] gives.
    ///
    /// # Errors
    /// The number of planes or the size of one is wrong, or `format` cannot hold `shape`.
    pub fn from_planes(
        format: PixelFormat,
        shape: Shape,
        planes: impl IntoIterator<Item = Plane<'a, u8>>,
    ) -> Result<Self> {
        let planes = view_planes(format, shape.codable()?, planes, |plane, size| {
            check_size((plane.width(), plane.height()), size).map(|()| plane)
        })?;
        Ok(Self { format, shape, colour: Colour::default(), planes })
    }

    /// Views the first [`PixelFormat::packed_len`] bytes of a buffer.
    ///
    /// # Errors
    /// The buffer is too small, or `format` cannot hold `shape`.
    pub fn packed(format: PixelFormat, shape: Shape, mut bytes: &'a [u8]) -> Result<Self> {
        check_packed(format, shape, bytes.len())?;
        let planes = format
            .plane_sizes(shape)
            .filter_map(|(row, rows)| Some((bytes.split_off(..row * rows)?, row)));
        Self::strided(format, shape, planes)
    }

    /// Describes the frame's colour, in place of the default. RGB pixels are converted by it.
    #[must_use]
    pub fn with_colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    /// The layout of the pixels.
    pub fn format(&self) -> PixelFormat {
        self.format
    }

    /// The size and chroma sampling of the frame.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The colour description of the frame.
    pub fn colour(&self) -> Colour {
        self.colour
    }
}

/// Calls `view` with each of `given`, and with the bytes in a row and the rows of its plane.
fn view_planes<Given, View: Default>(
    format: PixelFormat,
    shape: Shape,
    given: impl IntoIterator<Item = Given>,
    view: impl Fn(Given, (usize, usize)) -> Result<View>,
) -> Result<[View; 3]> {
    if matches!(format, PixelFormat::Nv12 | PixelFormat::P010) && shape.chroma() != Chroma::Yuv420 {
        return Err(Error::argument(format!(
            "{format} holds only 4:2:0, but the frame is {shape}"
        )));
    }
    let sizes = format.plane_sizes(shape);
    let needed = sizes.len();
    let miscounted = || Error::argument(format!("the number of planes in {format} is {needed}"));
    let mut given = given.into_iter();
    let mut planes = <[View; 3]>::default();
    for (index, size) in sizes.enumerate() {
        planes[index] = view(given.next().ok_or_else(miscounted)?, size)
            .map_err(|error| Error::argument(format!("plane {index}, in bytes: {error}")))?;
    }
    given.next().map_or(Ok(planes), |_| Err(miscounted()))
}

fn check_size(found: (usize, usize), (row, rows): (usize, usize)) -> Result<()> {
    if found != (row, rows) {
        return Err(Error::argument(format!(
            "it has {} rows of {}, but needs {rows} of {row}",
            found.1, found.0
        )));
    }
    Ok(())
}

fn check_packed(format: PixelFormat, shape: Shape, len: usize) -> Result<()> {
    let needed = format.packed_len(shape);
    if len < needed {
        return Err(Error::argument(format!(
            "{shape} as {format} needs {needed} bytes, but the buffer holds {len}"
        )));
    }
    Ok(())
}
