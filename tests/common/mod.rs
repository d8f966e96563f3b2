//! Helpers shared by the integration tests.

// Each test binary uses its own subset.
#![allow(dead_code)]

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// Says that a test cannot run. It writes past the harness, which hides a passing test's output.
#[allow(clippy::explicit_write)]
pub fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    writeln!(std::io::stderr(), "SKIPPED {test}: {reason}").unwrap();
}

/// The folder of conformance data that is not in the repository, or a visible skip.
pub fn conformance() -> Option<PathBuf> {
    let folder = std::env::var_os("BITMIRROR_CONFORMANCE").map(PathBuf::from);
    match &folder {
        Some(folder) => assert!(folder.is_dir(), "{} is not a folder", folder.display()),
        None => skip("BITMIRROR_CONFORMANCE is not set"),
    }
    folder
}

/// A file or folder under `tests/data`.
pub fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(path)
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Scatters numbers, for noise that is the same on every run. The high bits are the most random.
pub fn scatter(number: u64) -> u64 {
    let mixed = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// The rows of a tab-separated table, by column name.
pub fn table(path: &Path) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let columns: Vec<String> = lines.next().unwrap().collect();
    let rows: Vec<_> = lines.map(|row| columns.iter().cloned().zip(row).collect()).collect();
    assert!(!rows.is_empty(), "{} has no rows", path.display());
    rows
}

/// Settings for a property test that is quick and the same on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0xb17),
        failure_persistence: None,
        ..Default::default()
    }
}
