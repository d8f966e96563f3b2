//! The encoder, through the library and the command.

#[path = "../common/mod.rs"]
mod common;

mod backends;
#[cfg(feature = "cli")]
mod cli;
mod files;
mod pictures;
mod quality;
mod sequences;
mod streams;
