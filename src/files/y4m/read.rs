//! Reading the y4m format.

use std::fmt;
use std::io::{self, BufRead, Cursor, Read};

use crate::base::error::ensure;
use crate::files::colour::from_code_points;
use crate::pyrowave::{Chroma, Colour, PixelFormat, Range, Shape, Siting};
use crate::{Error, Result};

const LONGEST_LINE: u64 = 1 << 16;

/// The first line of a file.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// The width of a picture, in pixels.
    pub width: usize,
    /// The height of a picture, in pixels.
    pub height: usize,
    /// The planes that hold the samples. Those of `yuv16` may use fewer `bits`.
    pub format: PixelFormat,
    pub(in crate::files) sampling: Sampling,
    pub(in crate::files) bits: u8,
    /// BT.709 is assumed, unless the file `names_matrix`.
    pub(in crate::files) colour: Colour,
    pub(in crate::files) names_matrix: bool,
    pub(in crate::files) frame_rate: Option<(u32, u32)>,
    /// The width and the height of a pixel, unless it is square.
    pub(in crate::files) pixel_aspect: Option<(u32, u32)>,
    /// If the pictures are interlaced, `t` or `b` for the field that comes first.
    pub(in crate::files) first_field: Option<char>,
}

/// The planes of a picture, as the `C` tag names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) struct Sampling {
    name: &'static str,
    /// How many planes have a sample for each pixel.
    full_planes: usize,
    /// If there are two smaller planes, how many columns and rows share one of their samples.
    chroma_step: Option<(usize, usize)>,
}

const SAMPLINGS: [Sampling; 6] = [
    Sampling { name: "420", full_planes: 1, chroma_step: Some((2, 2)) },
    Sampling { name: "422", full_planes: 1, chroma_step: Some((2, 1)) },
    Sampling { name: "411", full_planes: 1, chroma_step: Some((4, 1)) },
    Sampling { name: "444alpha", full_planes: 4, chroma_step: None },
    Sampling { name: "444", full_planes: 3, chroma_step: None },
    Sampling { name: "mono", full_planes: 1, chroma_step: None },
];

impl Header {
    /// Reads the first line of a file whose samples are exactly in a pixel format.
    ///
    /// # Errors
    /// The line is malformed, or names another sampling or depth.
    pub fn read(input: &mut impl BufRead) -> Result<Self> {
        let header = Self::read_any(input)?;
        let (sampling, bits) = (header.sampling.name, header.bits);
        ensure!(header.chroma().is_some(), "the y4m sampling is {sampling}, not 420 or 444");
        ensure!(matches!(bits, 8 | 10 | 16), "the y4m samples have {bits} bits, not 8, 10 or 16");
        Ok(header)
    }

    /// Reads the first line. Unknown tags are passed over.
    pub(in crate::files) fn read_any(input: &mut impl BufRead) -> Result<Self> {
        let line = read_line(input)?;
        ensure!(line.ends_with('\n'), "the y4m header does not end");
        let tag = |name: &str| {
            line.split_ascii_whitespace().skip(1).find_map(|tag| tag.strip_prefix(name))
        };
        let unusable = |name: &str, wanted: &str| match tag(name) {
            Some(text) => Error::malformed(format!("the y4m tag {name} is {text:?}, not {wanted}")),
            None => Error::malformed(format!("the y4m header has no {name} tag")),
        };
        let side = |name| {
            tag(name).and_then(|text| text.parse().ok()).ok_or_else(|| unusable(name, "a size"))
        };
        let ratio = |text: &str| {
            text.split_once(':').and_then(|(a, b)| a.parse::<u32>().ok().zip(b.parse::<u32>().ok()))
        };
        let frame_rate =
            tag("F").map(|text| ratio(text).ok_or_else(|| unusable("F", "a rate like 60:1")));
        let named = tag("XCICP=").map(|text| {
            let numbers: Option<Vec<u8>> = text.split(',').map(|part| part.parse().ok()).collect();
            let colour = numbers.and_then(|numbers| from_code_points(&numbers));
            colour.ok_or_else(|| unusable("XCICP=", "a colour description that PyroWave has"))
        });
        // Older tools give the sampling only in this extension.
        let sampling = tag("C").or(tag("XYSCSS=")).unwrap_or("420").to_ascii_lowercase();
        let (sampling, bits, siting) = parse_sampling(&sampling)
            .ok_or_else(|| Error::malformed(format!("the y4m sampling {sampling:?} is unknown")))?;
        // Players take a file without the tag as limited, unless it is grey.
        let is_full = tag("XCOLORRANGE=").map_or(sampling.name == "mono", |range| range == "FULL");
        Ok(Self {
            width: side("W")?,
            height: side("H")?,
            format: if bits == 9 { PixelFormat::Yuv16 } else { PixelFormat::planes_for(bits) },
            sampling,
            bits,
            names_matrix: named.is_some(),
            colour: Colour {
                range: if is_full { Range::Full } else { Range::Limited },
                siting: if tag("XLEFT") == Some("") { Siting::Left } else { siting },
                ..named.transpose()?.unwrap_or_default()
            },
            frame_rate: frame_rate.transpose()?.filter(|&(a, b)| a != 0 && b != 0),
            pixel_aspect: tag("A").and_then(ratio).filter(|&(a, b)| a != 0 && b != 0 && a != b),
            first_field: tag("I").and_then(|text| text.parse().ok()).filter(|&c| "tb".contains(c)),
        })
    }

