//! The `host` device: MSL compiled by the system's C++ compiler and run on one CPU core.
//!
//! Each dispatch is a process that maps its buffers from files. A kernel that faults or never ends
//! is therefore an error like any other, and cannot take the caller with it.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir, TempPath};

use super::memory::{Handle, Image, Memory};
use super::traits::{Device, Recording, failure};
use super::work::{Dispatch, Work};
use crate::gpu::source::Source;
use crate::gpu::translate::translate;
use crate::{Error, Result};

const SCHEDULER: &str =
    concat!(include_str!("../runtime/bindings.h"), include_str!("../runtime/host.cpp"));

/// As MSL does, these let pointers alias and keep each operation as written.
const FLAGS: [&str; 7] = [
    "-std=c++20",
    "-O1",
    "-w",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fwrapv",
    "-fno-exceptions",
];

/// The exit code by which `host.cpp` says that the kernel is at fault.
const STOPPED: i32 = 3;

pub(in crate::gpu) struct Host {
    simd_width: u32,
    compiler: OsString,
    /// What every kernel is compiled and linked with.
    arguments: Vec<OsString>,
    folder: TempDir,
}

struct Program {
    path: TempPath,
    simd_width: u32,
}

/// Work for the host. Its memory is files, so there is nothing to stage.
struct Script {
    uploads: Vec<(Memory, Vec<u8>)>,
    dispatches: Vec<Dispatch>,
    downloads: Vec<Memory>,
    downloaded: Vec<Vec<u8>>,
}

impl Host {
    /// Compiles the scheduler, which also proves the compiler. `flags` are added for each kernel.
    pub fn open(simd_width: u32, flags: &[&str]) -> Result<Self> {
        if ![4, 8, 16, 32, 64].contains(&simd_width) {
            let cause = format!("a simdgroup has 4, 8, 16, 32 or 64 lanes, not {simd_width}");
            return Err(Error::argument(cause));
        }
        let compiler = std::env::var_os("CXX").filter(|name| !name.is_empty());
        let folder = tempfile::Builder::new().prefix("bitmirror-").tempdir()?;
        let scheduler = folder.path().join("scheduler.o");
        let mut host = Self {
            simd_width,
            compiler: compiler.unwrap_or("c++".into()),
            arguments: vec!["-c".into()],
            folder,
        };
        let output = host.build(SCHEDULER, &scheduler)?;
        if !output.status.success() {
            return Err(host.unusable(&String::from_utf8_lossy(&output.stderr)));
        }
        host.arguments = flags.iter().map(OsString::from).chain([scheduler.into()]).collect();
        Ok(host)
    }

    fn build(&self, text: &str, product: &Path) -> Result<Output> {
        let unit = self.folder.path().join("unit.cpp");
        fs::write(&unit, text)?;
        let mut command = Command::new(&self.compiler);
        command.args(FLAGS).arg(unit).args(&self.arguments).arg("-o").arg(product);
        command.output().map_err(|error| self.unusable(&error.to_string()))
    }

    fn unusable(&self, why: &str) -> Error {
        Error::unsupported(format!(
            "the host device needs a C++20 compiler (set CXX to name one), but `{}` failed: {}",
            self.compiler.display(),
            why.trim_end()
        ))
    }

    fn new_file(&self) -> Result<TempPath> {
        Ok(NamedTempFile::new_in(&self.folder)?.into_temp_path())
    }
}

impl Device for Host {
    fn description(&self) -> String {
        format!("one CPU core through `{}`, software textures", self.compiler.display())
    }

    fn compile(&self, source: &Source, constants: &[bool]) -> Result<Handle> {
        let translation = translate(source, constants)?;
        let table: String = translation
            .entries
            .iter()
            .map(|entry| format!("{{\"{}\", {}}},", entry.name, entry.symbol()))
            .collect();
        let text = format!("{}const msl::Entry msl::entries[] = {{{table}}};\n", translation.text);
        let path = self.new_file()?;
        let output = self.build(&text, &path)?;
        if !output.status.success() {
            return Err(source.rejected(&String::from_utf8_lossy(&output.stderr)));
        }
        Ok(Handle::new(Program { path, simd_width: self.simd_width }))
    }

    fn allocate(&self, _: Option<Image>, contents: &[u8]) -> Result<Handle> {
        let path = self.new_file()?;
        fs::write(&path, contents)?;
        Ok(Handle::new(path))
    }

    fn record(&self, work: &Work) -> Result<Box<dyn Recording>> {
        let owned = |&(memory, bytes): &(&Memory, &[u8])| (memory.clone(), bytes.to_vec());
        Ok(Box::new(Script {
            uploads: work.uploads.iter().map(owned).collect(),
            dispatches: last_first(work.dispatches).map(|i| work.dispatches[i].clone()).collect(),
            downloads: work.downloads.iter().copied().cloned().collect(),
            downloaded: Vec::new(),
        }))
    }
}

impl Recording for Script {
    fn replay(&mut self) -> Result<Duration> {
        for (memory, bytes) in &self.uploads {
            fs::write(file_of(memory), bytes)?;
        }
        let time = self.dispatches.iter().map(launch).sum::<Result<_>>()?;
        let read = |memory| Ok(fs::read(file_of(memory))?);
        self.downloaded = self.downloads.iter().map(read).collect::<Result<_>>()?;
        Ok(time)
    }

    fn downloaded(&self) -> Result<Vec<Vec<u8>>> {
        Ok(self.downloaded.clone())
    }
}

fn file_of(memory: &Memory) -> &Path {
    memory.handle.get::<TempPath>()
}

/// Always the last dispatch that may start, so that a missing dependency changes the result.
fn last_first(dispatches: &[Dispatch]) -> impl Iterator<Item = usize> {
    let mut ended = vec![false; dispatches.len()];
    std::iter::from_fn(move || {
        let may_start = |&i: &usize| !ended[i] && dispatches[i].after.iter().all(|&j| ended[j]);
        let next = (0..dispatches.len()).rfind(may_start)?;
        ended[next] = true;
        Some(next)
    })
}

fn launch(dispatch: &Dispatch) -> Result<Duration> {
    let (program, name): (&Program, _) = (dispatch.kernel.module.get(), &dispatch.kernel.name);
    let mut command = Command::new(&program.path);
    let rest = [program.simd_width as usize, dispatch.threadgroup_bytes];
    let sizes = dispatch.groups.iter().chain(&dispatch.group_size).chain(&rest);
    command.arg(name).args(sizes.map(usize::to_string));
    for (kind, list) in ["buffer", "texture"].into_iter().zip(dispatch.bound()) {
        for (index, memory) in list.enumerate() {
            command.arg(kind).arg(index.to_string()).arg(file_of(memory));
            command.args(memory.image.into_iter().flat_map(Image::fields).map(|n| n.to_string()));
        }
    }
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| failure(format!("cannot start {name}: {error}")))?;
    let why = String::from_utf8_lossy(output.stderr.trim_ascii());
    match String::from_utf8_lossy(&output.stdout).parse() {
        Ok(nanoseconds) if output.status.success() => Ok(Duration::from_nanos(nanoseconds)),
        _ if output.status.code() == Some(STOPPED) => Err(failure(format!("{name} {why}"))),
        _ => Err(failure(format!("{name} could not run ({}). {why}", output.status))),
    }
}
