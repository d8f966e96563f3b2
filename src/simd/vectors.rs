//! The operations that every instruction set has at its own width.
//!
//! A *quad* is 16 bytes of a register. No operation here moves data from one quad to another, so
//! each means the same at any width.

use bytemuck::{Pod, Zeroable};

use super::vector::{Flag, Vector};

pub(crate) type U8<V> = Vector<<V as VectorOps>::Register, u8>;
pub(crate) type I16<V> = Vector<<V as VectorOps>::Register, i16>;
pub(crate) type I32<V> = Vector<<V as VectorOps>::Register, i32>;
pub(crate) type F32<V> = Vector<<V as VectorOps>::Register, f32>;
pub(crate) type Mask<V> = Vector<<V as VectorOps>::Register, Flag>;

/// Two registers of `V`, used as one of twice the width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RegisterPair<V>(pub(super) V);

/// Declares the operations of [`VectorOps`], and runs each on both registers of [`RegisterPair`].
macro_rules! operations {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        /// A token that proves the CPU has an instruction set, and carries its operations.
        /// Integer arithmetic wraps unless its name says otherwise.
        pub(crate) trait VectorOps: Copy + Send + Sync + 'static {
            type Register: Pod + Send + Sync;

            /// How many of the CPU's registers a vector takes.
            const REGISTERS: usize = 1;
            /// Whether [`look_up`](Self::look_up) is one instruction.
            const HAS_LOOK_UP: bool = true;

            /// Runs `body`, which must be marked `#[inline(always)]`, in a function of its own
            /// that is compiled with this token's instructions.
            #[inline(never)]
            fn vectorised<R>(self, body: impl FnOnce() -> R) -> R {
                body()
            }

            $($(#[$doc])* fn $name(self, $($argument: $type),*) -> $result;)*
        }

        impl<V: VectorOps> VectorOps for RegisterPair<V> {
            type Register = [V::Register; 2];

            const REGISTERS: usize = 2 * V::REGISTERS;
            const HAS_LOOK_UP: bool = V::HAS_LOOK_UP;

            #[inline(always)]
            fn vectorised<R>(self, body: impl FnOnce() -> R) -> R {
                self.0.vectorised(body)
            }

            $(#[inline(always)]
            fn $name(self, $($argument: $type),*) -> $result {
                PairResult::join(self.0.$name($($argument.part(0)),*), self.0.$name($($argument.part(1)),*))
            })*
        }
    };
}

