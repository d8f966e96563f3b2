//! Inputs and outputs, where `-` is standard input or output.

use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
pub use bitmirror::files::{Output, input_name, open};

/// The whole of an input.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = open(path)?.read_to_end(&mut bytes);
    outcome.with_context(|| format!("cannot read {}", input_name(path)))?;
    Ok(bytes)
}

/// Prints a line of results. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}
