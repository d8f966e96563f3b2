//! Encoding the videos and pictures that FFmpeg reads.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::patches::{self, BT601, BT709, BT2020, PATCHES, assert_near, assert_row, assert_video};
use crate::png_input::{P3, profile};
use crate::scratch::{Scratch, greys};

const ENCODE: &str = "encode --frame-bytes 30000 -o a.pwv1";
const RGBA: &str = "decode a.pwv1 -o - --raw --format rgba --frames 1";

/// FFmpeg's arguments for the patches in RGB, 32 rows high.
fn rgb_patches(scratch: &Scratch) -> &'static str {
    scratch.write("in.rgb", PATCHES.map(|patch| patch.repeat(16)).concat().repeat(32));
    "-f rawvideo -pixel_format rgb24 -video_size 128x32 -i in.rgb"
}

/// FFmpeg's arguments that tag a video, in old and new versions, after other `filters`.
fn tagged(filters: &str, [primaries, transfer, matrix]: [u8; 3]) -> String {
    format!(
        "-vf {filters},setparams=color_primaries={primaries}:color_trc={transfer}:colorspace={matrix} \
         -color_primaries {primaries} -color_trc {transfer} -colorspace {matrix}"
    )
}

#[test]
fn patches_survive_from_mp4_to_mp4() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    for (what, weights, bits, height, points) in [
        ("BT.601", BT601, 8, 64, [6, 6, 6]),
        ("BT.709", BT709, 8, 64, [1, 1, 1]),
        ("untagged and small", BT601, 8, 576, [2, 2, 2]),
        ("untagged and large", BT709, 8, 578, [2, 2, 2]),
        ("HDR10", BT2020, 10, 64, [9, 16, 9]),
    ] {
        scratch.write("in.yuv", patches::planes(weights, bits, height));
        let (depth, codec) = if bits == 8 { ("", "libx264") } else { ("10le", "libx265") };
        let raw = format!("-f rawvideo -pixel_format yuv444p{depth} -video_size 128x{height}");
        let tags = tagged(&format!("scale,format=yuv420p{depth}"), points);
        scratch.ffmpeg(&format!("{raw} -i in.yuv {tags} -c:v {codec} -crf 10 in.mp4"));
        assert_eq!(scratch.run(&format!("{ENCODE} in.mp4")), "", "{what}");
        assert_eq!(scratch.info("a.pwv1")["bit_depth"], bits);
        assert_eq!(scratch.run("decode a.pwv1 -o out.mp4"), "", "{what}");
        let tags = assert_video(&scratch, "out.mp4", what);
        let expected = if bits == 8 { ["bt709", "bt709"] } else { ["bt2020", "smpte2084"] };
        assert_eq!(json!([tags["color_primaries"], tags["color_transfer"]]), json!(expected));
    }
}

#[test]
fn other_layouts_keep_their_colours_and_their_size() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    let source = rgb_patches(&scratch);
    for (name, arguments, width, chroma) in [
        ("full-range.jpg", "-q:v 1 -pix_fmt yuvj420p", 128, "4:2:0"),
        ("odd.jpg", "-q:v 1 -s 127x31 -pix_fmt yuvj420p", 127, "4:4:4"),
        ("palette.gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse", 128, "4:4:4"),
        ("rgb.mov", "-c:v qtrle", 128, "4:4:4"),
        ("deep.tiff", "-pix_fmt rgb48le", 128, "4:4:4"),
        ("422.mkv", "-c:v ffv1 -pix_fmt yuv422p10le", 128, "4:4:4"),
        ("anamorphic.mp4", "-vf setsar=3/2 -pix_fmt yuv420p -crf 5", 192, "4:2:0"),
    ] {
        scratch.ffmpeg(&format!("{source} {arguments} {name}"));
        for input in [name.into(), format!("- <{name}")] {
            let said = scratch.run(&format!("{ENCODE} {input}"));
            assert!(!said.contains("FFmpeg says"), "{input}: {said}");
            let info = scratch.info("a.pwv1");
            assert_eq!(
                json!([info["width"], info["chroma"], info["frames"]]),
                json!([width, chroma, 1]),
                "{input}"
            );
            assert_row(&scratch.output(RGBA)[..4 * width], 4, 4, &input);
        }
    }
}

