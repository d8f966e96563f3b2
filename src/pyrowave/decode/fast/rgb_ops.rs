//! The arithmetic from Y'CbCr to R'G'B', in each number format.

use bytemuck::Pod;

use crate::bitstream::wavelet::fixed::{LEVEL_GAINS, WHITE};
use crate::number::{Fixed, Float, Number, Value};
use crate::pyrowave::decode::weights::{FixedWeights, RgbWeights};
use crate::simd::{DerivedOps, F32, FullWidth, I16, I32};

/// What a number format must be able to do for the RGB formats. Where a method takes `y`, that is
/// the row of its samples in their pair. Every method is `#[inline(always)]`.
pub(super) trait RgbOps: Number {
    type Weights: Copy + From<RgbWeights>;
    /// A vector's worth of pixels with four channels of 8 bits.
    type Bytes: Pod;
    /// The same with 16 bits.
    type Shorts: Pod;

    /// The value of white in what [`rgb`](Self::rgb) gives for a 16-bit format.
    const DEEP_WHITE: u16;

    /// 4:4:4 chroma, clamped and centred on grey.
    fn full_chroma(self, samples: Self::Stored, y: usize, weights: &Self::Weights) -> Value<Self>;
    /// The same for 4:2:0, as [`interpolate`](Self::interpolate) takes it.
    fn subsampled_chroma(
        self,
        samples: Self::Stored,
        y: usize,
        weights: &Self::Weights,
    ) -> Value<Self>;
    /// Twice as many samples in order, from a row and its left and right neighbours.
    fn interpolate(self, around: [Value<Self>; 3], weights: &Self::Weights) -> [Value<Self>; 2];
    /// Mixes an interpolated row with the one above it, and with the one below it.
    fn mix(self, near: Value<Self>, far: [Value<Self>; 2]) -> [Value<Self>; 2];
    /// Red, green and blue, not yet clamped.
    fn rgb(
        self,
        luma: Self::Stored,
        y: usize,
        chroma: [Value<Self>; 2],
        weights: &Self::Weights,
    ) -> [Value<Self>; 3];
    /// Red, green and blue as 16-bit integers from 0 to `top`, from as many of `pixels` as fill
    /// a register.
    fn levels(self, pixels: &[[Value<Self>; 3]], top: u16) -> [I16<Self::Simd>; 3];
    fn opaque_bytes(self, channels: [Value<Self>; 3]) -> Self::Bytes;
    fn opaque_shorts(self, channels: [Value<Self>; 3]) -> Self::Shorts;
}

#[inline(always)]
fn clamped<S: FullWidth>(s: S, samples: S::F16Vector) -> F32<S> {
    s.min(s.max(s.widen(samples), s.splat(-0.5)), s.splat(0.5))
}

impl<S: FullWidth> RgbOps for Float<S> {
    type Weights = RgbWeights;
    type Bytes = I16<S>;
    type Shorts = [I32<S>; 2];

    const DEEP_WHITE: u16 = u16::MAX;

    #[inline(always)]
    fn full_chroma(self, samples: S::F16Vector, _: usize, weights: &RgbWeights) -> F32<S> {
        let s = self.0;
        s.add(clamped(s, samples), s.splat(weights.chroma_offset))
    }

    #[inline(always)]
    fn subsampled_chroma(self, samples: S::F16Vector, y: usize, weights: &RgbWeights) -> F32<S> {
        self.full_chroma(samples, y, weights)
    }

    #[inline(always)]
    fn interpolate(self, [left, near, right]: [F32<S>; 3], weights: &RgbWeights) -> [F32<S>; 2] {
        let (s, [even, odd]) = (self.0, weights.upsampling);
        let even = s.add(s.mul(near, s.splat(even[0])), s.mul(left, s.splat(even[1])));
        let odd = s.add(s.mul(near, s.splat(odd[0])), s.mul(right, s.splat(odd[1])));
        let [first, second] = s.zip_quads(s.zip32(even.cast(), odd.cast()));
        [first.cast(), second.cast()]
    }

    #[inline(always)]
    fn mix(self, near: F32<S>, [above, below]: [F32<S>; 2]) -> [F32<S>; 2] {
        let near = self.0.mul(near, self.0.splat(3.0));
        [self.0.add(near, above), self.0.add(near, below)]
    }

    #[inline(always)]
    fn rgb(
        self,
        luma: S::F16Vector,
        _: usize,
        [cb, cr]: [F32<S>; 2],
        w: &RgbWeights,
    ) -> [F32<S>; 3] {
        let s = self.0;
        let luma = s.mul(s.add(clamped(s, luma), s.splat(w.luma_offset)), s.splat(w.luma_gain));
        let green = s.add(s.mul(cb, s.splat(w.cb_to_green)), s.mul(cr, s.splat(w.cr_to_green)));
        [
            s.add(luma, s.mul(cr, s.splat(w.cr_to_red))),
            s.add(luma, green),
            s.add(luma, s.mul(cb, s.splat(w.cb_to_blue))),
        ]
    }

    #[inline(always)]
    fn levels(self, pixels: &[[F32<S>; 3]], top: u16) -> [I16<S>; 3] {
        let (s, top) = (self.0, self.0.splat(top.into()));
        let mut levels = [s.zeros(); 3];
        for (channel, levels) in levels.iter_mut().enumerate() {
            let [first, second] = [s.min(top, pixels[0][channel]), s.min(top, pixels[1][channel])];
            *levels = s.ints_to_u16([s.round_to_int(first), s.round_to_int(second)]);
        }
        levels
    }

