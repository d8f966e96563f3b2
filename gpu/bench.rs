//! Timing the same work on the CPU and on a device.

use std::fmt;
use std::time::{Duration, Instant};

use super::device::{Device, Recording, Work};
use super::job::Job;
use crate::{Arithmetic, Error, Execution, Result, Threading};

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
    /// Uploads, dispatches and read-back, from and to pinned memory, by the CPU's clock.
    DeviceWithTransfers,
    /// [`Self::CpuOneThread`] in [`Arithmetic::FIXED`], which only whole frames have.
    FixedOneThread,
    /// [`Self::CpuAllThreads`] in [`Arithmetic::FIXED`], which only whole frames have.
    FixedAllThreads,
}

/// One large input to a kernel, ready on both sides.
pub struct Workload<'a> {
    kernel: &'static str,
    device: &'a (dyn Device + 'static),
    job: Job,
    /// The work as it was last timed on the device.
    recorded: Option<(Timing, Box<dyn Recording>)>,
}

impl<'a> Workload<'a> {
    pub(super) fn new(kernel: &'static str, device: &'a (dyn Device + 'static), job: Job) -> Self {
        Self { kernel, device, job, recorded: None }
    }

    /// The entry point, or `frame` for a whole PyroWave frame.
    pub fn kernel(&self) -> &'static str {
        self.kernel
    }

    /// The input, in words.
    pub fn input(&self) -> &str {
        &self.job.case
    }

    /// Whether it can be timed in this way.
    pub fn has(&self, timing: Timing) -> bool {
        self.job.has_fixed || !matches!(timing, Timing::FixedOneThread | Timing::FixedAllThreads)
    }

    /// Does the work once. The first time is slower, as it warms caches and allocates.
    ///
    /// # Errors
    /// The device fails, or the workload does not [have](Self::has) this timing.
    pub fn time(&mut self, timing: Timing) -> Result<Duration> {
        if !self.has(timing) {
            return Err(Error::argument(format!("{} has no fixed arithmetic", self.kernel)));
        }
        let (threading, arithmetic) = match timing {
            Timing::CpuOneThread => (Threading::Single, Arithmetic::SPEC),
            Timing::CpuAllThreads => (Threading::Rayon, Arithmetic::SPEC),
            Timing::FixedOneThread => (Threading::Single, Arithmetic::FIXED),
            Timing::FixedAllThreads => (Threading::Rayon, Arithmetic::FIXED),
            Timing::Device | Timing::DeviceWithTransfers => return self.time_device(timing),
        };
        let execution = Execution::default().with_threading(threading).with_arithmetic(arithmetic);
        // Transformed over and over, planes would drift into subnormals, which slow some CPUs.
        self.job.rewind_cpu();
        let start = Instant::now();
        self.job.run_on_cpu(execution)?;
        Ok(start.elapsed())
    }

    fn time_device(&mut self, timing: Timing) -> Result<Duration> {
        let (_, recording) = match &mut self.recorded {
            Some(same) if same.0 == timing => same,
            other => {
                let work = match timing {
                    Timing::Device => Work { dispatches: &self.job.dispatches, ..Work::default() },
                    _ => self.job.with_transfers(),
                };
                other.insert((timing, self.device.prepare(&work)?))
            }
        };
        let start = Instant::now();
        let on_the_device = recording.replay()?;
        Ok(if timing == Timing::Device { on_the_device } else { start.elapsed() })
    }
}

impl fmt::Debug for Workload<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Workload({}: {})", self.kernel, self.input())
    }
}
