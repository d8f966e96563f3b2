//! `bitmirror encode`, and `bench --encode`.

use std::fs::{self, File};
use std::process::{Command, Output};

use bitmirror::pyrowave::{
    Chroma, Container, FrameHeader, PixelFormat, Range, Reader, Shape, Siting, SourcePicture,
    StreamInfo, Transfer,
};

use crate::pictures::{Pattern, decode, draw, encode, one_thread, psnr};

/// Runs the command in a new folder, with `input` as the file `in` and as standard input.
fn run(args: &str, input: &[u8]) -> (Output, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    command.args(args.split(' ')).current_dir(&folder);
    (command.stdin(File::open(folder.path().join("in")).unwrap()).output().unwrap(), folder)
}

fn frames_of(file: &[u8]) -> (StreamInfo, Vec<Vec<u8>>) {
    let (mut reader, mut frames) = (Reader::new(file, one_thread()).unwrap(), Vec::new());
    while let Some(frame) = reader.next_frame().unwrap() {
        let blocks = frame.blocks().flatten().copied();
        frames.push(frame.header().to_bytes().into_iter().chain(blocks).collect());
    }
    (reader.info(), frames)
}

#[track_caller]
fn encoded(flags: &str, input: &[u8]) -> (StreamInfo, Vec<Vec<u8>>) {
    let (output, _) = run(format!("encode - -o - {flags}").trim_end(), input);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    frames_of(&output.stdout)
}

#[track_caller]
fn assert_refused(flags: &str, input: &[u8], code: i32, cause: &str) {
    let (output, folder) = run(format!("encode in -o out {flags}").trim_end(), input);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && message.contains(cause), "{flags}: {message}");
    assert!(!folder.path().join("out").exists());
}

fn shape() -> Shape {
    Shape::new(200, 120, Chroma::Yuv420).unwrap()
}

fn y4m(tags: &str, pixels: &[u8], frames: usize) -> Vec<u8> {
    let header = format!("YUV4MPEG2 W200 H120 {tags} XCICP=1,1,1\n").into_bytes();
    [header, [b"FRAME\n", pixels].concat().repeat(frames)].concat()
}

#[test]
fn y4m_and_raw_frames_give_the_bytes_of_the_library() {
    for (format, tag) in [(PixelFormat::Yuv8, "C420jpeg"), (PixelFormat::Yuv10, "C420p10")] {
        let pixels = draw(Pattern::Mixed, format, shape());
        let expected = encode(SourcePicture::packed(format, shape(), &pixels).unwrap(), 4800);
        let tags = format!("F30000:1001 Ip A1:1 {tag} XYSCSS=420 XCOLORRANGE=FULL");
        let (info, frames) = encoded("", &y4m(&tags, &pixels, 2));
        assert_eq!((info.container, info.frame_rate), (Container::Pwv1, Some((30000, 1001))));
        assert!(frames.len() == 2 && frames[0] == expected);

        let flags = format!("--size 200x120 --format {format} --threads 3 --frames 2");
        assert!(encoded(&flags, &pixels.repeat(3)).1 == frames);
    }
}

#[test]
fn a_bitrate_is_shared_among_the_frames_of_a_second() {
    let input = y4m("F25:1", &draw(Pattern::Mixed, PixelFormat::Yuv8, shape()), 1);
    let budgets = [
        ("--bitrate 1M", 5000),
        ("--bitrate 0.4M --frame-rate 12.5", 4000),
        ("--bitrate 600k --effort best", 3000),
        ("--frame-bytes 2000", 2000),
    ];
    for (flags, budget) in budgets {
        let len = encoded(flags, &input).1[0].len();
        assert!((budget * 98 / 100..=budget).contains(&len), "{flags} gives {len}");
    }
    assert_refused("--frame-bytes 7", &input, 2, "header");
    assert_refused("--bitrate 200", &input, 2, "header");
    assert_refused("--bitrate fast", &input, 2, "200M");
    assert_refused("--bitrate 1M --frame-bytes 900", &input, 2, "cannot be used with");
}

#[test]
fn colour_comes_from_the_tags_and_the_flags() {
    let input = y4m("C420mpeg2", &draw(Pattern::Smooth, PixelFormat::Yuv8, shape()), 1);
    let (output, folder) = run("encode in -o out.WAVE --transfer pq", &input);
    assert!(output.status.success());
    let file = fs::read(folder.path().join("out.WAVE")).unwrap();
    assert_eq!(frames_of(&file).0.container, Container::Wave);
    let colour = FrameHeader::peek(&file[44..]).unwrap().unwrap().colour;
    assert_eq!(
        (colour.range, colour.siting, colour.transfer),
        (Range::Limited, Siting::Left, Transfer::Pq)
    );
}

