//! Checked views of two-dimensional data whose rows may be padded.

pub use crate::simd::strided::{Plane, PlaneMut};

use crate::Result;

impl<'a, T> Plane<'a, T> {
    /// Views rows that follow each other without padding.
    ///
    /// # Errors
    /// `data` is too short.
    pub fn packed(data: &'a [T], width: usize, height: usize) -> Result<Self> {
        Self::new(data, width, height, width)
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
