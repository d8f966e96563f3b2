//! Writing the y4m format, and in `read` reading it.

pub(crate) mod read;

use super::colour::code_points;
use crate::pyrowave::{Chroma, Colour, PixelFormat, Range, Shape, Siting};

/// What comes before each picture.
pub(super) const FRAME: &[u8] = b"FRAME\n";

/// The bits of a sample, if y4m can hold `format`.
pub(super) fn depth(format: PixelFormat) -> Option<u8> {
    match format {
        PixelFormat::Yuv8 => Some(8),
        PixelFormat::Yuv10 => Some(10),
        PixelFormat::Yuv16 => Some(16),
        _ => None,
    }
}

/// The first line of a file.
///
/// What y4m itself cannot say of the colour is in two tags of our own, `XCICP` and `XLEFT`. They
/// are terse because FFmpeg 5.1 refuses a line of more than 96 bytes.
pub(super) fn header(shape: Shape, depth: u8, colour: Colour, rate: (u32, u32)) -> String {
    let is_left = colour.siting == Siting::Left;
    let sampling = match (shape.chroma(), depth) {
        (Chroma::Yuv420, 8) if is_left => "420mpeg2".into(),
        (Chroma::Yuv420, 8) => "420jpeg".into(),
        (Chroma::Yuv420, _) => format!("420p{depth}"),
        (Chroma::Yuv444, 8) => "444".into(),
        (Chroma::Yuv444, _) => format!("444p{depth}"),
    };
    let range = if colour.range == Range::Full { "FULL" } else { "LIMITED" };
    let siting = if is_left && sampling != "420mpeg2" { " XLEFT" } else { "" };
    let [primaries, transfer, matrix] = code_points(colour);
    let (width, height, (frames, seconds)) = (shape.width(), shape.height(), rate);
    format!(
        "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C{sampling} XCOLORRANGE={range} \
         XCICP={primaries},{transfer},{matrix}{siting}\n"
    )
}
