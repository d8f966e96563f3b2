//! From the rows of all three components to RGB pixels.

use super::pyramid::Pyramid;
use super::{Task, pq};
use crate::idwt::fast::Pair;
use crate::pyrowave::picture::colour::RgbWeights;
use crate::pyrowave::{Chroma, PixelFormat};
use crate::simd::{LANES, Simd, store_clipped};
use crate::{PlaneMut, Result};

pub(super) struct Converter<S: Simd> {
    simd: S,
    /// The next pair of luma rows, which is also the 4:2:0 chroma row that is nearest to it.
    next_pair: usize,
    next_chroma_row: usize,
    /// The last four rows of 4:2:0 chroma at the full width, as Cb and Cr, by row modulo 4.
    stretched: [Vec<[S::F32; 2]>; 4],
    /// A row of chroma with its edge samples doubled.
    padded: Vec<f32>,
    pq_rows: pq::Rows,
}

impl<S: Simd> Converter<S> {
    pub(super) fn new(simd: S) -> Self {
        Self {
            simd,
            next_pair: 0,
            next_chroma_row: 0,
            stretched: Default::default(),
            padded: Vec::new(),
            pq_rows: Default::default(),
        }
    }

    /// Prepares to write from row `2 * pair` on.
    pub(super) fn seek(&mut self, task: Task<'_>, pyramids: &mut [Pyramid<S>; 3], pair: usize) {
        let shape = task.frame.header.shape;
        let chroma_pair = match shape.chroma() {
            Chroma::Yuv420 => pair.saturating_sub(1) / 2,
            Chroma::Yuv444 => pair,
        };
        (self.next_pair, self.next_chroma_row) = (pair, 2 * chroma_pair);
        for (component, pyramid) in pyramids.iter_mut().enumerate() {
            pyramid.seek(shape, component, if component == 0 { pair } else { chroma_pair });
        }
        let vectors = (shape.width() / 2).div_ceil(LANES);
        self.padded.resize(LANES * vectors + 2, 0.0);
        for row in &mut self.stretched {
            row.resize(2 * vectors, [self.simd.splat(0.0); 2]);
        }
    }

    pub(super) fn fill(
        &mut self,
        task: Task<'_>,
        [luma, cb, cr]: &mut [Pyramid<S>; 3],
        mut rows: PlaneMut<'_, u8>,
    ) -> Result<()> {
        let (s, frame, shape) = (self.simd, task.frame, task.frame.header.shape);
        let weights = RgbWeights::new(task.colour, task.format);
        while rows.height() > 0 {
            let target = Target { task, weights, rows: rows.take_rows(2) };
            let nearest = self.next_pair;
            self.next_pair += 1;
            if shape.chroma() == Chroma::Yuv444 {
                let chroma = Full([cb.next_pair(frame), cr.next_pair(frame)]);
                target.write(s, luma.next_pair(frame), chroma, &mut self.pq_rows)?;
                continue;
            }
            let (width, height) = shape.plane_size(1);
            let neighbours = [nearest.saturating_sub(1), (nearest + 1).min(height - 1)];
            while self.next_chroma_row <= neighbours[1] {
                self.stretch([cb.next_pair(frame), cr.next_pair(frame)], width, weights);
            }
            let row = |y: usize| &self.stretched[y % 4][..];
            let chroma = Subsampled { near: row(nearest), far: neighbours.map(row) };
            target.write(s, luma.next_pair(frame), chroma, &mut self.pq_rows)?;
        }
        Ok(())
    }

