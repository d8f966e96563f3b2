//! Writing a file without putting an existing one at risk.

mod replacement;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use self::replacement::Replacement;
pub(super) use self::replacement::is_interrupted;
#[cfg(feature = "internal")]
pub use self::replacement::{describe_unfinished, interruption};
use super::path::{duplicate, identity, is_plain_file, is_standard};
use crate::{Error, Reason, Result};

/// An unbuffered output that replaces an existing file only when it is [finished](Self::finish).
///
/// Nothing is touched before the first write. What happens then depends on what is at the path:
///
/// | At the path | What is written |
/// |---|---|
/// | Nothing, or an empty file | That file, which can be read while it grows |
/// | A file such as `a.y4m`, or a link to one | `a.partial.y4m` beside it, with its permissions |
/// | A pipe or a device, or `-` for standard output | That, directly |
///
/// If the output is dropped unfinished, the old file is intact and the partial one stays.
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// std::fs::write(&path, "old")?;
///
/// let mut output = bitmirror::files::Output::create(&path, &[])?;
/// output.write_all(b"new")?;
/// assert_eq!(std::fs::read(&path)?, b"old");
/// output.finish()?;
/// assert_eq!(std::fs::read(&path)?, b"new");
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    /// The open file, from the first write on. It is closed before `replacement` is dropped.
    file: Option<File>,
    /// Present if `file` is a partial file that is to take the place of an existing one.
    replacement: Option<Replacement>,
    /// Nothing more is written here, so the file must not be created or emptied again.
    is_closed: bool,
    /// Nothing was at `path` when a child process was told to write it.
    is_created_by_child: bool,
}

impl Output {
    /// Prepares to write `path`.
    ///
    /// # Errors
    /// `path` is one of `inputs`, under any name.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let output = Self {
            path: path.into(),
            file: None,
            replacement: None,
            is_closed: false,
            is_created_by_child: false,
        };
        if let Some(written) = identity(path, Handle::stdout)
            && inputs.iter().any(|input| identity(input, Handle::stdin).as_ref() == Some(&written))
        {
            let cause = format!("{} is also the input, and would be overwritten", output.name());
            return Err(Error::argument(cause).because(Reason::OutputIsInput));
        }
        Ok(output)
    }

    /// Writes `bytes` as the whole output, and finishes it.
    ///
    /// # Errors
    /// Writing or replacing fails.
    pub fn write_whole(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes)?;
        self.finish()
    }

    /// Ends the output and puts it in place. If nothing was written, that is an empty file.
    ///
    /// # Errors
    /// The file cannot be created, or the old one cannot be replaced.
    pub fn finish(mut self) -> Result<()> {
        if !self.is_closed {
            self.file()?;
        }
        // Windows needs the file closed before it is renamed.
        self.close();
        let outcome = self.replacement.take().map_or(Ok(()), Replacement::commit);
        Ok(outcome.map_err(|error| self.explain("replace", &error))?)
    }

    /// The file that is being written in place of an existing one, if there is one.
    pub fn partial_path(&self) -> Option<&Path> {
        self.replacement.as_ref().map(Replacement::partial_path)
    }

    /// Whether the path is that of a file with something in it.
    pub fn would_overwrite(&self) -> bool {
        is_plain_file(&self.path) && fs::metadata(&self.path).is_ok_and(|found| found.len() > 0)
    }

    /// Leaves the writing to a child process, and returns the path for it to write.
    pub(super) fn delegate(&mut self) -> Result<&Path> {
        if self.would_overwrite() {
            self.file()?;
        }
        self.close();
        self.is_created_by_child = fs::symlink_metadata(&self.path).is_err();
        Ok(self.partial_path().unwrap_or(&self.path))
    }

    /// Ends the writing, so that a series of outputs can wait for `finish` without open files.
    pub(super) fn close(&mut self) {
        (self.file, self.is_closed) = (None, true);
    }

    fn name(&self) -> String {
        match is_standard(&self.path) {
            true => "standard output".into(),
            false => self.path.display().to_string(),
        }
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => file,
            None if self.would_overwrite() => {
                let begun = Replacement::begin(&self.path);
                let (file, replacement) = begun.map_err(|error| self.explain("replace", &error))?;
                self.replacement = Some(replacement);
                file
            }
            None if is_standard(&self.path) => duplicate(Handle::stdout())?,
            None => File::create(&self.path).map_err(|error| self.explain("create", &error))?,
        };
        Ok(self.file.insert(file))
    }

    fn explain(&self, action: &str, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot {action} {}: {error}", self.name()))
    }
}

impl Drop for Output {
    /// Removes the empty file that a child process leaves if it fails at once.
    fn drop(&mut self) {
        if self.is_created_by_child && fs::metadata(&self.path).is_ok_and(|found| found.len() == 0)
        {
            let _ = fs::remove_file(&self.path);
        }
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
