//! From a protocol's framing to records.

use bitmirror::pyrowave::{Deframer, Framing};

use crate::pointers::{borrow_mut, create, destroy, slice, store};
use crate::status::{bitmirror_status, guard, lookup};

/// How the records of one frame are wrapped.
pub type bitmirror_framing = u32;
/// Not at all: they lie back to back.
pub const BITMIRROR_FRAMING_DENSE: bitmirror_framing = 0;
/// In punktfunk's windows, of which the lost ones are all zeros.
pub const BITMIRROR_FRAMING_PUNKTFUNK: bitmirror_framing = 1;
/// In either form of the Moonlight forks: with padding records, or as counted packets.
pub const BITMIRROR_FRAMING_MOONLIGHT: bitmirror_framing = 2;
/// In planck's chunks, each with the frame header first and zeros last.
pub const BITMIRROR_FRAMING_PLANCK: bitmirror_framing = 3;
/// As the counted packets of artemis-android-pyrowave, which begin with `PYRW`.
pub const BITMIRROR_FRAMING_ARTEMIS: bitmirror_framing = 4;

/// The bytes from `start` up to, but not including, `end`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bitmirror_byte_range {
    pub start: usize,
    pub end: usize,
}

/// Turns framed frames into records that lie back to back.
pub struct bitmirror_deframer {
    deframer: Deframer,
}

/// Makes a deframer. `window_bytes` is the size of a punktfunk window or a planck chunk, and is
/// ignored otherwise.
///
/// # Safety
/// `deframer` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_deframer_new(
    framing: bitmirror_framing,
    window_bytes: usize,
    deframer: *mut *mut bitmirror_deframer,
) -> bitmirror_status {
    let framings = [
        (BITMIRROR_FRAMING_DENSE, Framing::Dense),
        (BITMIRROR_FRAMING_PUNKTFUNK, Framing::Punktfunk { window_bytes }),
        (BITMIRROR_FRAMING_MOONLIGHT, Framing::Moonlight),
        (BITMIRROR_FRAMING_PLANCK, Framing::Planck { chunk_bytes: window_bytes }),
        (BITMIRROR_FRAMING_ARTEMIS, Framing::Artemis),
    ];
    // SAFETY: the caller vouches for the pointer.
    guard(|| unsafe {
        create(deframer, "deframer", || {
            let deframer = Deframer::new(lookup(&framings, framing, "framing")?)?;
            Ok(bitmirror_deframer { deframer })
        })
    })
}

/// Frees a deframer, which may be null.
///
/// # Safety
/// `deframer` is null, or live and not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_deframer_free(deframer: *mut bitmirror_deframer) {
    // SAFETY: the caller vouches for the pointer.
    unsafe { destroy(deframer) }
}

/// Gives the records of one frame, for a decoder or an assembler. They belong to the deframer,
/// last until its next call, and must not be that call's input.
///
/// # Safety
/// `deframer` is live and used by no other thread, `framed` is readable for `framed_len` bytes, and
/// `records` and `records_len` are writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_deframer_deframe(
    deframer: *mut bitmirror_deframer,
    framed: *const u8,
    framed_len: usize,
    records: *mut *const u8,
    records_len: *mut usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let deframer = &mut borrow_mut(deframer, "deframer")?.deframer;
        let dense = deframer.deframe(slice(framed, framed_len, "framed")?)?;
        store(records, dense.as_ptr(), "records")?;
        store(records_len, dense.len(), "records_len")
    })
}

/// Like `bitmirror_deframer_deframe`, when the transport knows which bytes of `framed` are `lost`. No
/// record that they touch is in the result. `record_starts` has offsets at which a record is known to
/// begin, such as those of the payloads that Moonlight flags. Both lists rise, and either may be null
/// if its count is 0.
///
/// # Safety
/// That of `bitmirror_deframer_deframe`, and each list is readable for its count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_deframer_deframe_with_losses(
    deframer: *mut bitmirror_deframer,
    framed: *const u8,
    framed_len: usize,
    lost: *const bitmirror_byte_range,
    lost_count: usize,
    record_starts: *const usize,
    record_start_count: usize,
    records: *mut *const u8,
    records_len: *mut usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let deframer = &mut borrow_mut(deframer, "deframer")?.deframer;
        let lost = if lost_count == 0 { &[] } else { slice(lost, lost_count, "lost")? };
        let lost: Vec<_> = lost.iter().map(|hole| hole.start..hole.end).collect();
        let starts = match record_start_count {
            0 => &[],
            count => slice(record_starts, count, "record_starts")?,
        };
        let dense =
            deframer.deframe_with_losses(slice(framed, framed_len, "framed")?, &lost, starts)?;
        store(records, dense.as_ptr(), "records")?;
        store(records_len, dense.len(), "records_len")
    })
}
