//! The linear mode, whose rows differ from packed ones only in their padding.

use super::{Region, STRIPE_ROWS, Strategy, cut, stripes};
use crate::{Plane, PlaneMut};

/// Copies `region` of the level that starts `padded` to layers that lie one below the other.
pub(in crate::detile) fn remove_padding(
    region: &Region,
    padded: &[u8],
    linear: PlaneMut<'_, u8>,
    strategy: Strategy,
) {
    strategy.for_each(stripes(linear, region, STRIPE_ROWS), |(layer, rows, mut linear)| {
        for (index, y) in rows.enumerate() {
            let row = &padded[layer * region.slab_bytes + y * region.pitch..];
            linear.row_mut(index).copy_from_slice(&row[region.bytes.clone()]);
        }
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
        for (y, row) in rows.zip(padded.chunks_mut(region.pitch)) {
            row[region.bytes.clone()].copy_from_slice(linear.row(y));
        }
    });
}
