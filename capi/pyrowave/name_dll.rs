//! The build script of `v0` and `v1`. For MinGW, it writes upstream's name into the DLL and into its
//! import library, so that a program which is linked with either asks for that name when it starts.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../name_dll.rs");
    if env::var("TARGET")?.ends_with("windows-gnu") {
        let major = if env!("CARGO_PKG_NAME") == "bitmirror-pyrowave0" { 0 } else { 1 };
        let definition = Path::new(&env::var("OUT_DIR")?).join("name.def");
        fs::write(&definition, format!("LIBRARY \"libpyrowave-shared-{major}.dll\"\n"))?;
        println!("cargo::rustc-link-arg-cdylib={}", definition.display());
    }
    Ok(())
}
