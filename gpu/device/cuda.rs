//! The `cuda` device: MSL compiled by NVRTC and run on an NVIDIA GPU, with a warp as the simdgroup.
//!
//! Both libraries are loaded at run time, so building needs no CUDA.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent_flags};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, DeviceRepr, DriverError,
    LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::{self, CompileError, CompileOptions, Ptx};

use super::{
    BUFFER_SLOTS, Device, Dispatch, Handle, Image, Memory, Source, TEXTURE_SLOTS, failure,
};
use crate::gpu::translate::{Entry, translate};
use crate::{Error, Result};

/// Before CUDA 12.8, the driver lacks a timing call that cudarc would panic without.
const OLDEST_DRIVER: i32 = 12_080;

pub(super) struct Cuda {
    context: Arc<CudaContext>,
    stream: Arc<CudaStream>,
    name: String,
    /// The compute capability, such as 90.
    architecture: i32,
}

struct Module {
    entries: Vec<Entry>,
    functions: Vec<(String, CudaFunction)>,
}

struct Allocation {
    slice: RefCell<CudaSlice<u8>>,
    address: u64,
}

/// `msl::Bindings` of `runtime/bindings.h`.
#[repr(C)]
#[derive(Default)]
struct Bindings {
    buffers: [u64; BUFFER_SLOTS],
    textures: [Texture; TEXTURE_SLOTS],
}

#[repr(C)]
#[derive(Default)]
struct Texture {
    texels: u64,
    fields: [u32; 4],
}

// SAFETY: plain integers without padding, laid out as the kernels' one parameter is.
unsafe impl DeviceRepr for Bindings {}

fn failed(error: DriverError) -> Error {
    let text = error.error_string().map(|text| text.to_string_lossy()).unwrap_or_default();
    failure(format!("CUDA: {text} ({:?})", error.0))
}

pub(super) fn has_nvrtc() -> bool {
    // SAFETY: this only loads NVIDIA's library, whose initialisers have no preconditions.
    unsafe { nvrtc::sys::is_culib_present() }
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
        Ok(Self {
            stream: context.default_stream(),
            context,
            name,
            architecture: 10 * major + minor,
        })
    }

    fn launch(&self, function: &CudaFunction, dispatch: &Dispatch) -> Result<()> {
        let address = |memory: &Memory| memory.handle.get::<Allocation>().address;
        let mut bindings = Bindings::default();
        for (slot, memory) in bindings.buffers.iter_mut().zip(&dispatch.buffers) {
            *slot = address(memory);
        }
        for (slot, memory) in bindings.textures.iter_mut().zip(&dispatch.textures) {
            let fields = memory.image.map(Image::fields).unwrap_or_default();
            *slot = Texture { texels: address(memory), fields };
        }
        let config = LaunchConfig {
            grid_dim: dispatch.groups.map(|n| n as u32).into(),
            block_dim: dispatch.group_size.map(|n| n as u32).into(),
            shared_mem_bytes: dispatch.threadgroup_bytes as u32,
        };
        // SAFETY: every wrapper takes one `Bindings`, and `dispatch` keeps the memory alive until
        // `run` has waited. A kernel that strays can reach device memory only.
        unsafe { self.stream.launch_builder(function).arg(&bindings).launch(config) }
            .map(drop)
            .map_err(failed)
    }
}

impl Module {
    fn function(&self, dispatch: &Dispatch) -> Result<&CudaFunction> {
        let entry = Entry::for_dispatch(&self.entries, dispatch)?;
        let found = self.functions.iter().find(|(name, _)| *name == entry.name);
        Ok(&found.expect("each entry has its function").1)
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
        let functions = translation.entries.iter().map(load).collect::<Result<_>>()?;
        Ok(Handle::new(Module { entries: translation.entries, functions }))
    }

    fn allocate(&self, bytes: usize, _: Option<Image>) -> Result<Handle> {
        let slice = self.stream.alloc_zeros::<u8>(bytes).map_err(failed)?;
        let address = slice.device_ptr(&self.stream).0;
        Ok(Handle::new(Allocation { slice: RefCell::new(slice), address }))
    }

    fn write(&self, memory: &Memory, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), memory.bytes);
        let slice = &mut *memory.handle.get::<Allocation>().slice.borrow_mut();
        self.stream.memcpy_htod(bytes, slice).map_err(failed)
    }

    fn read(&self, memory: &Memory, bytes: &mut [u8]) -> Result<()> {
        assert_eq!(bytes.len(), memory.bytes);
        let slice = &*memory.handle.get::<Allocation>().slice.borrow();
        self.stream.memcpy_dtoh(slice, bytes).map_err(failed)?;
        self.stream.synchronize().map_err(failed)
    }

    fn run(&self, dispatches: &[Dispatch]) -> Result<Duration> {
        let mark = || self.stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        let start = mark().map_err(failed)?;
        for dispatch in dispatches {
            self.launch(dispatch.kernel.module.get::<Module>().function(dispatch)?, dispatch)?;
        }
        let milliseconds = mark().and_then(|end| start.elapsed_ms(&end)).map_err(failed)?;
        Ok(Duration::from_secs_f32(milliseconds.max(0.0) / 1000.0))
    }
}
