//! PyroWave's wire format, read and written, and the constants of its wavelet.

pub(crate) mod block;
pub(crate) mod colour;
pub(crate) mod layout;
pub(crate) mod parts;
pub(crate) mod record;
pub(crate) mod requantise;
mod shape;
pub(crate) mod wavelet;
pub(crate) mod write;

pub use colour::{BitDepth, Colour, Matrix, Primaries, Range, Siting, Transfer};
pub use record::FrameHeader;
pub use shape::{Chroma, Downscale, Shape};
