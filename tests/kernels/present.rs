use std::array::from_fn;

use bitmirror::present::{self, Pixel, Rgb10A2};
use bitmirror::{Arithmetic, Backend, Execution, Plane, PlaneMut, Result, f16};
use bytemuck::cast_slice;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{
    bits, common, every_backend, fast_backends, hard_float, noise, on, reference, threaded,
};

#[derive(Clone, Copy, Debug)]
enum Shader {
    Copy(f32),
    Pq,
    Solid([f32; 4]),
    Attribute,
}

/// The target's pixels. It checks that the padding after each row survives.
fn draw<S: Pixel, T: Pixel>(
    shader: Shader,
    source: Plane<'_, S>,
    [w, h]: [usize; 2],
    execution: Execution,
) -> Result<Vec<T>> {
    let sentinel = [0x5a; 16];
    let sentinel = &sentinel[..size_of::<T>()];
    let mut pixels: Vec<T> = vec![bytemuck::pod_read_unaligned(sentinel); (w + 1) * h];
    let target = PlaneMut::new(&mut pixels, w, h, w + 1)?;
    match shader {
        Shader::Copy(scale) => present::copy(source, scale, target, execution)?,
        Shader::Pq => present::pq_to_scrgb(source, target, execution)?,
        Shader::Solid(colour) => present::solid(colour, target, execution)?,
        Shader::Attribute => present::attribute(target, execution)?,
    }
    assert!(pixels.chunks(w + 1).all(|row| bytemuck::bytes_of(&row[w]) == sentinel));
    Ok(pixels.chunks(w + 1).flat_map(|row| &row[..w]).copied().collect())
}

fn row<S: Pixel, T: Pixel>(shader: Shader, source: &[S], execution: Execution) -> Vec<T> {
    draw(shader, Plane::packed(source, source.len(), 1).unwrap(), [source.len(), 1], execution)
        .unwrap()
}

#[track_caller]
fn assert_pq_backends_agree<S: Pixel>(source: &[S]) {
    let run = |execution| bits(row::<S, [f32; 4]>(Shader::Pq, source, execution).as_flattened());
    let expected = run(reference());
    fast_backends().for_each(|execution| assert!(run(execution) == expected, "{execution:?}"));
}

/// A code, its nits from 60-digit arithmetic, and its bits without and with contraction.
const CHECK_VALUES: [(f32, f64, u32, u32); 10] = [
    (0.0, 0.0, 0, 0),
    (1.0 / 1023.0, 4.042_271_76e-5, 0x3507_a29e, 0x3507_a2ba),
    (64.0 / 1023.0, 0.100_853_51, 0x3aa5_3d06, 0x3aa5_3d31),
    (0.25, 5.154_176_01, 0x3d83_f29a, 0x3d83_f294),
    (0.5, 92.245_709, 0x3f93_9704, 0x3f93_97b0),
    (520.0 / 1023.0, 100.229_886, 0x3fa0_5e43, 0x3fa0_5e43),
    (594.0 / 1023.0, 202.915_105, 0x4022_54b7, 0x4022_557f),
    (0.75, 983.377_856, 0x4144_ad1e, 0x4144_ac2a),
    (769.0 / 1023.0, 998.932_391, 0x4147_c966, 0x4147_ca24),
    (1.0, 10000.0, 0x42fa_0000, 0x42fa_0000),
];

#[test]
fn the_curve_gives_the_check_values() {
    for (code, nits, unfused, fused) in CHECK_VALUES {
        assert_eq!(present::pq_to_linear(code, Arithmetic::SPEC).to_bits(), unfused, "{code}");
        assert_eq!(present::pq_to_linear(code, Arithmetic::NVIDIA).to_bits(), fused, "{code}");
        // The red row sums to 1, so grey stays what it is.
        let [red, ..] = present::pq_to_scrgb_interval([code; 3]).unwrap();
        assert!(red.contains(&((nits / 80.0) as f32)), "{code}: {red:?}");
        assert!(red.end() - red.start() <= red.end() * 0.01 + 1e-37, "{code}: {red:?}");
    }
}

#[test]
fn the_matrix_follows_the_curve_and_alpha_passes() {
    let source = [[1.0, 1.0, 1.0, 0.3], [1.0, 0.0, 0.0, f32::INFINITY], [7.3e-7, -0.0, 0.0, -2.0]];
    let red = [1.660_491 * 125.0, -0.124_55 * 125.0, -0.018_151 * 125.0, f32::INFINITY];
    for execution in every_backend() {
        let result: Vec<[f32; 4]> = row(Shader::Pq, &source, execution);
        assert_eq!(result, [[125.0, 125.000_13, 125.0, 0.3], red, [0.0, 0.0, 0.0, -2.0]]);
    }
}

