//! Finds the PyroWave track in a Matroska file's list of tracks.

use super::ebml::{Element, id};
use super::rate;
use crate::bitstream::record::HEAD;
use crate::bitstream::{
    BitDepth, Chroma, Colour, Matrix, Primaries, Range, Shape, Siting, Transfer,
};
use crate::pyrowave::receive::container::header::{Container, StreamInfo};
use crate::{Error, FileKind, Reason, Result};

const TRACK_NUMBER: u32 = 0xd7;
const CODEC_ID: u32 = 0x86;
const CODEC_PRIVATE: u32 = 0x63a2;
const DEFAULT_DURATION: u32 = 0x23_e383;

/// Under this codec ID, the private data is a Windows bitmap header and then the codec's extradata.
const VIDEO_FOR_WINDOWS: &[u8] = b"V_MS/VFW/FOURCC";
const BITMAP_HEADER_BYTES: usize = 40;
const FOURCC_OFFSET: usize = 16;

/// What it takes to pick the frames out of a file's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Track {
    pub(super) number: u64,
    /// Bit `n` is set if the file has a track `n` of any codec. The last bit stands for all higher
    /// numbers too.
    listed: u64,
    /// Whether the file has further PyroWave tracks, which are not read.
    pub(super) has_twin: bool,
    /// The bytes that the muxer took off the front of every frame, and how many they are.
    stripped: ([u8; HEAD], u8),
    /// The width and height of the latest frame, by which a frame is recognised after damage.
    pub(super) size: Option<(u16, u16)>,
}

impl Track {
    /// The first PyroWave track in the element `Tracks`, and what it says of the stream.
    pub(super) fn find(tracks: Element<'_>) -> Result<(Self, StreamInfo)> {
        let entries =
            || tracks.children().filter(|&(id, _)| id == id::TRACK_ENTRY).map(|(_, entry)| entry);
        let mut ours = entries().filter(|&entry| matches!(codec(entry), b"PWV1" | b"PYRW"));
        let Some(entry) = ours.next() else {
            let name = |entry| codec(entry).iter().take(40).flat_map(|byte| byte.escape_ascii());
            let names: Vec<String> =
                entries().take(8).map(|entry| name(entry).map(char::from).collect()).collect();
            let only = if names.is_empty() { "" } else { ", only " };
            let cause =
                format!("the Matroska file has no PyroWave track{only}{}", names.join(", "));
            return Err(Error::malformed(cause));
        };
        let number = |entry: Element<'_>| entry.integer(TRACK_NUMBER).unwrap_or(0);
        let mut info = describe(entry)?;
        info.has_other_tracks = entries().count() > 1;
        let track = Self {
            number: number(entry),
            listed: entries().fold(0, |listed, entry| listed | bit_of(number(entry))),
            has_twin: ours.next().is_some(),
            stripped: stripped_bytes(entry)?,
            size: info.shape.map(size_of),
        };
        Ok((track, info))
    }

    /// Whether the file has a track with this number.
    pub(super) fn is_listed(&self, number: u64) -> bool {
        self.listed & bit_of(number) != 0
    }

    /// The same track, after a frame whose header has this size, if it has a sound one.
    pub(super) fn with_size(self, size: Option<(u16, u16)>) -> Self {
        Self { size: size.or(self.size), ..self }
    }

    /// The bytes with which every frame begins, and which the blocks leave out.
    pub(super) fn stripped(&self) -> &[u8] {
        &self.stripped.0[..self.stripped.1.into()]
    }
}

fn bit_of(track_number: u64) -> u64 {
    1 << track_number.min(63)
}

pub(super) fn size_of(shape: Shape) -> (u16, u16) {
    (shape.width() as u16, shape.height() as u16)
}

/// The error for a sound file that a reader which cannot seek or inflate does not open.
pub(super) fn needs_remuxing(what: &str) -> Error {
    let advice = "`ffmpeg -i FILE -c copy OUT.mkv` makes one that opens here";
    Error::malformed(format!("the Matroska file {what}; {advice}"))
        .because(Reason::OtherFormat(FileKind::Matroska))
}

/// A track's FourCC if it has one, and otherwise its codec ID.
fn codec(entry: Element<'_>) -> &[u8] {
    let padded = entry.child(CODEC_ID).unwrap_or_default().bytes;
    let codec_id = padded.split(|&byte| byte == 0).next().unwrap_or_default();
    let private = entry.child(CODEC_PRIVATE).filter(|_| codec_id == VIDEO_FOR_WINDOWS);
    private.and_then(|data| data.bytes.get(FOURCC_OFFSET..FOURCC_OFFSET + 4)).unwrap_or(codec_id)
}

