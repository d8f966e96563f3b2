//! Where the taps of eight points lie, and what they weigh.

use bytemuck::must_cast_ref;

use crate::sample::component::Bits;
use crate::sample::plan::{Axis, Footprint, Level, Plan};
use crate::sample::{AddressMode, Point};
use crate::simd::{F32x8, I32x8, LANES, Simd};

/// The taps of a 3D linear sample. Tap t is one texel further on axis a if t has bit a.
const MOST_TAPS: usize = 8;

pub(super) struct Taps<'a, S: Simd> {
    plan: &'a Plan<'a>,
    level: &'a Level,
    has_outside: bool,
    /// Always inside the texture, even where a mask below overrules it.
    texel: [I32x8<S>; MOST_TAPS],
    weight: [F32x8<S>; MOST_TAPS],
    is_zero: [I32x8<S>; MOST_TAPS],
    is_border: [I32x8<S>; MOST_TAPS],
}

impl<'a, S: Simd> Taps<'a, S> {
    #[inline(always)]
    pub(super) fn new(s: S, plan: &'a Plan<'a>, level: &'a Level) -> Self {
        let has_outside = level.axes[..plan.image.layout.dimensions]
            .iter()
            .any(|axis| matches!(axis.mode, AddressMode::ClampToZero | AddressMode::ClampToBorder));
        let (clear, weight) = ([s.splat_int(0); MOST_TAPS], [s.splat(0.0); MOST_TAPS]);
        Self { plan, level, has_outside, texel: clear, weight, is_zero: clear, is_border: clear }
    }

    /// How many taps a linear sample has.
    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        1 << self.plan.image.layout.dimensions
    }

    #[inline(always)]
    pub(super) fn texel(&self, tap: usize) -> I32x8<S> {
        self.texel[tap]
    }

    #[inline(always)]
    pub(super) fn weight(&self, tap: usize) -> F32x8<S> {
        self.weight[tap]
    }

    /// The lanes that read a constant instead, with that constant. The later one wins.
    #[inline(always)]
    pub(super) fn outside(&self, tap: usize) -> Option<[(I32x8<S>, Bits); 2]> {
        let (zero, border) = (self.plan.zero, self.plan.border);
        self.has_outside.then_some([(self.is_zero[tap], zero), (self.is_border[tap], border)])
    }

    #[inline(always)]
    pub(super) fn locate(&mut self, s: S, points: &[Point; LANES]) {
        let (layout, axes) = (self.plan.image.layout, &self.level.axes);
        let rows: &[[f32; 4]; LANES] = must_cast_ref(points);
        let [x, y, z, layer] = s.transpose_halves([
            s.load_texels(&rows[0], &rows[4]),
            s.load_texels(&rows[1], &rows[5]),
            s.load_texels(&rows[2], &rows[6]),
            s.load_texels(&rows[3], &rows[7]),
        ]);

        self.texel[0] = s.splat_int(self.level.first_texel as i32);
        if let Some(layers) = layout.layers {
            let (layer, last) = (s.to_float(s.to_bits(layer)), s.splat((layers - 1) as f32));
            // Layers from 2^31 on convert as negative numbers.
            let layer = s.select(s.less(layer, s.splat(0.0)), last, s.min(layer, last));
            let layer_size = s.splat_int((axes[0].size * axes[1].size) as i32);
            self.texel[0] = self.texel[0] + s.mul_int(s.truncate_to_int(layer), layer_size);
        }
        self.weight[0] = s.splat(1.0);
        (self.is_zero[0], self.is_border[0]) = (s.splat_int(0), s.splat_int(0));

        self.add_axis::<0>(s, x, 1);
        if layout.dimensions > 1 {
            self.add_axis::<1>(s, y, axes[0].size);
        }
        if layout.dimensions > 2 {
            self.add_axis::<2>(s, z, axes[0].size * axes[1].size);
        }
    }

    /// Moves the taps so far along one more axis, doubling them unless the filter is nearest.
    #[inline(always)]
    fn add_axis<const AXIS: usize>(&mut self, s: S, coordinate: F32x8<S>, stride: u32) {
        let axis = &self.level.axes[AXIS];
        let x = (coordinate + s.splat(axis.shift)) * s.splat(axis.scale);
        let (low, high, half) = (s.splat(axis.low), s.splat(axis.high), s.splat(0.5));
        let x = match self.plan.footprint {
            Footprint::Nearest => s.min(s.max(x, low), high),
            Footprint::Linear => s.min(s.max(x, low), high) - half,
            Footprint::Gather { .. } => s.min(s.max(x - half, low), high),
        };
        let floor = s.floor(x);
        let (index, fraction) = (s.truncate_to_int(floor) + s.splat_int(axis.offset), x - floor);
        if self.plan.footprint != Footprint::Nearest {
            self.step::<AXIS>(s, 1 << AXIS, index + s.splat_int(1), fraction, stride);
        }
        self.step::<AXIS>(s, 0, index, s.splat(1.0) - fraction, stride);
    }

    /// Writes the taps from `first` on: those of the earlier axes, at `index` on this one.
    #[inline(always)]
    fn step<const AXIS: usize>(
        &mut self,
        s: S,
        first: usize,
        index: I32x8<S>,
        weight: F32x8<S>,
        stride: u32,
    ) {
        let axis = &self.level.axes[AXIS];
        let index = s.to_float(index);
        let inside = fold(s, axis, index);
        let mut distance = s.truncate_to_int(inside);
        if AXIS > 0 {
            distance = s.mul_int(distance, s.splat_int(stride as i32));
        }
        for tap in 0..1 << AXIS {
            self.texel[first + tap] = self.texel[tap] + distance;
            self.weight[first + tap] = self.weight[tap] * weight;
        }
        if self.has_outside {
            let moved = s.equal(index, inside) ^ s.splat_int(-1);
            let zero = moved & s.splat_int(-i32::from(axis.mode == AddressMode::ClampToZero));
            let border = moved & s.splat_int(-i32::from(axis.mode == AddressMode::ClampToBorder));
            for tap in 0..1 << AXIS {
                self.is_zero[first + tap] = self.is_zero[tap] | zero;
                self.is_border[first + tap] = self.is_border[tap] | border;
            }
        }
    }
}

/// Brings whole numbers into the texture.
#[inline(always)]
fn fold<S: Simd>(s: S, axis: &Axis, index: F32x8<S>) -> F32x8<S> {
    let size = axis.size as f32;
    match axis.mode {
        AddressMode::Repeat => remainder(s, index, size),
        AddressMode::MirroredRepeat => {
            let phase = remainder(s, index, 2.0 * size);
            s.min(phase, s.splat(2.0 * size - 1.0) - phase)
        }
        _ => s.min(s.max(index, s.splat(0.0)), s.splat(size - 1.0)),
    }
}

/// Exact while index and period together stay below 2^24: a quotient then cannot round up to an
/// integer.
#[inline(always)]
fn remainder<S: Simd>(s: S, index: F32x8<S>, period: f32) -> F32x8<S> {
    index - s.floor(index / s.splat(period)) * s.splat(period)
}
