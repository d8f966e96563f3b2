//! Reading eight texels, with a routine for each common format.

use bytemuck::must_cast;
use half::f16;

use crate::sample::Texels;
use crate::sample::texture::Image;
use crate::simd::{F32x8, I32x8, LANES, Simd};

pub(super) trait Fetch: Copy {
    /// Vector k holds the texels at `at[k]` and `at[k + 4]`. Integers travel as their bits.
    fn fetch<S: Simd>(self, s: S, at: [u32; LANES]) -> [F32x8<S>; 4];
}

#[derive(Clone, Copy)]
pub(super) struct Rgba32<'a>(&'a [[f32; 4]]);

impl<'a> Rgba32<'a> {
    pub(super) fn new(values: &'a [f32]) -> Self {
        Self(values.as_chunks().0)
    }
}

impl Fetch for Rgba32<'_> {
    #[inline(always)]
    fn fetch<S: Simd>(self, s: S, at: [u32; LANES]) -> [F32x8<S>; 4] {
        let mut pairs = [s.splat(0.0); 4];
        for k in 0..4 {
            pairs[k] = s.load_texels(&self.0[at[k] as usize], &self.0[at[k + 4] as usize]);
        }
        pairs
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rgba16F<'a>(pub(super) &'a [[f16; 4]]);

impl Fetch for Rgba16F<'_> {
    #[inline(always)]
    fn fetch<S: Simd>(self, s: S, at: [u32; LANES]) -> [F32x8<S>; 4] {
        let mut pairs = [s.splat(0.0); 4];
        for k in 0..4 {
            pairs[k] =
                s.load_half(&must_cast([self.0[at[k] as usize], self.0[at[k + 4] as usize]]));
        }
        pairs
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rgba8<'a>(pub(super) &'a [[u8; 4]]);

impl Fetch for Rgba8<'_> {
    #[inline(always)]
    fn fetch<S: Simd>(self, s: S, at: [u32; LANES]) -> [F32x8<S>; 4] {
        let mut pairs = [s.splat(0.0); 4];
        for k in 0..4 {
            let codes = must_cast([self.0[at[k] as usize], self.0[at[k + 4] as usize]]);
            pairs[k] = s.to_float(s.load_bytes(codes)) / s.splat(255.0);
        }
        pairs
    }
}

/// Any format, one channel of all eight texels at a time.
#[derive(Clone, Copy)]
pub(super) struct Scalar<'a>(pub(super) Image<'a>);

impl Fetch for Scalar<'_> {
    #[inline(always)]
    fn fetch<S: Simd>(self, s: S, at: [u32; LANES]) -> [F32x8<S>; 4] {
        let Image { layout, texels } = self.0;
        let zero = s.splat(0.0);
        let mut channels = [zero, zero, zero, s.splat(f32::from_bits(texels.one()))];
        for (index, channel) in channels.iter_mut().enumerate().take(layout.channels) {
            let column = Column { at, stride: layout.channels, index };
            *channel = match texels {
                Texels::F32(values) => s.load(&column.of(values)),
                Texels::F16(values) => s.load_half(&column.of(values)),
                Texels::Unorm8(codes) => s.to_float(column.integers(s, codes)) / s.splat(255.0),
                Texels::Unorm16(codes) => s.to_float(column.integers(s, codes)) / s.splat(65535.0),
                Texels::U8(values) => s.with_bits(column.integers(s, values)),
                Texels::U16(values) => s.with_bits(column.integers(s, values)),
                Texels::U32(values) => s.load(&must_cast(column.of(values))),
                Texels::I8(values) => s.with_bits(column.integers(s, values)),
                Texels::I16(values) => s.with_bits(column.integers(s, values)),
                Texels::I32(values) => s.with_bits(column.integers(s, values)),
            };
        }
        s.transpose_halves(channels)
    }
}

/// One channel of eight texels.
#[derive(Clone, Copy)]
struct Column {
    at: [u32; LANES],
    stride: usize,
    index: usize,
}

impl Column {
    #[inline(always)]
    fn of<T: Copy + Default>(self, values: &[T]) -> [T; LANES] {
        let mut lanes = [T::default(); LANES];
        for (lane, texel) in lanes.iter_mut().zip(self.at) {
            *lane = values[texel as usize * self.stride + self.index];
        }
        lanes
    }

    #[inline(always)]
    fn integers<S: Simd, T: Copy + Default + Into<i32>>(self, s: S, values: &[T]) -> I32x8<S> {
        s.load_int(&self.of(values).map(T::into))
    }
}
