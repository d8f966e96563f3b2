//! The linear mode, whose rows differ from packed ones only in their padding.

use super::work::{Region, STRIPE_ROWS, Strategy, cut, stripes};
use crate::simd::{Kernel, LineWriter, Simd};
use crate::{Plane, PlaneMut};

const INSIDE: &str = "the region lies inside the surface";

/// Copies `region` of the level that starts `padded` to layers that lie one below the other.
pub(in crate::detile) fn remove_padding(
    region: &Region,
    padded: &[u8],
    linear: PlaneMut<'_, u8>,
    strategy: Strategy,
) {
    strategy.for_each(stripes(linear, region, STRIPE_ROWS), |(layer, rows, to)| {
        let start = layer * region.slab_bytes + rows.start * region.pitch + region.bytes.start;
        let from =
            Plane::new(&padded[start..], to.width(), to.height(), region.pitch).expect(INSIDE);
        strategy.isa.run(CopyRows { from, first_row: 0, to, streaming: strategy.streaming });
    });
}

/// The inverse of [`remove_padding`].
pub(in crate::detile) fn add_padding(
    region: &Region,
    linear: Plane<'_, u8>,
    padded: &mut [u8],
    strategy: Strategy,
) {
    let layers = padded.chunks_mut(region.slab_bytes).skip(region.layers.start);
    let stripes = layers.take(region.layers.len()).enumerate().flat_map(|(index, layer)| {
        let padded =
            layer[region.rows.start * region.pitch..].chunks_mut(STRIPE_ROWS * region.pitch);
        let first_row = index * region.rows.len();
        let rows = cut(0..region.rows.len(), STRIPE_ROWS);
        rows.map(move |rows| first_row + rows.start..first_row + rows.end).zip(padded)
    });
    strategy.for_each(stripes, |(rows, padded)| {
        let padded = &mut padded[region.bytes.start..];
        let to = PlaneMut::new(padded, linear.width(), rows.len(), region.pitch).expect(INSIDE);
        strategy.isa.run(CopyRows {
            from: linear,
            first_row: rows.start,
            to,
            streaming: strategy.streaming,
        });
    });
}

/// Fills `to` with the rows of `from` that start at `first_row`.
struct CopyRows<'a> {
    from: Plane<'a, u8>,
    first_row: usize,
    to: PlaneMut<'a, u8>,
    streaming: bool,
}

impl Kernel for CopyRows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let rows = self.to.height();
        let mut writer = LineWriter::new(simd, vec![self.to], self.streaming);
        for y in 0..rows {
            writer.prefetch_start((0, y + 4));
            writer.write((0, y), 0, self.from.row(self.first_row + y));
        }
    }
}
