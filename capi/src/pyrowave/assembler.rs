//! From packets to frames.

use bitmirror::pyrowave::{Assembler, LossPolicy};

use super::header::{bitmirror_block_counts, bitmirror_frame_header};
use crate::context::bitmirror_context;
use crate::pointers::{
    borrow, borrow_mut, create, destroy, slice, span, store, store_optional, unused,
};
use crate::status::{Failure, Result, bitmirror_status, guard, lookup};

/// When a frame that lacks blocks is worth showing. A complete frame always is.
pub type bitmirror_loss_policy = u32;
/// Whatever is missing.
pub const BITMIRROR_LOSS_ALWAYS: bitmirror_loss_policy = 0;
/// With more than half of its blocks.
pub const BITMIRROR_LOSS_OVER_HALF: bitmirror_loss_policy = 1;
/// With the whole of its coarsest level. This is the one to choose.
pub const BITMIRROR_LOSS_COARSEST_LEVEL: bitmirror_loss_policy = 2;
/// With the whole of its coarsest level, and more than 90 % of its blocks.
pub const BITMIRROR_LOSS_NEARLY_COMPLETE: bitmirror_loss_policy = 3;
/// Never.
pub const BITMIRROR_LOSS_NEVER: bitmirror_loss_policy = 4;

const POLICIES: &[(u32, LossPolicy)] = &[
    (BITMIRROR_LOSS_ALWAYS, LossPolicy::Always),
    (BITMIRROR_LOSS_OVER_HALF, LossPolicy::OverHalf),
    (BITMIRROR_LOSS_COARSEST_LEVEL, LossPolicy::CoarsestLevel),
    (BITMIRROR_LOSS_NEARLY_COMPLETE, LossPolicy::NearlyComplete),
    (BITMIRROR_LOSS_NEVER, LossPolicy::Never),
];

/// Gathers packets, in any order and with any loss, into frames. A frame is due once it is
/// complete, once a later one begins, or after a flush, if the loss policy accepts it.
pub struct bitmirror_assembler {
    pub(super) assembler: Assembler,
}

/// What has arrived of the newest frame.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_progress {
    /// The frame's number, modulo 8.
    pub counter: u32,
    /// 1 once its header has arrived, else 0.
    pub has_header: u32,
    /// 1 if the loss policy would let it through after a flush, else 0.
    pub acceptable: u32,
    /// Its blocks so far. None are announced before the header.
    pub counts: bitmirror_block_counts,
    pub reserved: [u64; 4],
}

/// The account of everything that an assembler has been given.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_totals {
    /// Frames that were taken with all their blocks.
    pub frames_complete: u64,
    /// Frames that were taken without some blocks, or without their header.
    pub frames_partial: u64,
    /// Frames that the policy refused, had no known size, were a mix of two, waited too long, or
    /// were reset.
    pub frames_dropped: u64,
    /// Frames that the counter passed over. A long gap counts modulo 8.
    pub frames_skipped: u64,
    /// The sum over all frames.
    pub blocks_announced: u64,
    /// The sum over all frames.
    pub blocks_received: u64,
    /// The sum over all frames.
    pub blocks_repeated: u64,
    /// The sum over all frames.
    pub blocks_rejected: u64,
    /// Blocks and headers that came too late for their frame.
    pub records_late: u64,
    /// Packets that were malformed or over the limit.
    pub packets_refused: u64,
    /// The sum over all frames.
    pub blocks_concealed: u64,
    pub reserved: [u64; 5],
}

/// # Safety
/// `assembler` is live and used by no other thread.
unsafe fn change(
    assembler: *mut bitmirror_assembler,
    action: impl FnOnce(&mut Assembler) -> Result<()>,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointer.
    guard(|| action(&mut unsafe { borrow_mut(assembler, "assembler") }?.assembler))
}

