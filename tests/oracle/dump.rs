//! What `dump` writes beside the stages, and what it may overwrite.

use std::fs;
use std::path::Path;
use std::process::Output;
use std::time::{Duration, SystemTime};

use bitmirror::oracle::StreamFrame;
use bitmirror::pyrowave::{Options, Reader};
use bitmirror::{ErrorKind, Execution, PlaneMut, dequant};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::commands::{PAN, report, run, saved};
use crate::small;

const CHECKER: &str = "checker-160x96-444";

fn dump(stream: &str, folder: &TempDir, frame: &str) -> Output {
    run("dump", &[&small(stream)], &["-o", folder.path().to_str().unwrap(), "--frame", frame])
}

fn index(folder: &TempDir) -> Value {
    serde_json::from_slice(&fs::read(folder.path().join("stages.json")).unwrap()).unwrap()
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn assert_refused(output: &Output, name: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(name), "{said}");
}

#[test]
fn the_inputs_of_a_dispatch_give_its_stage() {
    let folder = TempDir::new().unwrap();
    assert!(dump(PAN, &folder, "2").status.success());
    let read = |name: &Value| fs::read(folder.path().join(name.as_str().unwrap())).unwrap();
    let index = index(&folder);
    let (payload, offsets) = (read(&index["payload"]["file"]), read(&index["offsets"]["file"]));
    let dispatches = index["dispatches"].as_array().unwrap();
    let stages = index["stages"].as_array().unwrap();
    assert!(dispatches.iter().map(|d| &d["writes"]).eq(stages.iter().map(|s| &s["file"])));

    let writing = |name: &str| dispatches.iter().find(|d| d["writes"] == name).unwrap();
    let band = writing("cb-level2-lh.npy");
    // Levels 4 and 3 have 12 and 9 blocks, and a band of level 2 has 2.
    let first_block = 12 + 9 + 4 * 2;
    assert_eq!(words(&read(&band["parameter_block"]["file"])), [40, 24, 2, first_block, 2, 0]);
    let mut samples = vec![0f32; 40 * 24];
    let output = PlaneMut::packed(&mut samples, 40, 24).unwrap();
    let own_offsets = &words(&offsets)[first_block as usize..][..2];
    dequant::band(own_offsets, &payload, output, Execution::default()).unwrap();
    let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    assert!(samples.iter().any(|&sample| sample != 0.0) && read(&band["writes"]).ends_with(&bytes));

    let level = writing("cb-level1-output.npy");
    let reads = ["level2-output", "level1-hl", "level1-lh", "level1-hh"];
    assert_eq!(level["reads"], json!(reads.map(|name| format!("cb-{name}.npy"))));
    assert_eq!((&level["dc_shift"], &level["threadgroups"]), (&json!(true), &json!([3, 5])));
    assert_eq!(level["parameters"]["band_height"], 48);
}

#[test]
fn a_frame_that_the_reader_has_passed_is_refused() {
    let mut reader = Reader::new(fs::File::open(small(PAN)).unwrap(), Options::default()).unwrap();
    assert_eq!(StreamFrame::read(&mut reader, 2).unwrap().number(), 2);
    assert_eq!(StreamFrame::read(&mut reader, 2).unwrap_err().kind(), ErrorKind::InvalidArgument);
    assert_eq!(StreamFrame::read(&mut reader, 3).unwrap().number(), 3);
}

#[test]
fn a_dump_replaces_an_earlier_one_whole() {
    let folder = TempDir::new().unwrap();
    let notes = saved(&folder, "notes.txt", b"mine");
    assert!(dump(CHECKER, &folder, "0").status.success());
    assert!(dump(PAN, &folder, "1").status.success());
    // Only 4:4:4 has chroma at level 0, and a stage left over from it would fail the folder.
    assert_eq!(report(PAN, folder.path(), &["--frame", "1"])["pass"], true);
    assert_eq!(fs::read(notes).unwrap(), b"mine");
}

#[test]
fn a_dump_overwrites_no_file_of_another() {
    for name in ["stages.json", "contact-sheet.png", "y-level0-hl.npy", "inputs"] {
        let folder = TempDir::new().unwrap();
        let path = saved(&folder, name, b"{}");
        assert_refused(&dump(CHECKER, &folder, "0"), name);
        assert_eq!(fs::read(path).unwrap(), b"{}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
    let folder = TempDir::new().unwrap();
    assert!(dump(PAN, &folder, "0").status.success());
    let from_port = saved(&folder, "y-level2-hh.npy", b"a port's array");
    assert_refused(&dump(PAN, &folder, "1"), "y-level2-hh.npy");
    assert_eq!(fs::read(from_port).unwrap(), b"a port's array");
    assert_eq!(index(&folder)["frame"], 0);
}

#[test]
fn a_dump_without_hashes_is_replaced_unless_a_file_is_newer_than_its_index() {
    let folder = TempDir::new().unwrap();
    let set_age = |path: &Path, seconds| {
        let time = SystemTime::now() - Duration::from_secs(seconds);
        fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    };
    let stage = saved(&folder, "y-level0-hl.npy", b"of an earlier release");
    let old_index = json!({
        "version": 1,
        "frame": 0,
        "arithmetic": {
            "name": "spec", "contraction": "off", "half_store": "nearest-even",
            "unorm_store": "nearest-even", "subnormals": "kept", "precision": "1",
        },
        "stages": [{ "file": "y-level0-hl.npy", "width": 80, "height": 64 }],
    });
    set_age(&saved(&folder, "stages.json", old_index.to_string().as_bytes()), 100);
    assert_refused(&dump(CHECKER, &folder, "0"), "y-level0-hl.npy");
    set_age(&stage, 200);
    assert!(dump(CHECKER, &folder, "0").status.success());
}
