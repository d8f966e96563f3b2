//! `bitmirror decode`, `info` and `bench`, as their users see them.

mod outputs;

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common;
use crate::streams::{Bytes, file, numbered, packets, picture_of, pwv1, spoilt, windows};

const FRAME_BYTES: usize = 320 * 180 * 3 / 2;

struct Run {
    code: i32,
    out: Bytes,
    said: String,
    /// The working directory, where the input is the file `in` and also standard input.
    folder: TempDir,
}

fn command(input: &[u8], line: &str) -> (Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    command.current_dir(&folder).args(line.split(' '));
    command.stdin(fs::File::open(folder.path().join("in")).unwrap());
    (command, folder)
}

fn run(input: &[u8], line: &str) -> Run {
    let (command, folder) = command(input, line);
    finish(command, folder)
}

fn finish(mut command: Command, folder: TempDir) -> Run {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    Run { code: output.status.code().unwrap(), out: output.stdout, said, folder }
}

impl Run {
    /// Checks the exit code, and that standard error is one line with `text`, or empty for "".
    #[track_caller]
    fn ends(self, code: i32, text: &str) -> Self {
        assert_eq!(self.code, code, "{}", self.said);
        assert!(self.said.contains(text), "{}", self.said);
        assert!(code == 2 || self.said.lines().count() == text.len().min(1), "{}", self.said);
        self
    }

    fn read(&self, name: &str) -> Bytes {
        fs::read(self.folder.path().join(name)).unwrap()
    }

    fn pictures(&self) -> Vec<String> {
        self.out.chunks(FRAME_BYTES).map(common::sha256).collect()
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.out).unwrap()
    }
}

fn plain() -> Bytes {
    file("edge/plain.pwv1")
}

fn whole(number: usize) -> String {
    picture_of(&numbered(number))
}

#[test]
fn every_edge_file_has_its_outcome() {
    let rows = common::table(&common::data("pyrowave/expected.tsv"));
    for row in rows.iter().filter(|row| row["file"].starts_with("edge/")) {
        let run = run(&file(&row["file"]), "decode - -o - --raw");
        let run = match (row["outcome"].as_str(), row["frames"].as_str()) {
            ("ok", _) => run.ends(0, ""),
            ("warn", _) => run.ends(0, "block"),
            (_, "0") => run.ends(1, "error: standard input: "),
            (_, frames) => run.ends(1, &format!("frame {frames}, byte ")),
        };
        let hash = if run.out.is_empty() { "-".into() } else { common::sha256(&run.out) };
        assert_eq!(hash, row["yuv8"], "{}", row["file"]);
    }
}

