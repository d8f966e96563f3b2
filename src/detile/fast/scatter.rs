//! Tiling by cells.
//!
//! Blocks that are overwritten whole are woven in a stage, and streamed out in address order. The
//! others are changed in place.

use std::ops::Range;

use super::weave::{CELL_BYTES, CELL_ROWS, Vector, Weave, specialise};
use super::{LINE, PANEL, Strategy, Window, cut};
use crate::Plane;
use crate::simd::{Kernel, Simd};

/// The largest block.
const STAGE_BYTES: usize = 1 << 16;

/// Copies into `window` of each layer, which is its first block and on, and its key. In `linear`,
/// the layers lie one below the other.
pub(in crate::detile) fn tile<'a>(
    window: &Window<'_>,
    linear: Plane<'_, u8>,
    layers: impl Iterator<Item = (&'a mut [u8], usize)> + Send,
    strategy: Strategy,
) {
    let band_rows = window.band_rows();
    let band_bytes = band_rows / window.swizzle.block.rows * window.pitch;
    let bands = layers.enumerate().flat_map(|(layer, (tiled, key))| {
        let tiled = tiled.chunks_mut(band_bytes).skip(window.rows.start / band_rows);
        let source = Source { window, linear, first_row: layer * window.rows.len(), key };
        let streaming = strategy.streaming;
        let bands = cut(window.rows.clone(), band_rows).zip(tiled);
        bands.map(move |(rows, tiled)| Band { source, rows, tiled, streaming })
    });
    strategy.for_each(bands, |band| strategy.isa.run(band));
}

struct Band<'a> {
    source: Source<'a>,
    rows: Range<usize>,
    tiled: &'a mut [u8],
    streaming: bool,
}

impl Kernel for Band<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { source, rows: band, tiled, streaming } = self;
        let (window, block) = (source.window, source.window.swizzle.block);
        let panel_bytes = PANEL.min(STAGE_BYTES / block.rows);
        let mut stage = vec![0; if streaming { panel_bytes * block.rows + LINE } else { 0 }];
        let aligned = stage.as_ptr().addr().wrapping_neg() % LINE;

        let skipped = band.start % window.band_rows() / block.rows;
        for (rows, blocks) in
            cut(band, block.rows).zip(tiled.chunks_mut(window.pitch).skip(skipped))
        {
            for panel in cut(window.bytes.clone(), panel_bytes) {
                let blocks = &mut blocks[window.blocks(&panel)];
                let staged = streaming && panel.len() * rows.len() == blocks.len();
                let target =
                    if staged { &mut stage[aligned..][..blocks.len()] } else { &mut *blocks };
                specialise!(window.swizzle.weave, weave => {
                    source.weave_panel(simd, weave, &panel, &rows, target.as_chunks_mut().0)
                });
                if staged {
                    let woven = &stage[aligned..][..blocks.len()];
                    simd.sink(blocks, true).write(0, woven);
                }
            }
        }
    }
}

/// One layer of the linear data.
#[derive(Clone, Copy)]
struct Source<'a> {
    window: &'a Window<'a>,
    linear: Plane<'a, u8>,
    first_row: usize,
    key: usize,
}

impl Source<'_> {
    /// The rest of the window's row `y`, from byte `x` on.
    #[inline(always)]
    fn row(&self, x: usize, y: usize) -> &[u8] {
        &self.linear.row(self.first_row + y - self.window.rows.start)[x - self.window.bytes.start..]
    }

    /// Writes these bytes of these rows to `blocks`, which are the blocks that they touch.
    #[inline(always)]
    fn weave_panel<S: Simd>(
        &self,
        simd: S,
        weave: Weave,
        panel: &Range<usize>,
        rows: &Range<usize>,
        blocks: &mut [Vector],
    ) {
        let origin = self.window.blocks(panel).start / CELL_BYTES;
        let whole_start = panel.start.next_multiple_of(CELL_BYTES).min(panel.end);
        let whole_end = (panel.end / CELL_BYTES * CELL_BYTES).max(whole_start);

        for rows in cut(rows.clone(), CELL_ROWS) {
            let [t0, t1, t2, t3] = self.window.row_terms(rows.start, self.key);
            let whole = whole_start..if rows.len() == CELL_ROWS { whole_end } else { whole_start };
            if !whole.is_empty() {
                let columns = self.window.columns(&whole);
                let cells =
                    |y| &self.row(whole.start, rows.start + y).as_chunks().0[..columns.len()];
                let ahead = [0, 1, 2, 3].map(|y| self.row(panel.end, rows.start + y));
                let [a, b, c, d] = [cells(0), cells(1), cells(2), cells(3)];
                for (i, column) in columns.iter().enumerate() {
                    // A cell is as large as a line, so each prefetches one of the next panel.
                    if let Some(byte) = ahead[i % CELL_ROWS].get(i / CELL_ROWS * LINE) {
                        simd.prefetch(byte);
                    }
                    let x = column - origin;
                    let places = [x ^ t0, x ^ t1, x ^ t2, x ^ t3];
                    weave.join(simd, [&a[i], &b[i], &c[i], &d[i]], blocks, places);
                }
            }

            // A cell that the edge crosses keeps its other bytes.
            let edges = [panel.start..whole.start, whole.end..panel.end];
            for bytes in
                edges.into_iter().filter(|e| !e.is_empty()).flat_map(|e| cut(e, CELL_BYTES))
            {
                let x = self.window.columns(&bytes)[0] - origin;
                let places = [x ^ t0, x ^ t1, x ^ t2, x ^ t3];
                let mut cell = [[0; CELL_BYTES]; CELL_ROWS];
                weave.split(simd, places.map(|place| &blocks[place]), cell.each_mut());
                for y in rows.clone() {
                    cell[y % CELL_ROWS][bytes.start % CELL_BYTES..][..bytes.len()]
                        .copy_from_slice(&self.row(bytes.start, y)[..bytes.len()]);
                }
                weave.join(simd, cell.each_ref(), blocks, places);
            }
        }
    }
}
