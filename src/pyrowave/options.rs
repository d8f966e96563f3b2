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
    /// Whether readers and assemblers keep what is sound of damaged data. It is off by default.
    ///
    /// A reader then gives a damaged frame with its sound blocks, and with the damage in
    /// [`Frame::fault`](super::Frame::fault). An assembler keeps the sound records of a damaged packet,
    /// although the push still returns the fault.
    pub salvage: bool,
    /// Whether readers and assemblers take a lost block from the frame before, where the blocks that
    /// arrived show that the picture has not changed. It is off by default.
    pub conceal: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            execution: Execution::default(),
            max_pixels: 8192 * 8192,
            downscale: Downscale::None,
            salvage: false,
            conceal: false,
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

    /// The same, with [`salvage`](Self::salvage) on or off.
    #[must_use]
    pub fn with_salvage(self, salvage: bool) -> Self {
        Self { salvage, ..self }
    }

    /// The same, with [`conceal`](Self::conceal) on or off.
    #[must_use]
    pub fn with_concealment(self, conceal: bool) -> Self {
        Self { conceal, ..self }
    }

    /// The same, with another limit.
    #[must_use]
    pub fn with_max_pixels(self, max_pixels: u64) -> Self {
        Self { max_pixels, ..self }
    }
}