    /// Whether the pictures have this size and sampling.
    pub fn fits(self, shape: Shape) -> bool {
        (self.width, self.height, self.chroma())
            == (shape.width(), shape.height(), Some(shape.chroma()))
    }

    /// The sampling, if PyroWave has it.
    pub(in crate::files) fn chroma(self) -> Option<Chroma> {
        match self.sampling.name {
            "420" => Some(Chroma::Yuv420),
            "444" => Some(Chroma::Yuv444),
            _ => None,
        }
    }

    /// The whole file again, for FFmpeg. The size must have been checked.
    ///
    /// FFmpeg would pass over a cut picture in silence, so here that is an error of reading.
    pub(in crate::files) fn replay<R: BufRead>(self, rate: (u32, u32), pictures: R) -> Replay<R> {
        let Self { width, height, bits, sampling, .. } = self;
        let depth = match (bits, sampling.name) {
            (8, _) => String::new(),
            (_, "mono") => bits.to_string(),
            _ => format!("p{bits}"),
        };
        let ((frames, seconds), (wide, high)) = (rate, self.pixel_aspect.unwrap_or((1, 1)));
        let (fields, name) = (self.first_field.unwrap_or('p'), sampling.name);
        let line = format!(
            "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} I{fields} A{wide}:{high} C{name}{depth}\n"
        );
        let chroma =
            sampling.chroma_step.map_or(0, |(x, y)| width.div_ceil(x) * height.div_ceil(y));
        let samples = sampling.full_planes * width * height + 2 * chroma;
        Replay {
            line: Cursor::new(line.into_bytes()),
            pictures: pictures.take(0),
            picture_bytes: samples as u64 * u64::from(bits.div_ceil(8)),
        }
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sampling = self.chroma().map_or(self.sampling.name, Chroma::name);
        write!(f, "{}x{} {sampling}", self.width, self.height)
    }
}

pub(in crate::files) struct Replay<R> {
    /// The header or the `FRAME` line that is given before any more of `pictures`.
    line: Cursor<Vec<u8>>,
    /// The input, limited to what is left of the current picture.
    pictures: io::Take<R>,
    picture_bytes: u64,
}

impl<R: BufRead> Read for Replay<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.line.fill_buf()?.is_empty() {
            return self.line.read(buffer);
        }
        if self.pictures.limit() == 0 {
            if frame_begins(self.pictures.get_mut()).map_err(io::Error::other)? {
                self.line = Cursor::new(super::FRAME.into());
                self.pictures.set_limit(self.picture_bytes);
            }
            return self.line.read(buffer);
        }
        match self.pictures.read(buffer)? {
            0 if !buffer.is_empty() => Err(io::Error::other("the input ends inside a picture")),
            len => Ok(len),
        }
    }
}

fn parse_sampling(text: &str) -> Option<(Sampling, u8, Siting)> {
    let (sampling, rest) = SAMPLINGS.iter().find_map(|s| Some((*s, text.strip_prefix(s.name)?)))?;
    let (bits, siting) = match rest {
        "" | "jpeg" => (8, Siting::Centre),
        "mpeg2" | "paldv" => (8, Siting::Left),
        _ => (rest.trim_start_matches('p').parse().ok()?, Siting::Centre),
    };
    (8..=16).contains(&bits).then_some((sampling, bits, siting))
}

/// Reads the line before a picture, with any parameters. It is false at the end of the file.
///
/// # Errors
/// Something else stands there.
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
