//! `bitmirror decode`.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use bitmirror::files::{Destination, VideoWriter, WriteOptions};
use bitmirror::pyrowave::PixelFormat;
use bitmirror::{ErrorKind, Execution, Reason};

use crate::shared::colour::ColourArgs;
use crate::shared::count;
use crate::shared::downscale::DownscaleArgs;
use crate::shared::execution::{ArithmeticArgs, ExecutionArgs};
use crate::shared::progress::Progress;
use crate::shared::stream::StreamArgs;
use crate::shared::{exit, files, pixels};

#[derive(clap::Args)]
pub struct Args {
    /// NAME.mp4, .mkv, .mov, .webm, .gif or .jpg through FFmpeg; NAME.png or NAME-%04d.png; NAME.y4m;
    /// bare pixels as NAME.yuv, .raw, .bin or .FORMAT (such as .nv12); - is y4m on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The pixel format [default: OUT's extension; else planes at the stream's depth, or yuv8]
    #[arg(long, value_parser = pixels::formats())]
    format: Option<PixelFormat>,
    /// Write bare pixels, whatever OUT is called
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    arithmetic: ArithmeticArgs,
    #[command(flatten)]
    frames: FrameArgs,
}

/// The flags that choose the frames and how to decode them, which `play` has too.
#[derive(clap::Args)]
pub struct FrameArgs {
    #[command(flatten)]
    pub stream: StreamArgs,
    /// Pass over the first N frames
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// Stop after N frames
    #[arg(long, value_name = "N")]
    frames: Option<NonZeroU64>,
    /// Decode what is sound of a damaged frame, warn, and go on
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    downscale: DownscaleArgs,
    #[command(flatten)]
    pub execution: ExecutionArgs,
    #[command(flatten)]
    pub colour: ColourArgs,
}

pub fn run(Args { output, format, raw, arithmetic, frames }: Args) -> Result<ExitCode> {
    let mut options = WriteOptions::default();
    (options.format, options.raw, options.colour) = (format, raw, frames.colour.overrides());
    let destination =
        Destination::file(&output, options, &[&frames.stream.input]).map_err(explain)?;
    if destination.is_one_picture() && frames.frames.is_some_and(|frames| frames.get() > 1) {
        return Err(exit::usage("a picture file holds one frame; use a name like frame-%04d.png"));
    }
    frames.decode_to(destination, frames.execution.start(arithmetic.get()?)?)
}

/// An error of the writer, with the flag that would help.
pub fn explain(error: bitmirror::Error) -> anyhow::Error {
    let hint = match error.reason() {
        // Past the first frame, it is the stream that has changed, and the flags were sound.
        _ if error.frame().is_some_and(|number| number > 0) => return error.into(),
        Reason::UnwritableExtension => "; --raw writes bare pixels under any name",
        Reason::NotHdr => {
            "; if this stream is that without saying so, add --primaries bt2020 --transfer pq \
             --matrix bt2020"
        }
        Reason::UnsuitableOption => "",
        _ => return error.into(),
    };
    exit::usage(format!("{error}{hint}"))
}

impl FrameArgs {
    /// Gives the chosen frames to `destination`, and reports what was lost on the way.
    pub fn decode_to(&self, destination: Destination, execution: Execution) -> Result<ExitCode> {
        let is_cut_short = destination.is_one_picture() && self.frames.is_none();
        let limit = if is_cut_short { 1 } else { self.frames.map_or(u64::MAX, NonZeroU64::get) };
        let mut reader = self.stream.open(execution)?;
        let options = self.stream.options(execution).with_downscale(self.downscale.get());
        let mut writer = VideoWriter::new(destination, reader.info(), options)?;
        writer.look_ahead(&self.stream.input, self.skip..self.skip.saturating_add(limit))?;
        let (progress, mut written) = (Progress::new(Some(&self.stream.input)), 0);

        let mut copy_frames = || {
            while written < limit {
                let number = reader.frames_read();
                let is_wanted = number >= self.skip;
                let is_strict = is_wanted && !self.keep_going;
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
                        return Err(self.stream.fault(fault));
                    } else if is_wanted {
                        let fate =
                            if frame.is_some() { "decoding the rest" } else { "leaving it out" };
                        progress.warn(format_args!("{} ({fate})", self.stream.fault(fault)));
                    }
                }
                if let Some(frame) = frame.filter(|_| is_wanted) {
                    writer.write(&frame, number).map_err(explain)?;
                    writer.take_notes().iter().for_each(|note| progress.warn(note));
                    written += 1;
                } else if !is_wanted {
                    reader.clear_totals();
                }
                progress.show(reader.frames_read(), reader.bytes_read());
            }
            Ok(())
        };
        let outcome = copy_frames();
        drop(progress);
        let name = files::input_name(&self.stream.input);
        if let Some(summary) = reader.totals().warning() {
            exit::warn(format_args!("{name}: {summary}"));
        }
        outcome?;

        if written == 0 && reader.frames_read() > self.skip {
            bail!("{name}: no frame could be decoded");
        } else if written == 0 && self.skip > 0 {
            let length = count(reader.frames_read(), "frame");
            bail!("{name} has {length}, so --skip {} leaves none", self.skip);
        }
        writer.finish()?.iter().for_each(exit::warn);
        if is_cut_short && !matches!(reader.salvage_frame(), Ok(None)) {
            exit::warn(format_args!(
                "{name} has more frames than the one written; for all, use a name like frame-%04d.png"
            ));
        }
        Ok(ExitCode::SUCCESS)
    }
}
