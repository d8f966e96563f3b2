//! The pictures to encode: y4m, raw frames or a PNG.

use std::fs::File;
use std::io::{BufReader, Chain, Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use bitmirror::pyrowave::{Chroma, Colour, PixelFormat, Range, Shape, SourcePicture};

use super::args::Request;
use super::png;
use crate::shared::exit::usage;
use crate::shared::files;
use bitmirror::files::y4m::read as y4m;

type Input = BufReader<Chain<Cursor<Vec<u8>>, File>>;

/// What all pictures of an input have in common.
#[derive(Clone, Copy)]
pub struct Video {
    pub shape: Shape,
    pub format: PixelFormat,
    pub frame_rate: Option<(u32, u32)>,
    colour: Colour,
}

impl Video {
    pub fn picture(self, pixels: &[u8]) -> Result<SourcePicture<'_>> {
        Ok(SourcePicture::packed(self.format, self.shape, pixels)?.with_colour(self.colour))
    }
}

enum Layout {
    Y4m {
        bits: u8,
    },
    Raw,
    /// The pixels, until they are read.
    Still(Option<Vec<u8>>),
}

pub struct Pictures {
    name: String,
    input: Input,
    layout: Layout,
    video: Video,
    frames_read: u64,
}

impl Pictures {
    /// Tells the kind of input by its first bytes, and reads its header.
    pub fn open(mut file: File, request: &Request<'_>) -> Result<Self> {
        let name = files::input_name(request.input);
        let mut start = Vec::new();
        let read = (&mut file).take(y4m::MAGIC.len() as u64).read_to_end(&mut start);
        read.with_context(|| format!("cannot read {name}"))?;
        ensure!(!start.is_empty(), "{name} is empty");
        let (is_y4m, is_png) = (start == y4m::MAGIC, start.starts_with(png::MAGIC));
        let mut input = BufReader::new(Cursor::new(start).chain(file));

        let (layout, mut video) = match request.encoding.size.zip(request.format) {
            Some(_) if is_y4m || is_png => {
                return Err(usage(format!(
                    "--size and --format are for raw frames, but {name} has a header of its own"
                )));
            }
            Some((size, format)) => (Layout::Raw, raw(size, format, request).map_err(usage)?),
            None if is_y4m => open_y4m(&mut input, request).context(name.clone())?,
            None if is_png => open_png(&mut input, request).context(name.clone())?,
            None => bail!(
                "{name} is neither y4m nor PNG. Raw frames need --size and --format; for anything \
                 else, run `ffmpeg -i IN -f yuv4mpegpipe - | bitmirror encode - -o OUT`"
            ),
        };
        if request.encoding.chroma().is_some_and(|chroma| chroma != video.shape.chroma()) {
            return Err(usage(format!(
                "--chroma does not resample {name}, which is {}",
                video.shape
            )));
        }
        video.colour = request.colour.apply(video.colour);
        Ok(Self { name, input, layout, video, frames_read: 0 })
    }

    pub fn video(&self) -> Video {
        self.video
    }

    /// Apart from headers.
    pub fn bytes_read(&self) -> u64 {
        self.frames_read * self.video.format.packed_len(self.video.shape) as u64
    }

    /// Replaces `pixels` with the next picture. It is false at the end of the input.
    pub fn read(&mut self, pixels: &mut Vec<u8>) -> Result<bool> {
        let found = self.read_unnamed(pixels);
        let found = found.with_context(|| format!("{}: frame {}", self.name, self.frames_read))?;
        self.frames_read += u64::from(found);
        Ok(found)
    }

    fn read_unnamed(&mut self, pixels: &mut Vec<u8>) -> Result<bool> {
        match &mut self.layout {
            Layout::Still(still) => return Ok(still.take().map(|still| *pixels = still).is_some()),
            Layout::Y4m { .. } if !y4m::frame_begins(&mut self.input)? => return Ok(false),
            _ => {}
        }
        let len = self.video.format.packed_len(self.video.shape);
        pixels.clear();
        pixels.try_reserve_exact(len).with_context(|| format!("no memory for {len} bytes"))?;
        let found = (&mut self.input).take(len as u64).read_to_end(pixels)?;
        match self.layout {
            Layout::Raw if found == 0 => return Ok(false),
            _ if found < len => bail!("the input ends after {found} of the picture's {len} bytes"),
            Layout::Y4m { bits: bits @ (9 | 11..=15) } => self.widen(pixels, bits),
            _ => {}
        }
        Ok(true)
    }

    /// Makes 16-bit codes of shallower ones, with black, white and grey where they belong.
    fn widen(&self, pixels: &mut [u8], bits: u8) {
        let Video { shape, colour, .. } = self.video;
        let stretched =
            if colour.range == Range::Full { shape.width() * shape.height() } else { 0 };
        for (index, bytes) in pixels.as_chunks_mut().0.iter_mut().enumerate() {
            let code = u16::from_le_bytes(*bytes).min((1 << bits) - 1) << (16 - bits);
            *bytes = (if index < stretched { code | code >> bits } else { code }).to_le_bytes();
        }
    }
}

fn raw(
    (width, height): (usize, usize),
    format: PixelFormat,
    request: &Request<'_>,
) -> Result<Video> {
    let chroma = request.encoding.chroma().unwrap_or(Chroma::Yuv420);
    ensure!(
        !matches!(format, PixelFormat::YuvF32 | PixelFormat::ScRgb),
        "{format} cannot be encoded: convert it to yuv16 or rgba16"
    );
    ensure!(
        chroma == Chroma::Yuv420 || !matches!(format, PixelFormat::Nv12 | PixelFormat::P010),
        "{format} holds only 4:2:0"
    );
    ensure!(
        !is_odd(width, height, chroma),
        "the size is {width}x{height}, but 4:2:0 needs even sides; --chroma 4:4:4 takes any"
    );
    Ok(Video {
        shape: request.shape(width, height, chroma)?,
        format,
        frame_rate: Some(request.encoding.frame_rate(None)),
        colour: Colour::default(),
    })
}

fn is_odd(width: usize, height: usize, chroma: Chroma) -> bool {
    chroma == Chroma::Yuv420 && (width | height) % 2 == 1
}

fn open_y4m(input: &mut Input, request: &Request<'_>) -> Result<(Layout, Video)> {
    let header = y4m::Header::read_any_depth(input)?;
    let y4m::Header { width, height, chroma, format, bits, .. } = header;
    ensure!(
        !is_odd(width, height, chroma),
        "the size is {width}x{height}, but 4:2:0 needs even sides; FFmpeg converts it with {}, or \
         crops it with -vf crop={}:{}",
        y4m::ffmpeg_option(Chroma::Yuv444, bits),
        width & !1,
        height & !1
    );
    let mut colour = Colour::default();
    (colour.range, colour.siting) = (header.range, header.siting);
    let frame_rate = Some(request.encoding.frame_rate(header.frame_rate));
    let shape = request.shape(width, height, chroma)?;
    Ok((Layout::Y4m { bits }, Video { shape, format, frame_rate, colour }))
}

fn open_png(input: &mut Input, request: &Request<'_>) -> Result<(Layout, Video)> {
    let chroma = request.encoding.chroma().unwrap_or(Chroma::Yuv444);
    let png::Still { shape, format, colour, pixels } =
        png::read(input, |width, height| request.shape(width, height, chroma))?;
    let frame_rate = request.encoding.still_rate();
    Ok((Layout::Still(Some(pixels)), Video { shape, format, frame_rate, colour }))
}
