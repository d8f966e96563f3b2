//! The oracle: its diagnoses, its commands and its conformance kit.

#[cfg(feature = "cli")]
mod candidates;
#[cfg(feature = "cli")]
mod commands;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "cli")]
mod dump;
mod faults;
mod hardware;
mod kit;
mod patterns;
mod port;
#[cfg(feature = "cli")]
mod runner;
mod spread;
mod table;

use std::path::Path;

use bitmirror::pyrowave::{Frame, Options, Reader};

/// Hands each frame of a stream to `work`.
fn for_each_frame(stream: &Path, mut work: impl FnMut(&Frame<'_>)) {
    let mut reader = Reader::new(std::fs::File::open(stream).unwrap(), Options::default()).unwrap();
    while let Some(frame) = reader.next_frame().unwrap() {
        work(&frame);
    }
    assert!(reader.frames_read() > 0);
}

fn small(name: &str) -> std::path::PathBuf {
    common::data(&format!("pyrowave/small/{name}.wave"))
}

/// A number below 256 that looks random, and is always the same for one position.
fn dice(x: usize, y: usize) -> u64 {
    common::scatter((y as u64) << 20 | x as u64) >> 56
}
