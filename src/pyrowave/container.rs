//! Frames in files.

mod header;
mod reader;

pub use header::{Container, StreamInfo};
pub use reader::Reader;
