//! Tiling by quads.
//!
//! Blocks that are overwritten whole are woven in a stage, and streamed out in address order while
//! the next panel is woven, so that reading and writing memory overlap. The others are changed in
//! place.

use std::ops::Range;

use super::swizzle::Window;
use super::weave::{QUAD_BYTES, QUAD_ROWS, Vector, Weave, specialise};
use super::work::{LINE, Strategy, cut};
use crate::simd::{Kernel, LineWriter, Simd, prefetch};
use crate::{Plane, PlaneMut};

/// The largest block.
const BLOCK_BYTES: usize = 1 << 16;

/// Copies layers that lie one below the other into `window` of the level that starts `tiled`.
pub(in crate::detile) fn tile(
    window: &Window<'_>,
    linear: Plane<'_, u8>,
    tiled: &mut [u8],
    strategy: Strategy,
) {
    let (region, block) = (&window.region, window.swizzle.block);
    let (source, stripe_rows) = (Source { window, linear }, window.stripe_rows());
    let slabs = tiled.chunks_mut(region.slab_bytes).skip(region.layers.start / block.layers);
    let stripes = cut(region.layers.clone(), block.layers).zip(slabs).flat_map(|(layers, slab)| {
        let tiled = slab.chunks_mut(stripe_rows / block.rows * region.pitch);
        let rows = cut(region.rows.clone(), stripe_rows);
        rows.zip(tiled.skip(region.rows.start / stripe_rows))
            .map(move |(rows, tiled)| (layers.clone(), rows, tiled))
    });
    strategy.for_each_with_buffer(stripes, |stage, (layers, rows, tiled)| {
        let streaming = strategy.streaming;
        strategy.isa.run(Scatter { source, layers, rows, tiled, stage, streaming });
    });
}

/// Tiles one stripe.
struct Scatter<'a> {
    source: Source<'a>,
    layers: Range<usize>,
    rows: Range<usize>,
    /// The stripe's rows of blocks, with any that lie above the window.
    tiled: &'a mut [u8],
    stage: &'a mut Vec<u8>,
    streaming: bool,
}

impl Kernel for Scatter<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { source, layers, rows: stripe, tiled, stage, streaming } = self;
        let (window, block) = (source.window, source.window.swizzle.block);
        // A small stage stays in the cache, but the rows of one thick block are too short to read well.
        let panel_bytes = match block.layers {
            1 => window.panel_bytes().min(BLOCK_BYTES / block.rows),
            _ => 2 * window.panel_bytes(),
        };
        let stage_bytes = if streaming { panel_bytes * block.rows * block.layers } else { 0 };
        stage.resize(2 * stage_bytes + LINE, 0);
        let aligned = stage.as_ptr().addr().wrapping_neg() % LINE;
        let (mut stage, mut previous_stage) = stage[aligned..].split_at_mut(stage_bytes);

        let above = stripe.start % window.stripe_rows() / block.rows;
        let rows_of_blocks = tiled.chunks_mut(window.region.pitch).skip(above);
        for (rows, row_of_blocks) in cut(stripe, block.rows).zip(rows_of_blocks) {
            // The bytes of `row_of_blocks` that wait in `previous_stage`.
            let mut waiting = 0..0;
            for panel in cut(window.region.bytes.clone(), panel_bytes) {
                let place = window.blocks(&panel);
                let (before, blocks) = row_of_blocks[..place.end].split_at_mut(place.start);
                let staged = streaming && panel.len() * rows.len() * layers.len() == blocks.len();
                let target = if staged { &mut stage[..blocks.len()] } else { blocks };
                let mut drain = Drain::new(simd, previous_stage, &mut before[waiting]);
                let target = target.as_chunks_mut().0;
                source.weave_panel(simd, &panel, &rows, &layers, target, &mut drain);
                drain.finish();
                waiting = if staged { place } else { 0..0 };
                std::mem::swap(&mut stage, &mut previous_stage);
            }
            Drain::new(simd, previous_stage, &mut row_of_blocks[waiting]).finish();
        }
    }
}

/// Streams a woven panel to its blocks, a piece at a time.
struct Drain<'a, S: Simd> {
    woven: &'a [u8],
    blocks: LineWriter<'a, S>,
    /// How many bytes of `woven` have been written.
    written: usize,
}

impl<'a, S: Simd> Drain<'a, S> {
    #[inline(always)]
    fn new(simd: S, stage: &'a [u8], blocks: &'a mut [u8]) -> Self {
        let woven = &stage[..blocks.len()];
        let row = PlaneMut::packed(blocks, woven.len(), 1).expect("one row of its own length");
        Self { woven, blocks: LineWriter::new(simd, vec![row], !woven.is_empty()), written: 0 }
    }

    /// Writes at least `bytes` more, or all that is left, and stops at the end of a cache line.
    #[inline(always)]
    fn advance(&mut self, bytes: usize) {
        let end = self.written + bytes;
        let end =
            (end + self.blocks.phase((0, 0), end).wrapping_neg() % LINE).min(self.woven.len());
        self.blocks.write((0, 0), self.written, &self.woven[self.written..end]);
        self.written = end;
    }

    #[inline(always)]
    fn finish(mut self) {
        self.advance(self.woven.len());
    }
}

