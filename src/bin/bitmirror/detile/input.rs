//! Reading a surface out of a dump that may be far larger than memory.

use std::fs::File;
use std::io::{self, Chain, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bitmirror::FileKind;
use bitmirror::files::{self, input_name};

use crate::shared::exit::warn;

/// An input, from the byte that `--offset` names on.
pub struct Input {
    pub name: String,
    /// The format that its first bytes belong to, if it is one that users mistake for elements.
    pub kind: Option<FileKind>,
    pub bytes: Chain<Cursor<Vec<u8>>, File>,
    offset: Option<u64>,
    /// How many bytes a regular file has from the offset on. A pipe cannot tell.
    length: Option<u64>,
}

impl Input {
    pub fn open(path: &Path, offset: Option<u64>) -> Result<Self> {
        let (mut file, name, mut start) = (files::open(path)?, input_name(path), Vec::new());
        let skipped = offset.unwrap_or(0);
        let length = remaining(&mut file);
        match length {
            Some(bytes) => file.seek(SeekFrom::Current(skipped.min(bytes) as i64)),
            None => io::copy(&mut (&file).take(skipped), &mut io::sink()),
        }
        .and_then(|_| (&file).take(FileKind::SIGNATURE_BYTES as u64).read_to_end(&mut start))
        .with_context(|| format!("cannot read {name}"))?;
        // Pixels can spell the four letters of DDS, but hardly the small size that follows them.
        let kind = FileKind::of(&start).filter(|&kind| {
            kind == FileKind::Png || (kind == FileKind::Dds && start.get(5..8) == Some(&[0; 3]))
        });
        let length = length.map(|bytes| bytes.saturating_sub(skipped));
        Ok(Self { name, kind, bytes: Cursor::new(start).chain(file), offset, length })
    }

    /// The next `limit` bytes of elements, or all that are left.
    pub fn read_up_to(&mut self, limit: usize) -> Result<Vec<u8>> {
        let (mut bytes, name) = (Vec::new(), &self.name);
        if let (Some(kind), None) = (self.kind, self.offset) {
            bail!("{name} is {kind}, not raw elements; --offset 0 reads its bytes all the same");
        }
        let expected = self.length.unwrap_or(0).min(limit as u64) as usize;
        ensure!(
            bytes.try_reserve_exact(expected).is_ok(),
            "cannot hold {expected} bytes of {name}"
        );
        let read = self.bytes.by_ref().take(limit as u64).read_to_end(&mut bytes);
        read.with_context(|| format!("cannot read {name}"))?;
        Ok(bytes)
    }

    /// The next `needed` bytes. Without an offset, more than that hints at a wrong description.
    pub fn read_exactly(mut self, needed: usize) -> Result<Vec<u8>> {
        if let Some(found) =
            self.length.filter(|&found| found < needed as u64 && self.kind.is_none())
        {
            bail!(self.too_short(found, needed));
        }
        let bytes = self.read_up_to(needed)?;
        ensure!(bytes.len() == needed, self.too_short(bytes.len() as u64, needed));
        if self.offset.is_none() && self.bytes.read(&mut [0]).is_ok_and(|count| count > 0) {
            let found = self.length.map_or("more".into(), |found| found.to_string());
            warn(format_args!(
                "{} has {found} bytes, of which the surface uses {needed}",
                self.name
            ));
        }
        Ok(bytes)
    }

    pub fn too_short(&self, found: u64, needed: usize) -> String {
        let place = self.offset.map(|at| format!(" from offset {at} on")).unwrap_or_default();
        format!("{} has {found} bytes{place}, but the surface needs {needed}", self.name)
    }
}

/// The bytes that are left in a regular file.
fn remaining(file: &mut File) -> Option<u64> {
    let length = file.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    Some(length.saturating_sub(file.stream_position().ok()?))
}
