//! From pixels to a frame and its packets.

use bitmirror::pyrowave::{Effort, EncodedFrame, Encoder};

use super::header::bitmirror_frame_header;
use super::picture::bitmirror_picture;
use crate::context::bitmirror_context;
use crate::pointers::{borrow, borrow_mut, create, destroy, optional, span, store, unused};
use crate::status::{Failure, Result, bitmirror_status, guard, lookup};

/// How hard an encoder looks for the best picture within its budget.
pub type bitmirror_effort = u32;
/// For live video.
pub const BITMIRROR_EFFORT_FAST: bitmirror_effort = 0;
/// A somewhat better picture, in about twice as long.
pub const BITMIRROR_EFFORT_BEST: bitmirror_effort = 1;

const EFFORTS: &[(u32, Effort)] =
    &[(BITMIRROR_EFFORT_FAST, Effort::Fast), (BITMIRROR_EFFORT_BEST, Effort::Best)];

/// What an encoder is made from. All zeros are the defaults.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_encoder_options {
    /// Blocks are coded more coarsely where they would take more bytes, which suits packets of
    /// this size best. At least 512, or 0 for no limit.
    pub block_limit: usize,
    /// One of `BITMIRROR_EFFORT_*`.
    pub effort: bitmirror_effort,
    pub reserved: [u64; 4],
}

/// A frame in an encoder's memory. It lasts until that encoder encodes again, or is freed.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_encoded_frame {
    /// The header, then the blocks by rising index, so coarse levels come first.
    pub data: *const u8,
    /// The bytes of `data`.
    pub len: usize,
    /// Bit `i % 32` of word `i / 32` is set if block `i` was sent.
    pub sent_blocks: *const u32,
    /// The words of `sent_blocks`.
    pub sent_blocks_len: usize,
    /// What the frame's header says.
    pub header: bitmirror_frame_header,
    pub reserved: [u64; 4],
}

/// Whole records of an encoded frame. They last as long as that frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bitmirror_packet {
    /// Its first byte.
    pub data: *const u8,
    /// Its bytes.
    pub len: usize,
}

/// Encodes PyroWave frames of any size. Only a change of size allocates.
pub struct bitmirror_encoder {
    context: bitmirror_context,
    encoder: Encoder,
}

impl bitmirror_encoder {
    fn frame(&self) -> Result<EncodedFrame<'_>> {
        self.encoder.last_frame().ok_or_else(|| Failure::argument("no frame has been encoded"))
    }
}

/// Makes an encoder that shares the threads of `context`, which may then be freed. `options` may be
/// null, for the defaults.
///
/// # Safety
/// `context` is null or live, `options` is null or readable, and `encoder` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_encoder_new(
    context: *const bitmirror_context,
    options: *const bitmirror_encoder_options,
    encoder: *mut *mut bitmirror_encoder,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        create(encoder, "encoder", || {
            let options = optional(options, "options")?.copied().unwrap_or_default();
            unused(&options.reserved, "options")?;
            let context = bitmirror_context::shared(context)?;
            let mut encoder = Encoder::new(context.options)?;
            encoder.set_effort(lookup(EFFORTS, options.effort, "effort")?);
            encoder.set_block_limit(Some(options.block_limit).filter(|&bytes| bytes != 0))?;
            Ok(bitmirror_encoder { context, encoder })
        })
    })
}

/// Frees an encoder, which may be null.
///
/// # Safety
/// `encoder` is null, or live and not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_encoder_free(encoder: *mut bitmirror_encoder) {
    // SAFETY: the caller vouches for the pointer.
    unsafe { destroy(encoder) }
}

/// Makes the encoder forget the frames so far, so that it codes the next picture as a new encoder
/// would. Without this, the still parts of a picture keep the blocks of the frame before. The options
/// and the counter stay. A cut, a new budget and a new size need no reset.
///
/// # Safety
/// `encoder` is live and used by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_encoder_reset(
    encoder: *mut bitmirror_encoder,
) -> bitmirror_status {
    guard(|| {
        // SAFETY: the caller vouches for the pointer.
        unsafe { borrow_mut(encoder, "encoder") }?.encoder.reset();
        Ok(())
    })
}

