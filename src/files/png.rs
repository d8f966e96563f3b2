//! Writing PNG, and in `read` reading it.

pub(super) mod read;

use crate::pyrowave::{Colour, PixelFormat, Primaries, Shape, Transfer};
use crate::{Error, Result};
pub use png::ColorType;
use png::{BitDepth, Compression};

/// Encodes tightly packed 8-bit pixels.
pub fn encode(pixels: &[u8], width: usize, height: usize, colour: ColorType) -> Result<Vec<u8>> {
    encode_with(pixels, (width, height), (colour, BitDepth::Eight), None)
}

/// Encodes a packed frame of `rgba` or `rgba16`. Only 8-bit sRGB, which viewers assume, is untagged.
pub(super) fn encode_frame(
    pixels: &[u8],
    shape: Shape,
    format: PixelFormat,
    colour: Colour,
) -> Result<Vec<u8>> {
    let (size, tag) = ((shape.width(), shape.height()), code_points(colour));
    if format == PixelFormat::Rgba16 {
        let swapped: Vec<_> = pixels.as_chunks().0.iter().map(|&[low, high]| [high, low]).collect();
        encode_with(swapped.as_flattened(), size, (ColorType::Rgba, BitDepth::Sixteen), Some(tag))
    } else {
        let tag = (tag != code_points(Colour::default())).then_some(tag);
        encode_with(pixels, size, (ColorType::Rgba, BitDepth::Eight), tag)
    }
}

/// A cICP chunk: the numbers in H.273 of the primaries and the curve, then RGB at full range.
fn code_points(colour: Colour) -> [u8; 4] {
    let is_bt2020 = colour.primaries == Primaries::Bt2020;
    let transfer = match colour.transfer {
        Transfer::Pq => 16,
        _ if is_bt2020 => 1,
        // Screen captures are sRGB, and this makes a deep picture look like its untagged 8-bit twin.
        _ => 13,
    };
    [if is_bt2020 { 9 } else { 1 }, transfer, 0, 1]
}

fn encode_with(
    pixels: &[u8],
    (width, height): (usize, usize),
    (colour, depth): (ColorType, BitDepth),
    code_points: Option<[u8; 4]>,
) -> Result<Vec<u8>> {
    let side = |side: usize| u32::try_from(side).unwrap_or(u32::MAX);
    let unwritable = |error| Error::argument(format!("cannot make a PNG: {error}"));
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side(width), side(height));
    encoder.set_color(colour);
    encoder.set_depth(depth);
    // The default level takes hundreds of times as long as decoding the frame.
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header().map_err(unwritable)?;
    if let Some(code_points) = code_points {
        writer.write_chunk(png::chunk::cICP, &code_points).map_err(unwritable)?;
    }
    writer.write_image_data(pixels).map_err(unwritable)?;
    writer.finish().map_err(unwritable)?;
    Ok(bytes)
}