/// The linear data, addressed in the coordinates of the tiled level.
#[derive(Clone, Copy)]
struct Source<'a> {
    window: &'a Window<'a>,
    linear: Plane<'a, u8>,
}

impl Source<'_> {
    /// The rest of row `y` of layer `z`, from byte `x` on.
    #[inline(always)]
    fn row(&self, x: usize, y: usize, z: usize) -> &[u8] {
        let region = &self.window.region;
        let row = (z - region.layers.start) * region.rows.len() + y - region.rows.start;
        &self.linear.row(row)[x - region.bytes.start..]
    }

    /// The same for the four rows of the quad that starts there.
    #[inline(always)]
    fn quad_rows(&self, x: usize, y: usize, z: usize) -> [&[u8]; QUAD_ROWS] {
        let [a, b, c, d] = self.window.swizzle.block.quad((z, y));
        [self.row(x, a.1, a.0), self.row(x, b.1, b.0), self.row(x, c.1, c.0), self.row(x, d.1, d.0)]
    }

    /// Writes these bytes of these rows and layers to `blocks`, the blocks that they touch.
    #[inline(always)]
    fn weave_panel<S: Simd>(
        &self,
        simd: S,
        panel: &Range<usize>,
        rows: &Range<usize>,
        layers: &Range<usize>,
        blocks: &mut [Vector],
        previous_panel: &mut Drain<'_, S>,
    ) {
        let (weave, block) = (self.window.swizzle.weave, self.window.swizzle.block);
        let (quad_rows, quad_layers) = block.quad_shape();
        let origin = self.window.blocks(panel).start / QUAD_BYTES;
        let whole_start = panel.start.next_multiple_of(QUAD_BYTES).min(panel.end);
        let whole_end = (panel.end / QUAD_BYTES * QUAD_BYTES).max(whole_start);

        for zs in cut(layers.clone(), quad_layers) {
            for ys in cut(rows.clone(), quad_rows) {
                let [t0, t1, t2, t3] = self.window.row_terms(ys.start, zs.start);
                let has_all_rows = ys.len() * zs.len() == QUAD_ROWS;
                let whole = whole_start..if has_all_rows { whole_end } else { whole_start };
                if !whole.is_empty() {
                    let columns = self.window.columns(&whole);
                    let rows = self.quad_rows(whole.start, ys.start, zs.start);
                    // These rows come up again in the next layers, or else in the next panel.
                    let ahead = if zs.end + quad_layers <= layers.end {
                        self.quad_rows(panel.start, ys.start, zs.end)
                    } else {
                        self.quad_rows(panel.end, ys.start, layers.start)
                    };
                    let (terms, blocks) = ([t0, t1, t2, t3], &mut *blocks);
                    simd.outlined(Join { weave, rows, ahead, columns, origin, terms, blocks });
                    previous_panel.advance(whole.len() * QUAD_ROWS);
                }

                // A quad that an edge of the window crosses keeps its other bytes.
                let edges = [panel.start..whole.start, whole.end..panel.end];
                for bytes in
                    edges.into_iter().filter(|e| !e.is_empty()).flat_map(|e| cut(e, QUAD_BYTES))
                {
                    let x = self.window.columns(&bytes)[0] - origin;
                    let places = [x ^ t0, x ^ t1, x ^ t2, x ^ t3];
                    let mut quad = [[0; QUAD_BYTES]; QUAD_ROWS];
                    weave.split(simd, places.map(|place| &blocks[place]), quad.each_mut());
                    for z in zs.clone() {
                        for y in ys.clone() {
                            quad[block.row_in_quad(y, z)][bytes.start % QUAD_BYTES..]
                                [..bytes.len()]
                                .copy_from_slice(&self.row(bytes.start, y, z)[..bytes.len()]);
                        }
                    }
                    weave.join(simd, quad.each_ref(), blocks, places);
                }
            }
        }
    }
}

/// Weaves a row of whole quads. As a kernel of its own, its loop has all the registers.
struct Join<'a> {
    weave: Weave,
    rows: [&'a [u8]; QUAD_ROWS],
    /// Rows to prefetch.
    ahead: [&'a [u8]; QUAD_ROWS],
    columns: &'a [usize],
    /// The vector of the row of blocks at which `blocks` starts.
    origin: usize,
    terms: [usize; 4],
    blocks: &'a mut [Vector],
}

impl<'a> Kernel for Join<'a> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { weave, rows, ahead, columns, origin, terms: [t0, t1, t2, t3], blocks } = self;
        let [a, b, c, d] = rows;
        let quads = |row: &'a [u8]| &row.as_chunks().0[..columns.len()];
        let [a, b, c, d] = [quads(a), quads(b), quads(c), quads(d)];
        specialise!(weave, weave => for (i, column) in columns.iter().enumerate() {
            // A quad is as large as a cache line, so four lines for every four keep pace.
            if i % 4 == 0 && i * QUAD_BYTES < ahead[0].len() {
                for row in ahead {
                    prefetch(&row[i * QUAD_BYTES]);
                }
            }
            let x = column - origin;
            weave.join(simd, [&a[i], &b[i], &c[i], &d[i]], blocks, [x ^ t0, x ^ t1, x ^ t2, x ^ t3]);
        });
    }
}
