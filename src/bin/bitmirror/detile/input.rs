//! Reading a surface out of a dump that may be far larger than memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::shared::exit::warn;
use crate::shared::files;

/// Opens an input and moves on by `offset` bytes, or to its end.
pub fn open_at(path: &Path, offset: Option<u64>) -> Result<File> {
    let (mut file, offset) = (files::open(path)?, offset.unwrap_or(0));
    let skip = |file: &mut File| match remaining(file) {
        Some(bytes) => file.seek(SeekFrom::Current(offset.min(bytes) as i64)).map(drop),
        None => io::copy(&mut file.take(offset), &mut io::sink()).map(drop),
    };
    skip(&mut file).with_context(|| format!("cannot read {}", files::input_name(path)))?;
    Ok(file)
}

/// The bytes that are left in a regular file. A pipe cannot tell.
fn remaining(file: &mut File) -> Option<u64> {
    let length = file.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    Some(length.saturating_sub(file.stream_position().ok()?))
}

/// The next `limit` bytes of the input `path`, or all that it has.
pub fn read_up_to(file: &mut File, path: &Path, limit: usize) -> Result<Vec<u8>> {
    let (mut bytes, name) = (Vec::new(), files::input_name(path));
    let expected = remaining(file).unwrap_or(0).min(limit as u64) as usize;
    ensure!(bytes.try_reserve_exact(expected).is_ok(), "cannot hold {expected} bytes of {name}");
    file.take(limit as u64)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    Ok(bytes)
}

/// `needed` bytes from `offset` on. Without an offset, more than that hints at a wrong description.
pub fn read_exactly(path: &Path, offset: Option<u64>, needed: usize) -> Result<Vec<u8>> {
    let (mut file, name) = (open_at(path, offset)?, files::input_name(path));
    let length = remaining(&mut file);
    if let Some(found) = length.filter(|&found| found < needed as u64) {
        bail!(too_short(path, offset, found, needed));
    }
    let bytes = read_up_to(&mut file, path, needed)?;
    ensure!(bytes.len() == needed, too_short(path, offset, bytes.len() as u64, needed));
    match (offset, length) {
        (None, Some(found)) if found > needed as u64 => {
            warn(format_args!("{name} has {found} bytes, of which the surface uses {needed}"));
        }
        (None, None) if file.read(&mut [0]).is_ok_and(|count| count > 0) => {
            warn(format_args!("{name} has more bytes, of which the surface uses {needed}"));
        }
        _ => {}
    }
    Ok(bytes)
}

pub fn too_short(path: &Path, offset: Option<u64>, found: u64, needed: usize) -> String {
    let name = files::input_name(path);
    let place = offset.map(|offset| format!(" from offset {offset} on")).unwrap_or_default();
    format!("{name} has {found} bytes{place}, but the surface needs {needed}")
}
