//! The files that people really give to `compare`.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::commands::{PAN, TEXT, compare, decoded, report, run, saved};
use crate::small;

const CHECKER: &str = "checker-160x96-444";

fn message(report: &Value) -> &str {
    report["mismatch"]["message"].as_str().unwrap()
}

/// 8-bit frames whose planes of `sizes` are each padded to a room of bytes by rows.
fn padded(mut frames: &[u8], sizes: [[usize; 2]; 2], rooms: [[usize; 2]; 2]) -> Vec<u8> {
    let mut padded = Vec::new();
    while !frames.is_empty() {
        for ([width, height], [stride, rows]) in [0, 1, 1].map(|i| (sizes[i], rooms[i])) {
            for row in frames.split_off(..width * height).unwrap().chunks(width) {
                padded.extend(row.iter().chain(&vec![0xcd; stride - width]));
            }
            padded.resize(padded.len() + stride * (rows - height), 0xcd);
        }
    }
    padded
}

fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\0\x76\0", format!("{header:<117}\n").as_bytes(), data].concat()
}

#[test]
fn padded_rows_are_named_and_then_read() {
    for (name, sizes, rooms, found, short) in [
        (TEXT, [[322, 202], [161, 101]], [[512, 202], [256, 101]], "512,256", "512"),
        (TEXT, [[322, 202], [161, 101]], [[352, 224], [176, 112]], "352x224,176x112", "352x224"),
        (PAN, [[320, 180], [160, 90]], [[384, 180], [384, 90]], "384,384", "384"),
        (CHECKER, [[160, 96]; 2], [[320, 96]; 2], "320,320", "320"),
    ] {
        let candidate = padded(&decoded(name, "yuv8"), sizes, rooms);
        let report = compare(name, &candidate, &["--explain"]);
        assert_eq!(report["explanation"]["cause"], json!({ "kind": "stride" }), "{report}");
        assert!(message(&report).ends_with(&format!("--stride {found}")), "{report}");
        for stride in [found, short] {
            assert_eq!(compare(name, &candidate, &["--stride", stride])["pass"], true, "{stride}");
        }
    }
    let narrow = run("compare", &[&small(TEXT), &small(TEXT)], &["--stride", "300"]);
    assert_eq!(narrow.status.code(), Some(2));
}

#[test]
fn nv12_under_another_name_gets_a_hint() {
    let explanation = &compare(TEXT, &decoded(TEXT, "nv12"), &["--explain"])["explanation"];
    assert_eq!(explanation["cause"]["kind"], "interleaving");
    assert!(explanation["summary"].as_str().unwrap().contains("--format nv12"));
}

#[test]
fn other_kinds_of_file_are_named() {
    let folder = TempDir::new().unwrap();
    let png = folder.path().join("picture.png");
    assert!(run("decode", &[&small(TEXT)], &["-o", png.to_str().unwrap()]).status.success());
    let jpeg = saved(&folder, "a.yuv", b"\xff\xd8\xff\xe0\0\x10JFIF\0");
    let matroska = saved(&folder, "a.y4m", &[b"\x1a\x45\xdf\xa3", &[7; 200_000][..]].concat());
    for (path, words) in
        [(png, "PNG"), (jpeg, "JPEG"), (matroska, "Matroska"), (small(TEXT), ".wave")]
    {
        let report = report(TEXT, &path, &[]);
        assert_eq!(report["mismatch"]["kind"], "format");
        assert!(message(&report).contains(words), "{report}");
    }
}

#[test]
fn arrays_are_read_whatever_their_type_and_order() {
    let (bytes, plane) = (decoded(CHECKER, "yuv8"), 160 * 96);
    let pixels: Vec<u8> = (0..bytes.len()).map(|i| bytes[i % 3 * plane + i / 3]).collect();
    let columns = (0..bytes.len()).map(|i| bytes[i % 3 * plane + i / 3 % 96 * 160 + i / 3 / 96]);
    let wide: Vec<u8> = bytes.iter().flat_map(|&code| i64::from(code).to_be_bytes()).collect();
    for (array, format) in [
        (npy("|u1", false, "(46080,)", &bytes), "yuv8"),
        (npy("|u1", false, "(96, 160, 3)", &pixels), "yuv8"),
        (npy("|u1", true, "(3, 96, 160)", &columns.collect::<Vec<_>>()), "yuv8"),
        (npy(">i8", false, "(288, 160)", &wide), "yuv8"),
        (npy("<u2", false, "(3, 96, 160)", &decoded(CHECKER, "yuv16")), "yuv16"),
        (npy("<f4", false, "(1, 3, 96, 160)", &decoded(CHECKER, "yuvf32")), "yuvf32"),
    ] {
        let report = compare(CHECKER, &array, &[]);
        assert_eq!((&report["pass"], &report["format"]), (&json!(true), &json!(format)));
    }
    let luma = compare(CHECKER, &npy("|u1", false, "(96, 160)", &bytes[..plane]), &[]);
    assert!(message(&luma).contains(".npy array of shape [96, 160]"), "{luma}");
}

#[test]
fn no_frames_are_no_pass() {
    let folder = TempDir::new().unwrap();
    let stream = saved(&folder, "empty.wave", &fs::read(small(TEXT)).unwrap()[..40]);
    let output = run("compare", &[&stream, &saved(&folder, "empty.yuv8", b"")], &[]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("no frames"));
}

