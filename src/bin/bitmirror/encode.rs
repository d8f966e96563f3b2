//! `bitmirror encode`.

mod args;
pub mod motion;
pub mod timing;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use bitmirror::Arithmetic;
use bitmirror::files::{Output, check_extension, input_name};
use bitmirror::pyrowave::{Container, Options, PixelFormat, Writer};

pub use self::args::{EncodeArgs, Request};
use crate::shared::colour::ColourArgs;
use crate::shared::execution::ExecutionArgs;
use crate::shared::pixels;
use crate::shared::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// y4m, PNG, any video or picture that FFmpeg reads, a series such as NAME-%04d.png, or raw
    /// frames with --size and --format; - is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// NAME.pwv1, or NAME.wave for the older container; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The pixel format of raw frames
    #[arg(long, value_parser = pixels::formats(), requires = "size")]
    format: Option<PixelFormat>,
    #[command(flatten)]
    encoding: EncodeArgs,
    /// Stop after N frames
    #[arg(long, value_name = "N")]
    frames: Option<NonZeroU64>,
    /// Refuse frames of more pixels than this
    #[arg(long, value_name = "N", default_value_t = Options::default().max_pixels)]
    max_pixels: u64,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    colour: ColourArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let container = match check_extension(&args.output, &["pwv1", "wave", "pyrowave"])? {
        None | Some("pwv1") => Container::Pwv1,
        Some(_) => Container::Wave,
    };
    let output = Output::create(&args.output, &[&args.input])?;
    let execution = args.execution.start(Arithmetic::SPEC)?;
    let request = Request {
        input: &args.input,
        format: args.format,
        encoding: &args.encoding,
        colour: &args.colour,
        options: Options::default().with_execution(execution).with_max_pixels(args.max_pixels),
    };
    let mut reader = request.open()?;
    let progress = Progress::new((!reader.uses_ffmpeg()).then_some(&args.input));
    let video = reader.video();
    let budget = args.encoding.budget(video)?;
    let mut encoder = request.encoder()?;

    // The file is not touched before there is a frame to put in it.
    let mut pixels = Vec::new();
    if !reader.read(&mut pixels)? {
        bail!("{} has no frames", input_name(&args.input));
    }
    let mut frame = encoder.encode(video.picture(&pixels)?, budget)?;
    let colour = frame.header().colour;
    let mut writer = Writer::new(output, container, video.shape, colour, video.frame_rate)?;
    for written in 1.. {
        writer.write_frame(frame.data())?;
        progress.show(written, written * pixels.len() as u64);
        if args.frames.is_some_and(|limit| written == limit.get()) || !reader.read(&mut pixels)? {
            break;
        }
        frame = encoder.encode(video.picture(&pixels)?, budget)?;
    }
    reader.take_notes().iter().for_each(|note| progress.warn(note));
    writer.into_inner().finish()?;
    Ok(ExitCode::SUCCESS)
}
