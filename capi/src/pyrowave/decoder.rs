//! From a frame to pixels.

use bitmirror::pyrowave::{Decoder, Picture};

use super::assembler::bitmirror_assembler;
use super::header::{bitmirror_block_counts, bitmirror_frame_header};
use super::picture::bitmirror_picture;
use crate::context::bitmirror_context;
use crate::pointers::{borrow, borrow_mut, create, destroy, slice, span, store, store_optional};
use crate::status::{Failure, Result, bitmirror_status, guard};

/// Decodes PyroWave frames of any size. It keeps nothing but working memory between them.
pub struct bitmirror_decoder {
    context: bitmirror_context,
    decoder: Decoder,
}

/// Makes a decoder that shares the threads of `context`, which may then be freed.
///
/// # Safety
/// `context` is null or live. `decoder` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_decoder_new(
    context: *const bitmirror_context,
    decoder: *mut *mut bitmirror_decoder,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        create(decoder, "decoder", || {
            let context = bitmirror_context::shared(context)?;
            let decoder = context.install(|| Decoder::new(context.options))?;
            Ok(bitmirror_decoder { context, decoder })
        })
    })
}

/// Frees a decoder, which may be null.
///
/// # Safety
/// `decoder` is null, or live and not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_decoder_free(decoder: *mut bitmirror_decoder) {
    // SAFETY: the caller vouches for the pointer.
    unsafe { destroy(decoder) }
}

/// Gives the header of a whole frame, for making a picture that fits it. A frame over the context's
/// pixel limit is an error, so a hostile header cannot make the caller allocate without bound.
///
/// # Safety
/// `decoder` is live and changed by no other thread, `frame` is readable for `len` bytes, and `header`
/// is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_decoder_peek(
    decoder: *const bitmirror_decoder,
    frame: *const u8,
    len: usize,
    header: *mut bitmirror_frame_header,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        span(header, 1, "header")?;
        let found = borrow(decoder, "decoder")?.decoder.peek(slice(frame, len, "frame")?)?;
        store(header, found.into(), "header")
    })
}

/// Decodes one whole frame: its records, back to back in any order. `counts` may be null.
/// After an error the picture is untouched.
///
/// # Safety
/// `decoder` is live and used by no other thread, `frame` is readable for `len` bytes, nothing else
/// uses the rows of `picture`, and `counts` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_decoder_decode(
    decoder: *mut bitmirror_decoder,
    frame: *const u8,
    len: usize,
    picture: *const bitmirror_picture,
    counts: *mut bitmirror_block_counts,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let found = decode_whole(decoder, frame, len, picture, Decoder::decode)?;
        store_optional(counts, found.into(), "counts")
    })
}

/// Like `bitmirror_decoder_decode`, but leaves out the damaged blocks of a frame and decodes the
/// rest. `*fault` becomes `BITMIRROR_OK`, or the status of the first fault, whose text
/// `bitmirror_last_error` then has. It fails only without a usable header or picture.
///
/// # Safety
/// As for `bitmirror_decoder_decode`, and `fault` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_decoder_salvage(
    decoder: *mut bitmirror_decoder,
    frame: *const u8,
    len: usize,
    picture: *const bitmirror_picture,
    counts: *mut bitmirror_block_counts,
    fault: *mut bitmirror_status,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let (found, damage) = decode_whole(decoder, frame, len, picture, Decoder::salvage)?;
        store_optional(counts, found.into(), "counts")?;
        store_optional(fault, guard(|| damage.map_or(Ok(()), |error| Err(error.into()))), "fault")
    })
}

/// # Safety
/// As for [`bitmirror_decoder_decode`].
unsafe fn decode_whole<T: Send>(
    decoder: *mut bitmirror_decoder,
    frame: *const u8,
    len: usize,
    picture: *const bitmirror_picture,
    decode: fn(&mut Decoder, &[u8], Picture<'_>) -> bitmirror::Result<T>,
) -> Result<T> {
    // SAFETY: the caller vouches for the pointers, and `view` refuses planes that overlap `frame`.
    unsafe {
        let bitmirror_decoder { context, decoder } = borrow_mut(decoder, "decoder")?;
        let (input, picture) = (span(frame, len, "frame")?, borrow(picture, "picture")?);
        let frame = slice(frame, len, "frame")?;
        let header = decoder.peek(frame)?;
        let picture = picture.view(header.shape.downscaled(context.options.downscale), input)?;
        Ok(context.install(|| decode(decoder, frame, picture))?)
    }
}

/// Decodes and takes the frame that `bitmirror_assembler_peek` shows. `BITMIRROR_NONE` if no frame
/// is due. After an error the frame is still there. `counts` may be null.
///
/// # Safety
/// `decoder` and `assembler` are live and used by no other thread, nothing else uses the rows of
/// `picture`, and `counts` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_decoder_decode_next(
    decoder: *mut bitmirror_decoder,
    assembler: *mut bitmirror_assembler,
    picture: *const bitmirror_picture,
    counts: *mut bitmirror_block_counts,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers. The frame lies in memory of our own.
    guard(|| unsafe {
        let bitmirror_decoder { context, decoder } = borrow_mut(decoder, "decoder")?;
        let assembler = &mut borrow_mut(assembler, "assembler")?.assembler;
        let picture = borrow(picture, "picture")?;
        let frame = assembler.peek().ok_or_else(Failure::none)?;
        let picture =
            picture.view(frame.header().shape.downscaled(context.options.downscale), 0..0)?;
        context.install(|| decoder.decode_frame(&frame, picture))?;
        store_optional(counts, frame.counts().into(), "counts")?;
        assembler.pop();
        Ok(())
    })
}
