//! Each operation of [`Bytes`](super::Bytes) against its scalar definition.

use std::array::from_fn;

use bytemuck::must_cast;

use super::NO_BYTE;
use crate::cases::rng::Rng;
use crate::simd::{Isa, Kernel, Simd};

struct Random(Rng);

impl Kernel for Random {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, s: S) {
        let load = |bytes: [u8; 32]| s.load_int(&must_cast(bytes));
        let [a, b]: [[u8; 32]; 2] = from_fn(|_| from_fn(|_| self.0.bits() as u8));
        let (va, vb) = (load(a), load(b));
        let [low, high] = must_cast(a);
        assert_eq!(s.to_byte_array(s.join(&low, &high)), a);

        for (size, zipped) in [(1, s.zip_bytes(va, vb)), (2, s.zip_shorts(va, vb))] {
            for (part, zipped) in zipped.into_iter().enumerate() {
                let source =
                    |i: usize| i / 16 * 16 + 8 * part + i % 16 / (2 * size) * size + i % size;
                assert_eq!(s.to_byte_array(zipped), from_fn(|i| [a, b][i / size % 2][source(i)]));
            }
        }
        let indices = b.map(|byte| if byte > 200 { NO_BYTE } else { byte % 16 });
        let found =
            |i: usize| if b[i] > 200 { 0 } else { a[i / 16 * 16 + usize::from(indices[i])] };
        assert_eq!(s.to_byte_array(s.look_up(va, load(indices))), from_fn(found));

        let small = a.map(|byte| byte % 8);
        let threes = s.equal_bytes(load(small), s.splat_byte(3));
        assert_eq!(s.to_byte_array(threes), small.map(|byte| if byte == 3 { 255 } else { 0 }));
        assert_eq!(
            s.to_byte_array(s.running_sum(load(small))),
            from_fn(|i| small[..=i].iter().sum::<u8>())
        );
        let shifted: [u32; 8] = must_cast(s.to_int_array(s.shift_right_unsigned::<3>(va)));
        assert_eq!(shifted, must_cast::<_, [u32; 8]>(a).map(|lane| lane >> 3));

        let mut lanes: [i32; 32] = from_fn(|_| self.0.bits() as i32 >> self.0.within(0..=31));
        lanes[3] = i32::MIN;
        let vectors = must_cast::<_, [[i32; 8]; 4]>(lanes).map(|vector| s.load_int(&vector));
        let byte = |i: usize| lanes[i].clamp(0, 255) as u8;
        assert_eq!(s.to_byte_array(s.pack_bytes(vectors)), from_fn(byte));
        assert_eq!(s.to_byte_array(s.pack_pixels(vectors)), from_fn(|i| byte(i % 4 * 8 + i / 4)));
        let shorts: [u16; 16] = must_cast(s.to_int_array(s.pack_shorts([vectors[0], vectors[1]])));
        assert_eq!(shorts, from_fn(|i| lanes[i].clamp(0, 65535) as u16));
    }
}

#[test]
fn byte_operations_match_scalars() {
    for isa in Isa::available() {
        (0..200).for_each(|seed| isa.run(Random(Rng::new(seed))));
    }
}
