//! Any bytes as each kind of file that the feature `files` reads: it ends, without a panic.
//!
//! The last byte chooses the kind.
#![no_main]

use std::io::Cursor;

use bitmirror::files::{ReadOptions, VideoReader};

const MAX_PIXELS: u64 = 1 << 16;

/// y4m and PNG. Every picture that is read must be one that the encoder takes.
fn read_pictures(file: &[u8]) {
    let mut options = ReadOptions::default();
    options.max_pixels = MAX_PIXELS;
    let Ok(mut reader) = VideoReader::without_ffmpeg(Cursor::new(file.to_vec()), options) else {
        return;
    };
    let mut pixels = Vec::new();
    while let Ok(true) = reader.read(&mut pixels) {
        reader.video().picture(&pixels).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((_kind, file)) = data.split_last() else { return };
    read_pictures(file);
});
