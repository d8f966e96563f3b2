//! Frames in files: PWV1, `.wave`, Matroska, and bare frames.

mod bare;
mod buffer;
mod clock;
mod found;
mod header;
mod matroska;
mod packets;
mod parser;
mod reader;
mod whole;

pub use found::Bookmark;
pub use header::{Container, StreamInfo};
pub use parser::StreamParser;
pub use reader::Reader;
