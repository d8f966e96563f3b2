//! Reading another decoder's pictures, and telling when they cannot be the stream's.

use std::io::{self, BufReader, Cursor, Read};

use anyhow::{Context, Result};
use bitmirror::oracle::{Difference, Padding};
use bitmirror::pyrowave::{FrameHeader, PixelFormat, Shape, StreamInfo};
use clap::ValueEnum;

use super::args::Args;
use super::array::{self, sample_len};
use super::outcome::Mismatch;
use super::signature;
use super::stride::Stride;
use crate::shared::exit::usage;
use crate::shared::files;
use crate::shared::losses::count;
use crate::shared::stream::{FormatName, default_format};
use bitmirror::files::npy::{self, Array};
use bitmirror::files::y4m::read as y4m;

/// How far past the stream's end the candidate is measured, so that an endless one ends.
const MOST_SURPLUS: u64 = 1 << 32;

/// Below this PSNR, samples were probably not read as they were written.
const UNRELATED_DB: f64 = 20.0;

/// Above this PSNR they surely were, whatever their first bytes spell.
const SAME_DB: f64 = 40.0;

/// How the file holds its pictures.
enum Layout {
    Raw,
    /// With the file's bytes for each frame of the stream, if both are known.
    Padded(Stride, Option<u64>),
    Y4m(y4m::Header),
    Array(Array),
}

pub struct Candidate {
    pub format: PixelFormat,
    name: String,
    /// The file's first bytes.
    start: Vec<u8>,
    input: BufReader<Box<dyn Read>>,
    layout: Layout,
    wrong_size: Option<String>,
    /// Of the stream: its frames, the bytes that their pictures take, and the shape of the last.
    frames: u64,
    needed: u64,
    shape: Option<Shape>,
    /// Of the candidate: whole pictures, all bytes of pictures, and those after the last whole one.
    pictures: u64,
    bytes: u64,
    leftover: u64,
}

/// The format of the samples: what the flag, the file's header, its name and the stream say.
fn choose_format(
    args: &Args,
    layout: &Layout,
    name: &str,
    usual: PixelFormat,
) -> Result<PixelFormat> {
    let path = match layout {
        Layout::Array(_) => args.candidate.with_extension(""),
        _ => args.candidate.clone(),
    };
    let extension = path.extension().and_then(|extension| extension.to_str());
    let named = extension.and_then(|text| FormatName::from_str(text, true).ok());
    let (asked, named) = (args.format.map(PixelFormat::from), named.map(PixelFormat::from));
    let format = match layout {
        Layout::Y4m(header) => asked.unwrap_or(header.format),
        Layout::Array(array) => asked.or(named).unwrap_or(array::format(array, usual)),
        _ => asked.or(named).unwrap_or(usual),
    };
    use PixelFormat::{Nv12, P010, Yuv8, Yuv10, Yuv16, YuvF32};
    match layout {
        _ if !matches!(format, Yuv8 | Yuv10 | Yuv16 | YuvF32 | Nv12 | P010) => {
            Err(usage(format!("compare takes Y'CbCr as the codec makes it, not {format}")))
        }
        Layout::Y4m(header) if header.format != format => {
            Err(usage(format!("--format is {format}, but {name} is y4m of {}", header.format)))
        }
        Layout::Array(array) if !array::holds(array, format) => Err(usage(format!(
            "the format is {format}, but {name} holds {}",
            array::format(array, usual)
        ))),
        _ => Ok(format),
    }
}

