//! The layouts to try, without repeating those that have the same addresses.

use std::collections::BTreeMap;

use super::{Choice, Known};
use crate::Result;
use crate::detile::{Config, Dispatch, Mode, Surface};

/// No higher bit of a pipeBankXor reaches an address.
const XOR_BITS: u32 = 8;

/// The layers that are looked at. Modes that agree on the first differ in what they do with the four
/// low bits of a layer's index, and these show each bit.
const LAYERS: [u32; 5] = [0, 1, 2, 4, 8];

/// Address tables for each layer that is looked at, and the choices that lead to them.
pub(super) struct Layout {
    pub(super) dispatches: Vec<Dispatch>,
    pub(super) tiled_bytes: usize,
    /// Where the last of those layers ends.
    pub(super) used_bytes: usize,
    /// By *key*: what a pipeBankXor flips in the tables' offsets.
    pub(super) choices: BTreeMap<u32, Vec<Choice>>,
}

/// Lays the surface out in one way.
type LayOut<'a> = &'a dyn Fn(Choice) -> Result<Surface>;

/// Every layout that one `level` of a surface of this many `layers` can have, given what is `known`.
pub(super) fn all(
    surface: LayOut<'_>,
    layers: u32,
    level: u32,
    known: Known,
) -> Result<Vec<Layout>> {
    let modes = known.mode.map_or_else(|| [&[Mode::LINEAR], Mode::ALL].concat(), |mode| vec![mode]);
    let configs = known.config.as_ref().map_or(Config::ALL, std::slice::from_ref);
    let (mut layouts, mut refusal) = (Vec::new(), None);
    for mode in modes {
        for &config in configs {
            let first = Choice { mode, config, pipe_bank_xor: known.pipe_bank_xor.unwrap_or(0) };
            let tries_xors = known.pipe_bank_xor.is_none() && mode != Mode::LINEAR;
            if let Err(error) = add(&mut layouts, surface, first, tries_xors, layers, level) {
                refusal.get_or_insert(error);
            }
        }
    }
    refusal.filter(|_| layouts.is_empty()).map_or(Ok(layouts), Err)
}

/// Adds the choice `first`, and with `tries_xors` the same under every other pipeBankXor.
fn add(
    layouts: &mut Vec<Layout>,
    surface: LayOut<'_>,
    first: Choice,
    tries_xors: bool,
    layers: u32,
    level: u32,
) -> Result<()> {
    let plain = surface(first)?;
    let layers = &LAYERS[..LAYERS.partition_point(|&layer| layer < layers)];
    let dispatches = layers.iter().map(|&layer| plain.dispatch(level, layer));
    let dispatches = dispatches.collect::<Result<Vec<_>>>()?;

    // Each bit of a pipeBankXor flips its own bit of the offsets, or none.
    let mut keyed = vec![(0, first)];
    if tries_xors {
        for bit in (0..XOR_BITS).map(|bit| 1 << bit) {
            let flip = surface(Choice { pipe_bank_xor: bit, ..first })?.dispatch(level, 0)?.y_terms
                [0]
                ^ dispatches[0].y_terms[0];
            for index in 0..if flip == 0 { 0 } else { keyed.len() } {
                let (key, choice) = keyed[index];
                keyed.push((
                    key ^ flip,
                    Choice { pipe_bank_xor: choice.pipe_bank_xor | bit, ..choice },
                ));
            }
        }
    }

    let index =
        layouts.iter().position(|layout| layout.dispatches == dispatches).unwrap_or_else(|| {
            let used_bytes = (layers[layers.len() - 1] as usize + 1) * plain.slice_bytes();
            layouts.push(Layout {
                dispatches,
                tiled_bytes: plain.tiled_bytes(),
                used_bytes,
                choices: BTreeMap::new(),
            });
            layouts.len() - 1
        });
    for (key, choice) in keyed {
        layouts[index].choices.entry(key).or_default().push(choice);
    }
    Ok(())
}