#[test]
fn a_closed_pipe_does_not_turn_a_report_into_a_pass() {
    let folder = TempDir::new().unwrap();
    let mut picture = decoded(CHECKER, "yuv8");
    picture[9] ^= 64;
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    command.arg("compare").arg(small(CHECKER)).arg(saved(&folder, "wrong.yuv8", &picture));
    let status = command.args(["--report", "-"]).stdout(Stdio::from(writer)).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn the_page_magnifies_the_first_and_the_worst_difference() {
    let folder = TempDir::new().unwrap();
    let mut picture = decoded(CHECKER, "yuv8");
    picture[3 * 160 + 9] ^= 1;
    picture[160 * 96 + 90 * 160 + 100] ^= 64;
    let paths = [&*small(CHECKER), &saved(&folder, "wrong.yuv8", &picture)];
    let page = String::from_utf8(run("compare", &paths, &["--report", "-"]).stdout).unwrap();
    assert!(page.contains("first difference, magnified</h2>\n<p>Y at x 9, y 3 is"));
    assert!(page.contains("worst difference, magnified</h2>\n<p>Cb at x 100, y 90 is"));
    assert_eq!(page.matches("viewBox=\"76 48 48 48\"").count(), 3);
}

#[test]
fn a_stage_of_an_unknown_name_fails_the_folder() {
    let folder = TempDir::new().unwrap();
    assert!(
        run("dump", &[&small(CHECKER)], &["-o", folder.path().to_str().unwrap()]).status.success()
    );
    saved(&folder, "._y-level0-hl.npy", b"Finder's");
    assert_eq!(report(CHECKER, folder.path(), &[])["pass"], true);
    let [known, unknown] =
        ["y-level0-hl.npy", "y_level0_hl.npy"].map(|name| folder.path().join(name));
    fs::rename(known, unknown).unwrap();
    let report = report(CHECKER, folder.path(), &[]);
    assert_eq!((&report["pass"], &report["unknown"]), (&json!(false), &json!(["y_level0_hl.npy"])));
}

#[test]
fn a_frame_that_is_too_large_to_explain_is_refused_before_anything_is_written() {
    let folder = TempDir::new().unwrap();
    // A bare frame of 8192x8192 in 4:4:4, without blocks.
    let stream = saved(&folder, "huge.bin", &[0xff, 0xdf, 0xff, 0x87, 0, 0, 0, 4]);
    let page = saved(&folder, "page.html", b"kept");
    let output = run("compare", &[&stream, &small(TEXT)], &["--report", page.to_str().unwrap()]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("too large to explain"));
    assert_eq!(fs::read(page).unwrap(), b"kept");
}

#[test]
fn every_arithmetic_and_precision_compares_with_its_own_pictures() {
    let choices: [&[&str]; 3] = [
        &["--arith", "fixed"],
        &["--precision", "0"],
        &["--arith", "apple", "--precision", "metal"],
    ];
    for flags in choices {
        let picture =
            run("decode", &[&small(CHECKER)], &[flags, &["-o", "-", "--raw"]].concat()).stdout;
        assert_eq!(compare(CHECKER, &picture, &[flags, &["--explain"]].concat())["pass"], true);
    }
    let both = ["--arith", "fixed", "--precision", "1"];
    assert_eq!(run("compare", &[&small(TEXT), &small(TEXT)], &both).status.code(), Some(2));
}

#[test]
fn a_stage_is_read_whatever_its_type_and_order() {
    let (dump, port, name) = (TempDir::new().unwrap(), TempDir::new().unwrap(), "y-level0-hl.npy");
    let flags = ["-o", dump.path().to_str().unwrap()];
    assert!(run("dump", &[&small(CHECKER)], &flags).status.success());
    let bytes = fs::read(dump.path().join(name)).unwrap();
    let rows = bytes[bytes.len() - 4 * 80 * 64..].as_chunks().0;
    let at = |i: usize| f32::from_le_bytes(rows[i]);
    let halves = (0..rows.len()).flat_map(|i| bitmirror::f16::from_f32(at(i)).to_le_bytes());
    let columns = (0..rows.len()).flat_map(|i| f64::from(at(i % 64 * 80 + i / 64)).to_be_bytes());
    for array in [
        npy("<f2", false, "(64, 80, 1)", &halves.collect::<Vec<_>>()),
        npy(">f8", true, "(64, 80)", &columns.collect::<Vec<_>>()),
    ] {
        saved(&port, name, &array);
        assert_eq!(report(CHECKER, port.path(), &[])["pass"], true);
    }
}

#[test]
fn a_header_that_would_exhaust_time_or_memory_is_refused() {
    let folder = TempDir::new().unwrap();
    for (array, complaint) in [
        (npy("<f4", false, &"[".repeat(50), &[]), "no plain array"),
        (npy("<f4", false, "(4294967296, 4294967296)", &[]), "too large"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff{".into(), "over 10000 bytes"),
    ] {
        for candidate in [&saved(&folder, "y-level0-hl.npy", &array), folder.path()] {
            let output = run("compare", &[&small(CHECKER), candidate], &[]);
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(1) && said.contains(complaint), "{said}");
        }
    }
}
