//! The flags that name a PyroWave stream and a pixel format, and opening the stream.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use bitmirror::pyrowave::{Deframer, Framing, Options, PixelFormat, Reader, StreamInfo};
use bitmirror::{ErrorKind, Execution};
use clap::ValueEnum;

use super::files;

#[derive(clap::Args)]
pub struct StreamArgs {
    /// A PWV1 file, a .wave file or a bare frame; - is standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// Read IN as one frame in a network framing: punktfunk:WINDOW_BYTES or moonlight
    #[arg(long, value_parser = parse_framing)]
    framing: Option<Framing>,
    /// Refuse frames of more pixels than this
    #[arg(long, value_name = "N", default_value_t = Options::default().max_pixels)]
    max_pixels: u64,
}

impl StreamArgs {
    /// The options for a decoder of this stream.
    pub fn options(&self, execution: Execution) -> Options {
        Options::default().with_execution(execution).with_max_pixels(self.max_pixels)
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
        let over_pixels = error.kind() == ErrorKind::Limit && error.to_string().ends_with("pixels");
        let hint = if over_pixels { "; --max-pixels raises it" } else { "" };
        anyhow::anyhow!("{}: {error}{hint}", files::input_name(&self.input))
    }
}

fn parse_framing(text: &str) -> Result<Framing> {
    let framing = match text.split_once(':') {
        None if text == "moonlight" => Framing::Moonlight,
        Some(("punktfunk", bytes)) => Framing::Punktfunk { window_bytes: bytes.parse()? },
        _ => anyhow::bail!("expected punktfunk:WINDOW_BYTES, such as punktfunk:1408, or moonlight"),
    };
    Deframer::new(framing)?;
    Ok(framing)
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
    match info.bit_depth {
        Some(16) => PixelFormat::Yuv16,
        Some(10) => PixelFormat::Yuv10,
        _ => PixelFormat::Yuv8,
    }
}
