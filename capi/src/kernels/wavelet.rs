//! PyroWave's two kernels on their own.

use bitmirror::idwt::{self, Shift};
use bitmirror::{Coefficient, dequant, f16};

use super::image::{BITMIRROR_TYPE_F16, BITMIRROR_TYPE_F32, Image, bitmirror_image};
use crate::context::{bitmirror_context, run};
use crate::pointers::{disjoint, slice, span};
use crate::status::{Result, bitmirror_status, guard};

/// The offset of a block that was not sent, whose coefficients are all zero.
pub const BITMIRROR_DEQUANT_ABSENT: u32 = 0xffff_ffff;

const _: () = assert!(BITMIRROR_DEQUANT_ABSENT == dequant::ABSENT);

/// `wavelet_dequant`: decodes one band into `output`, which has one F32 or F16 a pixel. `offsets`
/// has an entry for each 32x32 block, row by row: where its record begins in `payload`, in 4-byte
/// words, or `BITMIRROR_DEQUANT_ABSENT`. After an error the output is untouched.
///
/// # Safety
/// `context` is null or live. `offsets` has `blocks` entries and `payload` has `payload_len` bytes.
/// `output` has its `len` bytes, and nothing else uses its rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_dequant(
    context: *const bitmirror_context,
    offsets: *const u32,
    blocks: usize,
    payload: *const u8,
    payload_len: usize,
    output: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let output = Image::read(output, "output")?;
        let (offsets, payload) =
            (slice(offsets, blocks, "offsets")?, slice(payload, payload_len, "payload")?);
        match output.value_type() {
            BITMIRROR_TYPE_F32 => band::<f32>(context, offsets, payload, output),
            BITMIRROR_TYPE_F16 => band::<f16>(context, offsets, payload, output),
            _ => Err(output.wrong_type()),
        }
    })
}

/// # Safety
/// `context` is null or live. `output` has its `len` bytes, and nothing else uses its rows.
unsafe fn band<T: Coefficient>(
    context: *const bitmirror_context,
    offsets: &[u32],
    payload: &[u8],
    output: Image,
) -> Result<()> {
    let output = output.grid::<T>()?;
    disjoint(&[output.span.clone(), span(offsets.as_ptr(), offsets.len(), "offsets")?])?;
    disjoint(&[output.span.clone(), span(payload.as_ptr(), payload.len(), "payload")?])?;
    // SAFETY: the caller vouches for the pointers, and the output overlaps no input.
    unsafe {
        let output = output.plane_mut()?;
        run(context, |execution| dequant::band(offsets, payload, output, execution))
    }
}

/// `idwt`: synthesises one level from four `bands`, LL, HL, LH and HH, all F32 or all F16, whose
/// sides are 4 to 8192. `output` is F32 and up to twice as wide and high. Unless `dc_shift` is 0,
/// 0.5 is added, which makes the last level the picture.
///
/// # Safety
/// `context` is null or live. `bands` leads to four images. Each image has its `len` bytes, and
/// nothing else uses the rows of `output`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_idwt(
    context: *const bitmirror_context,
    bands: *const bitmirror_image,
    dc_shift: u32,
    output: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let ll = Image::read(bands, "bands[0]")?;
        let band =
            |index, name| Image::read(bands.wrapping_add(index), name)?.of_type(ll.value_type());
        let bands = [ll, band(1, "bands[1]")?, band(2, "bands[2]")?, band(3, "bands[3]")?];
        let output = Image::read(output, "output")?.of_type(BITMIRROR_TYPE_F32)?;
        let shift = if dc_shift == 0 { Shift::None } else { Shift::Dc };
        match ll.value_type() {
            BITMIRROR_TYPE_F32 => level::<f32>(context, bands, shift, output),
            BITMIRROR_TYPE_F16 => level::<f16>(context, bands, shift, output),
            _ => Err(ll.wrong_type()),
        }
    })
}

/// # Safety
/// `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
/// `output`.
unsafe fn level<T: Coefficient>(
    context: *const bitmirror_context,
    [ll, hl, lh, hh]: [Image; 4],
    shift: Shift,
    output: Image,
) -> Result<()> {
    let output = output.grid()?;
    let plane = |band: Image| {
        let band = band.grid::<T>()?;
        disjoint(&[band.span.clone(), output.span.clone()])?;
        // SAFETY: the caller vouches for the memory.
        unsafe { band.plane() }
    };
    let bands = [plane(ll)?, plane(hl)?, plane(lh)?, plane(hh)?];
    // SAFETY: the caller vouches for the pointers, and the output overlaps no band.
    unsafe {
        let output = output.plane_mut()?;
        run(context, |execution| idwt::level(bands, shift, output, execution))
    }
}
