//! A register's contents, typed by what its lanes hold.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

/// Register `R` as lanes of `T`. It is plain data: its operations are those of a backend's token.
#[repr(transparent)]
pub(crate) struct Vector<R, T>(pub(super) R, PhantomData<T>);

/// The lane type of a comparison's result, in which each lane has all or none of its bits set.
pub(crate) enum Flag {}

impl<R: Copy, T> Clone for Vector<R, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Copy, T> Copy for Vector<R, T> {}

// SAFETY: the type is a transparent wrapper of `R`.
unsafe impl<R: Pod, T> Zeroable for Vector<R, T> {}
// SAFETY: as above.
unsafe impl<R: Pod, T: 'static> Pod for Vector<R, T> {}

impl<R, T> Vector<R, T> {
    #[inline(always)]
    pub(super) fn new(register: R) -> Self {
        Self(register, PhantomData)
    }

    /// The same bits as lanes of another type.
    #[inline(always)]
    pub(crate) fn cast<U>(self) -> Vector<R, U> {
        Vector::new(self.0)
    }
}

/// Implements operations of a backend from a table of `name: expression`, grouped by signature.
/// The arguments and the result are cast to and from whatever types the expression has.
macro_rules! instructions {
    ($($arguments:tt -> $result:ty { $($name:ident: $body:expr,)* })*) => {
        $($($crate::simd::vector::instructions!(@one $name $arguments $result, $body);)*)*
    };
    (@one $name:ident ($vector:ident: $type:ty, $bits:ident: i32) $result:ty, $body:expr) => {
        $crate::simd::vector::instructions!(@fn $name ($vector: $type) ($bits: i32) $result, $body);
    };
    (@one $name:ident $arguments:tt $result:ty, $body:expr) => {
        $crate::simd::vector::instructions!(@fn $name $arguments () $result, $body);
    };
    (@fn $name:ident ($($argument:ident: $type:ty),*) ($($count:tt)*) $result:ty, $body:expr) => {
        #[inline(always)]
        #[allow(unused_unsafe)]
        fn $name(self, $($argument: $type,)* $($count)*) -> $result {
            $(let $argument = bytemuck::must_cast($argument);)*
            // SAFETY: the token proves the instructions, and a table holds none that takes a pointer.
            bytemuck::must_cast(unsafe { $body })
        }
    };
}
pub(super) use instructions;

/// Names the vectors of one register type, for a backend's tables.
macro_rules! vector_types {
    ($register:ty) => {
        type U8 = $crate::simd::Vector<$register, u8>;
        type I16 = $crate::simd::Vector<$register, i16>;
        type I32 = $crate::simd::Vector<$register, i32>;
        type F32 = $crate::simd::Vector<$register, f32>;
        type Mask = $crate::simd::Vector<$register, $crate::simd::vector::Flag>;
    };
}
pub(super) use vector_types;

/// Implements `VectorOps::vectorised` for a token that proves `$features`.
#[cfg(target_arch = "x86_64")]
macro_rules! enter_with {
    ($features:literal $($visibility:tt)*) => {
        #[inline(always)]
        $($visibility)* fn vectorised<R>(self, body: impl FnOnce() -> R) -> R {
            #[inline(never)]
            #[target_feature(enable = $features)]
            fn enter<R>(body: impl FnOnce() -> R) -> R {
                body()
            }
            // SAFETY: the token exists only after these features were detected.
            unsafe { enter(body) }
        }
    };
}
#[cfg(target_arch = "x86_64")]
pub(super) use enter_with;
