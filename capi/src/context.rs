//! The backend, arithmetic, threads and limits that work is done with.

use bitmirror::pyrowave::{Downscale, Options};
use bitmirror::{Arithmetic, Backend, Execution, Precision};

use crate::pointers::{create, destroy, optional, store, unused};
use crate::status::{
    BITMIRROR_ERROR_UNSUPPORTED, Failure, Result, bitmirror_status, code_of, guard, lookup,
};
use crate::threads::{MAX_THREADS, Threads};

/// An implementation of the kernels. All of them give the same bits.
pub type bitmirror_backend = u32;
/// The fastest one that this CPU has and that implements the arithmetic.
pub const BITMIRROR_BACKEND_AUTO: bitmirror_backend = 0;
/// The specification, run as a GPU runs it. Slow, and the only one for every arithmetic.
pub const BITMIRROR_BACKEND_REFERENCE: bitmirror_backend = 1;
/// The fast path on the target's baseline vectors.
pub const BITMIRROR_BACKEND_PORTABLE: bitmirror_backend = 2;
/// The fast path on x86-64 with AVX2, F16C and FMA.
pub const BITMIRROR_BACKEND_AVX2: bitmirror_backend = 3;
/// The fast path on 64-bit Arm.
pub const BITMIRROR_BACKEND_NEON: bitmirror_backend = 4;
/// The fast path on x86-64 with SSE4.1 and POPCNT.
pub const BITMIRROR_BACKEND_SSE41: bitmirror_backend = 5;
/// The fast path on x86-64 with AVX-512 F, BW, DQ and VL.
pub const BITMIRROR_BACKEND_AVX512: bitmirror_backend = 6;
/// The fast path on WebAssembly.
pub const BITMIRROR_BACKEND_SIMD128: bitmirror_backend = 7;

/// Which GPU's arithmetic is reproduced.
pub type bitmirror_arithmetic = u32;
/// Every operation as written.
pub const BITMIRROR_ARITHMETIC_SPEC: bitmirror_arithmetic = 0;
/// NVIDIA's fusing and rounding, as measured.
pub const BITMIRROR_ARITHMETIC_NVIDIA: bitmirror_arithmetic = 1;
/// Apple's fusing, rounding and flushing, from reports.
pub const BITMIRROR_ARITHMETIC_APPLE: bitmirror_arithmetic = 2;
/// An NVIDIA H200 running PyroWave's own shaders, as measured.
pub const BITMIRROR_ARITHMETIC_H200: bitmirror_arithmetic = 3;
/// PyroWave decoding in 16-bit integers. It is the fastest. It has no precision to choose, and
/// the separate kernels refuse it.
pub const BITMIRROR_ARITHMETIC_FIXED: bitmirror_arithmetic = 4;

/// Which of the number formats of PyroWave's own decoder is reproduced.
pub type bitmirror_precision = u64;
/// The arithmetic's own, which is precision 1 for those that have one.
pub const BITMIRROR_PRECISION_DEFAULT: bitmirror_precision = 0;
/// Upstream's precision 1, which computes in f32 and rounds to f16 between passes.
pub const BITMIRROR_PRECISION_MIXED: bitmirror_precision = 1;
/// Upstream's precision 2, which is f32 throughout.
pub const BITMIRROR_PRECISION_SINGLE: bitmirror_precision = 2;
/// Upstream's precision 0, which computes in f16.
pub const BITMIRROR_PRECISION_HALF: bitmirror_precision = 3;
/// That of upstream's Metal port.
pub const BITMIRROR_PRECISION_METAL: bitmirror_precision = 4;
/// Upstream's precision 0 with the truncated constants of its compiled shaders.
pub const BITMIRROR_PRECISION_HALF_SPIRV: bitmirror_precision = 5;

const BACKENDS: &[(u32, Backend)] = &[
    (BITMIRROR_BACKEND_AUTO, Backend::Auto),
    (BITMIRROR_BACKEND_REFERENCE, Backend::Reference),
    (BITMIRROR_BACKEND_PORTABLE, Backend::Portable),
    (BITMIRROR_BACKEND_AVX2, Backend::Avx2),
    (BITMIRROR_BACKEND_NEON, Backend::Neon),
    (BITMIRROR_BACKEND_SSE41, Backend::Sse41),
    (BITMIRROR_BACKEND_AVX512, Backend::Avx512),
    (BITMIRROR_BACKEND_SIMD128, Backend::Simd128),
];

const ARITHMETICS: &[(u32, &str)] = &[
    (BITMIRROR_ARITHMETIC_SPEC, "spec"),
    (BITMIRROR_ARITHMETIC_NVIDIA, "nvidia"),
    (BITMIRROR_ARITHMETIC_APPLE, "apple"),
    (BITMIRROR_ARITHMETIC_H200, "h200"),
    (BITMIRROR_ARITHMETIC_FIXED, "fixed"),
];

