//! Reading another decoder's pictures, and telling when they cannot be the stream's.

use std::fs::File;
use std::io::{self, BufReader, Chain, Cursor, Read};

use anyhow::{Context, Result};
use bitmirror::oracle::Difference;
use bitmirror::pyrowave::{PixelFormat, Shape, StreamInfo};
use clap::ValueEnum;

use super::{Args, y4m};
use crate::shared::exit::usage;
use crate::shared::files;
use crate::shared::losses::count;
use crate::shared::stream::{FormatName, default_format};

/// How far past the stream's end the candidate is measured, so that an endless one ends.
const MOST_SURPLUS: u64 = 1 << 32;

/// Below this PSNR, samples were probably not read as they were written.
const UNRELATED_DB: f64 = 20.0;

/// Why the candidate is not one picture for each frame.
pub enum Mismatch {
    /// Its pictures have another size, so none could be compared.
    Size(String),
    /// It has too few or too many. Those in common were compared.
    FrameCount(String),
}

impl Mismatch {
    pub fn message(&self) -> &str {
        let (Self::Size(message) | Self::FrameCount(message)) = self;
        message
    }
}

pub struct Candidate {
    pub format: PixelFormat,
    name: String,
    input: BufReader<Chain<Cursor<Vec<u8>>, File>>,
    y4m: Option<y4m::Header>,
    wrong_size: Option<String>,
    /// Of the stream: its frames, the samples in them, and the shape of the last.
    frames: u64,
    samples: u64,
    shape: Option<Shape>,
    /// Of the candidate: whole pictures, all bytes of pictures, and those after the last whole one.
    pictures: u64,
    bytes: u64,
    leftover: u64,
}

impl Candidate {
    pub fn open(args: &Args, info: &StreamInfo) -> Result<Self> {
        let name = files::input_name(&args.candidate);
        let (mut file, mut start) = (files::open(&args.candidate)?, Vec::new());
        let read = file.by_ref().take(y4m::MAGIC.len() as u64).read_to_end(&mut start);
        read.with_context(|| format!("cannot read {name}"))?;
        let is_y4m = start == y4m::MAGIC;
        let mut input = BufReader::new(Cursor::new(start).chain(file));
        let y4m =
            is_y4m.then(|| y4m::Header::read(&mut input)).transpose().context(name.clone())?;
        anyhow::ensure!(
            is_y4m || !files::has_extension(&args.candidate, "y4m"),
            "{name} does not begin with YUV4MPEG2, so it is not y4m"
        );

        let extension = args.candidate.extension().and_then(|extension| extension.to_str());
        let by_extension = extension.and_then(|text| FormatName::from_str(text, true).ok());
        let format = match (y4m, args.format.map(PixelFormat::from)) {
            (Some(y4m::Header { format, .. }), Some(asked)) if asked != format => {
                return Err(usage(format!("--format is {asked}, but {name} is y4m of {format}")));
            }
            (Some(y4m::Header { format, .. }), _) | (None, Some(format)) => format,
            (None, None) => by_extension.map_or(default_format(info), PixelFormat::from),
        };
        if matches!(format, PixelFormat::Rgba | PixelFormat::Bgra | PixelFormat::ScRgb) {
            return Err(usage(format!("compare takes Y'CbCr as the codec makes it, not {format}")));
        }
        Ok(Self {
            format,
            name,
            input,
            y4m,
            wrong_size: None,
            frames: 0,
            samples: 0,
            shape: info.shape,
            pictures: 0,
            bytes: 0,
            leftover: 0,
        })
    }

    /// The picture for the stream's next frame, if there is one that fits.
    pub fn next_picture(&mut self, shape: Shape) -> Result<Option<Vec<u8>>> {
        if let Some(header) = self.y4m.filter(|header| !header.fits(shape)) {
            self.wrong_size.get_or_insert(format!(
                "wrong size: the candidate is {header}, but frame {} of the stream is {shape}",
                self.frames
            ));
        }
        self.frames += 1;
        self.samples += PixelFormat::Yuv8.packed_len(shape) as u64;
        self.shape = Some(shape);
        if self.wrong_size.is_some() { Ok(None) } else { self.read(shape) }
    }

