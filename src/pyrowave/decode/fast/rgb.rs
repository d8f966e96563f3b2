//! From the rows of all three components to RGB pixels.

use bytemuck::{Pod, Zeroable, bytes_of};

use super::hdr::HdrRows;
use super::pyramid::Pyramid;
use super::rgb_ops::RgbOps;
use super::task::Task;
use crate::PlaneMut;
use crate::number::{Pair, Value};
use crate::pyrowave::decode::weights::RgbWeights;
use crate::pyrowave::{Chroma, PixelFormat};
use crate::simd::{DerivedOps, Lookahead, VectorOps, store_clipped};

/// Pulls rows from the three components, upsamples 4:2:0 chroma, and writes RGB pixels.
pub(super) struct Converter<N: RgbOps> {
    number: N,
    /// The next pair of luma rows, which is also the 4:2:0 chroma row that is nearest to it.
    next_pair: usize,
    next_chroma_row: usize,
    /// The last four rows of 4:2:0 chroma at the full width, as Cb and Cr, by row modulo 4.
    upsampled: [Vec<[Value<N>; 2]>; 4],
    /// A row of chroma, with a spare vector at each end for its repeated edge samples.
    padded: Vec<Value<N>>,
    hdr_rows: HdrRows<N>,
}

impl<N: RgbOps> Converter<N> {
    pub(super) fn new(number: N) -> Self {
        Self {
            number,
            next_pair: 0,
            next_chroma_row: 0,
            upsampled: Default::default(),
            padded: Vec::new(),
            hdr_rows: HdrRows::new(number),
        }
    }

    /// Prepares to write from row `2 * pair` on.
    pub(super) fn seek(&mut self, task: Task<'_>, pyramids: &mut [Pyramid<N>; 3], pair: usize) {
        let chroma_pair = match task.shape.chroma() {
            Chroma::Yuv420 => pair.saturating_sub(1) / 2,
            Chroma::Yuv444 => pair,
        };
        (self.next_pair, self.next_chroma_row) = (pair, 2 * chroma_pair);
        for (component, pyramid) in pyramids.iter_mut().enumerate() {
            let pair = if component == 0 { pair } else { chroma_pair };
            pyramid.seek(task, component, pair);
        }
        let vectors = task.shape.width().div_ceil(2 * N::LANES);
        self.padded.resize(vectors + 2, Zeroable::zeroed());
        for row in &mut self.upsampled {
            row.resize(2 * vectors, Zeroable::zeroed());
        }
    }

    pub(super) fn fill(
        &mut self,
        task: Task<'_>,
        [luma, cb, cr]: &mut [Pyramid<N>; 3],
        mut rows: PlaneMut<'_, u8>,
        ahead: &mut Lookahead,
    ) {
        let (number, frame) = (self.number, task.frame);
        let weights = RgbWeights::new(task.colour, task.format).into();
        while rows.height() > 0 {
            let mut two_rows = rows.take_rows(2);
            ahead.aim(&mut two_rows);
            let target = Target { number, task, weights, rows: two_rows };
            let nearest = self.next_pair;
            self.next_pair += 1;
            if task.shape.chroma() == Chroma::Yuv444 {
                let chroma = FullChroma([cb.next_pair(frame, ahead), cr.next_pair(frame, ahead)]);
                target.write(luma.next_pair(frame, ahead), chroma, &mut self.hdr_rows, ahead);
                continue;
            }
            let (width, height) = task.shape.plane_size(1);
            let neighbours = [nearest.saturating_sub(1), (nearest + 1).min(height - 1)];
            while self.next_chroma_row <= neighbours[1] {
                self.upsample(
                    [cb.next_pair(frame, ahead), cr.next_pair(frame, ahead)],
                    width,
                    weights,
                );
            }
            let row = |y: usize| &self.upsampled[y % 4][..];
            let chroma = SubsampledChroma { near: row(nearest), far: neighbours.map(row) };
            target.write(luma.next_pair(frame, ahead), chroma, &mut self.hdr_rows, ahead);
        }
    }

