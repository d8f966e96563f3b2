//! Opening inputs and outputs, where `-` is standard input or output.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use same_file::Handle;

use super::exit::usage;

fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages name an input.
pub fn input_name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// An unbuffered input.
pub fn open(path: &Path) -> Result<File> {
    let file = if is_standard(path) { duplicate(Handle::stdin()) } else { File::open(path) };
    file.with_context(|| format!("cannot open {}", input_name(path)))
}

/// The whole of an input.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = open(path)?.read_to_end(&mut bytes);
    outcome.with_context(|| format!("cannot read {}", input_name(path)))?;
    Ok(bytes)
}

/// Standard streams as plain files: `io::Stdout` would search every frame for line ends.
fn duplicate(handle: io::Result<Handle>) -> io::Result<File> {
    handle?.as_file().try_clone()
}

/// The identity of a regular file. Pipes and devices have none, and may block when opened.
fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    if is_standard(path) {
        standard().ok().filter(|handle| handle.as_file().metadata().is_ok_and(|m| m.is_file()))
    } else {
        path.is_file().then(|| Handle::from_path(path).ok()).flatten()
    }
}

/// An unbuffered output whose errors name it.
pub struct Output {
    file: File,
    name: String,
}

impl Output {
    /// Creates or empties `path`, unless it is one of `inputs` under any name.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let name =
            if is_standard(path) { "standard output".into() } else { path.display().to_string() };
        if let Some(output) = identity(path, Handle::stdout)
            && inputs.iter().any(|input| identity(input, Handle::stdin).as_ref() == Some(&output))
        {
            return Err(usage(format!("{name} is also the input, and would be overwritten")));
        }
        let file = if is_standard(path) { duplicate(Handle::stdout()) } else { File::create(path) };
        Ok(Self { file: file.with_context(|| format!("cannot create {name}"))?, name })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Prints a line of results. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}
