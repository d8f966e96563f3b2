//! What is known of a frame before it is decoded.

use bitmirror::pyrowave::{
    BitDepth, BlockCounts, Chroma, Colour, FrameHeader, Matrix, Primaries, Range, Shape, Siting,
    Transfer,
};

use crate::pointers::{slice, span, store, unused};
use crate::status::{Failure, Result, bitmirror_status, code_of, guard, lookup};

/// Cb and Cr have half the width and half the height of Y.
pub const BITMIRROR_CHROMA_420: u32 = 0;
/// Cb and Cr have the size of Y.
pub const BITMIRROR_CHROMA_444: u32 = 1;
/// The primaries of BT.709 and sRGB.
pub const BITMIRROR_PRIMARIES_BT709: u32 = 0;
/// The primaries of BT.2020.
pub const BITMIRROR_PRIMARIES_BT2020: u32 = 1;
/// Standard dynamic range.
pub const BITMIRROR_TRANSFER_SDR: u32 = 0;
/// SMPTE ST 2084.
pub const BITMIRROR_TRANSFER_PQ: u32 = 1;
/// The Y'CbCr matrix of BT.709.
pub const BITMIRROR_MATRIX_BT709: u32 = 0;
/// The Y'CbCr matrix of BT.2020, without constant luminance.
pub const BITMIRROR_MATRIX_BT2020: u32 = 1;
/// The Y'CbCr matrix of BT.601. A frame header cannot signal it, so only the caller can name it.
pub const BITMIRROR_MATRIX_BT601: u32 = 2;
/// Black and white are the lowest and the highest code.
pub const BITMIRROR_RANGE_FULL: u32 = 0;
/// Black and white are 16 and 235, in 8 bits.
pub const BITMIRROR_RANGE_LIMITED: u32 = 1;
/// 4:2:0 chroma lies between the columns, as in JPEG.
pub const BITMIRROR_SITING_CENTRE: u32 = 0;
/// 4:2:0 chroma lies on the left column, as in MPEG-2.
pub const BITMIRROR_SITING_LEFT: u32 = 1;

const CHROMAS: &[(u32, Chroma)] =
    &[(BITMIRROR_CHROMA_420, Chroma::Yuv420), (BITMIRROR_CHROMA_444, Chroma::Yuv444)];
const PRIMARIES: &[(u32, Primaries)] = &[
    (BITMIRROR_PRIMARIES_BT709, Primaries::Bt709),
    (BITMIRROR_PRIMARIES_BT2020, Primaries::Bt2020),
];
const TRANSFERS: &[(u32, Transfer)] =
    &[(BITMIRROR_TRANSFER_SDR, Transfer::Sdr), (BITMIRROR_TRANSFER_PQ, Transfer::Pq)];
const MATRICES: &[(u32, Matrix)] = &[
    (BITMIRROR_MATRIX_BT709, Matrix::Bt709),
    (BITMIRROR_MATRIX_BT2020, Matrix::Bt2020),
    (BITMIRROR_MATRIX_BT601, Matrix::Bt601),
];
const RANGES: &[(u32, Range)] =
    &[(BITMIRROR_RANGE_FULL, Range::Full), (BITMIRROR_RANGE_LIMITED, Range::Limited)];
const SITINGS: &[(u32, Siting)] =
    &[(BITMIRROR_SITING_CENTRE, Siting::Centre), (BITMIRROR_SITING_LEFT, Siting::Left)];

/// A colour description. Only the RGB pixel formats depend on it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_colour {
    /// One of `BITMIRROR_PRIMARIES_*`.
    pub primaries: u32,
    /// One of `BITMIRROR_TRANSFER_*`.
    pub transfer: u32,
    /// One of `BITMIRROR_MATRIX_*`.
    pub matrix: u32,
    /// One of `BITMIRROR_RANGE_*`.
    pub range: u32,
    /// One of `BITMIRROR_SITING_*`.
    pub siting: u32,
    /// The bits of the samples that were encoded, 8 to 16, whose codes define black, white and grey.
    /// 0 is unknown: 10 for PQ, else 8.
    pub bit_depth: u64,
    pub reserved: [u64; 1],
}

