//! Reading a PNG as RGBA.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use bitmirror::pyrowave::{BitDepth, Colour, Matrix, PixelFormat, Primaries, Shape, Transfer};
use png::{ColorType, Decoder, Transformations};

use crate::shared::exit;

pub const MAGIC: &[u8] = b"\x89PNG\r\n\x1a\n";

/// The numbers in H.273, which a cICP chunk uses.
const BT2020_PRIMARIES: u8 = 9;
const PQ_TRANSFER: u8 = 16;

pub struct Still {
    pub shape: Shape,
    pub format: PixelFormat,
    pub colour: Colour,
    pub pixels: Vec<u8>,
}

/// The decoder asks for `Seek` but never uses it, and a pipe of pictures may have no end.
struct Unseekable<R>(R);

impl<R: Read> Read for Unseekable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R> Seek for Unseekable<R> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

/// Reads the first picture, once `check` has accepted its width and height. Alpha is dropped.
pub fn read(input: &mut impl Read, check: impl Fn(usize, usize) -> Result<Shape>) -> Result<Still> {
    let mut input = BufReader::new(Unseekable(input));
    let mut decoder = Decoder::new(&mut input);
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info()?;
    let info = reader.info();
    let shape = check(info.width as usize, info.height as usize)?;
    // The decoder panics on a palette that is not up to 256 whole colours.
    let palette = info.palette.as_deref().filter(|_| info.color_type == ColorType::Indexed);
    let len = palette.map_or(0, <[u8]>::len);
    ensure!(len % 3 == 0 && len <= 3 * 256, "its palette of {len} bytes is damaged");
    let is_animated = info.animation_control.is_some_and(|control| control.num_frames > 1);
    let mut colour = Colour::default();
    if let Some(points) = info.coding_independent_code_points {
        if points.color_primaries == BT2020_PRIMARIES {
            (colour.primaries, colour.matrix) = (Primaries::Bt2020, Matrix::Bt2020);
        }
        if points.transfer_function == PQ_TRANSFER {
            colour.transfer = Transfer::Pq;
        }
    }
    let mut stored = vec![0; reader.output_buffer_size().context("the picture is too large")?];
    let layout = reader.next_frame(&mut stored)?;
    let is_followed = reader.finish().is_ok() && {
        drop(reader);
        let mut next = [0; MAGIC.len()];
        input.read_exact(&mut next).is_ok() && next == MAGIC
    };
    if is_animated || is_followed {
        exit::warn("only the first picture of a PNG is encoded; for all, convert it to y4m");
    }

    let channels = layout.color_type.samples();
    let (format, pixels) = if layout.bit_depth == png::BitDepth::Sixteen {
        colour.bit_depth = Some(BitDepth::SIXTEEN);
        (PixelFormat::Rgba16, to_rgba::<2>(&stored, channels))
    } else {
        (PixelFormat::Rgba, to_rgba::<1>(&stored, channels))
    };
    Ok(Still { shape, format, colour, pixels })
}

/// From big-endian grey or RGB, with or without alpha, of `N` bytes a channel.
fn to_rgba<const N: usize>(stored: &[u8], channels: usize) -> Vec<u8> {
    let order = if channels < 3 { [0; 4] } else { [0, 1, 2, 0] };
    let pixels = stored.as_chunks::<N>().0.chunks_exact(channels);
    pixels
        .flat_map(|pixel| order.map(|i| pixel[i]))
        .flat_map(|bytes| bytes.into_iter().rev())
        .collect()
}

#[cfg(test)]
mod tests {
    use bitmirror::pyrowave::Chroma;

    use super::*;

    fn shape(width: usize, height: usize) -> Result<Shape> {
        Ok(Shape::new(width, height, Chroma::Yuv444)?)
    }

    #[test]
    fn what_follows_the_first_picture_is_left_unread() -> Result<()> {
        let file = bitmirror::files::png::encode(&[7], 1, 1, ColorType::Grayscale)?;
        let mut rest = io::repeat(0).take(1 << 20);
        assert_eq!(read(&mut file.chain(&mut rest), shape)?.pixels, [7; 4]);
        assert!(rest.limit() > 0);
        Ok(())
    }

    #[test]
    fn a_damaged_palette_is_an_error() -> Result<()> {
        for (len, is_sound) in [(3, true), (4, false), (768, true), (771, false)] {
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, 1, 1);
            encoder.set_color(ColorType::Indexed);
            encoder.set_palette(vec![7; len]);
            encoder.write_header()?.write_image_data(&[0])?;
            assert_eq!(read(&mut &file[..], shape).is_ok(), is_sound, "{len}");
        }
        Ok(())
    }
}