#[test]
fn what_a_gpu_leaves_undefined_is_nan_and_has_no_interval() {
    for code in [-0.1, 2.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN] {
        assert!(present::pq_to_linear(code, Arithmetic::SPEC).is_nan());
        assert_eq!(present::pq_to_scrgb_interval([0.5, code, 0.5]), None);
    }
    assert_eq!(present::pow_interval(0.0, 0.0), None);
    assert_eq!(present::pow_interval(1e30, 2.0), None);
    assert_eq!(present::pow_interval(0.0, 2.0), Some(0.0..=0.0));
}

#[test]
fn the_interval_holds_every_arithmetic_on_all_10_bit_codes() {
    let source: Vec<[f32; 4]> = (0..1024u16)
        .map(|i| [i, i * 7 % 1024, i * 33 % 1024, 0].map(|c| f32::from(c) / 1023.0))
        .collect();
    for arithmetic in [Arithmetic::SPEC, Arithmetic::NVIDIA, Arithmetic::APPLE] {
        let results: Vec<[f32; 4]> =
            row(Shader::Pq, &source, reference().with_arithmetic(arithmetic));
        for (&[r, g, b, _], result) in source.iter().zip(results) {
            let intervals = present::pq_to_scrgb_interval([r, g, b]).unwrap();
            assert!(intervals.iter().zip(result).all(|(interval, x)| interval.contains(&x)));
        }
    }
}

#[test]
fn the_tables_equal_the_reference_on_every_code() {
    let grey = |code: u16| [code; 4];
    assert_pq_backends_agree(&(0..=u16::MAX).map(grey).collect::<Vec<_>>());
    assert_pq_backends_agree(
        &(0..=u16::MAX).map(|c| grey(c).map(f16::from_bits)).collect::<Vec<_>>(),
    );
    assert_pq_backends_agree(&(0..1024).map(|c| Rgb10A2::from_codes(grey(c))).collect::<Vec<_>>());
    assert_pq_backends_agree(&(0..=u8::MAX).map(|c| [c; 4]).collect::<Vec<_>>());
}

/// Every `step`th f32 from 0 to a little past the pole.
fn sweep_the_curve(step: usize) {
    let mut codes = (0..=2.1f32.to_bits()).step_by(step).map(f32::from_bits).peekable();
    while codes.peek().is_some() {
        let pixel = |_| from_fn(|c| if c < 3 { codes.next().unwrap_or(1.0) } else { 0.0 });
        assert_pq_backends_agree(&(0..1 << 14).map(pixel).collect::<Vec<[f32; 4]>>());
    }
}

#[test]
fn the_series_equals_the_reference_across_f32() {
    sweep_the_curve(2003);
}

#[test]
#[ignore = "takes minutes"]
fn the_series_equals_the_reference_on_every_f32() {
    sweep_the_curve(1);
}

#[test]
fn the_triangle_covers_the_target() {
    let corners = [0, 1, 2].map(present::vertex);
    assert_eq!(
        corners.map(|v| v.position),
        [[-1., -1., 0., 1.], [3., -1., 0., 1.], [-1., 3., 0., 1.]]
    );
    assert_eq!(
        corners.map(|v| v.attribute),
        [[0., 0., 0., 1.], [2., 0., 0., 1.], [0., 2., 0., 1.]]
    );
    let nothing = Plane::<[u8; 4]>::packed(&[], 0, 0).unwrap();
    for execution in every_backend() {
        let pixels: Vec<[f32; 4]> = draw(Shader::Attribute, nothing, [4, 2], execution).unwrap();
        assert_eq!([pixels[0], pixels[7]], [[0.125, 0.25, 0.0, 1.0], [0.875, 0.75, 0.0, 1.0]]);
        let mut depth = [1.0; 3];
        present::depth_only(PlaneMut::new(&mut depth, 1, 2, 2).unwrap(), execution).unwrap();
        assert_eq!(depth, [0.0, 1.0, 0.0]);
        assert!(draw::<_, [u8; 4]>(Shader::Pq, nothing, [1, 1], execution).is_err());
    }
}

#[test]
fn a_scale_of_one_does_no_arithmetic() {
    let (source, flushing) =
        ([[-0.0, 1e-40, 3.0, 1e-40]], reference().with_arithmetic(Arithmetic::APPLE));
    let copy =
        |scale, execution| bits(&row::<_, [f32; 4]>(Shader::Copy(scale), &source, execution)[0]);
    for execution in every_backend().chain([flushing]) {
        assert_eq!(copy(1.0, execution), bits(&source[0]));
    }
    assert_eq!(copy(2.0, flushing), bits(&[-0.0, 0.0, 6.0, 0.0]));
}

#[test]
fn halving_averages_four_texels() {
    let source = [1.0, 2.0, 10.0, 20.0, 3.0, 6.0, 30.0, 40.0].map(|x: f32| [x; 4]);
    for execution in every_backend() {
        let source = Plane::packed(&source, 4, 2).unwrap();
        let result: Vec<[f32; 4]> = draw(Shader::Copy(2.0), source, [2, 1], execution).unwrap();
        assert_eq!(result, [[6.0, 6.0, 6.0, 3.0], [50.0, 50.0, 50.0, 25.0]]);
    }
}

