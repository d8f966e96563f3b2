//! What the fast paths run on: eight-lane vectors whose operations give the same bits everywhere.
//!
//! A fast path is written once, as a [`Kernel`] generic over [`Simd`], and started with
//! [`Isa::run`]. Each submodule holds one family of operations, with its form on every backend
//! and its test against the scalar definition.
//!
//! Generic vector code must be `#[inline(always)]` and stay out of closures, and each rayon task
//! must call [`Isa::run`] itself. Code that is not inlined into that call is compiled without
//! AVX2, which makes it dozens of times slower.

#![allow(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("bitmirror needs a little-endian target");

mod bytes;
mod edges;
mod halves;
mod lanes;
mod moves;
mod streaming;
mod texels;

pub(crate) use bytes::{Bytes, NO_BYTE};
pub(crate) use edges::{store_clipped, window};
pub(crate) use halves::Halves;
pub(crate) use lanes::{LANES, Lanes};
pub(crate) use moves::Moves;
pub(crate) use streaming::LineWriter;
pub(crate) use texels::Texels;

/// A token that proves the CPU has a backend's instructions, and carries its operations.
pub(crate) trait Simd: Lanes + Bytes + Halves + Moves + Texels {
    /// Runs `kernel` in a function of its own, compiled with this backend's instructions.
    #[inline(never)]
    fn outlined<K: Kernel>(self, kernel: K) -> K::Output {
        kernel.run(self)
    }

    /// Runs `body`, which must be marked `#[inline(always)]`, in a function of its own with this
    /// backend's instructions. Code that holds a token enters its hot loops this way.
    #[inline(always)]
    fn vectorised<R>(self, body: impl FnOnce() -> R) -> R {
        struct Call<F>(F);

        impl<R, F: FnOnce() -> R> Kernel for Call<F> {
            type Output = R;

            #[inline(always)]
            fn run<S: Simd>(self, _: S) -> R {
                self.0()
            }
        }
        self.outlined(Call(body))
    }
}

impl Simd for Wide<false> {}
#[cfg(target_arch = "aarch64")]
impl Simd for Wide<true> {}

#[cfg(target_arch = "x86_64")]
impl Simd for Avx2 {
    #[inline(always)]
    fn outlined<K: Kernel>(self, kernel: K) -> K::Output {
        #[inline(never)]
        #[target_feature(enable = "avx2,f16c,fma,bmi1,bmi2,popcnt")]
        fn with_avx2<K: Kernel>(simd: Avx2, kernel: K) -> K::Output {
            kernel.run(simd)
        }
        avx2!(with_avx2(self, kernel))
    }
}

/// A computation to compile once for each backend. `run` must be `#[inline(always)]`.
pub(crate) trait Kernel {
    type Output;

    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// The token of the two backends built on `wide`. With `NEON`, the operations that `wide` lacks
/// use Arm's own instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wide<const NEON: bool>;

/// The token for AVX2 with F16C, FMA, BMI1, BMI2 and POPCNT. Only [`Isa::avx2`] makes one.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

/// Calls intrinsics that take no pointer, where an [`Avx2`] token or one of its vectors is at hand.
#[cfg(target_arch = "x86_64")]
macro_rules! avx2 {
    ($call:expr) => {
        // SAFETY: the token exists only after the features were detected.
        unsafe { $call }
    };
}
#[cfg(target_arch = "x86_64")]
use avx2;

/// Calls NEON intrinsics that take no pointer, under `Wide<true>`.
#[cfg(target_arch = "aarch64")]
macro_rules! neon {
    ($call:expr) => {
        // SAFETY: `Wide<true>` runs only after NEON was detected.
        unsafe { $call }
    };
}
#[cfg(target_arch = "aarch64")]
use neon;

/// A backend that this CPU can run.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Isa {
    pub(crate) fn best() -> Self {
        Self::avx2().or(Self::neon()).unwrap_or(Self::Portable)
    }

    pub(crate) fn avx2() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt")
        {
            return Some(Self::Avx2(Avx2(())));
        }
        None
    }

    pub(crate) fn neon() -> Option<Self> {
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("neon") {
            return Some(Self::Neon);
        }
        None
    }

    #[cfg(test)]
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        [Some(Self::Portable), Self::avx2(), Self::neon()].into_iter().flatten()
    }

    #[inline]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Portable => Wide::<false>.outlined(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.outlined(kernel),
            #[cfg(target_arch = "aarch64")]
            Self::Neon => Wide::<true>.outlined(kernel),
        }
    }
}
