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

/// Turns framed frames into records that lie back to back.
pub struct bitmirror_deframer {
    deframer: Deframer,
}

/// Makes a deframer. Only `BITMIRROR_FRAMING_PUNKTFUNK` looks at `window_bytes`.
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
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_deframer_free(deframer: *mut bitmirror_deframer) {
    // SAFETY: the caller vouches for the pointer.
    unsafe { destroy(deframer) }
}

/// Gives the records of one frame, for a decoder or an assembler. They belong to the deframer,
/// last until its next call, and must not be that call's input.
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