operations! {
    fn splat16(x: i16) -> I16<Self>;
    fn splat32(x: i32) -> I32<Self>;

    fn and_bits(a: U8<Self>, b: U8<Self>) -> U8<Self>;
    fn or_bits(a: U8<Self>, b: U8<Self>) -> U8<Self>;
    fn xor_bits(a: U8<Self>, b: U8<Self>) -> U8<Self>;
    fn select_bits(mask: Mask<Self>, set: U8<Self>, clear: U8<Self>) -> U8<Self>;

    fn add8(a: U8<Self>, b: U8<Self>) -> U8<Self>;
    fn sub8(a: U8<Self>, b: U8<Self>) -> U8<Self>;
    fn equal8(a: U8<Self>, b: U8<Self>) -> Mask<Self>;
    /// In each quad, `table[index]`. An index is below 16, or at least [`NO_BYTE`].
    fn look_up(table: U8<Self>, indices: U8<Self>) -> U8<Self>;

    fn add16(a: I16<Self>, b: I16<Self>) -> I16<Self>;
    fn sub16(a: I16<Self>, b: I16<Self>) -> I16<Self>;
    fn add_saturating(a: I16<Self>, b: I16<Self>) -> I16<Self>;
    fn mul16(a: I16<Self>, b: I16<Self>) -> I16<Self>;
    /// `(a * b + 2^14) >> 15`, for a `b` above `i16::MIN`.
    fn mul_q15(a: I16<Self>, b: I16<Self>) -> I16<Self>;
    fn min16(a: I16<Self>, b: I16<Self>) -> I16<Self>;
    fn max16(a: I16<Self>, b: I16<Self>) -> I16<Self>;
    fn abs16(a: I16<Self>) -> I16<Self>;
    fn greater16(a: I16<Self>, b: I16<Self>) -> Mask<Self>;
    /// Like every shift, by fewer bits than a lane has, and fastest by a constant.
    fn shift_left16(a: I16<Self>, bits: i32) -> I16<Self>;
    fn shift_right_unsigned16(a: I16<Self>, bits: i32) -> I16<Self>;

    fn add32(a: I32<Self>, b: I32<Self>) -> I32<Self>;
    fn sub32(a: I32<Self>, b: I32<Self>) -> I32<Self>;
    fn mul32(a: I32<Self>, b: I32<Self>) -> I32<Self>;
    fn min32(a: I32<Self>, b: I32<Self>) -> I32<Self>;
    fn max32(a: I32<Self>, b: I32<Self>) -> I32<Self>;
    fn greater32(a: I32<Self>, b: I32<Self>) -> Mask<Self>;
    fn shift_left32(a: I32<Self>, bits: i32) -> I32<Self>;
    /// Shifts copies of the sign in.
    fn shift_right32(a: I32<Self>, bits: i32) -> I32<Self>;
    fn shift_right_unsigned32(a: I32<Self>, bits: i32) -> I32<Self>;
    /// Shifts each eight bytes as one number.
    fn shift_left64(a: U8<Self>, bits: i32) -> U8<Self>;

    fn add(a: F32<Self>, b: F32<Self>) -> F32<Self>;
    fn sub(a: F32<Self>, b: F32<Self>) -> F32<Self>;
    fn mul(a: F32<Self>, b: F32<Self>) -> F32<Self>;
    fn div(a: F32<Self>, b: F32<Self>) -> F32<Self>;
    /// `a * b + c` for a product that is exact, so that it does not matter whether the two fuse.
    fn exact_mul_add(a: F32<Self>, b: F32<Self>, c: F32<Self>) -> F32<Self>;
    /// `if a < b { a } else { b }`, so a NaN gives `b`.
    fn min(a: F32<Self>, b: F32<Self>) -> F32<Self>;
    /// `if a > b { a } else { b }`, so a NaN gives `b`.
    fn max(a: F32<Self>, b: F32<Self>) -> F32<Self>;
    fn equal(a: F32<Self>, b: F32<Self>) -> Mask<Self>;
    fn less(a: F32<Self>, b: F32<Self>) -> Mask<Self>;
    /// As `f32::floor`, for every input.
    fn floor(a: F32<Self>) -> F32<Self>;
    fn to_float(a: I32<Self>) -> F32<Self>;
    /// To nearest, ties to even. Lanes must be below 2^31. NaN, and lanes below -2^31, give
    /// something that is not positive.
    fn round_to_int(a: F32<Self>) -> I32<Self>;
    /// Toward zero. Every lane must fit an i32.
    fn truncate_to_int(a: F32<Self>) -> I32<Self>;

    /// In each quad, alternates the bytes of `a` and `b`: their first halves, then their second.
    fn zip8(a: U8<Self>, b: U8<Self>) -> [U8<Self>; 2];
    fn zip16(a: I16<Self>, b: I16<Self>) -> [I16<Self>; 2];
    fn zip32(a: I32<Self>, b: I32<Self>) -> [I32<Self>; 2];
    fn zip64(a: I32<Self>, b: I32<Self>) -> [I32<Self>; 2];
    /// The inverse of the zip: in each quad the even lanes of `a` and then `b`, and the odd ones.
    fn unzip16(a: I16<Self>, b: I16<Self>) -> [I16<Self>; 2];
    fn unzip32(a: I32<Self>, b: I32<Self>) -> [I32<Self>; 2];
    /// In each quad, the lanes of `a` and then of `b`, clamped to u8.
    fn pack_u8(a: I16<Self>, b: I16<Self>) -> U8<Self>;
    /// The same, clamped to i16.
    fn pack_i16(a: I32<Self>, b: I32<Self>) -> I16<Self>;
    /// The same, clamped to u16.
    fn pack_u16(a: I32<Self>, b: I32<Self>) -> I16<Self>;
}

/// An index for which [`VectorOps::look_up`] gives 0.
pub(crate) const NO_BYTE: u8 = 0x80;

/// What follows from the [`VectorOps`] operations, on every instruction set alike.
pub(crate) trait DerivedOps: VectorOps {
    /// The width of a register.
    const BYTES: usize = size_of::<Self::Register>();

