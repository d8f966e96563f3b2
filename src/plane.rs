//! Checked views of two-dimensional data whose rows may be padded.

use crate::{Error, Result};

/// A read-only view of `height` rows of `width` elements that start `stride` elements apart.
#[derive(Debug)]
pub struct Plane<'a, T> {
    data: &'a [T],
    width: usize,
    height: usize,
    stride: usize,
}

/// The writable form of [`Plane`]. Kernels leave the padding between rows alone.
#[derive(Debug)]
pub struct PlaneMut<'a, T> {
    data: &'a mut [T],
    width: usize,
    height: usize,
    stride: usize,
}

/// The elements from the first row's start to the last row's end, if `available` holds them.
fn span(available: usize, width: usize, height: usize, stride: usize) -> Result<usize> {
    if stride < width {
        return Err(Error::argument(format!("a stride of {stride} is less than a row of {width}")));
    }
    let needed = match height {
        0 => 0,
        _ => (height as u128 - 1) * stride as u128 + width as u128,
    };
    if needed > available as u128 {
        return Err(Error::argument(format!(
            "{height} rows of {width} at a stride of {stride} need a buffer of {needed}, \
             but it holds {available}"
        )));
    }
    Ok(needed as usize)
}

impl<T> Clone for Plane<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Plane<'_, T> {}

impl<T> Default for PlaneMut<'_, T> {
    /// A plane without rows.
    fn default() -> Self {
        Self { data: &mut [], width: 0, height: 0, stride: 0 }
    }
}

impl<'a, T> Plane<'a, T> {
    /// Views `data`. The last row needs no padding.
    ///
    /// # Errors
    /// The stride is less than the width, or `data` is too short.
    pub fn new(data: &'a [T], width: usize, height: usize, stride: usize) -> Result<Self> {
        let len = span(data.len(), width, height, stride)?;
        Ok(Self { data: &data[..len], width, height, stride })
    }

    /// Views rows that follow each other without padding.
    ///
    /// # Errors
    /// `data` is too short.
    pub fn packed(data: &'a [T], width: usize, height: usize) -> Result<Self> {
        Self::new(data, width, height, width)
    }

    /// Elements in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn row(&self, y: usize) -> &'a [T] {
        &self.data[y * self.stride..][..self.width]
    }
}

impl<'a, T> PlaneMut<'a, T> {
    /// Views `data`. The last row needs no padding.
    ///
    /// # Errors
    /// The stride is less than the width, or `data` is too short.
    pub fn new(data: &'a mut [T], width: usize, height: usize, stride: usize) -> Result<Self> {
        let len = span(data.len(), width, height, stride)?;
        Ok(Self { data: &mut data[..len], width, height, stride })
    }

    /// Views rows that follow each other without padding.
    ///
    /// # Errors
    /// `data` is too short.
    pub fn packed(data: &'a mut [T], width: usize, height: usize) -> Result<Self> {
        Self::new(data, width, height, width)
    }

    /// Elements in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.data[y * self.stride..][..self.width]
    }

    /// The elements from the first row's start to the last row's end, and the stride.
    pub(crate) fn into_parts(self) -> (&'a mut [T], usize) {
        (self.data, self.stride)
    }

    /// Splits off the first `rows` rows, or all if there are fewer, for another thread to fill.
    pub(crate) fn take_rows(&mut self, rows: usize) -> Self {
        let rows = rows.min(self.height);
        let data = std::mem::take(&mut self.data);
        let (top, rest) = data.split_at_mut(rows.saturating_mul(self.stride).min(data.len()));
        self.data = rest;
        self.height -= rows;
        Self { data: top, height: rows, ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_row_needs_no_padding() {
        let data = [1, 2, 0, 3, 4];
        assert_eq!(Plane::new(&data, 2, 2, 3).unwrap().row(1), [3, 4]);
        assert!(Plane::new(&data[..4], 2, 2, 3).is_err());
    }

    #[test]
    fn sizes_that_do_not_fit_are_errors() {
        assert!(Plane::new(&[0; 8], 3, 2, 2).is_err());
        assert!(Plane::new(&[0; 8], 1, usize::MAX, usize::MAX).is_err());
    }

    #[test]
    fn taken_rows_partition_the_plane() {
        let mut data = [0; 8];
        let mut rest = PlaneMut::new(&mut data, 2, 3, 3).unwrap();
        rest.take_rows(1).row_mut(0).fill(1);
        rest.take_rows(9).row_mut(1).fill(2);
        assert_eq!(rest.height(), 0);
        assert_eq!(data, [1, 1, 0, 0, 0, 0, 2, 2]);
    }
}
