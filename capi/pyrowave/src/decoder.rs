//! The decoder, which holds one frame and decodes it whenever it is asked to.

use std::ffi::c_int;
use std::{mem, slice};

use bitmirror::pyrowave::{
    self, Assembler, Colour, FrameHeader, LossPolicy, Picture, PixelFormat, Shape,
};

use crate::bands;
use crate::buffer::{self, CpuBuffer, Layout};
use crate::device::{Device, FRAME_CONTEXTS, Work};
use crate::result::{Code, Out, Result, below, given, guard, require, store};

/// `pyrowave_decoder_create_info`.
#[repr(C)]
struct CreateInfo<'a> {
    device: Option<&'a Device>,
    width: c_int,
    height: c_int,
    chroma: c_int,
    fragment_path: u8,
}

/// `pyrowave_decoder`.
pub struct Decoder {
    device: Device,
    shape: Shape,
    assembler: Assembler,
    decoder: pyrowave::Decoder,
    /// The serial number of the last frame that was decoded, which is then no longer ready.
    decoded: Option<u64>,
    contexts: [Context; FRAME_CONTEXTS],
    /// Whether the host has ever started an asynchronous picture.
    is_asynchronous: bool,
}

/// The last picture that was decoded into a context. It stays until another replaces it, so a host
/// may fetch it twice, or never.
#[derive(Default)]
struct Context {
    /// The format of `pixels`, or `None` while the context holds no picture.
    format: Option<PixelFormat>,
    pixels: Vec<u8>,
}

/// The conditions under which a frame that lacks blocks counts as ready.
struct Tolerance<'a> {
    pristine_bands: usize,
    minimum_ratio: f32,
    /// A bit for each block that was sent. Blocks past the end of this mask count as sent.
    sent: &'a [u32],
}

impl Decoder {
    fn new(info: &CreateInfo<'_>) -> Result<Self> {
        let device = given(info.device)?.clone();
        let shape = buffer::shape(info.width, info.height, info.chroma)?;
        let options = device.options(shape);
        let mut assembler = Assembler::new(options, LossPolicy::Never)?;
        assembler.assume_shape(shape, Colour::default())?;
        let decoder = pyrowave::Decoder::new(options)?;
        Ok(Self {
            device,
            shape,
            assembler,
            decoder,
            decoded: None,
            contexts: Default::default(),
            is_asynchronous: false,
        })
    }

    fn push(&mut self, packet: &[u8]) -> Result {
        require(FrameHeader::peek(packet)?.is_none_or(|header| header.shape == self.shape))?;
        let rejected = self.assembler.totals().blocks_rejected;
        self.assembler.push(packet)?;
        // A packet may run on into a second frame, whose header the peek has not seen.
        let header = self.assembler.progress().and_then(|progress| progress.header);
        require(header.is_none_or(|header| header.shape == self.shape))
            .inspect_err(|_| self.assembler.reset())?;
        require(self.assembler.totals().blocks_rejected == rejected)
    }

    fn is_ready(&self, tolerance: Option<Tolerance<'_>>) -> bool {
        let serial = self.assembler.newest_serial();
        let fresh = self.assembler.progress().filter(|_| Some(serial) != self.decoded);
        let Some(progress) = fresh else { return false };
        let received = progress.counts.received;
        let announced = progress.header.map_or(self.shape.block_count() as u32, |h| h.blocks);
        received >= announced
            || tolerance.is_some_and(|Tolerance { pristine_bands, minimum_ratio, sent }| {
                let was_sent = |i: usize| sent.get(i / 32).is_none_or(|w| w >> (i % 32) & 1 == 1);
                let mut needed = bands::blocks(self.shape, pristine_bands).flatten();
                received as f32 > announced as f32 * minimum_ratio
                    && needed.all(|index| self.assembler.has_block(index) || !was_sent(index))
            })
    }

    /// The layout of `buffers`, if a frame can be decoded into it.
    fn output_layout(&self, buffers: &CpuBuffer) -> Result<Layout> {
        let layout = buffers.layout(self.shape)?;
        require(layout.format != PixelFormat::Nv12)?;
        Ok(layout)
    }

    /// Decodes the frame as it stands. Without one, it leaves `picture` alone and gives `false`.
    fn decode(&mut self, picture: Picture<'_>) -> Result<bool> {
        let Self { device, assembler, decoder, decoded, .. } = self;
        device.run(Work::Decoding, || {
            *decoded = assembler.progress().map(|_| assembler.newest_serial());
            let Some(frame) = assembler.newest() else { return Ok(false) };
            decoder.decode_frame(&frame, picture)?;
            Ok(true)
        })
    }

    /// The first step of asynchronous decoding. It does not use the pointers of `buffers`.
    pub fn start(&mut self, buffers: &CpuBuffer, context: c_int) -> Result {
        self.is_asynchronous = true;
        self.decode_to_context(buffers, below(context, FRAME_CONTEXTS)?)
    }

