//! The kernels as MSL: run on a device, held against the references, and timed beside the CPU.
//!
//! `docs/reference/gpu.md` describes the devices, and the MSL that they accept.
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
mod frames;
mod interface;
mod job;
mod jobs;
mod parameters;
mod probe;
mod shaders;
#[cfg(test)]
mod simulated;
mod source;
mod translate;

use std::cell::OnceCell;
use std::fmt;

pub use bench::{Timing, Workload};
pub use check::Verdict;
pub use device::{DeviceKind, Hazard, HazardKind};
pub use probe::Probe;

use crate::pyrowave::Frame;
use crate::{Arithmetic, Precision, Result};
use device::{Device, Host};
use frames::NamedFrame;
use job::JobContext;
use jobs::{Subject, wavelet};
use shaders::{Shader, Shaders};
use source::Source;

/// The C++ that `host` and `cuda` would compile for `msl`. It is for the fuzzer.
#[cfg(feature = "internal")]
#[doc(hidden)]
pub fn translated(msl: &str) -> Result<String> {
    let source = translate::with_explicit_parameters(&Source::new("fuzzed.metal", msl));
    Ok(translate::translate(&translate::with_function_constant(&source), &[true])?.text)
}

/// A device, and the shaders to run on it. It prints as the device's description.
pub struct Gpu {
    kind: DeviceKind,
    // The shaders come before the device, because what it compiled must be dropped first.
    shaders: Shaders,
    device: Box<dyn Device>,
    frames: Vec<NamedFrame>,
    probe: OnceCell<Probe>,
}

impl Gpu {
    /// Opens a device, with this crate's shaders.
    ///
    /// # Errors
    /// This machine lacks the device, or the compiler that it needs.
    pub fn open(kind: DeviceKind) -> Result<Self> {
        Ok(Self::new(kind, device::open(kind)?))
    }

    /// Opens the `host` device with simdgroups of `simd_width` lanes, instead of 32.
    ///
    /// # Errors
    /// The width is not 4, 8, 16, 32 or 64, or there is no compiler.
    pub fn open_host(simd_width: u32) -> Result<Self> {
        Ok(Self::new(DeviceKind::Host, Box::new(Host::open(simd_width, &[])?)))
    }

    fn new(kind: DeviceKind, device: Box<dyn Device>) -> Self {
        let shaders = Shaders::bundled(&jobs::entries());
        Self { kind, shaders, device, frames: Vec::new(), probe: OnceCell::new() }
    }

    /// Replaces all the shaders with the known entry points of other files, each a name for
    /// messages and a text. A file is compiled, with contraction off, when it is first run.
    ///
    /// A kernel such as `idwt` is the function of that name, or of one that ends in `_idwt`,
    /// unless `entries` pairs the kernel with another. If several files have it, each is run.
    ///
    /// # Errors
    /// A file has no known entry point, or `entries` names a kernel or a function that is not there.
    pub fn use_msl_files(
        &mut self,
        files: &[(&str, &str)],
        entries: &[(&str, &str)],
    ) -> Result<()> {
        let sources = files.iter().map(|(name, text)| Source::new(name, text));
        self.shaders.replace(sources.collect(), entries)
    }

