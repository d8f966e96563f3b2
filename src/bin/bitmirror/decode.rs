//! `bitmirror decode`.

mod ffmpeg;
mod pattern;
mod target;
mod writer;

use std::io::Read;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use bitmirror::ErrorKind;
use bitmirror::pyrowave::{Decoder, Frame, PixelFormat, Reader};

use crate::shared::colour::ColourArgs;
use crate::shared::downscale::DownscaleArgs;
use crate::shared::execution::{ArithmeticArgs, ExecutionArgs};
use crate::shared::losses::{Losses, count};
use crate::shared::pixels::{Pixels, blame_usage};
use crate::shared::progress::Progress;
use crate::shared::stream::{FormatName, StreamArgs, default_format, planes_of};
use crate::shared::{exit, files};
use target::Target;
use writer::Writer;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    /// NAME.y4m, NAME.yuv, NAME.FORMAT (such as NAME.nv12), NAME.png or NAME-%04d.png; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The pixel format [default: OUT's extension; else planes at the stream's depth, or yuv8]
    #[arg(long, value_enum)]
    format: Option<FormatName>,
    /// Write bare pixels instead of y4m
    #[arg(long)]
    raw: bool,
    /// Pass over the first N frames
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// Stop after writing N frames
    #[arg(long, value_name = "N")]
    frames: Option<NonZeroU64>,
    /// Decode what is sound of a damaged frame, warn, and go on
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    downscale: DownscaleArgs,
    #[command(flatten)]
    arithmetic: ArithmeticArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
    #[command(flatten)]
    colour: ColourArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let target = Target::choose(&args.output, args.format.map(PixelFormat::from), args.raw)?;
    if target.is_one_picture() && args.frames.is_some_and(|frames| frames.get() > 1) {
        return Err(exit::usage("a PNG file holds one frame; use a name like frame-%04d.png"));
    }
    let execution = args.execution.start(args.arithmetic.get()?)?;
    let input = files::open(&args.stream.input)?;
    let progress = Progress::new(&input);
    let mut reader = args.stream.read(input, execution)?;
    let info = reader.info();
    let planes =
        args.colour.bit_depth.map_or(default_format(&info), |depth| planes_of(depth.bits()));
    let limit = if target.is_one_picture() { Some(NonZeroU64::MIN) } else { args.frames };
    let mut job = Job {
        decoder: Decoder::new(args.stream.options(execution).with_downscale(args.downscale.get()))?,
        pixels: Pixels::new(planes),
        writer: Writer::new(&target, &args.stream.input, info.frame_rate)?,
        target: &target,
        planes,
        losses: Losses::default(),
        progress,
        args: &args,
    };

    let outcome = job.copy_frames(&mut reader, limit.map_or(u64::MAX, NonZeroU64::get));
    let Job { writer, mut losses, progress, .. } = job;
    losses.note_dropped(&reader);
    drop(progress);
    let name = files::input_name(&args.stream.input);
    if let Some(summary) = losses.summary() {
        exit::warn(format_args!("{name}: {summary}"));
    }
    outcome?;

    if losses.frames == 0 {
        let length = count(reader.frames_read(), "frame");
        if reader.frames_read() > args.skip {
            bail!("{name}: no frame could be decoded");
        } else if args.skip > 0 {
            bail!("{name} has {length}, so --skip {} leaves none", args.skip);
        }
        let colour = args.colour.apply(info.colour.unwrap_or_default());
        let shape = info.shape.map(|shape| shape.downscaled(args.downscale.get()));
        writer.finish_empty(shape, target.format(colour, planes), colour)?;
        return Ok(ExitCode::SUCCESS);
    }
    writer.finish()?;
    if limit != args.frames && !matches!(reader.salvage_frame(), Ok(None)) {
        exit::warn(format_args!(
            "{name} has more frames than the one written; for all, use a name like frame-%04d.png"
        ));
    }
    Ok(ExitCode::SUCCESS)
}

struct Job<'a> {
    args: &'a Args,
    decoder: Decoder,
    pixels: Pixels,
    writer: Writer<'a>,
    target: &'a Target<'a>,
    /// The planar format of the stream's depth.
    planes: PixelFormat,
    /// Of the frames that were written.
    losses: Losses,
    progress: Progress,
}

impl Job<'_> {
    fn copy_frames(&mut self, reader: &mut Reader<impl Read>, limit: u64) -> Result<()> {
        while self.losses.frames < limit {
            let number = reader.frames_read();
            let is_wanted = number >= self.args.skip;
            let is_strict = is_wanted && !self.args.keep_going;
            let read = match is_strict {
                true => reader.next_frame().map(|frame| frame.map(|frame| (frame, None))),
                false => reader.salvage_frame(),
            };
            let (frame, fault) = match read {
                Ok(None) => break,
                Ok(Some((frame, fault))) => (Some(frame), fault),
                Err(error) => (None, Some(error)),
            };
            if let Some(fault) = fault {
                if is_strict || fault.kind() == ErrorKind::Io {
                    return Err(self.args.stream.fault(fault));
                } else if is_wanted {
                    let fate = if frame.is_some() { "decoding the rest" } else { "leaving it out" };
                    self.progress.warn(format_args!("{} ({fate})", self.args.stream.fault(fault)));
                }
            }
            if let Some(frame) = frame.filter(|_| is_wanted) {
                self.write(&frame, number)?;
            }
            self.progress.show(reader.frames_read(), reader.bytes_read());
        }
        Ok(())
    }

    fn write(&mut self, frame: &Frame<'_>, number: u64) -> Result<()> {
        let header = frame.header();
        let shape = header.shape.downscaled(self.args.downscale.get());
        let colour = self.args.colour.apply(header.colour);
        let format = self.target.format(colour, self.planes);
        if self.pixels.format() != format {
            self.pixels = Pixels::new(format);
        }
        let picture = match (self.pixels.picture(shape, colour), self.losses.frames) {
            (picture, 0) => picture.map_err(blame_usage)?,
            (picture, _) => picture.with_context(|| format!("frame {number}"))?,
        };
        self.decoder.decode_frame(frame, picture)?;
        self.writer.write(&mut self.pixels, shape, colour, number, &self.progress)?;
        self.losses.add(frame.counts());
        Ok(())
    }
}
