//! The last step of scRGB: from 16-bit PQ codes to light.

use half::f16;

use crate::simd::Isa;
use crate::{PlaneMut, present};

/// Aligned room for two rows before the step and one after, since a picture's rows need not be.
#[derive(Default)]
pub(super) struct Rows {
    codes: [Vec<[u16; 4]>; 2],
    light: Vec<[f16; 4]>,
}

impl Rows {
    /// Where the codes for two rows of `row_len` bytes go.
    pub(super) fn codes(&mut self, row_len: usize) -> [&mut [u8]; 2] {
        let pixels = row_len / size_of::<[f16; 4]>();
        self.light.resize(pixels, [f16::ZERO; 4]);
        self.codes.each_mut().map(|row| {
            row.resize(pixels, [0; 4]);
            bytemuck::cast_slice_mut(row)
        })
    }

    pub(super) fn store_as_scrgb(&mut self, isa: Isa, mut rows: PlaneMut<'_, u8>) {
        for (y, codes) in self.codes.iter().enumerate().take(rows.height()) {
            present::pq_row_to_scrgb(isa, codes, &mut self.light);
            rows.row_mut(y).copy_from_slice(bytemuck::cast_slice(&self.light));
        }
    }
}
