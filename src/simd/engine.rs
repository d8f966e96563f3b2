//! Choosing the code that an [`Execution`] asks for, among what this CPU can run.

use std::sync::OnceLock;

use super::Isa;
use crate::{Arithmetic, Backend, Error, Execution, Result};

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
}
