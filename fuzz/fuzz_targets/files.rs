//! Any bytes as each kind of file that the feature `files` reads: it ends, without a panic.
//!
//! The last byte chooses the kind.
#![no_main]

use std::io::Cursor;
use std::path::Path;
use std::{env, fs, process};

use bitmirror::detile::{Mode, SurfaceOptions};
use bitmirror::files::dds::Dds;
use bitmirror::files::{ReadOptions, VideoReader};
use bitmirror::oracle::{self, CompareOptions, RawLayout, StreamFrame};
use bitmirror::pyrowave::{Options, Reader};
use bitmirror::{Arithmetic, Execution, Threading};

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

fn read_texture(file: &[u8]) {
    let Ok(dds) = Dds::read(file) else { return };
    let surface = dds.texture().surface(Mode::LINEAR, SurfaceOptions::default()).unwrap();
    dds.tile(&surface, execution()).unwrap();
}

/// Runs `job` on a new folder, in which `file` has this name.
fn in_folder(name: &str, file: &[u8], job: impl FnOnce(&Path)) {
    let folder = env::temp_dir().join(format!("bitmirror-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), file).unwrap();
    job(&folder);
    fs::remove_dir_all(folder).unwrap();
}

fn execution() -> Execution {
    Execution::default().with_threading(Threading::Single)
}

fn stream() -> Reader<&'static [u8]> {
    Reader::new(&include_bytes!("../inputs/stream.pwv1")[..], Options::default()).unwrap()
}

/// y4m, `.npy` or raw frames, as the pictures of another decoder.
fn compare_pictures(file: &[u8]) {
    in_folder("candidate", file, |folder| {
        let (layout, options) =
            (RawLayout::default(), CompareOptions::default().with_execution(execution()));
        drop(oracle::compare_file(&mut stream(), &folder.join("candidate"), layout, options));
    });
}

fn compare_stage(file: &[u8]) {
    in_folder("y-level4-ll.npy", file, |folder| {
        let frame = StreamFrame::read(&mut stream(), 0).unwrap();
        drop(oracle::compare_folder(&frame, folder, 0, execution()).map(|found| found.to_string()));
    });
}

fn check_kit(file: &[u8]) {
    in_folder("manifest.json", file, |folder| {
        drop(oracle::check_kit(folder, folder, Arithmetic::SPEC, 0).map(|found| found.to_string()));
    });
}

/// The index of an earlier dump, which the next one reads to learn what it may replace.
fn replace_dump(file: &[u8]) {
    in_folder("stages.json", file, |folder| {
        drop(oracle::write_stages(folder, Vec::new(), 0, Arithmetic::SPEC));
    });
}

/// In the order of the seeds in `fuzz/run`.
const KINDS: [fn(&[u8]); 7] = [
    read_pictures,
    read_pictures,
    compare_pictures,
    compare_stage,
    read_texture,
    check_kit,
    replace_dump,
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&kind, file)) = data.split_last() else { return };
    KINDS[usize::from(kind) % KINDS.len()](file);
});
