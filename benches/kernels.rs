//! Times the colour, sampling, presentation and conversion kernels on one thread, each beside a
//! yardstick from the same run. An argument keeps only the groups whose name contains it.

use std::hint::black_box;
use std::time::Instant;

use bitmirror::present::{self, Pixel, Rgb10A2};
use bitmirror::sample::{
    self, AddressMode, Filter, Layout, Lookup, Point, Sampler, Texels, Texture,
};
use bitmirror::{Backend, Execution, Plane, PlaneMut, Result, Threading, convert, f16, mct};

const WIDTH: usize = 3840;
const HEIGHT: usize = 2160;
const PIXELS: usize = WIDTH * HEIGHT;

fn main() {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let groups: [(&str, fn()); 4] =
        [("mct", colour), ("sample", sampling), ("present", presentation), ("convert", conversion)];
    groups.iter().filter(|(name, _)| name.contains(&filter)).for_each(|(_, group)| group());
}

fn on(backend: Backend) -> Execution {
    Execution::default().with_backend(backend).with_threading(Threading::Single)
}

fn fast_backends() -> impl Iterator<Item = Backend> {
    Backend::available().filter(|&backend| backend != Backend::Reference)
}

fn seconds(work: impl FnOnce() -> Result<()>) -> f64 {
    let start = Instant::now();
    work().expect("the arguments fit");
    start.elapsed().as_secs_f64()
}

/// The best of up to 9 runs. Slow work stops after a third of a second.
fn best(mut work: impl FnMut() -> Result<()>) -> f64 {
    let start = Instant::now();
    let runs = (0..9).take_while(|&run| run == 0 || start.elapsed().as_millis() < 333);
    runs.map(|_| seconds(&mut work)).fold(f64::INFINITY, f64::min)
}

/// Values from 0 to 1 without a pattern that a cache or a predictor could use.
fn noise(count: usize) -> Vec<f32> {
    let mut state = 1u64;
    let next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f32 / 16_777_216.0
    };
    std::iter::repeat_with(next).take(count).collect()
}

/// Prints the time on every backend, and how many times the reference's speed that is.
fn against_reference(name: &str, mut kernel: impl FnMut(Execution) -> Result<()>) {
    let reference = best(|| kernel(on(Backend::Reference)));
    print!("  {name:<32} reference {:7.1} ms", reference * 1e3);
    for backend in fast_backends() {
        let time = best(|| kernel(on(backend)));
        print!("   {backend} {:6.2} ms {:5.1}x", time * 1e3, reference / time);
    }
    println!();
}

fn negate([a, b, c]: [&mut [f32]; 3]) -> Result<()> {
    for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
        (*a, *b, *c) = (-*a, -*b, -*c);
    }
    Ok(())
}

