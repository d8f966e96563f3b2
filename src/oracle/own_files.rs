//! Writing a folder of files without overwriting anybody else's.
//!
//! The kit and a dump each come with an index that lists their files with hashes. A later run may
//! replace a file only if that index shows that an earlier run wrote it, and that nobody has
//! changed it since.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path};

use sha2::{Digest, Sha256};

use crate::files::{Output, is_standard};
use crate::{Error, Result};

/// How many of the files that are in the way an error names.
const NAMED: usize = 3;

/// A file to write.
pub(super) struct NewFile {
    /// Its path from the folder, with `/` between its parts.
    pub(super) path: String,
    pub(super) bytes: Vec<u8>,
}

/// The path and the SHA-256 of each file that an earlier run wrote.
pub(super) type EarlierFiles = HashSet<(String, String)>;

pub(super) fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The SHA-256 of the regular file at `path`, if there is one and it can be read.
pub(super) fn sha256_of_file(path: &Path) -> Option<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut path.is_file().then(|| File::open(path))?.ok()?, &mut hasher).ok()?;
    Some(format!("{:x}", hasher.finalize()))
}

/// Whether a path from an index stays inside the folder of that index.
pub(super) fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// Writes `files` into `folder`, in their order. The index should come last.
///
/// Nothing is touched if one of them would replace a file that has other contents and is not among
/// the `earlier` ones. The error calls the whole folder `what`, such as "a kit".
pub(super) fn write(
    folder: &Path,
    files: &[NewFile],
    earlier: &EarlierFiles,
    what: &str,
) -> Result<()> {
    if is_standard(folder) {
        return Err(Error::argument("the output is a folder, so it cannot be standard output"));
    }
    let (mut to_write, mut foreign) = (Vec::new(), Vec::new());
    for file in files {
        let path = folder.join(&file.path);
        let is_free = || {
            let mut parents = path.ancestors().skip(1).take_while(|&parent| parent != folder);
            let exists = |path: &Path| path.symlink_metadata().is_ok();
            !exists(&path) && parents.all(|parent| parent.is_dir() || !exists(parent))
        };
        match sha256_of_file(&path) {
            Some(hash) if hash == sha256(&file.bytes) => {}
            Some(hash) if earlier.contains(&(file.path.clone(), hash.clone())) => {
                to_write.push((path, file));
            }
            None if is_free() => to_write.push((path, file)),
            _ => foreign.push(file.path.as_str()),
        }
    }
    if !foreign.is_empty() {
        return Err(refusal(folder, &foreign, what));
    }
    for (path, file) in to_write {
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).map_err(|error| {
            Error::from(error).context(format!("cannot create {}", parent.display()))
        })?;
        Output::create(&path, &[])?.write_whole(&file.bytes)?;
    }
    Ok(())
}

fn refusal(folder: &Path, foreign: &[&str], what: &str) -> Error {
    let mut names = foreign[..foreign.len().min(NAMED)].join(", ");
    if foreign.len() > NAMED {
        names += &format!(" and {} more", foreign.len() - NAMED);
    }
    Error::argument(format!(
        "nothing was written, because {} has files that would be overwritten and that are not as \
         {what} left them: {names}. Choose another folder, or move them away",
        folder.display()
    ))
}
