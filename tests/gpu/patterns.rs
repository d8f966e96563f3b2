//! `gpu check` describes a wrong kernel, and `--save` hands its stages to `compare`.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::{bitmirror, common, outcome};

const DEQUANT: &str = include_str!("../../gpu/shaders/dequant.metal");

#[test]
fn faults_of_dequantisation_get_their_kind_and_step() {
    let faults = [
        (
            "2u * magnitudes[i] + ((bits >> i) & 1u)",
            "magnitudes[i] | ((bits >> i) & 1u) << plane",
            "bit-planes: ",
            "reverse order",
        ),
        (
            "record[4], scale >> 4",
            "record[4], scale >> 5",
            "ratio: ",
            "Look at how the cell's scale",
        ),
        (
            "plane_bytes.before + plane",
            "plane_bytes.before + plane + cell / 4u",
            "plane-bytes: ",
            "Look at the header scan",
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    let shader = folder.path().join("dequant.metal");
    for (right, wrong, kind, words) in faults {
        assert!(DEQUANT.contains(right));
        fs::write(&shader, DEQUANT.replace(right, wrong)).unwrap();
        let (code, text) = outcome(bitmirror(&["check", "--device", "host", "--msl"]).arg(&shader));
        assert!(code == 1 && text.contains(kind) && text.contains(words), "{text}");
    }
}

#[test]
fn saved_stages_get_the_same_description_from_compare() {
    let folder = tempfile::tempdir().unwrap();
    let (shader, stages) = (folder.path().join("dequant.metal"), folder.path().join("stages"));
    let stream = common::data("pyrowave/small/checker-160x96-444.wave");
    fs::write(&shader, DEQUANT.replace("BIAS = 0.5f", "BIAS = 0.25f")).unwrap();
    let mut check = bitmirror(&["check", "--device", "host", "--msl"]);
    let (code, text) =
        outcome(check.arg(&shader).arg("--stream").arg(&stream).arg("--save").arg(&stages));
    assert!(code == 1 && text.contains("m + 0.25 steps"), "{text}");

    let mut compare = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    let output = compare.args(["compare", "--json"]).args([&stream, &stages]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["pattern"]["kind"], "offset", "{report}");
    assert_eq!(report["pattern"]["steps"][0], "reconstruction");
    let levels =
        report["stages"].as_array().unwrap().iter().filter(|stage| stage["part"] == "output");
    let differing: Vec<_> =
        levels.map(|level| level["on_own_inputs"]["differing"].as_u64()).collect();
    assert_eq!(differing, [Some(0); 15]);
}
