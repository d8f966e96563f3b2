//! Writing the y4m format, and in `read` reading it.

pub mod read;

use crate::pyrowave::{Chroma, Colour, PixelFormat, Range, Shape, Siting};

/// What comes before each picture.
pub const FRAME: &[u8] = b"FRAME\n";

/// For stills and bare frames, since players need some rate.
const DEFAULT_RATE: (u32, u32) = (25, 1);

/// The bits of a sample, if y4m can hold `format`.
pub fn depth(format: PixelFormat) -> Option<u8> {
    match format {
        PixelFormat::Yuv8 => Some(8),
        PixelFormat::Yuv10 => Some(10),
        PixelFormat::Yuv16 => Some(16),
        _ => None,
    }
}

/// The first line of a file.
pub fn header(shape: Shape, depth: u8, colour: Colour, rate: Option<(u32, u32)>) -> String {
    let sampling = match (shape.chroma(), depth, colour.siting) {
        (Chroma::Yuv420, 8, Siting::Left) => "420mpeg2".into(),
        (Chroma::Yuv420, 8, _) => "420jpeg".into(),
        (Chroma::Yuv420, ..) => format!("420p{depth}"),
        (_, 8, _) => "444".into(),
        _ => format!("444p{depth}"),
    };
    let range = if colour.range == Range::Full { "FULL" } else { "LIMITED" };
    let (frames, seconds) = rate.unwrap_or(DEFAULT_RATE);
    let (width, height) = (shape.width(), shape.height());
    format!(
        "YUV4MPEG2 W{width} H{height} F{frames}:{seconds} Ip A1:1 C{sampling} XCOLORRANGE={range}\n"
    )
}
