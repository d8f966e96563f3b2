//! The settings that readers, assemblers and decoders share.

use crate::Execution;

/// How frames are read and decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The backend, arithmetic and threads.
    pub execution: Execution,
    /// Frames of more pixels are refused before anything is allocated. The default is 8192².
    pub max_pixels: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { execution: Execution::default(), max_pixels: 8192 * 8192 }
    }
}

impl Options {
    /// The same, with another backend, arithmetic or threading.
    #[must_use]
    pub fn with_execution(self, execution: Execution) -> Self {
        Self { execution, ..self }
    }

    /// The same, with another limit.
    #[must_use]
    pub fn with_max_pixels(self, max_pixels: u64) -> Self {
        Self { max_pixels, ..self }
    }
}
