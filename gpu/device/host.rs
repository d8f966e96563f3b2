//! The `host` device: MSL compiled by the system's C++ compiler and run on one CPU core.
//!
//! Each dispatch is a process that maps its buffers from files. A kernel that faults or never ends
//! is therefore an error like any other, and cannot take the caller with it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir, TempPath};

use super::{Device, Dispatch, Handle, Image, Memory, Source, failure};
use crate::gpu::translate::{Entry, translate};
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

pub(in crate::gpu) struct Host {
    compiler: OsString,
    /// What every kernel is compiled and linked with.
    arguments: Vec<OsString>,
    folder: TempDir,
}

struct Program {
    path: TempPath,
    entries: Vec<Entry>,
}

impl Host {
    /// Compiles the scheduler, which also proves the compiler. `flags` are added for each kernel.
    pub fn open(flags: &[&str]) -> Result<Self> {
        let compiler = std::env::var_os("CXX").filter(|name| !name.is_empty());
        let folder = tempfile::Builder::new().prefix("bitmirror-").tempdir()?;
        let scheduler = folder.path().join("scheduler.o");
        let mut host = Self {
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
        let entries = translation.entries;
        let table: String = entries
            .iter()
            .map(|entry| format!("{{\"{}\", {}}},", entry.name, entry.symbol()))
            .collect();
        let text = format!("{}const msl::Entry msl::entries[] = {{{table}}};\n", translation.text);
        let path = self.new_file()?;
        let output = self.build(&text, &path)?;
        if !output.status.success() {
            return Err(source.rejected(&String::from_utf8_lossy(&output.stderr)));
        }
        Ok(Handle::new(Program { path, entries }))
    }

    fn allocate(&self, _: usize, _: Option<Image>) -> Result<Handle> {
        self.new_file().map(Handle::new)
    }

    fn write(&self, memory: &Memory, bytes: &[u8]) -> Result<()> {
        assert_eq!(bytes.len(), memory.bytes);
        Ok(File::options().write(true).open(memory.handle.get::<TempPath>())?.write_all(bytes)?)
    }

    fn read(&self, memory: &Memory, bytes: &mut [u8]) -> Result<()> {
        assert_eq!(bytes.len(), memory.bytes);
        Ok(File::open(memory.handle.get::<TempPath>())?.read_exact(bytes)?)
    }

    fn run(&self, dispatches: &[Dispatch]) -> Result<Duration> {
        dispatches.iter().map(launch).sum()
    }
}

fn launch(dispatch: &Dispatch) -> Result<Duration> {
    let program: &Program = dispatch.kernel.module.get();
    let name = &Entry::for_dispatch(&program.entries, dispatch)?.name;
    let mut command = Command::new(&program.path);
    let sizes = dispatch.groups.iter().chain(&dispatch.group_size);
    command.arg(name).args(sizes.chain([&dispatch.threadgroup_bytes]).map(usize::to_string));
    for (kind, list) in [("buffer", &dispatch.buffers), ("texture", &dispatch.textures)] {
        for (index, memory) in list.iter().enumerate() {
            command.arg(kind).arg(index.to_string()).arg(memory.handle.get::<TempPath>());
            command.args(memory.image.into_iter().flat_map(Image::fields).map(|n| n.to_string()));
        }
    }
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| failure(format!("cannot start {name}: {error}")))?;
    match String::from_utf8_lossy(&output.stdout).parse() {
        Ok(nanoseconds) if output.status.success() => Ok(Duration::from_nanos(nanoseconds)),
        _ if output.stderr.is_empty() => Err(failure(format!(
            "{name} crashed ({}); does it reach outside a buffer?",
            output.status
        ))),
        _ => {
            let why = String::from_utf8_lossy(&output.stderr);
            Err(failure(format!("{name} was stopped: {}", why.trim_end())))
        }
    }
}
