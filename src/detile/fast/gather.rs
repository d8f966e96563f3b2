//! Detiling by quads.
//!
//! A row of blocks is read a panel at a time, while the next panel is prefetched in address order:
//! memory sees one sequential reader, and the jumps hit the cache. Each row of quads passes through
//! a small stage, from which it leaves as whole cache lines whatever the output's alignment.

use std::ops::Range;

use super::swizzle::Window;
use super::weave::{QUAD_BYTES, QUAD_ROWS, Vector, Weave, specialise};
use super::{LINE, PANEL, Strategy, cut};
use crate::PlaneMut;
use crate::simd::{Kernel, LineWriter, Simd};

/// Copies `window` out of the level that starts `tiled`, to layers that lie one below the other.
pub(in crate::detile) fn detile(
    window: &Window<'_>,
    tiled: &[u8],
    mut linear: PlaneMut<'_, u8>,
    strategy: Strategy,
) {
    let (region, streaming) = (&window.region, strategy.streaming);
    let stripes = cut(region.layers.clone(), window.swizzle.block.layers).flat_map(|layers| {
        let mut planes: Vec<_> =
            layers.clone().map(|_| linear.take_rows(region.rows.len())).collect();
        cut(region.rows.clone(), window.stripe_rows()).map(move |rows| {
            let linear = planes.iter_mut().map(|plane| plane.take_rows(rows.len())).collect();
            Gather { window, tiled, layers: layers.clone(), rows, linear, streaming }
        })
    });
    strategy.for_each(stripes, |stripe| strategy.isa.run(stripe));
}

/// A row of quads as four plain rows: those of a panel, and of the cache line before it.
#[repr(align(64))]
struct Stage([[Vector; (LINE + PANEL) / QUAD_BYTES]; QUAD_ROWS]);

/// Detiles one stripe.
struct Gather<'a> {
    window: &'a Window<'a>,
    tiled: &'a [u8],
    layers: Range<usize>,
    rows: Range<usize>,
    /// The stripe's rows in each of its layers.
    linear: Vec<PlaneMut<'a, u8>>,
    streaming: bool,
}

impl Kernel for Gather<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { window, tiled, layers, rows: stripe, linear, streaming } = self;
        let (region, block) = (&window.region, window.swizzle.block);
        let Range { start: left, end: right } = region.bytes;
        let (quad_rows, quad_layers) = block.quad_shape();
        let mut writers: Vec<_> =
            linear.into_iter().map(|rows| LineWriter::new(simd, rows, streaming)).collect();
        let mut stage = Stage([[[0; QUAD_BYTES]; _]; _]);

        for rows in cut(stripe.clone(), block.rows) {
            let blocks = &tiled[window.row_of_blocks(rows.start, layers.start)..];
            for panel in cut(left..right, window.panel_bytes()) {
                // Each row of quads prefetches an equal share of the next panel.
                let ahead = next_panel(window, tiled, &panel, &rows, &layers).as_chunks().0;
                let shares = rows.len().div_ceil(quad_rows) * layers.len().div_ceil(quad_layers);
                let mut ahead = ahead.chunks(ahead.len().div_ceil(shares).max(1));
                let staged = panel.start.saturating_sub(LINE).max(left)..panel.end;
                let columns = window.columns(&staged);
                let stage_start = staged.start / QUAD_BYTES * QUAD_BYTES;

                for zs in cut(layers.clone(), quad_layers) {
                    for ys in cut(rows.clone(), quad_rows) {
                        simd.outlined(Fill {
                            weave: window.swizzle.weave,
                            blocks: blocks.as_chunks().0,
                            columns,
                            terms: window.row_terms(ys.start, zs.start),
                            ahead: ahead.next().unwrap_or_default(),
                            stage: &mut stage,
                        });
                        for z in zs.clone() {
                            let writer = &mut writers[z - layers.start];
                            for y in ys.clone() {
                                // A panel's edges move left to where a cache line of the output
                                // starts, so that no line is written in two parts.
                                let to = y - stripe.start;
                                let [start, end] = [panel.start, panel.end].map(|x| match x {
                                    _ if x == right => right - left,
                                    _ => (x - left).saturating_sub(writer.phase(x - left, to)),
                                });
                                let row = stage.0[block.row_in_quad(y, z)].as_flattened();
                                writer.write(
                                    start,
                                    to,
                                    &row[left + start - stage_start..][..end - start],
                                );
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Unweaves a row of quads into the stage. As a kernel of its own, its loop has all the registers.
struct Fill<'a> {
    weave: Weave,
    blocks: &'a [Vector],
    columns: &'a [usize],
    terms: [usize; 4],
    /// Lines to prefetch, spread over the quads.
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
        for line in ahead.iter().skip(columns.len()) {
            simd.prefetch(&line[0]);
        }
    }
}

/// The blocks of the panel that is read after this one, unless too little of them is wanted.
fn next_panel<'a>(
    window: &Window<'_>,
    tiled: &'a [u8],
    panel: &Range<usize>,
    rows: &Range<usize>,
    layers: &Range<usize>,
) -> &'a [u8] {
    let (region, block) = (&window.region, window.swizzle.block);
    let (x, y, layer) = if rows.len() * layers.len() * 4 < block.rows * block.layers {
        return &[];
    } else if panel.end < region.bytes.end {
        (panel.end, rows.start, layers.start)
    } else if rows.end < region.rows.end {
        (region.bytes.start, rows.end, layers.start)
    } else if layers.end < region.layers.end {
        (region.bytes.start, region.rows.start, layers.end)
    } else {
        return &[];
    };
    let bytes = x..region.bytes.end.min(x + window.panel_bytes());
    &tiled[window.row_of_blocks(y, layer)..][window.blocks(&bytes)]
}
