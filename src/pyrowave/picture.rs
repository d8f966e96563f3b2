//! Pixel formats, and views of the caller's pictures.

mod format;
mod view;

pub use format::PixelFormat;
pub use view::{Picture, SourcePicture};