/// Makes an assembler with the backend and the limit of `context`. It works on the calling thread.
///
/// # Safety
/// `context` is null or live. `assembler` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_new(
    context: *const bitmirror_context,
    policy: bitmirror_loss_policy,
    assembler: *mut *mut bitmirror_assembler,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        create(assembler, "assembler", || {
            let options = bitmirror_context::shared(context)?.options;
            let assembler = Assembler::new(options, lookup(POLICIES, policy, "loss policy")?)?;
            Ok(bitmirror_assembler { assembler })
        })
    })
}

/// Frees an assembler, which may be null.
///
/// # Safety
/// `assembler` is null, or live and not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_free(assembler: *mut bitmirror_assembler) {
    // SAFETY: the caller vouches for the pointer.
    unsafe { destroy(assembler) }
}

/// Gives the negotiated size and colour. The size lets a first frame survive the loss of its header,
/// and holds until a header gives another. The colour overrules that of every frame header, unless all
/// its fields are 0. Both outlast a reset. `counter` and `blocks` are ignored.
///
/// # Safety
/// `assembler` is live and used by no other thread, and `header` is readable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_assume_shape(
    assembler: *mut bitmirror_assembler,
    header: *const bitmirror_frame_header,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        change(assembler, |assembler| {
            let header = borrow(header, "header")?;
            unused(&header.reserved, "header")?;
            Ok(assembler.assume_shape(header.shape()?, header.colour.checked()?)?)
        })
    }
}

/// Lets a numbered frame wait for its packets while up to `frames` later ones begin, from 0 (the
/// default) to 8. Those then wait their turn, so a loss delays the picture by as many frames.
///
/// # Safety
/// `assembler` is live and used by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_set_window(
    assembler: *mut bitmirror_assembler,
    frames: u32,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(assembler, |assembler| Ok(assembler.set_window(frames as usize)?)) }
}

/// Unless `conceal` is 0, takes lost blocks from the frame before where the picture has not changed.
///
/// # Safety
/// `assembler` is live and used by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_set_concealment(
    assembler: *mut bitmirror_assembler,
    conceal: u32,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        change(assembler, |assembler| {
            assembler.set_concealment(conceal != 0);
            Ok(())
        })
    }
}

/// Unless `salvage` is 0, keeps the sound records of a damaged packet. The push still gives the error.
///
/// # Safety
/// `assembler` is live and used by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_set_salvage(
    assembler: *mut bitmirror_assembler,
    salvage: u32,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        change(assembler, |assembler| {
            assembler.set_salvage(salvage != 0);
            Ok(())
        })
    }
}

/// Tells which blocks were sent of the frame whose packet was pushed last, so that the loss policy
/// need not guess: block `i` is bit `i % 32` of word `i / 32`. The mask may stop early.
///
/// # Safety
/// `assembler` is live and used by no other thread, and `mask` is readable for `words` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_set_sent_blocks(
    assembler: *mut bitmirror_assembler,
    mask: *const u32,
    words: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        change(assembler, |assembler| {
            assembler.set_sent_blocks(slice(mask, words, "mask")?);
            Ok(())
        })
    }
}

/// Copies in a packet: any run of whole records. After an error nothing of it has been kept, unless
/// salvage is on, and the assembler can go on. Take the frames that are due afterwards: four can
/// wait beside the newest, and one more drops the oldest.
///
/// # Safety
/// `assembler` is live and used by no other thread, and `packet` is readable for `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_push(
    assembler: *mut bitmirror_assembler,
    packet: *const u8,
    len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(assembler, |assembler| Ok(assembler.push(slice(packet, len, "packet")?)?)) }
}

