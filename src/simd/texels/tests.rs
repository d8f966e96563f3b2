//! Each operation of [`Texels`](super::Texels) against its scalar definition.

use std::array::from_fn;

use crate::arithmetic::canonical;
use crate::simd::{Isa, Kernel, LANES, Simd};

fn bits(lanes: [f32; LANES]) -> [u32; LANES] {
    lanes.map(|x| canonical(x).to_bits())
}

struct Pair([f32; LANES], [f32; LANES]);

impl Kernel for Pair {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self(a, b) = self;
        let (va, vb) = (s.load(&a), s.load(&b));
        assert_eq!(bits(s.to_array(s.floor(va))), bits(a.map(f32::floor)), "{a:?}");
        assert_eq!(s.to_int_array(s.less(va, vb)), from_fn(|i| -i32::from(a[i] < b[i])));
        let small = a.map(|x| if x.abs() < 2.147e9 { x } else { 0.0 });
        assert_eq!(s.to_int_array(s.truncate_to_int(s.load(&small))), small.map(|x| x as i32));
        let product = s.to_int_array(s.mul_int(s.to_bits(va), s.to_bits(vb)));
        assert_eq!(product, from_fn(|i| a[i].to_bits().wrapping_mul(b[i].to_bits()) as i32));
    }
}

#[test]
fn rounding_and_comparison_match_scalars_on_hard_values() {
    let powers = [0.5, 1.0, 4194304.0, 8388608.0, 16777216.0f32];
    let magnitudes = powers.into_iter().flat_map(|x| [x.next_down(), x, x.next_up()]);
    let others = [0.0, 1e-45, 1.5, 2.5, 2.1e9, f32::MAX, f32::INFINITY, f32::NAN];
    let values: Vec<f32> = magnitudes.chain(others).flat_map(|x| [x, -x]).collect();
    let window = |start: usize| from_fn(|lane| values[(start + lane) % values.len()]);
    for isa in Isa::available() {
        for a in 0..values.len() {
            for b in 0..values.len() {
                isa.run(Pair(window(a), window(b)));
            }
        }
    }
}

struct Shuffles;

impl Kernel for Shuffles {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let pixels: [[u8; 3]; LANES] = from_fn(|i| from_fn(|c| (255 - 30 * i - 7 * c) as u8));
        for (c, channel) in s.load_rgb8(&pixels).into_iter().enumerate() {
            let bytes = pixels.map(|pixel| pixel[c]);
            assert_eq!(s.to_int_array(channel), bytes.map(i32::from));
            assert_eq!(s.to_int_array(s.load_bytes(bytes)), bytes.map(i32::from));
        }

        let rows: [[f32; LANES]; 4] = from_fn(|row| from_fn(|lane| (10 * row + lane) as f32));
        let first = s.load_texels(&[0.0, 1.0, 2.0, 3.0], &[4.0, 5.0, 6.0, 7.0]);
        assert_eq!(s.to_array(first), rows[0]);
        let spreads = [
            s.spread::<0>(first),
            s.spread::<1>(first),
            s.spread::<2>(first),
            s.spread::<3>(first),
        ];
        let columns =
            s.transpose_halves([first, s.load(&rows[1]), s.load(&rows[2]), s.load(&rows[3])]);
        for k in 0..4 {
            assert_eq!(s.to_array(spreads[k]), from_fn(|lane| rows[0][lane / 4 * 4 + k]));
            assert_eq!(s.to_array(columns[k]), from_fn(|lane| rows[lane % 4][lane / 4 * 4 + k]));
        }
    }
}

#[test]
fn loads_and_shuffles_put_each_lane_in_its_place() {
    Isa::available().for_each(|isa| isa.run(Shuffles));
}
