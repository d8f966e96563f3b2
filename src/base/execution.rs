//! How a kernel is run: which form, which arithmetic, and on whose threads.

use crate::{Arithmetic, Backend};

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
}