/// Copies in a packet of the frame that the transport calls `number`: an RTP timestamp, or an index.
/// Numbers rise from frame to frame, by any step, and may wrap. Frames can then never be mixed. Reset
/// the assembler when the numbering begins anew, and do not push packets without a number as well.
///
/// # Safety
/// `assembler` is live and used by no other thread, and `packet` is readable for `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_push_numbered(
    assembler: *mut bitmirror_assembler,
    packet: *const u8,
    len: usize,
    number: u32,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        change(assembler, |assembler| {
            Ok(assembler.push_numbered(slice(packet, len, "packet")?, number)?)
        })
    }
}

/// Shows the oldest frame that is due, or returns `BITMIRROR_NONE`. `counts` may be null.
/// Take the frame with `bitmirror_decoder_decode_next` or `bitmirror_assembler_skip`.
///
/// # Safety
/// `assembler` is live and changed by no other thread, `header` is writable, and `counts` is
/// null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_peek(
    assembler: *const bitmirror_assembler,
    header: *mut bitmirror_frame_header,
    counts: *mut bitmirror_block_counts,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        span(header, 1, "header")?;
        let frame = borrow(assembler, "assembler")?.assembler.peek().ok_or_else(Failure::none)?;
        store(header, frame.header().into(), "header")?;
        store_optional(counts, frame.counts().into(), "counts")
    })
}

/// Takes the oldest frame that is due without decoding it, or returns `BITMIRROR_NONE`.
///
/// # Safety
/// `assembler` is live and used by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_skip(
    assembler: *mut bitmirror_assembler,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { change(assembler, |assembler| assembler.pop().map(drop).ok_or_else(Failure::none)) }
}

/// Stops waiting for the rest of every frame, as at a deadline or the end of a stream.
///
/// # Safety
/// `assembler` is live and used by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_flush(
    assembler: *mut bitmirror_assembler,
) -> bitmirror_status {
    let flush = |assembler: &mut Assembler| {
        assembler.flush();
        Ok(())
    };
    // SAFETY: the caller vouches for the pointer.
    unsafe { change(assembler, flush) }
}

/// Drops every frame, and forgets the counter, the numbering and the size, as after a seek or a
/// reconnection. The settings stay.
///
/// # Safety
/// `assembler` is live and used by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_reset(
    assembler: *mut bitmirror_assembler,
) -> bitmirror_status {
    let reset = |assembler: &mut Assembler| {
        assembler.reset();
        Ok(())
    };
    // SAFETY: the caller vouches for the pointer.
    unsafe { change(assembler, reset) }
}

/// Tells what has arrived of the newest frame. `BITMIRROR_NONE` if it has been taken or flushed.
///
/// # Safety
/// `assembler` is live and changed by no other thread, and `progress` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_progress(
    assembler: *const bitmirror_assembler,
    progress: *mut bitmirror_progress,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        span(progress, 1, "progress")?;
        let now = borrow(assembler, "assembler")?.assembler.progress().ok_or_else(Failure::none)?;
        let now = bitmirror_progress {
            counter: now.counter.into(),
            has_header: now.header.is_some().into(),
            acceptable: now.acceptable.into(),
            counts: now.counts.into(),
            ..Default::default()
        };
        store(progress, now, "progress")
    })
}

/// Gives the account of all packets so far. A reset does not clear it.
///
/// # Safety
/// `assembler` is live and changed by no other thread, and `totals` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_assembler_totals(
    assembler: *const bitmirror_assembler,
    totals: *mut bitmirror_totals,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let now = borrow(assembler, "assembler")?.assembler.totals();
        let now = bitmirror_totals {
            frames_complete: now.frames_complete,
            frames_partial: now.frames_partial,
            frames_dropped: now.frames_dropped,
            frames_skipped: now.frames_skipped,
            blocks_announced: now.blocks_announced,
            blocks_received: now.blocks_received,
            blocks_repeated: now.blocks_repeated,
            blocks_rejected: now.blocks_rejected,
            records_late: now.records_late,
            packets_refused: now.packets_refused,
            blocks_concealed: now.blocks_concealed,
            ..Default::default()
        };
        store(totals, now, "totals")
    })
}
