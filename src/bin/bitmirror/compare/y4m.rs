//! Reading the y4m format.

pub use crate::shared::y4m::read::{Header, MAGIC, frame_begins};
