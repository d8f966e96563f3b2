//! Writing PyroWave blocks, and making up their contents.

use std::ops::RangeInclusive;

use crate::base::rng::Rng;

/// An 8x8 cell, as it will be coded.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    /// Two bits a group: its planes beyond `base_planes`. If it is 0, decoders skip the planes.
    pub(crate) control: u16,
    /// 0 to 15.
    pub(crate) base_planes: u8,
    /// 0 to 15.
    pub(crate) scale: u8,
    /// By group and coefficient. Bits beyond the group's planes are dropped.
    pub(crate) values: [[i32; 8]; 8],
}

/// A 32x32 block, as it will be coded.
#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    pub(crate) quant_code: u8,
    /// Row by row.
    pub(crate) cells: [Option<Cell>; 16],
    /// Bytes after the signs, which decoders must ignore.
    pub(crate) slack: Vec<u8>,
}

impl Block {
    /// The record of this block as number `index` of the frame `counter`.
    pub(crate) fn record(&self, index: usize, counter: u8) -> Vec<u8> {
        let cells = || self.cells.iter().flatten();
        let mut bytes = vec![0; 8];
        bytes.extend(cells().flat_map(|cell| cell.control.to_le_bytes()));
        bytes.extend(cells().map(|cell| cell.scale << 4 | cell.base_planes));
        let mut signs = Vec::new();
        for cell in cells() {
            for (group, values) in cell.values.iter().enumerate() {
                let planes = u16::from(cell.base_planes) + (cell.control >> (2 * group) & 3);
                for plane in (0..planes).rev() {
                    bytes.push(pack(&values.map(|value| value.abs() >> plane & 1 == 1)));
                }
                let coded = |value: &&i32| cell.control != 0 && value.abs() % (1 << planes) != 0;
                signs.extend(values.iter().filter(coded).map(|&value| value < 0));
            }
        }
        bytes.extend(signs.chunks(8).map(pack));
        bytes.extend(&self.slack);
        bytes.resize(bytes.len().next_multiple_of(4), 0);

        let ballot: u32 = (0..16).map(|i| u32::from(self.cells[i].is_some()) << i).sum();
        let first = ballot | (bytes.len() as u32 / 4) << 16 | u32::from(counter & 7) << 28;
        let second = u32::from(self.quant_code) | (index as u32) << 8;
        bytes[..8].copy_from_slice(&(u64::from(first) | u64::from(second) << 32).to_le_bytes());
        bytes
    }
}

fn pack(bits: &[bool]) -> u8 {
    bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit))
}

/// The kind of block to make up. Chances are in percent.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub(crate) base_planes: RangeInclusive<u32>,
    pub(crate) quant_codes: RangeInclusive<u32>,
    /// The chance that a block of a frame or band is sent.
    pub(crate) blocks: u32,
    /// The chance that a cell is coded.
    pub(crate) cells: u32,
    /// The chance that a coefficient is given a random magnitude rather than 0.
    pub(crate) coefficients: u32,
    /// The chance that a cell's control word is 0.
    pub(crate) zero_control: u32,
    pub(crate) max_slack: u32,
}

impl Recipe {
    /// Few planes and small values, so that a frame stays mostly between black and white.
    pub(crate) const ORDINARY: Self = Self {
        base_planes: 0..=2,
        quant_codes: 88..=103,
        blocks: 85,
        cells: 70,
        coefficients: 50,
        zero_control: 0,
        max_slack: 0,
    };

    /// Everything that the format allows, with infinities and NaN as a result.
    pub(crate) const ANYTHING: Self = Self {
        base_planes: 0..=15,
        quant_codes: 0..=255,
        zero_control: 10,
        max_slack: 9,
        ..Self::ORDINARY
    };

    /// Coefficients in and below the subnormal range of f16.
    pub(crate) const SUBNORMAL: Self = Self { quant_codes: 168..=255, ..Self::ORDINARY };

    /// Groups of `base` to `base + 3` planes, scaled to stay finite and visible.
    pub(crate) fn with_base_planes(base: u32) -> Self {
        let quant_code = 8 * (11 + base);
        Self {
            base_planes: base..=base,
            quant_codes: quant_code..=quant_code + 7,
            ..Self::ORDINARY
        }
    }

    pub(crate) fn block(&self, rng: &mut Rng) -> Block {
        Block {
            quant_code: rng.within(self.quant_codes.clone()) as u8,
            cells: std::array::from_fn(|_| rng.percent(self.cells).then(|| self.cell(rng))),
            slack: (0..rng.within(0..=self.max_slack)).map(|_| rng.bits() as u8).collect(),
        }
    }

    fn cell(&self, rng: &mut Rng) -> Cell {
        let mut value = |_| if rng.percent(self.coefficients) { rng.bits() as i32 >> 8 } else { 0 };
        Cell {
            values: std::array::from_fn(|_| std::array::from_fn(&mut value)),
            control: if rng.percent(self.zero_control) { 0 } else { rng.within(1..=0xffff) as u16 },
            base_planes: rng.within(self.base_planes.clone()) as u8,
            scale: rng.within(0..=15) as u8,
        }
    }

    /// The offsets and payload of a band of `blocks` blocks.
    pub(crate) fn band(&self, blocks: usize, rng: &mut Rng) -> (Vec<u32>, Vec<u8>) {
        let mut offsets = vec![u32::MAX; blocks];
        let mut payload = Vec::new();
        for (index, offset) in offsets.iter_mut().enumerate() {
            if rng.percent(self.blocks) {
                *offset = payload.len() as u32 / 4;
                payload.extend(self.block(rng).record(index, 0));
            }
        }
        (offsets, payload)
    }
}
