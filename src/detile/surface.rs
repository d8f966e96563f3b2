//! The description of a surface, and the addresses that follow from it.

use super::chain::{Chain, Level};
use super::equation::{Axis, Equation};
use super::fast::Swizzle;
use super::mode::Mode;
use super::options::SurfaceOptions;
use super::parameters::{Parameters, Tables};
use crate::{Error, Result};

/// One element of a [`Surface`]. The default is the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// The mip level.
    pub level: u32,
    /// The layer, counted from the first in the tiled data. In a volume, the slice of that level.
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

/// A single-sample 2D surface, array or volume, laid out as AMD's addrlib does it.
///
/// Wherever a call takes or gives layers, those of a volume are the slices of the level in question.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Surface {
    pub(super) equation: Equation,
    /// The equation in the fast path's form. The linear mode needs none.
    pub(super) swizzle: Option<Swizzle>,
    layers: u32,
    first_layer: u32,
    /// What the pipeBankXor flips in every byte offset.
    key: u32,
    chain: Chain,
}

impl Surface {
    /// Describes a surface whose level 0 has `width` by `height` pixels. Those are its elements
    /// too, unless [`SurfaceOptions::pixels_per_element`] says otherwise.
    ///
    /// # Errors
    /// An element is not 1, 2, 4, 8 or 16 bytes, or the mode has no such elements or no volumes;
    /// a size or count is zero; the chain is too long; the options do not go with each other or with
    /// the mode. The limit is 65,536 elements a side, and as many layers or slices.
    pub fn new(
        mode: Mode,
        bytes_per_element: u32,
        width: u32,
        height: u32,
        options: SurfaceOptions,
    ) -> Result<Self> {
        let volume = options.depth.is_some();
        let equation = Equation::find(options.config, mode, bytes_per_element, volume)?;
        options.check(mode, bytes_per_element, width, height)?;
        let chain = Chain::lay_out(&equation, mode, (width, height), &options)
            .ok_or_else(|| Error::limit("the surface is larger than this machine can address"))?;
        let mask = if mode.takes_pipe_bank_xor() { options.config.pipe_bank_xor_mask() } else { 0 };
        let key = ((options.pipe_bank_xor & mask) << 8) % equation.block_bytes;
        let SurfaceOptions { layers, first_layer, .. } = options;
        let swizzle = (mode != Mode::LINEAR).then(|| {
            Swizzle::of_equation(&equation).expect("GFX10 keeps every quad in four vectors")
        });
        Ok(Self { equation, swizzle, layers, first_layer, key, chain })
    }

    /// The size of the tiled data: every level of every layer, with its padding.
    pub fn tiled_bytes(&self) -> usize {
        self.chain.slab_bytes * self.chain.slabs as usize
    }

    /// The size of one tiled layer, with all its levels. In a volume, that of a *slab*:
    /// [`Self::block_depth`] slices of every level.
    pub fn slice_bytes(&self) -> usize {
        self.chain.slab_bytes
    }

    /// The columns and rows of elements that a block covers.
    pub fn block_size(&self) -> (u32, u32) {
        self.equation.block_size()
    }

    /// The slices that a block covers: 1, except in the volumes of modes 5, 9, 17, 21, 25 and 26.
    pub fn block_depth(&self) -> u32 {
        self.equation.block_depth()
    }

    /// The size and place of a mip level.
    ///
    /// # Errors
    /// There is no such level.
    pub fn level(&self, level: u32) -> Result<Level> {
        self.chain.levels.get(level as usize).copied().ok_or_else(|| {
            let last = self.chain.levels.len() - 1;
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
    /// Outside the `_X` modes, and if [`Self::block_depth`] is 1, a dispatch of several layers from
    /// this one on is right too.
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
        let slice_elements = self.slice_bytes() / element_bytes as usize;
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

    /// The first byte of a level's first block, in the slab that holds `layer`.
    pub(super) fn start(&self, level: &Level, layer: u32) -> usize {
        (layer / self.block_depth()) as usize * self.slice_bytes() + level.offset
    }

    /// What is flipped in every byte offset of a layer.
    pub(super) fn layer_key(&self, layer: u32) -> u32 {
        self.equation.z.term(self.first_layer.wrapping_add(layer)) ^ self.key
    }

    /// The layers of an array, or the slices that a volume has at this level.
    pub(super) fn layers(&self, level: &Level) -> u32 {
        self.layers * level.depth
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
        if layer >= self.layers(&level) {
            let last = self.layers(&level) - 1;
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
