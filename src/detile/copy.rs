//! Copying between a [`Surface`] and linear memory.

use super::chain::Level;
use super::fast::{self, Region, Strategy};
use super::parameters::check_length;
use super::surface::{Position, Surface};
use crate::simd::Engine;
use crate::{Error, Execution, Plane, PlaneMut, Result};

impl Surface {
    /// Copies one level of every layer to the start of `linear`, tightly packed, layer by layer.
    /// Of a volume, it copies the level's slices.
    ///
    /// # Errors
    /// There is no such level, `tiled` is shorter than [`Self::tiled_bytes`], or `linear` is
    /// shorter than [`Level::linear_bytes`].
    pub fn detile(
        &self,
        tiled: &[u8],
        level: u32,
        linear: &mut [u8],
        execution: Execution,
    ) -> Result<()> {
        let (row_bytes, rows, layers) = self.packed_shape(level, linear.len())?;
        let linear = PlaneMut::packed(linear, row_bytes, rows)?;
        self.detile_layers(
            tiled,
            Position { level, ..Position::default() },
            layers,
            linear,
            execution,
        )
    }

    /// The inverse of [`Self::detile`]. The other levels and the padding keep their bytes.
    ///
    /// # Errors
    /// Those of [`Self::detile`].
    pub fn tile(
        &self,
        linear: &[u8],
        level: u32,
        tiled: &mut [u8],
        execution: Execution,
    ) -> Result<()> {
        let (row_bytes, rows, layers) = self.packed_shape(level, linear.len())?;
        let linear = Plane::packed(linear, row_bytes, rows)?;
        self.tile_layers(
            linear,
            Position { level, ..Position::default() },
            layers,
            tiled,
            execution,
        )
    }

    /// Fills `linear`, whose width and stride count bytes, with the rectangle that starts at
    /// `corner`.
    ///
    /// # Errors
    /// `tiled` is shorter than [`Self::tiled_bytes`], a row of `linear` ends inside an element, or
    /// the rectangle does not lie in the surface.
    pub fn detile_rectangle(
        &self,
        tiled: &[u8],
        corner: Position,
        linear: PlaneMut<'_, u8>,
        execution: Execution,
    ) -> Result<()> {
        self.detile_layers(tiled, corner, 1, linear, execution)
    }

    /// The inverse of [`Self::detile_rectangle`]. All else in `tiled` keeps its bytes.
    ///
    /// # Errors
    /// Those of [`Self::detile_rectangle`].
    pub fn tile_rectangle(
        &self,
        linear: Plane<'_, u8>,
        corner: Position,
        tiled: &mut [u8],
        execution: Execution,
    ) -> Result<()> {
        self.tile_layers(linear, corner, 1, tiled, execution)
    }

    /// Copies the same rectangle out of `layers` layers, to one below the other in `linear`.
    fn detile_layers(
        &self,
        tiled: &[u8],
        corner: Position,
        layers: u32,
        mut linear: PlaneMut<'_, u8>,
        execution: Execution,
    ) -> Result<()> {
        let (row_bytes, rows) = (linear.width(), linear.height() / layers as usize);
        let level = self.check_copy(tiled.len(), corner, row_bytes, rows)?;
        match execution.engine()? {
            _ if row_bytes == 0 || rows == 0 => {}
            Engine::Reference(_) => {
                let size = self.equation.element_bytes as usize;
                for row in 0..linear.height() {
                    let addresses = self.addresses(&level, corner, row / rows, row % rows);
                    for (element, address) in linear.row_mut(row).chunks_mut(size).zip(addresses) {
                        element.copy_from_slice(&tiled[address..][..size]);
                    }
                }
            }
            Engine::Fast(isa) => {
                let strategy = Strategy::new(isa, row_bytes * linear.height(), execution);
                let region = self.region(&level, corner, row_bytes, rows, layers);
                let (tiled, key) = (&tiled[level.offset..], |z| self.layer_key(z as u32) as usize);
                match &self.swizzle {
                    Some(swizzle) => {
                        fast::detile(&swizzle.window(region, key), tiled, linear, strategy)
                    }
                    None => fast::remove_padding(&region, tiled, linear, strategy),
                }
            }
        }
        Ok(())
    }

    fn tile_layers(
        &self,
        linear: Plane<'_, u8>,
        corner: Position,
        layers: u32,
        tiled: &mut [u8],
        execution: Execution,
    ) -> Result<()> {
        let (row_bytes, rows) = (linear.width(), linear.height() / layers as usize);
        let level = self.check_copy(tiled.len(), corner, row_bytes, rows)?;
        match execution.engine()? {
            _ if row_bytes == 0 || rows == 0 => {}
            Engine::Reference(_) => {
                let size = self.equation.element_bytes as usize;
                for row in 0..linear.height() {
                    let addresses = self.addresses(&level, corner, row / rows, row % rows);
                    for (element, address) in linear.row(row).chunks(size).zip(addresses) {
                        tiled[address..][..size].copy_from_slice(element);
                    }
                }
            }
            Engine::Fast(isa) => {
                let strategy = Strategy::new(isa, row_bytes * linear.height(), execution);
                let region = self.region(&level, corner, row_bytes, rows, layers);
                let (tiled, key) =
                    (&mut tiled[level.offset..], |z| self.layer_key(z as u32) as usize);
                match &self.swizzle {
                    Some(swizzle) => {
                        fast::tile(&swizzle.window(region, key), linear, tiled, strategy)
                    }
                    None => fast::add_padding(&region, linear, tiled, strategy),
                }
            }
        }
        Ok(())
    }

    /// The addresses along the row that lies this many layers and rows past `corner`.
    fn addresses(
        &self,
        level: &Level,
        corner: Position,
        layers: usize,
        rows: usize,
    ) -> impl Iterator<Item = usize> {
        let (layer, y) = (corner.layer + layers as u32, corner.y + rows as u32);
        (corner.x..level.width).map(move |x| self.locate(level, layer, x, y))
    }

    fn region(
        &self,
        level: &Level,
        corner: Position,
        row_bytes: usize,
        rows: usize,
        layers: u32,
    ) -> Region {
        let (tail_x, tail_y) = level.tail.unwrap_or_default();
        let left = ((tail_x + corner.x) * self.equation.element_bytes) as usize;
        let (top, front) = ((tail_y + corner.y) as usize, corner.layer as usize);
        Region {
            bytes: left..left + row_bytes,
            rows: top..top + rows,
            layers: front..front + layers as usize,
            pitch: level.blocks_per_row as usize * self.equation.block_bytes as usize,
            slab_bytes: self.slice_bytes(),
        }
    }

    /// The bytes in a row of a level, its rows in all layers together, and those layers.
    fn packed_shape(&self, level: u32, linear_bytes: usize) -> Result<(usize, usize, u32)> {
        let level = self.level(level)?;
        check_length("linear", linear_bytes, level.linear_bytes as u128)?;
        let row_bytes = (level.width * self.equation.element_bytes) as usize;
        Ok((row_bytes, level.linear_bytes / row_bytes, self.layers(&level)))
    }

    fn check_copy(
        &self,
        tiled_bytes: usize,
        corner: Position,
        row_bytes: usize,
        rows: usize,
    ) -> Result<Level> {
        check_length("tiled", tiled_bytes, self.tiled_bytes() as u128)?;
        let size = self.equation.element_bytes as usize;
        if !row_bytes.is_multiple_of(size) {
            return Err(Error::argument(format!(
                "a row of {row_bytes} bytes is not a whole number of {size}-byte elements"
            )));
        }
        self.check_rectangle(corner, row_bytes / size, rows)
    }
}
