//! Pictures: their shapes, colour descriptions and pixel formats, and views of them.

pub(crate) mod colour;
mod format;
mod names;
mod shape;
mod view;

pub use colour::{BitDepth, Colour, Matrix, Primaries, Range, Siting, Transfer};
pub use format::PixelFormat;
pub use shape::{Chroma, Downscale, Shape};
pub use view::{Picture, SourcePicture};