    /// Whether the shaders include a PyroWave kernel, without which added frames go unused.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn decodes_frames(&self) -> bool {
        !self.shaders.sets(&[jobs::DEQUANT, jobs::IDWT], true).is_empty()
    }

    /// Adds a frame to those that are checked. Added frames are timed instead of generated ones.
    ///
    /// If another file has only one of the two PyroWave kernels, this crate's shader is the other.
    pub fn add_frame(&mut self, name: &str, frame: &Frame<'_>) {
        self.frames.push(NamedFrame::new(name, frame));
    }

    /// Measures the device's simdgroups, arithmetic and textures. From then on, checks allow for
    /// textures that flush subnormals, and kernels that the device cannot run are skipped.
    ///
    /// # Errors
    /// The device fails.
    pub fn probe(&self) -> Result<Probe> {
        if let Some(probe) = self.probe.get() {
            return Ok(probe.clone());
        }
        let probe = probe::probe(&*self.device)?;
        Ok(self.probe.get_or_init(|| probe).clone())
    }

    /// Holds each kernel in turn against its reference in `arithmetic`, at its precision.
    ///
    /// An item is an error if a shader does not compile, or the device fails.
    pub fn check(&self, arithmetic: Arithmetic) -> impl Iterator<Item = Result<Verdict>> {
        self.verdicts(arithmetic, &[])
    }

    /// As [`Self::check`], but an `idwt` that is much closer to one of the precisions in `others`,
    /// such as [`Precision::ALL`], is held to that one.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn check_finding_precision(
        &self,
        arithmetic: Arithmetic,
        others: &[Precision],
    ) -> impl Iterator<Item = Result<Verdict>> {
        self.verdicts(arithmetic, others)
    }

    fn verdicts(
        &self,
        arithmetic: Arithmetic,
        others: &[Precision],
    ) -> impl Iterator<Item = Result<Verdict>> {
        self.subjects().map(move |(subject, shaders)| {
            // Hazards from earlier work, such as a timing, belong to no verdict.
            self.device.take_hazards();
            let verdict = self
                .find_precision(subject, &shaders, arithmetic, others)
                .and_then(|found| check::check(self.context(&shaders, found), subject, arithmetic));
            let hazards = self.device.take_hazards();
            match verdict {
                Err(error) if hazards.is_empty() => Err(error),
                // A hazard may have ended its dispatch, and then it is all that there is to tell.
                Err(_) => Ok(Verdict::new(self.context(&shaders, arithmetic.precision), subject)),
                Ok(verdict) => Ok(verdict),
            }
            .map(|verdict| verdict.with_hazards(hazards))
        })
    }

    /// Decodes the first added frame on the device, and returns its textures as stages, with the
    /// arithmetic that they are to be held to. Precisions are found as in
    /// [`Self::check_finding_precision`].
    ///
    /// # Errors
    /// No frame was added, several files have the same PyroWave kernel, or the device fails.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn stages(
        &self,
        arithmetic: Arithmetic,
        others: &[Precision],
    ) -> Result<(Vec<crate::oracle::Stage>, Arithmetic)> {
        let pipelines: Vec<_> = self.subjects().filter(|(s, _)| s.entries.len() > 1).collect();
        let ([(subject, shaders)], [frame, ..]) = (&pipelines[..], &self.frames[..]) else {
            let cause = "stages need a frame, and just one function for each PyroWave kernel";
            return Err(crate::Error::argument(cause));
        };
        let precision = self.find_precision(subject, shaders, arithmetic, others)?;
        let stages = wavelet::stages(self.context(shaders, precision), &frame.frame())?;
        Ok((stages, arithmetic.with_precision(precision)))
    }

    /// Sets up, kernel by kernel, the work on which to compare speeds.
    ///
    /// An item is an error if a shader does not compile, or the device fails.
    pub fn workloads(&self) -> impl Iterator<Item = Result<Workload<'_>>> {
        self.subjects().flat_map(|(subject, shaders)| match self.workloads_of(subject, &shaders) {
            Ok(workloads) => workloads.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    fn workloads_of(&self, subject: &Subject, shaders: &[&Shader]) -> Result<Vec<Workload<'_>>> {
        let precision = self.find_precision(subject, shaders, Arithmetic::SPEC, Precision::ALL)?;
        let context = self.context(shaders, precision);
        let jobs =
            if context.obstacle().is_some() { Vec::new() } else { (subject.workloads)(context)? };
        let origin = Shader::origins(shaders);
        let workloads = jobs.into_iter().map(|mut job| {
            if !origin.is_empty() {
                job.case += &format!(" ({origin})");
            }
            Workload::new(subject.name, &*self.device, job)
        });
        Ok(workloads.collect())
    }

    /// Each subject, once for each set of shaders that can run it.
    fn subjects(&self) -> impl Iterator<Item = (&'static Subject, Vec<&Shader>)> {
        jobs::subjects().flat_map(|subject| {
            let sets = self.shaders.sets(subject.entries, !self.frames.is_empty());
            sets.into_iter().map(move |shaders| (subject, shaders))
        })
    }

    fn find_precision(
        &self,
        subject: &Subject,
        shaders: &[&Shader],
        arithmetic: Arithmetic,
        others: &[Precision],
    ) -> Result<Precision> {
        let context = self.context(shaders, arithmetic.precision);
        if subject.has_precision() && !others.is_empty() && context.obstacle().is_none() {
            wavelet::find_precision(context, arithmetic, others)
        } else {
            Ok(context.precision)
        }
    }

    fn context<'a>(&'a self, shaders: &'a [&'a Shader], precision: Precision) -> JobContext<'a> {
        let (device, probe) = (&*self.device, self.probe.get());
        JobContext { device, probe, shaders, precision, frames: &self.frames }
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
