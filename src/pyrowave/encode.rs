//! From pixels to a frame.

mod changes;
mod coder;
mod dwt;
mod effort;
mod estimate;
mod frame;
mod packets;
mod pyramid;
mod quant;
mod rate;
mod run;
mod source;
mod tasks;
mod weights;
mod writer;

pub use effort::Effort;
pub use frame::EncodedFrame;
pub use packets::Packetizer;
pub use writer::Writer;

use std::fmt;

use self::coder::Coder;
use self::packets::{LEAST_SAFE_PACKET, ShortenedCopies};
use self::pyramid::Pyramid;
use self::quant::Quantiser;
use self::rate::RateControl;
use self::source::Source;
use self::tasks::PerThread;
use super::{FrameHeader, Options, Shape, SourcePicture};
use crate::bitstream::record::HEAD;
use crate::bitstream::write::LONGEST_WRITTEN_BLOCK;
use crate::simd::Engine;
use crate::{Arithmetic, Error, Execution, Result};

/// Encodes pictures, each within a budget of its own.
///
/// Every frame is whole and decodes by itself. But where a picture equals the one before, the
/// encoder sends the same blocks again, which keeps still parts from flickering and saves most of
/// the work. So a frame's bytes depend on the pictures, budgets and settings since the last
/// [`reset`](Self::reset), and never on the backend or the threads. Only a change of shape allocates.
///
/// ```
/// use bitmirror::pyrowave::{Chroma, Encoder, Options, PixelFormat, Shape, SourcePicture};
///
/// let shape = Shape::new(320, 180, Chroma::Yuv420)?;
/// let pixels: Vec<u8> = (0..320 * 180 * 4).map(|i| (i % 251) as u8).collect();
/// let mut encoder = Encoder::new(Options::default())?;
///
/// let frame = encoder.encode(SourcePicture::packed(PixelFormat::Bgra, shape, &pixels)?, 20_000)?;
/// assert!((19_600..=20_000).contains(&frame.data().len()));
/// assert!(frame.try_packets(1200)?.all(|packet| packet.len() <= 1200));
/// # Ok::<(), bitmirror::Error>(())
/// ```
pub struct Encoder {
    options: Options,
    engine: Engine,
    effort: Effort,
    block_limit: usize,
    counter: u8,
    memory: Option<Memory>,
    scratch: PerThread<Quantiser>,
}

/// The working memory for frames of one shape, which also holds the last of them.
struct Memory {
    header: FrameHeader,
    pyramid: Pyramid,
    rate_control: RateControl,
    /// Room for the longest frame, of which the first `len` bytes are in use.
    bytes: Vec<u8>,
    len: usize,
    sent_blocks: Vec<u32>,
    shortened: ShortenedCopies,
}

impl Encoder {
    /// Makes an encoder. It has one arithmetic of its own, whichever the options name.
    ///
    /// # Errors
    /// This CPU lacks the backend that the options ask for.
    pub fn new(options: Options) -> Result<Self> {
        Ok(Self {
            options,
            engine: options.execution.with_arithmetic(Arithmetic::SPEC).engine()?,
            effort: Effort::default(),
            block_limit: usize::MAX,
            counter: 1,
            memory: None,
            scratch: PerThread::new(),
        })
    }

    /// Chooses between speed and quality, from the next frame on.
    pub fn set_effort(&mut self, effort: Effort) {
        self.effort = effort;
    }

    /// Sets the next frame's counter, modulo 8. It starts at 1, and goes up by one a frame.
    pub fn set_counter(&mut self, counter: u8) {
        self.counter = counter % 8;
    }

    /// Codes a block more coarsely where it would take more than `bytes`.
    ///
    /// A sender may set this to the size of its [packets](EncodedFrame::try_packets). They keep to
    /// their size without it too, but then a long block is quantised twice and the bytes that this
    /// saves are not spent on other blocks.
    ///
    /// # Errors
    /// The limit is under 512 bytes, too few for some blocks at any quality.
    pub fn set_block_limit(&mut self, bytes: Option<usize>) -> Result<()> {
        let bytes = bytes.unwrap_or(usize::MAX);
        if bytes < LEAST_SAFE_PACKET {
            return Err(Error::argument(format!(
                "the limit for a block is {bytes} bytes, but must be at least {LEAST_SAFE_PACKET}"
            )));
        }
        self.block_limit = bytes;
        Ok(())
    }

