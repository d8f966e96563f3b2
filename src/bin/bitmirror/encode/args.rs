//! The flags that say what to encode and how, which `encode` and `bench` share.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bitmirror::pyrowave::{Chroma, Effort, Encoder, Options, PixelFormat, Shape};
use clap::ValueEnum;

use crate::shared::colour::ColourArgs;
use crate::shared::exit::usage;

/// Frames a second, for `--bitrate` with an input that has no rate.
const USUAL_RATE: (u32, u32) = (60, 1);

/// The bytes of a frame without blocks.
const LEAST_BUDGET: usize = 8;

#[derive(Clone, Copy, ValueEnum)]
enum EffortName {
    /// For live video
    Fast,
    /// A somewhat better picture, in about twice as long
    Best,
}

#[derive(Clone, Copy, ValueEnum)]
enum ChromaName {
    #[value(name = "4:2:0", alias = "420")]
    Halved,
    #[value(name = "4:4:4", alias = "444")]
    Full,
}

#[derive(clap::Args)]
pub struct EncodeArgs {
    /// The most bytes that a frame may take [default: 1.6 bits a pixel]
    #[arg(long, value_name = "N", conflicts_with = "bitrate")]
    frame_bytes: Option<usize>,
    /// The same as bits a second, with k, M or G, as in 200M
    #[arg(long, value_name = "BITS", value_parser = parse_bitrate)]
    bitrate: Option<u64>,
    /// How hard to look for the best picture [default: fast]
    #[arg(long, value_enum)]
    effort: Option<EffortName>,
    /// The size of raw frames
    #[arg(long, value_name = "WxH", value_parser = parse_size, requires = "format")]
    pub size: Option<(usize, usize)>,
    /// The chroma sampling of raw planes, or to convert RGB to [default: 4:2:0, but 4:4:4 for PNG]
    #[arg(long, value_enum)]
    chroma: Option<ChromaName>,
    /// Frames a second, as in 60 or 60000/1001 [default: the y4m file's, else 60]
    #[arg(long, alias = "fps", value_name = "RATE", value_parser = parse_rate)]
    frame_rate: Option<(u32, u32)>,
}

impl EncodeArgs {
    /// Whether any of these flags was given.
    pub fn is_given(&self) -> bool {
        let Self { frame_bytes, bitrate, effort, size, chroma, frame_rate } = self;
        let given = [effort.is_some(), size.is_some(), chroma.is_some(), frame_rate.is_some()];
        frame_bytes.is_some() || bitrate.is_some() || given.contains(&true)
    }

    pub fn effort(&self) -> Effort {
        match self.effort {
            None | Some(EffortName::Fast) => Effort::Fast,
            Some(EffortName::Best) => Effort::Best,
        }
    }

    pub fn chroma(&self) -> Option<Chroma> {
        self.chroma.map(|name| match name {
            ChromaName::Halved => Chroma::Yuv420,
            ChromaName::Full => Chroma::Yuv444,
        })
    }

    /// The rate of a video whose file says `stated`.
    pub fn frame_rate(&self, stated: Option<(u32, u32)>) -> (u32, u32) {
        self.frame_rate.or(stated).unwrap_or(USUAL_RATE)
    }

    /// The rate of a still picture: none, unless the flags give it one.
    pub fn still_rate(&self) -> Option<(u32, u32)> {
        self.frame_rate
    }

    /// The most bytes for each frame.
    pub fn budget(&self, shape: Shape, frame_rate: Option<(u32, u32)>) -> Result<usize> {
        let (frames, seconds) = self.frame_rate(frame_rate);
        let of_bitrate = |bits: u64| {
            let bytes = u128::from(bits) * u128::from(seconds) / (8 * u128::from(frames));
            usize::try_from(bytes).unwrap_or(usize::MAX)
        };
        match self.frame_bytes.or(self.bitrate.map(of_bitrate)) {
            Some(bytes @ ..LEAST_BUDGET) => Err(usage(format!(
                "the budget is {bytes} bytes a frame, but a frame's header alone takes {LEAST_BUDGET}"
            ))),
            budget => Ok(budget.unwrap_or(shape.default_frame_bytes())),
        }
    }
}

/// The flags that name the pictures to encode, from either command.
pub struct Request<'a> {
    pub input: &'a Path,
    pub format: Option<PixelFormat>,
    pub encoding: &'a EncodeArgs,
    pub colour: &'a ColourArgs,
    pub options: Options,
}

impl Request<'_> {
    pub fn encoder(&self) -> Result<Encoder> {
        let mut encoder = Encoder::new(self.options)?;
        encoder.set_effort(self.encoding.effort());
        Ok(encoder)
    }

    /// Checks a size, before there is any memory for it.
    pub fn shape(&self, width: usize, height: usize, chroma: Chroma) -> Result<Shape> {
        let (shape, limit) = (Shape::new(width, height, chroma)?, self.options.max_pixels);
        ensure!(
            (width * height) as u64 <= limit,
            "a frame of {width}x{height} is over the limit of {limit} pixels; --max-pixels raises it"
        );
        Ok(shape)
    }
}

fn parse_bitrate(text: &str) -> Result<u64> {
    let units = [(['k', 'K'], 1e3), (['m', 'M'], 1e6), (['g', 'G'], 1e9)];
    let scaled =
        units.into_iter().find_map(|(names, unit)| Some((text.strip_suffix(names)?, unit)));
    let (number, unit) = scaled.unwrap_or((text, 1.0));
    let bits = number.parse().ok().map(|number: f64| number * unit);
    let bits = bits.filter(|bits| bits.is_finite() && *bits >= 0.0);
    Ok(bits.context("expected bits a second, like 200M")?.round() as u64)
}

fn parse_size(text: &str) -> Result<(usize, usize)> {
    let (width, height) = text.split_once(['x', 'X']).context("expected a size like 1920x1080")?;
    Ok((width.parse()?, height.parse()?))
}

fn parse_rate(text: &str) -> Result<(u32, u32)> {
    let parts = match (text.split_once(['/', ':']), text.split_once('.')) {
        (Some((frames, seconds)), _) => frames.parse().ok().zip(seconds.parse().ok()),
        (_, Some((whole, digits))) => {
            format!("{whole}{digits}").parse().ok().zip(10i32.checked_pow(digits.len() as u32))
        }
        _ => text.parse().ok().zip(Some(1)),
    };
    let parts = parts.filter(|&(frames, seconds): &(i32, i32)| frames > 0 && seconds > 0);
    let (frames, seconds) = parts.context("expected a rate like 60, 59.94 or 60000/1001")?;
    Ok((frames as u32, seconds as u32))
}
