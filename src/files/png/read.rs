//! Reading a PNG as opaque RGBA, in a colour space that PyroWave can name.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use png::{
    BitDepth, ColorType, Decoder, DecodingError, Info, SourceChromaticities, Transformations,
};

use crate::base::error::ensure;
use crate::files::colour::ColourOverrides;
use crate::files::icc::Profile;
use crate::files::rgb::{Conversion, Curve, Gamut, Space};
use crate::pyrowave::{self, Colour, PixelFormat, Primaries, Shape};
use crate::{Error, Reason, Result};

/// The x and y of red, green, blue and white.
const BT709: [f32; 8] = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];
const BT2020: [f32; 8] = [0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329];
const DISPLAY_P3: [f32; 8] = [0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329];

pub(in crate::files) enum Png {
    Still {
        shape: Shape,
        format: PixelFormat,
        colour: Colour,
        pixels: Vec<u8>,
    },
    /// An animation, which is left to FFmpeg. `start` is what has been read of the file.
    Animated {
        start: Vec<u8>,
        space: Space,
    },
}

/// Keeps a copy of what the decoder has consumed. It also gives a pipe the `Seek` that the decoder
/// asks for but never uses.
struct Recorder<'a, R> {
    input: &'a mut R,
    consumed: &'a mut Vec<u8>,
}

impl<R: BufRead> Read for Recorder<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl<R: BufRead> BufRead for Recorder<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.input.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        // The bytes are in the buffer, so this does not read.
        if len > 0
            && let Ok(buffer) = self.input.fill_buf()
        {
            self.consumed.extend_from_slice(&buffer[..len]);
        }
        self.input.consume(len);
    }
}

impl<R> Seek for Recorder<'_, R> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

/// Reads one picture and nothing after it, once `check` has accepted its width and height.
pub(in crate::files) fn read(
    input: &mut impl BufRead,
    overrides: ColourOverrides,
    check: impl Fn(usize, usize) -> Result<Shape>,
) -> Result<Png> {
    let damaged = |error: DecodingError| Error::malformed(error.to_string());
    let mut start = Vec::new();
    let mut decoder = Decoder::new(Recorder { input, consumed: &mut start });
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let info = reader.info();
    let shape = check(info.width as usize, info.height as usize)?;
    // The decoder panics on a palette that is not up to 256 whole colours.
    let palette = info.palette.as_deref().filter(|_| info.color_type == ColorType::Indexed);
    let len = palette.map_or(0, <[u8]>::len);
    ensure!(len % 3 == 0 && len <= 3 * 256, "its palette of {len} bytes is damaged");
    let (space, background) = (space(info, overrides)?, background(info));
    if info.animation_control.is_some_and(|control| control.num_frames > 1) {
        drop(reader);
        return Ok(Png::Animated { start, space });
    }

    let len =
        reader.output_buffer_size().ok_or_else(|| Error::limit("the picture is too large"))?;
    let mut stored = vec![0; len];
    let layout = reader.next_frame(&mut stored).map_err(damaged)?;
    // The picture is whole, so it does not matter if the chunks after it are cut or damaged.
    let _ = reader.finish();

    let (channels, mut colour) = (layout.color_type.samples(), space.converted());
    let (format, mut pixels) = if layout.bit_depth == BitDepth::Sixteen {
        colour.bit_depth = Some(pyrowave::BitDepth::SIXTEEN);
        (PixelFormat::Rgba16, to_rgba::<2>(&stored, channels))
    } else {
        (PixelFormat::Rgba, to_rgba::<1>(&stored, channels))
    };
    Conversion::new(&space, format, background).apply(&mut pixels);
    Ok(Png::Still { shape, format, colour: overrides.apply(colour), pixels })
}

/// What the codes mean, by the chunk that ranks highest: cICP, iCCP, sRGB, then gAMA with cHRM.
fn space(info: &Info<'_>, overrides: ColourOverrides) -> Result<Space> {
    let points = info.coding_independent_code_points;
    let (curve, gamut) = if let Some(points) = points {
        (coded_curve(points.transfer_function), coded_gamut(points.color_primaries))
    } else if let Some(profile) = info.icc_profile.as_deref().map(Profile) {
        match profile.space() == Some(Space::SRGB) {
            true => (Ok(Curve::Sdr), Ok(Space::SRGB.gamut)),
            false => {
                let name = format!("the ICC profile \"{}\"", profile.name());
                (Err(name.clone()), Err(name))
            }
        }
    } else {
        let power = info.gamma().map(|gamma| 1.0 / f64::from(gamma.into_value()));
        // Writers mean sRGB by a power of about 2.2, and a gAMA of 0 means nothing.
        let power = power.filter(|power| power.is_finite() && (power - 2.2).abs() > 0.05);
        let gamut = info.chromaticities().map_or(Ok(Space::SRGB.gamut), measured_gamut);
        (Ok(power.map_or(Curve::Sdr, Curve::Power)), gamut)
    };
    let space = Space::new(curve, gamut, overrides).map_err(|name| {
        Error::unsupported(format!("the PNG has {name}, which is not converted; save it as sRGB"))
            .because(Reason::UnknownColour)
    })?;
    Ok(Space { is_narrow: points.is_some_and(|points| !points.is_video_full_range_image), ..space })
}