#[test]
fn grey_transparency_hlg_and_wide_gamuts_are_converted() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    let flat = |format: &str, pixel: &[u8], output: &str| {
        scratch.write("in.raw", pixel.repeat(256));
        scratch.ffmpeg(&format!(
            "-f rawvideo -pixel_format {format} -video_size 16x16 -i in.raw {output}"
        ));
    };
    flat("gray", &[40], "grey.pgm");
    flat("rgba", &[200, 0, 0, 128], "-c:v qtrle alpha.mov");
    flat("rgba", &[0, 0, 200, 0], "-pix_fmt yuva420p -c:v libvpx-vp9 alpha.webm");
    // By CSS Color 4, this Display P3 colour is 215, 93, 31 in sRGB.
    flat("rgb24", &[200, 100, 50], "-q:v 1 -pix_fmt yuvj444p p3.jpg");
    let (jpeg, icc) = (scratch.read("p3.jpg"), profile("P3", P3));
    let length = (icc.len() as u16 + 16).to_be_bytes();
    scratch.write(
        "p3.jpg",
        [&jpeg[..2], b"\xff\xe2", &length, b"ICC_PROFILE\0\x01\x01", &icc, &jpeg[2..]].concat(),
    );
    for (name, expected) in [
        ("grey.pgm", [40; 3]),
        ("alpha.mov", [227, 127, 127]),
        ("alpha.webm", [255; 3]),
        ("p3.jpg", [215, 93, 31]),
    ] {
        scratch.run(&format!("{ENCODE} {name}"));
        assert_near(&scratch.output(RGBA)[..3], &expected, 3, name);
    }

    // BT.2408 puts the white of 203 nits at 75 % in HLG and at 58 % in PQ: codes 721 and 573.
    let white = [721u16, 512, 512].map(|code| code.to_le_bytes().repeat(256)).concat();
    scratch.write("in.yuv", white);
    let raw = "-f rawvideo -pixel_format yuv444p10le -video_size 16x16 -i in.yuv";
    scratch.ffmpeg(&format!("{raw} {} -c:v ffv1 hlg.mkv", tagged("null", [9, 18, 9])));
    assert!(scratch.run(&format!("{ENCODE} hlg.mkv")).contains("HLG"));
    assert_eq!(scratch.info("a.pwv1")["colour"]["transfer"], "pq");
    let luma =
        u16::from_le_bytes(*scratch.output("decode a.pwv1 -o - --raw").first_chunk().unwrap());
    assert!(luma.abs_diff(573) <= 3, "{luma}");

    scratch.write("in.yuv", patches::planes(BT2020, 10, 16));
    let raw = raw.replace("16x16", "128x16");
    scratch.ffmpeg(&format!("{raw} {} -c:v ffv1 hlg.mkv", tagged("null", [9, 18, 9])));
    scratch.run(&format!("{ENCODE} hlg.mkv"));
    let pixels = scratch.output("decode a.pwv1 -o - --raw --format rgba16");
    // Full red is 765 nits on that display, which is 184/255 in PQ. Near black, PQ magnifies noise.
    let [_, red, _, green, _, blue] = pixels[8 * 8..][..6] else { unreachable!() };
    assert!(red.abs_diff(184) <= 2 && green.max(blue) < 30, "{red} {green} {blue}");
}

#[test]
fn a_rotated_video_comes_upright() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    scratch.ffmpeg(&format!("{} -vf transpose=cclock -crf 5 in.mp4", rgb_patches(&scratch)));
    let mut file = scratch.read("in.mp4");
    let matrix = file.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    let clockwise = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes);
    file[matrix..][..20].copy_from_slice(clockwise.as_flattened());
    scratch.write("in.mp4", file);
    scratch.run(&format!("{ENCODE} in.mp4"));
    assert_eq!(scratch.info("a.pwv1")["width"], 128);
    assert_row(&scratch.output(RGBA)[..512], 4, 4, "rotated");
}

#[test]
fn time_is_kept_and_audio_is_mentioned_once() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    scratch.write("in.y4m", greys("F30000:1001", &(50..62).collect::<Vec<_>>()));
    scratch.ffmpeg("-i in.y4m -f lavfi -i sine=d=1 -c:a aac -c:v ffv1 steady.mkv");
    let said = scratch.run(&format!("{ENCODE} steady.mkv"));
    assert!(said.lines().count() == 1 && said.contains("audio"), "{said}");
    let info = scratch.info("a.pwv1");
    assert_eq!(json!([info["frames"], info["frame_rate"]]), json!([12, [30000, 1001]]));

    scratch
        .ffmpeg("-i in.y4m -vf select=lt(n\\,4)+gt(n\\,8) -fps_mode passthrough -c:v ffv1 gap.mkv");
    scratch.run(&format!("{ENCODE} gap.mkv --matrix bt709"));
    let lumas: Vec<_> =
        scratch.output("decode a.pwv1 -o - --raw").into_iter().step_by(384).collect();
    assert_eq!(lumas, [50, 51, 52, 53, 53, 53, 53, 53, 53, 59, 60, 61]);

    scratch.ffmpeg("-i in.y4m -f apng moving.png");
    scratch.run(&format!("{ENCODE} moving.png"));
    assert_eq!(scratch.info("a.pwv1")["frames"], 12);
}

