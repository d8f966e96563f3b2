//! How a kernel is run: which form, which arithmetic, and on whose threads.

use std::fmt;

use rayon::prelude::*;

use crate::simd::Isa;
use crate::{Arithmetic, Error, PlaneMut, Result};

/// An implementation of the kernels. All of them give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The fastest one that this CPU has and that implements the chosen [`Arithmetic`].
    #[default]
    Auto,
    /// The specification, run as a GPU runs it. Slow, and the only one for every [`Arithmetic`].
    Reference,
    /// The fast path on the target's baseline vectors.
    Portable,
    /// The fast path on x86-64 with AVX2, F16C and FMA, detected at run time.
    Avx2,
    /// The fast path on 64-bit Arm.
    Neon,
}

impl Backend {
    /// Every backend, whether or not this CPU has it.
    pub const ALL: &[Self] = &[Self::Auto, Self::Reference, Self::Portable, Self::Avx2, Self::Neon];

    /// The backends that run on this CPU, from the reference to the fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Reference, Self::Portable, Self::Avx2, Self::Neon]
            .into_iter()
            .filter(|&backend| backend == Self::Reference || backend.isa().is_some())
    }

    fn isa(self) -> Option<Isa> {
        match self {
            Self::Auto => Some(Isa::best()),
            Self::Reference => None,
            Self::Portable => Some(Isa::Portable),
            Self::Avx2 => Isa::avx2(),
            Self::Neon => Isa::neon(),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Reference => "reference",
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
        })
    }
}

/// Whose threads do the work. The result never depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Threading {
    /// The current rayon pool: the global one, or the one whose `install` the call is made in.
    #[default]
    Rayon,
    /// The calling thread alone. No thread is started.
    Single,
}

/// The options that every kernel takes.
///
/// ```
/// use bitmirror::{Arithmetic, Backend, Execution};
///
/// let like_a_geforce = Execution::default().with_arithmetic(Arithmetic::NVIDIA);
/// assert_eq!(like_a_geforce.resolved_backend()?, Backend::Reference);
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Execution {
    /// Which implementation runs.
    pub backend: Backend,
    /// Which GPU's arithmetic it reproduces.
    pub arithmetic: Arithmetic,
    /// Whose threads it uses.
    pub threading: Threading,
}

/// What an [`Execution`] comes to on this CPU.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Engine {
    Reference(Arithmetic),
    Fast(Isa),
}

impl Execution {
    /// The same, on another backend.
    #[must_use]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The same, in another arithmetic.
    #[must_use]
    pub fn with_arithmetic(self, arithmetic: Arithmetic) -> Self {
        Self { arithmetic, ..self }
    }

    /// The same, on other threads.
    #[must_use]
    pub fn with_threading(self, threading: Threading) -> Self {
        Self { threading, ..self }
    }

    /// The backend that will run, which is never [`Backend::Auto`].
    ///
    /// # Errors
    /// This CPU lacks the backend, or a fast backend was asked for an arithmetic other than
    /// [`Arithmetic::SPEC`].
    pub fn resolved_backend(self) -> Result<Backend> {
        Ok(match self.engine()? {
            Engine::Reference(_) => Backend::Reference,
            Engine::Fast(Isa::Portable) => Backend::Portable,
            #[cfg(target_arch = "x86_64")]
            Engine::Fast(Isa::Avx2(_)) => Backend::Avx2,
            #[cfg(target_arch = "aarch64")]
            Engine::Fast(Isa::Neon) => Backend::Neon,
        })
    }

    pub(crate) fn engine(self) -> Result<Engine> {
        match (self.backend, self.arithmetic == Arithmetic::SPEC) {
            (Backend::Reference, _) | (Backend::Auto, false) => {
                Ok(Engine::Reference(self.arithmetic))
            }
            (backend, false) => Err(Error::argument(format!(
                "the {backend} backend has only the spec arithmetic; the reference has the others"
            ))),
            (backend, true) => backend.isa().map(Engine::Fast).ok_or_else(|| {
                Error::unsupported(format!("this CPU cannot run the {backend} backend"))
            }),
        }
    }

    /// How many threads may share the work. Asking rayon starts its global pool.
    pub(crate) fn threads(self) -> usize {
        match self.threading {
            Threading::Rayon => rayon::current_num_threads(),
            Threading::Single => 1,
        }
    }

    /// Cuts `plane` into pieces of `rows` rows and hands each to `work` with its index.
    pub(crate) fn for_each_stripe<'a, T: Send>(
        self,
        mut plane: PlaneMut<'a, T>,
        rows: usize,
        work: impl Fn(usize, PlaneMut<'a, T>) + Sync,
    ) {
        let stripes = (0..plane.height().div_ceil(rows)).map(|i| (i, plane.take_rows(rows)));
        if self.threads() > 1 {
            stripes.par_bridge().for_each(|(index, stripe)| work(index, stripe));
        } else {
            stripes.for_each(|(index, stripe)| work(index, stripe));
        }
    }
}
