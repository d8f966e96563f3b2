//! What `bitmirror decode` writes under which name, and what it leaves alone.

use std::fs;

use super::{Run, command, finish, plain, run};
use crate::streams::{Bytes, file, pwv1};

const HDR: &str = "--matrix bt2020 --primaries bt2020 --transfer pq";

/// The bits of a sample, the cICP chunk and the samples, little-endian.
fn png(file: Bytes) -> (u8, Option<[u8; 2]>, Bytes) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let bits = reader.next_frame(&mut pixels).unwrap().bit_depth as u8;
    pixels.chunks_mut(usize::from(bits / 8)).for_each(<[u8]>::reverse);
    let tag = reader.info().coding_independent_code_points;
    assert!(tag.is_none_or(|tag| tag.is_video_full_range_image));
    (bits, tag.map(|tag| [tag.color_primaries, tag.transfer_function]), pixels)
}

fn run_over(name: &str, input: &[u8], flags: &str) -> Run {
    let (command, folder) = command(input, &format!("decode in -o {name}{flags}"));
    fs::write(folder.path().join(name), "precious").unwrap();
    finish(command, folder)
}

#[test]
fn an_output_is_untouched_until_there_is_a_frame() {
    for name in ["a.y4m", "a.yuv", "a.png"] {
        for (input, flags) in [
            (plain(), " --skip 3"),
            (plain(), " --raw --format scrgb"),
            (plain(), " --max-pixels 9"),
            (pwv1(&[vec![0; 8]]), ""),
            (pwv1(&[vec![0; 8]]), " --keep-going"),
            (pwv1(&[]), ""),
        ] {
            let run = run_over(name, &input, flags);
            assert!(run.read(name) == b"precious" && !run.said.is_empty(), "{name}{flags}");
        }
        assert_ne!(run_over(name, &plain(), " --frames 1").ends(0, "").read(name), b"precious");
    }
    assert!(!run(&plain(), "decode in -o a.y4m --skip 3").folder.path().join("a.y4m").exists());
    assert!(run(&pwv1(&[]), "decode in -o a.yuv").ends(0, "").read("a.yuv").is_empty());
    run(&plain(), "decode in -o nowhere/a.y4m").ends(1, "cannot create nowhere/a.y4m: ");
}

#[test]
fn an_extension_that_names_a_format_gets_that_format() {
    for format in ["yuv8", "yuv10", "yuv16", "yuvf32", "nv12", "p010", "rgba", "bgra", "rgba16"] {
        let raw = run(&plain(), &format!("decode in -o - --raw --format {format}")).out;
        let name = format!("a.{}", format.to_uppercase());
        assert!(run(&plain(), &format!("decode in -o {name}")).ends(0, "").read(&name) == raw);
    }
    let overruled = run(&plain(), "decode in -o a.nv12 --format rgba --raw --frames 1");
    assert_eq!(overruled.ends(0, "its name says nv12").read("a.nv12").len(), 320 * 180 * 4);
}

#[test]
fn y4m_that_other_programs_would_misread_gets_a_warning() {
    for name in ["-", "a.y4m"] {
        run(&plain(), &format!("decode in -o {name} {HDR}")).ends(0, "decode to .mkv or .mp4");
    }
    run(&plain(), &format!("decode in -o a.yuv {HDR}")).ends(0, "");
    run(&plain(), "decode in -o a").ends(0, "");
}

#[test]
fn deep_and_hdr_pictures_become_tagged_png_files() {
    let rocket = file("small/rocket-200x130-444-16bit.wave");
    for (input, flags, format, bits, tag) in [
        (plain(), "--range full", "rgba", 8, None),
        (plain(), "--primaries bt2020", "rgba", 8, Some([9, 1])),
        (plain(), "--bit-depth 10", "rgba16", 16, Some([1, 13])),
        (plain(), HDR, "rgba16", 16, Some([9, 16])),
        (rocket, "--range full", "rgba16", 16, Some([1, 13])),
    ] {
        let line = format!("decode in --frames 1 {flags} -o");
        let raw = run(&input, &format!("{line} - --raw --format {format}")).out;
        let file = run(&input, &format!("{line} a.png")).ends(0, "").read("a.png");
        assert!(png(file) == (bits, tag, raw), "{flags}");
    }
    let shallow = run(&plain(), &format!("decode in -o %%%3d.png --format rgba {HDR}"));
    assert!(matches!(png(shallow.read("%002.png")), (8, None, _)));
}

#[test]
fn ten_bit_white_is_white_and_its_middle_grey_is_either_neighbour() {
    let only_pixel = |name: &str, flags: &str| {
        let line = format!("decode in -o - --raw --format rgba{flags}");
        let pixels = run(&file(&format!("field/{name}")), &line).ends(0, "").out;
        assert!(pixels.chunks(4).all(|pixel| pixel == &pixels[..4]));
        [pixels[0], pixels[1], pixels[2]]
    };
    assert_eq!(only_pixel("sdr10-940.pwv1", ""), [255; 3]);
    assert_eq!(only_pixel("sdr10-940.pwv1", " --bit-depth 8"), [254, 254, 253]);
    // 502 is exactly 127.5, so the stream's coding error decides each channel.
    let grey = only_pixel("sdr10-502.pwv1", "");
    assert!(grey.iter().all(|code| [127, 128].contains(code)), "{grey:?}");
    let deep = run(&file("field/sdr10-502.pwv1"), "decode in -o - --raw --format rgba16").out;
    let is_half = |&code| u16::from_le_bytes(code).abs_diff(1 << 15) < 16;
    assert!(deep[..6].as_chunks().0.iter().all(is_half), "{:?}", &deep[..6]);
    run(&plain(), "decode in -o - --bit-depth 7").ends(2, "8 to 16");
}

#[test]
fn downscale_rounds_each_side_up() {
    let text = file("small/text-322x202-420.wave");
    for (divisor, size, chroma) in [(2, [161, 101], 81 * 51), (8, [41, 26], 21 * 13)] {
        let line = format!("decode in --downscale {divisor} -o");
        let raw = run(&text, &format!("{line} - --raw")).ends(0, "").out;
        assert_eq!(raw.len(), size[0] * size[1] + 2 * chroma);
        let y4m = run(&text, &format!("{line} -")).ends(0, "").out;
        assert!(y4m.starts_with(format!("YUV4MPEG2 W{} H{} ", size[0], size[1]).as_bytes()));
        assert!(y4m.ends_with(&raw));
        let pixels = png(run(&text, &format!("{line} a.png --arith fixed")).read("a.png")).2;
        assert_eq!(pixels.len(), size[0] * size[1] * 4);
    }
    run(&text, "decode in -o - --downscale 3").ends(2, "1, 2, 4 or 8");
}
