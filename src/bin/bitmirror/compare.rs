//! `bitmirror compare`.

mod crops;
mod pictures;
mod report;
mod text;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use bitmirror::files::{Output, input_name, is_standard};
use bitmirror::oracle::{
    self, CompareOptions, FileComparer, FrameToExplain, RawLayout, StreamComparison, Stride,
};
use bitmirror::{Execution, Reason};

use crate::shared::execution::{ArithmeticArgs, ExecutionArgs};
use crate::shared::exit::{blame_flags, conclude, usage, verdict, warn};
use crate::shared::stages::read_frame;
use crate::shared::stream::StreamArgs;

const PLANES: [&str; 3] = ["Y", "Cb", "Cr"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    /// Another decoder's output: y4m, .npy, raw frames, or a folder of stages as `dump` names them
    candidate: PathBuf,
    /// The Y'CbCr format of a raw candidate [default: its extension, such as .yuv10; else planes
    /// at the container's depth; else yuv8]
    #[arg(long, value_parser = crate::shared::pixels::formats())]
    format: Option<bitmirror::pyrowave::PixelFormat>,
    /// The bytes from one row of a raw candidate to the next, as LUMA or LUMA,CHROMA. Each may be
    /// followed by xROWS, if the planes have spare rows too
    #[arg(long, value_name = "BYTES")]
    stride: Option<Stride>,
    #[command(flatten)]
    arithmetic: ArithmeticArgs,
    /// The largest error that passes: in codes, or for floats in f16 steps. Structured errors
    /// fail even so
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

impl Args {
    fn explains(&self) -> bool {
        self.explain || self.report.is_some()
    }

    /// What messages call the stream and the candidate.
    fn names(&self) -> [String; 2] {
        [&self.stream.input, &self.candidate].map(|path| input_name(path))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if is_standard(&args.stream.input) && is_standard(&args.candidate) {
        return Err(usage("the stream and the candidate cannot both be standard input"));
    }
    let execution = args.execution.start(args.arithmetic.get()?)?;
    if args.candidate.is_dir() {
        run_on_folder(&args, execution)
    } else {
        run_on_file(&args, execution)
    }
}

fn run_on_folder(args: &Args, execution: Execution) -> Result<ExitCode> {
    if args.explains() || args.format.is_some() || args.stride.is_some() {
        return Err(usage(
            "--explain, --report, --format and --stride are for pictures, not for a folder",
        ));
    }
    let frame = read_frame(&args.stream, args.frame.unwrap_or(0), execution)?;
    let comparison = oracle::compare_folder(&frame, &args.candidate, args.tolerance, execution)
        .map_err(blame_flags)?;
    let [stream, candidate] = args.names();
    let result =
        if args.json { comparison.to_json(&stream, &candidate) } else { comparison.to_string() };
    conclude(&result, comparison.passes())
}

fn run_on_file(args: &Args, execution: Execution) -> Result<ExitCode> {
    if args.frame.is_some() && !args.explains() {
        return Err(usage("--frame needs --explain, --report or a folder of stages"));
    }
    let mut page = None;
    if let Some(path) = &args.report {
        bitmirror::files::check_extension(path, &["html", "htm"])?;
        page = Some(Output::create(path, &[&args.stream.input, &args.candidate])?);
    }
    let comparison = measure(args, execution)?;
    let [stream, candidate] = args.names();
    if let Some(mut output) = page {
        let page =
            report::page(&comparison, [&stream, &candidate], args.stream.options(execution))?;
        let status = verdict(output.write_all(page.as_bytes()), comparison.passes())?;
        output.finish()?;
        if args.report.as_deref().is_some_and(is_standard) {
            return Ok(status);
        }
    }
    let result =
        if args.json { comparison.to_json(&stream, &candidate) } else { text::all(&comparison) };
    conclude(&result, comparison.passes())
}

fn measure(args: &Args, execution: Execution) -> Result<StreamComparison> {
    let mut options =
        CompareOptions::default().with_execution(execution).with_tolerance(args.tolerance);
    if args.explains() {
        options.explain = Some(args.frame.map_or(FrameToExplain::Worst, FrameToExplain::Number));
    }
    let mut layout = RawLayout::default();
    (layout.format, layout.stride) = (args.format, args.stride);
    let with_hint = |error: bitmirror::Error| match error.reason() {
        Reason::TooLargeToExplain => {
            anyhow::anyhow!("{error}; compare this stream without --explain and --report")
        }
        _ => blame_flags(error),
    };

    let mut reader = args.stream.open(execution)?;
    let mut comparer =
        FileComparer::open(&args.candidate, layout, &reader.info(), options).map_err(with_hint)?;
    while let Some(frame) = reader.next_frame().map_err(|error| args.stream.fault(error))? {
        comparer.add(&frame).map_err(with_hint)?;
    }
    if let Some(summary) = reader.totals().warning() {
        warn(format_args!("{}: {summary}", input_name(&args.stream.input)));
    }
    comparer.finish().map_err(with_hint)
}
