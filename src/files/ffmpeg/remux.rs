//! Opening a PyroWave stream, with FFmpeg copying it into plain Matroska where that is needed.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::ChildStdout;

use super::probe::find_pyrowave;
use super::{Process, Source};
use crate::files::path::{Peeked, input_name, is_plain_file, open, peek};
use crate::pyrowave::{Framing, Options, Reader};
use crate::{FileKind, Reason, Result};

/// Opens the PyroWave stream in a file, or on standard input for `-`. With a `framing`, the whole
/// input is one frame in that.
///
/// FFmpeg remuxes NUT, AVI and the rare Matroska files that a [`Reader`] does not take by itself.
///
/// # Errors
/// The file cannot be read or holds no stream, or it needs FFmpeg and that is missing or fails.
pub fn open_stream(
    path: &Path,
    framing: Option<Framing>,
    options: Options,
) -> Result<Reader<StreamInput>> {
    let file = open(path)?;
    read_header(path, file, framing, options).map_err(|error| error.context(input_name(path)))
}

fn read_header(
    path: &Path,
    file: File,
    framing: Option<Framing>,
    options: Options,
) -> Result<Reader<StreamInput>> {
    let (kind, content) = peek(file)?;
    let remux = |kind, content| {
        let input = StreamInput::remuxed(Source::new(path, Some(kind), content)?);
        Reader::new(input.map_err(|error| error.context(format!("it is {kind}")))?, options)
    };
    match (framing, kind) {
        (Some(framing), _) => Reader::framed(StreamInput(Bytes::Plain(content)), framing, options),
        (None, Some(kind @ (FileKind::Nut | FileKind::Avi))) => remux(kind, content),
        _ => match Reader::new(StreamInput(Bytes::Plain(content)), options) {
            Err(error)
                if error.reason() == Reason::OtherFormat(FileKind::Matroska)
                    && is_plain_file(path) =>
            {
                remux(FileKind::Matroska, peek(open(path)?)?.1)
            }
            outcome => outcome,
        },
    }
}

/// The bytes that the reader from [`open_stream`] takes: the file's own, or FFmpeg's copy of them.
#[derive(Debug)]
pub struct StreamInput(Bytes);

#[derive(Debug)]
enum Bytes {
    Plain(Peeked<File>),
    Remuxed(ChildStdout, Process),
}

impl StreamInput {
    fn remuxed(mut source: Source) -> Result<Self> {
        let track = find_pyrowave(&mut source)?;
        // With a cluster for each frame, a live stream's frames are passed on as they come.
        let copy = "-c copy -cluster_time_limit 0 -flush_packets 1 -f matroska";
        let mut process = source.convert("", &format!("-map 0:{track} {copy}"))?;
        Ok(Self(Bytes::Remuxed(process.take_output(), process)))
    }
}

impl Read for StreamInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (output, process) = match &mut self.0 {
            Bytes::Plain(file) => return file.read(buffer),
            Bytes::Remuxed(output, process) => (output, process),
        };
        let len = output.read(buffer)?;
        if len == 0 && !buffer.is_empty() {
            // FFmpeg passes over damage and still succeeds, so only its messages tell of lost frames.
            if let Some(said) = process.finish().map_err(io::Error::other)? {
                return Err(io::Error::other(format!("FFmpeg found damage: {said}")));
            }
        }
        Ok(len)
    }
}
