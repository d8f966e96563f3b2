//! The operations within quads.

use bytemuck::{Pod, bytes_of, cast_slice, pod_read_unaligned};

use crate::base::arithmetic::canonical;
use crate::base::rng::Rng;
use crate::simd::{DerivedOps, F32, FullWidth, FullWidthKernel, I16, I32, Isa, NO_BYTE, U8};

/// The lanes of a vector, or of several.
pub(super) fn lanes<T: Pod>(v: impl Pod) -> Vec<T> {
    bytes_of(&v).chunks(size_of::<T>()).map(pod_read_unaligned).collect()
}

/// Requires lane i of `$got` to be `$want`, for `$a` and `$b` lane i of two inputs.
macro_rules! lanewise {
    ($lane:ty, $inputs:expr, |$a:pat_param, $b:pat_param| { $($got:expr => $want:expr,)* }) => {$(
        let inputs = lanes::<$lane>($inputs.0).into_iter().zip(lanes::<$lane>($inputs.1));
        #[allow(unused_variables)]
        let want: Vec<_> = inputs.map(|($a, $b)| $want).collect();
        assert_eq!(lanes::<$lane>($got), want, stringify!($got));
    )*};
}

/// `combine` applied to each quad of `a` and `b`.
fn by_quads<T: Pod, U>(a: impl Pod, b: impl Pod, combine: impl Fn(&[T], &[T]) -> Vec<U>) -> Vec<U> {
    let (a, b, len) = (lanes::<T>(a), lanes::<T>(b), 16 / size_of::<T>());
    a.chunks(len).zip(b.chunks(len)).flat_map(|(a, b)| combine(a, b)).collect()
}

fn check_zip<T: Pod + PartialEq + std::fmt::Debug>(a: impl Pod, b: impl Pod, got: [impl Pod; 2]) {
    for (half, got) in got.into_iter().enumerate() {
        let zip = |a: &[T], b: &[T]| {
            let pairs = a.iter().zip(b).skip(half * a.len() / 2).take(a.len() / 2);
            pairs.flat_map(|(&a, &b)| [a, b]).collect()
        };
        assert_eq!(lanes::<T>(got), by_quads(a, b, zip));
    }
}

struct Integers([[u8; 64]; 2]);

impl FullWidthKernel for Integers {
    type Output = ();

    fn run<S: FullWidth>(self, s: S) {
        let (x, y): (U8<S>, U8<S>) = (s.load(&self.0[0]), s.load(&self.0[1]));
        let flags = s.equal8(s.and(x, s.splat8(1)), s.zeros());
        lanewise!(u8, (x, y), |a, b| {
            s.and(x, y) => a & b,
            s.or(x, y) => a | b,
            s.xor(x, y) => a ^ b,
            s.add8(x, y) => a.wrapping_add(b),
            s.sub8(x, y) => a.wrapping_sub(b),
            s.select(flags, x, y) => if a & 1 == 0 { a } else { b },
        });
        let indices = s.load(&self.0[1].map(|byte| if byte > 200 { NO_BYTE } else { byte % 16 }));
        let found = |table: &[u8], indices: &[u8]| {
            indices.iter().map(|&i| table.get(usize::from(i)).copied().unwrap_or(0)).collect()
        };
        assert_eq!(lanes::<u8>(s.look_up(x, indices)), by_quads(x, indices, found));
        check_zip::<u8>(x, y, s.zip8(x, y));
        lanewise!(u64, (x, y), |a, _| { s.shift_left64(x, 24) => a << 24, });

        let (x, y): (I16<S>, I16<S>) = (x.cast(), y.cast());
        lanewise!(i16, (x, y), |a, b| {
            s.add16(x, y) => a.wrapping_add(b),
            s.sub16(x, y) => a.wrapping_sub(b),
            s.add_saturating(x, y) => a.saturating_add(b),
            s.mul16(x, y) => a.wrapping_mul(b),
            s.mul_q15(x, s.or(y, s.splat16(1))) => ((a as i32 * (b | 1) as i32 + 0x4000) >> 15) as i16,
            s.min16(x, y) => a.min(b),
            s.max16(x, y) => a.max(b),
            s.abs16(x) => a.wrapping_abs(),
            s.greater16(x, y) => -i16::from(a > b),
            s.shift_left16(x, 3) => a << 3,
            s.shift_right_unsigned16(x, 3) => (a as u16 >> 3) as i16,
        });
        check_zip::<i16>(x, y, s.zip16(x, y));
        let [low, high] = s.zip16(x, y);
        assert_eq!(lanes::<i16>(s.unzip16(low, high)), lanes::<i16>([x, y]));
        let bytes =
            |a: &[i16], b: &[i16]| a.iter().chain(b).map(|&x| x.clamp(0, 255) as u8).collect();
        assert_eq!(lanes::<u8>(s.pack_u8(x, y)), by_quads(x, y, bytes));

        let (x, y): (I32<S>, I32<S>) = (x.cast(), y.cast());
        lanewise!(i32, (x, y), |a, b| {
            s.add32(x, y) => a.wrapping_add(b),
            s.sub32(x, y) => a.wrapping_sub(b),
            s.mul32(x, y) => a.wrapping_mul(b),
            s.min32(x, y) => a.min(b),
            s.max32(x, y) => a.max(b),
            s.greater32(x, y) => -i32::from(a > b),
            s.shift_left32(x, 5) => a << 5,
            s.shift_right32(x, 5) => a >> 5,
            s.shift_right_unsigned32(x, 5) => (a as u32 >> 5) as i32,
            s.to_float(x) => (a as f32).to_bits() as i32,
        });
        check_zip::<i32>(x, y, s.zip32(x, y));
        check_zip::<u64>(x, y, s.zip64(x, y));
        let [low, high] = s.zip32(x, y);
        assert_eq!(lanes::<i32>(s.unzip32(low, high)), lanes::<i32>([x, y]));
        let y = s.shift_right32(y, 15);
        for (got, low, high) in [(s.pack_i16(x, y), -32768, 32767), (s.pack_u16(x, y), 0, 65535)] {
            let clamp = |a: &[i32], b: &[i32]| {
                a.iter().chain(b).map(|&x| x.clamp(low, high) as i16).collect()
            };
            assert_eq!(lanes::<i16>(got), by_quads(x, y, clamp));
        }
    }
}

