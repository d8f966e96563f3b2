//! `bitmirror vectors`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use bitmirror::oracle::{self, Parameter, Vector, VectorFile};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::dump::create_folder;
use crate::shared::files::{self, Output};

/// Cases and fields may be added under one version, but none changes or goes.
const VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(Args { output }: Args) -> Result<ExitCode> {
    create_folder(&output)?;
    let vectors = oracle::vectors()?;
    let cases = vectors.iter().map(|vector| write_case(&output, vector));
    let manifest = json!({
        "version": VERSION,
        "license": env!("CARGO_PKG_LICENSE"),
        "arithmetic": "spec",
        "cases": cases.collect::<Result<Value>>()?,
    });
    write(&output.join("README.md"), include_bytes!("vectors/README.md"))?;
    write(&output.join("LICENSE-MIT"), include_bytes!("../../../LICENSE-MIT"))?;
    write(&output.join("manifest.json"), format!("{manifest:#}\n").as_bytes())?;
    files::print(format_args!("Wrote {} cases to {}", vectors.len(), output.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(Output::create(path, &[])?.write_all(bytes)?)
}

/// Writes a case's files, and gives its entry in the manifest.
fn write_case(kit: &Path, vector: &Vector) -> Result<Value> {
    let folder = format!("{}/{}", vector.kernel.replace("::", "/"), vector.name);
    create_folder(&kit.join(&folder))?;
    let entry = |file: &VectorFile| {
        let path = format!("{folder}/{}", file.name);
        write(&kit.join(&path), &file.bytes)?;
        let shape = Some(&file.shape).filter(|shape| !shape.is_empty());
        let sha256 = format!("{:x}", Sha256::digest(&file.bytes));
        Ok(json!({ "file": path, "shape": shape, "sha256": sha256 }))
    };
    let parameters = vector.parameters.iter().map(|(name, parameter)| {
        let value = match parameter {
            Parameter::Integer(integer) => json!(integer),
            Parameter::Name(choice) => json!(choice),
            _ => Value::Null,
        };
        (name.to_string(), value)
    });
    Ok(json!({
        "kernel": vector.kernel,
        "name": vector.name,
        "proves": vector.proves,
        "parameters": parameters.collect::<Map<_, _>>(),
        "inputs": vector.inputs.iter().map(entry).collect::<Result<Value>>()?,
        "outputs": vector.outputs.iter().map(entry).collect::<Result<Value>>()?,
    }))
}
