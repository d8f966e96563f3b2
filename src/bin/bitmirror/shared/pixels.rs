//! The values of the flag that names a pixel format.

use bitmirror::pyrowave::PixelFormat;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

pub fn formats() -> impl TypedValueParser<Value = PixelFormat> {
    let values =
        PixelFormat::ALL.iter().map(|&format| PossibleValue::new(format.name()).help(help(format)));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<PixelFormat>())
}

fn help(format: PixelFormat) -> &'static str {
    match format {
        PixelFormat::Yuv8 => "Planes of Y, Cb and Cr, 8 bits",
        PixelFormat::Yuv10 => "The same, 10 bits in the low bits of 16",
        PixelFormat::Yuv16 => "The same, 16 bits",
        PixelFormat::YuvF32 => "The same, f32 from 0 to 1, not clamped",
        PixelFormat::Nv12 => "Y, then pairs of Cb and Cr, 8 bits; 4:2:0 only",
        PixelFormat::P010 => "The same, 10 bits in the high bits of 16",
        PixelFormat::Rgba => "R, G, B, 255; HDR is tone-mapped to sRGB",
        PixelFormat::Bgra => "B, G, R, 255; likewise",
        PixelFormat::Rgba16 => "R, G, B, 65535, in 16 bits",
        PixelFormat::ScRgb => "Linear R, G, B, 1 in f16, from BT.2020 PQ",
        _ => "",
    }
}
