use bitmirror::{Execution, Plane, PlaneMut, Result, convert};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{common, every_backend, fast_backends, hard_float, noise, reference, threaded};

const UNTOUCHED: [u32; 4] = [77; 4];

fn saturate(input: &[f32], execution: Execution) -> Vec<u32> {
    let mut output = vec![77; input.len()];
    convert::saturate_u32(input, &mut output, execution).unwrap();
    output
}

/// The 3x3 destination after a run on a 2x2 source.
fn kernel<const N: usize>(
    texels: &[[f32; N]],
    k: i32,
    n: i32,
    execution: Execution,
) -> Result<[[u32; 4]; 9]> {
    let mut result = [UNTOUCHED; 9];
    let destination = PlaneMut::packed(&mut result, 3, 3)?;
    convert::diagonal_texel(Plane::packed(texels, 2, 2)?, k, n, destination, execution)?;
    Ok(result)
}

#[test]
fn conversion_truncates_and_saturates_below_the_top() {
    let (input, expected): (Vec<f32>, Vec<u32>) = [
        (f32::NAN, 0),
        (-f32::NAN, 0),
        (f32::from_bits(0x7f80_0001), 0),
        (f32::NEG_INFINITY, 0),
        (-1.0, 0),
        (0.999_999_94, 0),
        (2.5, 2),
        (2_147_483_520.0, 0x7fff_ff80),
        (2_147_483_648.0, 0x8000_0000),
        (4_294_967_040.0, 0xffff_ff00),
        (4_294_967_296.0, 0xffff_ff00),
        (f32::INFINITY, 0xffff_ff00),
    ]
    .into_iter()
    .unzip();
    for execution in every_backend() {
        assert_eq!(saturate(&input, execution), expected, "{execution:?}");
        assert!(convert::saturate_u32(&input, &mut [0], execution).is_err());
    }
}

#[test]
fn the_kernel_stores_one_texel_or_none() {
    let (rgba, rg) = ([[1.5, -2.0, 3e20, 4.0]; 4], [[5.0, 6.0]; 4]);
    let only =
        |index: usize, texel| std::array::from_fn(|i| if i == index { texel } else { UNTOUCHED });
    for execution in every_backend() {
        let converted = only(4, [1, 0, convert::SATURATED, 4]);
        assert_eq!(kernel(&rgba, 1, 1, execution).unwrap(), converted);
        assert_eq!(kernel(&rgba, 1, 2_147_483_640, execution).unwrap(), converted);
        assert_eq!(kernel(&rg, 0, 9, execution).unwrap(), only(0, [5, 6, 0, 1]));
        assert_eq!(kernel(&rgba, 2, 9, execution).unwrap(), only(8, [0; 4]));
        assert_eq!(kernel(&rg, 2, 9, execution).unwrap(), only(8, [0, 0, 0, 1]));
        for (k, n) in [(1, 0), (1, i32::MIN), (3, 1), (-1, 1), (i32::MIN, 1), (2_147_483_640, 1)] {
            assert_eq!(kernel(&rgba, k, n, execution).unwrap(), [UNTOUCHED; 9]);
        }
    }
}

#[test]
fn endless_loops_are_errors() {
    for execution in every_backend() {
        for (k, n) in [(2_147_483_641, 0), (0, 2_147_483_641), (i32::MAX, i32::MAX)] {
            let error = kernel(&[[0.0]; 4], k, n, execution).unwrap_err();
            assert!(error.to_string().contains("never ends"), "{error}");
        }
        assert!(kernel(&[[0.0; 5]; 4], 0, 1, execution).is_err());
    }
}

#[test]
fn threads_change_nothing() {
    let input: Vec<f32> = noise(300_001).iter().map(|x| x * 5e9).collect();
    assert!(threaded(|execution| saturate(&input, execution)) == saturate(&input, reference()));
}

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn fast_paths_equal_the_reference(input in vec(hard_float(), 0..35), k in -1..4, n in -1..200) {
        for execution in fast_backends() {
            prop_assert_eq!(saturate(&input, execution), saturate(&input, reference()));
            if let Some(texels) = input.as_chunks::<3>().0.get(..4) {
                prop_assert_eq!(kernel(texels, k, n, execution)?, kernel(texels, k, n, reference())?);
            }
        }
    }
}
