//! The texture sampler.

pub mod state;

use std::ffi::c_void;
use std::ops::Range;

use bitmirror::f16;
use bitmirror::sample::{self, Component, Layout, Point, Texels, Texture};

use super::image::*;
use crate::context::{bitmirror_context, run};
use crate::pointers::{disjoint, optional, slice, slice_mut, span, unused};
use crate::status::{Failure, Result, bitmirror_status, guard};
use state::bitmirror_sampler;

/// A texture. Its values are packed: channels, then x, y, z or layer, then level. Each level halves
/// every side, rounding down but not below 1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bitmirror_texture {
    /// The values, aligned for their type.
    pub data: *const c_void,
    /// The bytes that may be read from `data` on.
    pub len: usize,
    /// Any type but RGB10A2.
    pub value_type: bitmirror_type,
    /// 1 to 4 values a texel. 0 is 4.
    pub channels: u32,
    /// Texels along x.
    pub width: u32,
    /// Texels along y, or 0 for a 1D texture.
    pub height: u32,
    /// Texels along z, or 0 unless the texture is 3D.
    pub depth: u32,
    /// The layers of a 1D or 2D array, or 0 for no array.
    pub layers: u32,
    /// The number of mip levels. 0 is 1.
    pub levels: u32,
    pub reserved: [u64; 4],
}

/// A place in a texture. What the texture does not have is ignored.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bitmirror_point {
    /// x, y and z.
    pub position: [f32; 3],
    /// The layer of an array. Any past the end reads the last.
    pub layer: u32,
}

const _: () = assert!(size_of::<bitmirror_point>() == size_of::<Point>());

impl bitmirror_texture {
    fn layout(&self) -> Result<Layout> {
        let layout = match (self.height, self.depth, self.layers) {
            (0, 0, 0) => Layout::d1(self.width),
            (0, 0, layers) => Layout::d1_array(self.width, layers),
            (height, 0, 0) => Layout::d2(self.width, height),
            (height, 0, layers) => Layout::d2_array(self.width, height, layers),
            (height, depth, 0) => Layout::d3(self.width, height, depth),
            _ => return Err(Failure::argument("a 3D texture cannot have layers")),
        };
        let channels = if self.channels == 0 { 4 } else { self.channels as usize };
        Ok(layout.with_channels(channels).with_levels(self.levels.max(1)))
    }

    /// Borrows `count` values, none of which may lie in `output`.
    ///
    /// # Safety
    /// `data` has `len` bytes, which nothing writes during `'a`.
    unsafe fn values<'a, T>(&self, count: usize, output: Range<usize>) -> Result<&'a [T]> {
        let used = span(self.data.cast::<T>(), count, "texture")?;
        if used.len() > self.len {
            let (needed, len) = (used.len(), self.len);
            return Err(Failure::argument(format!(
                "texture needs {needed} bytes, but holds {len}"
            )));
        }
        disjoint(&[used, output])?;
        // SAFETY: the caller vouches for `len` bytes.
        unsafe { slice(self.data.cast(), count, "texture") }
    }

    /// # Safety
    /// As for [`Self::values`].
    unsafe fn view<'a>(&self, output: Range<usize>) -> Result<Texture<'a>> {
        unused(&self.reserved, "texture")?;
        let layout = self.layout()?;
        let count = layout.values()?;
        // SAFETY: the caller vouches for the memory.
        let texels = unsafe {
            match self.value_type {
                BITMIRROR_TYPE_F32 => Texels::F32(self.values(count, output)?),
                BITMIRROR_TYPE_F16 => Texels::F16(self.values(count, output)?),
                BITMIRROR_TYPE_UNORM8 => Texels::Unorm8(self.values(count, output)?),
                BITMIRROR_TYPE_UNORM16 => Texels::Unorm16(self.values(count, output)?),
                BITMIRROR_TYPE_U8 => Texels::U8(self.values(count, output)?),
                BITMIRROR_TYPE_U16 => Texels::U16(self.values(count, output)?),
                BITMIRROR_TYPE_U32 => Texels::U32(self.values(count, output)?),
                BITMIRROR_TYPE_I8 => Texels::I8(self.values(count, output)?),
                BITMIRROR_TYPE_I16 => Texels::I16(self.values(count, output)?),
                BITMIRROR_TYPE_I32 => Texels::I32(self.values(count, output)?),
                other => {
                    return Err(Failure::argument(format!("texture cannot have the type {other}")));
                }
            }
        };
        Ok(Texture::new(layout, texels)?)
    }
}

