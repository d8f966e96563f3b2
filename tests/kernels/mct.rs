use std::array::from_fn;

use bitmirror::mct::{self, Rounding};
use bitmirror::{Arithmetic, Backend, Execution, Plane, PlaneMut, Result};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{
    bits, common, every_backend, fast_backends, hard_float, noise, on, reference, threaded,
};

type Transform = fn([&mut [f32]; 3], [f32; 3], Execution) -> Result<()>;

const TRANSFORMS: [Transform; 4] = [
    |planes, _, execution| mct::forward_rct(planes, execution),
    |planes, _, execution| mct::forward_ict(planes, execution),
    mct::inverse_rct,
    mct::inverse_ict,
];

fn apply(pixels: &[[f32; 3]], kernel: impl FnOnce([&mut [f32]; 3]) -> Result<()>) -> [Vec<f32>; 3] {
    let mut planes: [Vec<f32>; 3] = from_fn(|c| pixels.iter().map(|pixel| pixel[c]).collect());
    kernel(planes.each_mut().map(Vec::as_mut_slice)).unwrap();
    planes
}

/// The 2^16 level-shifted 8-bit colours that have one red.
fn colours(red: i32) -> Vec<[f32; 3]> {
    (0..1 << 16).map(|i| [red, i >> 8, i & 255].map(|c| (c - 128) as f32)).collect()
}

#[test]
fn the_rct_is_the_integer_one_and_round_trips_on_all_colours() {
    for red in 0..256 {
        let pixels: Vec<[u8; 3]> =
            (0..=u16::MAX).map(|i| [red as u8, (i >> 8) as u8, i as u8]).collect();
        let rgb = apply(&colours(red), |_| Ok(()));
        let integer = |[r, g, b]: [i32; 3]| [((r + 2 * g + b) >> 2) - 128, b - g, r - g];
        let expected: [Vec<f32>; 3] =
            from_fn(|c| pixels.iter().map(|p| integer(p.map(i32::from))[c] as f32).collect());
        let original: [Vec<f32>; 3] = from_fn(|c| pixels.iter().map(|p| p[c].into()).collect());
        for execution in every_backend() {
            let mut planes = rgb.clone();
            mct::forward_rct(planes.each_mut().map(Vec::as_mut_slice), execution).unwrap();
            assert!(planes == expected, "{execution:?}, red {red}");
            let views = planes.each_mut().map(Vec::as_mut_slice);
            mct::inverse_rct(views, [128.0; 3], execution).unwrap();
            assert!(planes == original, "{execution:?}, red {red}");
        }
    }
}

#[test]
fn the_float_rct_leaves_the_integer_one_at_24_bits() {
    for execution in every_backend() {
        let pixel = [4_429_369.0, 6_733_653.0, 4_065_131.0];
        assert_eq!(apply(&[pixel], |p| mct::forward_rct(p, execution))[0], [5_490_452.0]);
    }
}

#[test]
fn unit_inputs_give_the_published_constants() {
    let units = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for execution in every_backend() {
        let forward = apply(&units, |p| mct::forward_ict(p, execution)).map(|p| bits(&p));
        assert_eq!(forward[0], [0x3e99_1687, 0x3f16_45a2, 0x3de9_78d5]);
        assert_eq!(forward[1], [0xbe2c_cccd, 0xbea9_9ae9, 0x3f00_0000]);
        assert_eq!(forward[2], [0x3f00_0000, 0xbed6_5e89, 0xbda6_85db]);
        let inverse = apply(&units, |p| mct::inverse_ict(p, [0.0; 3], execution)).map(|p| bits(&p));
        assert_eq!(inverse[0], [0x3f80_0000, 0, 0x3fb3_74bc]);
        assert_eq!(inverse[1], [0x3f80_0000, 0xbeb0_31cf, 0xbf36_d1e1]);
        assert_eq!(inverse[2], [0x3f80_0000, 0x3fe2_d0e5, 0]);
    }
}

/// The shares were computed apart from this crate.
#[test]
fn the_pinned_forward_ict_differs_on_the_known_share_of_all_colours() {
    let mut differing = [0; 3];
    for pixels in (0..256).map(colours) {
        let strict = apply(&pixels, |p| mct::forward_ict(p, on(Backend::Auto)));
        let pinned = apply(&pixels, |p| mct::forward_ict_pinned(p, reference()));
        for (count, (strict, pinned)) in differing.iter_mut().zip(strict.iter().zip(&pinned)) {
            *count += strict.iter().zip(pinned).filter(|(a, b)| a != b).count();
        }
    }
    let per_mille = differing.map(|count| (count as f64 / 16_777.216).round());
    assert_eq!(per_mille, [284.0, 111.0, 108.0]);
}

#[test]
fn contraction_gives_the_pinned_forms_but_for_the_inverse_green() {
    let (pixels, fused) = (colours(77), reference().with_arithmetic(Arithmetic::NVIDIA));
    let pinned = apply(&pixels, |p| mct::forward_ict_pinned(p, reference()));
    assert!(apply(&pixels, |p| mct::forward_ict(p, fused)) == pinned);

    let pinned =
        apply(&pixels, |p| mct::inverse_ict_pinned(p, Rounding::None, [0.0; 3], reference()));
    let contracted = apply(&pixels, |p| mct::inverse_ict(p, [0.0; 3], fused));
    assert_eq!([0, 1, 2].map(|c| contracted[c] == pinned[c]), [true, false, true]);
}

