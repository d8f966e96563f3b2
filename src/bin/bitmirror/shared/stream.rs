//! The flags that name a PyroWave stream and a pixel format, and opening the stream.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use bitmirror::pyrowave::{Framing, Options, PixelFormat, Reader, StreamInfo};
use bitmirror::{Execution, Reason};
use clap::ValueEnum;

use super::files;

#[derive(clap::Args)]
pub struct StreamArgs {
    /// A PWV1, .wave or Matroska file, or bare frames; - is standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// Read IN as one frame in a network framing: punktfunk:WINDOW_BYTES, moonlight,
    /// planck:CHUNK_BYTES or artemis
    #[arg(long)]
    framing: Option<Framing>,
    /// Refuse frames of more pixels than this
    #[arg(long, value_name = "N", default_value_t = Options::default().max_pixels)]
    max_pixels: u64,
    /// Take lost blocks from the frame before, where the picture has not changed
    #[arg(long)]
    conceal: bool,
}

impl StreamArgs {
    /// The options for a decoder of this stream.
    pub fn options(&self, execution: Execution) -> Options {
        let options = Options::default().with_execution(execution);
        options.with_max_pixels(self.max_pixels).with_concealment(self.conceal)
    }

    /// Opens the stream and reads its header.
    pub fn open(&self, execution: Execution) -> Result<Reader<File>> {
        self.read(files::open(&self.input)?, execution)
    }

    /// Like [`open`](Self::open), with the input already at hand.
    pub fn read<R: Read>(&self, input: R, execution: Execution) -> Result<Reader<R>> {
        let options = self.options(execution);
        let reader = match self.framing {
            Some(framing) => Reader::framed(input, framing, options),
            None => Reader::new(input, options),
        };
        reader.map_err(|error| self.fault(error))
    }

    /// An error of the reader, with the name of the input and the flag that would help.
    pub fn fault(&self, error: bitmirror::Error) -> anyhow::Error {
        let hint = match error.reason() {
            Reason::TooManyPixels => "; --max-pixels raises it",
            Reason::PaddingRecord => "; --framing moonlight reads that",
            Reason::ZeroPadding => {
                "; --framing planck:CHUNK_BYTES and --framing moonlight read those"
            }
            Reason::UnknownFormat => "; --framing reads a frame captured from a network",
            _ => "",
        };
        anyhow::anyhow!("{}: {error}{hint}", files::input_name(&self.input))
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormatName {
    /// Planes of Y, Cb and Cr, 8 bits
    Yuv8,
    /// The same, 10 bits in the low bits of 16
    Yuv10,
    /// The same, 16 bits
    Yuv16,
    /// The same, f32 from 0 to 1, not clamped
    Yuvf32,
    /// Y, then pairs of Cb and Cr, 8 bits; 4:2:0 only
    Nv12,
    /// The same, 10 bits in the high bits of 16
    P010,
    /// R, G, B, 255
    Rgba,
    /// B, G, R, 255
    Bgra,
    /// Linear R, G, B, 1 in f16, from BT.2020 PQ
    Scrgb,
    /// R, G, B, 65535, in 16 bits
    Rgba16,
}

impl From<FormatName> for PixelFormat {
    fn from(name: FormatName) -> Self {
        match name {
            FormatName::Yuv8 => Self::Yuv8,
            FormatName::Yuv10 => Self::Yuv10,
            FormatName::Yuv16 => Self::Yuv16,
            FormatName::Yuvf32 => Self::YuvF32,
            FormatName::Nv12 => Self::Nv12,
            FormatName::P010 => Self::P010,
            FormatName::Rgba => Self::Rgba,
            FormatName::Bgra => Self::Bgra,
            FormatName::Scrgb => Self::ScRgb,
            FormatName::Rgba16 => Self::Rgba16,
        }
    }
}

/// Planes at the container's depth, or else at 8 bits.
pub fn default_format(info: &StreamInfo) -> PixelFormat {
    planes_of(info.bit_depth.unwrap_or(8))
}

/// The planar format that holds samples of this many bits.
pub fn planes_of(bits: u8) -> PixelFormat {
    match bits {
        ..=8 => PixelFormat::Yuv8,
        9 | 10 => PixelFormat::Yuv10,
        _ => PixelFormat::Yuv16,
    }
}
