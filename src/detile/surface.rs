//! The description of a surface, and the addresses that follow from it.

use super::chain::{self, Level};
use super::equation::{Axis, Equation};
use super::fast::Swizzle;
use super::{Config, Mode, Parameters, Tables};
use crate::{Error, Result};

/// The most elements along a side, and the most layers. The hardware stops at 16,384 and 8,192.
const MAX_EXTENT: u32 = 1 << 16;

/// The most pixels along a side of an element.
const MAX_ELEMENT_SIDE: u32 = 16;

/// What most surfaces leave at its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SurfaceOptions {
    /// The GPU. The default is [`Config::Ps5`].
    pub config: Config,
    /// Array layers or cube faces. The default is 1.
    pub layers: u32,
    /// For layers cut out of an array, the index that the first one had there: the addresses of
    /// the `_X` modes depend on it. The default is 0.
    pub first_layer: u32,
    /// Mip levels. The default is 1. A chain may be two levels longer than its size in elements
    /// suggests, as that of a compressed format is.
    pub levels: u32,
    /// The surface's pipeBankXor, which only the `_T` and `_X` modes use. The default is 0.
    pub pipe_bank_xor: u32,
    /// The columns and rows of pixels in an element: (4, 4) for BC1 to BC7. The default is (1, 1).
    pub pixels_per_element: (u32, u32),
}

impl Default for SurfaceOptions {
    fn default() -> Self {
        Self {
            config: Config::default(),
            layers: 1,
            first_layer: 0,
            levels: 1,
            pipe_bank_xor: 0,
            pixels_per_element: (1, 1),
        }
    }
}

impl SurfaceOptions {
    /// The same, on another GPU.
    #[must_use]
    pub fn with_config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// The same, with this many layers.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// The same, cut out of an array from this layer on.
    #[must_use]
    pub fn with_first_layer(self, first_layer: u32) -> Self {
        Self { first_layer, ..self }
    }

    /// The same, with this many mip levels.
    #[must_use]
    pub fn with_levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// The same, with this pipeBankXor.
    #[must_use]
    pub fn with_pipe_bank_xor(self, pipe_bank_xor: u32) -> Self {
        Self { pipe_bank_xor, ..self }
    }

    /// The same, for a compressed format with blocks of this size.
    #[must_use]
    pub fn with_pixels_per_element(self, across: u32, down: u32) -> Self {
        Self { pixels_per_element: (across, down), ..self }
    }
}

/// One element of a [`Surface`]. The default is the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The mip level.
    pub level: u32,
    /// The layer, counted from the first in the tiled data.
    pub layer: u32,
    /// The column of elements in that level.
    pub x: u32,
    /// The row of elements in that level.
    pub y: u32,
}

/// What the kernel needs for one level of one layer, on a GPU or in [`detile`](super::detile).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    /// The byte of the surface at which the kernel's tiled buffer starts.
    pub offset: usize,
    /// The push constants.
    pub parameters: Parameters,
    /// `x_mask + 1` terms, in elements.
    pub x_terms: Vec<u32>,
    /// `y_mask + 1` terms, in elements. They include the layer's term and the pipeBankXor.
    pub y_terms: Vec<u32>,
}

impl Dispatch {
    /// The terms, as the kernel takes them.
    pub fn tables(&self) -> Tables<'_> {
        Tables::Xor { x_terms: &self.x_terms, y_terms: &self.y_terms }
    }

    /// The same addresses for [`Tables::Block`], or `None` if they differ from block to block.
    pub fn block_table(&self) -> Option<Vec<u32>> {
        let Parameters { block_width, block_height, .. } = self.parameters;
        let alike = self.x_terms.len() == block_width as usize
            && self.y_terms.len() == block_height as usize;
        let rows = self.y_terms.iter().flat_map(|y| self.x_terms.iter().map(move |x| x ^ y));
        alike.then(|| rows.collect())
    }
}

