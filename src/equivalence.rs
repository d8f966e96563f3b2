//! One harness that holds every backend of the PyroWave kernels and decoder against the reference.

use std::fmt::Debug;

use half::f16;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rayon::ThreadPoolBuilder;

use crate::base::arithmetic::canonical;
use crate::base::rng::Rng;
use crate::cases::block::Recipe;
use crate::idwt::Shift;
use crate::pyrowave::decode::fast::schedule::CUTS;
use crate::pyrowave::{
    BitDepth, Chroma, Colour, Decoder, Downscale, Matrix, Options, Picture, PixelFormat, Primaries,
    Range, Shape, Siting, Transfer,
};
use crate::simd::tests::on_every_backend;
use crate::{
    Arithmetic, Backend, Coefficient, Execution, Plane, PlaneMut, Threading, cases, dequant, idwt,
};

/// Runs `run` on the reference, then on each of `backends` with one thread and with five, and
/// requires equal results. The five leave out the backend's optional extensions.
#[track_caller]
fn assert_agreement<T: PartialEq + Debug + Send>(
    backends: impl IntoIterator<Item = Backend>,
    run: impl Fn(Execution) -> Vec<T> + Sync,
) {
    // WebAssembly cannot start threads, so its second run has one too.
    let has_threads = !cfg!(target_family = "wasm");
    let pool = has_threads.then(|| ThreadPoolBuilder::new().num_threads(5).build().unwrap());
    let alone = Execution::default().with_threading(Threading::Single);
    let expected = run(alone.with_backend(Backend::Reference));
    for backend in backends {
        let shared = Execution { backend, plain: true, ..Execution::default() };
        let on_five =
            pool.as_ref().map_or_else(|| run(shared), |pool| pool.install(|| run(shared)));
        for (threads, got) in [(1, run(alone.with_backend(backend))), (5, on_five)] {
            assert_eq!(got.len(), expected.len());
            if let Some(i) = (0..got.len()).find(|&i| got[i] != expected[i]) {
                let (got, expected) = (&got[i], &expected[i]);
                panic!("{backend}, {threads} threads: element {i} is {got:x?}, not {expected:x?}");
            }
        }
    }
}

fn fast_backends() -> impl Iterator<Item = Backend> {
    Backend::available().skip(1)
}

