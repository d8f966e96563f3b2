//! The address equations, which `equations.txt` lists.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Config, Mode};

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

/// The byte offset of an element in its block is `x.term(x) ^ y.term(y) ^ z.term(layer)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Equation {
    pub x: Axis,
    pub y: Axis,
    pub z: Axis,
    pub element_bytes: u32,
    pub block_bytes: u32,
}

/// A configuration's initial, a mode's number, and bytes per element.
type Key = (u8, u32, u32);

static EQUATIONS: LazyLock<HashMap<Key, Equation>> = LazyLock::new(|| {
    let mut equations = HashMap::new();
    let lines = include_str!("equations.txt").lines().filter(|line| !line.starts_with('#'));
    for (uses, bits) in lines.filter_map(|line| line.split_once('|')) {
        let equation = Equation::parse(bits);
        for (mode, initials) in uses.split_whitespace().filter_map(|used| used.split_once(':')) {
            let mode = mode.parse().expect("equations.txt numbers its modes");
            for initial in initials.bytes() {
                equations.insert((initial, mode, equation.element_bytes), equation);
            }
        }
    }
    equations
});

impl Equation {
    pub(super) fn find(config: Config, mode: Mode, element_bytes: u32) -> Option<Self> {
        EQUATIONS.get(&(config.name().as_bytes()[0], mode.number(), element_bytes)).copied()
    }

    fn parse(bits: &str) -> Self {
        let [x, y, z] = [Axis::default(); 3];
        let mut equation = Self { x, y, z, element_bytes: 1, block_bytes: 1 };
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

    /// The columns and rows that a block covers: a square, or one that is twice as wide as high.
    pub(super) fn block_size(&self) -> (u32, u32) {
        squarish(self.block_bytes / self.element_bytes)
    }

    /// The same for the 256 bytes of a micro-tile.
    pub(super) fn micro_tile_size(&self) -> (u32, u32) {
        squarish(256 / self.element_bytes)
    }
}

fn squarish(elements: u32) -> (u32, u32) {
    let height = 1 << (elements.ilog2() / 2);
    (elements / height, height)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn the_equations_are_addrlibs() {
        let addrlib: Value =
            serde_json::from_str(include_str!("../../tests/data/detile/equations.json")).unwrap();
        let number = |value: &Value| value.as_u64().unwrap() as u32;
        let config = |name: &Value| name.as_str().unwrap().parse::<Config>().unwrap();

        for row in addrlib["configs"].as_array().unwrap() {
            let mask = config(&row["name"]).pipe_bank_xor_mask();
            assert_eq!(mask, number(&row["pipe_bank_xor_mask"]), "{row}");
        }
        let rows = addrlib["equations"].as_array().unwrap();
        assert_eq!(EQUATIONS.len(), rows.len());
        for row in rows {
            let mode = Mode::from_number(number(&row["mode"])).unwrap();
            assert_eq!(mode.name(), row["name"]);
            let ours = Equation::find(config(&row["config"]), mode, number(&row["bpe"])).unwrap();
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
    }
}
