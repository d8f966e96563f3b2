//! Opening inputs and outputs, where `-` is standard input or output.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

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

pub fn create_folder(path: &Path) -> Result<()> {
    if is_standard(path) {
        return Err(usage("the output is a folder, so it cannot be standard output"));
    }
    std::fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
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

/// An unbuffered output whose errors name it. The file is created or emptied by the first write, so
/// a command that fails before that leaves it as it was.
pub struct Output {
    path: PathBuf,
    name: String,
    file: Option<File>,
}

impl Output {
    /// Prepares to write `path`, unless it is one of `inputs` under any name.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let name =
            if is_standard(path) { "standard output".into() } else { path.display().to_string() };
        if let Some(output) = identity(path, Handle::stdout)
            && inputs.iter().any(|input| identity(input, Handle::stdin).as_ref() == Some(&output))
        {
            return Err(usage(format!("{name} is also the input, and would be overwritten")));
        }
        Ok(Self { path: path.into(), name, file: None })
    }

    /// Whether the path is a file that has something in it.
    pub fn would_overwrite(&self) -> bool {
        !is_standard(&self.path) && self.path.metadata().is_ok_and(|m| m.is_file() && m.len() > 0)
    }

    /// Ends the output, and leaves an empty file if nothing was written.
    pub fn finish(mut self) -> Result<()> {
        Ok(self.file()?.flush()?)
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => Ok(file),
            None if is_standard(&self.path) => duplicate(Handle::stdout()),
            None => File::create(&self.path),
        };
        let file = file.map_err(|error| self.explain("create", &error))?;
        Ok(self.file.insert(file))
    }

    fn explain(&self, action: &str, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot {action} {}: {error}", self.name))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes).map_err(|error| self.explain("write", &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), File::flush)
    }
}

/// Prints a line of results. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}