#[test]
fn y4m_has_the_streams_rate_depth_range_and_siting() {
    for (name, flags, header) in [
        ("edge/plain.pwv1", "", "W320 H180 F60:1 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED"),
        (
            "edge/stills.pwv1",
            " --siting left --range full",
            "F25:1 Ip A1:1 C420mpeg2 XCOLORRANGE=FULL",
        ),
        ("edge/plain.pwv1", " --format yuv10", "C420p10"),
        ("small/rocket-200x130-444-16bit.wave", "", "W200 H130 F60:1 Ip A1:1 C444p16"),
    ] {
        let y4m = run(&file(name), &format!("decode in -o -{flags}")).ends(0, "").out;
        let raw = run(&file(name), &format!("decode in -o a.yuv{flags}")).read("a.yuv");
        let (line, body) = y4m.split_at(y4m.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        let line = str::from_utf8(line).unwrap();
        assert!(line.starts_with("YUV4MPEG2 ") && line.contains(header), "{line}");
        let frames = raw.chunks(raw.len() / packets(name).len());
        assert!(body == frames.flat_map(|frame| [b"FRAME\n", frame].concat()).collect::<Bytes>());
    }
    let empty = run(&pwv1(&[]), "decode in -o -").ends(0, "").out;
    assert!(empty.starts_with(b"YUV4MPEG2 W320 H180 ") && empty.ends_with(b"XCICP=1,1,1\n"));
}

#[test]
fn bad_usage_exits_with_2_and_says_what_to_do() {
    for (flags, hint) in [
        ("-o - --format nv12", "--raw"),
        ("-o - --raw --format scrgb", "--primaries bt2020 --transfer pq"),
        ("-o a.png --format yuv8", "rgba"),
        ("-o a.png --frames 2", "%04d"),
        ("-o - --backend portable --arith nvidia", "reference"),
        ("-o - --framing punktfunk", "punktfunk:WINDOW_BYTES"),
        ("-o - --framing punktfunk:0", "window"),
        ("-o - --threads 0", "--threads"),
    ] {
        assert!(run(&plain(), &format!("decode in {flags}")).ends(2, hint).out.is_empty());
    }
    run(&file("small/tiny-1x1-444.wave"), "decode in -o - --raw --format p010").ends(2, "4:2:0");
}

#[test]
fn scrgb_follows_the_colour_flags() {
    let line = "decode in -o - --raw --frames 1 --format scrgb --primaries bt2020 --transfer pq";
    let pixels = run(&plain(), line).ends(0, "").out;
    assert_eq!((pixels.len(), &pixels[6..8]), (320 * 180 * 8, &[0x00, 0x3c][..]));
}

#[test]
fn skip_and_frames_choose_frames() {
    let chosen = run(&plain(), "decode in -o - --raw --skip 1 --frames 1").ends(0, "");
    assert_eq!(chosen.pictures(), [whole(1)]);
    run(&plain(), "decode in -o - --skip 3").ends(1, "has 3 frames");
    let damaged = file("edge/planes-past-block.pwv1");
    assert_eq!(run(&damaged, "decode in -o - --raw --skip 2").ends(0, "").pictures(), [whole(2)]);
    run(&damaged, "decode in -o - --frames 1").ends(0, "");
}

#[test]
fn png_files_hold_the_rgba_pixels() {
    let pixels = |png: Bytes| {
        let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels
    };
    let rgba = run(&plain(), "decode in -o - --raw --format rgba").out;
    let frames: Vec<_> = rgba.chunks(320 * 180 * 4).collect();
    let numbered = run(&plain(), "decode in -o 5%-%04d.png --skip 1").ends(0, "");
    assert!(pixels(numbered.read("5%-0002.png")) == frames[2]);
    assert_eq!(fs::read_dir(&numbered.folder).unwrap().count(), 3);
    let first = run(&plain(), "decode in -o a.PNG").ends(0, "more frames");
    assert!(pixels(first.read("a.PNG")) == frames[0]);
    run(&plain(), "decode in -o a.png --frames 1").ends(0, "");
}

#[test]
fn only_y4m_stops_at_a_change_of_size() {
    let tiny = packets("small/tiny-1x1-444.wave").remove(0);
    let stream = pwv1(&[numbered(0).concat(), tiny, numbered(2).concat()]);
    assert_eq!(run(&stream, "decode in -o - --raw").ends(0, "").out.len(), 2 * FRAME_BYTES + 3);
    assert_eq!(run(&stream, "decode in -o %d.png").ends(0, "").read("1.png")[19], 1);
    let y4m = run(&stream, "decode in -o -").ends(1, "frame 1: the size changes");
    assert_eq!(common::sha256(y4m.out.last_chunk::<FRAME_BYTES>().unwrap()), whole(0));
}

#[test]
fn keep_going_decodes_what_is_sound() {
    let (mut damaged, mut sound) = (numbered(1), numbered(1));
    damaged[9] = spoilt(&sound.remove(9));
    let stream = pwv1(&[vec![0; 8], damaged.concat(), numbered(2).concat()]);
    let kept = run(&stream, "decode in -o - --raw --keep-going");
    assert_eq!((kept.code, kept.pictures()), (0, vec![picture_of(&sound), whole(2)]));
    assert!(kept.said.contains("frame 0, byte 28") && kept.said.contains("frame 1, byte"));
    assert_eq!(run(&pwv1(&[vec![0; 8]]), "decode in -o - --keep-going").code, 1);
}

#[test]
fn a_framed_frame_and_the_pixel_limit_have_flags() {
    let framed = windows(&numbered(0), 1408).concat();
    let line = "decode in -o - --raw --framing punktfunk:1408 --max-pixels";
    assert_eq!(run(&framed, &format!("{line} 57600")).ends(0, "").pictures(), [whole(0)]);
    run(&framed, &format!("{line} 57599")).ends(1, "--max-pixels");
    run(&framed, "decode in -o - --raw").ends(1, "--framing reads");
}

#[test]
fn the_input_is_never_overwritten() {
    for line in ["decode in -o ./in", "decode - -o in"] {
        assert!(run(&plain(), line).ends(2, "overwritten").read("in") == plain());
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (mut command, _folder) = command(&plain(), "decode in -o -");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_full_disk_is_an_error() {
    if !cfg!(target_os = "linux") {
        return common::skip("it needs /dev/full");
    }
    run(&plain(), "decode in -o /dev/full").ends(1, "cannot write /dev/full");
}

#[test]
fn info_describes_a_stream_and_its_damage() {
    let info = run(&plain(), "info in --json").ends(0, "").json();
    let fields = ["width", "height", "chroma", "frames", "frame_rate", "bit_rate", "faults"];
    let expected = json!([320, 180, "4:2:0", 3, [60, 1], (27000 - 24) * 8 * 20, []]);
    assert_eq!(json!(fields.map(|field| &info[field])), expected);
    assert_eq!(info["colour"]["range"], "limited");

    let json = |name| run(&file(name), "info - --json").ends(0, "").json();
    assert_eq!(json("edge/lost-blocks.wave")["blocks"]["missing"], 22);
    assert_eq!(json("edge/duplicates.wave")["blocks"]["repeated"], 176);
    assert_eq!(json("edge/late-packet.wave")["records_late"], 2);
    assert_eq!(json("edge/cut-short.pwv1")["faults"][0]["frame"], 2);
    assert_eq!(json("edge/stills.pwv1")["bit_rate"], Value::Null);

    let text = String::from_utf8(run(&file("edge/cut-short.pwv1"), "info in").out).unwrap();
    assert!(text.contains("320x180 4:2:0") && text.contains("frame 2, byte 26000"), "{text}");
    run(&file("edge/riff-audio.wave"), "info in").ends(1, "not a PyroWave stream");
}

#[test]
fn bench_reports_latencies_and_the_backend() {
    let line = "bench in --json --seconds 0.05 --threads 2 --backend portable";
    let report = run(&file("edge/shuffled.wave"), line).ends(0, "").json();
    assert_eq!((&report["backend"], &report["threads"]), (&json!("portable"), &json!(2)));
    let times = ["min_ms", "median_ms", "p99_ms"].map(|field| report[field].as_f64().unwrap());
    assert!(times[0] > 0.0 && times.is_sorted());
    run(&pwv1(&[]), "bench in").ends(1, "no frames");
}
