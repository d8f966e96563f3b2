//! Elements as 8-bit pixels, to be looked at.

use std::array::from_fn;

use super::format::{Coding, Format};
use crate::detile::Level;
use crate::files::png::{self, ColorType};
use crate::{Result, f16};

type Rgba = [u8; 4];

/// What a channel shows that the format lacks.
const ABSENT: Rgba = [0, 0, 0, 255];

/// A PNG of a level that has this many pixels, with its layers or slices one below the other.
pub(super) fn png(
    format: &Format,
    linear: &[u8],
    size: (u32, u32),
    level: &Level,
) -> Result<Vec<u8>> {
    let (width, height) = (size.0 as usize, size.1 as usize);
    let (bytes, side) = (format.bytes as usize, format.pixels().0 as usize);
    let (colour, channels) =
        if format.has_one_channel() { (ColorType::Grayscale, 1) } else { (ColorType::Rgba, 4) };
    if matches!(format.name, "r8" | "rgba8") {
        return png::encode(linear, width, linear.len() / (width * channels), colour);
    }
    let mut pixels = Vec::new();
    let mut decoded = Vec::new();
    for (index, row) in linear.chunks(level.width as usize * bytes).enumerate() {
        decoded.clear();
        row.chunks(bytes).for_each(|element| decode(format, element, &mut decoded));
        // Elements of a compressed format may reach past the picture's right and bottom edges.
        let top = index % level.height as usize * side;
        for y in 0..side.min(height - top) {
            let row = decoded.chunks(side).skip(y).step_by(side).flatten().take(width);
            row.for_each(|pixel| pixels.extend_from_slice(&pixel[..channels]));
        }
    }
    png::encode(&pixels, width, pixels.len() / (width * channels), colour)
}

/// The mean of each channel over the pixels of an element of BC1 to BC7.
pub(super) fn mean_colour(number: u8, signed: bool, element: &[u8]) -> Rgba {
    let pixels = decompress(number, signed, element);
    from_fn(|i| {
        (pixels.iter().map(|pixel| usize::from(pixel[i])).sum::<usize>() / pixels.len()) as u8
    })
}

/// Appends an element's pixels, row by row.
fn decode(format: &Format, element: &[u8], pixels: &mut Vec<Rgba>) {
    let word = || element.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let halves = element.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes));
    pixels.push(match format.coding {
        Coding::Masks(masks) => {
            let word = word();
            from_fn(|i| {
                if masks[i] == 0 {
                    ABSENT[i]
                } else {
                    code((word & masks[i]) as f32 / masks[i] as f32)
                }
            })
        }
        Coding::Unorm16 => pixel(halves.map(|bits| f32::from(bits) / 65535.0)),
        Coding::Float16 => pixel(halves.map(half)),
        Coding::Float32 => pixel(element.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b))),
        Coding::PackedFloats => {
            // Each is a half without its sign and its lowest bits.
            let fields = [(word() & 0x7ff) << 4, (word() >> 11 & 0x7ff) << 4, word() >> 22 << 5];
            pixel(fields.map(|bits| half(bits as u16)))
        }
        Coding::SharedExponent => {
            let scale = 2f32.powi((word() >> 27) as i32 - 24);
            pixel([0, 9, 18].map(|shift| (word() >> shift & 0x1ff) as f32 * scale))
        }
        Coding::Bc { number, signed } => return pixels.extend(decompress(number, signed, element)),
    });
}

fn decompress(number: u8, signed: bool, element: &[u8]) -> [Rgba; 16] {
    let mut pixels = [ABSENT; 16];
    let bytes = pixels.as_flattened_mut();
    match number {
        1 => bcdec_rs::bc1(element, bytes, 16),
        2 => bcdec_rs::bc2(element, bytes, 16),
        3 => bcdec_rs::bc3(element, bytes, 16),
        // BC5 is a BC4 for red and one for green. Signed values are shown with zero as 128.
        4 | 5 => {
            for (channel, half) in element.chunks(8).enumerate() {
                let mut values = [0; 16];
                bcdec_rs::bc4(half, &mut values, 4, signed);
                for (pixel, value) in pixels.iter_mut().zip(values) {
                    pixel[channel] = if signed { value ^ 0x80 } else { value };
                }
            }
        }
        6 => {
            let mut halves = [[0; 3]; 16];
            bcdec_rs::bc6h_half(element, halves.as_flattened_mut(), 12, signed);
            pixels = halves.map(|rgb| pixel(rgb.map(half)));
        }
        _ => bcdec_rs::bc7(element, bytes, 16),
    }
    pixels
}

fn half(bits: u16) -> f32 {
    f16::from_bits(bits).to_f32()
}

fn pixel(channels: impl IntoIterator<Item = f32>) -> Rgba {
    let mut pixel = ABSENT;
    pixel.iter_mut().zip(channels).for_each(|(to, value)| *to = code(value));
    pixel
}

/// The conversion clamps to 0 and 255, and makes NaN 0.
fn code(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
