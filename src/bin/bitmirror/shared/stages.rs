//! The stages of a frame, which `dump` writes and `compare` reads.

use anyhow::Result;
use bitmirror::oracle::{self, Stage};
use bitmirror::{Arithmetic, Execution};

use super::exit::{usage, warn};
use super::files;
use super::frame::with_frame;
use super::losses::Losses;
use super::stream::StreamArgs;

/// Every stage of frame `number`, with a warning if it lacks blocks.
pub fn of_frame(stream: &StreamArgs, number: u64, execution: Execution) -> Result<Vec<Stage>> {
    if execution.arithmetic == Arithmetic::FIXED {
        return Err(usage("the fixed arithmetic has pictures, but no stages"));
    }
    with_frame(stream, files::open(&stream.input)?, number, execution, |frame, _| {
        let mut losses = Losses::default();
        losses.add(frame.counts());
        losses.summary().into_iter().for_each(warn);
        Ok(oracle::stages(frame, execution)?)
    })
}

pub fn file_name(stage: &Stage) -> String {
    format!("{}.npy", stage.id())
}
