//! The caller's two-dimensional buffers.

use std::ffi::c_void;
use std::ops::Range;

use bitmirror::{Plane, PlaneMut};

use crate::pointers::{borrow, plane, plane_mut, span, unused};
use crate::status::{Failure, Result};

/// The type of the values in an image, a texture or a result, in the machine's byte order.
pub type bitmirror_type = u32;
/// `float`.
pub const BITMIRROR_TYPE_F32: bitmirror_type = 0;
/// IEEE half floats, as `uint16_t`.
pub const BITMIRROR_TYPE_F16: bitmirror_type = 1;
/// `uint8_t` codes that stand for code / 255.
pub const BITMIRROR_TYPE_UNORM8: bitmirror_type = 2;
/// `uint16_t` codes that stand for code / 65535.
pub const BITMIRROR_TYPE_UNORM16: bitmirror_type = 3;
/// A whole pixel in a `uint32_t`: ten bits each of R, G and B from the low end, then two of alpha.
pub const BITMIRROR_TYPE_RGB10A2: bitmirror_type = 4;
/// `uint8_t`.
pub const BITMIRROR_TYPE_U8: bitmirror_type = 5;
/// `uint16_t`.
pub const BITMIRROR_TYPE_U16: bitmirror_type = 6;
/// `uint32_t`.
pub const BITMIRROR_TYPE_U32: bitmirror_type = 7;
/// `int8_t`.
pub const BITMIRROR_TYPE_I8: bitmirror_type = 8;
/// `int16_t`.
pub const BITMIRROR_TYPE_I16: bitmirror_type = 9;
/// `int32_t`.
pub const BITMIRROR_TYPE_I32: bitmirror_type = 10;

/// Rows of pixels. Each function says how many values a pixel has, and of which types. Images that
/// are only read may share memory; one that is written must not overlap or interleave with another.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bitmirror_image {
    /// The first row, aligned for the type.
    pub data: *mut c_void,
    /// The bytes that may be used from `data` on. The last row needs no padding.
    pub len: usize,
    /// The bytes from the start of one row to the start of the next: a multiple of a pixel's size,
    /// or any number for packed RGB8. 0 means no padding.
    pub stride: usize,
    /// Pixels in a row.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// The type of the values.
    pub value_type: bitmirror_type,
    pub reserved: [u64; 2],
}

/// An image as elements of `T`, checked but not yet borrowed, so that overlaps can be refused first.
pub(super) struct Grid<T> {
    data: *mut T,
    len: usize,
    width: usize,
    height: usize,
    stride: usize,
    name: &'static str,
    pub(super) span: Range<usize>,
}

/// A copy of the caller's description of an image, with the parameter's name.
#[derive(Clone, Copy)]
pub(super) struct Image(bitmirror_image, &'static str);

impl Image {
    /// # Safety
    /// `image` is null or readable.
    pub(super) unsafe fn read(image: *const bitmirror_image, name: &'static str) -> Result<Self> {
        // SAFETY: the caller vouches for the pointer.
        let image = *unsafe { borrow(image, name) }?;
        unused(&image.reserved, name)?;
        Ok(Self(image, name))
    }

    pub(super) fn value_type(self) -> bitmirror_type {
        self.0.value_type
    }

    pub(super) fn wrong_type(self) -> Failure {
        Failure::argument(format!("{} cannot have the type {}", self.1, self.0.value_type))
    }

    pub(super) fn of_type(self, wanted: bitmirror_type) -> Result<Self> {
        if self.value_type() == wanted { Ok(self) } else { Err(self.wrong_type()) }
    }

    /// With one `T` for each pixel.
    pub(super) fn grid<T>(self) -> Result<Grid<T>> {
        self.grid_of(1)
    }

    /// With `per_pixel` elements for each pixel.
    pub(super) fn grid_of<T>(self, per_pixel: usize) -> Result<Grid<T>> {
        let Self(image, name) = self;
        let size = size_of::<T>();
        if !image.stride.is_multiple_of(size) {
            return Err(Failure::argument(format!(
                "the stride of {name} is no multiple of {size}"
            )));
        }
        let (width, height) =
            ((image.width as usize).saturating_mul(per_pixel), image.height as usize);
        let stride = if image.stride == 0 { width } else { image.stride / size };
        let needed = height
            .checked_sub(1)
            .map_or(0, |rows| rows.saturating_mul(stride).saturating_add(width));
        if needed > image.len / size {
            let (needed, len) = (needed.saturating_mul(size), image.len);
            return Err(Failure::argument(format!("{name} needs {needed} bytes, but holds {len}")));
        }
        let data = image.data.cast::<T>();
        Ok(Grid { data, len: needed, width, height, stride, name, span: span(data, needed, name)? })
    }
}

impl<T> Grid<T> {
    /// # Safety
    /// The image has its `len` bytes, and nothing writes its rows during `'a`.
    pub(super) unsafe fn plane<'a>(&self) -> Result<Plane<'a, T>> {
        // SAFETY: the caller vouches for the memory.
        unsafe { plane(self.data, self.len, self.width, self.height, self.stride, self.name) }
    }

    /// # Safety
    /// The image has its `len` bytes, and nothing else uses its rows during `'a`.
    pub(super) unsafe fn plane_mut<'a>(&self) -> Result<PlaneMut<'a, T>> {
        // SAFETY: the caller vouches for the memory, and has refused overlaps.
        unsafe { plane_mut(self.data, self.len, self.width, self.height, self.stride, self.name) }
    }
}
