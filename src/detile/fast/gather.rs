//! Detiling by quads.
//!
//! A row of blocks is read a panel at a time, while the next panel is prefetched in address order:
//! memory sees a few sequential readers, and the jumps hit the cache. A large output is written in whole
//! cache lines. If its rows are aligned alike, four quads make a line of each directly. Otherwise a
//! row of quads passes through a small stage.

use std::ops::Range;

use super::swizzle::Window;
use super::weave::{QUAD_BYTES, QUAD_ROWS, Vector, Weave, specialise};
use super::work::{LINE, PANEL, Strategy, cut};
use crate::PlaneMut;
use crate::simd::{Kernel, LineWriter, Simd, VectorOps, prefetch};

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
        let mut writer = LineWriter::new(simd, linear, streaming);
        let mut stage = Stage([[[0; QUAD_BYTES]; _]; _]);
        let whole_quads = left.is_multiple_of(QUAD_BYTES) && right.is_multiple_of(QUAD_BYTES);
        let output_row = |y: usize, z: usize| (z - layers.start, y - stripe.start);

        for rows in cut(stripe.clone(), block.rows) {
            let blocks = tiled[window.row_of_blocks(rows.start, layers.start)..].as_chunks().0;
            for panel in cut(left..right, window.panel_bytes()) {
                let mut ahead = Prefetcher::new(next_panel(window, tiled, &panel, &rows, &layers));
                // The bytes that this panel writes of an output row. Its edges move left to where a
                // cache line starts, so that no line is written in two parts.
                let span = |writer: &mut LineWriter<'_, S>, row| {
                    let (start, end) = (panel.start - left, panel.end - left);
                    let end = if panel.end == right {
                        end
                    } else {
                        end.saturating_sub(writer.phase(row, end))
                    };
                    start.saturating_sub(writer.phase(row, start))..end
                };

                for zs in cut(layers.clone(), quad_layers) {
                    for ys in cut(rows.clone(), quad_rows) {
                        let terms = window.row_terms(ys.start, zs.start);
                        let weave = window.swizzle.weave;
                        let four = block.quad(output_row(ys.start, zs.start));
                        if streaming && panel.start == left {
                            for (plane, y) in four {
                                writer.prefetch_start((plane, y + 2 * quad_rows));
                            }
                        }

                        if whole_quads
                            && ys.len() * zs.len() == QUAD_ROWS
                            && writer.suits_four(four)
                        {
                            let bytes = if streaming {
                                span(&mut writer, four[0])
                            } else {
                                panel.start - left..panel.end - left
                            };
                            let columns = window.columns(&(left + bytes.start..left + bytes.end));
                            let quads = Quads { weave, blocks, columns, terms, ahead: &mut ahead };
                            quads.write(simd, &mut writer, four, bytes.start);
                            continue;
                        }

                        let staged = panel.start.saturating_sub(LINE).max(left)..panel.end;
                        let columns = window.columns(&staged);
                        let quads = Quads { weave, blocks, columns, terms, ahead: &mut ahead };
                        simd.outlined(ToStage { quads, stage: &mut stage });
                        let stage_start = staged.start / QUAD_BYTES * QUAD_BYTES;
                        for z in zs.clone() {
                            for y in ys.clone() {
                                let bytes = span(&mut writer, output_row(y, z));
                                let row = stage.0[block.row_in_quad(y, z)].as_flattened();
                                let from = &row[left + bytes.start - stage_start..][..bytes.len()];
                                writer.write(output_row(y, z), bytes.start, from);
                            }
                        }
                    }
                }
            }
        }
    }
}

/// A row of quads in a row of blocks.
struct Quads<'a, 'b> {
    weave: Weave,
    blocks: &'a [Vector],
    columns: &'a [usize],
    terms: [usize; 4],
    ahead: &'a mut Prefetcher<'b>,
}

impl Quads<'_, '_> {
    /// Unweaves them into four rows, from byte `x` on.
    #[inline(always)]
    fn write<S: Simd>(
        self,
        simd: S,
        writer: &mut LineWriter<'_, S>,
        rows: [(usize, usize); QUAD_ROWS],
        x: usize,
    ) {
        let Self { weave, blocks, columns, terms, ahead: shared } = self;
        // In a function of its own, the loop has all the registers.
        specialise!(weave, weave => simd.width256().vectorised(#[inline(always)] move || {
            let mut ahead = *shared;
            writer.write_four(
                rows,
                x,
                columns,
                #[inline(always)]
                |column| weave.rows(simd, simd.flipped(blocks, column, terms)),
                #[inline(always)]
                || ahead.step(),
            );
            *shared = ahead;
        }));
    }
}

/// Unweaves quads into the stage. As a kernel of its own, its loop has all the registers.
struct ToStage<'a, 'b> {
    quads: Quads<'a, 'b>,
    stage: &'a mut Stage,
}

impl Kernel for ToStage<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Quads { weave, blocks, columns, terms, ahead: shared } = self.quads;
        let (Stage([a, b, c, d]), mut ahead) = (self.stage, *shared);
        let columns = &columns[..columns.len().min(a.len())];
        specialise!(weave, weave => for (i, &column) in columns.iter().enumerate() {
            if i % 4 == 0 { ahead.step(); }
            let rows = [&mut a[i], &mut b[i], &mut c[i], &mut d[i]];
            weave.split(simd, simd.flipped(blocks, column, terms), rows);
        });
        *shared = ahead;
    }
}

/// Prefetches four lines at a step. A quad is as large as a line, so a step for every four quads
/// that are read keeps pace.
#[derive(Clone, Copy)]
struct Prefetcher<'a> {
    groups: &'a [[[u8; LINE]; 4]],
    steps: usize,
}

impl<'a> Prefetcher<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { groups: bytes.as_chunks().0.as_chunks().0, steps: 0 }
    }

    #[inline(always)]
    fn step(&mut self) {
        // The CPU's own prefetcher runs ahead within each page of 16 groups, so 8 pages take turns.
        let step = self.steps;
        let in_turns = (step & !127) | (step % 8 * 16) | (step / 8 % 16);
        let index = if step | 127 < self.groups.len() { in_turns } else { step };
        if let Some(lines) = self.groups.get(index) {
            for line in lines {
                prefetch(&line[0]);
            }
        }
        self.steps += 1;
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
