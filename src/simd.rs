//! What the fast paths run on: vectors whose operations give the same bits everywhere.
//!
//! Each instruction set has a file, with a token that proves the CPU has it and a table of
//! operations. A fast path is written once, generic over one of two views of a token:
//!
//! | View | Width | Start it with | For |
//! |---|---|---|---|
//! | [`FullWidth`] | The backend's widest | [`Isa::run_full_width`] | The wavelet, in both directions |
//! | [`Simd`] | Eight floats | [`Isa::run`] | Kernels on RGBA pixels, or bound by memory |
//!
//! Generic vector code must be `#[inline(always)]`, closures too, and each rayon task must enter
//! the backend itself. Code that is not inlined into such an entry is compiled without the
//! backend's instructions, which makes it dozens of times slower.

#![allow(unsafe_code)]

#[cfg(target_endian = "big")]
compile_error!("bitmirror needs a little-endian target");

mod cache;
mod edges;
mod engine;
mod lanes;
mod moves;
pub(crate) mod plane;
mod soft_f16;
mod streaming;
mod stripes;
mod texels;
mod vector;
mod vectors;
mod widths;

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(not(target_feature = "simd128"))]
mod portable;
#[cfg(target_feature = "simd128")]
mod simd128;
#[cfg(target_arch = "x86_64")]
mod sse41;
#[cfg(target_arch = "x86_64")]
mod vbmi2;

#[cfg(test)]
pub(crate) mod tests;

#[cfg(target_arch = "x86_64")]
pub(crate) use avx512::Avx512;
pub(crate) use cache::{Lookahead, prefetch, prefetch_all};
pub(crate) use edges::{inside, store_clipped, window};
pub(crate) use engine::{Engine, FLOAT_AND_FIXED};
pub(crate) use lanes::{EightLanes, F32x8, I32x8, LANES};
pub(crate) use moves::ByteMoves;
pub(crate) use streaming::LineWriter;
pub(crate) use texels::TexelOps;
#[cfg(target_arch = "x86_64")]
pub(crate) use vbmi2::{CrossLaneOps, Vbmi2};
pub(crate) use vector::Vector;
pub(crate) use vectors::{DerivedOps, F32, I16, I32, NO_BYTE, U8, VectorOps};
pub(crate) use widths::{F16Memory, F16Ops, FullWidth, Width256};

use lanes::Eight;
#[cfg(not(target_feature = "simd128"))]
use portable::Portable as Baseline;
// A module that has SIMD cannot load without it, so one copy of the kernels serves both names.
#[cfg(target_feature = "simd128")]
use simd128::Simd128 as Baseline;
use vectors::RegisterPair;

/// A token seen as vectors of eight lanes.
pub(crate) trait Simd: EightLanes + ByteMoves + TexelOps {
    /// Runs `kernel` in a function of its own, compiled with this backend's instructions.
    #[inline(always)]
    fn outlined<K: Kernel>(self, kernel: K) -> K::Output {
        self.width256().vectorised(
            #[inline(always)]
            move || kernel.run(self),
        )
    }
}

impl<D: Width256> Simd for Eight<D> {}

/// A computation to compile once for each backend. `run` must be `#[inline(always)]`.
pub(crate) trait Kernel {
    type Output;

    fn run<S: Simd>(self, simd: S) -> Self::Output;
}

/// The same, at each backend's own width.
pub(crate) trait FullWidthKernel {
    type Output;

    fn run<S: FullWidth>(self, simd: S) -> Self::Output;
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    /// What every CPU of the target has.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Sse41(sse41::Sse41),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
}

impl Isa {
    /// The instruction set of a fast backend, if this CPU has it.
    pub(crate) fn detect(backend: crate::Backend) -> Option<Self> {
        use crate::Backend;
        match backend {
            Backend::Portable => Some(Self::Baseline),
            Backend::Simd128 if cfg!(target_feature = "simd128") => Some(Self::Baseline),
            #[cfg(target_arch = "x86_64")]
            Backend::Sse41 => sse41::Sse41::detect().map(Self::Sse41),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2 => avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512 => avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            Backend::Neon => neon::Neon::detect().map(Self::Neon),
            _ => None,
        }
    }

    /// The same without its optional extensions.
    #[cfg(test)]
    pub(crate) fn plain(self) -> Self {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => Self::Avx512(simd.without_vbmi2()),
            _ => self,
        }
    }

    #[inline]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        struct AtEightLanes<K>(K);

        impl<K: Kernel> FullWidthKernel for AtEightLanes<K> {
            type Output = K::Output;

            #[inline(always)]
            fn run<S: FullWidth>(self, simd: S) -> K::Output {
                Eight(simd.width256()).outlined(self.0)
            }
        }
        self.choose(AtEightLanes(kernel))
    }

    #[inline]
    pub(crate) fn run_full_width<K: FullWidthKernel>(self, kernel: K) -> K::Output {
        struct Entered<K>(K);

        impl<K: FullWidthKernel> FullWidthKernel for Entered<K> {
            type Output = K::Output;

            #[inline(always)]
            fn run<S: FullWidth>(self, simd: S) -> K::Output {
                simd.vectorised(
                    #[inline(always)]
                    move || self.0.run(simd),
                )
            }
        }
        self.choose(Entered(kernel))
    }

    /// Hands the token to a kernel that enters the backend by itself, with
    /// [`VectorOps::vectorised`] around each hot loop.
    #[inline(always)]
    pub(crate) fn choose<K: FullWidthKernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Baseline => kernel.run(RegisterPair(Baseline)),
            #[cfg(target_arch = "x86_64")]
            Self::Sse41(simd) => kernel.run(RegisterPair(simd)),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => kernel.run(simd),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => kernel.run(simd),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => kernel.run(RegisterPair(simd)),
        }
    }
}