    /// Doubles the width of the next two rows of Cb and Cr.
    fn upsample(&mut self, pairs: [&[Pair<N>]; 2], width: usize, weights: N::Weights) {
        let (n, s) = (self.number, self.number.simd());
        for y in 0..2 {
            let upsampled = self.upsampled[(self.next_chroma_row + y) % 4].as_chunks_mut().0;
            let padded = &mut self.padded[..];
            s.vectorised(
                #[inline(always)]
                move || {
                    let weights = weights;
                    for (channel, pair) in pairs.into_iter().enumerate() {
                        for (target, source) in padded[1..].iter_mut().zip(pair) {
                            *target = n.subsampled_chroma(source[y], y, &weights);
                        }
                        let row: &mut [N::Lane] = bytemuck::cast_slice_mut(padded);
                        let row = &mut row[N::LANES - 1..];
                        (row[0], row[width + 1]) = (row[1], row[width]);
                        let from = |start: usize| row[start..].chunks_exact(N::LANES);
                        let around = from(0).zip(from(1)).zip(from(2));
                        for ([first, second], ((left, near), right)) in
                            upsampled.iter_mut().zip(around)
                        {
                            let around = [s.load(left), s.load(near), s.load(right)];
                            [first[channel], second[channel]] = n.interpolate(around, &weights);
                        }
                    }
                },
            );
        }
        self.next_chroma_row += 2;
    }
}

/// Where the chroma of a pair of rows comes from.
trait ChromaRows<N: RgbOps>: Copy {
    /// These rows cut to `len` vectors, so that indexing needs no checks.
    fn first(self, len: usize) -> Self;
    /// Cb and Cr of vector `x` in the upper row and in the lower.
    fn at(self, n: N, x: usize, weights: &N::Weights) -> [[Value<N>; 2]; 2];
}

#[derive(Clone, Copy)]
struct FullChroma<'a, N: RgbOps>([&'a [Pair<N>]; 2]);

impl<N: RgbOps> ChromaRows<N> for FullChroma<'_, N> {
    #[inline(always)]
    fn first(self, len: usize) -> Self {
        Self([&self.0[0][..len], &self.0[1][..len]])
    }

    #[inline(always)]
    fn at(self, n: N, x: usize, weights: &N::Weights) -> [[Value<N>; 2]; 2] {
        let (cb, cr) = (self.0[0][x], self.0[1][x]);
        [
            [n.full_chroma(cb[0], 0, weights), n.full_chroma(cr[0], 0, weights)],
            [n.full_chroma(cb[1], 1, weights), n.full_chroma(cr[1], 1, weights)],
        ]
    }
}

#[derive(Clone, Copy)]
struct SubsampledChroma<'a, N: RgbOps> {
    near: &'a [[Value<N>; 2]],
    /// The row above and the row below.
    far: [&'a [[Value<N>; 2]]; 2],
}

impl<N: RgbOps> ChromaRows<N> for SubsampledChroma<'_, N> {
    #[inline(always)]
    fn first(self, len: usize) -> Self {
        Self { near: &self.near[..len], far: [&self.far[0][..len], &self.far[1][..len]] }
    }

    #[inline(always)]
    fn at(self, n: N, x: usize, _: &N::Weights) -> [[Value<N>; 2]; 2] {
        let (near, above, below) = (self.near[x], self.far[0][x], self.far[1][x]);
        let (cb, cr) = (n.mix(near[0], [above[0], below[0]]), n.mix(near[1], [above[1], below[1]]));
        [[cb[0], cr[0]], [cb[1], cr[1]]]
    }
}

/// One or two rows of the picture.
struct Target<'a, N: RgbOps> {
    number: N,
    task: Task<'a>,
    weights: N::Weights,
    rows: PlaneMut<'a, u8>,
}

