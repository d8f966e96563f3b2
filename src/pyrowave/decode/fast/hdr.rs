//! The last steps for a PQ stream: from rows of R'G'B' to scRGB, or to tone-mapped sRGB.

use std::sync::OnceLock;

use bytemuck::{Zeroable, bytes_of, cast_slice, cast_slice_mut, must_cast};
use half::f16;

use super::rgb_ops::{RgbOps, opaque_pixels};
use super::task::Task;
use super::tone_map::{self, Channels};
use crate::number::Value;
use crate::present::{self, BT2020_TO_BT709};
use crate::pyrowave::decode::tone_curve::SOURCE_PEAK;
use crate::pyrowave::{PixelFormat, Primaries};
use crate::simd::{
    DerivedOps, F16Memory, FullWidth, I16, Isa, Lookahead, VectorOps, Width256, store_clipped,
};

/// The pixels that go through one step before the next, so that they stay in the nearest cache.
const RUN: usize = 256;

/// The vectors that are tone-mapped together.
const LOCKSTEP: usize = 2;

/// Two rows of red, green and blue, a vector of each in turn, as the colour matrix leaves them.
pub(super) struct HdrRows<N: RgbOps> {
    number: N,
    rows: [Vec<[Value<N>; 3]>; 2],
    /// A run of pixels between two steps, as 16-bit integers.
    shorts: Vec<[I16<N::Simd>; 3]>,
}

impl<N: RgbOps> HdrRows<N> {
    /// The pixels in a vector of 16-bit integers.
    const SHORTS: usize = <N::Simd>::BYTES / 2;

    pub(super) fn new(number: N) -> Self {
        Self { number, rows: Default::default(), shorts: Vec::new() }
    }

    /// The bytes to which the colour matrix writes two rows of `width` pixels.
    pub(super) fn targets(&mut self, width: usize) -> [&mut [u8]; 2] {
        self.shorts.resize(RUN / Self::SHORTS, Zeroable::zeroed());
        self.rows.each_mut().map(|row| {
            let padded = width.next_multiple_of(LOCKSTEP * Self::SHORTS);
            row.resize(padded / N::LANES, Zeroable::zeroed());
            cast_slice_mut(&mut row[..width.div_ceil(N::LANES)])
        })
    }

    /// Stores row `y` of the two as `rgba` or `bgra`.
    pub(super) fn store_srgb(
        &mut self,
        task: Task<'_>,
        y: usize,
        target: &mut [u8],
        ahead: &mut Lookahead,
    ) {
        let (n, s) = (self.number, self.number.simd());
        let is_wide_gamut = task.colour.primaries == Primaries::Bt2020;
        let is_blue_first = task.format == PixelFormat::Bgra;
        let (row, light) = (&self.rows[y][..], self.shorts.as_chunks_mut::<LOCKSTEP>().0);
        s.vectorised(
            #[inline(always)]
            move || {
                let values = Self::SHORTS / N::LANES;
                for (run, target) in row.chunks(RUN / N::LANES).zip(target.chunks_mut(4 * RUN)) {
                    for (light, source) in light.iter_mut().zip(run.chunks_exact(LOCKSTEP * values))
                    {
                        ahead.fetch(LOCKSTEP);
                        let levels: Channels<N::Simd, LOCKSTEP> = [
                            n.levels(source, SOURCE_PEAK as u16),
                            n.levels(&source[values..], SOURCE_PEAK as u16),
                        ];
                        *light = tone_map::compress(s, levels);
                    }
                    let targets = target.chunks_mut(4 * LOCKSTEP * Self::SHORTS);
                    for (&light, target) in light.iter().zip(targets) {
                        let light =
                            if is_wide_gamut { tone_map::to_bt709(s, light) } else { light };
                        let mut codes = tone_map::encode(s, light);
                        if is_blue_first {
                            codes.iter_mut().for_each(|channels| channels.swap(0, 2));
                        }
                        let pixels = [opaque_pixels(s, codes[0]), opaque_pixels(s, codes[1])];
                        store_clipped(bytes_of(&pixels), target);
                    }
                }
            },
        );
    }

