//! The settings that readers, assemblers and decoders share.

use super::Downscale;
use crate::Execution;

/// How frames are read and decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Options {
    /// The backend, arithmetic and threads.
    pub execution: Execution,
    /// Frames of more pixels are refused before anything is allocated. The default is 8192².
    pub max_pixels: u64,
    /// A decoder leaves out the finest levels, and wants pictures of
    /// [`Shape::downscaled`](super::Shape::downscaled).
    pub downscale: Downscale,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            execution: Execution::default(),
            max_pixels: 8192 * 8192,
            downscale: Downscale::None,
        }
    }
}

impl Options {
    /// The same, with another backend, arithmetic or threading.
    #[must_use]
    pub fn with_execution(self, execution: Execution) -> Self {
        Self { execution, ..self }
    }

    /// The same, decoding at a fraction of the size.
    #[must_use]
    pub fn with_downscale(self, downscale: Downscale) -> Self {
        Self { downscale, ..self }
    }

    /// The same, with another limit.
    #[must_use]
    pub fn with_max_pixels(self, max_pixels: u64) -> Self {
        Self { max_pixels, ..self }
    }
}
