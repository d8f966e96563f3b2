//! `bitmirror encode`.

mod args;
mod pictures;
mod png;
pub mod timing;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use bitmirror::Arithmetic;
use bitmirror::pyrowave::{Container, Options, Writer};

pub use self::args::{EncodeArgs, Request};
use self::pictures::Pictures;
use crate::shared::colour::ColourArgs;
use crate::shared::execution::ExecutionArgs;
use crate::shared::exit::usage;
use crate::shared::files::{self, Output};
use crate::shared::losses::count;
use crate::shared::progress::Progress;
use crate::shared::stream::FormatName;

#[derive(clap::Args)]
pub struct Args {
    /// A y4m or PNG file, or raw frames with --size and --format; - is standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A PWV1 file, or NAME.wave for the older container; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The pixel format of raw frames
    #[arg(long, value_enum, requires = "size")]
    format: Option<FormatName>,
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
    let container = container(&args)?;
    let output = Output::create(&args.output, &[&args.input])?;
    let execution = args.execution.start(Arithmetic::SPEC)?;
    let request = Request {
        input: &args.input,
        format: args.format.map(Into::into),
        encoding: &args.encoding,
        colour: &args.colour,
        options: Options::default().with_execution(execution).with_max_pixels(args.max_pixels),
    };
    let input = files::open(&args.input)?;
    let progress = Progress::new(&input);
    let mut pictures = Pictures::open(input, &request)?;
    let (name, video) = (files::input_name(&args.input), pictures.video());
    let budget = args.encoding.budget(video.shape, video.frame_rate)?;
    let mut encoder = request.encoder()?;

    // The file is not touched before there is a frame to put in it.
    let mut pixels = Vec::new();
    if !pictures.read(&mut pixels)? {
        bail!("{name} has no frames");
    }
    let mut frame = encoder.encode(video.picture(&pixels)?, budget)?;
    let colour = frame.header().colour;
    let mut writer = Writer::new(output, container, video.shape, colour, video.frame_rate)?;
    for written in 1.. {
        writer.write_frame(frame.data())?;
        progress.show(written, pictures.bytes_read());
        if args.frames.is_some_and(|limit| written == limit.get()) {
            break;
        }
        match pictures.read(&mut pixels) {
            Ok(true) => frame = encoder.encode(video.picture(&pixels)?, budget)?,
            Ok(false) => break,
            Err(error) => bail!("{error:#}; the output has the {} before", count(written, "frame")),
        }
    }
    writer.into_inner().finish()?;
    Ok(ExitCode::SUCCESS)
}

fn container(Args { output, .. }: &Args) -> Result<Container> {
    let is_any_of = |names: &[&str]| names.iter().any(|name| files::has_extension(output, name));
    if is_any_of(&["mkv", "avi", "nut", "mp4", "mov", "webm", "y4m", "yuv", "png"]) {
        return Err(usage(format!(
            "{} would not be what its name says: encode writes NAME.pwv1 or NAME.wave",
            output.display()
        )));
    }
    Ok(if is_any_of(&["wave", "pyrowave"]) { Container::Wave } else { Container::Pwv1 })
}
