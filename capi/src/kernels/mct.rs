//! The JPEG 2000 colour transforms.

use bitmirror::Execution;
use bitmirror::mct::{self, Rounding};

use super::image::{BITMIRROR_TYPE_F32, BITMIRROR_TYPE_U8, Image, bitmirror_image};
use crate::context::{bitmirror_context, run};
use crate::pointers::{disjoint, optional, slice_mut, span, store};
use crate::status::{Result, bitmirror_status, guard};

/// The code of the reversible transform, for `bitmirror_mct_inverse`.
pub const BITMIRROR_MCT_REVERSIBLE: u32 = 0;
/// The code of the irreversible transform, for `bitmirror_mct_inverse`.
pub const BITMIRROR_MCT_IRREVERSIBLE: u32 = 1;

/// What the inverse kernel leaves in a status buffer that started as zeros.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bitmirror_mct_status {
    /// 0 for success, 1 for an unknown transform.
    pub code: u32,
    /// The unknown transform's code, or 0.
    pub detail: u32,
    pub reserved: [u64; 1],
}

/// # Safety
/// `context` is null or live. Each plane has `len` floats that nothing else uses.
unsafe fn in_place<T: Send>(
    context: *const bitmirror_context,
    [a, b, c]: [*mut f32; 3],
    len: usize,
    kernel: impl FnOnce([&mut [f32]; 3], Execution) -> bitmirror::Result<T> + Send,
) -> Result<T> {
    disjoint(&[span(a, len, "plane0")?, span(b, len, "plane1")?, span(c, len, "plane2")?])?;
    // SAFETY: the caller vouches for the pointers, and the planes do not overlap.
    unsafe {
        let planes = [
            slice_mut(a, len, "plane0")?,
            slice_mut(b, len, "plane1")?,
            slice_mut(c, len, "plane2")?,
        ];
        run(context, |execution| kernel(planes, execution))
    }
}

/// # Safety
/// `addends` is null or leads to three floats.
unsafe fn addends_or_zero(addends: *const f32) -> Result<[f32; 3]> {
    // SAFETY: the caller vouches for three floats.
    Ok(unsafe { optional(addends.cast(), "addends") }?.copied().unwrap_or_default())
}

/// Turns three planes of `len` floats from R, G, B into Y, Cb, Cr, reversibly.
///
/// # Safety
/// `context` is null or live. Each plane has `len` floats that nothing else uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_mct_forward_rct(
    context: *const bitmirror_context,
    plane0: *mut f32,
    plane1: *mut f32,
    plane2: *mut f32,
    len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { in_place(context, [plane0, plane1, plane2], len, mct::forward_rct) })
}

/// Turns three planes of `len` floats from R, G, B into Y, Cb, Cr, irreversibly.
///
/// # Safety
/// `context` is null or live. Each plane has `len` floats that nothing else uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_mct_forward_ict(
    context: *const bitmirror_context,
    plane0: *mut f32,
    plane1: *mut f32,
    plane2: *mut f32,
    len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { in_place(context, [plane0, plane1, plane2], len, mct::forward_ict) })
}

/// Turns Y, Cb, Cr into R, G, B and adds three `addends`, which may be null for zeros. An unknown
/// `transform` is no error of the call: as on the GPU, it leaves the planes alone and shows in
/// `status`, unless `len` is 0.
///
/// # Safety
/// `context` is null or live. Each plane has `len` floats that nothing else uses. `addends` is null
/// or has three floats, and `status` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_mct_inverse(
    context: *const bitmirror_context,
    plane0: *mut f32,
    plane1: *mut f32,
    plane2: *mut f32,
    len: usize,
    transform: u32,
    addends: *const f32,
    status: *mut bitmirror_mct_status,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        span(status, 1, "status")?;
        let addends = addends_or_zero(addends)?;
        let mct::Status { code, detail, .. } =
            in_place(context, [plane0, plane1, plane2], len, |planes, execution| {
                mct::inverse(planes, transform, addends, execution)
            })?;
        store(status, bitmirror_mct_status { code, detail, reserved: [0] }, "status")
    })
}

/// The forward ICT with the explicit fused multiply-adds of later j2k-metal. It needs the automatic
/// or the reference backend.
///
/// # Safety
/// `context` is null or live. Each plane has `len` floats that nothing else uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_mct_forward_ict_pinned(
    context: *const bitmirror_context,
    plane0: *mut f32,
    plane1: *mut f32,
    plane2: *mut f32,
    len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { in_place(context, [plane0, plane1, plane2], len, mct::forward_ict_pinned) })
}

/// The inverse of `bitmirror_mct_forward_ict_pinned`. Unless `round` is 0, it rounds to the nearest
/// even integer before it adds three `addends`, which may be null for zeros.
///
/// # Safety
/// `context` is null or live. Each plane has `len` floats that nothing else uses. `addends` is null
/// or has three floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_mct_inverse_ict_pinned(
    context: *const bitmirror_context,
    plane0: *mut f32,
    plane1: *mut f32,
    plane2: *mut f32,
    len: usize,
    round: u32,
    addends: *const f32,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let rounding = if round == 0 { Rounding::None } else { Rounding::NearestEven };
        let addends = addends_or_zero(addends)?;
        in_place(context, [plane0, plane1, plane2], len, |planes, execution| {
            mct::inverse_ict_pinned(planes, rounding, addends, execution)
        })
    })
}

/// Subtracts `sample_offset` from `source`, which has three U8 a pixel, and writes its forward RCT
/// to three F32 `planes` of one size. Smaller planes crop it; larger ones are padded with black.
///
/// # Safety
/// `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
/// `planes`. There are three of those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_mct_deinterleave_rct_rgb8(
    context: *const bitmirror_context,
    source: *const bitmirror_image,
    sample_offset: u32,
    planes: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers, and overlaps are refused.
    guard(|| unsafe {
        let source = Image::read(source, "source")?.of_type(BITMIRROR_TYPE_U8)?.grid_of(3)?;
        let grid = |index, name| {
            Image::read(planes.wrapping_add(index), name)?.of_type(BITMIRROR_TYPE_F32)?.grid()
        };
        let [y, cb, cr] = [grid(0, "planes[0]")?, grid(1, "planes[1]")?, grid(2, "planes[2]")?];
        disjoint(&[&source.span, &y.span, &cb.span, &cr.span].map(Clone::clone))?;
        let (source, planes) =
            (source.plane()?, [y.plane_mut()?, cb.plane_mut()?, cr.plane_mut()?]);
        run(context, |execution| {
            mct::deinterleave_rct_rgb8(source, sample_offset, planes, execution)
        })
    })
}