/// Writes `in.mkv`, with 100 rising greys at 10 frames a second and then 100 at 50.
fn accelerating(scratch: &Scratch) -> Vec<u8> {
    let lumas: Vec<u8> = (20..220).collect();
    scratch.write("in.y4m", greys("F10:1", &lumas));
    let times = "-vf settb=1/1000,setpts=if(lt(N\\,100)\\,100*N\\,8000+20*N) -enc_time_base 1:1000";
    scratch.ffmpeg(&format!("-i in.y4m {times} -fps_mode passthrough -c:v ffv1 in.mkv"));
    lumas
}

fn lumas(scratch: &Scratch) -> Vec<u8> {
    scratch.output("decode a.pwv1 -o - --raw").into_iter().step_by(384).collect()
}

#[test]
fn a_rising_rate_loses_no_frame_from_a_file_or_a_pipe() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    let expected = accelerating(&scratch);
    for input in ["in.mkv", "- <in.mkv"] {
        assert_eq!(scratch.run(&format!("{ENCODE} --matrix bt709 {input}")), "");
        let mut found = lumas(&scratch);
        assert!((600..605).contains(&found.len()), "{input}: {}", found.len());
        found.dedup();
        assert_eq!(found, expected, "{input}");
    }

    // One frame in 200 is too close to the next for the rate, and is delayed.
    let times = "-vf settb=1/1000,setpts=100*N+97*eq(N\\,150) -enc_time_base 1:1000";
    scratch.ffmpeg(&format!("-i in.y4m {times} -fps_mode passthrough -c:v ffv1 in.mkv"));
    assert_eq!(scratch.run(&format!("{ENCODE} --matrix bt709 in.mkv")), "");
    let mut found = lumas(&scratch);
    found.dedup();
    assert_eq!(found, expected);
}

#[test]
fn a_live_pipe_is_encoded_as_it_comes_until_its_rate_rises() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    let expected = accelerating(&scratch);
    let file = scratch.read("in.mkv");
    let (start, rest) = file.split_at(file.len() * 9 / 20);
    let mut command = scratch.command(&format!("{ENCODE} --matrix bt709 -"));
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(start).unwrap();
    while !scratch.path("a.pwv1").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    child.stdin.as_mut().unwrap().write_all(rest).unwrap();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && said.contains("rises above the 10.00"), "{said}");
    let found = lumas(&scratch);
    assert!(found.len() > 100 && expected.starts_with(&found), "{found:?}");
}

#[test]
fn a_video_that_changes_its_shape_is_fitted_into_the_first() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    let part =
        |size| scratch.ffmpeg(&format!("-f lavfi -i color=white:{size} -frames:v 3 -f h264 -"));
    scratch.write("in.h264", [part("64x32"), part("16x16")].concat());
    scratch.run(&format!("{ENCODE} in.h264"));
    let info = scratch.info("a.pwv1");
    assert_eq!(json!([info["frames"], info["frame_rate"]]), json!([6, [25, 1]]));
    let last = scratch.output(&format!("{RGBA} --skip 5"));
    assert_near(&[last[4 * 4], last[4 * 32], last[4 * 60]], &[0, 255, 0], 3, "the bars");
}

#[test]
fn y4m_that_pyrowave_cannot_carry_is_converted() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    for (tags, bytes, width, chroma, note) in [
        ("W16 H16 C422", 512, 16, "4:4:4", ""),
        ("W16 H16 Cmono", 256, 16, "4:2:0", ""),
        ("W16 H16 C444alpha", 1024, 16, "4:4:4", ""),
        ("W15 H15 C420jpeg", 353, 15, "4:4:4", ""),
        ("W16 H16 A3:2", 384, 24, "4:2:0", "3:2 are resampled to 24x16"),
        ("W16 H16 It", 384, 16, "4:2:0", "deinterlaced"),
    ] {
        let frame = [b"FRAME\n", &vec![128; bytes][..]].concat();
        let file = [format!("YUV4MPEG2 {tags} F24:1 XCICP=1,1,1\n").into_bytes(), frame.repeat(3)]
            .concat();
        scratch.write("in.y4m", &file);
        let said = scratch.run(&format!("{ENCODE} in.y4m"));
        assert!(said.contains(note) && said.is_empty() == note.is_empty(), "{tags}: {said}");
        let info = scratch.info("a.pwv1");
        let found = json!([info["width"], info["chroma"], info["frames"], info["frame_rate"]]);
        assert_eq!(found, json!([width, chroma, 3, [24, 1]]), "{tags}");
        scratch.write("in.y4m", &file[..file.len() - 1]);
        scratch.fails("encode in.y4m -o -", 1, "ends inside a picture");
    }
}

