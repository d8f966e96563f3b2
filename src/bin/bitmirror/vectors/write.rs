//! Writing the kit.

use std::path::Path;

use anyhow::Result;
use bitmirror::oracle::{self, Parameter, Vector, VectorFile};
use serde_json::{Map, Value, json};

use super::manifest::{FILE_NAME, VERSION, sha256};
use crate::shared::files::{self, Output, create_folder};

pub fn kit(output: &Path) -> Result<()> {
    let vectors = oracle::kit()?;
    create_folder(output)?;
    let cases = vectors.iter().map(|vector| write_case(output, vector));
    let manifest = json!({
        "version": VERSION,
        "license": env!("CARGO_PKG_LICENSE"),
        "arithmetic": "spec",
        "cases": cases.collect::<Result<Value>>()?,
    });
    write(&output.join("README.md"), include_bytes!("README.md"))?;
    write(&output.join("LICENSE-MIT"), include_bytes!("../../../../LICENSE-MIT"))?;
    write(&output.join(FILE_NAME), format!("{manifest:#}\n").as_bytes())?;
    files::print(format_args!("Wrote {} cases to {}", vectors.len(), output.display()))
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(Output::create(path, &[])?.write_whole(bytes)?)
}

/// Writes a case's files, and gives its entry in the manifest.
fn write_case(kit: &Path, vector: &Vector) -> Result<Value> {
    let folder = format!("{}/{}", vector.kernel.replace("::", "/"), vector.name);
    create_folder(&kit.join(&folder))?;
    let entry = |file: &VectorFile| {
        let path = format!("{folder}/{}", file.name);
        write(&kit.join(&path), &file.bytes)?;
        let shape = Some(&file.shape).filter(|shape| !shape.is_empty());
        let mut entry = json!({ "file": path, "shape": shape, "sha256": sha256(&file.bytes) });
        if !file.fields.is_empty() {
            let fields = file.fields.iter();
            entry["layout"] = fields
                .map(|field| json!({ "name": field.name, "type": field.scalar, "offset": field.offset }))
                .collect();
        }
        Ok(entry)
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
        "optional": vector.optional,
        "parameters": parameters.collect::<Map<_, _>>(),
        "inputs": vector.inputs.iter().map(entry).collect::<Result<Value>>()?,
        "outputs": vector.outputs.iter().map(entry).collect::<Result<Value>>()?,
    }))
}