impl Candidate {
    /// `frames` is how many the stream has, if that is known.
    pub fn open(args: &Args, info: &StreamInfo, frames: Option<u64>) -> Result<Self> {
        let name = files::input_name(&args.candidate);
        let (mut file, mut start) = (files::open(&args.candidate)?, Vec::new());
        let len = file.metadata().ok().filter(|data| data.is_file()).map(|data| data.len());
        let read = file.by_ref().take(signature::LEN as u64).read_to_end(&mut start);
        read.with_context(|| format!("cannot read {name}"))?;
        let mut input =
            BufReader::new(Box::new(Cursor::new(start.clone()).chain(file)) as Box<dyn Read>);
        let (is_y4m, is_array) = (start.starts_with(y4m::MAGIC), start.starts_with(npy::MAGIC));
        let layout = match args.stride {
            Some(_) if is_y4m || is_array => {
                return Err(usage(format!("--stride is for raw frames, but {name} has a header")));
            }
            Some(stride) => {
                Layout::Padded(stride, len.zip(frames).and_then(|(a, b)| a.checked_div(b)))
            }
            None if is_y4m => Layout::Y4m(y4m::Header::read(&mut input).context(name.clone())?),
            None if is_array => {
                let array = Array::read(&mut input).context(name.clone())?;
                input = BufReader::new(array.elements(Box::new(input)).context(name.clone())?);
                Layout::Array(array)
            }
            None => Layout::Raw,
        };
        anyhow::ensure!(
            is_y4m
                || !files::has_extension(&args.candidate, "y4m")
                || signature::describe(&start).is_some(),
            "{name} does not begin with YUV4MPEG2, so it is not y4m"
        );
        Ok(Self {
            format: choose_format(args, &layout, &name, default_format(info))?,
            name,
            start,
            input,
            layout,
            wrong_size: None,
            frames: 0,
            needed: 0,
            shape: info.shape,
            pictures: 0,
            bytes: 0,
            leftover: 0,
        })
    }

    /// The picture for the stream's next frame, if there is one that fits.
    pub fn next_picture(&mut self, shape: Shape) -> Result<Option<Vec<u8>>> {
        if let Layout::Y4m(header) = self.layout
            && !header.fits(shape)
        {
            self.wrong_size.get_or_insert(format!(
                "wrong size: the candidate is {header}, but frame {} of the stream is {shape}",
                self.frames
            ));
        }
        self.frames += 1;
        self.needed = self.needed.saturating_add(self.picture_len(shape)? as u64);
        self.shape = Some(shape);
        if self.wrong_size.is_some() { Ok(None) } else { self.read(shape) }
    }

    fn padding(&self, shape: Shape) -> Result<Option<Padding>> {
        let Layout::Padded(stride, len) = self.layout else { return Ok(None) };
        stride.padding(shape, self.format, len).map(Some)
    }

    fn picture_len(&self, shape: Shape) -> Result<usize> {
        let padded = self.padding(shape)?.map(|padding| padding.picture_len()).transpose()?;
        Ok(padded.unwrap_or(self.format.packed_len(shape)))
    }

    fn read(&mut self, shape: Shape) -> Result<Option<Vec<u8>>> {
        let (len, padding) = (self.picture_len(shape)?, self.padding(shape)?);
        let place = || format!("{}, frame {}", self.name, self.pictures);
        let mut picture = Vec::new();
        match &self.layout {
            Layout::Y4m(_) if !y4m::frame_begins(&mut self.input).with_context(place)? => {}
            Layout::Array(array) => {
                picture = array::picture(array, &mut self.input, shape, self.format)
                    .with_context(place)?;
            }
            _ => {
                picture.try_reserve_exact(len).with_context(place)?;
                let read = self.input.by_ref().take(len as u64).read_to_end(&mut picture);
                read.with_context(place)?;
            }
        }
        self.bytes += picture.len() as u64;
        if picture.len() < len {
            self.leftover += picture.len() as u64;
            return Ok(None);
        }
        self.pictures += 1;
        Ok(Some(match padding {
            Some(padding) => padding.strip(picture)?,
            None => picture,
        }))
    }

    /// Counts what the stream had no frame for. It is false if that did not end.
    fn read_surplus(&mut self) -> Result<bool> {
        let limit = self.bytes + MOST_SURPLUS;
        match (self.shape, &self.layout) {
            (Some(shape), Layout::Y4m(header)) if header.fits(shape) => {
                while self.bytes < limit && self.read(shape)?.is_some() {}
            }
            (Some(shape), Layout::Array(_)) => {
                while self.bytes < limit && self.read(shape)?.is_some() {}
            }
            (shape, _) => {
                let rest = io::copy(&mut self.input.by_ref().take(MOST_SURPLUS), &mut io::sink());
                let rest = rest.with_context(|| format!("cannot read {}", self.name))?;
                let len = shape.map_or(Ok(usize::MAX), |shape| self.picture_len(shape))? as u64;
                self.bytes += rest;
                self.pictures += rest / len;
                self.leftover += rest % len;
            }
        }
        Ok(self.bytes < limit)
    }

