//! `vectors --check`, as a port's author runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use crate::commands::run;
use crate::common;

static KIT: LazyLock<PathBuf> = LazyLock::new(|| {
    let kit = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kit");
    assert!(run("vectors", &[], &["-o", kit.to_str().unwrap()]).status.success());
    kit
});

fn manifest() -> Value {
    serde_json::from_slice(&fs::read(KIT.join("manifest.json")).unwrap()).unwrap()
}

fn files<'a>(case: &'a Value, key: &str) -> impl Iterator<Item = &'a str> {
    case[key].as_array().unwrap().iter().map(|entry| entry["file"].as_str().unwrap())
}

fn copy(path: &str, folder: &Path) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::copy(KIT.join(path), folder.join(path)).unwrap();
}

/// A port that is right, and gives the first output of each case.
fn port() -> TempDir {
    let folder = TempDir::new().unwrap();
    for case in manifest()["cases"].as_array().unwrap() {
        copy(files(case, "outputs").next().unwrap(), folder.path());
    }
    folder
}

fn edit(port: &TempDir, path: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(port.path().join(path)).unwrap();
    change(&mut bytes);
    fs::write(port.path().join(path), bytes).unwrap();
}

/// The exit status, and the lines of the cases that are not right.
fn check(kit: &Path, port: &TempDir, flags: &[&str]) -> (i32, Vec<String>) {
    let folders = ["--check", kit.to_str().unwrap(), "--against", port.path().to_str().unwrap()];
    let output = run("vectors", &[], &[&folders, flags].concat());
    let text = String::from_utf8(output.stdout).unwrap();
    let lines =
        text.lines().take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("ok"));
    let heads = lines.map(|line| {
        line.split(": ").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    });
    (output.status.code().unwrap(), heads.collect())
}

#[test]
fn a_port_may_differ_only_where_that_is_legal() {
    let port = port();
    edit(&port, "pyrowave/overflow/expected.yuv8", |bytes| bytes.fill(0));
    edit(&port, "present/solid/hard-values/target.f32", |other_nan| other_nan[4] ^= 1);
    let manifest = manifest();
    let mut cases = manifest["cases"].as_array().unwrap().iter();
    let pq = cases.find(|case| case["kernel"] == "present::pq_to_scrgb").unwrap();
    edit(&port, files(pq, "outputs").next().unwrap(), |one_ulp| one_ulp[16 * 500] ^= 1);
    fs::remove_dir_all(port.path().join("convert")).unwrap();
    let lines = ["optional pyrowave/overflow", "skipped convert::saturate_u32"];
    assert_eq!(check(&KIT, &port, &[]), (0, lines.map(String::from).into()));
}

#[test]
fn each_wrong_or_missing_case_is_named() {
    let port = port();
    copy("pyrowave/slack/expected.yuv16", port.path());
    edit(&port, "pyrowave/slack/expected.yuv16", |bytes| bytes[0] ^= 1);
    edit(&port, "idwt/level/smallest/output.f32", |bytes| bytes[0] ^= 1);
    edit(&port, "detile/address/mode-27-ps5/offsets.u32", |bytes| bytes.truncate(8));
    fs::remove_dir_all(port.path().join("pyrowave/border-left")).unwrap();
    let lines = [
        "FAIL pyrowave/slack",
        "MISSING pyrowave/border-left",
        "FAIL idwt/level/smallest",
        "FAIL detile/address/mode-27-ps5",
    ];
    assert_eq!(check(&KIT, &port, &[]), (1, lines.map(String::from).into()));
    assert_eq!(check(&KIT, &port, &["--tolerance", "1"]).1, lines[1..]);
    assert_eq!(check(&KIT, &TempDir::new().unwrap(), &[]), (1, Vec::new()));
}

#[test]
fn a_kit_of_the_first_release_still_opens() {
    let (kit, port) = (TempDir::new().unwrap(), port());
    let old = fs::read(common::data("kit/manifest.json")).unwrap();
    fs::write(kit.path().join("manifest.json"), &old).unwrap();
    for case in serde_json::from_slice::<Value>(&old).unwrap()["cases"].as_array().unwrap() {
        files(case, "inputs").chain(files(case, "outputs")).for_each(|path| copy(path, kit.path()));
    }
    edit(&port, "pyrowave/overflow/expected.yuv8", |bytes| bytes.fill(0));
    assert_eq!(check(kit.path(), &port, &[]), (0, vec!["optional pyrowave/overflow".into()]));
}

#[test]
fn bare_frames_deep_outputs_and_layouts_fit_their_cases() {
    for format in ["yuv10", "yuv16"] {
        let case = KIT.join("pyrowave/size-17x33");
        let paths = [case.join("frame-0.bin"), case.join(format!("expected.{format}"))];
        assert!(
            run("compare", &[&paths[0], &paths[1]], &["--backend", "reference"]).status.success()
        );
    }
    let manifest = manifest();
    let inputs = manifest["cases"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|case| case["inputs"].as_array().unwrap());
    let blocks: Vec<_> = inputs.filter(|input| input["layout"].is_array()).collect();
    for block in &blocks {
        let len = fs::metadata(KIT.join(block["file"].as_str().unwrap())).unwrap().len();
        assert_eq!(block["layout"].as_array().unwrap().last().unwrap()["offset"], len - 4);
    }
    for kernel in ["dequant/", "idwt/", "detile/", "mct/forward", "mct/inverse", "mct/deinterleave"]
    {
        assert!(blocks.iter().any(|block| block["file"].as_str().unwrap().starts_with(kernel)));
    }
}
