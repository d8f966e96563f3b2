//! The caller's pictures.

use std::ffi::c_int;
use std::ops::Range;
use std::ptr::NonNull;

use bitmirror::pyrowave::{Chroma, Picture, PixelFormat, Shape, SourcePicture};
use bitmirror::{Plane, PlaneMut};

use crate::result::{Result, below, given, require};

/// The meaning of each `pyrowave_chroma_subsampling`, by its number.
const CHROMAS: [Chroma; 2] = [Chroma::Yuv420, Chroma::Yuv444];

/// The meaning of each `pyrowave_cpu_buffer_format`, by its number.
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

/// The format, size and strides of a [`CpuBuffer`], after they have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub format: PixelFormat,
    pub shape: Shape,
    strides: [usize; 3],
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
    pub(crate) fn layout(&self, shape: Shape) -> Result<Layout> {
        let (format, chroma) = FORMATS[below(self.format, FORMATS.len())?];
        require(sized(self.width, self.height, chroma)? == shape)?;
        for (plane, (width, height)) in format.plane_sizes(shape).enumerate() {
            require((width..=self.sizes[plane] / height).contains(&self.strides[plane]))?;
        }
        Ok(Layout { format, shape, strides: self.strides })
    }

    /// Borrows the rows for encoding.
    ///
    /// # Safety
    /// Each plane has its stated size, and nothing writes its rows while `self` is borrowed.
    pub(crate) unsafe fn source(&self, layout: Layout) -> Result<SourcePicture<'_>> {
        let view = |Rows { bytes, width, height, stride }| {
            // SAFETY: the rows lie within the size that the caller vouches for.
            unsafe { Plane::from_raw_parts(bytes, width, height, stride) }
        };
        let planes = self.planes(layout)?.into_iter().map(view);
        let planes = planes.collect::<bitmirror::Result<Vec<_>>>()?;
        Ok(SourcePicture::from_planes(layout.format, layout.shape, planes)?)
    }

    /// Borrows the rows for decoding, or gives `None` if two planes overlap and so cannot be borrowed.
    ///
    /// # Safety
    /// Each plane has its stated size, and nothing else uses its rows while `self` is borrowed.
    pub(crate) unsafe fn picture(&self, layout: Layout) -> Result<Option<Picture<'_>>> {
        let view = |Rows { bytes, width, height, stride }| {
            // SAFETY: the rows lie within the size that the caller vouches for, and do not overlap.
            unsafe { PlaneMut::from_raw_parts(bytes, width, height, stride) }
        };
        let planes = self.planes(layout)?;
        let overlaps_earlier = |(index, plane): (usize, &Rows)| {
            planes[..index].iter().any(|earlier| earlier.overlaps(plane))
        };
        if planes.iter().enumerate().any(overlaps_earlier) {
            return Ok(None);
        }
        let planes = planes.into_iter().map(view).collect::<bitmirror::Result<Vec<_>>>()?;
        Ok(Some(Picture::from_planes(layout.format, layout.shape, planes)?))
    }

    /// Fills the rows from a picture without padding, one plane after the other.
    ///
    /// # Safety
    /// As for [`Self::picture`].
    pub(crate) unsafe fn copy_from(&self, layout: Layout, mut packed: &[u8]) -> Result {
        for Rows { bytes, width, height, stride } in self.planes(layout)? {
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
}

impl Rows {
    fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.addresses(), other.addresses());
        ours.start < theirs.end && theirs.start < ours.end
    }

    fn addresses(&self) -> Range<usize> {
        let start = self.bytes.addr().get();
        start..start.saturating_add(self.bytes.len())
    }
}