/// The caller's arguments, none of them checked yet.
struct Call {
    context: *const bitmirror_context,
    texture: *const bitmirror_texture,
    sampler: *const bitmirror_sampler,
    gathered: Option<u32>,
    points: *const bitmirror_point,
    count: usize,
    results: *mut c_void,
}

impl Call {
    /// # Safety
    /// The pointers are as `bitmirror_sample` asks.
    unsafe fn run(self, result_type: bitmirror_type) -> Result<()> {
        // SAFETY: the caller vouches for the pointers.
        unsafe {
            match result_type {
                BITMIRROR_TYPE_F32 => self.run_as::<f32>(),
                BITMIRROR_TYPE_F16 => self.run_as::<f16>(),
                // Signed and unsigned results have the same bits.
                BITMIRROR_TYPE_U8 | BITMIRROR_TYPE_I8 => self.run_as::<u8>(),
                BITMIRROR_TYPE_U16 | BITMIRROR_TYPE_I16 => self.run_as::<u16>(),
                BITMIRROR_TYPE_U32 | BITMIRROR_TYPE_I32 => self.run_as::<u32>(),
                other => Err(Failure::argument(format!("results cannot have the type {other}"))),
            }
        }
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn run_as<R: Component>(self) -> Result<()> {
        let Self { context, count, gathered, .. } = self;
        let (points, results) = (self.points.cast::<Point>(), self.results.cast::<[R; 4]>());
        let output = span(results, count, "results")?;
        disjoint(&[span(points, count, "points")?, output.clone()])?;
        // SAFETY: the caller vouches for the pointers, and the results overlap no input.
        unsafe {
            let sampler = optional(self.sampler, "sampler")?.copied().unwrap_or_default();
            let (sampler, lookup) = sampler.checked()?;
            let texture = match optional(self.texture, "texture")? {
                Some(texture) => texture.view(output)?,
                None => Texture::null(),
            };
            let (points, results) =
                (slice(points, count, "points")?, slice_mut(results, count, "results")?);
            let [x, y, _] = lookup.offset;
            run(context, |execution| match gathered {
                Some(c) => sample::gather_batch(
                    &texture,
                    sampler,
                    c as usize,
                    [x, y],
                    points,
                    results,
                    execution,
                ),
                None => sample::sample_batch(&texture, sampler, lookup, points, results, execution),
            })
        }
    }
}

/// Samples `count` points, and writes four values of `result_type` for each: F32 or F16 from a
/// float or normalised texture, any integer type from an integer one. `texture` may be null, which
/// gives zeros, and `sampler` may be null, for the defaults.
///
/// # Safety
/// `context` is null or live. `texture` is null or has its `len` bytes, `sampler` is null or
/// readable, `points` has `count` entries, and `results` has room for four values for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_sample(
    context: *const bitmirror_context,
    texture: *const bitmirror_texture,
    sampler: *const bitmirror_sampler,
    points: *const bitmirror_point,
    count: usize,
    result_type: bitmirror_type,
    results: *mut c_void,
) -> bitmirror_status {
    let call = Call { context, texture, sampler, gathered: None, points, count, results };
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { call.run(result_type) })
}

/// Like `bitmirror_sample`, but reads one `component`, 0 to 3, of the four texels around each point
/// of a 2D texture or array: left bottom, right bottom, right top, left top, where top is the lower y.
///
/// # Safety
/// As for `bitmirror_sample`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_gather(
    context: *const bitmirror_context,
    texture: *const bitmirror_texture,
    sampler: *const bitmirror_sampler,
    component: u32,
    points: *const bitmirror_point,
    count: usize,
    result_type: bitmirror_type,
    results: *mut c_void,
) -> bitmirror_status {
    let call =
        Call { context, texture, sampler, gathered: Some(component), points, count, results };
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { call.run(result_type) })
}