/// A 2D, single-sample surface, laid out as AMD's addrlib does it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Surface {
    pub(super) equation: Equation,
    /// The equation in the fast path's form.
    pub(super) swizzle: Swizzle,
    pub(super) layers: u32,
    first_layer: u32,
    /// What the pipeBankXor flips in every byte offset.
    key: u32,
    levels: Vec<Level>,
    slice_bytes: usize,
}

impl Surface {
    /// Describes a surface whose level 0 has `width` by `height` pixels. Those are its elements
    /// too, unless [`SurfaceOptions::pixels_per_element`] says otherwise.
    ///
    /// # Errors
    /// An element is not 1, 2, 4, 8 or 16 bytes, or the mode has no such elements; a size or count
    /// is zero; the chain is too long. The limit is 65,536 elements a side, and as many layers.
    pub fn new(
        mode: Mode,
        bytes_per_element: u32,
        width: u32,
        height: u32,
        options: SurfaceOptions,
    ) -> Result<Self> {
        let equation =
            Equation::find(options.config, mode, bytes_per_element).ok_or_else(|| {
                Error::argument(match bytes_per_element {
                    16 => format!("mode {mode} has no 16-byte elements: addrlib rejects them"),
                    _ => format!("an element has 1, 2, 4, 8 or 16 bytes, not {bytes_per_element}"),
                })
            })?;
        check_extent(width, height, &options)?;
        let (levels, slice_bytes) = chain::lay_out(&equation, mode, (width, height), &options)
            .ok_or_else(|| Error::limit("the surface is larger than this machine can address"))?;
        let mask = if mode.takes_pipe_bank_xor() { options.config.pipe_bank_xor_mask() } else { 0 };
        let key = ((options.pipe_bank_xor & mask) << 8) % equation.block_bytes;
        let SurfaceOptions { layers, first_layer, .. } = options;
        let swizzle = Swizzle::of_equation(&equation).expect("GFX10 keeps cells together");
        Ok(Self { equation, swizzle, layers, first_layer, key, levels, slice_bytes })
    }

    /// The size of the tiled data: every level of every layer, with its padding.
    pub fn tiled_bytes(&self) -> usize {
        self.slice_bytes * self.layers as usize
    }

    /// The size of one tiled layer, with all its levels.
    pub fn slice_bytes(&self) -> usize {
        self.slice_bytes
    }

    /// The columns and rows of elements that a block covers.
    pub fn block_size(&self) -> (u32, u32) {
        self.equation.block_size()
    }

    /// The size and place of a mip level.
    ///
    /// # Errors
    /// There is no such level.
    pub fn level(&self, level: u32) -> Result<Level> {
        self.levels.get(level as usize).copied().ok_or_else(|| {
            let last = self.levels.len() - 1;
            Error::argument(format!("there is no level {level}: the last is {last}"))
        })
    }

    /// The byte of the tiled data at which an element starts.
    ///
    /// # Errors
    /// The surface has no such element.
    pub fn address(&self, position: Position) -> Result<usize> {
        let level = self.check_rectangle(position, 1, 1)?;
        Ok(self.locate(&level, position.layer, position.x, position.y))
    }

