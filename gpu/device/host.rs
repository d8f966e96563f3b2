//! The `host` device: MSL compiled by the system's C++ compiler and run on one CPU core.
//!
//! Each dispatch is a process that maps its buffers from files. A kernel that faults or never ends
//! is therefore an error like any other, and cannot take the caller with it. The process also
//! watches every access for hazards, as `docs/internals/host-device.md` describes.

mod compiler;
mod launch;
mod lines;

use std::cell::{Cell, RefCell};
use std::fs;
use std::rc::Rc;
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir};

use super::hazard::Hazard;
use super::memory::{Handle, Image, Memory};
use super::traits::{Device, Recording};
use super::work::{Dispatch, Work};
use crate::gpu::source::Source;
use crate::{Error, Result};
use compiler::Compiler;
use launch::{Program, file_of, launch};

pub(in crate::gpu) struct Host {
    simd_width: u32,
    compiler: Compiler,
    /// How many programs have been built. Each is a file in `folder`, named by its number.
    programs: Cell<usize>,
    hazards: Rc<RefCell<Vec<Hazard>>>,
    folder: TempDir,
}

/// Work for the host. Its memory is files, so there is nothing to stage.
struct HostRecording {
    uploads: Vec<(Memory, Vec<u8>)>,
    dispatches: Vec<Dispatch>,
    downloads: Vec<Memory>,
    downloaded: Vec<Vec<u8>>,
    hazards: Rc<RefCell<Vec<Hazard>>>,
}

impl Host {
    /// Opens the device with the compiler that `CXX` names. `flags` are added for each kernel.
    pub fn open(simd_width: u32, flags: &[&str]) -> Result<Self> {
        if ![4, 8, 16, 32, 64].contains(&simd_width) {
            let cause = format!("a simdgroup has 4, 8, 16, 32 or 64 lanes, not {simd_width}");
            return Err(Error::argument(cause));
        }
        let name = std::env::var_os("CXX").filter(|name| !name.is_empty());
        let folder = tempfile::Builder::new().prefix("bitmirror-").tempdir()?;
        let compiler = Compiler::new(name.unwrap_or("c++".into()), folder.path(), flags)?;
        Ok(Self { simd_width, compiler, programs: Cell::new(0), hazards: Rc::default(), folder })
    }
}

impl Device for Host {
    fn description(&self) -> String {
        format!("one CPU core through `{}`, software textures", self.compiler.name.display())
    }

    fn compile(&self, source: &Source, constants: &[bool]) -> Result<Handle> {
        self.programs.update(|count| count + 1);
        let path = self.folder.path().join(format!("kernels-{}", self.programs.get()));
        self.compiler.build(source, constants, &path)?;
        Ok(Handle::new(Program { path, source: source.clone(), simd_width: self.simd_width }))
    }

    fn allocate(&self, _: Option<Image>, contents: &[u8]) -> Result<Handle> {
        let path = NamedTempFile::new_in(&self.folder)?.into_temp_path();
        fs::write(&path, contents)?;
        Ok(Handle::new(path))
    }

    fn record(&self, work: &Work) -> Result<Box<dyn Recording>> {
        let owned = |&(memory, bytes): &(&Memory, &[u8])| (memory.clone(), bytes.to_vec());
        Ok(Box::new(HostRecording {
            uploads: work.uploads.iter().map(owned).collect(),
            dispatches: last_first(work.dispatches).map(|i| work.dispatches[i].clone()).collect(),
            downloads: work.downloads.iter().copied().cloned().collect(),
            downloaded: Vec::new(),
            hazards: self.hazards.clone(),
        }))
    }

    fn take_hazards(&self) -> Vec<Hazard> {
        self.hazards.take()
    }
}

impl Recording for HostRecording {
    fn replay(&mut self) -> Result<Duration> {
        for (memory, bytes) in &self.uploads {
            fs::write(file_of(memory), bytes)?;
        }
        let hazards = &mut self.hazards.borrow_mut();
        let times = self.dispatches.iter().map(|dispatch| launch(dispatch, hazards));
        let time = times.sum::<Result<_>>()?;
        let read = |memory| Ok(fs::read(file_of(memory))?);
        self.downloaded = self.downloads.iter().map(read).collect::<Result<_>>()?;
        Ok(time)
    }

    fn downloaded(&self) -> Result<Vec<Vec<u8>>> {
        Ok(self.downloaded.clone())
    }
}

/// The order in which the host runs `dispatches`. It always takes the last one that may start, so
/// that a missing dependency changes the result.
fn last_first(dispatches: &[Dispatch]) -> impl Iterator<Item = usize> {
    let mut ended = vec![false; dispatches.len()];
    std::iter::from_fn(move || {
        let may_start = |&i: &usize| !ended[i] && dispatches[i].after.iter().all(|&j| ended[j]);
        let next = (0..dispatches.len()).rfind(may_start)?;
        ended[next] = true;
        Some(next)
    })
}