/// Reads the extradata of a PyroWave track. Matroska's own elements stand in for what that lacks.
fn describe(entry: Element<'_>) -> Result<StreamInfo> {
    const VIDEO: u32 = 0xe0;
    const PIXEL_WIDTH: u32 = 0xb0;
    const PIXEL_HEIGHT: u32 = 0xba;

    let private = entry.child(CODEC_PRIVATE).unwrap_or_default();
    let extradata = private.bytes.get(BITMAP_HEADER_BYTES..).unwrap_or_default();
    let info = match extradata {
        [] | [b'P', b'Y', b'R', b'W', ..] => {
            let video = entry.child(VIDEO).unwrap_or_default();
            let side = |id| video.integer(id).and_then(|side| side.try_into().ok()).unwrap_or(0);
            let chroma = if extradata.get(6) == Some(&1) { Chroma::Yuv444 } else { Chroma::Yuv420 };
            let shape = Shape::checked(side(PIXEL_WIDTH), side(PIXEL_HEIGHT), chroma).ok();
            StreamInfo::new(Container::Matroska, shape, colour(video))
        }
        _ => StreamInfo::from_pwv1(extradata)
            .map_err(|fault| fault.offset_by(private.position + BITMAP_HEADER_BYTES as u64))?,
    };
    let frame_rate = entry.integer(DEFAULT_DURATION).and_then(rate::of_duration);
    Ok(info.in_matroska(frame_rate))
}

/// The description in the `Colour` child of the element `Video`, in the codes of ITU-T H.273.
fn colour(video: Element<'_>) -> Option<Colour> {
    const COLOUR: u32 = 0x55b0;
    const MATRIX_COEFFICIENTS: u32 = 0x55b1;
    const BITS_PER_CHANNEL: u32 = 0x55b2;
    const CHROMA_SITING_HORZ: u32 = 0x55b7;
    const RANGE: u32 = 0x55b9;
    const TRANSFER_CHARACTERISTICS: u32 = 0x55ba;
    const PRIMARIES: u32 = 0x55bb;

    let element = video.child(COLOUR)?;
    let is = |id, code| element.integer(id) == Some(code);
    let bits = element.integer(BITS_PER_CHANNEL).and_then(|bits| u8::try_from(bits).ok());
    Some(Colour {
        primaries: if is(PRIMARIES, 9) { Primaries::Bt2020 } else { Primaries::Bt709 },
        transfer: if is(TRANSFER_CHARACTERISTICS, 16) { Transfer::Pq } else { Transfer::Sdr },
        matrix: match element.integer(MATRIX_COEFFICIENTS) {
            Some(5 | 6) => Matrix::Bt601,
            Some(9) => Matrix::Bt2020,
            _ => Matrix::Bt709,
        },
        range: if is(RANGE, 1) { Range::Limited } else { Range::Full },
        siting: if is(CHROMA_SITING_HORZ, 1) { Siting::Left } else { Siting::Centre },
        bit_depth: bits.and_then(|bits| BitDepth::new(bits).ok()),
    })
}

/// Reads a track's content encodings, of which only header stripping is undone here.
fn stripped_bytes(entry: Element<'_>) -> Result<([u8; HEAD], u8)> {
    const CONTENT_ENCODINGS: u32 = 0x6d80;
    const CONTENT_ENCODING: u32 = 0x6240;
    const SCOPE: u32 = 0x5032;
    const COMPRESSION: u32 = 0x5034;
    const ALGORITHM: u32 = 0x4254;
    const SETTINGS: u32 = 0x4255;
    const SCOPE_FRAMES: u64 = 1;
    const HEADER_STRIPPING: u64 = 3;

    let encodings = entry.child(CONTENT_ENCODINGS).unwrap_or_default().children();
    let mut encodings = encodings.filter(|&(id, _)| id == CONTENT_ENCODING);
    let mut stripped = [0; HEAD];
    let Some((_, encoding)) = encodings.next() else { return Ok((stripped, 0)) };
    let Some(compression) = encoding.child(COMPRESSION) else {
        return Err(Error::malformed("the Matroska file's PyroWave track is encrypted"));
    };
    let bytes = compression.child(SETTINGS).unwrap_or_default().bytes;
    if compression.integer(ALGORITHM) != Some(HEADER_STRIPPING)
        || encoding.integer(SCOPE).is_some_and(|scope| scope != SCOPE_FRAMES)
        || encodings.next().is_some()
        || bytes.len() > HEAD
    {
        return Err(needs_remuxing("has a compressed PyroWave track"));
    }
    stripped[..bytes.len()].copy_from_slice(bytes);
    Ok((stripped, bytes.len() as u8))
}