    /// Stores row `y` of the two as `scrgb`, with the bits that [`present::pq_to_scrgb`] gives.
    pub(super) fn store_scrgb(
        &mut self,
        task: Task<'_>,
        y: usize,
        target: &mut [u8],
        ahead: &mut Lookahead,
    ) {
        let (n, s, table) = (self.number, self.number.simd(), light_of_levels::<N>(task.isa));
        let (row, levels) = (&self.rows[y][..], &mut self.shorts[..]);
        s.vectorised(
            #[inline(always)]
            move || {
                let (values, mut lookahead) = (Self::SHORTS / N::LANES, *ahead);
                for (run, target) in row.chunks(RUN / N::LANES).zip(target.chunks_mut(8 * RUN)) {
                    let levels = &mut levels[..run.len() / values];
                    for (levels, source) in levels.iter_mut().zip(run.chunks_exact(values)) {
                        *levels = n.levels(source, N::DEEP_WHITE);
                    }
                    let (whole, rest) = target.as_chunks_mut();
                    for (eighth, target) in whole.iter_mut().enumerate() {
                        lookahead.fetch(1);
                        *target = scrgb_pixels(s, levels, eighth, table);
                    }
                    if !rest.is_empty() {
                        store_clipped(&scrgb_pixels(s, levels, whole.len(), table), rest);
                    }
                }
                *ahead = lookahead;
            },
        );
    }
}

/// The linear light of each level from 0 to [`RgbOps::DEEP_WHITE`]. The table has an entry for
/// every u16, so that a look-up needs no bounds check.
fn light_of_levels<N: RgbOps>(isa: Isa) -> &'static [u32; 1 << 16] {
    /// For `fixed`, which has 8193 levels. Side by side, their entries fit the nearest cache.
    static COMPACT: OnceLock<Box<[f32]>> = OnceLock::new();
    let (mut table, white) = (present::light_of_pq_codes(isa), usize::from(N::DEEP_WHITE));
    if N::DEEP_WHITE != u16::MAX {
        table = COMPACT.get_or_init(|| {
            let light = |level: usize| table[(level.min(white) * 65535 + white / 2) / white];
            (0..1 << 16).map(light).collect()
        });
    }
    &cast_slice(table).as_chunks().0[0]
}

/// Eight pixels of scRGB, from pixel `8 * eighth` of `levels` on. `table` has the bits of each level's
/// linear light, which is in BT.2020 primaries.
#[inline(always)]
fn scrgb_pixels<S: FullWidth>(
    simd: S,
    levels: &[[I16<S>; 3]],
    eighth: usize,
    table: &[u32; 1 << 16],
) -> [u8; 64] {
    let (s, q, eighths) = (simd.width256(), simd.width256().quad(), S::BYTES / 16);
    let levels: &[[u16; 8]] = cast_slice(&levels[eighth / eighths]);
    let mut light = [[0; 8]; 3];
    for (channel, light) in light.iter_mut().enumerate() {
        for (light, level) in light.iter_mut().zip(levels[channel * eighths + eighth % eighths]) {
            *light = table[usize::from(level)];
        }
    }
    let [red, green, blue] =
        [s.load(&light[0]).cast(), s.load(&light[1]).cast(), s.load(&light[2]).cast()];
    let mut halves = [q.splat16(f16::ONE.to_bits() as i16); 4];
    for (halves, weights) in halves.iter_mut().zip(BT2020_TO_BT709) {
        let sum = s.add(s.mul(red, s.splat(weights[0])), s.mul(green, s.splat(weights[1])));
        let sum = s.add(sum, s.mul(blue, s.splat(weights[2])));
        *halves = must_cast(F16Memory::to_half(s, sum));
    }
    let (front, back) = (q.zip16(halves[0], halves[1]), q.zip16(halves[2], halves[3]));
    must_cast([q.zip32(front[0].cast(), back[0].cast()), q.zip32(front[1].cast(), back[1].cast())])
}
