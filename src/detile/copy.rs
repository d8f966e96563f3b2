//! Copying between a [`Surface`] and linear memory.

use super::{Level, Position, Surface, check_length};
use crate::{Error, Execution, Plane, PlaneMut, Result};

impl Surface {
    /// Copies one level of every layer to the start of `linear`, tightly packed, layer by layer.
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
        let size = self.level(level)?;
        check_length("linear", linear.len(), size.linear_bytes as u128)?;
        let (row_bytes, rows) = self.packed_shape(&size);
        for (layer, linear) in (0..self.layers).zip(linear.chunks_mut(row_bytes * rows)) {
            let linear = PlaneMut::packed(linear, row_bytes, rows)?;
            self.detile_rectangle(tiled, Position { level, layer, x: 0, y: 0 }, linear, execution)?;
        }
        Ok(())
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
        let size = self.level(level)?;
        check_length("linear", linear.len(), size.linear_bytes as u128)?;
        let (row_bytes, rows) = self.packed_shape(&size);
        for (layer, linear) in (0..self.layers).zip(linear.chunks(row_bytes * rows)) {
            let linear = Plane::packed(linear, row_bytes, rows)?;
            self.tile_rectangle(linear, Position { level, layer, x: 0, y: 0 }, tiled, execution)?;
        }
        Ok(())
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
        mut linear: PlaneMut<'_, u8>,
        execution: Execution,
    ) -> Result<()> {
        execution.engine()?;
        let level = self.check_copy(tiled.len(), corner, linear.width(), linear.height())?;
        let size = self.equation.element_bytes as usize;
        for (y, row) in (corner.y..).zip(0..linear.height()) {
            for (x, element) in (corner.x..).zip(linear.row_mut(row).chunks_mut(size)) {
                element.copy_from_slice(&tiled[self.locate(&level, corner.layer, x, y)..][..size]);
            }
        }
        Ok(())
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
        execution.engine()?;
        let level = self.check_copy(tiled.len(), corner, linear.width(), linear.height())?;
        let size = self.equation.element_bytes as usize;
        for (y, row) in (corner.y..).zip(0..linear.height()) {
            for (x, element) in (corner.x..).zip(linear.row(row).chunks(size)) {
                tiled[self.locate(&level, corner.layer, x, y)..][..size].copy_from_slice(element);
            }
        }
        Ok(())
    }

    fn packed_shape(&self, level: &Level) -> (usize, usize) {
        ((level.width * self.equation.element_bytes) as usize, level.height as usize)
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
