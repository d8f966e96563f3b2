//! The operations across quads, and f16.

use half::f16;

use super::vectors::lanes;
use crate::base::arithmetic::same_bits;
use crate::simd::{
    DerivedOps, F16Memory, F32, FullWidth, FullWidthKernel, I16, I32, Isa, Width256,
};

/// The paired vector of the columns from `first` on, where a sample is `100 * row + column`.
fn paired(first: usize, len: usize, run: usize) -> Vec<i16> {
    (0..len).map(|i| (100 * (i / run % 2) + first + i / (2 * run) * run + i % run) as i16).collect()
}

fn row(first: usize, len: usize) -> Vec<i16> {
    (first..first + len).map(|x| x as i16).collect()
}

struct Shuffles;

impl FullWidthKernel for Shuffles {
    type Output = ();

    fn run<S: FullWidth>(self, s: S) {
        let (len, run) = (S::BYTES / 2, S::SHORT_RUN);
        let (upper, lower): (I16<S>, I16<S>) = (s.load(&row(0, len)), s.load(&row(100, len)));
        let [first, second] = s.pair_shorts(upper, lower);
        assert_eq!(lanes::<i16>([first, second]), paired(0, 2 * len, run));
        assert_eq!(lanes::<i16>(s.left_shorts(first, second)), paired(len / 2 - 1, len, run));
        assert_eq!(lanes::<i16>(s.right_shorts(first, second)), paired(1, len, run));
        let even = s.add16(first, first);
        let woven = s.weave_shorts(even, s.add16(even, s.splat16(1)));
        assert_eq!(lanes::<i16>(woven), [row(0, len), row(200, len)].concat());
        let odd = s.add16(even, s.splat16(1));
        assert_eq!(lanes::<i16>(s.unweave_shorts(woven[0], woven[1])), lanes::<i16>([even, odd]));
        assert_eq!(lanes::<i16>(s.unpair_shorts(first, second)), lanes::<i16>([upper, lower]));

        let zipped = s.zip_quads(s.zip16(upper, lower));
        assert_eq!(lanes::<i16>(zipped), paired(0, 2 * len, 1));
        assert_eq!(lanes::<i16>(s.in_order(s.unzip16(zipped[0], zipped[1])[1])), row(100, len));
        let bytes = lanes::<u8>(s.shorts_to_u8([upper, lower])).into_iter().map(i16::from);
        assert_eq!(bytes.collect::<Vec<_>>(), lanes::<i16>([upper, lower]));

        let (len, run) = (S::BYTES / 4, S::FLOAT_RUN);
        let load = |values: Vec<i16>| -> F32<S> {
            s.load(&values.into_iter().map(f32::from).collect::<Vec<_>>())
        };
        let numbers = |v: F32<S>| lanes::<f32>(v).into_iter().map(|x| x as i16).collect::<Vec<_>>();
        let [first, second] =
            s.pair_floats(load(row(0, len)), load(row(100, len))).map(|v| s.widen(v));
        assert_eq!([first, second].map(numbers).concat(), paired(0, 2 * len, run));
        assert_eq!(numbers(s.left_floats(first, second)), paired(len / 2 - 1, len, run));
        assert_eq!(numbers(s.right_floats(first, second)), paired(1, len, run));
        let even = s.add(first, first);
        let woven = s.weave_floats(even, s.add(even, s.splat(1.0)));
        assert_eq!(woven.map(|v| numbers(s.widen(v))), [row(0, len), row(200, len)]);

        let values: Vec<i32> = (0..4 * len as i32).map(|i| (i - 3) * (i % 5).pow(6)).collect();
        let ints: [I32<S>; 4] = [0, 1, 2, 3].map(|i| s.load(&values[i * len..]));
        let bytes: Vec<_> = values.iter().map(|&x| x.clamp(0, 255) as u8).collect();
        assert_eq!(lanes::<u8>(s.ints_to_u8(ints)), bytes);
        let shorts: Vec<_> = values[2 * len..].iter().map(|&x| x.clamp(0, 65535) as u16).collect();
        assert_eq!(lanes::<u16>(s.ints_to_u16([ints[2], ints[3]])), shorts);

        let d = s.width256();
        let [low, high] = d.split(d.load(&row(0, 16)));
        assert_eq!(lanes::<i16>(d.join(high, low)), [row(8, 8), row(0, 8)].concat());
    }
}

struct AroundEveryHalf;

impl FullWidthKernel for AroundEveryHalf {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, s: S) {
        let d = s.width256();
        let mut got = [[0f32; 16]; 3];
        for bits in 0..=u16::MAX {
            let halves = std::array::from_fn(|lane| f16::from_bits(bits.wrapping_add(lane as u16)));
            d.store(d.load_half(&halves), &mut got[0]);

            let [here, next] = [0, 1].map(|lane| halves[lane].to_f32().clamp(-65536.0, 65536.0));
            let tie = (here + next) / 2.0;
            let any = f32::from_bits(u32::from(bits) * 65537);
            let x = [here, tie, tie.next_up(), tie.next_down(), any, -any, here * 3.0, here / 3.0];
            s.store(s.widen(s.narrow(s.load([x; 2].as_flattened()))), &mut got[1]);
            d.store(d.load_half(&d.to_half(d.load(&x))), &mut got[2]);
            for lane in 0..8 {
                let nearest = f16::from_f32(x[lane]).to_f32();
                assert!(same_bits(got[0][lane], halves[lane].to_f32()), "load_half of {bits:#x}");
                assert!(same_bits(got[1][lane], nearest), "narrow of {:e}", x[lane]);
                assert!(same_bits(got[2][lane], nearest), "to_half of {:e}", x[lane]);
            }
        }
    }
}

pub(super) fn check(isa: Isa) {
    isa.choose(Shuffles);
    isa.run_full_width(AroundEveryHalf);
}
