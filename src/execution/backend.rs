//! The names of the kernels' implementations.

use std::fmt;

/// An implementation of the kernels. All of them give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The fastest one that this CPU has and that implements the chosen
    /// [`Arithmetic`](crate::Arithmetic).
    #[default]
    Auto,
    /// The specification, run as a GPU runs it. Slow, and the only one for every arithmetic.
    Reference,
    /// The fast path on the target's baseline vectors.
    Portable,
    /// The fast path on x86-64 with AVX2, F16C and FMA, detected at run time.
    Avx2,
    /// The fast path on 64-bit Arm.
    Neon,
    /// The fast path on x86-64 with SSE4.1 and POPCNT, detected at run time.
    Sse41,
    /// The fast path on x86-64 with AVX-512 F, BW, DQ and VL, detected at run time. It also uses
    /// VBMI2 and GFNI where the CPU has them.
    Avx512,
    /// The fast path on WebAssembly that is built with `-C target-feature=+simd128`.
    Simd128,
}

impl Backend {
    /// Every backend, whether or not this CPU has it. Faster ones come later.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Reference,
        Self::Portable,
        Self::Simd128,
        Self::Neon,
        Self::Sse41,
        Self::Avx2,
        Self::Avx512,
    ];
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Reference => "reference",
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Sse41 => "sse41",
            Self::Avx512 => "avx512",
            Self::Simd128 => "simd128",
        })
    }
}