/// Lets `write` fill a plane in the middle of sentinels, and returns the bits of all of it.
fn guarded<T: Coefficient>(
    (width, height, padding): (usize, usize, usize),
    write: impl FnOnce(PlaneMut<'_, T>),
) -> Vec<u32> {
    let (stride, sentinel) = (width + padding, T::store(-1234.0, Arithmetic::SPEC));
    let mut memory = vec![sentinel; 9 + stride * height + 9];
    write(PlaneMut::new(&mut memory[9..], width, height, stride).unwrap());
    for (i, value) in memory.iter().enumerate() {
        let inside = (9..9 + stride * height).contains(&i) && (i - 9) % stride < width;
        assert!(inside || value.load() == sentinel.load(), "sentinel {i} was overwritten");
    }
    memory.into_iter().map(|value| canonical(value.load()).to_bits()).collect()
}

fn recipes() -> impl Strategy<Value = Recipe> {
    prop_oneof![
        Just(Recipe::ORDINARY),
        Just(Recipe::ANYTHING),
        Just(Recipe::SUBNORMAL),
        (0..=15u32).prop_map(Recipe::with_base_planes),
        // Lone cells, around which the fast path switches between its shortcuts.
        (5..60u32, 3..40u32).prop_map(|(blocks, cells)| Recipe {
            blocks,
            cells,
            ..Recipe::ORDINARY
        }),
        Just(Recipe { blocks: 15, cells: 10, quant_codes: 0..=120, ..Recipe::ANYTHING }),
    ]
}

fn check_band(recipe: &Recipe, size: (usize, usize, usize), seed: u64) {
    let (offsets, payload) =
        recipe.band(size.0.div_ceil(32) * size.1.div_ceil(32), &mut Rng::new(seed));
    assert_agreement(fast_backends(), |execution| {
        let halves = guarded::<f16>(size, |band| {
            dequant::band(&offsets, &payload, band, execution).unwrap()
        });
        let floats = guarded::<f32>(size, |band| {
            dequant::band(&offsets, &payload, band, execution).unwrap()
        });
        [halves, floats].concat()
    });
}

fn check_level<T: Coefficient>(
    size: (usize, usize),
    crop: usize,
    shift: Shift,
    wild: u32,
    seed: u64,
) {
    let mut rng = Rng::new(seed);
    let mut coefficient = |_| match rng.within(0..=999) {
        roll if roll < wild => f32::from_bits(rng.bits()),
        roll if roll < 400 => [0.0, -0.0][roll as usize % 2],
        _ => rng.bits() as i32 as f32 / 2f32.powi(rng.within(28..=58) as i32),
    };
    let stride = size.0 + 3;
    let mut band = || {
        (0..stride * size.1).map(&mut coefficient).map(|x| T::store(x, Arithmetic::SPEC)).collect()
    };
    let bands: [Vec<T>; 4] = [band(), band(), band(), band()];
    let bands = bands.each_ref().map(|band| Plane::new(band, size.0, size.1, stride).unwrap());
    assert_agreement(fast_backends(), |execution| {
        let size = (2 * size.0 - crop, 2 * size.1 - crop, crop);
        guarded(size, |output| idwt::level(bands, shift, output, execution).unwrap())
    });
}

const FORMATS: [PixelFormat; 10] = {
    use PixelFormat::*;
    [Yuv8, Yuv10, Yuv16, YuvF32, Rgba, Bgra, ScRgb, Rgba16, Nv12, P010]
};

/// How a frame is decoded.
#[derive(Clone, Copy, Debug)]
struct Decoding {
    format: PixelFormat,
    arithmetic: Arithmetic,
    downscale: Downscale,
}

const ARITHMETICS: [Arithmetic; 2] = [Arithmetic::SPEC, Arithmetic::FIXED];

fn check_frame(
    backends: impl IntoIterator<Item = Backend>,
    shape: Shape,
    Decoding { format, arithmetic, downscale }: Decoding,
    recipe: &Recipe,
    seed: u64,
) {
    let mut rng = Rng::new(seed);
    let frame = cases::frame::random(shape, recipe, &mut rng);
    let earlier = cases::frame::random(shape, &Recipe { blocks: 30, ..Recipe::ANYTHING }, &mut rng);
    let is_scrgb = format == PixelFormat::ScRgb;
    let colour = Colour {
        primaries: if is_scrgb || rng.percent(70) { Primaries::Bt2020 } else { Primaries::Bt709 },
        transfer: if is_scrgb || seed % 2 == 1 { Transfer::Pq } else { Transfer::Sdr },
        matrix: Matrix::ALL[rng.within(0..=2) as usize],
        range: if rng.percent(50) { Range::Full } else { Range::Limited },
        siting: if rng.percent(50) { Siting::Centre } else { Siting::Left },
        bit_depth: BitDepth::new(rng.within(7..=16) as u8).ok(),
    };
    let padding = rng.within(0..=5) as usize;
    let shape = shape.downscaled(downscale);
    assert_agreement(backends, |execution| {
        let sizes = format.plane_sizes(shape).map(|(row, rows)| (row + padding, rows));
        let mut planes: Vec<_> =
            sizes.map(|(stride, rows)| (vec![0xa5; stride * rows + 40], stride)).collect();
        let options = Options::default().with_execution(execution.with_arithmetic(arithmetic));
        let mut decoder = Decoder::new(options.with_downscale(downscale)).unwrap();
        // Nothing of an earlier frame may linger in the fast decoder's buffers.
        let frames = [&earlier, &frame];
        CUTS.set(0);
        for frame in &frames[usize::from(execution.backend == Backend::Reference)..] {
            let planes = planes.iter_mut().map(|(bytes, stride)| (&mut bytes[1..], *stride));
            let picture = Picture::strided(format, shape, planes).unwrap().with_colour(colour);
            decoder.decode(frame, picture).unwrap();
        }
        let shared = execution.backend != Backend::Reference && execution.threads() > 1;
        // Five threads leave three planes of one size whole.
        let equal_planes = shape.chroma() == Chroma::Yuv444 && planes.len() == 3;
        if shared && !equal_planes && shape.width() >= 128 && shape.height() >= 64 {
            assert!(CUTS.get() > 0, "{shape} as {format} was not split between the threads");
        }
        planes.into_iter().flat_map(|(bytes, _)| bytes).collect()
    });
}

#[test]
fn blocks_of_every_plane_count() {
    for base in 0..=15 {
        for coefficients in [5, 100] {
            check_band(&Recipe { coefficients, ..Recipe::with_base_planes(base) }, (64, 64, 0), 1);
        }
    }
}

on_every_backend!(a_frame_in_each_arithmetic, |backend| {
    for arithmetic in ARITHMETICS {
        let decoding =
            Decoding { format: PixelFormat::Nv12, arithmetic, downscale: Downscale::None };
        let shape = Shape::new(290, 100, Chroma::Yuv420).unwrap();
        check_frame([backend], shape, decoding, &Recipe::ORDINARY, 0);
    }
});

#[test]
fn every_format_in_each_arithmetic() {
    let recipe = Recipe { blocks: 40, cells: 30, ..Recipe::ORDINARY };
    for (seed, format) in (0..).zip(FORMATS) {
        for arithmetic in ARITHMETICS {
            let decoding = Decoding { format, arithmetic, downscale: Downscale::None };
            let shape = Shape::new(134, 126, Chroma::Yuv420).unwrap();
            check_frame(fast_backends(), shape, decoding, &recipe, seed);
        }
    }
}

#[test]
fn tone_mapping_and_downscaled_chroma_in_each_arithmetic() {
    let recipe = Recipe { blocks: 40, cells: 30, ..Recipe::ORDINARY };
    let shape = Shape::new(602, 38, Chroma::Yuv420).unwrap();
    for arithmetic in ARITHMETICS {
        // Odd seeds make a PQ stream.
        for (format, downscale, seed) in [
            (PixelFormat::Rgba, Downscale::None, 1),
            (PixelFormat::Bgra, Downscale::Half, 3),
            (PixelFormat::YuvF32, Downscale::Quarter, 4),
            (PixelFormat::Nv12, Downscale::Eighth, 6),
        ] {
            check_frame(
                fast_backends(),
                shape,
                Decoding { format, arithmetic, downscale },
                &recipe,
                seed,
            );
        }
    }
}

#[test]
fn frames_tall_enough_for_threads_to_take_over_rows() {
    let recipe = Recipe { blocks: 40, cells: 30, ..Recipe::ORDINARY };
    for (arithmetic, chroma) in ARITHMETICS.into_iter().zip([Chroma::Yuv420, Chroma::Yuv444]) {
        let decoding =
            Decoding { format: PixelFormat::Bgra, arithmetic, downscale: Downscale::None };
        check_frame(fast_backends(), Shape::new(134, 1030, chroma).unwrap(), decoding, &recipe, 0);
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(0xb17),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    })]

    #[test]
    fn bands(recipe in recipes(), size in (1..100usize, 1..100usize, 0..4usize), seed: u64) {
        check_band(&recipe, size, seed);
    }

    #[test]
    fn damaged_blocks_get_the_same_verdict(recipe in recipes(), seed: u64) {
        let mut rng = Rng::new(seed);
        let sound = recipe.block(&mut rng).record(0, 0);
        let damaged = (0..32).map(|_| {
            let mut record = sound.clone();
            record[rng.within(0..=sound.len().min(80) as u32 - 1) as usize] ^= 1 << rng.within(0..=7);
            record
        });
        let damaged: Vec<_> = damaged.collect();
        assert_agreement(fast_backends(), |execution| {
            let verdict = |record: &Vec<u8>| {
                let mut band = vec![0f32; 1024];
                let outcome = dequant::band(&[0], record, PlaneMut::packed(&mut band, 32, 32).unwrap(), execution);
                outcome.map(|()| band).map_err(|error| error.to_string())
            };
            damaged.iter().map(verdict).collect()
        });
    }

    #[test]
    fn levels(size in (4..70usize, 4..90usize), crop in 0..4usize, dc: bool, wild in 0..3u32, seed: u64) {
        let shift = if dc { Shift::Dc } else { Shift::None };
        check_level::<f16>(size, crop, shift, wild, seed);
        check_level::<f32>(size, crop, shift, wild, seed);
    }

    #[test]
    fn frames(
        (width, height) in prop_oneof![
            (128..330usize, 64..200usize),
            (1..330usize, 1..200usize),
            (1..1200usize, 1..9usize),
        ],
        subsampled: bool,
        format in 0..FORMATS.len(),
        arithmetic in select(&ARITHMETICS),
        divisor in select(&[1, 1, 1, 1, 2, 4, 8]),
        recipe in recipes(),
        seed: u64,
    ) {
        let shape = match subsampled || format >= 8 {
            true => Shape::new(width.next_multiple_of(2), height.next_multiple_of(2), Chroma::Yuv420),
            false => Shape::new(width, height, Chroma::Yuv444),
        };
        let decoding = Decoding { format: FORMATS[format], arithmetic, downscale: Downscale::new(divisor).unwrap() };
        check_frame(fast_backends(), shape.unwrap(), decoding, &recipe, seed);
    }
}