/// The curve with this number in H.273, or else its name.
fn coded_curve(number: u8) -> Result<Curve, String> {
    match number {
        1 | 2 | 4 | 6 | 13..=15 => Ok(Curve::Sdr),
        5 => Ok(Curve::Power(2.8)),
        8 => Ok(Curve::Power(1.0)),
        16 => Ok(Curve::Pq),
        18 => Err("the HLG transfer curve".into()),
        _ => Err(format!("transfer curve {number} of H.273")),
    }
}

/// The primaries with this number in H.273, or else their name.
fn coded_gamut(number: u8) -> Result<Gamut, String> {
    match number {
        // Those of standard-definition television are close, and players do not convert them.
        1 | 2 | 5..=7 => Ok(Gamut::Named(Primaries::Bt709)),
        9 => Ok(Gamut::Named(Primaries::Bt2020)),
        11 => Err("DCI-P3 primaries".into()),
        12 => Err("Display P3 primaries".into()),
        _ => Err(format!("primaries {number} of H.273")),
    }
}

fn measured_gamut(found: SourceChromaticities) -> Result<Gamut, String> {
    let points = [found.red, found.green, found.blue, found.white];
    let found = points.map(|(x, y)| [x.into_value(), y.into_value()]);
    let is =
        |known: [f32; 8]| found.as_flattened().iter().zip(known).all(|(a, b)| (a - b).abs() < 0.02);
    match [BT709, BT2020, DISPLAY_P3].map(is) {
        [true, ..] => coded_gamut(1),
        [_, true, _] => coded_gamut(9),
        [.., true] => coded_gamut(12),
        _ => Err("a cHRM chunk with primaries of its own".into()),
    }
}

/// The colour of the bKGD chunk, scaled to 16 bits.
fn background(info: &Info<'_>) -> Option<[u16; 3]> {
    let top = (1u32 << info.bit_depth as u8) - 1;
    let scaled = |bytes| (u32::from(u16::from_be_bytes(bytes)).min(top) * 65535 / top) as u16;
    match *info.bkgd.as_deref()? {
        [index] => {
            let entry: &[u8; 3] = info.palette.as_deref()?.as_chunks().0.get(usize::from(index))?;
            Some(entry.map(|code| 257 * u16::from(code)))
        }
        [high, low] => Some([scaled([high, low]); 3]),
        ref rgb => Some(rgb.as_chunks().0.first_chunk()?.map(scaled)),
    }
}

/// Makes little-endian RGBA of big-endian grey or RGB, with or without alpha, of `N` bytes a channel.
fn to_rgba<const N: usize>(stored: &[u8], channels: usize) -> Vec<u8> {
    let pixels = stored.as_chunks::<N>().0.chunks_exact(channels);
    // An index past the end of the pixel stands for opaque.
    let order = if channels < 3 { [0, 0, 0, 1] } else { [0, 1, 2, 3] };
    pixels
        .flat_map(|pixel| order.map(|index| pixel.get(index).copied().unwrap_or([u8::MAX; N])))
        .flat_map(|bytes| bytes.into_iter().rev())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pyrowave::Chroma;

    fn read_any(input: &mut impl BufRead) -> Result<Png> {
        read(input, ColourOverrides::default(), |w, h| Shape::new(w, h, Chroma::Yuv444))
    }

    #[test]
    fn what_follows_the_picture_is_left_unread() {
        let mut file = crate::files::png::encode(&[7], 1, 1, ColorType::Grayscale).unwrap();
        file.extend(b"rest");
        let mut input = &file[..];
        let png = read_any(&mut input).unwrap();
        assert!(matches!(png, Png::Still { pixels, .. } if pixels == [7, 7, 7, 255]));
        assert_eq!(input, b"rest");
    }

    #[test]
    fn a_damaged_palette_is_an_error() {
        for (len, is_sound) in [(3, true), (4, false), (768, true), (771, false)] {
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, 1, 1);
            encoder.set_color(ColorType::Indexed);
            encoder.set_palette(vec![7; len]);
            encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
            assert_eq!(read_any(&mut &file[..]).is_ok(), is_sound, "{len}");
        }
    }
}
