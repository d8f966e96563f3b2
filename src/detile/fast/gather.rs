//! Detiling by cells.
//!
//! A row of blocks is read a panel at a time, from top to bottom, while the next panel is
//! prefetched in address order: memory sees one sequential reader, and the jumps hit the cache.
//! Each four rows pass through a small stage, from which they leave as whole cache lines whatever
//! the output's alignment.

use std::ops::Range;

use super::weave::{CELL_BYTES, CELL_ROWS, Vector, Weave, specialise};
use super::{LINE, PANEL, Strategy, Window, bands, cut};
use crate::PlaneMut;
use crate::simd::{Kernel, Simd};

/// Copies `window` out of each layer. `layer` gives a layer's first block and on, and its key.
/// In `linear`, the layers lie one below the other.
pub(in crate::detile) fn detile<'a>(
    window: &Window<'_>,
    layer: impl Fn(usize) -> (&'a [u8], usize) + Sync,
    linear: PlaneMut<'_, u8>,
    strategy: Strategy,
) {
    let bands = bands(linear, window.rows.clone(), window.band_rows());
    strategy.for_each(bands, |(index, rows, linear)| {
        let (tiled, key) = layer(index);
        strategy.isa.run(Band { window, tiled, key, rows, linear, streaming: strategy.streaming });
    });
}

/// Four rows of a panel, and of the line before it.
#[repr(align(64))]
struct Stage([[Vector; (LINE + PANEL) / CELL_BYTES]; CELL_ROWS]);

struct Band<'a> {
    window: &'a Window<'a>,
    tiled: &'a [u8],
    key: usize,
    rows: Range<usize>,
    linear: PlaneMut<'a, u8>,
    streaming: bool,
}

impl Kernel for Band<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { window, tiled, key, rows: band, linear, streaming } = self;
        let Range { start: left, end: right } = window.bytes;
        let (linear, stride) = linear.into_parts();
        let mut sink = simd.sink(linear, streaming);
        let mut stage = Stage([[[0; CELL_BYTES]; _]; _]);

        for rows in cut(band.clone(), window.swizzle.block.rows) {
            let blocks = &tiled[rows.start / window.swizzle.block.rows * window.pitch..];
            for panel in cut(left..right, PANEL) {
                let ahead = next_panel(window, blocks, &panel, &rows).as_chunks().0;
                // A cell is as large as a line, so this keeps pace.
                let mut ahead = ahead.chunks(PANEL / CELL_BYTES);
                let staged = panel.start.saturating_sub(LINE).max(left)..panel.end;
                let columns = window.columns(&staged);
                let stage_start = staged.start / CELL_BYTES * CELL_BYTES;

                for cell_rows in cut(rows.clone(), CELL_ROWS) {
                    simd.outlined(Fill {
                        weave: window.swizzle.weave,
                        blocks: blocks.as_chunks().0,
                        columns,
                        terms: window.row_terms(cell_rows.start, key),
                        ahead: ahead.next().unwrap_or_default(),
                        stage: &mut stage,
                    });
                    for y in cell_rows {
                        // Panels meet where a line of the output starts.
                        let row_start = (y - band.start) * stride;
                        let seam = |x: usize| match x {
                            _ if x == right => right - left,
                            _ => (x - left).saturating_sub(sink.phase(row_start + x - left)),
                        };
                        let (start, end) = (seam(panel.start), seam(panel.end));
                        let row = stage.0[y % CELL_ROWS].as_flattened();
                        let from = &row[left + start - stage_start..][..end - start];
                        sink.write(row_start + start, from);
                    }
                }
            }
        }
    }
}

/// Unweaves a row of cells. As a kernel of its own, its loop has all the registers.
struct Fill<'a> {
    weave: Weave,
    blocks: &'a [Vector],
    columns: &'a [usize],
    terms: [usize; 4],
    /// Lines to prefetch, one for each cell.
    ahead: &'a [[u8; LINE]],
    stage: &'a mut Stage,
}

impl Kernel for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { weave, blocks, columns, terms, ahead, stage: Stage([a, b, c, d]) } = self;
        let columns = &columns[..columns.len().min(a.len())];
        specialise!(weave, weave => for (i, &column) in columns.iter().enumerate() {
            if let Some(line) = ahead.get(i) {
                simd.prefetch(&line[0]);
            }
            let rows = [&mut a[i], &mut b[i], &mut c[i], &mut d[i]];
            weave.split(simd, simd.flipped(blocks, column, terms), rows);
        });
    }
}

/// The part of `blocks` that is read after `panel`, unless too little of it is wanted.
fn next_panel<'a>(
    window: &Window<'_>,
    blocks: &'a [u8],
    panel: &Range<usize>,
    rows: &Range<usize>,
) -> &'a [u8] {
    let Range { start: left, end: right } = window.bytes;
    let (skipped, bytes) = match panel.end {
        _ if rows.len() * 4 < window.swizzle.block.rows => return &[],
        end if end < right => (0, end..right.min(end + PANEL)),
        _ if rows.end < window.rows.end => (window.pitch, left..right.min(left + PANEL)),
        _ => return &[],
    };
    &blocks[skipped..][window.blocks(&bytes)]
}
