//! The names of the kernels' implementations.

use crate::base::names::names;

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

// Faster ones come later.
names!(Backend, "backend", {
    Auto: "auto", Reference: "reference", Portable: "portable", Simd128: "simd128", Neon: "neon",
    Sse41: "sse41", Avx2: "avx2", Avx512: "avx512"
});