    #[inline(always)]
    fn opaque_bytes(self, [a, b, c]: [F32<S>; 3]) -> I16<S> {
        let s = self.0;
        let first_and_third = s.pack_i16(s.round_to_int(a), s.round_to_int(c));
        let planar = s.pack_u8(first_and_third, s.pack_i16(s.round_to_int(b), s.splat32(255)));
        // Each quad is transposed as four by four bytes. The zips compile to one shuffle.
        let [pairs, _] = s.zip8(planar, s.zip64(planar.cast(), planar.cast())[1].cast());
        s.zip16(pairs.cast(), s.zip64(pairs.cast(), pairs.cast())[1].cast())[0]
    }

    #[inline(always)]
    fn opaque_shorts(self, [a, b, c]: [F32<S>; 3]) -> [I32<S>; 2] {
        let s = self.0;
        let first_and_third = s.pack_u16(s.round_to_int(a), s.round_to_int(c));
        let [front, back] =
            s.zip16(first_and_third, s.pack_u16(s.round_to_int(b), s.splat32(65535)));
        s.zip_quads(s.zip32(front.cast(), back.cast()))
    }
}

/// Pixels of four bytes, from three channels of codes, which are clamped, and an alpha of 255.
#[inline(always)]
pub(super) fn opaque_pixels<S: FullWidth>(s: S, [a, b, c]: [I16<S>; 3]) -> [I16<S>; 2] {
    let [front, back] = s.zip8(s.pack_u8(a, c), s.pack_u8(b, s.splat16(255)));
    s.zip_quads(s.zip16(front.cast(), back.cast()))
}

/// Red, green and blue come out on the scale of [`WHITE`]. Chroma is raised to four times that
/// scale first, because a weight is below 1.
impl<S: FullWidth> RgbOps for Fixed<S> {
    type Weights = FixedWeights;
    type Bytes = [I16<S>; 2];
    type Shorts = [[I32<S>; 2]; 2];

    const DEEP_WHITE: u16 = WHITE as u16;

    #[inline(always)]
    fn full_chroma(self, samples: I16<S>, y: usize, weights: &FixedWeights) -> I16<S> {
        self.0.shift_left16(self.subsampled_chroma(samples, y, weights), 2)
    }

    #[inline(always)]
    fn subsampled_chroma(self, samples: I16<S>, y: usize, weights: &FixedWeights) -> I16<S> {
        let scaled = self.clamp_and_scale(samples, y, LEVEL_GAINS);
        self.0.add16(scaled, self.0.splat16(weights.chroma_offset))
    }

    #[inline(always)]
    fn interpolate(self, [left, near, right]: [I16<S>; 3], weights: &FixedWeights) -> [I16<S>; 2] {
        let s = self.0;
        let even = s.add16(near, self.times(s.sub16(left, near), weights.far[0]));
        let odd = s.add16(near, self.times(s.sub16(right, near), weights.far[1]));
        s.zip_quads(s.zip16(even, odd))
    }

    #[inline(always)]
    fn mix(self, near: I16<S>, [above, below]: [I16<S>; 2]) -> [I16<S>; 2] {
        let near = self.0.add16(self.0.add16(near, near), near);
        [self.0.add16(near, above), self.0.add16(near, below)]
    }

    #[inline(always)]
    fn rgb(self, luma: I16<S>, y: usize, [cb, cr]: [I16<S>; 2], w: &FixedWeights) -> [I16<S>; 3] {
        let s = self.0;
        let luma = s.add16(self.clamp_and_scale(luma, y, w.luma_gains), s.splat16(w.luma_offset));
        let green = s.add16(self.times(cb, w.cb_to_green), self.times(cr, w.cr_to_green));
        [
            s.add16(luma, self.times(cr, w.cr_to_red)),
            s.add16(luma, green),
            s.add16(luma, self.times(cb, w.cb_to_blue)),
        ]
    }

    #[inline(always)]
    fn levels(self, pixels: &[[I16<S>; 3]], top: u16) -> [I16<S>; 3] {
        let (s, top, [r, g, b]) = (self.0, top as i16, pixels[0]);
        [s.clamp16(r, 0, top), s.clamp16(g, 0, top), s.clamp16(b, 0, top)]
    }

    #[inline(always)]
    fn opaque_bytes(self, [a, b, c]: [I16<S>; 3]) -> [I16<S>; 2] {
        const TO_BYTE: i16 = (255 * 32768 / WHITE as i32) as i16;
        opaque_pixels(
            self.0,
            [self.times(a, TO_BYTE), self.times(b, TO_BYTE), self.times(c, TO_BYTE)],
        )
    }

    #[inline(always)]
    fn opaque_shorts(self, mut channels: [I16<S>; 3]) -> [[I32<S>; 2]; 2] {
        let s = self.0;
        for channel in &mut channels {
            *channel = self.levels_to_shorts(*channel);
        }
        let (front, back) =
            (s.zip16(channels[0], channels[1]), s.zip16(channels[2], s.splat16(-1)));
        let [first, second] = s.zip32(front[0].cast(), back[0].cast());
        let [third, fourth] = s.zip32(front[1].cast(), back[1].cast());
        let (even, odd) = (s.zip_quads([first, third]), s.zip_quads([second, fourth]));
        [s.zip_quads([even[0], odd[0]]), s.zip_quads([even[1], odd[1]])]
    }
}
