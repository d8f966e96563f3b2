//! The wire format, read and written.

pub(crate) mod block;
pub(crate) mod layout;
pub(crate) mod parts;
pub(crate) mod record;
pub(crate) mod write;

pub use record::FrameHeader;
