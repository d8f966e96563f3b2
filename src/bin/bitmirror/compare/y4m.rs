//! Reading the y4m format.

use std::fmt;
use std::io::{BufRead, Read};

use anyhow::{Context, Result, bail, ensure};
use bitmirror::pyrowave::{Chroma, PixelFormat, Shape};

pub const MAGIC: &[u8] = b"YUV4MPEG2";

const LONGEST_LINE: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub struct Header {
    width: usize,
    height: usize,
    chroma: Chroma,
    pub format: PixelFormat,
}

impl Header {
    /// Reads the first line. Tags that do not change the layout are passed over.
    pub fn read(input: &mut impl BufRead) -> Result<Self> {
        let line = read_line(input)?;
        ensure!(line.ends_with('\n'), "the y4m header does not end");
        let tag = |name: &str| {
            line.split_ascii_whitespace().skip(1).find_map(|tag| tag.strip_prefix(name))
        };
        let side = |name| {
            let text = tag(name).with_context(|| format!("the y4m header has no {name} tag"))?;
            text.parse().ok().with_context(|| format!("the y4m tag {name} is {text:?}, not a size"))
        };
        // Older tools give the sampling only in this extension.
        let sampling = tag("C").or(tag("XYSCSS=")).unwrap_or("420").to_ascii_lowercase();
        let (chroma, format) = match sampling.as_str() {
            "420" | "420jpeg" | "420mpeg2" | "420paldv" => (Chroma::Yuv420, PixelFormat::Yuv8),
            "420p10" => (Chroma::Yuv420, PixelFormat::Yuv10),
            "420p16" => (Chroma::Yuv420, PixelFormat::Yuv16),
            "444" => (Chroma::Yuv444, PixelFormat::Yuv8),
            "444p10" => (Chroma::Yuv444, PixelFormat::Yuv10),
            "444p16" => (Chroma::Yuv444, PixelFormat::Yuv16),
            _ => bail!("the y4m sampling is {sampling:?}, not 420 or 444 at 8, 10 or 16 bits"),
        };
        Ok(Self { width: side("W")?, height: side("H")?, chroma, format })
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
