//! The headers of the file formats.

use std::fmt;

use crate::bitstream::record::{FrameHeader, HEAD, colour_of};
use crate::bitstream::{BitDepth, Chroma, Colour, Range, Shape};
use crate::pyrowave::receive::transport::input::{Input, Stop, ends_inside};
use crate::{Error, FileContent, FileKind, Reason, Result};

pub(super) const PWV1_HEADER_BYTES: usize = 24;
const WAVE_HEADER_BYTES: usize = 40;

/// The kind of file that holds a stream. `docs/internals/format.md` has the layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Container {
    /// PWV1: a header, and whole frames.
    Pwv1,
    /// The older `.wave` or `.pyrowave`: a header, and packets.
    Wave,
    /// Frames back to back and nothing else, or one frame in a network framing.
    Bare,
    /// Matroska, of which the first PyroWave track is read.
    Matroska,
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pwv1 => "pwv1",
            Self::Wave => "wave",
            Self::Bare => "bare",
            Self::Matroska => "matroska",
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
    /// The container's colour description. That of a `.wave` file has only a range and a depth,
    /// unless PyrowaveKit wrote it.
    pub colour: Option<Colour>,
    /// Frames a second, as a numerator and a denominator, neither of them 0. For a Matroska track
    /// that states none, it is the rate at which most of the first frames follow each other.
    pub frame_rate: Option<(u32, u32)>,
    /// The bits of the samples that were encoded, from 8 to 16.
    pub bit_depth: Option<u8>,
    /// Whether a Matroska file has tracks that are not read, such as sound or subtitles.
    pub has_other_tracks: bool,
    /// Whether `colour` has more than a range and a depth.
    has_whole_colour: bool,
}

impl StreamInfo {
    pub(super) const BARE: Self = Self {
        container: Container::Bare,
        shape: None,
        colour: None,
        frame_rate: None,
        bit_depth: None,
        has_other_tracks: false,
        has_whole_colour: false,
    };

    /// What is known of a stream that has no header of its own.
    pub(super) fn new(container: Container, shape: Option<Shape>, colour: Option<Colour>) -> Self {
        let bit_depth = colour.and_then(|colour| colour.bit_depth).map(BitDepth::bits);
        Self { container, shape, colour, bit_depth, has_whole_colour: true, ..Self::BARE }
    }

    /// The same stream as a Matroska track. The track's rate, if it has one, overrules the stream's.
    pub(super) fn in_matroska(self, frame_rate: Option<(u32, u32)>) -> Self {
        Self { container: Container::Matroska, frame_rate: frame_rate.or(self.frame_rate), ..self }
    }

    /// Tells PWV1, `.wave` and bare frames apart by their first bytes, and consumes the file's header.
    /// It consumes nothing of a header that it refuses.
    pub(super) fn read(input: &mut Input<'_>) -> Result<Self, Stop> {
        let start = input.peek(FileKind::SIGNATURE_BYTES)?;
        let header = FrameHeader::peek(&start[..start.len().min(HEAD)]);
        let (reason, why) = match (FileKind::of(start), header) {
            (Some(FileKind::Pwv1), _) => return parse(input, PWV1_HEADER_BYTES, Self::from_pwv1),
            (Some(FileKind::Wave), _) => return parse(input, WAVE_HEADER_BYTES, Self::from_wave),
            (_, Ok(Some(_))) => return Ok(Self::BARE),
            (Some(kind), _) => (Reason::OtherFormat(kind), format!("it is {kind}{}", advice(kind))),
            _ if start.is_empty() => (Reason::Other, "it is empty".into()),
            (_, Err(error)) if matches!(start, [_, _, _, 0x80..=0xff, _, _, _, _, ..]) => {
                (Reason::Other, format!("it has no signature, and at {error}"))
            }
            _ => (
                Reason::UnknownFormat,
                "it begins with none of PWV1, PYROWAVE and a frame header".into(),
            ),
        };
        Err(Error::malformed(format!("not a PyroWave stream: {why}")).because(reason).into())
    }

