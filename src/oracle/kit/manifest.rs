//! A kit's `manifest.json`. `docs/reference/oracle.md` describes its fields.

use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::error::ensure;
use crate::oracle::json;
use crate::oracle::own_files::{sha256, stays_inside};
use crate::{Error, Result, files};

pub(super) const FILE_NAME: &str = "manifest.json";

/// Cases and fields may be added under one version, but none changes or goes.
pub(super) const VERSION: u32 = 1;

/// The optional cases of the first kit, whose manifest does not mark them.
const FIRST_OPTIONAL: [(&str, &str); 4] = [
    ("pyrowave", "clamping"),
    ("pyrowave", "overflow"),
    ("dequant::band", "every-plane-count"),
    ("idwt::level", "overflow"),
];

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    pub(super) version: u32,
    #[serde(default)]
    pub(super) license: String,
    #[serde(default)]
    pub(super) arithmetic: String,
    pub(super) cases: Vec<Case>,
    /// The README and the licence. The kits of the first releases do not list them.
    #[serde(default)]
    pub(super) documents: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Case {
    pub(super) kernel: String,
    pub(super) name: String,
    pub(super) proves: String,
    /// Ask [`Case::is_optional`], since the first kit lacks this field.
    pub(super) optional: Option<bool>,
    #[serde(default)]
    pub(super) parameters: Map<String, Value>,
    pub(super) inputs: Vec<Entry>,
    pub(super) outputs: Vec<Entry>,
}

/// One file of the kit.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// Its path from the kit's folder.
    pub(super) file: String,
    /// For an array, the length of each axis, outermost first.
    pub(super) shape: Option<Vec<usize>>,
    pub(super) sha256: String,
    /// For a parameter block, its members.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) layout: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) name: String,
    #[serde(rename = "type")]
    pub(super) scalar: String,
    pub(super) offset: usize,
}

/// The one field that a manifest of any version has.
#[derive(Deserialize)]
struct Versioned {
    #[serde(default)]
    version: Value,
}

impl Manifest {
    /// Reads the manifest in the folder `kit`.
    pub(super) fn read(kit: &Path) -> Result<Self> {
        let path = kit.join(FILE_NAME);
        Self::parse(&read_file(&path)?).map_err(|error| error.context(path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let Versioned { version } = json::parse(bytes)?;
        ensure!(version == VERSION, "its version is {version}, and this bitmirror reads {VERSION}");
        let manifest: Self = json::parse(bytes)?;
        for Entry { file, .. } in manifest.entries() {
            ensure!(stays_inside(file), "the file {file:?} lies outside the kit");
        }
        Ok(manifest)
    }

    /// Every file that it lists.
    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        let of_cases = self.cases.iter().flat_map(|case| case.inputs.iter().chain(&case.outputs));
        of_cases.chain(&self.documents)
    }
}

impl Case {
    /// Whether a legal decoder may fail it.
    pub(super) fn is_optional(&self) -> bool {
        self.optional.unwrap_or_else(|| FIRST_OPTIONAL.contains(&(&self.kernel, &self.name)))
    }

    /// The bytes of its first input, which for PyroWave is the stream.
    pub(super) fn first_input(&self, kit: &Path) -> Result<Vec<u8>> {
        let missing = || Error::malformed(format!("the case {} has no input", self.name));
        self.inputs.first().ok_or_else(missing)?.read(kit)
    }
}

impl Entry {
    /// The file's bytes, if they are still what the manifest lists.
    pub(super) fn read(&self, kit: &Path) -> Result<Vec<u8>> {
        let path = kit.join(&self.file);
        let bytes = read_file(&path)?;
        let is_unchanged = sha256(&bytes) == self.sha256;
        ensure!(is_unchanged, "{} has changed since the kit was made", path.display());
        Ok(bytes)
    }

    /// Its name without the extension, and the extension.
    pub(super) fn stem_and_format(&self) -> (&str, &str) {
        let name = self.file.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').unwrap_or((name, ""))
    }
}

/// The folder of a case, from the kit's.
pub(super) fn case_folder(kernel: &str, name: &str) -> String {
    format!("{}/{name}", kernel.replace("::", "/"))
}

pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = files::open(path)?.read_to_end(&mut bytes);
    read.map_err(|error| Error::from(error).context(format!("cannot read {}", path.display())))?;
    Ok(bytes)
}
