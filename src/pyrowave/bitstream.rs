//! The wire format, read and written.

pub(crate) mod block;
pub(crate) mod layout;
pub(crate) mod record;

pub use record::FrameHeader;