    /// Decodes the frame into a context, in the format of `buffers`. No frame at all is mid-grey.
    fn decode_to_context(&mut self, buffers: &CpuBuffer, context: usize) -> Result {
        let Layout { format, shape, .. } = self.output_layout(buffers)?;
        // A call that is refused leaves the context's picture alone.
        self.device.require_no_command_buffer()?;
        let mut pixels = mem::take(&mut self.contexts[context]).pixels;
        pixels.resize(format.packed_len(shape), 0);
        if !self.decode(Picture::packed(format, shape, &mut pixels)?)? {
            match format {
                PixelFormat::Yuv8 => pixels.fill(1 << 7),
                PixelFormat::Yuv10 => pixels.as_chunks_mut().0.fill(u16::to_le_bytes(1 << 9)),
                _ => pixels.as_chunks_mut().0.fill(u16::to_le_bytes(1 << 15)),
            }
        }
        self.contexts[context] = Context { format: Some(format), pixels };
        Ok(())
    }

    /// Copies a context's picture to `buffers`.
    ///
    /// # Safety
    /// Each plane of `buffers` has its stated size, and nothing else uses its rows.
    pub unsafe fn complete(&self, buffers: &CpuBuffer, context: c_int) -> Result {
        let context = &self.contexts[below(context, FRAME_CONTEXTS)?];
        let layout = self.output_layout(buffers)?;
        require(context.format == Some(layout.format))?;
        // SAFETY: the caller vouches for the planes.
        unsafe { buffers.copy_from(layout, &context.pixels) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_decoder_create(
    info: Option<&CreateInfo<'_>>,
    decoder: Out<'_, Box<Decoder>>,
) -> Code {
    guard(|| store(decoder, Box::new(Decoder::new(given(info)?)?)))
}

/// # Safety
/// `data` is null, or readable for `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_decoder_push_packet(
    decoder: Option<&mut Decoder>,
    data: *const u8,
    size: usize,
) -> Code {
    // SAFETY: the caller vouches for the pointer.
    guard(|| given(decoder)?.push(given(unsafe { array(data, size) })?))
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_decoder_clear(decoder: Option<&mut Decoder>) {
    if let Some(decoder) = decoder {
        decoder.assembler.reset();
        decoder.decoded = None;
    }
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_decoder_decode_is_ready(
    decoder: Option<&Decoder>,
    allow_partial_frame: bool,
) -> bool {
    let tolerance = Tolerance { pristine_bands: 2, minimum_ratio: 0.9, sent: &[] };
    decoder.is_some_and(|decoder| decoder.is_ready(allow_partial_frame.then_some(tolerance)))
}

/// # Safety
/// `active_words` is null, or readable for `word_count` words.
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_decoder_decode_is_ready_with_sideband(
    decoder: Option<&Decoder>,
    allow_partial_frame: bool,
    pristine_bands: c_int,
    minimum_ratio: f32,
    active_words: *const u32,
    word_count: usize,
) -> bool {
    // SAFETY: the caller vouches for the pointer.
    let sent = unsafe { array(active_words, word_count) }.unwrap_or_default();
    let pristine_bands = pristine_bands.try_into().unwrap_or(0);
    let tolerance = Tolerance { pristine_bands, minimum_ratio, sent };
    decoder.is_some_and(|decoder| decoder.is_ready(allow_partial_frame.then_some(tolerance)))
}

/// # Safety
/// Each plane of `buffers` has its stated size, and nothing else uses its rows.
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_decoder_decode_cpu_buffer_synchronous(
    decoder: Option<&mut Decoder>,
    buffers: Option<&CpuBuffer>,
) -> Code {
    guard(|| {
        let (decoder, buffers) = (given(decoder)?, given(buffers)?);
        // Upstream always goes by way of context 0. That costs a copy, which is spared to hosts
        // that have never started an asynchronous picture.
        if !decoder.is_asynchronous
            // SAFETY: the caller vouches for the planes.
            && let Some(picture) = unsafe { buffers.picture(decoder.output_layout(buffers)?) }?
            && decoder.decode(picture)?
        {
            return Ok(());
        }
        decoder.decode_to_context(buffers, 0)?;
        // SAFETY: as above.
        unsafe { decoder.complete(buffers, 0) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_decoder_destroy(decoder: Option<Box<Decoder>>) {
    drop(decoder);
}

/// A C array, or `None` for one that cannot exist. An empty one may be null.
///
/// # Safety
/// `first` is null, or readable for `len` elements during `'a`.
unsafe fn array<'a, T>(first: *const T, len: usize) -> Option<&'a [T]> {
    if len == 0 {
        return Some(&[]);
    }
    let is_possible =
        !first.is_null() && first.is_aligned() && len <= isize::MAX as usize / size_of::<T>();
    // SAFETY: the caller vouches for what has not been checked.
    is_possible.then(|| unsafe { slice::from_raw_parts(first, len) })
}
