//! What the subcommands have in common.

pub mod colour;
pub mod downscale;
pub mod execution;
pub mod exit;
pub mod files;
pub mod interrupt;
pub mod losses;
pub mod pixels;
pub mod progress;
pub mod stages;
pub mod stream;
