//! The system's C++ compiler, which makes a program of each translated file.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::gpu::source::Source;
use crate::gpu::translate::translate;
use crate::{Error, Result};

/// The part of every program that runs and watches the kernel.
const SCHEDULER: &str = concat!(
    include_str!("../../runtime/bindings.h"),
    include_str!("../../runtime/host/report.cpp"),
    include_str!("../../runtime/host/memory.cpp"),
    include_str!("../../runtime/host/races.cpp"),
    include_str!("../../runtime/host/hooks.cpp"),
    include_str!("../../runtime/host/scheduler.cpp"),
);

/// As MSL does, these let pointers alias and keep each operation as written.
const LANGUAGE: [&str; 8] = [
    "-std=c++20",
    "-O1",
    "-w",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fwrapv",
    "-fno-exceptions",
    "-fno-threadsafe-statics",
];

/// These make a kernel call `runtime/host/hooks.cpp` at each access, and record its lines. The
/// linker never sees them, so no sanitizer's library is needed.
const INSTRUMENTATION: [&str; 3] = ["-fsanitize=thread", "-gdwarf-4", "-g1"];
/// Without `strict`, GCC lets any index into the last member of a struct pass.
const GCC_INSTRUMENTATION: &[&str] = &["-fsanitize=bounds-strict"];
/// By default, Clang announces only the write of `x += 1`.
const CLANG_INSTRUMENTATION: &[&str] =
    &["-fsanitize=array-bounds", "-mllvm", "-tsan-instrument-read-before-write"];

pub(super) struct Compiler {
    /// The command that `CXX` names, or else `c++`.
    pub name: OsString,
    kernel_flags: Vec<String>,
    scheduler: PathBuf,
}

impl Compiler {
    /// Compiles the scheduler into `folder`, which also proves the compiler. `flags` are added for
    /// each kernel.
    pub fn new(name: OsString, folder: &Path, flags: &[&str]) -> Result<Self> {
        let scheduler = folder.join("scheduler.o");
        let mut compiler = Self { name, kernel_flags: Vec::new(), scheduler };
        let output = compiler.compile(SCHEDULER, &[], &compiler.scheduler)?;
        if !output.status.success() {
            return Err(compiler.unusable(&String::from_utf8_lossy(&output.stderr)));
        }
        let macros = compiler.run(["-dM", "-E", "-x", "c++", "/dev/null"])?.stdout;
        let is_clang = String::from_utf8_lossy(&macros).contains("__clang__");
        let own = if is_clang { CLANG_INSTRUMENTATION } else { GCC_INSTRUMENTATION };
        let flags = INSTRUMENTATION.iter().chain(own).chain(flags);
        compiler.kernel_flags = flags.map(|&flag| flag.into()).collect();
        Ok(compiler)
    }

    /// Makes the program at `path`. Its object file stays beside it, since on macOS that is where
    /// the line numbers are.
    pub fn build(&self, source: &Source, constants: &[bool], path: &Path) -> Result<()> {
        let translation = translate(source, constants)?;
        let entries = translation.entries.iter();
        let table: String =
            entries.map(|entry| format!("{{\"{}\", {}}},", entry.name, entry.symbol())).collect();
        let text = format!("{}const msl::Entry msl::entries[] = {{{table}}};\n", translation.text);
        let object = path.with_extension("o");
        let mut output = self.compile(&text, &self.kernel_flags, &object)?;
        if output.status.success() {
            output = self.run([&*object, &self.scheduler, Path::new("-o"), path])?;
        }
        match output.status.success() {
            true => Ok(()),
            false => Err(source.rejected(&String::from_utf8_lossy(&output.stderr))),
        }
    }

    fn compile(&self, text: &str, flags: &[String], object: &Path) -> Result<Output> {
        let unit = object.with_extension("cpp");
        fs::write(&unit, text)?;
        let flags = LANGUAGE.map(OsStr::new).into_iter().chain(flags.iter().map(OsStr::new));
        self.run(flags.chain(["-c".as_ref(), unit.as_os_str(), "-o".as_ref(), object.as_os_str()]))
    }

    fn run(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Output> {
        let output = Command::new(&self.name).args(arguments).output();
        output.map_err(|error| self.unusable(&error.to_string()))
    }

    fn unusable(&self, why: &str) -> Error {
        Error::unsupported(format!(
            "the host device needs a C++20 compiler (set CXX to name one), but `{}` failed: {}",
            self.name.display(),
            why.trim_end()
        ))
    }
}
