//! Holding each picture of the candidate against its frame, and explaining one of them.

use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail};
use bitmirror::Execution;
use bitmirror::oracle::{self, Difference, Explanation};
use bitmirror::pyrowave::{Decoder, Frame, Picture, PixelFormat};

use super::args::Args;
use super::candidate::Candidate;
use super::outcome::{Explained, Mismatch, Outcome};
use crate::shared::frame::with_frame;
use crate::shared::losses::{Losses, count};
use crate::shared::{exit, files};

/// A picture with more padding than this is not read to look for it.
const MOST_PADDING: u64 = 1 << 28;

/// The candidate's picture of the frame that will be explained.
struct Kept {
    frame: u64,
    difference: Difference,
    picture: Vec<u8>,
}

/// What one pass over both files leaves.
struct Measured {
    outcome: Outcome,
    kept: Option<Kept>,
    /// The bytes of a raw candidate for each frame, if they divide evenly and are too many.
    oversized: Option<u64>,
}

pub fn run(args: &Args, execution: Execution) -> Result<Outcome> {
    if !args.explains() && args.stride.is_none() {
        return Ok(measure(args, files::open(&args.stream.input)?, None, execution)?.outcome);
    }
    // The worst frame and the number of frames are known only at the end, and a pipe cannot be
    // read twice.
    let stream = files::read(&args.stream.input)?;
    let frames = count_frames(args, &stream, execution)?;
    let Measured { mut outcome, kept, oversized } =
        measure(args, &stream[..], Some(frames), execution)?;
    if let Some(len) = oversized.filter(|_| args.explains() && args.candidate.is_file())
        && let Some((message, explained)) =
            explain_padded(args, &stream, (len, frames), outcome.format, execution)?
    {
        let outcome = outcome.with(Some(Mismatch::Size(message)));
        return Ok(Outcome { explained: Some(explained), ..outcome });
    }
    if let Some(Mismatch::Size(_) | Mismatch::Format(_)) = outcome.mismatch {
        return Ok(outcome);
    }
    if let (Some(wanted), None) = (args.frame, &kept) {
        bail!("there is no frame {wanted} among the {} compared", count(outcome.frames, "frame"));
    }
    if let Some(Kept { frame: number, picture, .. }) = kept {
        let format = outcome.format;
        let explained =
            with_frame(&args.stream, &stream[..], number, execution, |frame, history| {
                let explanation =
                    oracle::explain_after(history, frame, format, &picture, execution)?;
                explained(args, (number, frame), format, picture, explanation, execution)
            });
        outcome.explained = Some(explained?);
    }
    Ok(outcome)
}

/// It also refuses a frame that is too large to explain, before any is decoded.
fn count_frames(args: &Args, stream: &[u8], execution: Execution) -> Result<u64> {
    let (mut reader, mut frames) = (args.stream.read(stream, execution)?, 0);
    while let Some(frame) = reader.next_frame().map_err(|error| args.stream.fault(error))? {
        if args.explains() && args.frame.is_none_or(|wanted| wanted == frames) {
            oracle::check_explainable(frame.header().shape)
                .context("compare this stream without --explain and --report")?;
        }
        frames += 1;
    }
    Ok(frames)
}

fn measure(
    args: &Args,
    input: impl Read,
    frames: Option<u64>,
    execution: Execution,
) -> Result<Measured> {
    let mut reader = args.stream.read(input, execution)?;
    let mut candidate = Candidate::open(args, &reader.info(), frames)?;
    let mut outcome = Outcome::new(candidate.format, execution.arithmetic);
    let (mut losses, mut kept) = (Losses::default(), None::<Kept>);
    while let Some(frame) = reader.next_frame().map_err(|error| args.stream.fault(error))? {
        losses.add(frame.counts());
        let Some(picture) = candidate.next_picture(frame.header().shape)? else { continue };
        let comparison = oracle::compare(&frame, outcome.format, &picture, execution)?;
        let difference = comparison.total();
        let badness = |d: Difference| (d.largest.is_infinite(), -d.psnr());
        let is_worst = kept.as_ref().is_none_or(|k| badness(difference) > badness(k.difference));
        if args.explains() && args.frame.map_or(is_worst, |wanted| wanted == outcome.frames) {
            kept = Some(Kept { frame: outcome.frames, difference, picture });
        }
        outcome.add(comparison);
    }
    losses.note_dropped(&reader);
    if let Some(summary) = losses.summary() {
        exit::warn(format_args!("{}: {summary}", files::input_name(&args.stream.input)));
    }
    let mismatch = candidate.finish(outcome.total())?;
    Ok(Measured { outcome: outcome.with(mismatch), kept, oversized: candidate.oversized() })
}

/// The verdict and the explanation, if the candidate's pictures of `len` bytes are padded ones.
fn explain_padded(
    args: &Args,
    stream: &[u8],
    (len, frames): (u64, u64),
    format: PixelFormat,
    execution: Execution,
) -> Result<Option<(String, Explained)>> {
    let number = args.frame.filter(|&wanted| wanted < frames).unwrap_or(0);
    with_frame(&args.stream, stream, number, execution, |frame, _| {
        if len > format.packed_len(frame.header().shape) as u64 + MOST_PADDING {
            return Ok(None);
        }
        let (mut file, mut padded) = (files::open(&args.candidate)?, vec![0; len as usize]);
        let read =
            file.seek(SeekFrom::Start(number * len)).and_then(|_| file.read_exact(&mut padded));
        read.with_context(|| format!("cannot read {}", args.candidate.display()))?;
        let Some((padding, explanation)) =
            oracle::explain_padded(frame, format, &padded, execution)?
        else {
            return Ok(None);
        };
        let message = format!("wrong size: the candidate is padded, so try --stride {padding}");
        let picture = padding.strip(padded)?;
        Ok(Some((
            message,
            explained(args, (number, frame), format, picture, explanation, execution)?,
        )))
    })
}

fn explained(
    args: &Args,
    (number, frame): (u64, &Frame<'_>),
    format: PixelFormat,
    candidate: Vec<u8>,
    explanation: Explanation,
    execution: Execution,
) -> Result<Explained> {
    let (shape, mut reference) = (frame.header().shape, Vec::new());
    if args.report.is_some() {
        reference.resize(candidate.len(), 0);
        let mut decoder = Decoder::new(args.stream.options(execution))?;
        decoder.decode_frame(frame, Picture::packed(format, shape, &mut reference)?)?;
    }
    Ok(Explained { frame: number, shape, explanation, reference, candidate })
}
