//! An input that FFmpeg reads: a file by its name, or else a pipe that we feed.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::chunks::Chunks;
use super::{Process, command, copy_while_read, read_back, scratch_file, url};
use crate::files::path::is_plain_file;
use crate::{FileContent, FileKind, Result};

/// How long, and for how many bytes, a pipe is read ahead in the hope that it ends.
const READ_AHEAD_TIME: Duration = Duration::from_secs(2);
const READ_AHEAD_BYTES: u64 = 256 << 20;

/// How often `ffprobe` is asked whether it has finished, while a pipe is silent.
const POLL_TIME: Duration = Duration::from_millis(20);

pub(in crate::files) enum Source {
    Named(PathBuf),
    Piped {
        /// What `ffprobe` has been given, which `ffmpeg` must get again.
        seen: File,
        rest: Chunks,
        /// The format is never live and may need seeking, so FFmpeg keeps a copy of what it reads.
        is_cached: bool,
    },
}

impl Source {
    /// `content` gives the file at `path` from its first byte, in case that cannot be opened again.
    pub(in crate::files) fn new(
        path: &Path,
        kind: Option<FileKind>,
        content: impl Read + Send + 'static,
    ) -> Result<Self> {
        // FFmpeg would take a picture called `a%d.jpg` for the series a1.jpg, a2.jpg and so on.
        let is_pattern = path.as_os_str().as_encoded_bytes().contains(&b'%')
            && kind.map(FileKind::content) != Some(FileContent::Container);
        if is_plain_file(path) && !is_pattern {
            return Ok(Self::Named(path.into()));
        }
        use FileKind::{Gif, Mp4, OpenExr, Png, Tiff, WebP};
        Self::piped(content, matches!(kind, Some(Mp4 | Png | Gif | Tiff | WebP | OpenExr)))
    }

    pub(in crate::files) fn piped(
        content: impl Read + Send + 'static,
        is_cached: bool,
    ) -> Result<Self> {
        Ok(Self::Piped { seen: scratch_file()?, rest: Chunks::start(content)?, is_cached })
    }

    /// Stores what a pipe gives in a short time, and tells whether the input can be read to its end.
    /// A live pipe cannot.
    pub(super) fn read_ahead(&mut self) -> Result<bool> {
        let Self::Piped { seen, rest, is_cached: false } = self else { return Ok(true) };
        let start = Instant::now();
        while let Some(time) = READ_AHEAD_TIME.checked_sub(start.elapsed())
            && seen.seek(SeekFrom::End(0))? < READ_AHEAD_BYTES
            && !rest.has_ended
        {
            seen.write_all(&rest.next_within(time)?)?;
        }
        Ok(rest.has_ended)
    }

    /// The bytes of the whole input, if they are known.
    pub(super) fn whole_len(&self) -> Result<Option<u64>> {
        Ok(match self {
            Self::Named(path) => Some(path.metadata()?.len()),
            Self::Piped { seen, rest, .. } => rest.has_ended.then_some(seen.metadata()?.len()),
        })
    }

    /// Runs `ffprobe` on as much as it wants of the input, and returns what it prints.
    pub(super) fn probe(&mut self, arguments: &str) -> Result<Vec<u8>> {
        self.run_probe(arguments, true)
    }

    /// Like [`probe`](Self::probe), but a pipe is read no further than it has been.
    pub(super) fn probe_start(&mut self, arguments: &str) -> Result<Vec<u8>> {
        self.run_probe(arguments, false)
    }

    fn run_probe(&mut self, arguments: &str, reads_on: bool) -> Result<Vec<u8>> {
        let mut report = scratch_file()?;
        let mut command = command("ffprobe", arguments);
        let mut process = Process::start(self.add_to(&mut command).stdout(report.try_clone()?))?;
        if let Self::Piped { seen, rest, .. } = self {
            let mut pipe = process.take_input();
            seen.rewind()?;
            copy_while_read(seen, &mut pipe)?;
            seen.seek(SeekFrom::End(0))?;
            while reads_on && !rest.has_ended && process.child.try_wait()?.is_none() {
                let chunk = rest.next_within(POLL_TIME)?;
                seen.write_all(&chunk)?;
                if pipe.write_all(&chunk).is_err() {
                    break;
                }
            }
        }
        process.finish()?;
        Ok(read_back(&mut report, u64::MAX)?)
    }

    /// The first bytes of the input, as far as they can be had without consuming them.
    pub(super) fn start_of_file(&mut self, limit: u64) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Named(path) => read_back(&mut File::open(path)?, limit)?,
            Self::Piped { seen, .. } => read_back(seen, limit)?,
        })
    }

    /// Starts `ffmpeg` with these arguments before and after the input, writing to a pipe.
    pub(super) fn convert(self, before: &str, after: &str) -> Result<Process> {
        let mut command = command("ffmpeg", &format!("-nostdin {before}"));
        self.add_to(&mut command).args(after.split_whitespace()).arg("pipe:1");
        let mut process = Process::start(command.stdout(Stdio::piped()))?;
        if let Self::Piped { mut seen, rest, .. } = self {
            seen.rewind()?;
            process.feed(seen.chain(rest))?;
        }
        Ok(process)
    }

    /// The list of protocols keeps a playlist from making FFmpeg open a network address.
    fn add_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.arg("-protocol_whitelist");
        match self {
            Self::Named(path) => command.args(["file", "-i"]).arg(url(path)),
            Self::Piped { is_cached: false, .. } => {
                command.args(["pipe", "-i", "pipe:0"]).stdin(Stdio::piped())
            }
            Self::Piped { .. } => {
                let arguments = ["cache,pipe", "-read_ahead_limit", "-1", "-i", "cache:pipe:0"];
                command.args(arguments).stdin(Stdio::piped())
            }
        }
    }
}
