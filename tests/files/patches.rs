//! A picture of saturated patches, and Y'CbCr by the equations of BT.601, BT.709 and BT.2020.

use serde_json::Value;

use crate::scratch::Scratch;

/// They stand side by side, each 16 pixels wide.
pub const PATCHES: [[u8; 3]; 8] = [
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 255],
    [255, 255, 0],
    [0, 255, 255],
    [255, 0, 255],
    [255, 255, 255],
    [0, 0, 0],
];
pub const WIDTH: usize = 128;

/// The weights of red and blue in luma.
pub type Weights = (f64, f64);
pub const BT601: Weights = (0.299, 0.114);
pub const BT709: Weights = (0.2126, 0.0722);
pub const BT2020: Weights = (0.2627, 0.0593);

/// The patches as limited-range 4:4:4 planes.
pub fn planes((red, blue): Weights, bits: u8, height: usize) -> Vec<u8> {
    let codes = PATCHES.map(|patch| {
        let [r, g, b] = patch.map(|code| f64::from(code) / 255.0);
        let y = red * r + (1.0 - red - blue) * g + blue * b;
        [
            16.0 + 219.0 * y,
            128.0 + 112.0 * (b - y) / (1.0 - blue),
            128.0 + 112.0 * (r - y) / (1.0 - red),
        ]
    });
    let plane = |plane: usize| (0..WIDTH * height).map(move |at| codes[at % WIDTH / 16][plane]);
    let samples =
        (0..3).flat_map(plane).map(|code| (code * f64::from(1 << (bits - 8))).round() as u16);
    samples
        .flat_map(|code| code.to_le_bytes().into_iter().take(usize::from(bits.div_ceil(8))))
        .collect()
}

/// Checks the middle of each patch, in a row of pixels of `channels` bytes.
#[track_caller]
pub fn assert_row(row: &[u8], channels: usize, tolerance: u8, what: &str) {
    let width = row.len() / channels;
    for (index, patch) in PATCHES.iter().enumerate() {
        assert_near(&row[channels * ((2 * index + 1) * width / 16)..][..3], patch, tolerance, what);
    }
}

#[track_caller]
pub fn assert_near(found: &[u8], expected: &[u8], tolerance: u8, what: &str) {
    let is_near = found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= tolerance);
    assert!(is_near, "{what}: {found:?} for {expected:?}");
}

/// Checks the R'G'B' that the samples of a video file stand for by its own tags, which it returns.
#[track_caller]
pub fn assert_video(scratch: &Scratch, name: &str, what: &str) -> Value {
    let tags = scratch.probe(name);
    let (red, blue) = match tags["color_space"].as_str() {
        Some("bt709") => BT709,
        Some("bt2020nc") => BT2020,
        Some("smpte170m" | "bt470bg") => BT601,
        other => panic!("{what}: the matrix is {other:?}"),
    };
    let format = tags["pix_fmt"].as_str().unwrap();
    let bytes = scratch.ffmpeg(&format!("-i file:{name} -frames:v 1 -f rawvideo -"));
    let samples: Vec<f64> = match format.contains("10") {
        true => bytes
            .as_chunks()
            .0
            .iter()
            .map(|&code| f64::from(u16::from_le_bytes(code)) / 4.0)
            .collect(),
        false => bytes.into_iter().map(f64::from).collect(),
    };
    let luma_len = WIDTH * tags["height"].as_u64().unwrap() as usize;
    let (luma, chroma) = samples.split_at(luma_len);
    let step = if format.contains("420") { 2 } else { 1 };
    let (black, span, reach) =
        if tags["color_range"] == "pc" { (0.0, 255.0, 127.5) } else { (16.0, 219.0, 112.0) };
    let row = (0..WIDTH).flat_map(|x| {
        let y = (luma[x] - black) / span;
        let [cb, cr] =
            [0, chroma.len() / 2].map(|plane| (chroma[plane + x / step] - 128.0) / reach);
        let (r, b) = (y + cr * (1.0 - red), y + cb * (1.0 - blue));
        [r, (y - red * r - blue * b) / (1.0 - red - blue), b].map(|c| (255.0 * c).round() as u8)
    });
    assert_row(&row.collect::<Vec<_>>(), 3, 5, what);
    tags
}

/// Writes `frames` pictures of the patches as a BT.709 stream at 10 frames a second.
pub fn write_stream(scratch: &Scratch, name: &str, frames: usize) {
    scratch.write("patches.yuv", planes(BT709, 8, 32).repeat(frames));
    let raw = "--size 128x32 --format yuv8 --chroma 444 --range limited --frame-rate 10";
    scratch.run(&format!("encode patches.yuv {raw} --frame-bytes 9000 -o {name}"));
}
