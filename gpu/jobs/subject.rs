//! What gets one verdict, and is timed under one name.

use crate::Result;
use crate::gpu::job::{Job, JobContext};

/// The entry points of PyroWave's two kernels.
pub(in crate::gpu) const DEQUANT: &str = "wavelet_dequant";
pub(in crate::gpu) const IDWT: &str = "idwt";

/// A kernel, or several that work together.
pub(in crate::gpu) struct Subject {
    pub name: &'static str,
    /// The entry points that it needs.
    pub entries: &'static [&'static str],
    /// Makes the small, hard jobs on which it is checked.
    pub cases: fn(JobContext) -> Result<Vec<Job>>,
    /// Makes the large, ordinary jobs on which it is timed.
    pub workloads: fn(JobContext) -> Result<Vec<Job>>,
}

impl Subject {
    /// Whether its results depend on PyroWave's precision.
    pub fn has_precision(&self) -> bool {
        self.entries.contains(&IDWT)
    }
}
