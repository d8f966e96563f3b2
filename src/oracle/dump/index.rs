//! `stages.json`, which lists the files of a dump. `docs/reference/oracle.md` describes its fields.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::CONTACT_SHEET;
use crate::Arithmetic;
use crate::oracle::dispatch::{Dispatch, Word};
use crate::oracle::json::{self, ArithmeticNames};
use crate::oracle::own_files::{EarlierFiles, sha256, sha256_of_file, stays_inside};

pub(super) const FILE_NAME: &str = "stages.json";

/// Fields may be added under one version, but none changes or goes.
const VERSION: u32 = 1;

/// The fields after `stages` are absent from the dumps of the first releases.
#[derive(Serialize, Deserialize)]
pub(super) struct Index {
    version: u32,
    frame: u64,
    arithmetic: ArithmeticNames,
    pub(super) stages: Vec<ListedStage>,
    pub(super) contact_sheet: Option<ListedFile>,
    pub(super) payload: Option<ListedFile>,
    pub(super) offsets: Option<ListedFile>,
    #[serde(default)]
    pub(super) dispatches: Vec<ListedDispatch>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ListedStage {
    file: String,
    width: usize,
    height: usize,
    sha256: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ListedFile {
    file: String,
    sha256: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ListedDispatch {
    kernel: String,
    reads: Vec<String>,
    writes: String,
    dc_shift: bool,
    threadgroups: [usize; 2],
    threads: usize,
    parameters: Map<String, Value>,
    parameter_block: ListedFile,
}

impl Index {
    /// An index that lists no file yet.
    pub(super) fn new(frame: u64, arithmetic: Arithmetic) -> Self {
        Self {
            version: VERSION,
            frame,
            arithmetic: arithmetic.into(),
            stages: Vec::new(),
            contact_sheet: None,
            payload: None,
            offsets: None,
            dispatches: Vec::new(),
        }
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        (json::to_text(self) + "\n").into()
    }
}

impl ListedFile {
    pub(super) fn new(path: &str, bytes: &[u8]) -> Self {
        Self { file: path.into(), sha256: sha256(bytes) }
    }
}

impl ListedStage {
    pub(super) fn new(
        ListedFile { file, sha256 }: ListedFile,
        width: usize,
        height: usize,
    ) -> Self {
        Self { file, width, height, sha256: Some(sha256) }
    }
}

impl ListedDispatch {
    pub(super) fn new(dispatch: &Dispatch, parameter_block: ListedFile) -> Self {
        let parameters = dispatch.parameters.iter().map(|&(name, word)| match word {
            Word::Unsigned(value) => (name.into(), value.into()),
            Word::Signed(value) => (name.into(), value.into()),
            Word::Float(value) => (name.into(), value.into()),
        });
        Self {
            kernel: dispatch.kernel.into(),
            reads: dispatch.reads.iter().map(|stage| stage.file_name()).collect(),
            writes: dispatch.writes.file_name(),
            dc_shift: dispatch.dc_shift,
            threadgroups: dispatch.threadgroups,
            threads: dispatch.threads,
            parameters: parameters.collect(),
            parameter_block,
        }
    }
}

/// The files that an earlier dump wrote into `folder`. There are none unless it has a sound index.
pub(super) fn earlier_files(folder: &Path) -> EarlierFiles {
    let path = folder.join(FILE_NAME);
    let Some(Ok(bytes)) = path.is_file().then(|| fs::read(&path)) else { return [].into() };
    let Ok(index @ Index { version: VERSION, .. }) = json::parse(&bytes) else { return [].into() };

    // The first releases listed no hashes. They wrote the index last, so a file that is newer than
    // the index has been changed since.
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let unless_changed = |file: String| {
        let older = folder.join(&file);
        let is_unchanged = stays_inside(&file) && modified(&older)? <= modified(&path)?;
        Some(ListedFile { sha256: is_unchanged.then(|| sha256_of_file(&older))??, file })
    };
    let stages = index.stages.into_iter().filter_map(|stage| match stage.sha256 {
        Some(sha256) => Some(ListedFile { file: stage.file, sha256 }),
        None => unless_changed(stage.file),
    });
    stages
        .chain(index.contact_sheet.or_else(|| unless_changed(CONTACT_SHEET.into())))
        .chain([index.payload, index.offsets].into_iter().flatten())
        .chain(index.dispatches.into_iter().map(|dispatch| dispatch.parameter_block))
        .chain([ListedFile::new(FILE_NAME, &bytes)])
        .filter(|listed| stays_inside(&listed.file))
        .map(|listed| (listed.file, listed.sha256))
        .collect()
}
