//! `glue MODULE.wasm FOLDER` does the work of the `wasm-bindgen` command. That command must have
//! exactly the version of the crate, which sharing a lock file ensures.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;
use wasmparser::{Operator, Parser, Payload};

fn main() -> Result<()> {
    let [_, module, folder] = &std::env::args_os().map(PathBuf::from).collect::<Vec<_>>()[..]
    else {
        bail!("usage: glue MODULE.wasm FOLDER");
    };
    Bindgen::new()
        .input_path(module)
        .out_name("core")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    let offsets = multiplies(&fs::read(folder.join("core_bg.wasm"))?)?;
    fs::write(folder.join("multiplies.js"), format!("export const MULTIPLIES = {offsets:?};\n"))?;
    fs::write(folder.join("multiplies.d.ts"), "export const MULTIPLIES: number[];\n")?;
    Ok(())
}

/// The offsets of the Q15 multiplies, which `lib/module.ts` replaces where it can.
fn multiplies(module: &[u8]) -> Result<Vec<usize>> {
    let mut offsets = Vec::new();
    for payload in Parser::new(0).parse_all(module) {
        let Payload::CodeSectionEntry(function) = payload? else { continue };
        for operator in function.get_operators_reader()?.into_iter_with_offsets() {
            if let (Operator::I16x8Q15MulrSatS, offset) = operator? {
                offsets.push(offset);
            }
        }
    }
    Ok(offsets)
}