fn colour() {
    type Transform = fn([&mut [f32]; 3], Execution) -> Result<()>;
    let transforms: [(&str, Transform); 4] = [
        ("forward RCT", mct::forward_rct),
        ("inverse RCT", |planes, execution| mct::inverse_rct(planes, [128.0; 3], execution)),
        ("forward ICT", mct::forward_ict),
        ("inverse ICT", |planes, execution| mct::inverse_ict(planes, [128.0; 3], execution)),
    ];
    println!("mct, 4K in place; speed as a share of a loop that negates the same three planes");
    let bytes: Vec<u8> = noise(3 * PIXELS).iter().map(|x| (x * 256.0) as u8).collect();
    let mut planes: [Vec<f32>; 3] =
        [0, 1, 2].map(|c| bytes[c..].iter().step_by(3).map(|&byte| byte.into()).collect());
    for (name, transform) in transforms {
        print!("  {name:<12}");
        for backend in fast_backends() {
            // Taking turns exposes both to the same disturbances.
            let (mut time, mut floor) = (f64::INFINITY, f64::INFINITY);
            for _ in 0..12 {
                floor = floor.min(seconds(|| negate(black_box(views(&mut planes)))));
                time = time.min(seconds(|| transform(views(&mut planes), on(backend))));
            }
            let share = 100.0 * floor / time;
            print!(
                "   {backend} {:5.2} ms, negate {:5.2} ms: {share:3.0} %",
                time * 1e3,
                floor * 1e3
            );
        }
        println!();
    }
    // These have no fast path.
    let execution = on(Backend::Reference);
    let forward = best(|| mct::forward_ict_pinned(views(&mut planes), execution));
    let inverse = best(|| {
        mct::inverse_ict_pinned(views(&mut planes), mct::Rounding::None, [128.0; 3], execution)
    });
    println!(
        "  pinned ICT, reference: forward {:.1} ms, inverse {:.1} ms",
        forward * 1e3,
        inverse * 1e3
    );
    against_reference("RGB8 deinterleave and RCT", |execution| {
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

fn sampling() {
    println!("sample, 2^20 points scattered over 2^16 texels");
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
        against_reference(name, |execution| {
            let (texture, lookup) = (Texture::new(layout, texels)?, Lookup::default());
            sample::sample_batch(&texture, sampler, lookup, &points, &mut results, execution)
        });
    }
    against_reference("2D gather", |execution| {
        let texture = Texture::new(square, rgba)?;
        sample::gather_batch(&texture, linear, 0, [0, 0], &points, &mut results, execution)
    });
}

fn presentation() {
    println!("present, into 4K RGBA f16; the source is noise");
    let values = noise(4 * PIXELS);
    let floats = values.as_chunks::<4>().0;
    let wide: Vec<[u16; 4]> = floats.iter().map(|p| p.map(|x| (x * 65536.0) as u16)).collect();
    let packed: Vec<_> = wide.iter().copied().map(Rgb10A2::from_codes).collect();
    let mut pixels = vec![[f16::ONE; 4]; PIXELS];

    fn frame(pixels: &mut [[f16; 4]]) -> PlaneMut<'_, [f16; 4]> {
        PlaneMut::packed(pixels, WIDTH, HEIGHT).unwrap()
    }
    fn pq<S: Pixel>(name: &str, source: &[S], pixels: &mut [[f16; 4]]) {
        against_reference(name, |execution| {
            present::pq_to_scrgb(Plane::packed(source, WIDTH, HEIGHT)?, frame(pixels), execution)
        });
    }
    pq("PQ to scRGB, 10-bit", &packed, &mut pixels);
    pq("PQ to scRGB, 16-bit", &wide, &mut pixels);
    pq("PQ to scRGB, f32", floats, &mut pixels);
    for (name, shrink) in [("copy, 10-bit", 1), ("copy, 10-bit from 1080p", 2)] {
        against_reference(name, |execution| {
            let source = Plane::packed(&packed, WIDTH / shrink, HEIGHT / shrink)?;
            present::copy(source, 2.5, frame(&mut pixels), execution)
        });
    }
    against_reference("solid", |execution| present::solid([0.5; 4], frame(&mut pixels), execution));
    against_reference("attribute", |execution| present::attribute(frame(&mut pixels), execution));
    let mut depth = vec![1.0; PIXELS];
    against_reference("depth-only, f32", |execution| {
        present::depth_only(PlaneMut::packed(&mut depth, WIDTH, HEIGHT)?, execution)
    });
}

fn conversion() {
    println!("convert, one 4K plane");
    let input: Vec<f32> = noise(PIXELS).iter().map(|x| x * 6e9 - 1e9).collect();
    let mut output = vec![1; PIXELS];
    against_reference("saturate to u32", |execution| {
        convert::saturate_u32(&input, &mut output, execution)
    });
    against_reference("the whole kernel, 1000 times", |execution| {
        (0..1000).try_for_each(|k| {
            let source = Plane::packed(input.as_chunks::<4>().0, 1000, 1000)?;
            let destination = PlaneMut::packed(output.as_chunks_mut().0, 1000, 1000)?;
            convert::diagonal_texel(source, k, 64, destination, execution)
        })
    });
}
