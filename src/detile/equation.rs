//! The address equations, which `equations.txt` and `equations-3d.txt` list.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::mode::{Config, Mode};
use crate::{Error, Result};

/// No equation reads a higher bit of a coordinate.
const COORDINATE_BITS: usize = 10;

/// For each bit of a coordinate, the bits of the byte offset that it flips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Axis([u16; COORDINATE_BITS]);

impl Axis {
    /// What `coordinate` contributes to the byte offset.
    pub(super) fn term(&self, coordinate: u32) -> u32 {
        let (mut term, mut bits) = (0, coordinate % (1 << COORDINATE_BITS));
        while bits != 0 {
            term ^= self.0[bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
        term.into()
    }

    /// The terms of the coordinates from 0 until they repeat.
    pub(super) fn terms(&self) -> Vec<u32> {
        let mut terms = Vec::with_capacity(self.period() as usize);
        terms.push(0);
        for &flip in &self.0[..self.period().ilog2() as usize] {
            let known = terms.len();
            terms.extend_from_within(..);
            terms[known..].iter_mut().for_each(|term| *term ^= u32::from(flip));
        }
        terms
    }

    /// The power of two after which the terms repeat.
    pub(super) fn period(&self) -> u32 {
        self.0.iter().rposition(|&flip| flip != 0).map_or(1, |bit| 2 << bit)
    }
}

/// The byte offset of an element in its block is `x.term(x) ^ y.term(y) ^ z.term(z)`, where z
/// is its layer or slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Equation {
    pub x: Axis,
    pub y: Axis,
    pub z: Axis,
    pub element_bytes: u32,
    pub block_bytes: u32,
    pub shape: BlockShape,
}

/// How the elements of a block are spread over the axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BlockShape {
    /// A piece of one row, in the linear mode.
    Row,
    /// A rectangle of one layer or slice.
    Thin,
    /// A box that reaches through several slices of a volume.
    Thick,
}

/// A configuration's initial, a mode's number, and bytes per element.
type Key = (u8, u32, u32);

// Valgrind would show a `HashMap`, which points into the middle of its memory, as a possible leak.
static THIN: LazyLock<BTreeMap<Key, Equation>> =
    LazyLock::new(|| parse_table(include_str!("equations.txt"), BlockShape::Thin));
static THICK: LazyLock<BTreeMap<Key, Equation>> =
    LazyLock::new(|| parse_table(include_str!("equations-3d.txt"), BlockShape::Thick));

fn parse_table(text: &str, shape: BlockShape) -> BTreeMap<Key, Equation> {
    let mut equations = BTreeMap::new();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    for (uses, bits) in lines.filter_map(|line| line.split_once('|')) {
        let equation = Equation::parse(bits, shape);
        for (mode, initials) in uses.split_whitespace().filter_map(|used| used.split_once(':')) {
            let mode = mode.parse().expect("the tables number their modes");
            for initial in initials.bytes() {
                equations.insert((initial, mode, equation.element_bytes), equation);
            }
        }
    }
    equations
}

impl Equation {
    /// The equation of a 2D surface or of a volume, or why addrlib has none.
    pub(super) fn find(
        config: Config,
        mode: Mode,
        element_bytes: u32,
        volume: bool,
    ) -> Result<Self> {
        if !matches!(element_bytes, 1 | 2 | 4 | 8 | 16) {
            return Err(Error::argument(format!(
                "an element has 1, 2, 4, 8 or 16 bytes, not {element_bytes}"
            )));
        }
        if mode == Mode::LINEAR {
            return Ok(Self::linear(element_bytes));
        }
        let key = (config.name().as_bytes()[0], mode.number(), element_bytes);
        if volume && !mode.stores_volumes_as_arrays() {
            return THICK.get(&key).copied().ok_or_else(|| {
                Error::argument(format!(
                    "mode {mode} has no volumes: addrlib rejects them; \
                     use 0, 5, 9, 17, 21, 24, 25, 26 or 27"
                ))
            });
        }
        THIN.get(&key).copied().ok_or_else(|| {
            Error::argument(format!(
                "mode {mode} has no {element_bytes}-byte elements: addrlib rejects them"
            ))
        })
    }

    /// Padding rows to 256 bytes is the same as cutting them into blocks of that size.
    fn linear(element_bytes: u32) -> Self {
        let [mut x, y, z] = [Axis::default(); 3];
        for (flip, offset_bit) in x.0.iter_mut().zip(element_bytes.ilog2()..8) {
            *flip = 1 << offset_bit;
        }
        Self { x, y, z, element_bytes, block_bytes: 256, shape: BlockShape::Row }
    }