impl<N: RgbOps> Target<'_, N> {
    fn write(
        mut self,
        luma: &[Pair<N>],
        chroma: impl ChromaRows<N>,
        hdr_rows: &mut HdrRows<N>,
        ahead: &mut Lookahead,
    ) {
        let (n, weights) = (self.number, self.weights);
        let Task { format, colour, shape, .. } = self.task;
        if format == PixelFormat::ScRgb || format.tone_maps(colour) {
            // The steps after the matrix are the slow ones, so they do the prefetching.
            let (targets, idle) = (hdr_rows.targets(shape.width()), &mut Lookahead::default());
            convert(n, luma, chroma, weights, Unpacked, targets, idle);
            for y in 0..self.rows.height() {
                match format {
                    PixelFormat::ScRgb => {
                        hdr_rows.store_scrgb(self.task, y, self.rows.row_mut(y), ahead)
                    }
                    _ => hdr_rows.store_srgb(self.task, y, self.rows.row_mut(y), ahead),
                }
            }
            return;
        }
        let mut upper = self.rows.take_rows(1);
        let rows =
            [upper.row_mut(0), if self.rows.height() > 0 { self.rows.row_mut(0) } else { &mut [] }];
        match format {
            PixelFormat::Bgra => convert(n, luma, chroma, weights, Bytes::<true>, rows, ahead),
            PixelFormat::Rgba16 => convert(n, luma, chroma, weights, Shorts, rows, ahead),
            _ => convert(n, luma, chroma, weights, Bytes::<false>, rows, ahead),
        }
    }
}

/// Turns a vector of each of red, green and blue into pixels.
trait Packing<N: RgbOps>: Copy {
    type Pixels: Pod;

    fn pack(self, n: N, rgb: [Value<N>; 3]) -> Self::Pixels;
}

#[derive(Clone, Copy)]
struct Bytes<const BLUE_FIRST: bool>;

impl<N: RgbOps, const BLUE_FIRST: bool> Packing<N> for Bytes<BLUE_FIRST> {
    type Pixels = N::Bytes;

    #[inline(always)]
    fn pack(self, n: N, [r, g, b]: [Value<N>; 3]) -> N::Bytes {
        n.opaque_bytes(if BLUE_FIRST { [b, g, r] } else { [r, g, b] })
    }
}

#[derive(Clone, Copy)]
struct Shorts;

impl<N: RgbOps> Packing<N> for Shorts {
    type Pixels = N::Shorts;

    #[inline(always)]
    fn pack(self, n: N, rgb: [Value<N>; 3]) -> N::Shorts {
        n.opaque_shorts(rgb)
    }
}

/// Leaves the three vectors as they are, for [`HdrRows`] to finish.
#[derive(Clone, Copy)]
struct Unpacked;

impl<N: RgbOps> Packing<N> for Unpacked {
    type Pixels = [Value<N>; 3];

    #[inline(always)]
    fn pack(self, _: N, rgb: [Value<N>; 3]) -> [Value<N>; 3] {
        rgb
    }
}

/// Converts a pair of rows to pixels. The lower row may be empty.
fn convert<N: RgbOps, P: Packing<N>>(
    n: N,
    luma: &[Pair<N>],
    chroma: impl ChromaRows<N>,
    weights: N::Weights,
    packing: P,
    [upper, lower]: [&mut [u8]; 2],
    ahead: &mut Lookahead,
) {
    n.simd().vectorised(
        #[inline(always)]
        move || {
            // As a local, the weights cannot alias the rows, and stay in registers.
            let (weights, bytes) = (weights, size_of::<P::Pixels>());
            let (vectors, whole) = (upper.len().div_ceil(bytes), lower.len() / bytes);
            let (some_luma, some_chroma) = (&luma[..whole], chroma.first(whole));
            let targets = upper.chunks_exact_mut(bytes).zip(lower.chunks_exact_mut(bytes));
            let mut lookahead = *ahead;
            for (x, (upper, lower)) in (0..whole).zip(targets) {
                lookahead.fetch(2);
                let [above, below] = some_chroma.at(n, x, &weights);
                let pixels = packing.pack(n, n.rgb(some_luma[x][0], 0, above, &weights));
                upper.copy_from_slice(bytes_of(&pixels));
                let pixels = packing.pack(n, n.rgb(some_luma[x][1], 1, below, &weights));
                lower.copy_from_slice(bytes_of(&pixels));
            }
            *ahead = lookahead;
            for (y, row) in [upper, lower].into_iter().enumerate() {
                for (x, rest) in (whole..vectors).zip(row[whole * bytes..].chunks_mut(bytes)) {
                    let rgb = n.rgb(luma[x][y], y, chroma.at(n, x, &weights)[y], &weights);
                    store_clipped(bytes_of(&packing.pack(n, rgb)), rest);
                }
            }
        },
    );
}
