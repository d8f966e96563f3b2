//! How a kernel is run: which form, which arithmetic, and on whose threads.

mod backend;

use std::sync::OnceLock;

use rayon::prelude::*;

pub use backend::Backend;

use crate::simd::Isa;
use crate::{Arithmetic, Error, PlaneMut, Result};

impl Backend {
    /// The backends that run on this CPU, from the reference to the fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        let runs = |&backend: &Self| backend == Self::Reference || Isa::detect(backend).is_some();
        Self::ALL.iter().copied().filter(runs)
    }

    /// The fast backend that this name stands for, if the CPU has it.
    fn detect(self) -> Option<(Self, Isa)> {
        static FASTEST: OnceLock<Option<(Backend, Isa)>> = OnceLock::new();
        let detect = |&backend: &Self| Some((backend, Isa::detect(backend)?));
        match self {
            Self::Auto => *FASTEST.get_or_init(|| Self::ALL.iter().rev().find_map(detect)),
            _ => detect(&self),
        }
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
    /// Leaves a backend's optional extensions out, so that tests reach the code for older CPUs.
    #[cfg(test)]
    pub(crate) plain: bool,
}

/// What an [`Execution`] comes to on this CPU.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Engine {
    Reference(Arithmetic),
    Fast(Isa),
}

/// The arithmetics of a fast path that computes in floats.
const FLOAT_ONLY: &[Arithmetic] = &[Arithmetic::SPEC];

/// The arithmetics of the fast PyroWave decoder.
pub(crate) const FLOAT_AND_FIXED: &[Arithmetic] = &[Arithmetic::SPEC, Arithmetic::FIXED];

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
    /// [`Arithmetic::SPEC`] and [`Arithmetic::FIXED`].
    pub fn resolved_backend(self) -> Result<Backend> {
        Ok(match (self.engine_among(FLOAT_AND_FIXED)?, self.backend.detect()) {
            (Engine::Fast(_), Some((backend, _))) => backend,
            _ => Backend::Reference,
        })
    }

    /// The engine for a kernel whose fast path has only the `spec` arithmetic.
    pub(crate) fn engine(self) -> Result<Engine> {
        self.engine_among(FLOAT_ONLY)
    }

    /// The engine for a kernel whose fast path has the arithmetics `fast`. Its reference has
    /// those, and every GPU's.
    pub(crate) fn engine_among(self, fast: &[Arithmetic]) -> Result<Engine> {
        if self.arithmetic.fixed_point && !fast.contains(&Arithmetic::FIXED) {
            return Err(Error::argument("the fixed arithmetic is only for decoding whole frames"));
        }
        match (self.backend, fast.contains(&self.arithmetic)) {
            (Backend::Reference, _) | (Backend::Auto, false) => {
                Ok(Engine::Reference(self.arithmetic))
            }
            (backend, false) => Err(Error::argument(format!(
                "the {backend} backend has only the spec arithmetic, and fixed for decoding; \
                 the reference has the others"
            ))),
            (backend, true) => {
                let isa = backend.detect().map(|(_, isa)| isa);
                #[cfg(test)]
                let isa = isa.map(|isa| if self.plain { isa.plain() } else { isa });
                isa.map(Engine::Fast).ok_or_else(|| {
                    Error::unsupported(format!("this CPU cannot run the {backend} backend"))
                })
            }
        }
    }

    /// How many threads may share the work. Asking rayon starts its global pool.
    #[inline]
    pub(crate) fn threads(self) -> usize {
        match self.threading {
            // There are no threads here, and saying so lets the linker leave rayon out.
            _ if cfg!(all(target_family = "wasm", not(target_feature = "atomics"))) => 1,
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