    fn parse(bits: &str, shape: BlockShape) -> Self {
        let [x, y, z] = [Axis::default(); 3];
        let mut equation = Self { x, y, z, element_bytes: 1, block_bytes: 1, shape };
        for (offset_bit, inputs) in bits.split_whitespace().enumerate() {
            equation.block_bytes *= 2;
            for input in inputs.split('^') {
                let (axis, digit) = match *input.as_bytes() {
                    [b'x', digit] => (&mut equation.x, digit),
                    [b'y', digit] => (&mut equation.y, digit),
                    [b'z', digit] => (&mut equation.z, digit),
                    _ => {
                        equation.element_bytes *= 2;
                        continue;
                    }
                };
                axis.0[usize::from(digit - b'0')] |= 1 << offset_bit;
            }
        }
        equation
    }

    /// The columns and rows that a block covers.
    pub(super) fn block_size(&self) -> (u32, u32) {
        let [width, height, _] = self.extent(self.block_bytes);
        (width, height)
    }

    /// The slices that a block covers.
    pub(super) fn block_depth(&self) -> u32 {
        self.extent(self.block_bytes)[2]
    }

    /// The columns and rows of a micro-tile, which is 256 bytes.
    pub(super) fn micro_tile_size(&self) -> (u32, u32) {
        let [width, height, _] = self.extent(256);
        (width, height)
    }

    /// The columns, rows and slices that a block or micro-tile of this many bytes covers.
    fn extent(&self, bytes: u32) -> [u32; 3] {
        let elements = bytes / self.element_bytes;
        let by_element_size = match (self.shape, bytes) {
            (BlockShape::Row, _) => return [elements, 1, 1],
            (BlockShape::Thin, _) => {
                // A square, or twice as wide as high.
                let height = 1 << (elements.ilog2() / 2);
                return [elements / height, height, 1];
            }
            (BlockShape::Thick, 256) => [[8, 4, 8], [4, 4, 8], [4, 4, 4], [4, 2, 4], [2, 2, 4]],
            (BlockShape::Thick, 4096) => {
                [[16, 16, 16], [8, 16, 16], [8, 16, 8], [8, 8, 8], [4, 8, 8]]
            }
            (BlockShape::Thick, _) => {
                [[64, 32, 32], [32, 32, 32], [32, 32, 16], [32, 16, 16], [16, 16, 16]]
            }
        };
        by_element_size[self.element_bytes.ilog2() as usize]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn the_equations_are_addrlibs() {
        let rows = check(include_str!("../../tests/data/detile/equations.json"), false);
        assert_eq!(THIN.len(), rows.len());
    }

    #[test]
    fn the_equations_of_volumes_are_addrlibs() {
        let rows = check(include_str!("../../tests/data/detile/equations-3d.json"), true);
        assert_eq!(THICK.len(), rows.iter().filter(|row| row["block_depth"] != 1).count());
    }

    /// Compares every equation of the file with ours, and returns them.
    fn check(json: &str, volume: bool) -> Vec<Value> {
        let addrlib: Value = serde_json::from_str(json).unwrap();
        let number = |value: &Value| value.as_u64().unwrap() as u32;
        let config = |name: &Value| name.as_str().unwrap().parse::<Config>().unwrap();

        for row in addrlib["configs"].as_array().unwrap() {
            let mask = config(&row["name"]).pipe_bank_xor_mask();
            assert_eq!(mask, number(&row["pipe_bank_xor_mask"]), "{row}");
        }
        let rows = addrlib["equations"].as_array().unwrap();
        for row in rows {
            let mode = Mode::from_number(number(&row["mode"])).unwrap();
            assert_eq!(mode.name(), row["name"]);
            let ours =
                Equation::find(config(&row["config"]), mode, number(&row["bpe"]), volume).unwrap();
            assert_eq!(ours.block_depth(), row.get("block_depth").map_or(1, number), "{row}");
            assert_eq!(ours.block_bytes, number(&row["block_bytes"]), "{row}");
            let size = (number(&row["block_width"]), number(&row["block_height"]));
            assert_eq!(ours.block_size(), size, "{row}");
            for (axis, name) in [(ours.x, "x"), (ours.y, "y"), (ours.z, "z")] {
                let masks: Vec<u32> = row[name].as_array().unwrap().iter().map(number).collect();
                let terms = axis.terms();
                for coordinate in 0..2 << COORDINATE_BITS {
                    let parities = masks.iter().map(|mask| (coordinate & mask).count_ones() & 1);
                    let term = parities.rev().fold(0, |term, bit| term << 1 | bit);
                    assert_eq!(axis.term(coordinate), term, "{name} of {row}");
                    assert_eq!(terms[coordinate as usize % terms.len()], term, "{name} of {row}");
                }
            }
        }
        rows.clone()
    }
}
