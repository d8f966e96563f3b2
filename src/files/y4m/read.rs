//! Reading the y4m format.

use std::fmt;
use std::io::{BufRead, Read};

use crate::base::error::ensure;
use crate::pyrowave::{Chroma, PixelFormat, Range, Shape, Siting};
use crate::{Error, Result};

pub const MAGIC: &[u8] = b"YUV4MPEG2";

const LONGEST_LINE: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Header {
    pub width: usize,
    pub height: usize,
    pub chroma: Chroma,
    /// The planes that hold the samples. Those of `yuv16` may use fewer `bits`.
    pub format: PixelFormat,
    pub bits: u8,
    pub range: Range,
    pub siting: Siting,
    pub frame_rate: Option<(u32, u32)>,
}

impl Header {
    /// Reads the first line of a file whose samples are exactly in a pixel format.
    pub fn read(input: &mut impl BufRead) -> Result<Self> {
        let header = Self::read_any_depth(input)?;
        let bits = header.bits;
        ensure!(matches!(bits, 8 | 10 | 16), "the y4m samples have {bits} bits, not 8, 10 or 16");
        Ok(header)
    }

    /// Reads the first line. Tags that PyroWave has no place for are passed over.
    pub fn read_any_depth(input: &mut impl BufRead) -> Result<Self> {
        let line = read_line(input)?;
        ensure!(line.ends_with('\n'), "the y4m header does not end");
        let tag = |name: &str| {
            line.split_ascii_whitespace().skip(1).find_map(|tag| tag.strip_prefix(name))
        };
        let side = |name| {
            let text = tag(name)
                .ok_or_else(|| Error::malformed(format!("the y4m header has no {name} tag")))?;
            text.parse().ok().ok_or_else(|| {
                Error::malformed(format!("the y4m tag {name} is {text:?}, not a size"))
            })
        };
        let frame_rate = tag("F").map(|text| {
            let parts = text.split_once(':').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
            parts.ok_or_else(|| {
                Error::malformed(format!("the y4m tag F is {text:?}, not a rate like 60:1"))
            })
        });
        // Older tools give the sampling only in this extension.
        let sampling = tag("C").or(tag("XYSCSS=")).unwrap_or("420").to_ascii_lowercase();
        let (chroma, bits, siting) = parse_sampling(&sampling)?;
        Ok(Self {
            width: side("W")?,
            height: side("H")?,
            chroma,
            format: match bits {
                8 => PixelFormat::Yuv8,
                10 => PixelFormat::Yuv10,
                _ => PixelFormat::Yuv16,
            },
            bits,
            // Players take a file without the tag as limited.
            range: if tag("XCOLORRANGE=") == Some("FULL") { Range::Full } else { Range::Limited },
            siting,
            frame_rate: frame_rate.transpose()?.filter(|&(a, b)| a != 0 && b != 0),
        })
    }

    pub fn fits(self, shape: Shape) -> bool {
        (self.width, self.height, self.chroma) == (shape.width(), shape.height(), shape.chroma())
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} {}", self.width, self.height, self.chroma)
    }
}

fn parse_sampling(sampling: &str) -> Result<(Chroma, u8, Siting)> {
    let depth = sampling.strip_prefix("mono").or(sampling.split_once('p').map(|parts| parts.1));
    let bits = depth.and_then(|text| text.parse().ok()).filter(|bits| (9..=16).contains(bits));
    Ok(match (sampling.split_at_checked(3).unwrap_or_default(), bits) {
        (("420", "" | "jpeg"), _) => (Chroma::Yuv420, 8, Siting::Centre),
        (("420", "mpeg2" | "paldv"), _) => (Chroma::Yuv420, 8, Siting::Left),
        (("420", _), Some(bits)) => (Chroma::Yuv420, bits, Siting::Centre),
        (("444", ""), _) => (Chroma::Yuv444, 8, Siting::Centre),
        (("444", _), Some(bits)) => (Chroma::Yuv444, bits, Siting::Centre),
        _ => {
            let chroma = if sampling.starts_with("mono") { Chroma::Yuv420 } else { Chroma::Yuv444 };
            return Err(Error::malformed(format!(
                "the y4m sampling is {sampling:?}, not 420 or 444; FFmpeg converts it with {}",
                ffmpeg_option(chroma, bits.unwrap_or(8))
            )));
        }
    })
}

/// What makes FFmpeg write y4m of this sampling and at least this depth.
pub fn ffmpeg_option(chroma: Chroma, bits: u8) -> String {
    let sampling = if chroma == Chroma::Yuv420 { "420" } else { "444" };
    match bits {
        ..=8 => format!("-pix_fmt yuv{sampling}p"),
        9 | 10 => format!("-pix_fmt yuv{sampling}p10le -strict -1"),
        _ => format!("-pix_fmt yuv{sampling}p16le -strict -1"),
    }
}

/// Reads the line before a picture, with any parameters. It is false at the end of the file.
pub fn frame_begins(input: &mut impl BufRead) -> Result<bool> {
    let line = read_line(input)?;
    ensure!(
        line.is_empty() || (line.starts_with("FRAME") && line.ends_with('\n')),
        "there is no FRAME line where a picture of the header's size and depth would end"
    );
    Ok(!line.is_empty())
}

fn read_line(input: &mut impl BufRead) -> Result<String> {
    let mut line = Vec::new();
    input.take(LONGEST_LINE).read_until(b'\n', &mut line)?;
    Ok(String::from_utf8_lossy(&line).into_owned())
}