    /// Reads what is left. `compared` is the difference of the pictures so far.
    pub fn finish(&mut self, compared: Difference) -> Result<Option<Mismatch>> {
        if let Some(message) = self.wrong_size.take() {
            return Ok(Some(Mismatch::Size(message)));
        }
        let ended = self.read_surplus()?;
        if self.pictures == self.frames && self.leftover == 0 {
            let nothing = "wrong frame count: the stream has no frames, so nothing was compared";
            return Ok((self.frames == 0).then(|| Mismatch::FrameCount(nothing.into())));
        }
        let is_related = self.pictures > 0 && compared.psnr() >= UNRELATED_DB;
        if let Some(message) =
            self.other_kind().filter(|_| self.pictures == 0 || compared.psnr() < SAME_DB)
        {
            return Ok(Some(Mismatch::Format(message)));
        }
        let other_depth = self.other_depth().filter(|_| !is_related);
        let is_y4m = matches!(self.layout, Layout::Y4m(_));
        if !is_y4m && (other_depth.is_some() || (self.leftover > 0 && !is_related)) {
            return Ok(Some(Mismatch::Size(self.wrong_length(other_depth))));
        }
        let at_least = if ended { "" } else { "at least " };
        let leftover =
            (self.leftover > 0).then(|| format!(" and {}", count(self.leftover, "byte")));
        Ok(Some(Mismatch::FrameCount(format!(
            "wrong frame count: the candidate has {at_least}{}{}, but the stream has {}",
            count(self.pictures, "frame"),
            leftover.unwrap_or_default(),
            self.frames
        ))))
    }

    /// Once it is finished: a raw file's bytes for each frame, if padding could account for them.
    pub fn oversized(&self) -> Option<u64> {
        let divides = self.bytes.checked_rem(self.frames) == Some(0);
        let is_raw = matches!(self.layout, Layout::Raw);
        (is_raw && self.bytes > self.needed && divides).then(|| self.bytes / self.frames)
    }

    /// What the file is, if not pictures.
    fn other_kind(&self) -> Option<String> {
        let header = FrameHeader::peek(&self.start).ok().flatten();
        let is_frame = header.is_some_and(|header| Some(header.shape) == self.shape);
        let bare = || "the candidate is a bare PyroWave frame, not its decoded picture".into();
        signature::describe(&self.start).or(is_frame.then(bare))
    }

    /// The formats in which the stream would have just the length of a raw candidate.
    fn other_depth(&self) -> Option<&'static str> {
        let samples = self.needed / sample_len(self.format) as u64;
        let names = [(1, "yuv8"), (2, "yuv10 or yuv16"), (4, "yuvf32")];
        let found =
            names.into_iter().find(|(bytes, _)| samples.checked_mul(*bytes) == Some(self.bytes));
        found.filter(|_| matches!(self.layout, Layout::Raw)).map(|(_, name)| name)
    }

    fn wrong_length(&self, other_depth: Option<&str>) -> String {
        let shape = self.shape.map(|shape| format!(" of {shape}")).unwrap_or_default();
        let frames = format!("the stream's {}{shape}", count(self.frames, "frame"));
        if let Layout::Array(array) = &self.layout {
            let [needed, found] =
                [self.needed, self.bytes].map(|n| n / sample_len(self.format) as u64);
            return format!(
                "wrong size: {frames} would be {needed} samples of Y, Cb and Cr, but the .npy array \
                 of shape {:?} has {found}; a single plane goes in a folder, as a stage",
                array.axes
            );
        }
        let hint = match other_depth {
            Some(name) => format!("; that is its size at another depth, so try --format {name}"),
            None if self.oversized().is_some() => {
                "; if its rows are padded, --stride reads them and --explain finds their stride"
                    .into()
            }
            None => String::new(),
        };
        let padding = self.shape.and_then(|shape| self.padding(shape).ok().flatten());
        let stride = padding.map(|padding| format!(" with --stride {padding}")).unwrap_or_default();
        format!(
            "wrong size: {frames} as {}{stride} would be {} bytes, but the candidate has {}{hint}",
            self.format, self.needed, self.bytes
        )
    }
}
