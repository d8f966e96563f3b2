//! Decoding to the formats that FFmpeg writes, and from the containers that it remuxes.

use serde_json::json;

use crate::common;
use crate::patches::{self, BT2020, assert_row, assert_video};
use crate::scratch::{Scratch, greys};

fn data(scratch: &Scratch, folder: &str, name: &str) {
    scratch.write(name, std::fs::read(common::data(folder).join(name)).unwrap());
}

#[test]
fn each_format_has_the_right_colours_and_every_frame() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    patches::write_stream(&scratch, "in.pwv1", 3);
    for name in ["a.mp4", "a.mkv", "a.MOV", "a.webm"] {
        scratch.write(name, "old");
        assert_eq!(scratch.run(&format!("decode in.pwv1 -o {name}")), "");
        let tags = assert_video(&scratch, name, name);
        assert_eq!(
            json!([tags["nb_read_frames"], tags["r_frame_rate"]]),
            json!(["3", "10/1"]),
            "{name}"
        );
    }
    scratch.run("decode in.pwv1 -o %d.jpg");
    assert_video(&scratch, "2.jpg", "JPEG");
    scratch.run("decode in.pwv1 -o a.gif");
    assert_row(&scratch.ffmpeg("-i a.gif -f rawvideo -pix_fmt rgb24 -")[..384], 3, 3, "GIF");
    assert!(!scratch.names().iter().any(|name| name.contains("partial")));
}

#[test]
fn hdr_and_full_range_stay_what_they_are() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    scratch.write("in.yuv", patches::planes(BT2020, 10, 64));
    let hdr = "--matrix bt2020 --primaries bt2020 --transfer pq --range limited";
    scratch.run(&format!("encode in.yuv --size 128x64 --format yuv10 --chroma 444 {hdr} --frame-bytes 20000 -o hdr.pwv1"));
    scratch.write(
        "in.rgba",
        patches::PATCHES.map(|[r, g, b]| [r, g, b, 0].repeat(16)).concat().repeat(32),
    );
    scratch.run("encode in.rgba --size 128x32 --format rgba --frame-bytes 9000 -o full.pwv1");
    for name in ["a.mkv", "a.mov", "a.webm"] {
        scratch.run(&format!("decode hdr.pwv1 -o {name}"));
        let tags = assert_video(&scratch, name, name);
        assert!(
            tags["color_transfer"] == "smpte2084" && tags["pix_fmt"].to_string().contains("10"),
            "{tags}"
        );
        scratch.run(&format!("decode full.pwv1 -o {name}"));
        assert_eq!(assert_video(&scratch, name, name)["color_range"], "pc");
    }
}

#[test]
fn a_failure_of_ffmpeg_is_ours_and_leaves_the_old_file() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    patches::write_stream(&scratch, "in.pwv1", 3);
    scratch.fails("decode in.pwv1 -o nowhere/a.mp4", 1, "No such file or directory");
    let stream = scratch.read("in.pwv1");
    scratch.write("cut.pwv1", &stream[..stream.len() - 1]);
    scratch.write("keep.mp4", "precious");
    scratch.fails("decode cut.pwv1 -o keep.mp4", 1, "keep.partial.mp4");
    assert_eq!(scratch.read("keep.mp4"), b"precious");
    assert_eq!(scratch.probe("keep.partial.mp4")["nb_read_frames"], "2");
}

#[test]
fn outputs_with_a_rate_repeat_frames_across_gaps() {
    let scratch = Scratch::new();
    data(&scratch, "matroska", "gap.mkv");
    let line = "decode gap.mkv --downscale 8 -o";
    let picture_bytes = scratch.output(&format!("{line} - --raw --frames 1")).len();
    assert_eq!(scratch.output(&format!("{line} - --raw")).len(), 20 * picture_bytes);
    let y4m = scratch.output(&format!("{line} -"));
    assert!(String::from_utf8_lossy(&y4m[..40]).contains(" F30:1 "));
    let frames = y4m.len() / (picture_bytes + 6);
    assert!((150..=151).contains(&frames), "{frames}");
    if crate::scratch::is_installed("ffprobe") {
        scratch.run(&format!("{line} a.mp4"));
        assert_eq!(scratch.probe("a.mp4")["nb_read_frames"], frames.to_string());
    }
}

#[test]
fn nut_and_avi_open_as_matroska_does() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    data(&scratch, "files", "hdr.nut");
    scratch.ffmpeg("-i hdr.nut -c copy hdr.mkv");
    scratch.ffmpeg("-i hdr.nut -c copy hdr.avi");
    let pictures =
        |input: &str| scratch.output(&format!("decode --raw --downscale 8 -o - {input}"));
    let expected = pictures("hdr.mkv");
    for input in ["hdr.nut", "- <hdr.nut", "hdr.avi"] {
        assert!(pictures(input) == expected, "{input}");
    }
    let info = scratch.info("hdr.nut");
    let found =
        json!([info["frames"], info["bit_depth"], info["frame_rate"], info["colour"]["transfer"]]);
    assert_eq!(found, json!([12, 10, [60000, 1001], "pq"]));
}

#[test]
fn one_frame_of_a_fast_stream_makes_a_gif() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    scratch.write("in.y4m", greys("F120:1", &[100]));
    scratch.run("encode in.y4m -o in.pwv1");
    scratch.run("decode in.pwv1 -o out.gif");
    assert_eq!(scratch.probe("out.gif")["nb_read_frames"], "1");
}

#[test]
fn an_ordinary_avi_is_refused_with_its_codecs() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    scratch.ffmpeg("-f lavfi -i testsrc=32x32:d=0.2 -c:v mjpeg in.avi");
    for input in ["in.avi", "- <in.avi"] {
        let cause = "an AVI container: it has no PyroWave track, only mjpeg";
        scratch.fails(&format!("decode -o out.y4m {input}"), 1, cause);
    }
}
