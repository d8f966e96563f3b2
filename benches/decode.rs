//! The two PyroWave kernels and whole frames, on every backend and one thread.

mod common;

use bitmirror::pyrowave::{Options, PixelFormat};
use bitmirror::{Arithmetic, Backend, Plane, PlaneMut, dequant, f16, idwt};
use criterion::{Criterion, Throughput};

// The block writer that `common` mounts looks for its random numbers in `crate::base`.
use common as base;
use common::block::Recipe;
use common::rng::Rng;
use common::{Stream, one_thread};

/// The size of the finest bands at 1080p.
const WIDTH: usize = 960;
const HEIGHT: usize = 544;

fn kernels(criterion: &mut Criterion) {
    let (offsets, payload) = Recipe::ORDINARY.band(WIDTH * HEIGHT / 1024, &mut Rng::new(0));
    let mut band = vec![f16::ZERO; WIDTH * HEIGHT];
    let mut unpack = |backend| {
        let output = PlaneMut::packed(&mut band, WIDTH, HEIGHT).unwrap();
        dequant::band(&offsets, &payload, output, one_thread(backend)).unwrap();
    };
    let mut group = criterion.benchmark_group("dequant");
    group.throughput(Throughput::Elements((WIDTH * HEIGHT) as u64));
    for backend in Backend::available() {
        group.bench_function(backend.to_string(), |b| b.iter(|| unpack(backend)));
    }
    group.finish();

    unpack(Backend::Auto);
    let bands = [Plane::packed(&band, WIDTH, HEIGHT).unwrap(); 4];
    let mut level = vec![0.0; 4 * WIDTH * HEIGHT];
    let mut group = criterion.benchmark_group("idwt");
    group.throughput(Throughput::Elements(level.len() as u64));
    for backend in Backend::available() {
        group.bench_function(backend.to_string(), |b| {
            b.iter(|| {
                let output = PlaneMut::packed(&mut level, 2 * WIDTH, 2 * HEIGHT).unwrap();
                idwt::level(bands, idwt::Shift::Dc, output, one_thread(backend)).unwrap();
            });
        });
    }
}

fn frames(criterion: &mut Criterion) {
    let stream = Stream::sample();
    let mut group = criterion.benchmark_group("frame");
    group.throughput(Throughput::Elements((stream.shape.width() * stream.shape.height()) as u64));
    for (name, arithmetic) in [("spec", Arithmetic::SPEC), ("fixed", Arithmetic::FIXED)] {
        for backend in Backend::available() {
            let execution = one_thread(backend).with_arithmetic(arithmetic);
            let mut play =
                stream.player(PixelFormat::Yuv8, Options::default().with_execution(execution));
            group.bench_function(format!("{name}/{backend}"), |b| b.iter(&mut play));
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    kernels(&mut criterion);
    frames(&mut criterion);
    criterion.final_summary();
}
