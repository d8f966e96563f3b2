//! What every device implements.

use std::time::Duration;

use super::hazard::Hazard;
use super::memory::{Handle, Image, Memory};
use super::work::{Dispatch, Order, Work};
use crate::gpu::source::{BUFFER_SIZES_SLOT, Source};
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

    /// Whether its maker says that it has simdgroup sums. Some virtual GPUs have them all the same.
    fn promises_simdgroups(&self) -> bool {
        true
    }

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

    /// Makes `work` ready to run, with the sizes of buffers for the kernels that take them.
    pub fn prepare(&self, work: &Work) -> Result<Box<dyn Recording>> {
        let mut dispatches = work.dispatches.to_vec();
        for dispatch in &mut dispatches {
            let Order { buffers, measured: Some(measured), .. } = &dispatch.kernel.order else {
                continue;
            };
            let size = |&index: &usize| dispatch.buffers[buffers[index]].bytes as u32;
            let sizes: Vec<_> = measured.iter().map(size).collect();
            // It also fills the unused slots below its own.
            dispatch
                .buffers
                .resize(BUFFER_SIZES_SLOT + 1, self.buffer(bytemuck::cast_slice(&sizes))?);
        }
        let (uploads, downloads) = (work.uploads.clone(), work.downloads.clone());
        self.record(&Work { uploads, dispatches: &dispatches, downloads })
    }

    /// Does `work` once, and returns its downloads.
    pub fn run(&self, work: &Work) -> Result<Vec<Vec<u8>>> {
        let mut recording = self.prepare(work)?;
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
