//! The caller's memory that a frame is decoded into.

use std::ops::Range;

use bitmirror::pyrowave::{Picture, PixelFormat, Shape};

use super::header::{bitmirror_colour, bitmirror_frame_header};
use crate::pointers::{borrow, disjoint, optional, slice_mut, span, store, unused};
use crate::status::{Failure, Result, bitmirror_status, guard, lookup};

/// How decoded samples are laid out. Samples wider than a byte are little-endian.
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
/// One plane of R, G, B, 255 bytes.
pub const BITMIRROR_FORMAT_RGBA: bitmirror_format = 6;
/// One plane of B, G, R, 255 bytes.
pub const BITMIRROR_FORMAT_BGRA: bitmirror_format = 7;
/// One plane of linear R, G, B, 1 as half floats, where 1 is 80 nits. For BT.2020 PQ only.
pub const BITMIRROR_FORMAT_SCRGB: bitmirror_format = 8;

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
];

/// One plane of a picture. It needs no alignment, and the padding between rows is left alone.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_picture_plane {
    /// The first row.
    pub data: *mut u8,
    /// The bytes that may be written from `data` on. The last row needs no padding.
    pub len: usize,
    /// The bytes from the start of one row to the start of the next.
    pub stride: usize,
}

/// The memory to decode a frame into. A smaller frame fills its top left corner.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_picture {
    /// The layout of the planes.
    pub format: bitmirror_format,
    /// As many as the format has; the others are ignored. Their rows must not interleave.
    pub planes: [bitmirror_picture_plane; 3],
    /// The description to convert to RGB by, or null for the frame header's.
    pub colour: *const bitmirror_colour,
    pub reserved: [u64; 4],
}

impl bitmirror_picture {
    /// Borrows what a frame of `shape` needs of the planes, none of which may overlap `input`.
    pub(super) unsafe fn view<'a>(&self, shape: Shape, input: Range<usize>) -> Result<Picture<'a>> {
        const NAMES: [&str; 3] = ["plane 0", "plane 1", "plane 2"];
        unused(&self.reserved, "picture")?;
        let format = lookup(FORMATS, self.format, "format")?;
        // SAFETY: the caller vouches for the pointer.
        let colour = unsafe { optional(self.colour, "colour") }?.map(bitmirror_colour::checked);
        let mut spans = [0..0, 0..0, 0..0, input];
        for (index, (row, rows)) in format.plane_sizes(shape).enumerate() {
            let bitmirror_picture_plane { data, len, stride } = self.planes[index];
            let needed = (rows - 1).saturating_mul(stride).saturating_add(row);
            spans[index] = span(data, len.min(needed), NAMES[index])?;
        }
        disjoint(&spans)?;
        let planes = (0..format.plane_sizes(shape).len()).filter_map(|index| {
            let plane = self.planes[index];
            // SAFETY: the spans lie within what the caller vouches for, and do not overlap.
            let bytes = unsafe { slice_mut(plane.data, spans[index].len(), NAMES[index]) };
            Some((bytes.ok()?, plane.stride))
        });
        let picture = Picture::strided(format, shape, planes)?;
        Ok(match colour {
            Some(colour) => picture.with_colour(colour?),
            None => picture,
        })
    }
}

/// Tells the bytes of a picture without padding, for the size and chroma in `header`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_picture_packed_len(
    format: bitmirror_format,
    header: *const bitmirror_frame_header,
    len: *mut usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let shape = borrow(header, "header")?.shape()?;
        store(len, lookup(FORMATS, format, "format")?.packed_len(shape), "len")
    })
}

/// Fills in `picture` so that its rows and planes follow each other in `buffer` without padding.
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
        let shape = unsafe { borrow(header, "header") }?.shape()?;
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
