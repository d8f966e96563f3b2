//! What the subcommands have in common.

pub mod colour;
pub mod downscale;
pub mod execution;
pub mod exit;
pub mod files;
pub mod interrupt;
pub mod pixels;
pub mod progress;
pub mod stages;
pub mod stream;

/// A number with its noun, such as "1 frame" and "2 frames".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
