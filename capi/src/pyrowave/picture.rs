//! The caller's memory that a frame is decoded into, or encoded from.

use std::ops::Range;

use bitmirror::pyrowave::{Colour, Downscale, Picture, PixelFormat, Shape, SourcePicture};
use bitmirror::{Plane, PlaneMut};

use super::header::{bitmirror_colour, bitmirror_frame_header};
use crate::context;
use crate::pointers::{borrow, disjoint, optional, plane, plane_mut, span, store, unused};
use crate::status::{Failure, Result, bitmirror_status, guard, lookup};

/// How samples are laid out. Samples wider than a byte are little-endian.
pub type bitmirror_format = u32;
/// Planes of Y, Cb and Cr, a byte a sample.
pub const BITMIRROR_FORMAT_YUV8: bitmirror_format = 0;
/// The same with 10-bit codes in the low bits of two bytes.
pub const BITMIRROR_FORMAT_YUV10: bitmirror_format = 1;
/// The same with 16-bit codes.
pub const BITMIRROR_FORMAT_YUV16: bitmirror_format = 2;
/// The same as floats, with 0 to 1 for the codes' range and no clamp.
pub const BITMIRROR_FORMAT_YUVF32: bitmirror_format = 3;
/// A plane of Y and a plane of Cb, Cr pairs, a byte a sample. For 4:2:0 only.
pub const BITMIRROR_FORMAT_NV12: bitmirror_format = 4;
/// The same with 10-bit codes in the top bits of two bytes.
pub const BITMIRROR_FORMAT_P010: bitmirror_format = 5;
/// One plane of R, G, B, 255 bytes. A PQ stream is tone-mapped to sRGB.
pub const BITMIRROR_FORMAT_RGBA: bitmirror_format = 6;
/// One plane of B, G, R, 255 bytes. A PQ stream is tone-mapped to sRGB.
pub const BITMIRROR_FORMAT_BGRA: bitmirror_format = 7;
/// One plane of linear R, G, B, 1 as half floats, where 1 is 80 nits. For BT.2020 PQ only.
pub const BITMIRROR_FORMAT_SCRGB: bitmirror_format = 8;
/// One plane of R, G, B, 65535 as `uint16_t`.
pub const BITMIRROR_FORMAT_RGBA16: bitmirror_format = 9;

const FORMATS: &[(u32, PixelFormat)] = &[
    (BITMIRROR_FORMAT_YUV8, PixelFormat::Yuv8),
    (BITMIRROR_FORMAT_YUV10, PixelFormat::Yuv10),
    (BITMIRROR_FORMAT_YUV16, PixelFormat::Yuv16),
    (BITMIRROR_FORMAT_YUVF32, PixelFormat::YuvF32),
    (BITMIRROR_FORMAT_NV12, PixelFormat::Nv12),
    (BITMIRROR_FORMAT_P010, PixelFormat::P010),
    (BITMIRROR_FORMAT_RGBA, PixelFormat::Rgba),
    (BITMIRROR_FORMAT_BGRA, PixelFormat::Bgra),
    (BITMIRROR_FORMAT_SCRGB, PixelFormat::ScRgb),
    (BITMIRROR_FORMAT_RGBA16, PixelFormat::Rgba16),
];

/// One plane of a picture. It needs no alignment, and the padding between rows is left alone.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_picture_plane {
    /// The first row.
    pub data: *mut u8,
    /// The bytes that may be used from `data` on. The last row needs no padding.
    pub len: usize,
    /// The bytes from the start of one row to the start of the next: at least a row, so never 0.
    pub stride: usize,
}

/// The memory to decode a frame into, or to encode one from. A smaller frame has its top left corner.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_picture {
    /// The layout of the planes.
    pub format: bitmirror_format,
    /// As many as the format has; the others are ignored. When decoding, their rows must not
    /// interleave.
    pub planes: [bitmirror_picture_plane; 3],
    /// The description to convert to or from RGB by, or null for the frame header's.
    pub colour: *const bitmirror_colour,
    pub reserved: [u64; 4],
}

const PLANE_NAMES: [&str; 3] = ["plane 0", "plane 1", "plane 2"];