/// The record that describes a frame.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_frame_header {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// One of `BITMIRROR_CHROMA_*`.
    pub chroma: u32,
    /// The frame's number, modulo 8.
    pub counter: u32,
    /// How many blocks were sent.
    pub blocks: u32,
    /// PyroWave's own encoder leaves this all zero, whatever the video is.
    pub colour: bitmirror_colour,
    pub reserved: [u64; 4],
}

/// What became of a frame's blocks.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_block_counts {
    /// How many the header says were sent.
    pub announced: u32,
    /// How many different ones arrived. If that is fewer, the rest decode as zeros.
    pub received: u32,
    /// Further copies of those.
    pub repeated: u32,
    /// Those that were skipped: beyond the frame's layout, damaged, or parts that do not fit.
    pub rejected: u32,
    /// Those that did not arrive and were taken from the frame before.
    pub concealed: u64,
    pub reserved: [u64; 1],
}

impl bitmirror_colour {
    pub(super) fn checked(&self) -> Result<Colour> {
        unused(&self.reserved, "colour")?;
        let mut colour = Colour::default();
        colour.primaries = lookup(PRIMARIES, self.primaries, "primaries")?;
        colour.transfer = lookup(TRANSFERS, self.transfer, "transfer")?;
        colour.matrix = lookup(MATRICES, self.matrix, "matrix")?;
        colour.range = lookup(RANGES, self.range, "range")?;
        colour.siting = lookup(SITINGS, self.siting, "siting")?;
        let bits = u8::try_from(self.bit_depth).unwrap_or(u8::MAX);
        colour.bit_depth = (bits != 0).then(|| BitDepth::new(bits)).transpose()?;
        Ok(colour)
    }
}

impl bitmirror_frame_header {
    pub(super) fn shape(&self) -> Result<Shape> {
        let chroma = lookup(CHROMAS, self.chroma, "chroma")?;
        Ok(Shape::new(self.width as usize, self.height as usize, chroma)?)
    }
}

impl From<Colour> for bitmirror_colour {
    fn from(colour: Colour) -> Self {
        Self {
            primaries: code_of(PRIMARIES, colour.primaries),
            transfer: code_of(TRANSFERS, colour.transfer),
            matrix: code_of(MATRICES, colour.matrix),
            range: code_of(RANGES, colour.range),
            siting: code_of(SITINGS, colour.siting),
            bit_depth: colour.bit_depth.map_or(0, |depth| depth.bits().into()),
            ..Default::default()
        }
    }
}

impl From<FrameHeader> for bitmirror_frame_header {
    fn from(FrameHeader { shape, colour, counter, blocks, .. }: FrameHeader) -> Self {
        Self {
            width: shape.width() as u32,
            height: shape.height() as u32,
            chroma: code_of(CHROMAS, shape.chroma()),
            counter: counter.into(),
            blocks,
            colour: colour.into(),
            ..Default::default()
        }
    }
}

impl From<BlockCounts> for bitmirror_block_counts {
    fn from(counts: BlockCounts) -> Self {
        let BlockCounts { announced, received, repeated, rejected, concealed, .. } = counts;
        Self {
            announced,
            received,
            repeated,
            rejected,
            concealed: concealed.into(),
            ..Default::default()
        }
    }
}

/// Finds the first header in a frame or a packet, cheaply. `BITMIRROR_NONE` if there is none.
/// It applies no pixel limit: to size a picture, use `bitmirror_decoder_peek`.
///
/// # Safety
/// `data` is readable for `len` bytes, and `header` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_peek_header(
    data: *const u8,
    len: usize,
    header: *mut bitmirror_frame_header,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        span(header, 1, "header")?;
        let found = FrameHeader::peek(slice(data, len, "data")?)?.ok_or_else(Failure::none)?;
        store(header, found.into(), "header")
    })
}
