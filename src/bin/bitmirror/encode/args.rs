//! The flags that say what to encode and how, which `encode` and `bench` share.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use bitmirror::Reason;
use bitmirror::files::{Note, ReadOptions, Video, VideoReader};
use bitmirror::pyrowave::{Chroma, Effort, Encoder, Options, PixelFormat};
use clap::ValueEnum;

use crate::shared::colour::ColourArgs;
use crate::shared::exit::{usage, warn};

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
    size: Option<(usize, usize)>,
    /// The chroma sampling of raw planes, or to convert to [default: 4:2:0 for raw frames and
    /// 4:2:0 video, else 4:4:4]
    #[arg(long, value_enum)]
    chroma: Option<ChromaName>,
    /// Frames a second, as in 60 or 60000/1001 [default: the input's, else 60]
    #[arg(long, alias = "fps", value_name = "RATE", value_parser = parse_rate)]
    frame_rate: Option<(u32, u32)>,
    /// Do not stretch non-square pixels, and do not deinterlace
    #[arg(long)]
    as_stored: bool,
}

impl EncodeArgs {
    /// Whether any of these flags was given.
    pub fn is_given(&self) -> bool {
        let Self { frame_bytes, bitrate, effort, size, chroma, frame_rate, as_stored } = self;
        let given = [effort.is_some(), size.is_some(), chroma.is_some(), frame_rate.is_some()];
        frame_bytes.is_some() || bitrate.is_some() || *as_stored || given.contains(&true)
    }

    pub fn effort(&self) -> Effort {
        match self.effort {
            None | Some(EffortName::Fast) => Effort::Fast,
            Some(EffortName::Best) => Effort::Best,
        }
    }

    fn chroma(&self) -> Option<Chroma> {
        self.chroma.map(|name| match name {
            ChromaName::Halved => Chroma::Yuv420,
            ChromaName::Full => Chroma::Yuv444,
        })
    }

    /// The most bytes for each frame.
    pub fn budget(&self, video: Video) -> Result<usize> {
        let (frames, seconds) = video.frame_rate.unwrap_or(Video::USUAL_RATE);
        let of_bitrate = |bits: u64| {
            let bytes = u128::from(bits) * u128::from(seconds) / (8 * u128::from(frames));
            usize::try_from(bytes).unwrap_or(usize::MAX)
        };
        match self.frame_bytes.or(self.bitrate.map(of_bitrate)) {
            Some(bytes @ ..LEAST_BUDGET) => {
                let hint =
                    self.bitrate.map_or("", |_| "; --bitrate is in bits a second, as in 30M");
                Err(usage(format!(
                    "the budget is {bytes} bytes a frame, but a frame's header alone takes \
                     {LEAST_BUDGET}{hint}"
                )))
            }
            budget => Ok(budget.unwrap_or(video.shape.default_frame_bytes())),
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

    /// Opens the input, and tells the user what is assumed or converted.
    pub fn open(&self) -> Result<VideoReader> {
        let EncodeArgs { size, frame_rate, as_stored, .. } = *self.encoding;
        let mut options = ReadOptions::default();
        options.raw =
            self.format.zip(size).map(|(format, (width, height))| (format, width, height));
        (options.chroma, options.colour) = (self.encoding.chroma(), self.colour.overrides());
        (options.frame_rate, options.as_stored) = (frame_rate, as_stored);
        options.max_pixels = self.options.max_pixels;
        let mut reader = VideoReader::open(self.input, options).map_err(explain)?;
        for note in reader.take_notes() {
            let is_matrix = matches!(note, Note::AssumedMatrix(_));
            let hint = if is_matrix { "; --matrix bt601 or bt2020 names another" } else { "" };
            warn(format_args!("{note}{hint}"));
        }
        Ok(reader)
    }
}

/// An error in opening the input, with the flag that would help.
fn explain(error: bitmirror::Error) -> anyhow::Error {
    match error.reason() {
        Reason::UnsuitableOption => usage(error),
        Reason::OddSize => usage(format!("{error}; --chroma 4:4:4 takes any")),
        Reason::TooManyPixels => anyhow!("{error}; --max-pixels raises it"),
        Reason::UnknownFormat => anyhow!("{error}; raw frames need --size and --format"),
        Reason::NoFfmpeg => anyhow!(
            "{error}; without it, encode reads PNG, y4m of 4:2:0 or 4:4:4, and raw frames with \
             --size and --format"
        ),
        Reason::UnknownColour => {
            anyhow!("{error}; --primaries, --transfer and --matrix overrule what the file says")
        }
        _ => error.into(),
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
