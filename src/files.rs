//! Picture and video files: reading them to encode, and writing decoded frames to them.
//!
//! y4m, PNG and raw frames are handled here. For every other format FFmpeg runs as a child process,
//! if it is installed. `docs/reference/files.md` describes the formats and the conversions.
//!
//! | To | Use |
//! |---|---|
//! | Read pictures to encode | [`VideoReader`] |
//! | Decode a stream to a file or a window | [`Destination`] and [`VideoWriter`] |
//! | Open a stream that may be in NUT or AVI | [`open_stream`] |
//! | Read or write a texture | [`dds`] and [`texture`] |
//! | Write any file without putting an existing one at risk | [`Output`] |
//!
//! This decodes a stream to a PNG file, and reads that as a picture for the encoder:
//!
//! ```
//! use bitmirror::files::{Destination, VideoReader, VideoWriter, open_stream};
//! use bitmirror::pyrowave::{Downscale, Options};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("photo.png");
//! let options = Options::default().with_downscale(Downscale::Eighth);
//!
//! let mut reader = open_stream("samples/photo-1080p.pwv1".as_ref(), None, options)?;
//! let destination = Destination::file(&path, Default::default(), &[])?;
//! let mut writer = VideoWriter::new(destination, reader.info(), options)?;
//! if let Some(frame) = reader.next_frame()? {
//!     writer.write(&frame, 0)?;
//! }
//! for note in writer.finish()? {
//!     eprintln!("{note}");
//! }
//!
//! let mut pictures = VideoReader::open(&path, Default::default())?;
//! let mut pixels = Vec::new();
//! while pictures.read(&mut pixels)? {
//!     assert_eq!(pictures.video().picture(&pixels)?.shape().width(), 240);
//! }
//! # Ok::<(), bitmirror::Error>(())
//! ```

pub mod dds;
pub(crate) mod npy;
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod png;
#[cfg(not(feature = "internal"))]
pub(crate) mod png;
pub mod texture;
pub(crate) mod y4m;

mod colour;
mod ffmpeg;
mod icc;
mod note;
mod output;
mod path;
mod pattern;
mod pixels;
mod reader;
mod rgb;
mod timeline;
mod video;
mod writer;

pub use colour::ColourOverrides;
pub use ffmpeg::{StreamInput, open_stream};
pub use note::Note;
pub use output::Output;
#[cfg(feature = "internal")]
pub use output::{describe_unfinished, interruption};
pub use path::{check_extension, has_extension, input_name, is_standard, open};
#[cfg(feature = "internal")]
#[doc(hidden)]
pub use pixels::Pixels;
pub use reader::VideoReader;
pub use video::{ReadOptions, Video};
pub use writer::{Destination, VideoWriter, WriteOptions};
