//! Where decoded frames go: y4m, bare pixels, or PNG files.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bitmirror::pyrowave::{Colour, PixelFormat, Shape, StreamInfo};

use super::Args;
use crate::shared::exit::usage;
use crate::shared::files::{Output, has_extension};
use crate::shared::pixels::Pixels;
use crate::shared::png::{self, ColorType};
use crate::shared::stream::default_format;
use crate::shared::y4m;

/// The kind of output that the command line asks for.
pub enum Target {
    Y4m,
    Raw,
    Png(Option<Numbering>),
}

impl Target {
    /// Finds the flags that contradict each other, before any file is touched.
    pub fn choose(args: &Args) -> Result<Self> {
        let format = args.format.map(PixelFormat::from);
        if has_extension(&args.output, "png") {
            let numbering = Numbering::find(&args.output);
            if args.raw || format.is_some_and(|format| format != PixelFormat::Rgba) {
                return Err(usage("PNG output is always rgba; for --raw pixels, use another name"));
            }
            if numbering.is_none() && args.frames.is_some_and(|frames| frames.get() > 1) {
                return Err(usage("a PNG file holds one frame; use a name like frame-%04d.png"));
            }
            return Ok(Self::Png(numbering));
        }
        match format {
            _ if args.raw || has_extension(&args.output, "yuv") => Ok(Self::Raw),
            Some(format) if y4m::depth(format).is_none() => {
                Err(usage(format!("y4m cannot hold {format}; add --raw to write bare pixels")))
            }
            _ => Ok(Self::Y4m),
        }
    }

    pub fn format(&self, args: &Args, info: &StreamInfo) -> PixelFormat {
        match self {
            Self::Png(_) => PixelFormat::Rgba,
            _ => args.format.map_or(default_format(info), PixelFormat::from),
        }
    }

    pub fn is_one_picture(&self) -> bool {
        matches!(self, Self::Png(None))
    }
}

/// A file name with a `%d` or `%0Nd` in it.
pub struct Numbering {
    before: String,
    digits: usize,
    after: String,
}

impl Numbering {
    fn find(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(at, _)| {
            let (digits, after) = name[at + 1..].split_once('d')?;
            let digits: u8 = match digits {
                "" => 0,
                _ => digits.strip_prefix('0')?.parse().ok()?,
            };
            Some(Self { before: name[..at].into(), digits: digits.into(), after: after.into() })
        })
    }

    fn path(&self, pattern: &Path, number: u64) -> PathBuf {
        let Self { before, digits, after } = self;
        pattern.with_file_name(format!("{before}{number:0digits$}{after}"))
    }
}

pub enum Sink<'a> {
    Y4m { output: Output, depth: u8, rate: Option<(u32, u32)>, shape: Option<Shape> },
    Raw(Output),
    Png { path: &'a Path, numbering: Option<Numbering>, input: &'a Path },
}

impl<'a> Sink<'a> {
    pub fn open(
        target: Target,
        args: &'a Args,
        format: PixelFormat,
        info: &StreamInfo,
    ) -> Result<Self> {
        let (path, input) = (args.output.as_path(), args.stream.input.as_path());
        Ok(match (target, y4m::depth(format)) {
            (Target::Png(numbering), _) => Self::Png { path, numbering, input },
            (Target::Y4m, Some(depth)) => {
                let output = Output::create(path, &[input])?;
                Self::Y4m { output, depth, rate: info.frame_rate, shape: None }
            }
            _ => Self::Raw(Output::create(path, &[input])?),
        })
    }

    pub fn write(
        &mut self,
        pixels: &mut Pixels,
        shape: Shape,
        colour: Colour,
        number: u64,
    ) -> Result<()> {
        match self {
            Self::Y4m { output, depth, rate, shape: first } => {
                match first.replace(shape) {
                    None => {
                        output.write_all(y4m::header(shape, *depth, colour, *rate).as_bytes())?
                    }
                    Some(first) if first != shape => bail!(
                        "frame {number}: the size changes from {first} to {shape}, which y4m \
                         cannot hold; --raw and PNG output can"
                    ),
                    Some(_) => {}
                }
                output.write_all(pixels.prefixed(y4m::FRAME))?;
            }
            Self::Raw(output) => output.write_all(pixels.prefixed(&[]))?,
            Self::Png { path, numbering, input } => {
                let rgba = pixels.prefixed(&[]);
                let file = png::encode(rgba, shape.width(), shape.height(), ColorType::Rgba)?;
                let numbered = numbering.as_ref().map(|numbering| numbering.path(path, number));
                Output::create(numbered.as_deref().unwrap_or(path), &[input])?.write_all(&file)?;
            }
        }
        Ok(())
    }

    /// Ends the output of a stream without frames, whose container announced `shape`.
    pub fn finish_empty(self, shape: Option<Shape>, colour: Colour) -> Result<()> {
        match (self, shape) {
            (Self::Y4m { mut output, depth, rate, .. }, Some(shape)) => {
                Ok(output.write_all(y4m::header(shape, depth, colour, rate).as_bytes())?)
            }
            (Self::Png { path, numbering: None, .. }, _) => {
                bail!("the stream has no frame to write to {}", path.display())
            }
            _ => Ok(()),
        }
    }
}
