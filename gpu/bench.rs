//! Timing the same work on the CPU and on a device.

use std::fmt;
use std::time::{Duration, Instant};

use super::device::Device;
use super::job::Job;
use crate::{Execution, Result, Threading};

/// Where a [`Workload`] runs, and what the clock covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Timing {
    /// The fast path, on the calling thread.
    CpuOneThread,
    /// The fast path, on the current rayon pool.
    CpuAllThreads,
    /// The dispatches alone, by the device's clock.
    Device,
    /// Upload, dispatches and read-back into ordinary memory, by the CPU's clock.
    DeviceWithTransfers,
}

/// One large input to a kernel, ready on both sides.
pub struct Workload<'a> {
    pub(super) kernel: &'static str,
    pub(super) device: &'a dyn Device,
    pub(super) job: Job,
}

impl Workload<'_> {
    /// The entry point, or `frame` for a whole PyroWave frame.
    pub fn kernel(&self) -> &'static str {
        self.kernel
    }

    /// The input, in words.
    pub fn input(&self) -> &str {
        &self.job.case
    }

    /// Does the work once. The first time is slower, as it warms caches and allocates.
    ///
    /// # Errors
    /// The device fails.
    pub fn time(&mut self, timing: Timing) -> Result<Duration> {
        let Self { device, job, .. } = self;
        let threading = match timing {
            Timing::CpuOneThread => Threading::Single,
            Timing::CpuAllThreads => Threading::Rayon,
            Timing::Device => return device.run(&job.dispatches),
            Timing::DeviceWithTransfers => {
                let start = Instant::now();
                job.upload(*device)?;
                device.run(&job.dispatches)?;
                job.download(*device)?;
                return Ok(start.elapsed());
            }
        };
        // Transformed over and over, planes would drift into subnormals, which slow some CPUs.
        job.rewind_cpu();
        let start = Instant::now();
        job.run_on_cpu(Execution::default().with_threading(threading))?;
        Ok(start.elapsed())
    }
}

impl fmt::Debug for Workload<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Workload({}: {})", self.kernel, self.input())
    }
}
