//! Each operation of [`Moves`](super::Moves) against its scalar definition.

use std::array::from_fn;

use crate::simd::{Isa, Kernel, Simd};

struct Shuffles<const PIECE: usize>;

impl<const PIECE: usize> Kernel for Shuffles<PIECE> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let (a, b): ([u8; 16], [u8; 16]) = (from_fn(|i| i as u8), from_fn(|i| 0xf0 + i as u8));
        let pairs = a.chunks(PIECE).zip(b.chunks(PIECE));
        let alternating: Vec<u8> = pairs.flat_map(|(a, b)| [a, b].concat()).collect();
        let bytes = |vectors: [S::Bytes; 2]| {
            let mut bytes = [[0; 16]; 2];
            simd.store_opaque(&mut bytes[0], vectors[0]);
            simd.store_opaque(&mut bytes[1], vectors[1]);
            bytes
        };
        let [low, high] = simd.zip_pieces::<PIECE>(simd.load_opaque(&a), simd.load_opaque(&b));
        assert_eq!(bytes([low, high]).concat(), alternating);
        assert_eq!(bytes(simd.unzip_pieces::<PIECE>(low, high)), [a, b]);
    }
}

#[test]
fn zipping_alternates_pieces_and_unzipping_undoes_it() {
    for isa in Isa::available() {
        isa.run(Shuffles::<2>);
        isa.run(Shuffles::<4>);
        isa.run(Shuffles::<8>);
    }
}

struct Flips(usize);

impl Kernel for Flips {
    type Output = [u8; 4];

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> [u8; 4] {
        let vectors: [[u8; 16]; 12] = from_fn(|i| [i as u8; 16]);
        simd.flipped(&vectors, self.0, [0, 1, 4, 7]).map(|vector| vector[15])
    }
}

#[test]
fn flipped_indices_are_xors_and_stay_in_bounds() {
    for isa in Isa::available() {
        assert_eq!(isa.run(Flips(5)), [5, 4, 1, 2]);
        assert!(std::panic::catch_unwind(|| isa.run(Flips(8))).is_err());
    }
}
