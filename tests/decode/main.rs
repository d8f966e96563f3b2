//! The PyroWave decoder, through the library and the command line.

#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "cli")]
mod cli;
mod conformance;
mod formats;
mod framings;
mod mutations;
mod packets;
mod reader;
mod streams;