#[test]
fn twelve_bits_become_sixteen() {
    let deep = draw(Pattern::Smooth, PixelFormat::Yuv16, shape());
    let codes = deep.as_chunks().0.iter().map(|&code| u16::from_le_bytes(code) >> 4);
    let (info, frames) =
        encoded("", &y4m("C420p12", &codes.flat_map(u16::to_le_bytes).collect::<Vec<_>>(), 1));
    assert_eq!(info.bit_depth, Some(16));
    assert!(psnr(PixelFormat::Yuv16, &deep, &decode(&frames[0], PixelFormat::Yuv16)) > 60.0);
}

#[test]
fn input_that_cannot_be_coded_is_refused_with_the_flag_that_helps() {
    assert_refused("", b"YUV4MPEG2 W16000 H16000\nFRAME\n", 1, "--max-pixels");
    assert_refused("", &y4m("Ip", &[], 0), 1, "no frames");
    assert_refused("", b"", 1, "empty");
    assert_refused("", b"\xff\xd8\xff a JPEG", 1, "--size and --format");
    assert_refused("--size 9x6 --format bgra", &[0; 216], 2, "--chroma 4:4:4");
    assert_refused("--size 8x6 --format yuv8", &y4m("Ip", &[], 1), 2, "header of its own");
}

#[test]
fn a_cut_input_keeps_the_frames_before_the_cut() {
    let pixels = draw(Pattern::Smooth, PixelFormat::Yuv8, shape());
    let (whole, raw) = (y4m("Ip", &pixels, 3), pixels.repeat(3));
    let cuts = [
        ("", &whole[..whole.len() - 1]),
        ("", &whole[..whole.len() - pixels.len() - 2]),
        (" --size 200x120 --format yuv8", &raw[..raw.len() - 100]),
    ];
    for (flags, input) in cuts {
        let (output, _) = run(&format!("encode - -o -{flags}"), input);
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("frame 2"), "{output:?}");
        assert_eq!(frames_of(&output.stdout).1.len(), 2);
    }
}

#[test]
fn every_kind_of_png_gives_its_pixels() {
    use png::{BitDepth, ColorType};
    let shape = Shape::new(31, 17, Chroma::Yuv444).unwrap();
    let greys: Vec<u8> = (0..31 * 17).map(|i| (i * 7 % 256) as u8).collect();
    let kinds = [
        (ColorType::Grayscale, BitDepth::Eight),
        (ColorType::GrayscaleAlpha, BitDepth::Sixteen),
        (ColorType::Indexed, BitDepth::Eight),
        (ColorType::Rgb, BitDepth::Sixteen),
        (ColorType::Rgba, BitDepth::Eight),
    ];
    for (kind, depth) in kinds {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 31, 17);
        encoder.set_color(kind);
        encoder.set_depth(depth);
        if kind == ColorType::Indexed {
            encoder.set_palette((0..=255).flat_map(|grey| [grey; 3]).collect::<Vec<u8>>());
        }
        let bytes = kind.samples() * depth as usize / 8;
        let alpha = (1 - kind.samples() % 2) * depth as usize / 8;
        let stored: Vec<u8> = greys
            .iter()
            .flat_map(|&grey| [vec![grey; bytes - alpha], vec![255; alpha]].concat())
            .collect();
        encoder.write_header().unwrap().write_image_data(&stored).unwrap();

        let (info, frames) = encoded("--frame-bytes 9000", &file);
        assert_eq!(
            (info.shape, info.frame_rate, info.bit_depth),
            (Some(shape), None, Some(depth as u8))
        );
        let decoded = decode(&frames[0], PixelFormat::Yuv8);
        assert!(psnr(PixelFormat::Yuv8, &greys, &decoded[..greys.len()]) > 55.0, "{kind:?}");
    }
}

#[test]
fn the_input_is_never_overwritten() {
    let input = y4m("Ip", &draw(Pattern::Smooth, PixelFormat::Yuv8, shape()), 1);
    let (output, folder) = run("encode in -o in", &input);
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(fs::read(folder.path().join("in")).unwrap(), input);
}

#[test]
fn bench_times_the_encoder() {
    let input = y4m("Ip", &draw(Pattern::Smooth, PixelFormat::Yuv8, shape()), 2);
    let (output, _) = run("bench --encode in --seconds 0 --effort best --json", &input);
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (report["effort"].as_str(), report["frame_bytes"].as_u64()),
        (Some("best"), Some(4800))
    );
    assert!(report["median_ms"].as_f64().unwrap() > 0.0);
    let (output, _) = run("bench --encode in --seconds 0 --motion window", &input);
    assert!(output.status.success());
}
