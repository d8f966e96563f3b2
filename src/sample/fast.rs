//! The sampler on eight points at a time.
//!
//! Addresses and weights are computed with one point in each lane. Texels are then combined with
//! one point in each half of a vector, points k and k + 4 together, so a texel is a single load.

mod address;
mod fetch;

use bytemuck::{must_cast, must_cast_slice};

use super::component::Bits;
use super::plan::{Footprint, Level, Plan};
use super::{Point, Texels};
use crate::simd::{F32x8, Isa, Kernel, LANES, Simd};
use address::Taps;
use fetch::{Fetch, Rgba8, Rgba16F, Rgba32, Scalar};

/// Points whose intermediate results stay in the first-level cache.
pub(super) const BATCH: usize = 64;

pub(super) fn batch(isa: Isa, plan: &Plan<'_>, points: &[Point], results: &mut [Bits; BATCH]) {
    let (whole, tail) = points.as_chunks();
    let mut padded = [[Point::default(); LANES]];
    padded[0][..tail.len()].copy_from_slice(tail);
    let sample = |level, results: &mut [Bits; BATCH]| {
        let (for_whole, for_tail) = results.as_chunks_mut().0.split_at_mut(whole.len());
        by_format(isa, Job { plan, level, points: whole, results: for_whole });
        if !tail.is_empty() {
            by_format(isa, Job { plan, level, points: &padded, results: for_tail });
        }
    };
    sample(&plan.level, results);
    if let Some((level, weight)) = &plan.coarser {
        let mut coarse = [[0; 4]; BATCH];
        sample(level, &mut coarse);
        for (fine, &coarse) in results.as_flattened_mut().iter_mut().zip(coarse.as_flattened()) {
            *fine = (f32::from_bits(*fine) * (1.0 - weight) + f32::from_bits(coarse) * weight)
                .to_bits();
        }
    }
}

struct Job<'a> {
    plan: &'a Plan<'a>,
    level: &'a Level,
    points: &'a [[Point; LANES]],
    results: &'a mut [[Bits; LANES]],
}

fn by_format(isa: Isa, job: Job<'_>) {
    let image = job.plan.image;
    match (image.texels, image.layout.channels) {
        (Texels::F32(values), 4) => isa.run(Sample(job, Rgba32::new(values))),
        (Texels::U32(values), 4) => isa.run(Sample(job, Rgba32::new(must_cast_slice(values)))),
        (Texels::I32(values), 4) => isa.run(Sample(job, Rgba32::new(must_cast_slice(values)))),
        (Texels::F16(values), 4) => isa.run(Sample(job, Rgba16F(values.as_chunks().0))),
        (Texels::Unorm8(codes), 4) => isa.run(Sample(job, Rgba8(codes.as_chunks().0))),
        _ => isa.run(Sample(job, Scalar(image))),
    }
}

struct Sample<'a, F>(Job<'a>, F);

impl<F: Fetch> Kernel for Sample<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self(Job { plan, level, points, results }, format) = self;
        let mut taps = Taps::new(s, plan, level);
        for (points, results) in points.iter().zip(results) {
            taps.locate(s, points);
            let pairs = match plan.footprint {
                Footprint::Nearest => texels(s, &taps, 0, format),
                Footprint::Linear => weighted_sum(s, &taps, format),
                Footprint::Gather { component } => {
                    let mut corners = [s.splat(0.0); 4];
                    for (corner, tap) in corners.iter_mut().zip([2, 3, 1, 0]) {
                        *corner = s.transpose_halves(texels(s, &taps, tap, format))[component];
                    }
                    s.transpose_halves(corners)
                }
            };
            for (k, pair) in pairs.into_iter().enumerate() {
                [results[k], results[k + 4]] = must_cast(s.to_array(pair));
            }
        }
    }
}

#[inline(always)]
fn weighted_sum<S: Simd>(s: S, taps: &Taps<'_, S>, format: impl Fetch) -> [F32x8<S>; 4] {
    let zero = s.splat(0.0);
    let mut sums = [zero; 4];
    for tap in 0..taps.count() {
        let (texels, weights) = (texels(s, taps, tap, format), to_pairs(s, taps.weight(tap)));
        for k in 0..4 {
            let counts = s.less(zero, weights[k]);
            sums[k] = sums[k] + s.with_bits(counts & s.to_bits(texels[k] * weights[k]));
        }
    }
    sums
}

/// One tap of all eight points.
#[inline(always)]
fn texels<S: Simd>(s: S, taps: &Taps<'_, S>, tap: usize, format: impl Fetch) -> [F32x8<S>; 4] {
    let mut pairs = format.fetch(s, must_cast(s.to_int_array(taps.texel(tap))));
    if let Some(outside) = taps.outside(tap) {
        for (mask, texel) in outside {
            let texel: [f32; 4] = must_cast(texel);
            let (masks, texel) = (to_pairs(s, s.with_bits(mask)), s.load_texels(&texel, &texel));
            for k in 0..4 {
                pairs[k] = s.select(s.to_bits(masks[k]), texel, pairs[k]);
            }
        }
    }
    pairs
}

/// From one point a lane to one point a half.
#[inline(always)]
fn to_pairs<S: Simd>(s: S, v: F32x8<S>) -> [F32x8<S>; 4] {
    [s.spread::<0>(v), s.spread::<1>(v), s.spread::<2>(v), s.spread::<3>(v)]
}
