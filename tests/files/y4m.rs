//! y4m and raw frames keep their colour and depth.

use crate::patches::{self, BT601};
use crate::scratch::{Scratch, greys, succeed};

#[test]
fn decoding_and_encoding_again_keeps_the_whole_description() {
    let scratch = Scratch::new();
    scratch.write("in.yuv", [0; 768]);
    for flags in [
        "--format yuv10 --matrix bt2020 --primaries bt2020 --transfer pq --siting left --range limited",
        "--format yuv8 --siting left --transfer pq",
        "--format yuv8 --chroma 444 --primaries bt2020",
    ] {
        scratch
            .run(&format!("encode in.yuv --size 16x16 --frame-rate 60000/1001 {flags} -o a.pwv1"));
        scratch.run("decode a.pwv1 -o a.y4m");
        // FFmpeg 5.1 reads 96 bytes, and a large size and rate need 10 more than these.
        assert!(scratch.read("a.y4m")[..86].contains(&b'\n'));
        assert_eq!(scratch.run("encode a.y4m -o b.pwv1"), "");
        assert_eq!(scratch.read("a.pwv1")[..24], scratch.read("b.pwv1")[..24], "{flags}");
    }
}

#[test]
fn an_untagged_file_gets_one_line_on_its_matrix() {
    let scratch = Scratch::new();
    let header = b"YUV4MPEG2 W128 H16 C444\nFRAME\n";
    scratch.write("in.y4m", [&header[..], &patches::planes(BT601, 8, 16)].concat());
    let said = scratch.run("encode in.y4m -o a.pwv1");
    assert!(
        said.lines().count() == 1 && said.contains("bt709 is assumed; --matrix bt601"),
        "{said}"
    );
    assert_eq!(scratch.run("encode in.y4m -o a.pwv1 --matrix bt601 --frame-bytes 9000"), "");
    patches::assert_row(
        &scratch.output("decode a.pwv1 -o - --raw --format rgba")[..512],
        4,
        3,
        "BT.601",
    );

    scratch.write("hlg.y4m", greys("XCICP=9,18,9", &[50]));
    scratch.fails("encode hlg.y4m -o a.pwv1", 1, "XCICP");
}

#[test]
fn pixels_that_are_not_square_are_never_passed_over_in_silence() {
    let scratch = Scratch::new();
    scratch.write("in.y4m", greys("A32:27 XCICP=1,1,1", &[50]));
    let mut command = scratch.command("encode in.y4m -o a.pwv1");
    command.env("PATH", scratch.path(""));
    assert!(String::from_utf8_lossy(&succeed(command).stderr).contains("32:27"));
    assert_eq!(scratch.run("encode in.y4m -o a.pwv1 --as-stored"), "");
}

#[test]
fn deep_raw_frames_are_neither_clipped_nor_made_shallow() {
    let scratch = Scratch::new();
    scratch.write("in.raw", 0x1234u16.to_le_bytes().repeat(1024));
    scratch.fails(
        "encode in.raw --size 16x16 --format yuv10 -o a.pwv1",
        1,
        "4660, which is too large for 10 bits",
    );
    scratch.run("encode in.raw --size 16x16 --format rgba16 -o a.pwv1");
    assert_eq!(scratch.info("a.pwv1")["bit_depth"], 16);
}
