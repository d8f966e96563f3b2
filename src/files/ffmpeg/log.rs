//! What FFmpeg prints on its standard error: complaints, and the time of each picture.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use tempfile::NamedTempFile;

/// The filters that print each picture's time in microseconds, before the picture is written.
pub(super) const PRINT_TIMES: &str = r"settb=AVTB,metadata=mode=add:key=timed:value=1,metadata=mode=print:key=timed:direct=1:file=pipe\\:2";

/// How many lines of errors are passed on, and how many bytes of a line are looked at together.
const MOST_ERRORS: usize = 4;
const LONGEST_LINE: u64 = 1 << 12;

/// How the lines begin that are no complaints. FFmpeg logs the first three as errors: when it copies
/// a track that it has no decoder for, when it asks a pipe for its size, and when it has repeated
/// itself. The last comes from [`PRINT_TIMES`].
const NOISE: [&str; 4] =
    ["Unknown codec tag", "Inner protocol failed to seekback", "Last message", "timed=1"];

/// How FFmpeg says that a picture came out damaged, that a packet gave no picture, and that a packet
/// is incomplete. It has no other way to tell us, short of stopping at the first damage.
const BAD_PICTURE: [&str; 2] = ["corrupt decoded frame", "LZW decode failed"];
const NO_PICTURE: [&str; 3] =
    ["Error while decoding stream", "Error submitting packet to decoder", "Decoding error"];
const BAD_PACKET: &str = "Packet corrupt";

#[derive(Debug)]
pub(super) struct Log {
    file: BufReader<File>,
    /// Whether the current message is only a warning. Its later lines do not say so again.
    is_warning: bool,
    errors: Vec<String>,
    /// Whether a picture has come. Before that, a capture may have packets that cannot be decoded.
    has_begun: bool,
    /// The first message so far that tells of a damaged or lost picture.
    pub(super) bad_picture: Option<String>,
    /// The first message so far that tells of an incomplete packet.
    pub(super) bad_packet: Option<String>,
}

/// A line of the log.
enum Line {
    /// The time of a picture in seconds, unless it has none.
    Time(Option<f64>),
    Message(String),
}

impl Log {
    /// Makes a log and the file for the program to write it to. A file never fills up and blocks the
    /// program, as a pipe would.
    pub(super) fn new() -> io::Result<(Self, File)> {
        let written = NamedTempFile::new()?;
        let file = BufReader::new(written.reopen()?);
        let log = Self {
            file,
            is_warning: false,
            errors: Vec::new(),
            has_begun: false,
            bad_picture: None,
            bad_packet: None,
        };
        Ok((log, written.into_file()))
    }

    /// The time of the next picture, which must have begun to arrive.
    pub(super) fn next_time(&mut self) -> io::Result<Option<f64>> {
        while let Some(line) = self.next_line()? {
            match line {
                Line::Time(time) => return Ok(time),
                Line::Message(text) => self.note(text),
            }
        }
        Ok(None)
    }

    /// Reads to the end, and returns the first errors in one line. It is empty if there were none.
    pub(super) fn errors(&mut self) -> io::Result<String> {
        while let Some(line) = self.next_line()? {
            if let Line::Message(text) = line {
                self.note(text);
            }
        }
        Ok(self.errors.join("; "))
    }

    fn next_line(&mut self) -> io::Result<Option<Line>> {
        let mut bytes = Vec::new();
        if self.file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&bytes);
        let mut text = line.trim();
        // A message has prefixes such as `[mov @ 0x55d0c0] [error]`.
        while let Some((prefix, rest)) = text.strip_prefix('[').and_then(|t| t.split_once(']')) {
            (self.is_warning, text) = (prefix == "warning", rest.trim_start());
        }
        // A time reads `frame:1 pts:40000 pts_time:0.04`. It may land inside another thread's message.
        if let Some((before, _)) = text.split_once(" pts_time:")
            && let Some((_, micros)) = before.rsplit_once(" pts:")
        {
            self.has_begun = true;
            let micros = micros.trim().parse::<i64>().ok();
            return Ok(Some(Line::Time(micros.map(|micros| micros as f64 / 1e6))));
        }
        let printable = text.trim_end_matches('.').chars().filter(|c| !c.is_control());
        Ok(Some(Line::Message(printable.collect())))
    }

    fn note(&mut self, text: String) {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        if says(&BAD_PICTURE) || self.has_begun && says(&NO_PICTURE) {
            self.bad_picture.get_or_insert_with(|| text.clone());
        } else if text.starts_with(BAD_PACKET) {
            self.bad_packet.get_or_insert_with(|| text.clone());
        }
        let is_noise = text.is_empty() || NOISE.iter().any(|noise| text.starts_with(noise));
        let is_new = self.errors.len() < MOST_ERRORS && !self.errors.contains(&text);
        if is_new && !is_noise && !self.is_warning {
            self.errors.push(text);
        }
    }
}
