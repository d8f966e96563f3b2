//! The command on other projects' files, Matroska among them.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common;
use crate::streams::{Bytes, file, packets, wave};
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

fn element(id: u32, parts: &[&[u8]]) -> Bytes {
    let (id, body) = (id.to_be_bytes(), parts.concat());
    let id = &id[id.iter().take_while(|&&byte| byte == 0).count()..];
    [id, &(body.len() as u64 | 1 << 56).to_be_bytes(), &body].concat()
}

/// `edge/plain.pwv1` as the second track of a Matroska file, laid out as FFmpeg does it.
fn matroska(fourcc: &[u8; 4]) -> Bytes {
    let number = |id, value: u32| element(id, &[&value.to_be_bytes()]);
    let track = |index, kind, codec: &[u8], rest: &[u8]| {
        let ids = [number(0xd7, index), number(0x73c5, index), number(0x83, kind)].concat();
        element(0xae, &[&ids, &element(0x86, &[codec]), rest])
    };
    let mut pwv1_header = file("edge/plain.pwv1")[..24].to_vec();
    pwv1_header[12..20].fill(0);
    let private = element(0x63a2, &[&[0; 16], fourcc, &[0; 20], &pwv1_header]);
    let video = track(2, 1, b"V_MS/VFW/FOURCC", &[private, number(0x23e383, 16_683_333)].concat());
    let tracks = element(0x1654ae6b, &[&track(1, 2, b"A_PCM/INT/LIT", &[]), &video]);
    let names = [element(0x4d80, &[b"test"]), element(0x5741, &[b"test"])].concat();
    let cluster = |frame: &Bytes| {
        let sound = element(0xa3, &[&[0x81, 0, 0, 0x80], &[7; 64]]);
        element(
            0x1f43b675,
            &[&number(0xe7, 0), &sound, &element(0xa3, &[&[0x82, 0, 0, 0x80], frame])],
        )
    };
    let clusters: Bytes = packets("edge/plain.pwv1").iter().flat_map(cluster).collect();
    let versions = [number(0x4287, 4), number(0x4285, 2)].concat();
    let head = element(0x1a45dfa3, &[&element(0x4282, &[b"matroska"]), &versions]);
    [head, element(0x18538067, &[&element(0x1549a966, &[&names]), &tracks, &clusters])].concat()
}

#[test]
fn matroska_is_read_from_a_file_or_a_pipe() {
    let (input, expected) = (matroska(b"PWV1"), expected_hash("edge/plain.pwv1"));
    for name in ["IN", "-"] {
        let (code, out, said) = run(&input, &format!("decode {name} -o - --raw"));
        assert_eq!((code, said, common::sha256(&out)), (0, String::new(), expected.clone()));
    }
    let info: Value = serde_json::from_slice(&run(&input, "info IN --json").1).unwrap();
    let fields = ["container", "frames", "frame_rate", "bit_depth"].map(|field| &info[field]);
    assert_eq!(json!(fields), json!(["matroska", 3, [60000, 1001], 8]));
    assert_eq!(info["colour"]["range"], "limited");
}

#[test]
fn matroska_that_is_cut_short_or_of_another_codec_is_an_error() {
    let input = matroska(b"PWV1");
    let (code, out, said) = run(&input[..input.len() - 100], "decode IN -o - --raw");
    assert!(code == 1 && said.contains("frame 2") && said.contains("Matroska"), "{said}");
    assert_eq!(out.len(), 320 * 180 * 3);
    let inside_block_header = input.len() - packets("edge/plain.pwv1")[2].len() - 2;
    let (code, _, said) = run(&input[..inside_block_header], "decode IN -o - --raw");
    assert!(code == 1 && said.contains("unexpected end of file"), "{said}");
    let (code, _, said) = run(&matroska(b"FFV1"), "info IN");
    assert!(code == 1 && said.contains("no PyroWave track, only A_PCM/INT/LIT, FFV1"), "{said}");
}
