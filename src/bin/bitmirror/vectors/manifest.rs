//! Reading a kit's `manifest.json`.

use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use bitmirror::oracle;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::shared::files;

/// Cases and fields may be added under one version, but none changes or goes.
pub const VERSION: u32 = 1;

pub const FILE_NAME: &str = "manifest.json";

pub struct Case {
    pub kernel: String,
    pub name: String,
    pub proves: String,
    /// Whether a legal decoder may fail it.
    pub optional: bool,
    pub inputs: Vec<Entry>,
    pub outputs: Vec<Entry>,
}

/// One file of a case.
pub struct Entry {
    /// From the kit's folder.
    pub path: String,
    /// Of an array, outermost axis first.
    pub shape: Vec<usize>,
    sha256: String,
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl Entry {
    /// The file in `kit`, if it is still what the manifest lists.
    pub fn read(&self, kit: &Path) -> Result<Vec<u8>> {
        let path = kit.join(&self.path);
        let bytes = files::read(&path)?;
        ensure!(
            sha256(&bytes) == self.sha256,
            "{} has changed since the kit was made",
            path.display()
        );
        Ok(bytes)
    }

    /// Its name without the extension, and the extension.
    pub fn stem_and_format(&self) -> (&str, &str) {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').unwrap_or((name, ""))
    }
}

fn text(object: &Value, key: &str) -> Result<String> {
    object[key].as_str().map(String::from).with_context(|| format!("an entry has no \"{key}\""))
}

fn list<'a>(object: &'a Value, key: &str) -> Result<&'a Vec<Value>> {
    object[key].as_array().with_context(|| format!("there is no list of \"{key}\""))
}

fn entry(file: &Value) -> Result<Entry> {
    let path = text(file, "file")?;
    let is_inside = Path::new(&path).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_inside, "the file {path:?} lies outside the kit");
    let axes = file["shape"].as_array().into_iter().flatten();
    let shape = axes.filter_map(|len| len.as_u64()?.try_into().ok()).collect();
    Ok(Entry { path, shape, sha256: text(file, "sha256")? })
}

pub fn read(kit: &Path) -> Result<Vec<Case>> {
    let path = kit.join(FILE_NAME);
    let bytes = files::read(&path)?;
    parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
        .with_context(|| path.display().to_string())
}

fn parse(bytes: &[u8]) -> Result<Vec<Case>> {
    let manifest: Value = serde_json::from_slice(bytes)?;
    let version = &manifest["version"];
    ensure!(*version == VERSION, "its version is {version}, and this bitmirror reads {VERSION}");
    let cases = list(&manifest, "cases")?;
    let case = |case: &Value| {
        let entries = |key| list(case, key)?.iter().map(entry).collect::<Result<_>>();
        Ok(Case {
            kernel: text(case, "kernel")?,
            name: text(case, "name")?,
            proves: text(case, "proves")?,
            optional: case["optional"] == true,
            inputs: entries("inputs")?,
            outputs: entries("outputs")?,
        })
    };
    let mut parsed = cases.iter().map(case).collect::<Result<Vec<_>>>()?;
    // The first kits have no marks. A case never changes, so today's marks are theirs too.
    if !cases.iter().any(|case| case["optional"].is_boolean()) && !cases.is_empty() {
        let today = oracle::kit()?;
        for case in &mut parsed {
            case.optional = today.iter().any(|known| {
                known.optional && known.kernel == case.kernel && known.name == case.name
            });
        }
    }
    Ok(parsed)
}
