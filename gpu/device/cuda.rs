//! The `cuda` device: MSL compiled by NVRTC and run on an NVIDIA GPU, with a warp as the simdgroup.
//!
//! Both libraries are loaded at run time, so building needs no CUDA.

#![allow(unsafe_code)]

mod graph;

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaStream, sys};
use cudarc::nvrtc::{self, CompileError, CompileOptions, Ptx};

use super::memory::{Handle, Image};
use super::traits::{Device, Recording, failure};
use super::work::Work;
use crate::gpu::source::Source;
use crate::gpu::translate::{Entry, translate};
use crate::{Error, Result};
use graph::{Functions, Graph, failed};

/// Before CUDA 12.8, the driver lacks a timing call that cudarc would panic without.
const OLDEST_DRIVER: i32 = 12_080;

pub(super) struct Cuda {
    context: Arc<CudaContext>,
    stream: Arc<CudaStream>,
    name: String,
    /// The compute capability to compile for, such as 90.
    architecture: i32,
}

pub(super) fn has_nvrtc() -> bool {
    // SAFETY: this only loads NVIDIA's library, whose initialisers have no preconditions.
    unsafe { nvrtc::sys::is_culib_present() }
}

/// The compute capabilities that the loaded NVRTC compiles for. It must be there.
pub(super) fn nvrtc_architectures() -> Vec<i32> {
    let mut count = 0;
    // SAFETY: the first call writes one integer, and the second as many as the first has said.
    unsafe {
        let _ = nvrtc::sys::nvrtcGetNumSupportedArchs(&mut count);
        let mut architectures = vec![0; count as usize];
        let _ = nvrtc::sys::nvrtcGetSupportedArchs(architectures.as_mut_ptr());
        architectures
    }
}

/// The newest of `supported` that a GPU of `capability` runs: its driver compiles older PTX too.
pub(super) fn architecture_for(capability: i32, supported: &[i32]) -> Option<i32> {
    supported.iter().copied().filter(|&architecture| architecture <= capability).max()
}

pub(super) fn compile_to_ptx(source: &Source, text: &str, architecture: i32) -> Result<Ptx> {
    if text.contains('\0') {
        return Err(source.rejected("it holds a NUL byte"));
    }
    let flags = ["--std=c++20", "--device-as-default-execution-space", "--fmad=false", "-w"];
    let mut options = flags.map(String::from).to_vec();
    options.push(format!("--gpu-architecture=compute_{architecture}"));
    let options = CompileOptions { options, ..Default::default() };
    nvrtc::compile_ptx_with_opts(text, options).map_err(|error| match error {
        CompileError::CompileError { log, .. } => source.rejected(&log.to_string_lossy()),
        other => failure(format!("NVRTC: {other}")),
    })
}

impl Cuda {
    pub fn open() -> Result<Self> {
        let lacks = |what: &str| Error::unsupported(format!("the cuda device needs {what}"));
        // SAFETY: this only loads NVIDIA's library, whose initialisers have no preconditions.
        if !unsafe { sys::is_culib_present() } {
            return Err(lacks("NVIDIA's driver, and libcuda was not found"));
        }
        let mut version = 0;
        // SAFETY: the library is there, and the call only writes the integer that it is given.
        let _ = unsafe { sys::cuDriverGetVersion(&mut version) };
        if version < OLDEST_DRIVER {
            return Err(lacks("a driver for CUDA 12.8 or later"));
        }
        if !has_nvrtc() {
            return Err(lacks("NVRTC 12 or later, and libnvrtc is not on the library path"));
        }
        let context = CudaContext::new(0)
            .map_err(|error| lacks(&format!("an NVIDIA GPU. {}", failed(error))))?;
        // SAFETY: all work goes through one stream, which orders it without events.
        unsafe { context.disable_event_tracking() };
        let (major, minor) = context.compute_capability().map_err(failed)?;
        let name = context.name().map_err(failed)?;
        let architecture = architecture_for(10 * major + minor, &nvrtc_architectures())
            .ok_or_else(|| lacks(&format!("an older NVRTC, one that still supports the {name}")))?;
        Ok(Self { stream: context.default_stream(), context, name, architecture })
    }
}

impl Device for Cuda {
    fn description(&self) -> String {
        format!("{} through NVRTC, software textures", self.name)
    }

    fn compile(&self, source: &Source, constants: &[bool]) -> Result<Handle> {
        let translation = translate(source, constants)?;
        let ptx = compile_to_ptx(source, &translation.text, self.architecture)?;
        let module = self.context.load_module(ptx).map_err(failed)?;
        let load = |entry: &Entry| {
            Ok((entry.name.clone(), module.load_function(&entry.symbol()).map_err(failed)?))
        };
        let functions = translation.entries.iter().map(load).collect::<Result<Functions>>()?;
        Ok(Handle::new(functions))
    }

    fn allocate(&self, _: Option<Image>, contents: &[u8]) -> Result<Handle> {
        let memory = self.stream.clone_htod(contents).map_err(failed)?;
        self.stream.synchronize().map_err(failed)?;
        Ok(Handle::new(memory))
    }

    fn record(&self, work: &Work) -> Result<Box<dyn Recording>> {
        Ok(Box::new(Graph::new(&self.stream, work)?))
    }
}
