//! Each operation of [`Lanes`] against its scalar definition.

use std::array::from_fn;

use half::f16;

use super::LANES;
use crate::arithmetic::{canonical, same_bits};
use crate::simd::{Isa, Kernel, Simd};

#[track_caller]
fn check(name: &str, got: [f32; LANES], want: impl Fn(usize) -> f32) {
    for (lane, got) in got.into_iter().enumerate() {
        assert!(same_bits(got, want(lane)), "{name}: {got:e} is not {:e}", want(lane));
    }
}

struct Pair([f32; LANES], [f32; LANES]);

impl Kernel for Pair {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self(a, b) = self;
        let (va, vb) = (s.load(&a), s.load(&b));
        check("add", s.to_array(va + vb), |i| a[i] + b[i]);
        check("sub", s.to_array(va - vb), |i| a[i] - b[i]);
        check("mul", s.to_array(va * vb), |i| a[i] * b[i]);
        check("div", s.to_array(va / vb), |i| a[i] / b[i]);
        check("exact_mul_add", s.to_array(s.exact_mul_add(va, s.splat(-1.0), vb)), |i| b[i] - a[i]);
        check("min", s.to_array(s.min(va, vb)), |i| if a[i] < b[i] { a[i] } else { b[i] });
        check("max", s.to_array(s.max(va, vb)), |i| if a[i] > b[i] { a[i] } else { b[i] });
        let chosen = s.select(s.equal(va, vb), s.splat(7.0), vb);
        check("select", s.to_array(chosen), |i| if a[i] == b[i] { 7.0 } else { b[i] });
        let one_nan = s.to_array(s.canonical(va)).map(f32::to_bits);
        assert_eq!(one_nan, a.map(|x| canonical(x).to_bits()));
        let small = a.map(|x| if x.abs() < 2e9 { x } else { 0.0 });
        let rounded = s.to_int_array(s.round_to_int(s.load(&small)));
        let negative = s.round_to_int(s.min(s.splat(0.0), va));
        assert!(s.to_int_array(negative).iter().all(|&lane| lane <= 0));
        assert_eq!(rounded, small.map(|x| x.round_ties_even() as i32));

        let (a, b) = (a.map(|x| x.to_bits() as i32), b.map(|x| x.to_bits() as i32));
        let (va, vb) = (s.to_bits(va), s.load_int(&b));
        assert_eq!(s.to_int_array(va + vb), from_fn(|i| a[i].wrapping_add(b[i])));
        assert_eq!(s.to_int_array(va - vb), from_fn(|i| a[i].wrapping_sub(b[i])));
        assert_eq!(s.to_int_array(va & vb), from_fn(|i| a[i] & b[i]));
        assert_eq!(s.to_int_array(va | vb), from_fn(|i| a[i] | b[i]));
        assert_eq!(s.to_int_array(va ^ vb), from_fn(|i| a[i] ^ b[i]));
        assert_eq!(s.to_int_array(s.shift_left::<5>(va)), a.map(|x| x << 5));
        check("to_float", s.to_array(s.to_float(va)), |i| a[i] as f32);
    }
}

#[test]
fn arithmetic_matches_scalars_on_hard_values() {
    let magnitudes =
        [0.0, 1e-45, 1e-38, 0.5, 1.5, 2.5, 0.1, 8388607.5, 3e38, f32::INFINITY, f32::NAN];
    let values: Vec<f32> = magnitudes.iter().flat_map(|&x| [x, -x]).collect();
    let window = |start: usize| from_fn(|lane| values[(start + lane) % values.len()]);
    for isa in Isa::available() {
        for a in 0..values.len() {
            for b in 0..values.len() {
                isa.run(Pair(window(a), window(b)));
            }
        }
    }
}

struct Halves;

impl Kernel for Halves {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        for bits in 0..=u16::MAX {
            let halves = from_fn(|lane| f16::from_bits(bits.wrapping_add(lane as u16)));
            check("load_half", s.to_array(s.load_half(&halves)), |i| halves[i].to_f32());

            let [here, next] = [0, 1].map(|lane| halves[lane].to_f32().clamp(-65536.0, 65536.0));
            let tie = (here + next) / 2.0;
            let any = f32::from_bits(u32::from(bits) * 65537);
            let x = [here, tie, tie.next_up(), tie.next_down(), any, -any, here * 3.0, here / 3.0];
            let nearest = |i: usize| f16::from_f32(x[i]).to_f32();
            check("round_to_half", s.to_array(s.round_to_half(s.load(&x))), nearest);
            check("narrow", s.to_array(s.widen(s.narrow(s.load(&x)))), nearest);
            check("to_half", s.to_half(s.load(&x)).map(f16::to_f32), nearest);
        }
    }
}

#[test]
fn conversions_are_exact_around_every_half() {
    Isa::available().for_each(|isa| isa.run(Halves));
}