#[test]
fn stores_round_as_the_arithmetic_says() {
    let source = [[1.0009f32, 1e9, 0.5, 0.0]];
    let nvidia = on(Backend::Auto).with_arithmetic(Arithmetic::NVIDIA);
    let half =
        |execution| row::<_, [f16; 4]>(Shader::Copy(1.0), &source, execution)[0].map(f16::to_bits);
    assert_eq!(
        [half(reference()), half(nvidia)],
        [[0x3c01, 0x7c00, 0x3800, 0], [0x3c00, 0x7bff, 0x3800, 0]]
    );
    assert_eq!(row::<_, [u8; 4]>(Shader::Copy(1.0), &source, nvidia), [[255, 255, 127, 0]]);
    assert_eq!(
        row::<_, Rgb10A2>(Shader::Copy(1.0), &[[255u8, 0, 0, 255]], nvidia),
        [Rgb10A2(0xc000_03ff)]
    );
}

#[test]
fn threads_and_long_rows_change_nothing() {
    let values = noise(4 * 601 * 120);
    let source = Plane::packed(values.as_chunks::<4>().0, 601, 120).unwrap();
    let cases = [
        (Shader::Pq, [601, 120]),
        (Shader::Copy(0.5), [777, 131]),
        (Shader::Attribute, [601, 120]),
    ];
    for (shader, size) in cases {
        let run = |execution| draw::<_, [f32; 4]>(shader, source, size, execution).unwrap();
        assert!(threaded(run) == run(reference()), "{shader:?}");
    }
}

/// The bits of one draw into each target format.
fn every_target<S: Pixel>(
    shader: Shader,
    source: Plane<'_, S>,
    size: [usize; 2],
    execution: Execution,
) -> Result<[Vec<u32>; 5]> {
    let halves: Vec<[f16; 4]> = draw(shader, source, size, execution)?;
    let wide: Vec<[u16; 4]> = draw(shader, source, size, execution)?;
    Ok([
        bits(draw::<S, [f32; 4]>(shader, source, size, execution)?.as_flattened()),
        bits(&halves.iter().flatten().map(|x| x.to_f32()).collect::<Vec<_>>()),
        wide.iter().flatten().map(|&code| code.into()).collect(),
        draw(shader, source, size, execution)?.into_iter().map(u32::from_le_bytes).collect(),
        draw(shader, source, size, execution)?.into_iter().map(|Rgb10A2(word)| word).collect(),
    ])
}

fn backends_agree<S: Pixel>(
    shader: Shader,
    pixels: &[S],
    [w, h]: [usize; 2],
    size: [usize; 2],
) -> Result<(), TestCaseError> {
    let source = Plane::new(pixels, w, h, w + 1)?;
    let expected = every_target(shader, source, size, reference())?;
    for execution in fast_backends() {
        prop_assert_eq!(
            &every_target(shader, source, size, execution)?,
            &expected,
            "{:?}",
            execution
        );
    }
    Ok(())
}

proptest! {
    #![proptest_config(common::seeded(150))]

    #[test]
    fn fast_shaders_equal_the_reference(
        shader in prop_oneof![
            3 => Just(Shader::Pq),
            1 => Just(Shader::Copy(1.0)),
            2 => hard_float().prop_map(Shader::Copy),
            1 => [hard_float(), hard_float(), hard_float(), hard_float()].prop_map(Shader::Solid),
            1 => Just(Shader::Attribute),
        ],
        values in vec(prop_oneof![hard_float(), 0f32..1.0], 4 * 20 * 4),
        from in [1..20usize, 1..5usize],
        to in prop::option::of([0..20usize, 0..7usize]),
    ) {
        let to = to.unwrap_or(from);
        backends_agree::<[f32; 4]>(shader, cast_slice(&values), from, to)?;
        backends_agree::<[f16; 4]>(shader, cast_slice(&values), from, to)?;
        backends_agree::<[u16; 4]>(shader, cast_slice(&values), from, to)?;
        backends_agree::<[u8; 4]>(shader, cast_slice(&values), from, to)?;
        backends_agree::<Rgb10A2>(shader, cast_slice(&values), from, to)?;
    }

    #[test]
    fn the_pow_interval_holds_the_usual_implementations(x in 1e-9f32..50.0, y in -4f32..7.0) {
        let interval = present::pow_interval(x, y).unwrap();
        let exact = present::pow(x, y);
        // Up to 9 parts in 10^7 are less than 16 ulp.
        for result in [x.powf(y), (y * x.log2()).exp2(), exact * 0.999_999_1, exact * 1.000_000_8] {
            prop_assert!(interval.contains(&result), "{:?} lacks {}", interval, result);
        }
    }
}
