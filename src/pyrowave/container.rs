//! Frames in files.

mod header;
mod reader;
mod writer;

pub use header::{Container, StreamInfo};
pub use reader::Reader;
pub use writer::Writer;
