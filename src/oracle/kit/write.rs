//! Writing the kit into a folder.

use std::path::Path;

use super::manifest::{Case, Entry, FILE_NAME, Manifest, Member, VERSION, case_folder};
use super::vector::{Parameter, Vector, VectorFile};
use crate::Result;
use crate::oracle::json;
use crate::oracle::own_files::{self, EarlierFiles, NewFile, sha256, sha256_of_file};

const DOCUMENTS: [(&str, &[u8]); 2] = [
    ("README.md", include_bytes!("README.md")),
    ("LICENSE-MIT", include_bytes!("../../../LICENSE-MIT")),
];

/// The SHA-256 of each README that came with a kit whose manifest does not list it.
const UNLISTED_READMES: [&str; 2] = [
    "800ea072f4ee47a8582a083e87680c168d1cef96fcb6b82c0df9a7a4a968a675",
    "202fab741c21366ce01f1f49cf51baf247b44cf3bed038728296170dd3cf9faf",
];

/// Writes the [`kit`](super::kit) into `folder`, with a README, a licence and `manifest.json`, and
/// returns the number of cases.
///
/// It replaces an earlier kit, but no other file.
///
/// # Errors
/// Another file is in the way, or writing fails.
pub fn write_kit(folder: &Path) -> Result<usize> {
    let mut files = Vec::new();
    let cases: Vec<_> = super::kit()?.into_iter().map(|case| add_case(case, &mut files)).collect();
    let documents = DOCUMENTS.map(|(name, bytes)| {
        add_file(name.into(), VectorFile::plain(name.into(), bytes.into()), &mut files)
    });
    let manifest = Manifest {
        version: VERSION,
        license: env!("CARGO_PKG_LICENSE").into(),
        arithmetic: "spec".into(),
        cases,
        documents: documents.into(),
    };
    files.push(NewFile { path: FILE_NAME.into(), bytes: (json::to_text(&manifest) + "\n").into() });
    own_files::write(folder, &files, &earlier_files(folder), "a kit")?;
    Ok(manifest.cases.len())
}

/// The files of the kit that is in `folder` already. There are none unless it has a sound manifest.
fn earlier_files(folder: &Path) -> EarlierFiles {
    let Some(hash) = sha256_of_file(&folder.join(FILE_NAME)) else { return [].into() };
    let manifest = Manifest::read(folder).ok().filter(|manifest| !manifest.cases.is_empty());
    let Some(manifest) = manifest else { return [].into() };
    let listed = manifest.entries().map(|entry| (entry.file.clone(), entry.sha256.clone()));
    let readmes = UNLISTED_READMES.map(|hash| ("README.md".into(), hash.into()));
    listed.chain(readmes).chain([(FILE_NAME.into(), hash)]).collect()
}

/// Adds the files of a case to `files`, and returns its entry in the manifest.
fn add_case(vector: Vector, files: &mut Vec<NewFile>) -> Case {
    let folder = case_folder(vector.kernel, &vector.name);
    let mut add = |file: VectorFile| add_file(format!("{folder}/{}", file.name), file, files);
    let parameters = vector.parameters.into_iter().map(|(name, parameter)| match parameter {
        Parameter::Integer(integer) => (name.into(), integer.into()),
        Parameter::Name(choice) => (name.into(), choice.into()),
    });
    Case {
        kernel: vector.kernel.into(),
        name: vector.name,
        proves: vector.proves,
        optional: Some(vector.optional),
        parameters: parameters.collect(),
        inputs: vector.inputs.into_iter().map(&mut add).collect(),
        outputs: vector.outputs.into_iter().map(&mut add).collect(),
    }
}

fn add_file(path: String, file: VectorFile, files: &mut Vec<NewFile>) -> Entry {
    let layout = file.fields.iter().map(|field| Member {
        name: field.name.into(),
        scalar: field.scalar.into(),
        offset: field.offset,
    });
    let entry = Entry {
        file: path.clone(),
        shape: Some(file.shape).filter(|shape| !shape.is_empty()),
        sha256: sha256(&file.bytes),
        layout: layout.collect(),
    };
    files.push(NewFile { path, bytes: file.bytes });
    entry
}
