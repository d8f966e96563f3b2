//! Frames in files.

mod bare;
mod buffer;
mod found;
mod header;
mod packets;
mod parser;
mod reader;
mod whole;

pub use found::Bookmark;
pub use header::{Container, StreamInfo};
pub use parser::StreamParser;
pub use reader::Reader;
