//! Pictures: their shapes, colour descriptions and pixel formats, and views of them.

pub(crate) mod colour;
mod shape;
mod view;

pub use colour::{Colour, Matrix, Primaries, Range, Siting, Transfer};
pub use shape::{Chroma, Shape};
pub use view::{Picture, PixelFormat};