impl bitmirror_picture {
    /// Borrows the rows that a frame of `shape` fills. No plane may overlap another, or `input`.
    ///
    /// # Safety
    /// `colour` is null or readable, each plane has its `len` bytes, and nothing else uses the rows
    /// during `'a`.
    pub(super) unsafe fn view<'a>(&self, shape: Shape, input: Range<usize>) -> Result<Picture<'a>> {
        // SAFETY: the caller vouches for the pointer.
        let (format, colour) = unsafe { self.description() }?;
        let mut spans = [0..0, 0..0, 0..0, input];
        for (index, size) in format.plane_sizes(shape).enumerate() {
            spans[index] = self.span(index, size)?;
        }
        disjoint(&spans)?;
        let mut planes = <[PlaneMut<'a, u8>; 3]>::default();
        for (index, (row, rows)) in format.plane_sizes(shape).enumerate() {
            let bitmirror_picture_plane { data, stride, .. } = self.planes[index];
            let (len, name) = (spans[index].len(), PLANE_NAMES[index]);
            // SAFETY: the spans lie within what the caller vouches for, and do not overlap.
            planes[index] = unsafe { plane_mut(data, len, row, rows, stride, name) }?;
        }
        let planes = planes.into_iter().take(format.plane_sizes(shape).len());
        let picture = Picture::from_planes(format, shape, planes)?;
        Ok(match colour {
            Some(colour) => picture.with_colour(colour),
            None => picture,
        })
    }

    /// Borrows the rows of a frame of `shape` for reading. Its planes may share memory.
    ///
    /// # Safety
    /// `colour` is null or readable, each plane has its `len` bytes, and nothing writes the rows
    /// during `'a`.
    pub(super) unsafe fn source<'a>(&self, shape: Shape) -> Result<SourcePicture<'a>> {
        // SAFETY: the caller vouches for the pointer.
        let (format, colour) = unsafe { self.description() }?;
        let mut planes = <[Plane<'a, u8>; 3]>::default();
        for (index, (row, rows)) in format.plane_sizes(shape).enumerate() {
            let bitmirror_picture_plane { data, stride, .. } = self.planes[index];
            let len = self.span(index, (row, rows))?.len();
            // SAFETY: the span lies within what the caller vouches for.
            planes[index] = unsafe { plane(data, len, row, rows, stride, PLANE_NAMES[index]) }?;
        }
        let planes = planes.into_iter().take(format.plane_sizes(shape).len());
        let picture = SourcePicture::from_planes(format, shape, planes)?;
        Ok(picture.with_colour(colour.unwrap_or_default()))
    }

    /// # Safety
    /// `colour` is null or readable.
    unsafe fn description(&self) -> Result<(PixelFormat, Option<Colour>)> {
        unused(&self.reserved, "picture")?;
        let format = lookup(FORMATS, self.format, "format")?;
        // SAFETY: the caller vouches for the pointer.
        let colour = unsafe { optional(self.colour, "colour") }?;
        Ok((format, colour.map(bitmirror_colour::checked).transpose()?))
    }

    /// The addresses from a plane's first row to the end of its last, as far as its length reaches.
    fn span(&self, index: usize, (row, rows): (usize, usize)) -> Result<Range<usize>> {
        let bitmirror_picture_plane { data, len, stride } = self.planes[index];
        let needed = (rows - 1).saturating_mul(stride).saturating_add(row);
        span(data, len.min(needed), PLANE_NAMES[index])
    }
}

/// The shape in a frame's header, or in a downscaled one, which may be 4:2:0 with an odd side.
fn picture_shape(header: &bitmirror_frame_header) -> Result<Shape> {
    let [width, height] = [header.width, header.height].map(|side| side.saturating_mul(2));
    match (bitmirror_frame_header { width, height, ..*header }).shape() {
        Ok(doubled) => Ok(doubled.downscaled(Downscale::Half)),
        Err(_) => header.shape(),
    }
}

/// Copies `header` to `smaller`, with the size of the picture that a context with this
/// `downscale` gives. Each side is rounded up, and so is each side of a 4:2:0 chroma plane.
///
/// # Safety
/// `header` is readable, and `smaller` is writable. They may be the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_header_downscaled(
    header: *const bitmirror_frame_header,
    downscale: u32,
    smaller: *mut bitmirror_frame_header,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let header = *borrow(header, "header")?;
        let shape = header.shape()?.downscaled(context::downscale(downscale.into())?);
        let (width, height) = (shape.width() as u32, shape.height() as u32);
        store(smaller, bitmirror_frame_header { width, height, ..header }, "smaller")
    })
}

/// Tells the bytes of a picture without padding, for the size and chroma in `header`.
///
/// # Safety
/// `header` is readable, and `len` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_picture_packed_len(
    format: bitmirror_format,
    header: *const bitmirror_frame_header,
    len: *mut usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let shape = picture_shape(borrow(header, "header")?)?;
        store(len, lookup(FORMATS, format, "format")?.packed_len(shape), "len")
    })
}

/// Fills in `picture` so that its rows and planes follow each other in `buffer` without padding.
///
/// # Safety
/// `header` is readable, and `picture` is writable. `buffer` is not touched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_picture_packed(
    format: bitmirror_format,
    header: *const bitmirror_frame_header,
    buffer: *mut u8,
    len: usize,
    picture: *mut bitmirror_picture,
) -> bitmirror_status {
    guard(|| {
        // SAFETY: the caller vouches for the pointer.
        let shape = picture_shape(unsafe { borrow(header, "header") }?)?;
        let layout = lookup(FORMATS, format, "format")?;
        let needed = layout.packed_len(shape);
        if span(buffer, len, "buffer")?.len() < needed {
            return Err(Failure::argument(format!(
                "{shape} as {layout} needs {needed} bytes, but the buffer holds {len}"
            )));
        }
        let (mut packed, mut data) = (bitmirror_picture { format, ..Default::default() }, buffer);
        for (plane, (stride, rows)) in packed.planes.iter_mut().zip(layout.plane_sizes(shape)) {
            *plane = bitmirror_picture_plane { data, len: stride * rows, stride };
            data = data.wrapping_add(plane.len);
        }
        // SAFETY: the caller vouches for the pointer.
        unsafe { store(picture, packed, "picture") }
    })
}
