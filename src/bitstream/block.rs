//! The parts of a block record, and the proof that they lie inside it.

use crate::{Error, Result};

/// The offset of a block that was not sent, whose coefficients are all zero.
pub const ABSENT: u32 = u32::MAX;

/// The side of a block, in coefficients.
pub(crate) const BLOCK: usize = 32;

/// A block record, cut into its parts.
pub(crate) struct Block<'a> {
    /// Bit `4 * row + column` is set for each 8x8 cell that is coded.
    pub(crate) ballot: u16,
    pub(crate) quant_code: u8,
    pub(crate) control_words: &'a [[u8; 2]],
    pub(crate) scale_bytes: &'a [u8],
    /// The planes and signs, and then the rest of the payload, which vector loads may run into.
    pub(crate) body: &'a [u8],
    /// How much of `body` belongs to this block.
    pub(crate) body_len: usize,
}

impl<'a> Block<'a> {
    /// Finds the block that begins `offset` words into `payload`.
    #[inline(always)]
    pub(crate) fn at(payload: &'a [u8], offset: u32) -> Result<Self, &'static str> {
        const PAST_PAYLOAD: &str = "a block ends past the payload";
        let record = payload.get((offset as usize).saturating_mul(4)..).ok_or(PAST_PAYLOAD)?;
        let (header, rest) = record.split_first_chunk::<8>().ok_or(PAST_PAYLOAD)?;
        let ballot = u16::from_le_bytes([header[0], header[1]]);
        let len = 4 * usize::from(u16::from_le_bytes([header[2], header[3]]) & 0xfff);
        if len > record.len() {
            return Err(PAST_PAYLOAD);
        }
        let cells = ballot.count_ones() as usize;
        let body_len =
            len.checked_sub(8 + 3 * cells).ok_or("a block's tables end past its length")?;
        let (control_words, rest) = rest.split_at(2 * cells);
        let (scale_bytes, body) = rest.split_at(cells);
        let control_words = control_words.as_chunks().0;
        Ok(Self { ballot, quant_code: header[4], control_words, scale_bytes, body, body_len })
    }

    #[inline(always)]
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> {
        let tables = self.control_words.iter().zip(self.scale_bytes);
        tables.map(|(&word, &scale_byte)| Cell { control: u16::from_le_bytes(word), scale_byte })
    }

    /// Where the signs begin in `body`.
    #[inline(always)]
    pub(crate) fn planes_len(&self) -> usize {
        self.cells().map(Cell::planes_len).sum()
    }

    fn count_signs(&self) -> usize {
        let mut planes = self.body;
        let signs_of = |cell: Cell| {
            planes.split_off(..cell.planes_len()).map_or(0, |planes| cell.count_signs(planes))
        };
        self.cells().map(signs_of).sum()
    }
}

/// What the tables say of one 8x8 cell.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub(crate) control: u16,
    pub(crate) scale_byte: u8,
}

impl Cell {
    /// The planes that every group has.
    #[inline(always)]
    pub(crate) fn base_planes(self) -> usize {
        usize::from(self.scale_byte & 15)
    }

    #[inline(always)]
    pub(crate) fn planes(self, group: usize) -> usize {
        self.base_planes() + usize::from(self.control >> (2 * group) & 3)
    }

    #[inline(always)]
    pub(crate) fn planes_len(self) -> usize {
        // The upper bit of each pair counts twice.
        let control = u32::from(self.control);
        let extra = (control | (control & 0xaaaa) << 16).count_ones();
        8 * self.base_planes() + extra as usize
    }

    /// Counts the coefficients in the cell's `planes` that are not zero, and so have a sign.
    /// A control word of 0 makes all of them zero, whatever the planes hold.
    pub(super) fn count_signs(self, planes: &[u8]) -> usize {
        let mut bytes = planes.iter();
        let non_zero = |group| bytes.by_ref().take(self.planes(group)).fold(0, |any, p| any | p);
        let groups = if self.control == 0 { 0..0 } else { 0..8 };
        groups.map(non_zero).map(u8::count_ones).sum::<u32>() as usize
    }
}

/// Checks that the tables, planes and signs of the block at word `offset` end inside it.
pub(crate) fn check(payload: &[u8], offset: u32) -> Result<()> {
    let malformed = |cause: String| Error::malformed(cause).offset_by(4 * u64::from(offset));
    let block = Block::at(payload, offset).map_err(|cause| malformed(cause.into()))?;
    let (planes, room) = (block.planes_len(), block.body_len);
    if planes > room {
        return Err(malformed(format!(
            "a block has {planes} bytes of planes, but room for {room}"
        )));
    }
    let (signs, room) = (block.count_signs(), 8 * (room - planes));
    if signs > room {
        return Err(malformed(format!("a block has {signs} signs, but room for {room}")));
    }
    Ok(())
}

/// A block's step size: a float with three bits of mantissa, whose exponent counts down from 4.
#[inline(always)]
pub(crate) fn quantiser(code: u8) -> f32 {
    let (exponent, mantissa) = (u32::from(code >> 3), u32::from(code & 7));
    f32::from_bits((127 + 4 - exponent) << 23 | mantissa << 20)
}

/// The factor on the step size that the top half of a cell's scale byte asks for.
#[inline(always)]
pub(crate) const fn cell_scale(scale_byte: u8) -> f32 {
    (scale_byte >> 4) as f32 / 8.0 + 0.25
}
