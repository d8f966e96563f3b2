//! `compare`, `dump` and `vectors`, as a user runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{common, small};

pub const PAN: &str = "coffee-pan-320x180-420-12f";
const PAN_FRAME: usize = 320 * 180 * 3 / 2;
pub const TEXT: &str = "text-322x202-420";

pub fn run(command: &str, paths: &[&Path], flags: &[&str]) -> Output {
    let mut binary = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    binary.arg(command).args(paths).args(flags).output().unwrap()
}

pub fn decoded(name: &str, format: &str) -> Vec<u8> {
    run("decode", &[&small(name)], &["-o", "-", "--raw", "--format", format]).stdout
}

pub fn saved(folder: &TempDir, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

/// The JSON report, whose verdict is checked against the exit status.
pub fn report(name: &str, candidate: &Path, flags: &[&str]) -> Value {
    let output = run("compare", &[&small(name), candidate], &[flags, &["--json"]].concat());
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["version"], 1);
    assert_eq!(output.status.code(), Some(i32::from(report["pass"] == false)));
    report
}

pub fn compare(name: &str, candidate: &[u8], flags: &[&str]) -> Value {
    let folder = TempDir::new().unwrap();
    report(name, &saved(&folder, "candidate", candidate), flags)
}

#[test]
fn differences_are_counted_and_placed() {
    let mut frames = decoded(PAN, "yuv8");
    assert_eq!(compare(PAN, &frames, &[])["pass"], true);
    let cb = 7 * PAN_FRAME + 320 * 180;
    frames[cb + 5 * 160 + 9] -= 3;
    frames[cb + 6 * 160] += 1;
    let report = compare(PAN, &frames, &["--tolerance", "2"]);
    assert_eq!(report["first_difference"], json!({ "frame": 7, "plane": "Cb", "x": 9, "y": 5 }));
    let (plane, samples) = (&report["planes"][1], f64::from(12 * 160 * 90));
    assert_eq!((&plane["differing"], &plane["largest"]), (&json!(2), &json!(3.0)));
    assert!((plane["mean"].as_f64().unwrap() + 2.0 / samples).abs() < 1e-12);
    let psnr = 10.0 * (255.0 * 255.0 * samples / 10.0).log10();
    assert!((plane["psnr"].as_f64().unwrap() - psnr).abs() < 1e-9);
    assert_eq!(report["pass"], false);
    assert_eq!(compare(PAN, &frames, &["--tolerance", "3"])["pass"], true);
}

