//! Finding one frame of a stream.

use std::io::Read;

use anyhow::{Context, Result};
use bitmirror::oracle::History;
use bitmirror::pyrowave::Frame;
use bitmirror::{ErrorKind, Execution};

use super::files;
use super::losses::count;
use super::stream::StreamArgs;

/// Hands frame `number` of a stream to `work`, with what the frames before it sent. Damage in
/// those does not matter.
pub fn with_frame<T>(
    stream: &StreamArgs,
    input: impl Read,
    number: u64,
    execution: Execution,
    work: impl FnOnce(&Frame<'_>, &History) -> Result<T>,
) -> Result<T> {
    let mut reader = stream.read(input, execution)?;
    let mut history = History::default();
    while reader.frames_read() < number {
        match reader.salvage_frame() {
            Ok(None) => break,
            Ok(Some((frame, _))) => history.push(&frame),
            Err(error) if error.kind() == ErrorKind::Io => return Err(stream.fault(error)),
            Err(_) => {}
        }
    }
    let frames = count(reader.frames_read(), "frame");
    let frame = reader.next_frame().map_err(|error| stream.fault(error))?;
    let name = files::input_name(&stream.input);
    work(
        &frame.with_context(|| format!("{name} has {frames}, so there is no frame {number}"))?,
        &history,
    )
}
