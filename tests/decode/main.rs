//! The PyroWave decoder, through the library and the command line.

#[path = "../common/mod.rs"]
mod common;

mod assembly;
#[cfg(feature = "cli")]
mod cli;
mod concealment;
mod conformance;
mod evidence;
mod field;
#[cfg(feature = "cli")]
mod field_cli;
mod fixed;
mod formats;
mod framings;
mod holes;
mod matroska;
mod mutations;
mod muxer;
mod packets;
mod pushed;
mod reader;
mod simulation;
mod streams;
mod traffic;