const PRECISIONS: &[(u64, Option<Precision>)] = &[
    (BITMIRROR_PRECISION_DEFAULT, None),
    (BITMIRROR_PRECISION_HALF, Some(Precision::Half)),
    (BITMIRROR_PRECISION_MIXED, Some(Precision::Mixed)),
    (BITMIRROR_PRECISION_SINGLE, Some(Precision::Single)),
    (BITMIRROR_PRECISION_METAL, Some(Precision::Metal)),
    (BITMIRROR_PRECISION_HALF_SPIRV, Some(Precision::HalfSpirv)),
];

/// What a context is made from.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_options {
    /// Frames of more pixels are refused. 0 is 8192 * 8192.
    pub max_pixels: u64,
    /// Which implementation runs.
    pub backend: bitmirror_backend,
    /// Which arithmetic it reproduces.
    pub arithmetic: bitmirror_arithmetic,
    /// Up to 1024. 0 is one for each core; with 1, the calling thread works and none is started.
    pub threads: u32,
    /// At which precision. Only the reference backend has other than precision 1.
    pub precision: bitmirror_precision,
    /// With 2, 4 or 8, decoders give pictures of that fraction of the width and height, which
    /// `bitmirror_header_downscaled` tells. 0 is 1.
    pub downscale: u64,
    pub reserved: [u64; 3],
}

/// Options and a pool of threads. Wherever a function takes a context, it may be null: that means
/// the default options, but the calling thread alone.
#[derive(Clone)]
pub struct bitmirror_context {
    pub(crate) options: Options,
    threads: Threads,
}

impl bitmirror_context {
    fn new(given: bitmirror_options) -> Result<Self> {
        unused(&given.reserved, "options")?;
        let arithmetic = Arithmetic::preset(
            lookup(ARITHMETICS, given.arithmetic, "arithmetic")?,
            lookup(PRECISIONS, given.precision, "precision")?,
        )?;
        let execution = Execution::default()
            .with_backend(lookup(BACKENDS, given.backend, "backend")?)
            .with_arithmetic(arithmetic);
        execution.resolved_backend()?;
        if given.threads as usize > MAX_THREADS {
            return Err(Failure::argument(format!("{} threads are too many", given.threads)));
        }
        let threads = Threads::start(given.threads as usize, "bitmirror")
            .map_err(|error| Failure::new(BITMIRROR_ERROR_UNSUPPORTED, error))?;
        let execution = execution.with_threading(threads.threading());
        let mut options = Options::default().with_execution(execution);
        options.downscale = downscale(given.downscale)?;
        if given.max_pixels != 0 {
            options.max_pixels = given.max_pixels;
        }
        Ok(Self { options, threads })
    }

    /// A share of the caller's context, or the default for null.
    ///
    /// # Safety
    /// `context` is null or live.
    pub(crate) unsafe fn shared(context: *const Self) -> Result<Self> {
        // SAFETY: the caller vouches for the pointer.
        match unsafe { optional(context, "context") }? {
            Some(context) => Ok(context.clone()),
            None => Self::new(bitmirror_options { threads: 1, ..Default::default() }),
        }
    }

    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }
}

/// The downscale that C means by `divisor`.
pub(crate) fn downscale(divisor: u64) -> Result<Downscale> {
    Ok(Downscale::new(usize::try_from(divisor.max(1)).unwrap_or(usize::MAX))?)
}

/// Runs a kernel on the threads of the caller's context, which may be null.
///
/// # Safety
/// `context` is null or live.
pub(crate) unsafe fn run<T: Send>(
    context: *const bitmirror_context,
    kernel: impl FnOnce(Execution) -> bitmirror::Result<T> + Send,
) -> Result<T> {
    // SAFETY: the caller vouches for the pointer.
    let context = unsafe { bitmirror_context::shared(context) }?;
    Ok(context.install(|| kernel(context.options.execution))?)
}

/// Makes a context, and starts its threads. `options` may be null, for the defaults.
///
/// # Safety
/// `options` is null or readable, and `context` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_context_new(
    options: *const bitmirror_options,
    context: *mut *mut bitmirror_context,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        create(context, "context", || {
            bitmirror_context::new(optional(options, "options")?.copied().unwrap_or_default())
        })
    })
}

/// Frees a context, which may be null. Its threads have ended once it and the decoders and encoders
/// that share them have been freed.
///
/// # Safety
/// `context` is null, or live and not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_context_free(context: *mut bitmirror_context) {
    // SAFETY: the caller vouches for the pointer.
    unsafe { destroy(context) }
}

/// Tells which backend runs, which is never `BITMIRROR_BACKEND_AUTO`.
///
/// # Safety
/// `context` is null or live. `backend` is writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_context_backend(
    context: *const bitmirror_context,
    backend: *mut bitmirror_backend,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        store(backend, code_of(BACKENDS, run(context, Execution::resolved_backend)?), "backend")
    })
}