    /// The kernel's parameters and tables for one level of one layer.
    ///
    /// Outside the `_X` modes, a dispatch of several layers from this one on is right too.
    ///
    /// # Errors
    /// There is no such level or layer, or a layer has 2^32 elements or more.
    pub fn dispatch(&self, level: u32, layer: u32) -> Result<Dispatch> {
        let level = self.check_rectangle(Position { level, layer, x: 0, y: 0 }, 0, 0)?;
        let Equation { element_bytes, block_bytes, .. } = self.equation;
        let (block_width, block_height) = self.block_size();
        let (tail_x, tail_y) = level.tail.unwrap_or_default();
        let terms = |axis: Axis, side: u32, start: u32, key: u32| -> Vec<u32> {
            let count = axis.period().max(side);
            (start..start + count).map(|at| (axis.term(at) ^ key) / element_bytes).collect()
        };
        let x_terms = terms(self.equation.x, block_width, tail_x, 0);
        let y_terms = terms(self.equation.y, block_height, tail_y, self.layer_key(layer));
        let slice_elements = self.slice_bytes / element_bytes as usize;
        let parameters = Parameters {
            width: level.width,
            height: level.height,
            block_width,
            block_height,
            block_elements: block_bytes / element_bytes,
            blocks_per_row: level.blocks_per_row,
            x_mask: x_terms.len() as u32 - 1,
            y_mask: y_terms.len() as u32 - 1,
            slice_elements: slice_elements.try_into().map_err(|_| {
                Error::limit(format!("the kernel cannot index {slice_elements} elements a layer"))
            })?,
            bytes_per_element: element_bytes,
        };
        Ok(Dispatch { offset: self.start(&level, layer), parameters, x_terms, y_terms })
    }

    /// The definition of the layout, for an element that is known to exist.
    pub(super) fn locate(&self, level: &Level, layer: u32, x: u32, y: u32) -> usize {
        let (tail_x, tail_y) = level.tail.unwrap_or_default();
        let (x, y) = (x + tail_x, y + tail_y);
        let (block_width, block_height) = self.block_size();
        let block = y / block_height * level.blocks_per_row + x / block_width;
        let offset = self.equation.x.term(x) ^ self.equation.y.term(y) ^ self.layer_key(layer);
        let block_start = block as usize * self.equation.block_bytes as usize;
        self.start(level, layer) + block_start + offset as usize
    }

    /// The first byte of a level's first block.
    pub(super) fn start(&self, level: &Level, layer: u32) -> usize {
        layer as usize * self.slice_bytes + level.offset
    }

    /// What is flipped in every byte offset of a layer.
    pub(super) fn layer_key(&self, layer: u32) -> u32 {
        self.equation.z.term(self.first_layer.wrapping_add(layer)) ^ self.key
    }

    /// The level that holds this rectangle.
    pub(super) fn check_rectangle(
        &self,
        at: Position,
        width: usize,
        height: usize,
    ) -> Result<Level> {
        let Position { layer, x, y, .. } = at;
        let level = self.level(at.level)?;
        if layer >= self.layers {
            let last = self.layers - 1;
            return Err(Error::argument(format!("there is no layer {layer}: the last is {last}")));
        }
        let fits = |start, size, side| (start as usize).saturating_add(size) <= side as usize;
        if !fits(x, width, level.width) || !fits(y, height, level.height) {
            return Err(Error::argument(format!(
                "{width}x{height} elements at ({x}, {y}) do not fit in level {}, which has {}x{}",
                at.level, level.width, level.height
            )));
        }
        Ok(level)
    }
}

fn check_extent(width: u32, height: u32, options: &SurfaceOptions) -> Result<()> {
    let SurfaceOptions { layers, levels, pixels_per_element: (across, down), .. } = *options;
    if ![across, down].iter().all(|side| (1..=MAX_ELEMENT_SIDE).contains(side)) {
        return Err(Error::argument(format!(
            "an element has 1 to {MAX_ELEMENT_SIDE} pixels a side, not {across}x{down}"
        )));
    }
    let (columns, rows) = (width.div_ceil(across), height.div_ceil(down));
    for (name, count) in [("columns", columns), ("rows", rows), ("layers", layers)] {
        if count == 0 {
            return Err(Error::argument(format!("a surface cannot have 0 {name}")));
        }
        if count > MAX_EXTENT {
            return Err(Error::limit(format!("{count} {name} are past the limit of {MAX_EXTENT}")));
        }
    }
    let longest = width.max(height).max(4 * columns.max(rows)).ilog2() + 1;
    if !(1..=longest).contains(&levels) {
        return Err(Error::argument(format!(
            "a {width}x{height} surface has 1 to {longest} levels, not {levels}"
        )));
    }
    Ok(())
}
