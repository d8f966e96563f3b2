//! The command on other projects' files, Matroska among them.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common;
use crate::streams::{Bytes, file, wave};
use crate::traffic::{TEXT, frames_of, with_counter};

/// The exit code, the output and the messages. `IN` is a file of `input`, and `-` a pipe of it.
fn run(input: &[u8], line: &str) -> (i32, Bytes, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("IN"), input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    command.current_dir(&folder).args(line.split(' '));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut pipe, input) = (child.stdin.take().unwrap(), input.to_vec());
    // A command that reads the file closes the pipe unread.
    let feeder = std::thread::spawn(move || drop(pipe.write_all(&input)));
    let output = child.wait_with_output().unwrap();
    feeder.join().unwrap();
    (output.status.code().unwrap(), output.stdout, String::from_utf8(output.stderr).unwrap())
}

fn expected_hash(name: &str) -> String {
    let rows = common::table(&common::data("pyrowave/expected.tsv"));
    rows.iter().find(|row| row["file"] == name).unwrap()["yuv8"].clone()
}

#[test]
fn framings_are_read_or_named() {
    for (name, flags) in [
        ("planck-split-records", ""),
        ("planck-chunks-1200", " --framing planck:1200"),
        ("artemis-pyrw", ""),
        ("artemis-pyrw", " --framing artemis"),
    ] {
        let line = format!("decode IN -o - --raw{flags}");
        let (code, out, said) = run(&file(&format!("field/{name}.bin")), &line);
        assert_eq!((code, common::sha256(&out), said), (0, expected_hash(TEXT), String::new()));
    }
    for (name, hint) in [
        ("planck-chunks-1200", "--framing planck"),
        ("moonlight-lost-payload", "--framing moonlight"),
    ] {
        let (code, _, said) = run(&file(&format!("field/{name}.bin")), "decode IN -o -");
        assert!(code == 1 && said.contains(hint), "{said}");
    }
}

#[test]
fn whatever_is_dropped_is_warned_of() {
    for (name, frames, warning) in [
        ("silent-drop", 3, ""),
        ("flip-counter", 5, "in 1 of 5 frames"),
        ("asm-stale-block", 4, "3 stray records dropped"),
        ("asm-out-of-order", 2, "2 frames dropped"),
    ] {
        let input = file(&format!("field/{name}.wave"));
        let (code, out, said) = run(&input, "decode IN -o - --raw");
        assert_eq!((code, out.len() / (320 * 180 * 3 / 2)), (0, frames));
        assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{name}: {said}");
        let info = String::from_utf8(run(&input, "info IN").1).unwrap();
        assert_eq!(info.contains("damage     none"), warning.is_empty(), "{info}");
    }
}

#[test]
fn conceal_mends_a_still_picture() {
    let text = frames_of(TEXT).remove(0);
    let mut second = with_counter(&text, 2);
    second.drain(1..9);
    let input = wave(&[text.concat(), second.concat()]);
    for (flag, is_mended) in [("", false), (" --conceal", true)] {
        let (_, out, said) = run(&input, &format!("decode IN -o - --raw --skip 1{flag}"));
        assert_eq!(common::sha256(&out) == expected_hash(TEXT), is_mended);
        assert!(said.contains("8 of 132 blocks missing"), "{said}");
        assert_eq!(said.contains("8 blocks taken from the frame before"), is_mended);
    }
}

fn matroska(name: &str) -> Bytes {
    std::fs::read(common::data("matroska").join(name)).unwrap()
}

#[test]
fn matroska_files_give_their_frames_rate_and_length() {
    for row in common::table(&common::data("matroska/expected.tsv")) {
        let (name, input) = (&row["file"][..], matroska(&row["file"]));
        let info: Value = serde_json::from_slice(&run(&input, "info IN --json").1).unwrap();
        let rate = format!("{}/{}", info["frame_rate"][0], info["frame_rate"][1]);
        let seconds = format!("{:.3}", info["seconds"].as_f64().unwrap());
        assert_eq!((&info["container"], &rate), (&json!("matroska"), &row["rate"]), "{name}");
        assert_eq!(seconds, row["seconds"], "{name}");

        let (code, out, said) = run(&input, "decode - -o - --raw --format yuv8");
        match name {
            "cut.mkv" => assert!(code == 1 && said.contains("frame 4, byte 40000"), "{said}"),
            "damaged-cluster.mkv" => assert!(code == 1 && said.contains("byte 9049"), "{said}"),
            _ => assert_eq!((code, &said[..], &info["damaged_frames"]), (0, "", &json!(0))),
        }
        assert_eq!(common::sha256(&out) == row["yuv8"], name != "damaged-cluster.mkv", "{name}");
    }
}

#[test]
fn keep_going_gets_past_damage_in_matroska_and_counts_what_it_skips() {
    let rows = common::table(&common::data("matroska/expected.tsv"));
    let row = rows.iter().find(|row| row["file"] == "damaged-cluster.mkv").unwrap();
    let (code, out, said) = run(&matroska(&row["file"]), "decode IN -o - --raw --keep-going");
    assert_eq!((code, &common::sha256(&out)), (0, &row["yuv8"]));
    assert!(said.contains("byte 9049") && said.contains("bytes skipped after damage"), "{said}");
}

#[test]
fn info_counts_through_joined_matroska_files() {
    let info = run(&matroska("piped.mkv").repeat(2), "info -").1;
    let info = String::from_utf8(info).unwrap();
    assert!(info.contains("24 (0.400 s)") && info.contains("damage     none"), "{info}");
}
