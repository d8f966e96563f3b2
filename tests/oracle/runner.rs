//! `vectors --check`, as a port's author runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bitmirror::oracle::Part;
use serde_json::Value;
use tempfile::TempDir;

use crate::commands::run;
use crate::port::{Port, SOUND};
use crate::{common, for_each_frame};

static KIT: LazyLock<PathBuf> = LazyLock::new(|| {
    let kit = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kit");
    if kit.exists() {
        fs::remove_dir_all(&kit).unwrap();
    }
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

/// The exit status, and the paragraphs of the report.
fn report(kit: &Path, port: &TempDir, flags: &[&str]) -> (i32, Vec<String>) {
    let folders = ["--check", kit.to_str().unwrap(), "--against", port.path().to_str().unwrap()];
    let output = run("vectors", &[], &[&folders, flags].concat());
    let text = String::from_utf8(output.stdout).unwrap();
    (output.status.code().unwrap(), text.split("\n\n").map(String::from).collect())
}

/// The exit status, and the lines of the cases that are not right.
fn check(kit: &Path, port: &TempDir, flags: &[&str]) -> (i32, Vec<String>) {
    let (status, paragraphs) = report(kit, port, flags);
    let lines = paragraphs.iter().rev().nth(1).into_iter().flat_map(|cases| cases.lines());
    let lines = lines.filter(|line| !line.starts_with("ok"));
    let heads = lines.map(|line| {
        line.split(": ").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    });
    (status, heads.collect())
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

/// The manifest has the hash of every other file. Ports keep copies of the kit, so this hash may
/// change only when cases or files are added, and never from one processor to another.
#[test]
fn the_kit_is_the_same_everywhere() {
    let (manifest, read) = (manifest(), |name: &str| fs::read(KIT.join(name)).unwrap());
    let cases = manifest["cases"].as_array().unwrap();
    let lists = cases.iter().flat_map(|case| [&case["inputs"], &case["outputs"]]);
    for file in lists.chain([&manifest["documents"]]).flat_map(|list| list.as_array().unwrap()) {
        assert_eq!(file["sha256"], common::sha256(&read(file["file"].as_str().unwrap())));
    }
    assert!(cases.iter().all(|case| case["proves"].as_str().unwrap().ends_with('.')));
    assert_eq!(
        common::sha256(&read("manifest.json")),
        "b6d298c6ecb5be7801bd3f4c99a3ca4da5abe3cb29a0051d341a68721d2b1fe4"
    );
}

#[test]
fn a_kit_replaces_only_what_a_kit_wrote() {
    let folder = TempDir::new().unwrap();
    let write = || run("vectors", &[], &["-o", folder.path().to_str().unwrap()]);
    let own = ["README.md", "LICENSE-MIT", "manifest.json"].map(|name| folder.path().join(name));
    own.iter().for_each(|path| fs::write(path, r#"{"version": 1}"#).unwrap());
    let refused = write();
    let said = String::from_utf8_lossy(&refused.stderr);
    assert_eq!(refused.status.code(), Some(2));
    assert!(said.contains("README.md, LICENSE-MIT, manifest.json"), "{said}");
    assert!(own.iter().all(|path| fs::read(path).unwrap() == br#"{"version": 1}"#));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), own.len());

    // The same files, as an earlier kit would have left them.
    let mut earlier = manifest();
    for document in earlier["documents"].as_array_mut().unwrap() {
        document["sha256"] = common::sha256(br#"{"version": 1}"#).into();
    }
    fs::write(&own[2], earlier.to_string()).unwrap();
    assert!(write().status.success());
    assert_eq!(fs::read(&own[0]).unwrap(), fs::read(KIT.join("README.md")).unwrap());
}

/// What `--check` leads with, for a port that is wrong in this way.
fn lead(port: Port) -> String {
    let folder = TempDir::new().unwrap();
    let manifest = manifest();
    for case in manifest["cases"].as_array().unwrap().iter().filter(|c| c["kernel"] == "pyrowave") {
        let [stream, output] = ["inputs", "outputs"].map(|key| files(case, key).next().unwrap());
        let mut pictures = Vec::new();
        for_each_frame(&KIT.join(stream), |frame| pictures.extend(port.yuv8(&port.planes(frame))));
        copy(output, folder.path());
        edit(&folder, output, |bytes| *bytes = pictures);
    }
    report(&KIT, &folder, &[]).1.remove(0)
}

#[test]
fn the_report_leads_with_the_simplest_failures_and_what_they_share() {
    let halved = lead(Port { gain: |band| if band.part == Part::Hl { 0.5 } else { 1.0 }, ..SOUND });
    assert!(halved.lines().nth(1).unwrap().starts_with("  pyrowave/single-hl:"), "{halved}");
    assert!(halved.contains("+0.19 at x 8, y 8 of y-level0-hl"), "{halved}");
    assert!(
        halved.contains("Every sparse stream with a coefficient in an HL band is wrong"),
        "{halved}"
    );
    assert!(halved.ends_with("Every case without that is right."), "{halved}");

    let no_cr = lead(Port { gain: |band| f32::from(band.plane != 2), ..SOUND });
    assert!(no_cr.contains("only in Cr") && no_cr.contains("no trace of it"), "{no_cr}");
}