struct Floats<'a>(&'a [f32], &'a [f32]);

impl FullWidthKernel for Floats<'_> {
    type Output = ();

    fn run<S: FullWidth>(self, s: S) {
        let (x, y): (F32<S>, F32<S>) = (s.load(self.0), s.load(self.1));
        let check = |name: &str, got: F32<S>, want: fn(f32, f32) -> f32| {
            for ((got, &a), &b) in lanes::<f32>(got).into_iter().zip(self.0).zip(self.1) {
                let [got, want] = [got, want(a, b)].map(|x| canonical(x).to_bits());
                assert_eq!(got, want, "{name} of {a:e} and {b:e}");
            }
        };
        check("add", s.add(x, y), |a, b| a + b);
        check("sub", s.sub(x, y), |a, b| a - b);
        check("mul", s.mul(x, y), |a, b| a * b);
        check("div", s.div(x, y), |a, b| a / b);
        check("exact_mul_add", s.exact_mul_add(x, s.splat(-1.0), y), |a, b| b - a);
        check("min", s.min(x, y), |a, b| if a < b { a } else { b });
        check("max", s.max(x, y), |a, b| if a > b { a } else { b });
        check("floor", s.floor(x), |a, _| a.floor());
        let float = f32::from_bits;
        let fits = |a: f32| if a.abs() < 2.147e9 { a } else { 0.0 };
        let small = s.load(&self.0.iter().map(|&a| fits(a)).collect::<Vec<_>>());
        lanewise!(u32, (x, y), |a, b| {
            s.equal(x, y) => if float(a) == float(b) { u32::MAX } else { 0 },
            s.less(x, y) => if float(a) < float(b) { u32::MAX } else { 0 },
            s.canonical(x) => canonical(float(a)).to_bits(),
            s.round_to_int(small) => fits(float(a)).round_ties_even() as i32 as u32,
            s.truncate_to_int(small) => fits(float(a)) as i32 as u32,
        });
        assert!(lanes::<i32>(s.round_to_int(s.min(s.zeros(), x))).iter().all(|&lane| lane <= 0));
    }
}

pub(super) fn check(isa: Isa) {
    let mut rng = Rng::new(0);
    for round in 0..200 {
        // Every other round has mostly extreme bytes, for the saturating operations.
        let mut byte = || match rng.bits() {
            bits if round % 2 == 0 => bits as u8,
            bits => [0, 0, 1, 0x7f, 0x80, 0xff, 0xff, (bits >> 8) as u8][bits as usize % 8],
        };
        isa.choose(Integers([(); 2].map(|()| [(); 64].map(|()| byte()))));
    }

    let powers = [0.5, 1.0, 4194304.0, 8388608.0, 16777216.0f32];
    let magnitudes = powers.into_iter().flat_map(|x| [x.next_down(), x, x.next_up()]);
    let others = [0.0, 1e-45, 1e-38, 0.1, 1.5, 2.5, 2.1e9, f32::MAX, f32::INFINITY, f32::NAN];
    let hard: Vec<[f32; 2]> = magnitudes.chain(others).map(|x| [x, -x]).collect();
    let (count, values) = (2 * hard.len(), cast_slice(&hard).repeat(2));
    for a in (0..count).step_by(7) {
        for b in 0..count {
            isa.choose(Floats(&values[a..], &values[b..]));
        }
    }
}
