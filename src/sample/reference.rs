//! The sampler as one GPU thread runs it.

use std::array::from_fn;

use bytemuck::must_cast;

use super::component::Bits;
use super::plan::{Axis, Footprint, Level, Plan};
use super::{AddressMode, Point, Texels};
use crate::Arithmetic;

pub(super) fn batch(plan: &Plan<'_>, points: &[Point], results: &mut [Bits], alu: Arithmetic) {
    for (result, &point) in results.iter_mut().zip(points) {
        *result = sample_level(plan, &plan.level, point, alu);
        if let Some((level, weight)) = &plan.coarser {
            let fine: [f32; 4] = must_cast(*result);
            let coarse: [f32; 4] = must_cast(sample_level(plan, level, point, alu));
            let rest = alu.sub(1.0, *weight);
            *result =
                from_fn(|c| alu.mul_add(fine[c], rest, alu.mul(coarse[c], *weight)).to_bits());
        }
    }
}

/// A linear, clamp-to-edge sample at pixel coordinates, of texels that `read` gives by x and y.
pub(crate) fn bilinear(
    size: [u32; 2],
    position: [f32; 2],
    alu: Arithmetic,
    read: impl Fn(usize, usize) -> [f32; 4],
) -> [f32; 4] {
    let axes = size.map(|size| Axis::pixel(size, AddressMode::ClampToEdge));
    linear(&axes, &position, alu, |index| {
        let [x, y] = [0, 1].map(|a| resolve(&axes[a], index[a]).unwrap_or_default());
        read(x, y)
    })
}

fn sample_level(plan: &Plan<'_>, level: &Level, point: Point, alu: Arithmetic) -> Bits {
    let axes = &level.axes[..plan.image.layout.dimensions];
    let fetch = |index| fetch(plan, level, point.layer, index);
    let texel_below = |bias: f32| -> [i32; 3] {
        from_fn(|a| {
            let axis = &level.axes[a];
            let x = alu.sub(to_texel_space(axis, point.position[a], alu), bias);
            index_below(axis, finite(axis, x))
        })
    };
    match plan.footprint {
        Footprint::Nearest => fetch(texel_below(0.0)),
        Footprint::Linear => {
            must_cast(linear(axes, &point.position, alu, |index| must_cast(fetch(index))))
        }
        Footprint::Gather { component } => {
            let [left, top, _] = texel_below(0.5);
            let (right, bottom) = (left.wrapping_add(1), top.wrapping_add(1));
            [[left, bottom], [right, bottom], [right, top], [left, top]]
                .map(|[x, y]| fetch([x, y, 0])[component])
        }
    }
}

fn linear(
    axes: &[Axis],
    position: &[f32],
    alu: Arithmetic,
    fetch: impl Fn([i32; 3]) -> [f32; 4],
) -> [f32; 4] {
    let (mut first, mut weights) = ([0; 3], [[0.0; 2]; 3]);
    for (a, axis) in axes.iter().enumerate() {
        let x = alu.sub(finite(axis, to_texel_space(axis, position[a], alu)), 0.5);
        let fraction = alu.sub(x, x.floor());
        first[a] = index_below(axis, x);
        weights[a] = [alu.sub(1.0, fraction), fraction];
    }
    let mut sum = [0.0; 4];
    for tap in 0..1 << axes.len() {
        let step: [usize; 3] = from_fn(|a| tap >> a & 1);
        let texel = fetch(from_fn(|a| first[a].wrapping_add(step[a] as i32)));
        let weight =
            (1..axes.len()).fold(weights[0][step[0]], |w, a| alu.mul(w, weights[a][step[a]]));
        for (sum, value) in sum.iter_mut().zip(texel) {
            *sum =
                if weight == 0.0 { alu.add(*sum, 0.0) } else { alu.mul_add(value, weight, *sum) };
        }
    }
    sum
}

fn to_texel_space(axis: &Axis, coordinate: f32, alu: Arithmetic) -> f32 {
    alu.mul(alu.add(coordinate, axis.shift), axis.scale)
}

fn finite(axis: &Axis, x: f32) -> f32 {
    if x.is_nan() { axis.low } else { x.clamp(axis.low, axis.high) }
}

fn index_below(axis: &Axis, x: f32) -> i32 {
    (x.floor() as i32).wrapping_add(axis.offset)
}

fn resolve(axis: &Axis, index: i32) -> Option<usize> {
    axis.mode.resolve(index.into(), axis.size as usize)
}

pub(super) fn fetch(plan: &Plan<'_>, level: &Level, layer: u32, index: [i32; 3]) -> Bits {
    let layout = plan.image.layout;
    let mut texel = layer.min(layout.layer_count() - 1) as usize;
    let mut outside = None;
    for (axis, index) in level.axes.iter().zip(index).take(layout.dimensions).rev() {
        match resolve(axis, index) {
            Some(inside) => texel = texel * axis.size as usize + inside,
            None if axis.mode == AddressMode::ClampToBorder => return plan.border,
            None => outside = Some(plan.zero),
        }
    }
    outside.unwrap_or_else(|| {
        let first = (level.first_texel + texel) * layout.channels;
        let mut bits = [0, 0, 0, plan.image.texels.one()];
        for (channel, bits) in bits.iter_mut().enumerate().take(layout.channels) {
            *bits = read(plan.image.texels, first + channel);
        }
        bits
    })
}

fn read(texels: Texels<'_>, at: usize) -> u32 {
    match texels {
        Texels::F32(values) => values[at].to_bits(),
        Texels::F16(values) => values[at].to_f32().to_bits(),
        Texels::Unorm8(codes) => (f32::from(codes[at]) / 255.0).to_bits(),
        Texels::Unorm16(codes) => (f32::from(codes[at]) / 65535.0).to_bits(),
        Texels::U8(values) => values[at].into(),
        Texels::U16(values) => values[at].into(),
        Texels::U32(values) => values[at],
        Texels::I8(values) => values[at] as u32,
        Texels::I16(values) => values[at] as u32,
        Texels::I32(values) => values[at] as u32,
    }
}
