//! The kernels as MSL: run on a device, held against the references, and timed beside the CPU.
//!
//! `docs/gpu.md` describes the devices, and the MSL that they accept.
//!
//! ```no_run
//! use bitmirror::gpu::{DeviceKind, Gpu};
//!
//! let gpu = Gpu::open(DeviceKind::Host)?;
//! let probe = gpu.probe()?;
//! assert!(probe.misfits.is_empty());
//! for verdict in gpu.check(probe.arithmetic) {
//!     assert_eq!(verdict?.difference, None);
//! }
//! # Ok::<(), bitmirror::Error>(())
//! ```

mod bench;
mod check;
mod device;
mod job;
mod jobs;
mod probe;
mod shaders;
mod translate;

use std::fmt;

pub use bench::{Timing, Workload};
pub use check::Verdict;
pub use probe::Probe;

use crate::pyrowave::Frame;
use crate::{Arithmetic, Result};
use device::{Device, Source};
use job::Rig;
use jobs::Subject;
use jobs::wavelet::OwnedFrame;
use shaders::Shaders;

/// Something that runs MSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The default GPU of a Mac.
    Metal,
    /// The first NVIDIA GPU, through NVRTC, with textures in software.
    Cuda,
    /// One CPU core, through the C++ compiler that `CXX` names, or else `c++`.
    Host,
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Metal => "metal",
            Self::Cuda => "cuda",
            Self::Host => "host",
        })
    }
}

/// A device, and the shaders to run on it. It prints as the device's description.
pub struct Gpu {
    kind: DeviceKind,
    // Before the device, since what it compiled must go first.
    shaders: Shaders,
    device: Box<dyn Device>,
    frames: Vec<OwnedFrame>,
}

impl Gpu {
    /// Opens a device, with this crate's shaders.
    ///
    /// # Errors
    /// This machine lacks the device, or the compiler that it needs.
    pub fn open(kind: DeviceKind) -> Result<Self> {
        let device = device::open(kind)?;
        Ok(Self { kind, shaders: Shaders::bundled(), device, frames: Vec::new() })
    }

    /// Replaces all the shaders with the known entry points of another file, which messages will
    /// call `name`. It is compiled, with contraction off, when it is first run.
    ///
    /// # Errors
    /// The file has no known entry point.
    pub fn use_msl(&mut self, name: &str, text: &str) -> Result<()> {
        self.shaders = Shaders::foreign(Source::new(name, text), &jobs::entries())?;
        Ok(())
    }

    /// Adds a frame to those that are checked. Added frames are timed instead of generated ones.
    pub fn add_frame(&mut self, name: &str, frame: &Frame<'_>) {
        self.frames.push(OwnedFrame::new(name, frame));
    }

    /// Measures the device's simdgroups and arithmetic.
    ///
    /// # Errors
    /// The device fails.
    pub fn probe(&self) -> Result<Probe> {
        probe::probe(&*self.device)
    }

    /// Holds each kernel in turn against its reference in `arithmetic`.
    ///
    /// An item is an error if a shader does not compile, or the device fails.
    pub fn check(&self, arithmetic: Arithmetic) -> impl Iterator<Item = Result<Verdict>> {
        self.subjects().map(move |subject| check::check(self.rig(), subject, arithmetic))
    }

    /// Sets up, kernel by kernel, the work on which to compare speeds.
    ///
    /// An item is an error if a shader does not compile, or the device fails.
    pub fn workloads(&self) -> impl Iterator<Item = Result<Workload<'_>>> {
        self.subjects().flat_map(|subject| {
            let workload = |job| Ok(Workload { kernel: subject.name, device: &*self.device, job });
            match (subject.workloads)(self.rig()) {
                Ok(jobs) => jobs.into_iter().map(workload).collect(),
                Err(error) => vec![Err(error)],
            }
        })
    }

    fn subjects(&self) -> impl Iterator<Item = &'static Subject> {
        jobs::subjects().filter(|subject| subject.entries.iter().all(|name| self.shaders.has(name)))
    }

    fn rig(&self) -> Rig<'_> {
        Rig { device: &*self.device, shaders: &self.shaders, frames: &self.frames }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.kind, self.device.description())
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Gpu({self})")
    }
}
