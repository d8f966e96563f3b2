//! `bitmirror compare`.

mod candidate;
mod folder;
mod json;
mod pictures;
mod report;
mod text;
mod y4m;

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use bitmirror::Execution;
use bitmirror::oracle::{self, Comparison, Difference, Explanation};
use bitmirror::pyrowave::{Decoder, Picture, PixelFormat, Shape};

use crate::dump::with_frame;
use crate::shared::execution::{ArithmeticName, ExecutionArgs};
use crate::shared::exit::{self, usage};
use crate::shared::files::{self, Output};
use crate::shared::losses::{Losses, count};
use crate::shared::stream::{FormatName, StreamArgs};
use candidate::{Candidate, Mismatch};

pub use json::arithmetic as arithmetic_json;

const PLANES: [&str; 3] = ["Y", "Cb", "Cr"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    /// Another decoder's output: y4m, raw frames, or a folder of stages as `dump` names them
    candidate: PathBuf,
    /// The Y'CbCr format of a raw candidate [default: its extension, such as .yuv10; else planes
    /// at the container's depth; else yuv8]
    #[arg(long, value_enum)]
    format: Option<FormatName>,
    /// Whose arithmetic the reference uses
    #[arg(long, value_enum, default_value = "spec")]
    arith: ArithmeticName,
    /// The largest error that passes: in codes, or for floats in f16 steps
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u32,
    /// Look for the cause of the differences
    #[arg(long)]
    explain: bool,
    /// The frame to explain [default: the worst], or that a folder holds [default: 0]
    #[arg(long, value_name = "N")]
    frame: Option<u64>,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// Write a self-contained page with the pictures and the explanation
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    execution: ExecutionArgs,
}

/// All that is known after both files have been read.
struct Outcome {
    format: PixelFormat,
    frames: u64,
    differing_frames: u64,
    planes: [Difference; 3],
    first: Option<FirstDifference>,
    mismatch: Option<Mismatch>,
    explained: Option<Explained>,
}

struct FirstDifference {
    frame: u64,
    plane: usize,
    position: [usize; 2],
}

/// The candidate's picture of the frame that will be explained.
struct Kept {
    frame: u64,
    difference: Difference,
    picture: Vec<u8>,
}

struct Explained {
    frame: u64,
    shape: Shape,
    explanation: Explanation,
    reference: Vec<u8>,
    candidate: Vec<u8>,
}

impl Outcome {
    fn total(&self) -> Difference {
        self.planes.into_iter().fold(Difference::default(), Difference::and)
    }

    fn passes(&self, tolerance: u32) -> bool {
        self.mismatch.is_none() && self.total().is_within(tolerance)
    }

    fn add(&mut self, comparison: Comparison) {
        for (plane, difference) in comparison.planes.into_iter().enumerate() {
            self.planes[plane] = self.planes[plane].and(difference);
            if let Some(position) = difference.first {
                self.first.get_or_insert(FirstDifference { frame: self.frames, plane, position });
            }
        }
        self.differing_frames += u64::from(comparison.total().differing > 0);
        self.frames += 1;
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let standard = Path::new("-");
    if args.stream.input == standard && args.candidate == standard {
        return Err(usage("the stream and the candidate cannot both be standard input"));
    }
    let execution = args.execution.start(args.arith.into())?;
    if args.candidate.is_dir() {
        return folder::run(&args, execution);
    }
    if args.frame.is_some() && !args.explain && args.report.is_none() {
        return Err(usage("--frame needs --explain, --report or a folder of stages"));
    }
    let outcome = if args.explain || args.report.is_some() {
        // The worst frame is only known at the end, and a pipe cannot be read twice.
        let stream = files::read(&args.stream.input)?;
        let (outcome, kept) = measure(&args, &stream[..], execution)?;
        let explain = |kept| explain(&args, &stream, kept, outcome.format, execution);
        Outcome { explained: kept.map(explain).transpose()?, ..outcome }
    } else {
        measure(&args, files::open(&args.stream.input)?, execution)?.0
    };
    let passes = outcome.passes(args.tolerance);
    if let Some(path) = &args.report {
        let page = report::page(&args, &outcome)?;
        Output::create(path, &[&args.stream.input, &args.candidate])?.write_all(page.as_bytes())?;
        if path == standard {
            return Ok(ExitCode::from(u8::from(!passes)));
        }
    }
    match args.json {
        true => conclude(format_args!("{:#}", json::outcome(&args, &outcome)), passes),
        false => conclude(text::outcome(&args, &outcome), passes),
    }
}

/// Prints the result. A reader that stops early must not turn a difference into a success.
fn conclude(result: impl std::fmt::Display, passes: bool) -> Result<ExitCode> {
    match writeln!(std::io::stdout(), "{result}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(!passes))),
    }
}

fn measure(args: &Args, input: impl Read, execution: Execution) -> Result<(Outcome, Option<Kept>)> {
    let mut reader = args.stream.read(input, execution)?;
    let mut candidate = Candidate::open(args, &reader.info())?;
    let mut outcome = Outcome {
        format: candidate.format,
        frames: 0,
        differing_frames: 0,
        planes: Default::default(),
        first: None,
        mismatch: None,
        explained: None,
    };
    let (mut losses, mut kept) = (Losses::default(), None::<Kept>);
    while let Some(frame) = reader.next_frame().map_err(|error| args.stream.fault(error))? {
        losses.add(frame.counts());
        let Some(picture) = candidate.next_picture(frame.header().shape)? else { continue };
        let comparison = oracle::compare(&frame, outcome.format, &picture, execution)?;
        let difference = comparison.total();
        let badness = |d: Difference| (d.largest.is_infinite(), -d.psnr());
        let is_worst = kept.as_ref().is_none_or(|k| badness(difference) > badness(k.difference));
        if args.frame.map_or(is_worst, |wanted| wanted == outcome.frames) {
            kept = Some(Kept { frame: outcome.frames, difference, picture });
        }
        outcome.add(comparison);
    }
    if let Some(summary) = losses.summary() {
        exit::warn(format_args!("{}: {summary}", files::input_name(&args.stream.input)));
    }
    outcome.mismatch = candidate.finish(outcome.total())?;
    if let Some(Mismatch::Size(_)) = outcome.mismatch {
        // Samples that were read from the wrong places say nothing.
        let planes = Default::default();
        return Ok((
            Outcome { frames: 0, differing_frames: 0, planes, first: None, ..outcome },
            None,
        ));
    }
    if let (Some(wanted), None) = (args.frame, &kept) {
        bail!("there is no frame {wanted} among the {} compared", count(outcome.frames, "frame"));
    }
    Ok((outcome, kept))
}

fn explain(
    args: &Args,
    stream: &[u8],
    kept: Kept,
    format: PixelFormat,
    execution: Execution,
) -> Result<Explained> {
    with_frame(&args.stream, stream, kept.frame, execution, |frame| {
        let shape = frame.header().shape;
        let mut reference = vec![0; kept.picture.len()];
        let mut decoder = Decoder::new(args.stream.options(execution))?;
        decoder.decode_frame(frame, Picture::packed(format, shape, &mut reference)?)?;
        let explanation = oracle::explain(frame, format, &kept.picture, execution)?;
        Ok(Explained { frame: kept.frame, shape, explanation, reference, candidate: kept.picture })
    })
}
