//! Picture and video files.

// These modules are still being given their public shape.
#![allow(missing_docs)]

pub mod npy;
pub mod png;
pub mod y4m;
