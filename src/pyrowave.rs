//! Decoding PyroWave video.

mod colour;
mod decoder;
mod fast;
pub(crate) mod frame;
pub(crate) mod layout;
mod picture;
pub(crate) mod record;
pub(crate) mod reference;

pub use colour::{Colour, Matrix, Primaries, Range, Siting, Transfer};
pub use decoder::{Decoder, Options};
pub use frame::{BlockCounts, Frame};
pub use layout::{Chroma, Shape};
pub use picture::{Picture, PixelFormat};
pub use record::FrameHeader;
