//! Each operation of [`ByteMoves`](crate::simd::ByteMoves) against its scalar definition.

use std::array::from_fn;

use crate::PlaneMut;
use crate::simd::{Isa, Kernel, LineWriter, Simd};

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

struct Flips(usize);

impl Kernel for Flips {
    type Output = [u8; 4];

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> [u8; 4] {
        let vectors: [[u8; 16]; 12] = from_fn(|i| [i as u8; 16]);
        simd.flipped(&vectors, self.0, [0, 1, 4, 7]).map(|vector| vector[15])
    }
}

struct Writes {
    streaming: bool,
}

impl Kernel for Writes {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let from: [u8; 200] = std::array::from_fn(|i| i as u8 + 1);
        for x in 0..64 {
            for len in 0..from.len() {
                let (mut got, mut want) = ([0; 600], [0; 600]);
                let rows = PlaneMut::new(&mut got, 270, 2, 300).unwrap();
                LineWriter::new(simd, vec![rows], self.streaming).write((0, 1), x, &from[..len]);
                want[300 + x..][..len].copy_from_slice(&from[..len]);
                assert_eq!(got, want, "{len} bytes at {x}");
            }
        }
    }
}

struct FourRows {
    streaming: bool,
    stride: usize,
}

impl Kernel for FourRows {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { streaming, stride } = self;
        let items: [usize; 12] = from_fn(|i| i);
        let value = |y: usize, item: usize| (1 + 16 * y + item) as u8;
        for x in 0..64 {
            for count in 0..items.len() {
                let (mut got, mut want) = ([0; 1100], [0; 1100]);
                let planes = vec![PlaneMut::new(&mut got, 256, 4, stride).unwrap()];
                let vectors = |item| from_fn(|y| simd.load_opaque(&[value(y, item); 16]));
                let rows = from_fn(|y| (0, y));
                LineWriter::new(simd, planes, streaming).write_four(
                    rows,
                    x,
                    &items[..count],
                    vectors,
                    || (),
                );
                for (y, item) in (0..4).flat_map(|y| (0..count).map(move |item| (y, item))) {
                    want[y * stride + x + 16 * item..][..16].fill(value(y, item));
                }
                assert_eq!(got, want, "{count} vectors at {x}");
            }
        }
    }
}

pub(super) fn check(isa: Isa) {
    isa.run(Shuffles::<2>);
    isa.run(Shuffles::<4>);
    isa.run(Shuffles::<8>);
    assert_eq!(isa.run(Flips(5)), [5, 4, 1, 2]);
    if cfg!(panic = "unwind") {
        assert!(std::panic::catch_unwind(|| isa.run(Flips(8))).is_err());
    }
    isa.run(Writes { streaming: false });
    isa.run(Writes { streaming: true });
    for (streaming, stride) in [(true, 256), (true, 272), (false, 257)] {
        isa.run(FourRows { streaming, stride });
    }
}
