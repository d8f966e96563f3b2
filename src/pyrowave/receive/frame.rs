//! Frames: sets of blocks that have been found and checked.

mod checked;
mod checker;
pub(crate) mod conceal;
mod parser;
pub(crate) mod store;

pub use checked::{BlockCounts, Frame};
pub(crate) use parser::Parser;
