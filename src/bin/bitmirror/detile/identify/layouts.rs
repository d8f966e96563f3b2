//! The layouts to try, without repeating those that have the same addresses.

use std::collections::BTreeMap;

use anyhow::Result;
use bitmirror::detile::{Config, Dispatch, Mode, Surface};

use crate::detile::flags::Flags;
use crate::detile::texture::Texture;
use crate::shared::exit::usage;

/// No higher bit of a pipeBankXor reaches an address.
const XOR_BITS: u32 = 8;

/// The layers that are looked at. Modes that agree on the first differ in what they do with the four
/// low bits of a layer's index, and these show each bit.
const LAYERS: [u32; 5] = [0, 1, 2, 4, 8];

/// One way to fill in the flags that are unknown.
#[derive(Clone, Copy)]
pub struct Choice {
    pub mode: Mode,
    pub config: Config,
    pub pipe_bank_xor: u32,
}

impl Choice {
    /// Sorts those that need the fewest flags first.
    pub fn oddness(&self) -> (bool, Option<usize>, u32, u32) {
        let config = Config::ALL.iter().position(|&config| config == self.config);
        (self.pipe_bank_xor != 0, config, self.mode.number(), self.pipe_bank_xor)
    }
}

/// Address tables for each layer that is looked at, and the choices that lead to them.
pub struct Layout {
    pub dispatches: Vec<Dispatch>,
    pub tiled_bytes: usize,
    /// Where the last of those layers ends.
    pub used_bytes: usize,
    /// By *key*: what a pipeBankXor flips in the tables' offsets.
    pub choices: BTreeMap<u32, Vec<Choice>>,
}

/// Every layout that the texture can have. A mode, configuration or pipeBankXor that was given is
/// not searched for.
pub fn all(texture: &Texture, flags: &Flags, mode: Option<Mode>) -> Result<Vec<Layout>> {
    let modes = mode.map_or_else(|| [&[Mode::LINEAR], Mode::ALL].concat(), |mode| vec![mode]);
    let configs = flags.config.as_ref().map_or(Config::ALL, std::slice::from_ref);
    let (mut layouts, mut refusal) = (Vec::new(), None);
    for mode in modes {
        for &config in configs {
            let surface = |pipe_bank_xor| {
                let options = flags.options().with_config(config).with_pipe_bank_xor(pipe_bank_xor);
                texture.surface(mode, options)
            };
            let first = Choice { mode, config, pipe_bank_xor: flags.pipe_bank_xor.unwrap_or(0) };
            if let Err(error) = add(&mut layouts, surface, first, texture.layers, flags) {
                refusal.get_or_insert(error);
            }
        }
    }
    refusal.filter(|_| layouts.is_empty()).map_or(Ok(layouts), |error| Err(usage(error)))
}

/// Adds one mode and configuration. `surface` lays the texture out with a given pipeBankXor.
fn add(
    layouts: &mut Vec<Layout>,
    surface: impl Fn(u32) -> bitmirror::Result<Surface>,
    first: Choice,
    layers: u32,
    flags: &Flags,
) -> bitmirror::Result<()> {
    let plain = surface(first.pipe_bank_xor)?;
    let layers = &LAYERS[..LAYERS.partition_point(|&layer| layer < layers)];
    let dispatches = layers.iter().map(|&layer| plain.dispatch(flags.level, layer));
    let dispatches = dispatches.collect::<bitmirror::Result<Vec<_>>>()?;

    // Each bit of a pipeBankXor flips its own bit of the offsets, or none.
    let mut keyed = vec![(0, first)];
    if flags.pipe_bank_xor.is_none() && first.mode != Mode::LINEAR {
        for bit in (0..XOR_BITS).map(|bit| 1 << bit) {
            let flip =
                surface(bit)?.dispatch(flags.level, 0)?.y_terms[0] ^ dispatches[0].y_terms[0];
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