    /// Reads the header with which a PWV1 file and the extradata of a Matroska track begin.
    pub(super) fn from_pwv1(bytes: &[u8]) -> Result<Self> {
        if FileKind::of(bytes) != Some(FileKind::Pwv1) {
            return Err(Error::malformed("the PWV1 header lacks its signature").offset_by(0));
        }
        let [_, size, flags, numerator, denominator, last] = words(bytes, "the PWV1 header")?;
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
            colour: Some(Colour { bit_depth: BitDepth::new(depth).ok(), ..header.colour }),
            frame_rate: rate(numerator, denominator),
            bit_depth: (depth != 0).then_some(depth),
            has_whole_colour: true,
            ..Self::BARE
        })
    }

    fn from_wave(bytes: &[u8]) -> Result<Self> {
        let [_, _, width, height, format, fourth, fifth, numerator, denominator, _] =
            words(bytes, "the PYROWAVE header")?;
        if format > 3 {
            return Err(Error::malformed(format!("unknown sample format {format}")).offset_by(16));
        }
        // Upstream has a flag for 4:4:4 and one for full range where PyrowaveKit has the depth and
        // the colour bits.
        let kit_depth = u8::try_from(fourth).ok().and_then(|bits| BitDepth::new(bits).ok());
        let (is_444, depth, colour) = match kit_depth {
            Some(depth) => (format & 1 == 1, depth, colour_of(fifth)),
            None => {
                let range = if fifth != 0 { Range::Full } else { Range::Limited };
                let depth = if format < 2 { BitDepth::EIGHT } else { BitDepth::SIXTEEN };
                (fourth != 0, depth, Colour { range, ..Colour::default() })
            }
        };
        let chroma = if is_444 { Chroma::Yuv444 } else { Chroma::Yuv420 };
        let shape = Shape::checked(width as usize, height as usize, chroma)
            .map_err(|cause| Error::malformed(cause).offset_by(8))?;
        let positive = |field: u32| field.cast_signed().max(0).cast_unsigned();
        Ok(Self {
            container: Container::Wave,
            shape: Some(shape),
            colour: Some(Colour { bit_depth: Some(depth), ..colour }),
            frame_rate: rate(positive(numerator), positive(denominator)),
            bit_depth: Some(depth.bits()),
            has_whole_colour: kit_depth.is_some(),
            ..Self::BARE
        })
    }

    /// Whether the stream's frames have times.
    pub(super) fn is_timed(&self) -> bool {
        self.frame_rate.is_some() || self.container == Container::Matroska
    }

    /// A frame's colour description, corrected by as much as the container knows.
    pub(super) fn correct(&self, of_frame: Colour) -> Colour {
        match self.colour {
            Some(colour) if self.has_whole_colour => colour,
            Some(Colour { range, bit_depth, .. }) => Colour { range, bit_depth, ..of_frame },
            None => of_frame,
        }
    }
}

/// How to get a stream out of a file of another format, as the end of a message.
fn advice(kind: FileKind) -> &'static str {
    match kind.content() {
        FileContent::Container => {
            "; if it holds PyroWave, `ffmpeg -i FILE -c copy OUT.mkv` makes a file that opens here"
        }
        FileContent::Archive => "; unpack it first",
        FileContent::Samples => ", which is not encoded",
        _ => "",
    }
}

fn rate(numerator: u32, denominator: u32) -> Option<(u32, u32)> {
    (numerator != 0 && denominator != 0).then_some((numerator, denominator))
}

/// Consumes a header of `len` bytes, if `from_bytes` accepts it.
fn parse(
    input: &mut Input<'_>,
    len: usize,
    from_bytes: fn(&[u8]) -> Result<StreamInfo>,
) -> Result<StreamInfo, Stop> {
    let info = from_bytes(input.peek(len)?).map_err(|fault| fault.offset_by(input.position()))?;
    input.consume(len);
    Ok(info)
}

/// The first words of `bytes`, which hold the header that `what` names.
fn words<const N: usize>(bytes: &[u8], what: &str) -> Result<[u32; N]> {
    let words = bytes.as_chunks().0.first_chunk::<N>();
    let words = words.ok_or_else(|| ends_inside(what).offset_by(bytes.len() as u64))?;
    Ok(words.map(u32::from_le_bytes))
}