    /// Forgets the frames so far, so that the next picture is coded as a new encoder would code it.
    /// The settings and the counter stay.
    ///
    /// A cut, a new budget and a new size need no reset. Use it to make a frame's bytes independent
    /// of what came before, as between unrelated stills.
    pub fn reset(&mut self) {
        if let Some(memory) = &mut self.memory {
            memory.rate_control.reset();
        }
    }

    /// Encodes a picture in at most `frame_bytes`, the frame header included.
    ///
    /// The format has no BT.601 matrix, so such a picture is converted to BT.709. The frame's
    /// [header](EncodedFrame::header) has the colour description of what was coded.
    ///
    /// # Errors
    /// The budget is under the 8 bytes of a header, the picture is over the limit of pixels, or its
    /// format holds floats. The counter then stays as it was.
    pub fn encode(
        &mut self,
        picture: SourcePicture<'_>,
        frame_bytes: usize,
    ) -> Result<EncodedFrame<'_>> {
        let Options { execution, max_pixels, .. } = self.options;
        let shape = picture.shape.within(max_pixels)?;
        let source = Source::new(picture)?;
        let Some(budget) = frame_bytes.checked_sub(HEAD) else {
            return Err(Error::argument(format!(
                "the budget is {frame_bytes} bytes, but a frame's header alone takes {HEAD}"
            )));
        };
        let counter = self.counter;
        self.counter = (counter + 1) % 8;
        self.scratch.provide(execution, Quantiser::new);
        let coder = Coder {
            engine: self.engine,
            search: self.effort.search(),
            block_limit: self.block_limit,
            scratch: &self.scratch,
        };
        self.memory.take_if(|memory| memory.header.shape != shape);
        let header = FrameHeader { shape, colour: source.colour(), counter, blocks: 0 };
        let memory = self.memory.get_or_insert_with(|| Memory::new(header));
        memory.header = header;
        tasks::enter(execution, || memory.code(&source, &coder, self.effort, budget, execution));
        Ok(memory.frame())
    }

    /// The frame that was last encoded, if any was.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn last_frame(&self) -> Option<EncodedFrame<'_>> {
        self.memory.as_ref().map(Memory::frame)
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Encoder");
        fields.field("options", &self.options).field("effort", &self.effort).finish_non_exhaustive()
    }
}

impl Memory {
    fn new(header: FrameHeader) -> Self {
        let (shape, pyramid) = (header.shape, Pyramid::new(header.shape));
        let longest_frame = HEAD + shape.block_count() * LONGEST_WRITTEN_BLOCK;
        Self {
            header,
            rate_control: RateControl::new(&pyramid),
            pyramid,
            bytes: vec![0; longest_frame],
            shortened: ShortenedCopies::with_capacity(longest_frame),
            len: 0,
            sent_blocks: vec![0; shape.block_count().div_ceil(32)],
        }
    }

    fn frame(&self) -> EncodedFrame<'_> {
        let Self { header, bytes, len, sent_blocks, shortened, .. } = self;
        EncodedFrame { header: *header, bytes: &bytes[..*len], sent_blocks, shortened }
    }

    /// Codes a frame whose blocks take at most `budget` bytes.
    fn code(
        &mut self,
        source: &Source<'_>,
        coder: &Coder<'_>,
        effort: Effort,
        budget: usize,
        execution: Execution,
    ) {
        self.shortened.clear();
        self.pyramid.analyse(source, coder.engine, execution);
        self.rate_control.fit(&self.pyramid, coder, effort, budget, execution);
        let Self { header, rate_control, bytes, len, sent_blocks, .. } = self;
        *len = HEAD + rate_control.len();
        let (head, body) = bytes[..*len].split_at_mut(HEAD);
        let counter = header.counter;
        let describe = || {
            sent_blocks.fill(0);
            for index in rate_control.sent_blocks() {
                sent_blocks[index / 32] |= 1 << (index % 32);
                header.blocks += 1;
            }
            head.copy_from_slice(&header.to_bytes());
        };
        tasks::join(execution, || rate_control.copy_to(body, counter, execution), describe);
    }
}

impl Shape {
    /// The usual budget for a frame, 1.6 bits a pixel: 200 Mbit/s for 1080p at 60 frames a second.
    ///
    /// Pictures under 36x36 pixels get 256 bytes, or they could not even have their mean colour.
    pub fn default_frame_bytes(self) -> usize {
        (self.width() * self.height() / 5).max(256)
    }
}