#[test]
fn what_is_not_a_whole_video_is_an_error() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    scratch.write("broken.mp4", b"\0\0\0\x14ftypisom\0\0\0\0isom");
    scratch.fails(&format!("{ENCODE} broken.mp4"), 1, "moov atom not found");
    scratch.write("frames.bin", [7; 4000]);
    scratch.fails(&format!("{ENCODE} frames.bin"), 1, "--size and --format");
    let cover =
        format!("{} -f lavfi -i sine=d=0.1 -map 0 -map 1 -c:v mjpeg", rgb_patches(&scratch));
    scratch.ffmpeg(&format!("{cover} -disposition:v attached_pic song.flac"));
    scratch.fails(&format!("{ENCODE} song.flac"), 1, "no video");
    assert!(!scratch.path("a.pwv1").exists());

    scratch.ffmpeg("-f lavfi -i testsrc=32x32:d=1 -c:v ffv1 whole.mkv");
    let whole = scratch.read("whole.mkv");
    scratch.write("cut.mkv", &whole[..whole.len() / 2]);
    scratch.fails(&format!("{ENCODE} cut.mkv"), 1, "should have 25 frames");

    scratch.ffmpeg("-f lavfi -i testsrc=64x64:d=2 -c:v mjpeg whole.avi");
    let whole = scratch.read("whole.avi");
    scratch.write("cut.avi", &whole[..whole.len() * 2 / 3]);
    scratch.fails(&format!("{ENCODE} cut.avi"), 1, "should have 50 frames");
}

#[test]
fn a_cut_flv_transport_stream_or_gif_is_an_error() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    let clip = "-f lavfi -i testsrc=64x48:d=1";
    for format in ["flv", "flv -flvflags no_duration_filesize", "mpegts", "gif"] {
        scratch.ffmpeg(&format!("{clip} -f {format} whole"));
        let whole = scratch.read("whole");
        scratch.write("cut", &whole[..whole.len() - 9]);
        for redirection in ["", "- <"] {
            assert_eq!(scratch.run(&format!("{ENCODE} {redirection}whole")), "", "{format}");
            scratch.fails(&format!("encode -o - {redirection}cut"), 1, "the file is cut");
        }
    }

    // Neither a join nor a late start is damage.
    let whole = scratch.ffmpeg(&format!("{clip} -g 5 -f mpegts -"));
    scratch.write("joined.ts", [&whole[188 * 6..], &whole].concat());
    scratch.run(&format!("{ENCODE} joined.ts"));
    assert!(scratch.info("a.pwv1")["frames"].as_u64() >= Some(45));

    // A cut between two transport packets shows in the picture.
    let whole = scratch.ffmpeg("-f lavfi -i testsrc=320x240:d=1 -g 1 -f mpegts -");
    scratch.write("cut.ts", &whole[..whole.len() - 188 * 5]);
    scratch.fails("encode cut.ts -o -", 1, "corrupt decoded frame");
}

#[test]
fn the_last_picture_of_a_gif_stays_for_its_own_delay() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    scratch.ffmpeg("-f lavfi -i testsrc=32x32:r=10:d=0.4 -final_delay 300 in.gif");
    scratch.run(&format!("{ENCODE} in.gif"));
    let info = scratch.info("a.pwv1");
    assert_eq!(json!([info["frames"], info["frame_rate"]]), json!([33, [10, 1]]));
}

#[test]
fn a_name_stays_a_local_files_name() {
    let Some(scratch) = Scratch::with_ffmpeg() else { return };
    patches::write_stream(&scratch, "in.pwv1", 1);
    let names = ["-x.mp4", "it's;$(a).mkv", "100%%.jpg", "http:x.mp4", "pipe:1.gif"];
    // Windows has no colons in names.
    for name in names.into_iter().filter(|name| cfg!(unix) || !name.contains(':')) {
        scratch.run(&format!("decode in.pwv1 --output={name}"));
        scratch.run(&format!("{ENCODE} -- {}", name.replace("%%", "%")));
        assert_row(&scratch.output(RGBA)[..512], 4, 5, name);
    }
    std::fs::rename(scratch.path("100%.jpg"), scratch.path("a%d.jpg")).unwrap();
    scratch.run(&format!("{ENCODE} a%d.jpg"));
}
