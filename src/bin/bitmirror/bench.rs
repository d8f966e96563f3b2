//! `bitmirror bench`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use bitmirror::files::Pixels;
use bitmirror::pyrowave::{Decoder, FrameHeader, PixelFormat, Shape};
use bitmirror::{Arithmetic, Execution, Threading};
use serde_json::json;

use crate::encode::motion::Motion;
use crate::encode::timing::Clip;
use crate::encode::{EncodeArgs, Request};
use crate::shared::colour::ColourArgs;
use crate::shared::downscale::DownscaleArgs;
use crate::shared::execution::{ArithmeticArgs, ExecutionArgs};
use crate::shared::exit::usage;
use crate::shared::stream::StreamArgs;
use crate::shared::{files, pixels};

/// How much of a stream is held in memory and decoded over and over.
const MAX_FRAMES: usize = 120;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    /// The pixel format [default: planes at the container's depth, else yuv8]
    #[arg(long, value_parser = pixels::formats())]
    format: Option<PixelFormat>,
    /// How long to measure
    #[arg(long, value_name = "S", default_value = "2", value_parser = parse_seconds)]
    seconds: Duration,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    arithmetic: ArithmeticArgs,
    #[command(flatten)]
    downscale: DownscaleArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
    /// Time the encoder instead, on what `encode` reads
    #[arg(long)]
    encode: bool,
    /// How the picture moves between frames that are encoded
    #[arg(long, value_enum, default_value_t, requires = "encode")]
    motion: Motion,
    #[command(flatten)]
    encoding: EncodeArgs,
    #[command(flatten)]
    colour: ColourArgs,
}

fn parse_seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(args: Args) -> Result<ExitCode> {
    let execution = args.execution.start(args.arithmetic.get()?)?;
    if args.encode || args.encoding.is_given() {
        time_encoder(&args, execution)
    } else {
        time_decoder(&args, execution)
    }
}

fn time_encoder(args: &Args, execution: Execution) -> Result<ExitCode> {
    if execution.arithmetic != Arithmetic::SPEC || args.downscale.get().divisor() != 1 {
        return Err(usage("--arith, --precision and --downscale are for decoding"));
    }
    let request = Request {
        input: &args.stream.input,
        format: args.format,
        encoding: &args.encoding,
        colour: &args.colour,
        options: args.stream.options(execution),
    };
    let mut clip = Clip::load(&request, MAX_FRAMES, args.motion)?;
    let (shape, format, budget) = (clip.shape(), clip.format(), clip.budget);
    measure(args, execution, (shape, format), Some(budget), |turn| clip.time(turn))
}

fn time_decoder(args: &Args, execution: Execution) -> Result<ExitCode> {
    let mut reader = args.stream.open(execution)?;
    let format =
        args.format.unwrap_or(PixelFormat::planes_for(reader.info().bit_depth.unwrap_or(8)));
    let mut frames: Vec<(FrameHeader, Vec<u8>)> = Vec::new();
    while frames.len() < MAX_FRAMES
        && let Some(frame) = reader.next_frame().map_err(|error| args.stream.fault(error))?
    {
        let mut bytes = frame.header().to_bytes().to_vec();
        frame.blocks().for_each(|block| bytes.extend(block));
        frames.push((frame.header(), bytes));
    }
    let Some(shape) = frames.first().map(|(header, _)| header.shape) else {
        bail!("{} has no frames", files::input_name(&args.stream.input));
    };

    let downscale = args.downscale.get();
    let mut decoder = Decoder::new(args.stream.options(execution).with_downscale(downscale))?;
    let mut pixels = Pixels::default();
    measure(args, execution, (shape, format), None, |turn| {
        let (header, bytes) = &frames[turn % frames.len()];
        let colour = args.colour.overrides().apply(header.colour);
        let picture = pixels.picture(format, header.shape.downscaled(downscale), colour);
        let picture = picture.map_err(crate::decode::explain)?;
        let start = Instant::now();
        decoder.decode(bytes, picture)?;
        Ok(start.elapsed())
    })
}

/// Calls `time` with rising numbers for as long as asked, and reports. The encoder has a `budget`.
fn measure(
    args: &Args,
    execution: Execution,
    (shape, format): (Shape, PixelFormat),
    budget: Option<usize>,
    mut time: impl FnMut(usize) -> Result<Duration>,
) -> Result<ExitCode> {
    // The first frame allocates the working memory, and is not counted.
    time(0)?;
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.is_empty() || start.elapsed() < args.seconds {
        times.push(time(times.len() + 1)?);
    }

    times.sort_unstable();
    let percentile = |percent: usize| {
        times[(times.len() * percent).div_ceil(100).max(1) - 1].as_nanos() as f64 / 1e6
    };
    let [min, median, p99] = [0, 50, 99].map(percentile);
    let backend = execution.resolved_backend()?;
    let threads = match execution.threading {
        Threading::Single => 1,
        _ => rayon::current_num_threads(),
    };
    let (arithmetic, downscale) =
        (execution.arithmetic.preset_name().unwrap_or("custom"), args.downscale.get().divisor());
    let report = if args.json {
        let mut report = json!({
            "backend": backend.to_string(),
            "threads": threads,
            "format": format.to_string(),
            "width": shape.width(),
            "height": shape.height(),
            "chroma": shape.chroma().to_string(),
            "frames": times.len(),
            "min_ms": min,
            "median_ms": median,
            "p99_ms": p99,
        });
        if let Some(budget) = budget {
            report["effort"] = args.encoding.effort().to_string().into();
            report["frame_bytes"] = budget.into();
        } else {
            report["arithmetic"] =
                json!(bitmirror::oracle::ArithmeticNames::from(execution.arithmetic));
            report["downscale"] = downscale.into();
        }
        format!("{report:#}")
    } else {
        let work = match budget {
            Some(budget) => format!("encoded  in {budget} bytes, {}", args.encoding.effort()),
            None => format!("decoded  in {arithmetic} arithmetic, at 1/{downscale} of the size"),
        };
        format!(
            "stream   {shape} as {format}\n{work}\nbackend  {backend}\nthreads  {threads}\n\
             frames   {}\nmin      {min:.3} ms\nmedian   {median:.3} ms ({:.0} frames/s)\n\
             p99      {p99:.3} ms",
            times.len(),
            1e3 / median
        )
    };
    files::print(report)?;
    Ok(ExitCode::SUCCESS)
}
