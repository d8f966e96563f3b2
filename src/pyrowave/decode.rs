//! From a frame to pixels.

pub(crate) mod fast;
pub(crate) mod reference;
mod tone_curve;
mod weights;

use super::receive::frame::Parser;
use super::{
    BlockCounts, Colour, Downscale, Frame, FrameHeader, Options, Picture, PixelFormat, Primaries,
    Transfer,
};
use crate::simd::Isa;
use crate::simd::{Engine, FLOAT_AND_FIXED};
use crate::{Error, Execution, Result};

/// Decodes frames into the caller's memory.
///
/// Frames do not depend on each other, and may differ in size. A decoder only keeps its working
/// memory from one to the next.
#[derive(Debug)]
pub struct Decoder {
    parser: Parser,
    synthesis: Synthesis,
}

impl Decoder {
    /// Makes a decoder. Memory is allocated by the first frame.
    ///
    /// # Errors
    /// The options ask for a backend that cannot run: see [`Execution::resolved_backend`].
    pub fn new(options: Options) -> Result<Self> {
        match options.execution.engine_among(FLOAT_AND_FIXED)? {
            Engine::Reference(_) => {
                Ok(Self::with_form(Form::Reference(reference::decode), options))
            }
            Engine::Fast(isa) => Ok(Self::fast(isa, options)),
        }
    }

    /// Like [`new`](Self::new), for a program that must be small: unless it calls `new` too, the
    /// linker leaves the reference out.
    ///
    /// # Errors
    /// As `new`, or only the reference has what the options ask for.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn without_reference(options: Options) -> Result<Self> {
        let Engine::Fast(isa) = options.execution.engine_among(FLOAT_AND_FIXED)? else {
            return Err(Error::unsupported(
                "this decoder lacks the reference, so it has only the spec and fixed arithmetics",
            ));
        };
        Ok(Self::fast(isa, options))
    }

    fn fast(isa: Isa, options: Options) -> Self {
        Self::with_form(Form::Fast(isa, fast::decoder(isa, options.execution.arithmetic)), options)
    }

    fn with_form(form: Form, options: Options) -> Self {
        let Options { execution, downscale, .. } = options;
        Self { parser: Parser::new(options), synthesis: Synthesis { execution, downscale, form } }
    }

    /// The header of a whole frame, for making a picture that fits it. Unlike
    /// [`FrameHeader::peek`], it holds the shape against the limit of pixels.
    ///
    /// # Errors
    /// The frame has no sound header, or is over the limit.
    pub fn peek(&self, frame: &[u8]) -> Result<FrameHeader> {
        self.parser.header(frame)
    }

    /// Decodes one whole frame: its records, back to back in any order. Counters are ignored.
    ///
    /// [`peek`](Self::peek) tells the shape that `picture` must have.
    ///
    /// # Errors
    /// The frame is malformed or over the limit, or `picture` does not fit it. `picture` is then
    /// untouched.
    pub fn decode(&mut self, frame: &[u8], picture: Picture<'_>) -> Result<BlockCounts> {
        let frame = self.parser.parse(frame)?;
        self.synthesis.run(&frame, picture)?;
        Ok(frame.counts)
    }

    /// Like [`decode`](Self::decode), but leaves out a frame's damaged blocks, and also returns
    /// its first fault.
    ///
    /// # Errors
    /// The frame has no sound header or is over the limit, or `picture` does not fit it.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn salvage(
        &mut self,
        frame: &[u8],
        picture: Picture<'_>,
    ) -> Result<(BlockCounts, Option<Error>)> {
        let (frame, fault) = self.parser.salvage(frame)?;
        self.synthesis.run(&frame, picture)?;
        Ok((frame.counts, fault))
    }

    /// Decodes a frame that was read from a stream or assembled from packets.
    ///
    /// # Errors
    /// `picture` does not fit the frame.
    pub fn decode_frame(&mut self, frame: &Frame<'_>, picture: Picture<'_>) -> Result<()> {
        self.synthesis.run(frame, picture)
    }
}

/// The half of a decoder that can run while a frame borrows the other.
#[derive(Debug)]
struct Synthesis {
    execution: Execution,
    downscale: Downscale,
    form: Form,
}

/// Both are called through pointers, so that only the one that is made has to be linked.
#[derive(Debug)]
enum Form {
    Reference(fn(&Frame<'_>, Picture<'_>, Colour, usize, Execution) -> Result<()>),
    Fast(Isa, Box<dyn fast::Decode>),
}

impl Synthesis {
    fn run(&mut self, frame: &Frame<'_>, picture: Picture<'_>) -> Result<()> {
        let (whole, shape) = (frame.header.shape, frame.header.shape.downscaled(self.downscale));
        if picture.shape != shape {
            let smaller =
                if shape == whole { String::new() } else { format!(", decoded as {shape}") };
            return Err(Error::argument(format!(
                "the frame is {whole}{smaller}, but the picture is {}",
                picture.shape
            )));
        }
        let colour = picture.colour.unwrap_or(frame.header.colour);
        if picture.format == PixelFormat::ScRgb
            && (colour.primaries, colour.transfer) != (Primaries::Bt2020, Transfer::Pq)
        {
            return Err(Error::argument("scrgb needs BT.2020 primaries and the PQ transfer"));
        }
        let (format, skipped, execution) =
            (picture.format, self.downscale.levels(), self.execution);
        match &mut self.form {
            &mut Form::Fast(isa, ref mut fast) => {
                let task = fast::Task { frame, shape, skipped, format, colour, isa, execution };
                fast.decode(task, picture.planes);
                Ok(())
            }
            Form::Reference(decode) => decode(frame, picture, colour, skipped, execution),
        }
    }
}
