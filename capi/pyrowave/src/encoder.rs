//! The encoder, which keeps a frame in each of its contexts.

use std::ffi::{c_int, c_void};

use bitmirror::pyrowave::{self, Shape};

use crate::bands::{self, LEVELS};
use crate::buffer::{self, CpuBuffer};
use crate::device::{Device, FRAME_CONTEXTS, Work};
use crate::encoded::{Encoded, Packet};
use crate::result::{Code, GENERIC, Out, Result, below, given, guard, require, store};

/// `pyrowave_encoder_create_info`.
#[repr(C)]
struct CreateInfo<'a> {
    device: Option<&'a Device>,
    width: c_int,
    height: c_int,
    chroma: c_int,
}

/// `pyrowave_rate_control`.
#[repr(C)]
pub struct RateControl {
    maximum_bitstream_size: usize,
}

/// `pyrowave_encoder`.
pub struct Encoder {
    device: Device,
    shape: Shape,
    encoder: pyrowave::Encoder,
    contexts: [Encoded; FRAME_CONTEXTS],
    context: usize,
}

impl Encoder {
    fn new(info: &CreateInfo<'_>) -> Result<Self> {
        let device = given(info.device)?.clone();
        let shape = buffer::shape(info.width, info.height, info.chroma)?;
        let encoder = pyrowave::Encoder::new(device.options(shape))?;
        Ok(Self { device, shape, encoder, contexts: Default::default(), context: 0 })
    }

    /// Chooses the context that later calls encode into and read from.
    pub fn set_context(&mut self, context: c_int) -> Result {
        self.context = below(context, FRAME_CONTEXTS)?;
        Ok(())
    }

    fn frame(&mut self) -> Result<&mut Encoded> {
        Some(&mut self.contexts[self.context]).filter(|frame| !frame.is_empty()).ok_or(GENERIC)
    }

    /// One more than the last block index of `bands`.
    fn end_of(&self, bands: c_int) -> Result<usize> {
        Ok(bands::blocks(self.shape, below(bands, LEVELS)?).last().map_or(0, |blocks| blocks.end))
    }
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_encoder_create(
    info: Option<&CreateInfo<'_>>,
    encoder: Out<'_, Box<Encoder>>,
) -> Code {
    guard(|| store(encoder, Box::new(Encoder::new(given(info)?)?)))
}

/// Encodes a picture into the current context. Each version exports this under its own name.
///
/// # Safety
/// Each plane of `buffers` has its stated size, and nothing writes its rows.
pub unsafe fn encode_cpu(
    encoder: Option<&mut Encoder>,
    buffers: Option<&CpuBuffer>,
    rate_control: Option<&RateControl>,
) -> Code {
    guard(|| {
        let Encoder { device, shape, encoder, contexts, context } = given(encoder)?;
        let (buffers, budget) = (given(buffers)?, given(rate_control)?.maximum_bitstream_size & !3);
        require(u32::try_from(budget).is_ok())?;
        // SAFETY: the caller vouches for the planes.
        let source = unsafe { buffers.source(buffers.layout(*shape)?) }?;
        device.run(Work::Encoding, || {
            contexts[*context].fill(encoder.encode(source, budget)?, budget);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_encoder_compute_num_packets(
    encoder: Option<&mut Encoder>,
    boundary: usize,
    count: Out<'_, usize>,
) -> Code {
    pyrowave_encoder_compute_num_packets_with_padding(encoder, boundary, 0, count)
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_encoder_compute_num_packets_with_padding(
    encoder: Option<&mut Encoder>,
    boundary: usize,
    padding: usize,
    count: Out<'_, usize>,
) -> Code {
    guard(|| store(count, given(encoder)?.frame()?.packets(usize::MAX, boundary, padding).len()))
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_encoder_compute_num_critical_packets(
    encoder: Option<&mut Encoder>,
    bands: c_int,
    boundary: usize,
    padding: usize,
    count: Out<'_, usize>,
) -> Code {
    guard(|| {
        let encoder = given(encoder)?;
        let end = encoder.end_of(bands)?;
        store(count, encoder.frame()?.packets(end, boundary, padding).len())
    })
}

/// # Safety
/// As for [`pyrowave_encoder_packetize_with_padding`].
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_encoder_packetize(
    encoder: Option<&mut Encoder>,
    packets: *mut Packet,
    boundary: usize,
    count: Out<'_, usize>,
    bitstream: *mut u8,
    size: usize,
) -> Code {
    // SAFETY: the contract is the same.
    unsafe {
        pyrowave_encoder_packetize_with_padding(
            encoder, packets, boundary, 0, count, bitstream, size,
        )
    }
}

/// # Safety
/// Unless they are null, `packets` has room for every packet, and `bitstream` for `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_encoder_packetize_with_padding(
    encoder: Option<&mut Encoder>,
    packets: *mut Packet,
    boundary: usize,
    padding: usize,
    count: Out<'_, usize>,
    bitstream: *mut u8,
    size: usize,
) -> Code {
    guard(|| {
        let frame = given(encoder)?.frame()?;
        let (bytes, ranges) = (frame.bytes(), frame.packets(usize::MAX, boundary, padding));
        require(!packets.is_null() && !bitstream.is_null() && bytes.len() <= size)?;
        store(count, ranges.len())?;
        // SAFETY: the caller vouches for the room.
        unsafe {
            packets.copy_from(ranges.as_ptr(), ranges.len());
            bitstream.copy_from(bytes.as_ptr(), bytes.len());
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_encoder_get_mapped_raw_bitstream(
    encoder: Option<&mut Encoder>,
    bitstream: Out<'_, *const c_void>,
    bitstream_size: Out<'_, usize>,
    metadata: Out<'_, *const c_void>,
    metadata_size: Out<'_, usize>,
) -> Code {
    guard(|| {
        let (words, places) = given(encoder)?.frame()?.mapped()?;
        store(bitstream, words.as_ptr().cast())?;
        store(bitstream_size, size_of_val(words))?;
        store(metadata, places.as_ptr().cast())?;
        store(metadata_size, size_of_val(places))
    })
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_encoder_get_num_active_blocks(
    encoder: Option<&Encoder>,
    bands: c_int,
    count: Out<'_, usize>,
) -> Code {
    guard(|| store(count, given(encoder)?.end_of(bands)?))
}

/// # Safety
/// `words` is null, or has room for `word_count` words.
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_encoder_compute_block_active_words(
    encoder: Option<&mut Encoder>,
    bands: c_int,
    words: *mut u32,
    word_count: usize,
) -> Code {
    guard(|| {
        let encoder = given(encoder)?;
        let (end, frame) = (encoder.end_of(bands)?, encoder.frame()?);
        require(word_count >= end.div_ceil(32) && (word_count == 0 || !words.is_null()))?;
        for at in 0..word_count {
            let sent = (32 * at..end.min(32 * at + 32)).filter(|&index| frame.is_sent(index));
            // SAFETY: the caller vouches for the room.
            unsafe { words.add(at).write(sent.map(|index| 1 << (index % 32)).sum()) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_encoder_destroy(encoder: Option<Box<Encoder>>) {
    drop(encoder);
}
