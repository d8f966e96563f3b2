//! A folder to run the command and FFmpeg in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::common;

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder, or a visible skip if FFmpeg is not installed.
    pub fn with_ffmpeg() -> Option<Self> {
        is_installed("ffprobe").then(Self::new)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A program with arguments. A last word such as `<in.y4m` names its standard input.
    pub fn program(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        let (line, input) = line.split_once(" <").map_or((line, None), |(a, b)| (a, Some(b)));
        command.current_dir(&self.0).args(line.split_whitespace());
        command.stdin(
            input.map_or(Stdio::null(), |name| fs::File::open(self.path(name)).unwrap().into()),
        );
        command
    }

    pub fn command(&self, line: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_bitmirror"), line)
    }

    /// Runs the command, which must succeed, and returns what it says.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        String::from_utf8(succeed(self.command(line)).stderr).unwrap()
    }

    /// Runs the command, which must succeed, and returns its standard output.
    #[track_caller]
    pub fn output(&self, line: &str) -> Vec<u8> {
        succeed(self.command(line)).stdout
    }

    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, text: &str) {
        assert_fails(self.command(line), code, text);
    }

    #[track_caller]
    pub fn info(&self, name: &str) -> Value {
        serde_json::from_slice(&self.output(&format!("info {name} --json"))).unwrap()
    }

    #[track_caller]
    pub fn ffmpeg(&self, line: &str) -> Vec<u8> {
        succeed(self.program("ffmpeg", &format!("-v error -y {line}"))).stdout
    }

    /// What `ffprobe` says of the first stream of a file.
    #[track_caller]
    pub fn probe(&self, name: &str) -> Value {
        let line = format!("-v error -count_frames -show_streams -of json file:{name}");
        let report: Value =
            serde_json::from_slice(&succeed(self.program("ffprobe", &line)).stdout).unwrap();
        report["streams"][0].clone()
    }
}

/// Whether a program can be started. If not, the test is skipped visibly.
pub fn is_installed(program: &str) -> bool {
    let is_found = Command::new(program).arg("-version").output().is_ok();
    if !is_found {
        common::skip(&format!("{program} is not installed"));
    }
    is_found
}

#[track_caller]
pub fn succeed(mut command: Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

#[track_caller]
pub fn assert_fails(mut command: Command, code: i32, text: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && said.contains(text), "{command:?}: {said}");
}

/// A y4m file of 16x16 pictures in 8-bit 4:2:0, each of one grey.
pub fn greys(tags: &str, lumas: &[u8]) -> Vec<u8> {
    let frames =
        lumas.iter().flat_map(|&luma| [&b"FRAME\n"[..], &[luma; 256], &[128; 128]].concat());
    format!("YUV4MPEG2 W16 H16 {tags}\n").bytes().chain(frames).collect()
}
