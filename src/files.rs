//! Picture and video files.

// These modules are still being given their public shape.
#![allow(missing_docs)]

pub mod dds;
pub(crate) mod npy;
pub mod png;
pub mod texture;
pub mod y4m;

mod output;
mod path;

pub use output::Output;
#[cfg(feature = "internal")]
pub use output::{describe_unfinished, interruption};
pub use path::{check_extension, has_extension, input_name, is_standard, open};
