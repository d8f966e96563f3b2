//! The colour, sampling, presentation and conversion kernels on one thread. Each group times every
//! backend on the same input.

#[allow(dead_code)]
#[path = "../src/base/rng.rs"]
mod rng;

use std::hint::black_box;
use std::time::Duration;

use bitmirror::present::{self, Pixel, Rgb10A2};
use bitmirror::sample::{
    self, AddressMode, Filter, Layout, Lookup, Point, Sampler, Texels, Texture,
};
use bitmirror::{Backend, Execution, Plane, PlaneMut, Result, Threading, convert, f16, mct};
use criterion::{BatchSize, Bencher, Criterion, SamplingMode};

const WIDTH: usize = 3840;
const HEIGHT: usize = 2160;
const PIXELS: usize = WIDTH * HEIGHT;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    for kernel in [colour, sampling, presentation, conversion] {
        kernel(&mut criterion);
    }
    criterion.final_summary();
}

/// Values from 0 to 1 without a pattern that a cache or a predictor could use.
fn noise(count: usize) -> Vec<f32> {
    let mut rng = rng::Rng::new(1);
    let next = || (rng.bits() >> 8) as f32 / 16_777_216.0;
    std::iter::repeat_with(next).take(count).collect()
}

/// Times `kernel` on every backend.
fn on_each(criterion: &mut Criterion, name: &str, mut kernel: impl FnMut(Execution) -> Result<()>) {
    each_backend(criterion, name, |timer, execution| timer.iter(|| kernel(execution).unwrap()));
}

fn each_backend(
    criterion: &mut Criterion,
    name: &str,
    mut time: impl FnMut(&mut Bencher<'_>, Execution),
) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for backend in Backend::available() {
        let execution =
            Execution::default().with_backend(backend).with_threading(Threading::Single);
        group.bench_function(backend.to_string(), |timer| time(timer, execution));
    }
}

/// The least that a kernel in place can do.
fn negate([a, b, c]: [&mut [f32]; 3]) {
    for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
        (*a, *b, *c) = (-*a, -*b, -*c);
    }
}

/// 4K planes, in place.
fn colour(criterion: &mut Criterion) {
    type Transform = fn([&mut [f32]; 3], Execution) -> Result<()>;
    let transforms: [(&str, Transform); 4] = [
        ("forward RCT", mct::forward_rct),
        ("inverse RCT", |planes, execution| mct::inverse_rct(planes, [128.0; 3], execution)),
        ("forward ICT", mct::forward_ict),
        ("inverse ICT", |planes, execution| mct::inverse_ict(planes, [128.0; 3], execution)),
    ];
    let bytes: Vec<u8> = noise(3 * PIXELS).iter().map(|x| (x * 256.0) as u8).collect();
    let mut planes: [Vec<f32>; 3] =
        [0, 1, 2].map(|c| bytes[c..].iter().step_by(3).map(|&byte| byte.into()).collect());
    criterion.bench_function("mct/negate", |timer| {
        let run = |planes: &mut _| negate(black_box(views(planes)));
        timer.iter_batched_ref(|| planes.clone(), run, BatchSize::PerIteration);
    });
    for (name, transform) in transforms {
        each_backend(criterion, &format!("mct/{name}"), |timer, execution| {
            // Transformed over and over, the planes would decay to subnormals, which are slow.
            let run = |planes: &mut _| transform(views(planes), execution).unwrap();
            timer.iter_batched_ref(|| planes.clone(), run, BatchSize::PerIteration);
        });
    }
    on_each(criterion, "mct/RGB8 deinterleave and RCT", |execution| {
        let planes =
            views(&mut planes).map(|plane| PlaneMut::packed(plane, WIDTH, HEIGHT).unwrap());
        mct::deinterleave_rct_rgb8(
            Plane::packed(&bytes, 3 * WIDTH, HEIGHT)?,
            128,
            planes,
            execution,
        )
    });
}

fn views(planes: &mut [Vec<f32>; 3]) -> [&mut [f32]; 3] {
    planes.each_mut().map(Vec::as_mut_slice)
}