    /// Doubles the width of the next two rows of Cb and Cr.
    fn stretch(&mut self, pairs: [&[Pair<S>]; 2], width: usize, weights: RgbWeights) {
        let s = self.simd;
        let [[even_near, even_far], [odd_near, odd_far]] = weights.upsampling;
        for y in 0..2 {
            let stretched = self.stretched[(self.next_chroma_row + y) % 4].as_chunks_mut().0;
            let padded = &mut self.padded[..];
            s.vectorised(
                #[inline(always)]
                move || {
                    for (channel, pair) in pairs.into_iter().enumerate() {
                        for (target, source) in padded[1..].as_chunks_mut().0.iter_mut().zip(pair) {
                            *target = s.to_array(chroma(s, source[y], &weights));
                        }
                        (padded[0], padded[width + 1]) = (padded[1], padded[width]);
                        let left = padded.as_chunks().0.iter();
                        let around =
                            left.zip(padded[1..].as_chunks().0).zip(padded[2..].as_chunks().0);
                        for ([first, second], ((left, near), right)) in
                            stretched.iter_mut().zip(around)
                        {
                            let near = s.load(near);
                            let even = near * s.splat(even_near) + s.load(left) * s.splat(even_far);
                            let odd = near * s.splat(odd_near) + s.load(right) * s.splat(odd_far);
                            [first[channel], second[channel]] = s.alternate_floats(even, odd);
                        }
                    }
                },
            );
        }
        self.next_chroma_row += 2;
    }
}

#[inline(always)]
fn clamped<S: Simd>(s: S, samples: S::Half8) -> S::F32 {
    s.min(s.max(s.widen(samples), s.splat(-0.5)), s.splat(0.5))
}

#[inline(always)]
fn chroma<S: Simd>(s: S, samples: S::Half8, weights: &RgbWeights) -> S::F32 {
    clamped(s, samples) + s.splat(weights.chroma_offset)
}

/// Where the chroma of a pair of rows comes from.
trait ChromaRows<S: Simd>: Copy {
    /// The same, cut to `len` vectors, so that indexing needs no checks.
    fn first(self, len: usize) -> Self;
    /// Cb and Cr of vector `x` in the upper row and in the lower.
    fn at(self, s: S, x: usize, weights: &RgbWeights) -> [[S::F32; 2]; 2];
}

#[derive(Clone, Copy)]
struct Full<'a, S: Simd>([&'a [Pair<S>]; 2]);

impl<S: Simd> ChromaRows<S> for Full<'_, S> {
    #[inline(always)]
    fn first(self, len: usize) -> Self {
        Self([&self.0[0][..len], &self.0[1][..len]])
    }

    #[inline(always)]
    fn at(self, s: S, x: usize, weights: &RgbWeights) -> [[S::F32; 2]; 2] {
        let (cb, cr) = (self.0[0][x], self.0[1][x]);
        [
            [chroma(s, cb[0], weights), chroma(s, cr[0], weights)],
            [chroma(s, cb[1], weights), chroma(s, cr[1], weights)],
        ]
    }
}

#[derive(Clone, Copy)]
struct Subsampled<'a, S: Simd> {
    near: &'a [[S::F32; 2]],
    /// The row above and the row below.
    far: [&'a [[S::F32; 2]]; 2],
}

impl<S: Simd> ChromaRows<S> for Subsampled<'_, S> {
    #[inline(always)]
    fn first(self, len: usize) -> Self {
        Self { near: &self.near[..len], far: [&self.far[0][..len], &self.far[1][..len]] }
    }

    #[inline(always)]
    fn at(self, s: S, x: usize, _: &RgbWeights) -> [[S::F32; 2]; 2] {
        let (cb, cr) = (self.near[x][0] * s.splat(3.0), self.near[x][1] * s.splat(3.0));
        let (above, below) = (self.far[0][x], self.far[1][x]);
        [[cb + above[0], cr + above[1]], [cb + below[0], cr + below[1]]]
    }
}

/// One or two rows of the picture.
struct Target<'a> {
    task: Task<'a>,
    weights: RgbWeights,
    rows: PlaneMut<'a, u8>,
}

