//! Where decoded frames go: y4m, bare pixels, or PNG files.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use bitmirror::pyrowave::{Colour, PixelFormat, Shape};

use super::ffmpeg;
use super::target::{Kind, Target};
use crate::shared::exit;
use crate::shared::files::Output;
use crate::shared::pixels::Pixels;
use crate::shared::progress::Progress;
use bitmirror::files::{png, y4m};

pub struct Writer<'a> {
    target: &'a Target<'a>,
    input: &'a Path,
    /// Unused by PNG, which opens a file for each frame.
    output: Output,
    rate: Option<(u32, u32)>,
    /// The one that the y4m header has announced.
    shape: Option<Shape>,
    has_warned: bool,
}

impl<'a> Writer<'a> {
    /// Touches no file yet.
    pub fn new(target: &'a Target<'a>, input: &'a Path, rate: Option<(u32, u32)>) -> Result<Self> {
        let output = Output::create(target.path, &[input])?;
        Ok(Self { target, input, output, rate, shape: None, has_warned: false })
    }

    pub fn write(
        &mut self,
        pixels: &mut Pixels,
        shape: Shape,
        colour: Colour,
        number: u64,
        progress: &Progress,
    ) -> Result<()> {
        let format = pixels.format();
        match &self.target.kind {
            Kind::Y4m => {
                match self.shape.replace(shape) {
                    None => self.write_y4m_header(shape, format, colour)?,
                    Some(first) if first != shape => bail!(
                        "frame {number}: the size changes from {first} to {shape}, which y4m \
                         cannot hold; --raw and PNG output can"
                    ),
                    Some(_) => {}
                }
                if !self.has_warned
                    && let Some(warning) = ffmpeg::y4m_warning(self.target.path, colour)
                {
                    progress.warn(warning);
                    self.has_warned = true;
                }
                self.output.write_all(pixels.prefixed(y4m::FRAME))?;
            }
            Kind::Raw => self.output.write_all(pixels.prefixed(&[]))?,
            Kind::Png(pattern) => {
                let file = png::encode_frame(pixels.prefixed(&[]), shape, format, colour)?;
                Output::create(&pattern.path(number), &[self.input])?.write_whole(&file)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self.target.kind {
            Kind::Png(_) => Ok(()),
            _ => Ok(self.output.finish()?),
        }
    }

    /// Ends the output of a stream without frames, whose container announced `shape`.
    pub fn finish_empty(
        mut self,
        shape: Option<Shape>,
        format: PixelFormat,
        colour: Colour,
    ) -> Result<()> {
        let name = self.target.path.display();
        match (&self.target.kind, shape) {
            (Kind::Png(pattern), _) if pattern.is_numbered() => {}
            (Kind::Png(_), _) => bail!("the stream has no frame to write to {name}"),
            _ if self.output.would_overwrite() => {
                exit::warn(format_args!("the stream has no frames, so {name} is left as it was"));
            }
            (Kind::Y4m, Some(shape)) => self.write_y4m_header(shape, format, colour)?,
            _ => self.output.finish()?,
        }
        Ok(())
    }

    fn write_y4m_header(
        &mut self,
        shape: Shape,
        format: PixelFormat,
        colour: Colour,
    ) -> Result<()> {
        let depth = y4m::depth(format).with_context(|| format!("y4m cannot hold {format}"))?;
        Ok(self.output.write_all(y4m::header(shape, depth, colour, self.rate).as_bytes())?)
    }
}
