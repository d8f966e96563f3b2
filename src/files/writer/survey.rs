//! Reading a file ahead, to find the one rate and depth that suit all its frames.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use crate::bitstream::record::HEAD;
use crate::files::ffmpeg::open_stream;
use crate::files::path::is_plain_file;
use crate::files::timeline::{HIGHEST_RATE, quotient, sufficient_rate};
use crate::pyrowave::{Container, Options, Reader, StreamInfo};
use crate::{ErrorKind, FileKind, Result};

/// Sets the rate and the depth in `info` to what the frames with these `numbers` need. Only a
/// regular file can be read twice, so for any other input `info` stays as it is.
pub(super) fn survey(
    path: &Path,
    info: &mut StreamInfo,
    numbers: Range<u64>,
    options: Options,
) -> Result<()> {
    if !is_plain_file(path) || !matches!(info.container, Container::Pwv1 | Container::Matroska) {
        return Ok(());
    }
    let mut reader = open_stream(path, None, options.with_concealment(false))?;
    if info.container == Container::Pwv1 && is_one_recording(path, &reader, numbers.end)? {
        return Ok(());
    }
    let (mut times, mut fastest, mut deepest) = (Vec::new(), None, None);
    while reader.frames_read() < numbers.end {
        let is_wanted = reader.frames_read() >= numbers.start;
        // Faults are reported when the frames are decoded.
        match reader.salvage_frame() {
            Ok(Some((frame, _))) if is_wanted => {
                times.extend(frame.timestamp().map(|time| time.as_secs_f64()));
            }
            Ok(None) => break,
            Err(error) if error.kind() == ErrorKind::Io => break,
            _ => continue,
        }
        let StreamInfo { frame_rate, bit_depth, .. } = reader.info();
        let speed = frame_rate.map(quotient).filter(|&speed| speed <= HIGHEST_RATE);
        if speed > fastest.map(quotient) {
            fastest = frame_rate;
        }
        deepest = deepest.max(bit_depth);
    }
    let rate = fastest.or(info.frame_rate).unwrap_or(super::DEFAULT_RATE);
    (info.frame_rate, info.bit_depth) =
        (Some(sufficient_rate(rate, &times)), deepest.or(info.bit_depth));
    Ok(())
}

/// Whether the first `frames` of a PWV1 file are certain to come before any file that was joined on.
/// This reads only the frames' sizes, so that an ordinary file is not parsed twice.
fn is_one_recording(path: &Path, reader: &Reader<impl Read>, frames: u64) -> io::Result<bool> {
    let (mut file, mut position) = (File::open(path)?, reader.bytes_read());
    let length = file.metadata()?.len();
    for _ in 0..frames {
        if position + 4 > length {
            return Ok(position <= length);
        }
        let mut word = [0; 4];
        file.seek(SeekFrom::Start(position))?;
        file.read_exact(&mut word)?;
        let size = u64::from(u32::from_le_bytes(word));
        if size < HEAD as u64 || FileKind::of(&word) == Some(FileKind::Pwv1) {
            return Ok(false);
        }
        position += 4 + size;
    }
    Ok(true)
}
