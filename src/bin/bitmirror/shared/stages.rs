//! Reading the frame whose stages `dump` writes and `compare` checks.

use anyhow::Result;
use bitmirror::Execution;
use bitmirror::oracle::StreamFrame;
use bitmirror::pyrowave::Totals;

use super::exit::warn;
use super::stream::StreamArgs;

/// Reads frame `number`, and warns if it lacks blocks.
pub fn read_frame(stream: &StreamArgs, number: u64, execution: Execution) -> Result<StreamFrame> {
    let frame = StreamFrame::read(&mut stream.open(execution)?, number);
    let frame = frame.map_err(|error| stream.fault(error))?;
    Totals::from(frame.frame().counts()).warning().into_iter().for_each(warn);
    Ok(frame)
}
