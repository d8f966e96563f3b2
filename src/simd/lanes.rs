//! Eight f32 or i32 lanes, with operators, on the 32-byte vectors of any backend.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use bytemuck::must_cast;
use half::f16;

use super::vector::Vector;
use super::vectors::{DerivedOps, VectorOps};
use super::widths::{F16Memory, Width256};

pub(crate) const LANES: usize = 8;

/// A token, seen as eight lanes.
#[derive(Clone, Copy)]
pub(super) struct Eight<D>(pub(super) D);

/// A vector that carries its token, so that it can have operators.
#[derive(Clone, Copy)]
pub(crate) struct EightOf<D: Width256, T>(pub(super) Vector<D::Register, T>, pub(super) D);

pub(crate) type F32x8<S> = EightOf<<S as EightLanes>::Width256, f32>;
/// Its arithmetic wraps. As a mask, it has all or none of a lane's bits set.
pub(crate) type I32x8<S> = EightOf<<S as EightLanes>::Width256, i32>;

macro_rules! operators {
    ($lane:ty: $($operator:ident $method:ident $operation:ident),*) => {$(
        impl<D: Width256> $operator for EightOf<D, $lane> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.1.$operation(self.0, other.0), self.1)
            }
        }
    )*};
}

operators!(f32: Add add add, Sub sub sub, Mul mul mul, Div div div);
operators!(i32: Add add add32, Sub sub sub32);
operators!(i32: BitAnd bitand and, BitOr bitor or, BitXor bitxor xor);

/// Declares methods that are the [`VectorOps`] operation of the same meaning.
macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ident),*) -> $result:ident = $operation:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type<Self>),*) -> $result<Self> {
            EightOf(self.width256().$operation($($argument.0.cast()),*).cast(), self.width256())
        }
    )*};
}

pub(crate) trait EightLanes: Copy + Send + Sync + 'static {
    type Width256: Width256;

    fn width256(self) -> Self::Width256;

    forward! {
        fn min(a: F32x8, b: F32x8) -> F32x8 = min;
        fn max(a: F32x8, b: F32x8) -> F32x8 = max;
        fn equal(a: F32x8, b: F32x8) -> I32x8 = equal;
        fn less(a: F32x8, b: F32x8) -> I32x8 = less;
        fn select(mask: I32x8, set: F32x8, clear: F32x8) -> F32x8 = select_bits;
        fn floor(v: F32x8) -> F32x8 = floor;
        fn to_float(v: I32x8) -> F32x8 = to_float;
        fn round_to_int(v: F32x8) -> I32x8 = round_to_int;
        fn truncate_to_int(v: F32x8) -> I32x8 = truncate_to_int;
        fn mul_int(a: I32x8, b: I32x8) -> I32x8 = mul32;
    }

    #[inline(always)]
    fn load(self, lanes: &[f32; LANES]) -> F32x8<Self> {
        EightOf(self.width256().load(lanes), self.width256())
    }

    #[inline(always)]
    fn load_int(self, lanes: &[i32; LANES]) -> I32x8<Self> {
        EightOf(self.width256().load(lanes), self.width256())
    }

    #[inline(always)]
    fn load_half(self, lanes: &[f16; LANES]) -> F32x8<Self> {
        EightOf(self.width256().load_half(lanes), self.width256())
    }

    #[inline(always)]
    fn splat(self, x: f32) -> F32x8<Self> {
        EightOf(self.width256().splat(x), self.width256())
    }

    #[inline(always)]
    fn splat_int(self, x: i32) -> I32x8<Self> {
        EightOf(self.width256().splat32(x), self.width256())
    }

    #[inline(always)]
    fn to_array(self, v: F32x8<Self>) -> [f32; LANES] {
        must_cast(v.0)
    }

    #[inline(always)]
    fn to_int_array(self, v: I32x8<Self>) -> [i32; LANES] {
        must_cast(v.0)
    }

    /// The nearest f16, ties to even.
    #[inline(always)]
    fn to_half(self, v: F32x8<Self>) -> [f16; LANES] {
        self.width256().to_half(v.0)
    }

    #[inline(always)]
    fn to_bits(self, v: F32x8<Self>) -> I32x8<Self> {
        EightOf(v.0.cast(), v.1)
    }

    #[inline(always)]
    fn with_bits(self, bits: I32x8<Self>) -> F32x8<Self> {
        EightOf(bits.0.cast(), bits.1)
    }
}

impl<D: Width256> EightLanes for Eight<D> {
    type Width256 = D;

    #[inline(always)]
    fn width256(self) -> D {
        self.0
    }
}
