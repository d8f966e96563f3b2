//! The presentation shaders.

use bitmirror::f16;
use bitmirror::present::{self, Pixel, Rgb10A2};

use super::image::{
    BITMIRROR_TYPE_F16, BITMIRROR_TYPE_F32, BITMIRROR_TYPE_RGB10A2, BITMIRROR_TYPE_UNORM8,
    BITMIRROR_TYPE_UNORM16, Image, bitmirror_image,
};
use crate::context::{bitmirror_context, run};
use crate::pointers::{borrow, disjoint, span, store};
use crate::status::{Failure, Result, bitmirror_status, guard};

/// Evaluates `$body` with `$pixel` as the type of an RGBA image's pixels.
macro_rules! with_pixel {
    ($image:expr, $pixel:ident => $body:expr) => {
        with_pixel!($image, $pixel => $body, BITMIRROR_TYPE_F32: [f32; 4],
            BITMIRROR_TYPE_F16: [f16; 4], BITMIRROR_TYPE_UNORM8: [u8; 4],
            BITMIRROR_TYPE_UNORM16: [u16; 4], BITMIRROR_TYPE_RGB10A2: Rgb10A2)
    };
    ($image:expr, $pixel:ident => $body:expr, $($code:ident: $type:ty),*) => {
        match $image.value_type() {
            $($code => {
                type $pixel = $type;
                $body
            })*
            _ => Err($image.wrong_type()),
        }
    };
}

#[derive(Clone, Copy)]
enum Shader {
    Copy { scale: f32 },
    PqToScrgb,
}

/// # Safety
/// `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
/// `target`.
unsafe fn shade(
    context: *const bitmirror_context,
    shader: Shader,
    source: *const bitmirror_image,
    target: *const bitmirror_image,
) -> Result<()> {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let (source, target) = (Image::read(source, "source")?, Image::read(target, "target")?);
        with_pixel!(source, S => with_pixel!(target, T => {
            shade_as::<S, T>(context, shader, source, target)
        }))
    }
}

/// # Safety
/// As for [`shade`].
unsafe fn shade_as<S: Pixel, T: Pixel>(
    context: *const bitmirror_context,
    shader: Shader,
    source: Image,
    target: Image,
) -> Result<()> {
    let (source, target) = (source.grid::<S>()?, target.grid::<T>()?);
    disjoint(&[source.span.clone(), target.span.clone()])?;
    // SAFETY: the caller vouches for the pointers, and the images do not overlap.
    unsafe {
        let (source, target) = (source.plane()?, target.plane_mut()?);
        run(context, |execution| match shader {
            Shader::Copy { scale } => present::copy(source, scale, target, execution),
            Shader::PqToScrgb => present::pq_to_scrgb(source, target, execution),
        })
    }
}

/// The full-screen triangle's vertex shader: four floats each of `position` and `attribute`.
///
/// # Safety
/// `position` and `attribute` each have room for four floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_present_vertex(
    index: u32,
    position: *mut f32,
    attribute: *mut f32,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let vertex = present::vertex(index);
        span(attribute, 4, "attribute")?;
        store(position.cast(), vertex.position, "position")?;
        store(attribute.cast(), vertex.attribute, "attribute")
    })
}

/// Copies `source` with R, G and B multiplied by `scale`, and filters it if the sizes differ. Both
/// images are RGBA, each of F32, F16, UNORM8, UNORM16 or RGB10A2.
///
/// # Safety
/// `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
/// `target`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_present_copy(
    context: *const bitmirror_context,
    source: *const bitmirror_image,
    scale: f32,
    target: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { shade(context, Shader::Copy { scale }, source, target) })
}

/// Turns BT.2020 PQ into linear scRGB, where 1 is 80 nits. The images are as for
/// `bitmirror_present_copy`.
///
/// # Safety
/// `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
/// `target`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_present_pq_to_scrgb(
    context: *const bitmirror_context,
    source: *const bitmirror_image,
    target: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe { shade(context, Shader::PqToScrgb, source, target) })
}

/// Tells the three `low` and three `high` bounds of what a conforming GPU computes from three PQ
/// `codes`. `BITMIRROR_NONE` where its result is undefined.
///
/// # Safety
/// `codes` has three floats, and `low` and `high` each have room for three.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_present_pq_to_scrgb_interval(
    codes: *const f32,
    low: *mut f32,
    high: *mut f32,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let codes = *borrow(codes.cast(), "codes")?;
        disjoint(&[span(low, 3, "low")?, span(high, 3, "high")?])?;
        let intervals = present::pq_to_scrgb_interval(codes).ok_or_else(Failure::none)?;
        store(low.cast(), intervals.each_ref().map(|interval| *interval.start()), "low")?;
        store(high.cast(), intervals.each_ref().map(|interval| *interval.end()), "high")
    })
}

/// Fills the RGBA `target` with the four floats of `colour`.
///
/// # Safety
/// `context` is null or live. `target` has its `len` bytes, and nothing else uses its rows.
/// `colour` has four floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_present_solid(
    context: *const bitmirror_context,
    colour: *const f32,
    target: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let (colour, target) = (*borrow(colour.cast(), "colour")?, Image::read(target, "target")?);
        with_pixel!(target, T => {
            let target = target.grid::<T>()?.plane_mut()?;
            run(context, |execution| present::solid(colour, target, execution))
        })
    })
}

/// Fills the RGBA `target` with ((x + 0.5) / width, (y + 0.5) / height, 0, 1).
///
/// # Safety
/// `context` is null or live. `target` has its `len` bytes, and nothing else uses its rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_present_attribute(
    context: *const bitmirror_context,
    target: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let target = Image::read(target, "target")?;
        with_pixel!(target, T => {
            let target = target.grid::<T>()?.plane_mut()?;
            run(context, |execution| present::attribute(target, execution))
        })
    })
}

/// The pass that writes no colour. `depth` has one F32 a pixel, and gets the triangle's depth, 0.
///
/// # Safety
/// `context` is null or live. `depth` has its `len` bytes, and nothing else uses its rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_present_depth_only(
    context: *const bitmirror_context,
    depth: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let depth =
            Image::read(depth, "depth")?.of_type(BITMIRROR_TYPE_F32)?.grid()?.plane_mut()?;
        run(context, |execution| present::depth_only(depth, execution))
    })
}
