//! Bilinear filtering on a regular grid, where columns and rows share their taps.

use super::colour::Colour;
use super::format;
use crate::present::pixel::Pixels;
use crate::simd::{Isa, Kernel, LANES, Simd};

/// The two source pixels that a target pixel lies between, on one axis.
#[derive(Clone, Copy, Default)]
struct Span {
    ends: [u32; 2],
    weights: [f32; 2],
}

impl Span {
    fn new(pixel: usize, from: usize, to: usize) -> Self {
        let x = ((pixel as f64 + 0.5) * from as f64 / to as f64) as f32 - 0.5;
        let floor = x.floor();
        let ends = [floor, floor + 1.0].map(|end| (end as u32).min(from as u32 - 1));
        Self { ends, weights: [1.0 - (x - floor), x - floor] }
    }
}

pub(super) struct Resizer {
    isa: Isa,
    heights: [usize; 2],
    columns: Vec<Span>,
    /// The source rows above and below the current target row, as f32, each with its index.
    rows: [(Option<u32>, Vec<Colour>); 2],
    row_weights: [f32; 2],
}

impl Resizer {
    pub(super) fn new(isa: Isa, from: [usize; 2], to: [usize; 2]) -> Self {
        let columns = (0..to[0].next_multiple_of(2)).map(|x| Span::new(x, from[0], to[0]));
        Self {
            isa,
            heights: [from[1], to[1]],
            columns: columns.collect(),
            rows: std::array::from_fn(|_| (None, vec![[0.0; 4]; from[0]])),
            row_weights: [0.0; 2],
        }
    }

    /// Moves to target row `y`, converting only the source rows that are new.
    pub(super) fn seek<'a>(&mut self, y: usize, source_row: impl Fn(usize) -> Pixels<'a>) {
        let Span { ends, weights } = Span::new(y, self.heights[0], self.heights[1]);
        if self.rows[1].0 == Some(ends[0]) {
            self.rows.swap(0, 1);
        }
        for ((held, colours), wanted) in self.rows.iter_mut().zip(ends) {
            if held.replace(wanted) != Some(wanted) {
                format::load(self.isa, source_row(wanted as usize), colours);
            }
        }
        self.row_weights = weights;
    }

    /// Fills `pairs` with the current row from the even column `left` on.
    pub(super) fn filter(&self, left: usize, pairs: &mut [[f32; LANES]]) {
        self.isa.run(Filter { resizer: self, left, pairs });
    }
}

struct Filter<'a> {
    resizer: &'a Resizer,
    left: usize,
    pairs: &'a mut [[f32; LANES]],
}

impl Kernel for Filter<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Resizer { columns, rows, row_weights, .. } = self.resizer;
        let (rows, row_weights) = ([&rows[0].1[..], &rows[1].1[..]], *row_weights);
        let zero = s.splat(0.0);
        for (pair, [a, b]) in self.pairs.iter_mut().zip(columns[self.left..].as_chunks().0) {
            let mut sum = zero;
            for tap in 0..4 {
                let (row, side) = (rows[tap / 2], tap % 2);
                let across = s.load_texels(&[a.weights[side]; 4], &[b.weights[side]; 4]);
                let weight = across * s.splat(row_weights[tap / 2]);
                let texels =
                    s.load_texels(&row[a.ends[side] as usize], &row[b.ends[side] as usize]);
                sum = sum + s.with_bits(s.less(zero, weight) & s.to_bits(texels * weight));
            }
            *pair = s.to_array(sum);
        }
    }
}
