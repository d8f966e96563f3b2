//! What a file's name means: `-` is a standard stream, and an extension promises a format.

use std::fs::File;
use std::io::{self, Chain, Cursor, Read};
use std::path::Path;

use same_file::Handle;

use crate::{Error, FileKind, Reason, Result};

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages name an input.
pub fn input_name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

/// Whether the name ends in a dot and `extension`, in either case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Finds the extension of an output among those that its writer can honour.
///
/// The result is `None` for a name that promises no format: one without an extension, or that of
/// a pipe or a device. By convention, `raw` and `bin` are the extensions of bare bytes.
///
/// # Errors
/// The name has another extension. The message lists `writable`.
pub fn check_extension<'a>(path: &Path, writable: &[&'a str]) -> Result<Option<&'a str>> {
    let found = writable.iter().copied().find(|extension| has_extension(path, extension));
    if found.is_some() || path.extension().is_none() || is_pipe_or_device(path) {
        return Ok(found);
    }
    let list: Vec<_> = writable.iter().map(|extension| format!(".{extension}")).collect();
    let cause = format!(
        "{} would not be what its name says; the extensions that can be written are {}",
        path.display(),
        list.join(", ")
    );
    Err(Error::argument(cause).because(Reason::UnwritableExtension))
}

/// Opens a file, or standard input for `-`, without a buffer.
///
/// # Errors
/// It cannot be opened.
pub fn open(path: &Path) -> Result<File> {
    let file = if is_standard(path) { duplicate(Handle::stdin()) } else { File::open(path) };
    file.map_err(|error| Error::from(error).context(format!("cannot open {}", input_name(path))))
}

/// An input whose first bytes have been looked at, and are given again.
pub(super) type Peeked<R> = Chain<Cursor<Vec<u8>>, R>;

/// Tells the format of an input by its first bytes.
pub(super) fn peek<R: Read>(mut input: R) -> io::Result<(Option<FileKind>, Peeked<R>)> {
    let mut start = Vec::new();
    input.by_ref().take(FileKind::SIGNATURE_BYTES as u64).read_to_end(&mut start)?;
    Ok((FileKind::of(&start), Cursor::new(start).chain(input)))
}

/// Whether `path` is a regular file's own name, by which it can be renamed or opened by a child.
pub(super) fn is_plain_file(path: &Path) -> bool {
    // These stand for files that the shell has opened for this process.
    let descriptors = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    !is_standard(path)
        && !descriptors.iter().any(|prefix| path.starts_with(prefix))
        && !is_pipe_or_device(path)
        && path.is_file()
}

/// Makes a plain file of a standard stream. `io::Stdout` would search every frame for line ends.
pub(super) fn duplicate(handle: io::Result<Handle>) -> io::Result<File> {
    handle?.as_file().try_clone()
}

/// Whether something other than a regular file or a folder is at `path`.
fn is_pipe_or_device(path: &Path) -> bool {
    // Asking for the metadata of a Windows pipe would use up a connection to it.
    path.as_os_str().as_encoded_bytes().starts_with(br"\\.\")
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The identity of a regular file. Pipes and devices have none, and may block when opened.
pub(super) fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    if is_standard(path) {
        standard().ok().filter(|handle| handle.as_file().metadata().is_ok_and(|m| m.is_file()))
    } else {
        (!is_pipe_or_device(path) && path.is_file()).then(|| Handle::from_path(path).ok()).flatten()
    }
}
