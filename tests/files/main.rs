//! The files that `decode`, `encode` and `play` read and write, as their users see them.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod from_ffmpeg;
mod joined;
mod outputs;
mod patches;
mod play;
mod png_input;
mod scratch;
mod to_ffmpeg;
mod y4m;
