//! The headers of the file formats.

use std::fmt;

use crate::pyrowave::transport::input::{Input, ends_inside};
use crate::pyrowave::{Chroma, Colour, FrameHeader, Range, Shape};
use crate::{Error, Result};

/// The kind of file that holds a stream. `docs/format.md` has the layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Container {
    /// PWV1: a header, and whole frames.
    Pwv1,
    /// The older `.wave` or `.pyrowave`: a header, and packets.
    Wave,
    /// One frame and nothing else.
    Bare,
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pwv1 => "pwv1",
            Self::Wave => "wave",
            Self::Bare => "bare",
        })
    }
}

/// What a file says of its stream before the first frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StreamInfo {
    /// The kind of file.
    pub container: Container,
    /// The size that the container announces. Each frame's own header overrules it.
    pub shape: Option<Shape>,
    /// The container's colour description. That of a `.wave` file has only a range.
    pub colour: Option<Colour>,
    /// Frames a second, as a numerator and a denominator, neither of them 0.
    pub frame_rate: Option<(u32, u32)>,
    /// The bits of the samples that were encoded: 8, 10 or 16.
    pub bit_depth: Option<u8>,
}

impl StreamInfo {
    pub(crate) const BARE: Self = Self {
        container: Container::Bare,
        shape: None,
        colour: None,
        frame_rate: None,
        bit_depth: None,
    };

    /// Tells the container by its first bytes, and consumes its header.
    pub(crate) fn read(input: &mut impl Input) -> Result<Self> {
        let not_ours = |why: &str| Error::malformed(format!("not a PyroWave stream: {why}"));
        match input.peek(8)? {
            [] => Err(not_ours("it is empty")),
            [b'P', b'W', b'V', b'1', ..] => Self::from_pwv1(words(input, "the PWV1 header")?),
            b"PYROWAVE" => Self::from_wave(words(input, "the PYROWAVE header")?),
            [b'R', b'I', b'F', b'F', ..] => Err(not_ours("it is a RIFF file, such as WAV audio")),
            start @ [_, _, _, 0x80..=0xff, _, _, _, _] => match FrameHeader::peek(start) {
                Ok(_) => Ok(Self::BARE),
                Err(error) => Err(not_ours(&format!("it has no signature, and at {error}"))),
            },
            _ => Err(not_ours("it begins with none of PWV1, PYROWAVE and a frame header")),
        }
    }

    fn from_pwv1([_, size, flags, numerator, denominator, last]: [u32; 6]) -> Result<Self> {
        let [depth, version, ..] = last.to_le_bytes();
        if version != 1 {
            return Err(Error::malformed(format!("unknown PWV1 version {version}")).offset_by(21));
        }
        if ![0, 8, 10, 16].contains(&depth) {
            return Err(Error::malformed(format!("unknown bit depth {depth}")).offset_by(20));
        }
        let header = FrameHeader::from_words([size, flags]).map_err(|error| error.offset_by(4))?;
        Ok(Self {
            container: Container::Pwv1,
            shape: Some(header.shape),
            colour: Some(header.colour),
            frame_rate: rate(numerator, denominator),
            bit_depth: (depth != 0).then_some(depth),
        })
    }

    fn from_wave(words: [u32; 10]) -> Result<Self> {
        let [_, _, width, height, format, is_444, is_full, numerator, denominator, _] = words;
        if format > 3 {
            return Err(Error::malformed(format!("unknown sample format {format}")).offset_by(16));
        }
        let chroma = if is_444 != 0 { Chroma::Yuv444 } else { Chroma::Yuv420 };
        let shape = Shape::checked(width as usize, height as usize, chroma)
            .map_err(|cause| Error::malformed(cause).offset_by(8))?;
        let range = if is_full != 0 { Range::Full } else { Range::Limited };
        let positive = |field: u32| field.cast_signed().max(0).cast_unsigned();
        Ok(Self {
            container: Container::Wave,
            shape: Some(shape),
            colour: Some(Colour { range, ..Colour::default() }),
            frame_rate: rate(positive(numerator), positive(denominator)),
            bit_depth: Some(if format < 2 { 8 } else { 16 }),
        })
    }

    /// A frame's colour description, corrected by as much as the container knows.
    pub(crate) fn correct(&self, of_frame: Colour) -> Colour {
        match (self.container, self.colour) {
            (Container::Wave, Some(Colour { range, .. })) => Colour { range, ..of_frame },
            (_, of_container) => of_container.unwrap_or(of_frame),
        }
    }
}

fn rate(numerator: u32, denominator: u32) -> Option<(u32, u32)> {
    (numerator != 0 && denominator != 0).then_some((numerator, denominator))
}

fn words<const N: usize>(input: &mut impl Input, what: &str) -> Result<[u32; N]> {
    let bytes = input.peek(4 * N)?;
    let words = bytes.as_chunks().0.first_chunk::<N>();
    let words = words.ok_or_else(|| ends_inside(what).offset_by(bytes.len() as u64))?;
    let words = words.map(u32::from_le_bytes);
    input.consume(4 * N);
    Ok(words)
}