impl Target<'_> {
    fn write<S: Simd>(
        mut self,
        s: S,
        luma: &[Pair<S>],
        chroma: impl ChromaRows<S>,
        pq_rows: &mut pq::Rows,
    ) -> Result<()> {
        if self.task.format == PixelFormat::ScRgb {
            let rows = pq_rows.codes(self.rows.width());
            convert(s, luma, chroma, self.weights, Shorts, rows);
            return pq_rows.store_as_scrgb(self.rows, self.task.execution);
        }
        let mut upper = self.rows.take_rows(1);
        let rows =
            [upper.row_mut(0), if self.rows.height() > 0 { self.rows.row_mut(0) } else { &mut [] }];
        match self.task.format {
            PixelFormat::Bgra => convert(s, luma, chroma, self.weights, Bytes::<true>, rows),
            PixelFormat::Rgba16 => convert(s, luma, chroma, self.weights, Shorts, rows),
            _ => convert(s, luma, chroma, self.weights, Bytes::<false>, rows),
        }
        Ok(())
    }
}

/// Turns the unclamped codes of eight pixels into their `BYTES` bytes.
trait Packing<const BYTES: usize>: Copy {
    fn pack<S: Simd>(self, s: S, rgb: [S::I32; 3]) -> [u8; BYTES];
}

#[derive(Clone, Copy)]
struct Bytes<const BLUE_FIRST: bool>;

impl<const BLUE_FIRST: bool> Packing<32> for Bytes<BLUE_FIRST> {
    #[inline(always)]
    fn pack<S: Simd>(self, s: S, [r, g, b]: [S::I32; 3]) -> [u8; 32] {
        let opaque = s.splat_int(255);
        s.to_byte_array(s.pack_pixels(if BLUE_FIRST {
            [b, g, r, opaque]
        } else {
            [r, g, b, opaque]
        }))
    }
}

#[derive(Clone, Copy)]
struct Shorts;

impl Packing<64> for Shorts {
    #[inline(always)]
    fn pack<S: Simd>(self, s: S, [r, g, b]: [S::I32; 3]) -> [u8; 64] {
        let channels = [s.pack_shorts([r, g]), s.pack_shorts([b, s.splat_int(65535)])];
        let channels: [[u16; LANES]; 4] =
            bytemuck::must_cast([s.to_int_array(channels[0]), s.to_int_array(channels[1])]);
        bytemuck::must_cast::<[u16; 32], _>(std::array::from_fn(|i| channels[i % 4][i / 4]))
    }
}

/// The lower row may be empty.
fn convert<S: Simd, const BYTES: usize>(
    s: S,
    luma: &[Pair<S>],
    chroma: impl ChromaRows<S>,
    weights: RgbWeights,
    packing: impl Packing<BYTES>,
    [upper, lower]: [&mut [u8]; 2],
) {
    s.vectorised(
        #[inline(always)]
        move || {
            let weights = weights;
            let (vectors, whole) = (upper.len().div_ceil(BYTES), lower.len() / BYTES);
            let upper_chunks = &mut upper.as_chunks_mut().0[..whole];
            let lower_chunks = &mut lower.as_chunks_mut().0[..whole];
            let (some_luma, some_chroma) = (&luma[..whole], chroma.first(whole));
            for x in 0..whole {
                let [above, below] = some_chroma.at(s, x, &weights);
                upper_chunks[x] = packing.pack(s, codes(s, some_luma[x][0], above, &weights));
                lower_chunks[x] = packing.pack(s, codes(s, some_luma[x][1], below, &weights));
            }
            for (y, row) in [upper, lower].into_iter().enumerate() {
                for (x, rest) in (whole..vectors).zip(row[whole * BYTES..].chunks_mut(BYTES)) {
                    let rgb = codes(s, luma[x][y], chroma.at(s, x, &weights)[y], &weights);
                    store_clipped(packing.pack(s, rgb), rest);
                }
            }
        },
    );
}

#[inline(always)]
fn codes<S: Simd>(s: S, luma: S::Half8, [cb, cr]: [S::F32; 2], w: &RgbWeights) -> [S::I32; 3] {
    let luma = (clamped(s, luma) + s.splat(w.luma_offset)) * s.splat(w.luma_gain);
    [
        s.round_to_int(luma + s.splat(w.cr_to_red) * cr),
        s.round_to_int(luma + (s.splat(w.cb_to_green) * cb + s.splat(w.cr_to_green) * cr)),
        s.round_to_int(luma + s.splat(w.cb_to_blue) * cb),
    ]
}
