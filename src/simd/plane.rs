//! Rows in memory, borrowed without the padding between them.
//!
//! A slice from the first row to the last would claim the padding too, and a C caller may keep
//! other data there, which other threads are using.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::{fmt, slice};

use crate::{Error, Result};

/// Where the rows lie. All of them are inside one buffer, and no two overlap.
#[derive(Clone, Copy, Debug, Default)]
struct Grid {
    width: usize,
    height: usize,
    stride: usize,
}

impl Grid {
    fn within(available: usize, width: usize, height: usize, stride: usize) -> Result<Self> {
        if stride < width {
            return Err(Error::argument(format!(
                "a stride of {stride} is less than a row of {width}"
            )));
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
        Ok(Self { width, height, stride })
    }

    #[inline(always)]
    fn row_start(self, y: usize) -> usize {
        assert!(y < self.height, "a row beyond the plane");
        y * self.stride
    }
}

/// A read-only view of `height` rows of `width` elements that start `stride` elements apart.
pub struct Plane<'a, T> {
    first: NonNull<T>,
    grid: Grid,
    rows: PhantomData<&'a [T]>,
}

/// The writable form of [`Plane`]. Kernels leave the padding between rows alone.
pub struct PlaneMut<'a, T> {
    first: NonNull<T>,
    grid: Grid,
    rows: PhantomData<&'a mut [T]>,
}

// SAFETY: a `Plane` stands for a `&[T]` to each row, and has the bounds of one.
unsafe impl<T: Sync> Send for Plane<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Plane<'_, T> {}
// SAFETY: a `PlaneMut` stands for a `&mut [T]` to each row, and has the bounds of one.
unsafe impl<T: Send> Send for PlaneMut<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for PlaneMut<'_, T> {}

impl<'a, T> Plane<'a, T> {
    /// Views rows that follow each other without padding.
    ///
    /// # Errors
    /// `data` is too short.
    pub fn packed(data: &'a [T], width: usize, height: usize) -> Result<Self> {
        Self::new(data, width, height, width)
    }

    /// Views `data`. The last row needs no padding.
    ///
    /// # Errors
    /// The stride is less than the width, or `data` is too short.
    pub fn new(data: &'a [T], width: usize, height: usize, stride: usize) -> Result<Self> {
        // SAFETY: the whole buffer is borrowed for `'a`.
        unsafe { Self::from_raw_parts(NonNull::from(data), width, height, stride) }
    }

    /// Like [`new`](Self::new), but borrows only the rows, so others may write between them.
    ///
    /// # Errors
    /// The stride is less than the width, or `data` is too short.
    ///
    /// # Safety
    /// `data` is aligned, and as much of it as the rows span lies in one allocation. The rows are
    /// initialised, and nothing writes to them during `'a`.
    pub unsafe fn from_raw_parts(
        data: NonNull<[T]>,
        width: usize,
        height: usize,
        stride: usize,
    ) -> Result<Self> {
        let grid = Grid::within(data.len(), width, height, stride)?;
        Ok(Self { first: data.cast(), grid, rows: PhantomData })
    }

    /// Elements in a row.
    pub fn width(&self) -> usize {
        self.grid.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.grid.height
    }

    #[inline(always)]
    pub(crate) fn row(&self, y: usize) -> &'a [T] {
        // SAFETY: `row_start` has checked that this is one of the rows borrowed for `'a`.
        unsafe {
            slice::from_raw_parts(self.first.add(self.grid.row_start(y)).as_ptr(), self.width())
        }
    }
}

impl<'a, T> PlaneMut<'a, T> {
    /// Views rows that follow each other without padding.
    ///
    /// # Errors
    /// `data` is too short.
    pub fn packed(data: &'a mut [T], width: usize, height: usize) -> Result<Self> {
        Self::new(data, width, height, width)
    }

    /// Views `data`. The last row needs no padding.
    ///
    /// # Errors
    /// The stride is less than the width, or `data` is too short.
    pub fn new(data: &'a mut [T], width: usize, height: usize, stride: usize) -> Result<Self> {
        // SAFETY: the whole buffer is borrowed exclusively for `'a`.
        unsafe { Self::from_raw_parts(NonNull::from(data), width, height, stride) }
    }

    /// Like [`new`](Self::new), but borrows only the rows, so others may use what lies between.
    ///
    /// # Errors
    /// The stride is less than the width, or `data` is too short.
    ///
    /// # Safety
    /// `data` is aligned, and as much of it as the rows span lies in one allocation. The rows are
    /// valid for reads and writes, and nothing else uses them during `'a`.
    pub unsafe fn from_raw_parts(
        data: NonNull<[T]>,
        width: usize,
        height: usize,
        stride: usize,
    ) -> Result<Self> {
        let grid = Grid::within(data.len(), width, height, stride)?;
        Ok(Self { first: data.cast(), grid, rows: PhantomData })
    }

    /// Elements in a row.
    pub fn width(&self) -> usize {
        self.grid.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.grid.height
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, y: usize) -> &mut [T] {
        // SAFETY: `row_start` has checked that this is one of the rows, which only `self` reaches.
        unsafe {
            slice::from_raw_parts_mut(self.first.add(self.grid.row_start(y)).as_ptr(), self.width())
        }
    }

    /// Splits off the first `rows` rows, or all if there are fewer, for another thread to fill.
    #[inline]
    pub(crate) fn take_rows(&mut self, rows: usize) -> Self {
        let rows = rows.min(self.height());
        let top = Self { grid: Grid { height: rows, ..self.grid }, ..*self };
        // The last row has no padding, so there may be no address after it to move on to.
        if rows < self.height() {
            // SAFETY: the row exists, so its start is inside the buffer.
            self.first = unsafe { self.first.add(rows * self.grid.stride) };
        }
        self.grid.height -= rows;
        top
    }
}

impl<T> Clone for Plane<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Plane<'_, T> {}

impl<T> Default for Plane<'_, T> {
    /// A plane without rows.
    fn default() -> Self {
        Self { first: NonNull::dangling(), grid: Grid::default(), rows: PhantomData }
    }
}

impl<T> Default for PlaneMut<'_, T> {
    /// A plane without rows.
    fn default() -> Self {
        Self { first: NonNull::dangling(), grid: Grid::default(), rows: PhantomData }
    }
}

impl<T> fmt::Debug for Plane<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Plane").field(&self.grid).finish()
    }
}

impl<T> fmt::Debug for PlaneMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PlaneMut").field(&self.grid).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planes_whose_rows_interleave_can_be_borrowed_at_once() {
        let mut data = [0_u8; 6];
        let first = NonNull::from(&mut data).cast::<u8>();
        // SAFETY: the rows of one plane are the padding of the other, and `data` outlives both.
        let [mut left, mut right] = [0, 1].map(|x| unsafe {
            let buffer = NonNull::slice_from_raw_parts(first.add(x), 5);
            PlaneMut::from_raw_parts(buffer, 1, 3, 2).unwrap()
        });
        for y in 0..3 {
            let (left, right) = (left.row_mut(y), right.row_mut(y));
            (left[0], right[0]) = (1, 2);
        }
        assert_eq!(data, [1, 2, 1, 2, 1, 2]);
    }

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
