//! Each operation of [`TexelOps`](crate::simd::TexelOps) against its scalar definition.

use std::array::from_fn;

use crate::simd::{Isa, Kernel, LANES, Simd};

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

pub(super) fn check(isa: Isa) {
    isa.run(Shuffles);
}
