//! Streams that were joined from recordings of different rates and depths.

use crate::scratch::{Scratch, greys, is_installed};

/// Encodes a second of rising greys for each rate and depth, and joins them as `in.pwv1`.
fn joined(parts: [(u8, u8); 2]) -> Scratch {
    let scratch = Scratch::new();
    let parts = parts.map(|(rate, bits)| {
        let lumas: Vec<u8> = (50..50 + rate).collect();
        scratch.write("in.y4m", greys(&format!("F{rate}:1 XCICP=1,1,1"), &lumas));
        scratch.run("encode in.y4m -o part.pwv1");
        scratch.run(&format!("decode part.pwv1 --format yuv{bits} -o part.y4m"));
        scratch.output("encode part.y4m -o -")
    });
    scratch.write("in.pwv1", parts.concat());
    scratch
}

#[test]
fn the_output_takes_the_highest_rate_or_is_refused() {
    let scratch = joined([(20, 8), (60, 8)]);
    assert_eq!(scratch.run("decode in.pwv1 -o out.y4m"), "");
    let file = scratch.read("out.y4m");
    let (header, frames) = file.split_at(file.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    assert!(String::from_utf8_lossy(header).contains(" F60:1 "));
    let lumas: Vec<_> = frames.chunks(390).map(|frame| frame[6]).collect();
    let expected: Vec<u8> = (50..70).flat_map(|luma| [luma; 3]).chain(50..110).collect();
    assert_eq!(lumas, expected);
    assert!(
        scratch.output("decode in.pwv1 --frames 20 -o -").starts_with(b"YUV4MPEG2 W16 H16 F20:1")
    );

    scratch.fails("decode - -o out.y4m <in.pwv1", 1, "rate rises above the output's 20.00");
    assert_eq!(scratch.read("out.y4m"), file);
    if is_installed("ffplay") {
        let mut player = scratch.command("play in.pwv1");
        player.env("SDL_VIDEODRIVER", "dummy");
        crate::scratch::succeed(player);
    }
}

#[test]
fn the_output_takes_the_greatest_depth_or_is_refused() {
    for parts in [[(2, 10), (2, 8)], [(2, 8), (2, 10)]] {
        let scratch = joined(parts);
        for flag in ["", "--raw"] {
            let deep = scratch.output(&format!("decode - -o - --format yuv10 {flag} <in.pwv1"));
            assert_eq!(scratch.output(&format!("decode in.pwv1 -o - {flag}")), deep);
            if parts[0].1 == 8 {
                scratch.fails(&format!("decode - -o - {flag} <in.pwv1"), 1, "from yuv8 to yuv10");
            }
        }
        if is_installed("ffprobe") {
            scratch.run("decode in.pwv1 -o out.webm");
            assert_eq!(scratch.probe("out.webm")["pix_fmt"], "yuv420p10le");
        }
    }
}