#[test]
fn the_pinned_inverse_rounds_to_even_before_the_addend() {
    let kernel = |p: [&mut [f32]; 3]| {
        mct::inverse_ict_pinned(p, Rounding::NearestEven, [1.0; 3], reference())
    };
    assert_eq!(apply(&[[0.5, 0.0, 0.0], [1.5, 0.0, 0.0]], kernel)[1], [1.0, 3.0]);
    assert!(mct::forward_ict_pinned([&mut [], &mut [], &mut []], on(Backend::Portable)).is_err());
}

#[test]
fn the_transform_code_chooses_or_fails_without_touching_the_planes() {
    for execution in every_backend() {
        let run = |code, expected| {
            apply(&[[10.0, 4.0, 0.0]], |planes| {
                let status = mct::inverse(planes, code, [1.0, 2.0, 3.0], execution)?;
                assert_eq!((status.code, status.detail), expected);
                Ok(())
            })
            .concat()
        };
        assert_eq!(run(mct::REVERSIBLE, (0, 0)), [10.0, 11.0, 16.0]);
        assert_eq!(run(mct::IRREVERSIBLE, (0, 0))[0], 11.0);
        assert_eq!(run(2, (1, 2)), [10.0, 4.0, 0.0]);
        let empty = mct::inverse([&mut [], &mut [], &mut []], 2, [0.0; 3], execution).unwrap();
        assert_eq!(empty.code, 0);
    }
}

#[test]
fn planes_that_do_not_match_are_errors() {
    let error = mct::forward_rct([&mut [0.0], &mut [], &mut [0.0]], reference()).unwrap_err();
    assert!(error.to_string().contains("1, 0 and 1"), "{error}");

    let mut planes = [[0.0; 2]; 3];
    for (bytes, widths) in [(4, [1, 1, 1]), (3, [1, 2, 1])] {
        let mut widths = widths.into_iter();
        let views =
            planes.each_mut().map(|p| PlaneMut::packed(p, widths.next().unwrap(), 1).unwrap());
        let source = Plane::packed(&[0; 4], bytes, 1).unwrap();
        assert!(mct::deinterleave_rct_rgb8(source, 0, views, reference()).is_err());
    }
}

/// The planes' bits, with a column of sentinels after each row.
fn deinterleave(
    source: Plane<'_, u8>,
    offset: u32,
    [w, h]: [usize; 2],
    execution: Execution,
) -> [Vec<u32>; 3] {
    let mut planes = from_fn(|_| vec![7.5; (w + 1) * h]);
    let views = planes.each_mut().map(|plane| PlaneMut::new(plane, w, h, w + 1).unwrap());
    mct::deinterleave_rct_rgb8(source, offset, views, execution).unwrap();
    planes.map(|plane| bits(&plane))
}

#[test]
fn padding_is_black_and_keeps_the_sign_of_zero() {
    let source = Plane::new(&[10, 20, 40, 99, 0, 0, 0], 3, 2, 4).unwrap();
    for execution in every_backend() {
        let [y, cb, cr] = deinterleave(source, 0, [2, 3], execution);
        assert_eq!(y, bits(&[22.0, -0.0, 7.5, 0.0, -0.0, 7.5, -0.0, -0.0, 7.5]));
        assert_eq!([&cb[..2], &cr[..2]], [bits(&[20.0, 0.0]), bits(&[-10.0, 0.0])]);
        assert_eq!(deinterleave(source, 128, [2, 1], execution)[0], bits(&[-106.0, -128.0, 7.5]));
    }
}

#[test]
fn threads_change_nothing() {
    let values = noise(3 * 150_001);
    for transform in TRANSFORMS {
        let run = |execution| apply(values.as_chunks().0, |p| transform(p, [1.0; 3], execution));
        assert!(threaded(run) == run(reference()));
    }
    let bytes: Vec<u8> = values.iter().map(|x| (x * 256.0) as u8).collect();
    let run = |execution| {
        deinterleave(Plane::new(&bytes, 999, 440, 1001).unwrap(), 128, [340, 450], execution)
    };
    assert!(threaded(run) == run(reference()));
}

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn fast_transforms_equal_the_reference(
        pixels in vec([hard_float(), hard_float(), hard_float()], 0..35),
        addends in [hard_float(), hard_float(), hard_float()],
    ) {
        for transform in TRANSFORMS {
            let run = |execution| bits(&apply(&pixels, |p| transform(p, addends, execution)).concat());
            for execution in fast_backends() {
                prop_assert_eq!(run(execution), run(reference()), "{:?}", execution);
            }
        }
    }

    #[test]
    fn fast_deinterleaving_equals_the_reference(
        bytes in vec(any::<u8>(), 400),
        (width, height, gap) in (0..27usize, 0..4usize, 0..5usize),
        size in [0..27usize, 0..4usize],
        offset in prop_oneof![Just(0), Just(128), Just(1 << 31), any::<u32>()],
    ) {
        let source = Plane::new(&bytes, 3 * width, height, 3 * width + gap).unwrap();
        let expected = deinterleave(source, offset, size, reference());
        for execution in fast_backends() {
            prop_assert_eq!(&deinterleave(source, offset, size, execution), &expected);
        }
    }
}
