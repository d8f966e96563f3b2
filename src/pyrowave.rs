//! Decoding and encoding PyroWave video.
//!
//! PyroWave is Hans-Kristian Arntzen's intra-only wavelet codec for game streaming. A frame is a
//! header and a set of independent blocks, so it can be decoded whatever subset of them arrives.
//!
//! A [`Decoder`] writes into a [`Picture`], which is a view of the caller's memory. What comes
//! before it depends on what you have:
//!
//! | You have | Use |
//! |---|---|
//! | A whole frame in memory | [`Decoder::decode`] |
//! | A file or a pipe | [`Reader`], then [`Decoder::decode_frame`] |
//! | A stream whose bytes arrive when they will | [`StreamParser`], then [`Decoder::decode_frame`] |
//! | Packets from a network | [`Assembler`], then [`Decoder::decode_frame`] |
//! | A frame from a punktfunk or Moonlight host | [`Deframer`], then as a whole frame or a packet |
//!
//! An [`Encoder`] goes the other way, from a [`SourcePicture`] to a frame or its packets. A
//! [`Packetizer`] cuts frames that are already encoded.
//!
//! # A file
//!
//! ```
//! use bitmirror::pyrowave::{Decoder, Options, Picture, PixelFormat, Reader};
//!
//! let file = std::fs::File::open("samples/photo-1080p.pwv1")?;
//! let mut reader = Reader::new(file, Options::default())?;
//! let mut decoder = Decoder::new(Options::default())?;
//! let mut pixels = Vec::new();
//! while let Some(frame) = reader.next_frame()? {
//!     let shape = frame.header().shape;
//!     pixels.resize(PixelFormat::Yuv8.packed_len(shape), 0);
//!     decoder.decode_frame(&frame, Picture::packed(PixelFormat::Yuv8, shape, &mut pixels)?)?;
//! }
//! assert_eq!(pixels.len(), 1920 * 1080 * 3 / 2);
//! # Ok::<(), bitmirror::Error>(())
//! ```
//!
//! # A whole frame, into planes with padded rows
//!
//! ```
//! use bitmirror::pyrowave::{Decoder, Options, Picture, PixelFormat};
//!
//! // A frame of 320x180 without blocks, which is mid-grey.
//! let frame = [0x3f, 0xc1, 0x2c, 0x80, 0, 0, 0, 0];
//! let mut decoder = Decoder::new(Options::default())?;
//! let shape = decoder.peek(&frame)?.shape;
//! let stride = shape.width().next_multiple_of(256);
//! let mut luma = vec![0; stride * shape.height()];
//! let mut chroma = vec![0; stride * shape.height() / 2];
//!
//! let planes = [(&mut luma[..], stride), (&mut chroma[..], stride)];
//! let picture = Picture::strided(PixelFormat::Nv12, shape, planes)?;
//! let counts = decoder.decode(&frame, picture)?;
//! assert_eq!((counts.missing(), luma[0]), (0, 128));
//! # Ok::<(), bitmirror::Error>(())
//! ```
//!
//! `docs/reference/decoding.md` covers errors and limits, `docs/reference/streaming.md` loss, `docs/reference/encoding.md` the
//! encoder, and `docs/internals/format.md` the bitstream.

pub(crate) mod decode;
mod encode;
mod options;
pub(crate) mod picture;
pub(crate) mod receive;

pub use decode::Decoder;
pub use encode::{Effort, EncodedFrame, Encoder, Packetizer, Writer};
pub use options::Options;
pub use picture::{Picture, PixelFormat, SourcePicture};
pub use receive::container::{Bookmark, Container, Reader, StreamInfo, StreamParser};
pub use receive::frame::{BlockCounts, Frame};
pub use receive::totals::Totals;
pub use receive::transport::{Assembler, Deframer, Framing, LossPolicy, Progress};

pub use crate::bitstream::{
    BitDepth, Chroma, Colour, Downscale, FrameHeader, Matrix, Primaries, Range, Shape, Siting,
    Transfer,
};
