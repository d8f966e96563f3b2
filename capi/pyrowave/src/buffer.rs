//! The caller's pictures.

use std::ffi::c_int;
use std::ops::Range;
use std::ptr::NonNull;

use bitmirror::pyrowave::{Chroma, Picture, PixelFormat, Shape, SourcePicture};
use bitmirror::{Plane, PlaneMut};

use crate::result::{Result, below, given, require};

/// By `pyrowave_chroma_subsampling`.
const CHROMAS: [Chroma; 2] = [Chroma::Yuv420, Chroma::Yuv444];

/// By `pyrowave_cpu_buffer_format`.
const FORMATS: [(PixelFormat, Chroma); 7] = [
    (PixelFormat::Nv12, Chroma::Yuv420),
    (PixelFormat::Yuv8, Chroma::Yuv420),
    (PixelFormat::Yuv8, Chroma::Yuv444),
    (PixelFormat::Yuv10, Chroma::Yuv420),
    (PixelFormat::Yuv10, Chroma::Yuv444),
    (PixelFormat::Yuv16, Chroma::Yuv420),
    (PixelFormat::Yuv16, Chroma::Yuv444),
];

pub fn shape(width: c_int, height: c_int, chroma: c_int) -> Result<Shape> {
    sized(width, height, CHROMAS[below(chroma, CHROMAS.len())?])
}

fn sized(width: c_int, height: c_int, chroma: Chroma) -> Result<Shape> {
    Ok(Shape::new(below(width, usize::MAX)?, below(height, usize::MAX)?, chroma)?)
}

/// `pyrowave_cpu_buffer`.
#[repr(C)]
pub struct CpuBuffer {
    data: [Option<NonNull<u8>>; 3],
    strides: [usize; 3],
    sizes: [usize; 3],
    width: c_int,
    height: c_int,
    format: c_int,
}

/// All of a [`CpuBuffer`] but its pointers, checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub format: PixelFormat,
    pub shape: Shape,
    strides: [usize; 3],
    sizes: [usize; 3],
}

/// One plane of a buffer, checked but not yet borrowed.
#[derive(Clone, Copy)]
struct Rows {
    /// From the first row's start to the last row's end.
    bytes: NonNull<[u8]>,
    width: usize,
    height: usize,
    stride: usize,
}

impl CpuBuffer {
    /// Checks that the buffer holds a picture of `shape`.
    pub fn layout(&self, shape: Shape) -> Result<Layout> {
        let (format, chroma) = FORMATS[below(self.format, FORMATS.len())?];
        require(sized(self.width, self.height, chroma)? == shape)?;
        for (plane, (width, height)) in format.plane_sizes(shape).enumerate() {
            let is_bytes = format == PixelFormat::Yuv8 || format == PixelFormat::Nv12 && plane == 0;
            let (stride, texel) = (self.strides[plane], if is_bytes { 1 } else { 2 });
            require(stride.is_multiple_of(texel) && u32::try_from(stride / texel).is_ok())?;
            require((width..=self.sizes[plane] / height).contains(&stride))?;
        }
        Ok(Layout { format, shape, strides: self.strides, sizes: self.sizes })
    }

    /// Borrows the rows for encoding.
    ///
    /// # Safety
    /// Each plane has its stated size, and nothing writes its rows while `self` is borrowed.
    pub unsafe fn source(&self, layout: Layout) -> Result<SourcePicture<'_>> {
        let view = |Rows { bytes, width, height, stride }| {
            // SAFETY: the rows lie within the size that the caller vouches for.
            unsafe { Plane::from_raw_parts(bytes, width, height, stride) }
        };
        let planes = self.planes(layout)?.into_iter().map(view);
        let planes = planes.collect::<bitmirror::Result<Vec<_>>>()?;
        Ok(SourcePicture::from_planes(layout.format, layout.shape, planes)?)
    }

    /// Borrows the rows for decoding.
    ///
    /// # Safety
    /// Each plane has its stated size, and nothing else uses its rows while `self` is borrowed.
    pub unsafe fn picture(&self, layout: Layout) -> Result<Picture<'_>> {
        let view = |Rows { bytes, width, height, stride }| {
            // SAFETY: the rows lie within the size that the caller vouches for, and do not overlap.
            unsafe { PlaneMut::from_raw_parts(bytes, width, height, stride) }
        };
        let planes = self.disjoint_planes(layout)?.into_iter().map(view);
        let planes = planes.collect::<bitmirror::Result<Vec<_>>>()?;
        Ok(Picture::from_planes(layout.format, layout.shape, planes)?)
    }

    /// Fills the rows from a picture without padding.
    ///
    /// # Safety
    /// As for [`Self::picture`].
    pub unsafe fn copy_from(&self, layout: Layout, mut packed: &[u8]) -> Result {
        for Rows { bytes, width, height, stride } in self.disjoint_planes(layout)? {
            for (y, row) in given(packed.split_off(..width * height))?.chunks(width).enumerate() {
                // SAFETY: the row lies within the size that the caller vouches for.
                unsafe {
                    bytes.cast::<u8>().add(y * stride).as_ptr().copy_from(row.as_ptr(), width)
                };
            }
        }
        Ok(())
    }

    fn planes(&self, layout: Layout) -> Result<Vec<Rows>> {
        let rows = |(plane, (width, height)): (usize, (usize, usize))| {
            let (first, stride) = (given(self.data[plane])?, layout.strides[plane]);
            let bytes = NonNull::slice_from_raw_parts(first, (height - 1) * stride + width);
            Ok(Rows { bytes, width, height, stride })
        };
        layout.format.plane_sizes(layout.shape).enumerate().map(rows).collect()
    }

    fn disjoint_planes(&self, layout: Layout) -> Result<Vec<Rows>> {
        let planes = self.planes(layout)?;
        for (index, plane) in planes.iter().enumerate() {
            let Range { start, end } = plane.addresses();
            let mut earlier = planes[..index].iter().map(Rows::addresses);
            require(earlier.all(|other| other.end <= start || end <= other.start))?;
        }
        Ok(planes)
    }
}

impl Rows {
    fn addresses(&self) -> Range<usize> {
        let start = self.bytes.addr().get();
        start..start.saturating_add(self.bytes.len())
    }
}