/// 2^20 points scattered over 2^16 texels.
fn sampling(criterion: &mut Criterion) {
    let floats = noise(4 << 16);
    let halves: Vec<f16> = floats.iter().copied().map(f16::from_f32).collect();
    let bytes: Vec<u8> = floats.iter().map(|x| (x * 256.0) as u8).collect();
    let points: Vec<Point> =
        noise(3 << 20).chunks(3).map(|p| Point::d3(p[0], p[1], p[2])).collect();
    let mut results = vec![[0f32; 4]; points.len()];

    let (square, linear) = (Layout::d2(256, 256), Sampler::normalised(Filter::Linear));
    let rgba = Texels::F32(&floats);
    for (name, layout, texels, sampler) in [
        ("2D bilinear, RGBA f32", square, rgba, linear),
        ("2D bilinear, RGBA f16", square, Texels::F16(&halves), linear),
        ("2D bilinear, RGBA8", square, Texels::Unorm8(&bytes), linear),
        ("2D bilinear, R f32", square.with_channels(1), Texels::F32(&floats[..1 << 16]), linear),
        ("2D bilinear, repeat", square, rgba, linear.with_address(AddressMode::Repeat)),
        ("2D bilinear, border", square, rgba, linear.with_address(AddressMode::ClampToBorder)),
        ("2D nearest", square, rgba, Sampler::normalised(Filter::Nearest)),
        ("3D trilinear", Layout::d3(64, 32, 32), rgba, linear),
    ] {
        on_each(criterion, &format!("sample/{name}"), |execution| {
            let (texture, lookup) = (Texture::new(layout, texels)?, Lookup::default());
            sample::sample_batch(&texture, sampler, lookup, &points, &mut results, execution)
        });
    }
    on_each(criterion, "sample/2D gather", |execution| {
        let texture = Texture::new(square, rgba)?;
        sample::gather_batch(&texture, linear, 0, [0, 0], &points, &mut results, execution)
    });
}

/// From noise into 4K RGBA f16.
fn presentation(criterion: &mut Criterion) {
    let values = noise(4 * PIXELS);
    let floats = values.as_chunks::<4>().0;
    let wide: Vec<[u16; 4]> = floats.iter().map(|p| p.map(|x| (x * 65536.0) as u16)).collect();
    let packed: Vec<_> = wide.iter().copied().map(Rgb10A2::from_codes).collect();
    let mut pixels = vec![[f16::ONE; 4]; PIXELS];

    fn frame(pixels: &mut [[f16; 4]]) -> PlaneMut<'_, [f16; 4]> {
        PlaneMut::packed(pixels, WIDTH, HEIGHT).unwrap()
    }
    fn pq<S: Pixel>(criterion: &mut Criterion, name: &str, source: &[S], pixels: &mut [[f16; 4]]) {
        on_each(criterion, &format!("present/{name}"), |execution| {
            present::pq_to_scrgb(Plane::packed(source, WIDTH, HEIGHT)?, frame(pixels), execution)
        });
    }
    pq(criterion, "PQ to scRGB, 10-bit", &packed, &mut pixels);
    pq(criterion, "PQ to scRGB, 16-bit", &wide, &mut pixels);
    pq(criterion, "PQ to scRGB, f32", floats, &mut pixels);
    for (name, shrink) in [("copy, 10-bit", 1), ("copy, 10-bit from 1080p", 2)] {
        on_each(criterion, &format!("present/{name}"), |execution| {
            let source = Plane::packed(&packed, WIDTH / shrink, HEIGHT / shrink)?;
            present::copy(source, 2.5, frame(&mut pixels), execution)
        });
    }
    on_each(criterion, "present/solid", |execution| {
        present::solid([0.5; 4], frame(&mut pixels), execution)
    });
    on_each(criterion, "present/attribute", |execution| {
        present::attribute(frame(&mut pixels), execution)
    });
    let mut depth = vec![1.0; PIXELS];
    on_each(criterion, "present/depth-only, f32", |execution| {
        present::depth_only(PlaneMut::packed(&mut depth, WIDTH, HEIGHT)?, execution)
    });
}

/// One 4K plane.
fn conversion(criterion: &mut Criterion) {
    let input: Vec<f32> = noise(PIXELS).iter().map(|x| x * 6e9 - 1e9).collect();
    let mut output = vec![1; PIXELS];
    on_each(criterion, "convert/saturate to u32", |execution| {
        convert::saturate_u32(&input, &mut output, execution)
    });
    on_each(criterion, "convert/the whole kernel, 1000 times", |execution| {
        (0..1000).try_for_each(|k| {
            let source = Plane::packed(input.as_chunks::<4>().0, 1000, 1000)?;
            let destination = PlaneMut::packed(output.as_chunks_mut().0, 1000, 1000)?;
            convert::diagonal_texel(source, k, 64, destination, execution)
        })
    });
}
