//! What every device implements.

use std::time::Duration;

use super::hazard::Hazard;
use super::memory::{Handle, Image, Memory};
use super::work::{Dispatch, Work};
use crate::gpu::source::Source;
use crate::{Error, ErrorKind, Result};

/// [`Work`] that is ready to run, with its transfers staged in memory that the device can reach.
pub(in crate::gpu) trait Recording {
    /// Runs the work, waits, and returns the time by the device's own clock.
    fn replay(&mut self) -> Result<Duration>;

    /// What the last replay brought back, for each of the downloads.
    fn downloaded(&self) -> Result<Vec<Vec<u8>>>;
}

pub(in crate::gpu) trait Device {
    /// The hardware or the compiler, for people.
    fn description(&self) -> String;

    /// Compiles with safe math, contraction off, and these boolean function constants by index.
    fn compile(&self, source: &Source, constants: &[bool]) -> Result<Handle>;

    /// A buffer, or with `image` a texture, that holds `contents`.
    fn allocate(&self, image: Option<Image>, contents: &[u8]) -> Result<Handle>;

    fn record(&self, work: &Work) -> Result<Box<dyn Recording>>;

    /// The first hazard of each kind since the last call, if this device looks for them.
    fn take_hazards(&self) -> Vec<Hazard> {
        Vec::new()
    }
}

impl dyn Device {
    /// A buffer that holds `contents`.
    pub fn buffer(&self, contents: &[u8]) -> Result<Memory> {
        self.filled(None, contents)
    }

    /// A buffer, or with `image` a texture, that holds `contents`.
    pub fn filled(&self, image: Option<Image>, contents: &[u8]) -> Result<Memory> {
        let bytes = contents.len();
        assert!(bytes > 0 && image.is_none_or(|image| image.bytes() == bytes));
        Ok(Memory { handle: self.allocate(image, contents)?, bytes, image })
    }

    /// Does `work` once, and returns its downloads.
    pub fn run(&self, work: &Work) -> Result<Vec<Vec<u8>>> {
        let mut recording = self.record(work)?;
        recording.replay()?;
        recording.downloaded()
    }

    /// What `output` holds after `dispatch`.
    pub fn result<T: bytemuck::Pod>(&self, dispatch: Dispatch, output: &Memory) -> Result<Vec<T>> {
        let work = Work { dispatches: &[dispatch], downloads: vec![output], ..Work::default() };
        let bytes = self.run(&work)?.concat();
        Ok(bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

/// The error of a device that failed at its work.
pub(super) fn failure(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Io, cause)
}
