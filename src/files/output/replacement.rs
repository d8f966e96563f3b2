//! The partial file that grows beside an existing one, and then takes its place.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// How much of the old name a partial file keeps, so that its own stays under 255 bytes.
const LONGEST_STEM: usize = 200;

/// The partial files of this process, each with the path that it was to replace.
static UNFINISHED: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());

static INTERRUPTION: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

fn unfinished() -> MutexGuard<'static, BTreeMap<PathBuf, PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(in crate::files) fn is_interrupted() -> bool {
    INTERRUPTION.load(Ordering::SeqCst) != 0
}

/// Where a signal handler stores the number of its signal. After that, no file is replaced.
///
/// Ctrl-C also ends the program that feeds our input, which must not pass for the input's end.
#[cfg(feature = "internal")]
#[doc(hidden)]
pub fn interruption() -> Arc<AtomicUsize> {
    Arc::clone(&INTERRUPTION)
}

/// Says which files were not replaced and where their new contents are, for a last message.
#[cfg(feature = "internal")]
#[doc(hidden)]
pub fn describe_unfinished() -> Option<String> {
    let files = unfinished();
    let (partial, old) = files.first_key_value()?;
    let (partial, old) = (partial.display(), old.display());
    Some(match files.len() - 1 {
        0 => format!("{old} is as it was, and what was written so far is in {partial}"),
        more => format!(
            "{old} and {more} more are as they were, and what was written so far is in {partial} \
             and files named likewise"
        ),
    })
}

#[derive(Debug)]
pub(super) struct Replacement {
    partial: PathBuf,
    /// The file to replace. It is never a symbolic link, so links to it stay links.
    old: PathBuf,
}

impl Replacement {
    /// Creates an empty partial file for the existing file at `path`.
    pub(super) fn begin(path: &Path) -> io::Result<(File, Self)> {
        // Renaming would get round a file's write protection, so ask for the right to write it.
        let metadata = OpenOptions::new().write(true).open(path)?.metadata()?;
        let old = if path.is_symlink() { fs::canonicalize(path)? } else { path.into() };
        let (file, partial) = create_beside(&old)?;
        // Some file systems have no owners or permissions, and only root may give a file away.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(&file, None, Some(metadata.gid()));
            let _ = fchown(&file, Some(metadata.uid()), None);
        }
        let _ = file.set_permissions(metadata.permissions());
        unfinished().insert(partial.clone(), path.into());
        Ok((file, Self { partial, old }))
    }

    pub(super) fn partial_path(&self) -> &Path {
        &self.partial
    }

    /// Puts the partial file, which must be closed, in the place of the old one.
    pub(super) fn commit(self) -> io::Result<()> {
        let mut files = unfinished();
        if is_interrupted() {
            return Err(io::Error::other("the program was interrupted"));
        }
        fs::rename(&self.partial, &self.old)?;
        files.remove(&self.partial);
        Ok(())
    }
}

impl Drop for Replacement {
    /// Removes a partial file that has nothing worth keeping.
    fn drop(&mut self) {
        if fs::metadata(&self.partial).is_ok_and(|found| found.len() == 0) {
            let _ = fs::remove_file(&self.partial);
            unfinished().remove(&self.partial);
        }
    }
}

/// For `a.y4m`, creates `a.partial.y4m`, or else the first free one of `a.partial-2.y4m` and so on.
fn create_beside(old: &Path) -> io::Result<(File, PathBuf)> {
    let stem = old.file_stem().unwrap_or_default().to_string_lossy();
    let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
    let extension = old.extension().map(|text| format!(".{}", text.display())).unwrap_or_default();
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut attempt = 1u64;
    loop {
        let number = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        let path = old.with_file_name(format!("{stem}.partial{number}{extension}"));
        match options.open(&path) {
            Ok(file) => return Ok((file, path)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            Err(error) => {
                let cause = format!("cannot create {}: {error}", path.display());
                return Err(io::Error::new(error.kind(), cause));
            }
        }
    }
}