    #[inline(always)]
    fn zeros<T: 'static>(self) -> Vector<Self::Register, T> {
        Zeroable::zeroed()
    }

    #[inline(always)]
    fn splat8(self, x: u8) -> U8<Self> {
        self.splat32(i32::from_le_bytes([x; 4])).cast()
    }

    #[inline(always)]
    fn splat(self, x: f32) -> F32<Self> {
        self.splat32(x.to_bits() as i32).cast()
    }

    /// A register's worth from the start of `lanes`.
    #[inline(always)]
    fn load<T: Pod>(self, lanes: &[T]) -> Vector<Self::Register, T> {
        let lanes = &lanes[..Self::BYTES / size_of::<T>()];
        // SAFETY: the slice has a register's size, and any bytes make a register.
        unsafe { lanes.as_ptr().cast::<Vector<Self::Register, T>>().read_unaligned() }
    }

    /// Overwrites the start of `lanes`.
    #[inline(always)]
    fn store<T: Pod>(self, v: Vector<Self::Register, T>, lanes: &mut [T]) {
        let lanes = &mut lanes[..Self::BYTES / size_of::<T>()];
        // SAFETY: the slice has a register's size, and any bytes make a `T`.
        unsafe { lanes.as_mut_ptr().cast::<Vector<Self::Register, T>>().write_unaligned(v) }
    }

    #[inline(always)]
    fn and<T>(
        self,
        a: Vector<Self::Register, T>,
        b: Vector<Self::Register, T>,
    ) -> Vector<Self::Register, T> {
        self.and_bits(a.cast(), b.cast()).cast()
    }

    #[inline(always)]
    fn or<T>(
        self,
        a: Vector<Self::Register, T>,
        b: Vector<Self::Register, T>,
    ) -> Vector<Self::Register, T> {
        self.or_bits(a.cast(), b.cast()).cast()
    }

    #[inline(always)]
    fn xor<T>(
        self,
        a: Vector<Self::Register, T>,
        b: Vector<Self::Register, T>,
    ) -> Vector<Self::Register, T> {
        self.xor_bits(a.cast(), b.cast()).cast()
    }

    #[inline(always)]
    fn select<T>(
        self,
        mask: Mask<Self>,
        set: Vector<Self::Register, T>,
        clear: Vector<Self::Register, T>,
    ) -> Vector<Self::Register, T> {
        self.select_bits(mask, set.cast(), clear.cast()).cast()
    }

    #[inline(always)]
    fn clamp16(self, v: I16<Self>, low: i16, high: i16) -> I16<Self> {
        self.min16(self.max16(v, self.splat16(low)), self.splat16(high))
    }

    /// Replaces every NaN by `0x7fc00000`.
    #[inline(always)]
    fn canonical(self, v: F32<Self>) -> F32<Self> {
        self.select(self.equal(v, v), v, self.splat32(0x7fc0_0000).cast())
    }
}

impl<V: VectorOps> DerivedOps for V {}

/// An argument of [`RegisterPair`], as one of its two registers sees it.
pub(super) trait PairArgument: Copy {
    type Part;

    fn part(self, index: usize) -> Self::Part;
}

impl<R: Copy, T> PairArgument for Vector<[R; 2], T> {
    type Part = Vector<R, T>;

    #[inline(always)]
    fn part(self, index: usize) -> Vector<R, T> {
        Vector::new(self.0[index])
    }
}

macro_rules! same_for_both {
    ($($scalar:ty),*) => {$(
        impl PairArgument for $scalar {
            type Part = Self;

            #[inline(always)]
            fn part(self, _: usize) -> Self {
                self
            }
        }
    )*};
}
same_for_both!(i16, i32);

/// A result of [`RegisterPair`], from the results of its two registers.
pub(super) trait PairResult<Half> {
    fn join(low: Half, high: Half) -> Self;
}

impl<R, T> PairResult<Vector<R, T>> for Vector<[R; 2], T> {
    #[inline(always)]
    fn join(low: Vector<R, T>, high: Vector<R, T>) -> Self {
        Vector::new([low.0, high.0])
    }
}

impl<R: Copy, T> PairResult<[Vector<R, T>; 2]> for [Vector<[R; 2], T>; 2] {
    #[inline(always)]
    fn join(low: [Vector<R, T>; 2], high: [Vector<R, T>; 2]) -> Self {
        [PairResult::join(low[0], high[0]), PairResult::join(low[1], high[1])]
    }
}