    fn read(&mut self, shape: Shape) -> Result<Option<Vec<u8>>> {
        let place = || format!("{}, frame {}", self.name, self.pictures);
        if self.y4m.is_some() && !y4m::frame_begins(&mut self.input).with_context(place)? {
            return Ok(None);
        }
        let (len, mut picture) = (self.format.packed_len(shape), Vec::new());
        self.input.by_ref().take(len as u64).read_to_end(&mut picture).with_context(place)?;
        self.bytes += picture.len() as u64;
        if picture.len() < len {
            self.leftover += picture.len() as u64;
            return Ok(None);
        }
        self.pictures += 1;
        Ok(Some(picture))
    }

    /// Reads what is left. `compared` is the difference of the pictures so far.
    pub fn finish(mut self, compared: Difference) -> Result<Option<Mismatch>> {
        if let Some(message) = self.wrong_size {
            return Ok(Some(Mismatch::Size(message)));
        }
        let limit = self.bytes + MOST_SURPLUS;
        match self.shape {
            Some(shape) if self.y4m.is_some_and(|header| header.fits(shape)) => {
                while self.bytes < limit && self.read(shape)?.is_some() {}
            }
            shape => {
                let rest = io::copy(&mut self.input.by_ref().take(MOST_SURPLUS), &mut io::sink());
                let rest = rest.with_context(|| format!("cannot read {}", self.name))?;
                let len = shape.map_or(u64::MAX, |shape| self.format.packed_len(shape) as u64);
                self.bytes += rest;
                self.pictures += rest / len;
                self.leftover += rest % len;
            }
        }
        if self.pictures == self.frames && self.leftover == 0 {
            return Ok(None);
        }
        let is_related = self.pictures > 0 && compared.psnr() >= UNRELATED_DB;
        let other_depth = self.other_depth().filter(|_| !is_related);
        if self.y4m.is_none() && (other_depth.is_some() || (self.leftover > 0 && !is_related)) {
            return Ok(Some(Mismatch::Size(self.wrong_length(other_depth))));
        }
        let at_least = if self.bytes >= limit { "at least " } else { "" };
        let leftover =
            (self.leftover > 0).then(|| format!(" and {}", count(self.leftover, "byte")));
        Ok(Some(Mismatch::FrameCount(format!(
            "wrong frame count: the candidate has {at_least}{}{}, but the stream has {}",
            count(self.pictures, "frame"),
            leftover.unwrap_or_default(),
            self.frames
        ))))
    }

    /// The formats in which the stream would have just the candidate's length.
    fn other_depth(&self) -> Option<&'static str> {
        let names = [(1, "yuv8"), (2, "yuv10 or yuv16"), (4, "yuvf32")];
        names
            .into_iter()
            .find(|(bytes, _)| bytes * self.samples == self.bytes)
            .map(|(_, name)| name)
    }

    fn wrong_length(&self, other_depth: Option<&str>) -> String {
        let sample_bytes = match self.format {
            PixelFormat::Yuv8 | PixelFormat::Nv12 => 1,
            PixelFormat::YuvF32 => 4,
            _ => 2,
        };
        let shape = self.shape.map(|shape| format!(" of {shape}"));
        let hint = other_depth
            .map(|name| format!("; that is its size at another depth, so try --format {name}"));
        format!(
            "wrong size: the stream's {}{} as {} would be {} bytes, but the candidate has {}{}",
            count(self.frames, "frame"),
            shape.unwrap_or_default(),
            self.format,
            sample_bytes * self.samples,
            self.bytes,
            hint.unwrap_or_default()
        )
    }
}