#[test]
fn floats_are_measured_in_f16_steps() {
    let mut bytes = decoded(TEXT, "yuvf32");
    let value = f32::from_le_bytes(*bytes.first_chunk().unwrap());
    let moved = bitmirror::f16::from_bits(bitmirror::f16::from_f32(value - 0.5).to_bits() + 3);
    bytes[..4].copy_from_slice(&(moved.to_f32() + 0.5).to_le_bytes());
    let report = compare(TEXT, &bytes, &["--format", "yuvf32", "--tolerance", "3"]);
    assert_eq!((&report["total"]["f16_steps"], &report["pass"]), (&json!(3), &json!(true)));
    bytes[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert_eq!(compare(TEXT, &bytes, &["--format", "yuvf32", "--tolerance", "99"])["pass"], false);
}

#[test]
fn the_worst_frame_is_explained() {
    let mut frames = decoded(PAN, "yuv8");
    frames[3] ^= 1;
    frames[9 * PAN_FRAME + 320 * 180..10 * PAN_FRAME].rotate_left(160 * 90);
    let explanation = &compare(PAN, &frames, &["--explain"])["explanation"];
    assert_eq!(explanation["frame"], 9);
    assert_eq!(explanation["cause"]["kind"], "swapped-chroma");
}

#[test]
fn y4m_reads_the_same_however_it_is_written() {
    for (format, tags) in [
        ("yuv8", "W322 H202 F30:1"),
        ("yuv8", "C420mpeg2 XYSCSS=420MPEG2 Ip H202 A0:0 W322 XCOLORRANGE=FULL"),
        ("yuv10", "H202 W322 C420p10 XYSCSS=420P10"),
        ("yuv16", "W322 H202 C420p16"),
    ] {
        let header = format!("YUV4MPEG2 {tags}\nFRAME Ip Xkey=value\n");
        let report = compare(TEXT, &[header.as_bytes(), &decoded(TEXT, format)].concat(), &[]);
        assert_eq!((&report["pass"], &report["format"]), (&json!(true), &json!(format)));
    }
    for format in ["nv12", "p010"] {
        assert_eq!(compare(TEXT, &decoded(TEXT, format), &["--format", format])["pass"], true);
    }
}

#[test]
fn a_wrong_size_or_frame_count_is_named() {
    let frames = decoded(PAN, "yuv8");
    let cases: [(&[u8], &str, &str); 6] = [
        (&frames[..5 * PAN_FRAME], "frame-count", "has 5 frames, but the stream has 12"),
        (&[&frames[..], &frames[..PAN_FRAME]].concat(), "frame-count", "has 13 frames"),
        (&frames[..PAN_FRAME + 7], "frame-count", "1 frame and 7 bytes"),
        (&frames[..1000], "size", "1036800 bytes, but the candidate has 1000"),
        (&decoded(PAN, "yuv16"), "size", "--format yuv10 or yuv16"),
        (b"YUV4MPEG2 W320 H192\n", "size", "the candidate is 320x192 4:2:0"),
    ];
    for (candidate, kind, words) in cases {
        let report = compare(PAN, candidate, &[]);
        assert_eq!((&report["pass"], &report["mismatch"]["kind"]), (&json!(false), &json!(kind)));
        assert!(report["mismatch"]["message"].as_str().unwrap().contains(words), "{report}");
    }
}

#[cfg(unix)]
#[test]
fn the_page_is_self_contained_and_file_names_stay_text() {
    let folder = TempDir::new().unwrap();
    let noise = fs::read(common::data("pyrowave/lavapipe/text-322x202-420.yuv8")).unwrap();
    let (candidate, page) =
        (saved(&folder, "<script>&.yuv8", &noise), folder.path().join("p.html"));
    report(TEXT, &candidate, &["--report", page.to_str().unwrap()]);
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("&lt;script&gt;&amp;.yuv8") && !page.contains("<script"));
    assert!(page.contains("simdgroups of 8 lanes"));
    assert_eq!([page.matches("src=").count(), page.matches("src=\"data:").count()], [5, 5]);
}

#[test]
fn a_folder_names_its_first_wrong_stage_and_block() {
    let folder = TempDir::new().unwrap();
    let flags = ["-o", folder.path().to_str().unwrap(), "--frame", "3"];
    assert!(run("dump", &[&small(PAN)], &flags).status.success());
    assert!(fs::read(folder.path().join("contact-sheet.png")).unwrap().starts_with(b"\x89PNG"));
    let check = || report(PAN, folder.path(), &["--frame", "3"]);
    assert_eq!(check()["stages"].as_array().unwrap().len(), 16 + 5 + 2 * (13 + 4));
    assert_eq!(check()["pass"], true);

    // Both are 160x96, and the band comes first.
    for name in ["y-level1-output.npy", "y-level0-lh.npy"] {
        let mut bytes = fs::read(folder.path().join(name)).unwrap();
        let at = bytes.len() - 4 * 160 * 96 + 4 * (40 * 160 + 70);
        bytes[at..at + 4].copy_from_slice(&9f32.to_le_bytes());
        saved(&folder, name, &bytes);
    }
    fs::remove_file(folder.path().join("cb-level4-ll.npy")).unwrap();
    let report = check();
    let first = &report["first_difference"];
    assert_eq!((&first["stage"], &first["found"]), (&json!("y-level0-lh"), &json!(9.0)));
    // Levels 4 to 1 have 12, 9, 18 and 54 blocks, and a band of level 0 has 5 by 3.
    assert_eq!(first["block"], json!({ "column": 2, "row": 1, "index": 93 + 15 + 7 }));
    assert_eq!(report["absent"], json!(["cb-level4-ll"]));
}
