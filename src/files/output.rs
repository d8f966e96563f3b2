//! Writing a file without putting an existing one at risk.

mod replacement;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use self::replacement::Replacement;
#[cfg(feature = "internal")]
pub use self::replacement::{describe_unfinished, interruption};
use super::path::{duplicate, identity, is_pipe_or_device, is_standard};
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
}

impl Output {
    /// Prepares to write `path`.
    ///
    /// # Errors
    /// `path` is one of `inputs`, under any name.
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let output = Self { path: path.into(), file: None, replacement: None };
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
        self.file()?;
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
        // These name a file that the shell has opened for us, and that it expects us to write to.
        let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
        !is_standard(&self.path)
            && !descriptors.iter().any(|prefix| self.path.starts_with(prefix))
            && !is_pipe_or_device(&self.path)
            && fs::metadata(&self.path).is_ok_and(|found| found.is_file() && found.len() > 0)
    }

    /// Closes the file, which Windows needs before it is renamed.
    fn close(&mut self) {
        self.file = None;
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

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes).map_err(|error| self.explain("write", &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), File::flush)
    }
}
