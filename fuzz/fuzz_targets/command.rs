//! Any bytes as each kind of file that only the command reads: it ends, without a panic.
//!
//! The last byte chooses the file's name and the command line.
#![no_main]
// The command has no library, so its source is compiled in, and only a part of that is called.
#![allow(dead_code)]

#[path = "../../src/bin/bitmirror"]
mod source {
    pub mod compare;
    pub mod decode;
    pub mod detile;
    pub mod dump;
    pub mod encode;
    pub mod info;
    pub mod shared;
    pub mod vectors;
}

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, process};

use anyhow::Result;
use clap::{Args, Command, FromArgMatches};
use source::*;

const STREAM: &[u8] = include_bytes!("../inputs/stream.pwv1");
const NAMES: [&str; 8] = [
    "a.mkv",
    "a.y4m",
    "a.png",
    "a.y4m",
    "a.npy",
    "a.dds",
    "stages/y-level4-ll.npy",
    "manifest.json",
];
const SMALL: &str = "--max-pixels 65536 --threads 1";

fn run<A: Args + FromArgMatches>(command: fn(A) -> Result<ExitCode>, line: &str) {
    let parser = A::augment_args(Command::new("bitmirror").no_binary_name(true));
    let args = A::from_arg_matches(&parser.get_matches_from(line.split(' '))).unwrap();
    drop(command(args));
}

fn write(name: &str, bytes: &[u8]) {
    fs::create_dir_all(Path::new(name).parent().unwrap()).unwrap();
    fs::write(name, bytes).unwrap();
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, file)) = data.split_last() else { return };
    let kind = usize::from(choice) % NAMES.len();
    // libFuzzer's own paths are relative, so it gets its folder back.
    let home = env::current_dir().unwrap();
    let folder = env::temp_dir().join(format!("bitmirror-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    env::set_current_dir(&folder).unwrap();
    write("stream.pwv1", STREAM);
    let name = NAMES[kind];
    write(name, file);
    match kind {
        0 if choice < 128 => run(decode::run, &format!("{name} -o out.yuv8 --keep-going {SMALL}")),
        0 => run(info::run, &format!("{name} --max-pixels 65536")),
        1 | 2 => run(encode::run, &format!("{name} -o out.pwv1 {SMALL}")),
        3 | 4 => run(compare::run, &format!("stream.pwv1 {name} {SMALL}")),
        5 => run(detile::tile, &format!("{name} -o out.bin --mode 27 --threads 1")),
        6 => run(compare::run, &format!("stream.pwv1 stages {SMALL}")),
        _ => run(vectors::run, "--check . --against ."),
    }
    env::set_current_dir(home).unwrap();
    fs::remove_dir_all(folder).unwrap();
});