/// Sets the next frame's counter, modulo 8. It starts at 1, and goes up by one a frame.
///
/// # Safety
/// `encoder` is live and used by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_encoder_set_counter(
    encoder: *mut bitmirror_encoder,
    counter: u32,
) -> bitmirror_status {
    guard(|| {
        // SAFETY: the caller vouches for the pointer.
        unsafe { borrow_mut(encoder, "encoder") }?.encoder.set_counter(counter as u8);
        Ok(())
    })
}

/// Encodes a picture in at most `frame_bytes`, which must be 8 or more; the command's default is
/// width * height / 5. `header` gives its size, its chroma sampling and, unless the picture has one,
/// its colour description. `counter` and `blocks` are ignored. Formats of floats are refused.
///
/// # Safety
/// `encoder` is live and used by no other thread, `header` and `picture` are readable, nothing
/// writes the rows of `picture`, and `frame` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_encoder_encode(
    encoder: *mut bitmirror_encoder,
    header: *const bitmirror_frame_header,
    picture: *const bitmirror_picture,
    frame_bytes: usize,
    frame: *mut bitmirror_encoded_frame,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let bitmirror_encoder { context, encoder } = borrow_mut(encoder, "encoder")?;
        let (header, picture) = (borrow(header, "header")?, borrow(picture, "picture")?);
        span(frame, 1, "frame")?;
        unused(&header.reserved, "header")?;
        let mut source = picture.source(header.shape()?)?;
        if picture.colour.is_null() {
            source = source.with_colour(header.colour.checked()?);
        }
        let encoded = context.install(move || encoder.encode(source, frame_bytes))?;
        let (data, sent_blocks) = (encoded.data(), encoded.sent_blocks());
        let encoded = bitmirror_encoded_frame {
            data: data.as_ptr(),
            len: data.len(),
            sent_blocks: sent_blocks.as_ptr(),
            sent_blocks_len: sent_blocks.len(),
            header: encoded.header().into(),
            ..Default::default()
        };
        store(frame, encoded, "frame")
    })
}

/// Cuts the last frame between records, into packets of at most `packet_bytes`. A longer block is
/// quantised more coarsely for the packets, and stays as it is in the frame's `data`. A size under
/// 512 is an error if it cannot be met. `count` gets the number of packets, which may be more
/// than `capacity`. `packets` gets the first `capacity` of them, so it may be null if that is 0.
///
/// # Safety
/// `encoder` is live, `packets` is writable for `capacity` elements, and `count` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_encoder_packets(
    encoder: *const bitmirror_encoder,
    packet_bytes: usize,
    packets: *mut bitmirror_packet,
    capacity: usize,
    count: *mut usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers, and only `capacity` packets are stored.
    guard(|| unsafe {
        let mut rest = borrow(encoder, "encoder")?.frame()?.try_packets(packet_bytes)?;
        if capacity > 0 {
            span(packets, capacity, "packets")?;
        }
        let mut stored = 0;
        for packet in rest.by_ref().take(capacity) {
            packets
                .add(stored)
                .write(bitmirror_packet { data: packet.as_ptr(), len: packet.len() });
            stored += 1;
        }
        store(count, stored + rest.count(), "count")
    })
}

/// Tells how many of the last frame's first packets hold the header and the `levels` coarsest of the
/// five levels. Losing one of them does the most harm, so protect these first.
///
/// # Safety
/// `encoder` is live, and `count` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_encoder_coarse_packets(
    encoder: *const bitmirror_encoder,
    packet_bytes: usize,
    levels: u32,
    count: *mut usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let frame = borrow(encoder, "encoder")?.frame()?;
        // This only reports a size that cannot be met.
        let _ = frame.try_packets(packet_bytes)?;
        store(count, frame.coarse_packets(packet_bytes, levels as usize), "count")
    })
}
