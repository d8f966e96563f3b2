//! Writing a tiled surface as a DDS file.

use ddsfile::{
    AlphaMode, Caps2, D3D10ResourceDimension, DxgiFormat, FourCC, Header, Header10, PixelFormat,
    PixelFormatFlags,
};

use super::FOUR_CCS;
use crate::detile::{Mode, Surface, SurfaceOptions};
use crate::files::texture::format::Coding;
use crate::files::texture::{Format, Texture, detile_level};
use crate::{Error, Execution, Result};

/// Makes DDS files of one texture, with its elements as they are.
#[derive(Clone, Debug)]
pub struct Writer {
    header: Vec<u8>,
    texture: Texture,
    first_level: u32,
}

impl Writer {
    /// Prepares a file of all layers, and of every level from `first_level` on. With `cube`, it marks
    /// the layers as the faces of cubes.
    ///
    /// # Errors
    /// The texture has no format or no such level, or DDS cannot describe it.
    pub fn new(texture: &Texture, first_level: u32, cube: bool) -> Result<Self> {
        texture.surface(Mode::LINEAR, SurfaceOptions::default())?.level(first_level)?;
        let header =
            header(&texture.without_levels_before(first_level), texture.known_format()?, cube)?;
        Ok(Self { header, texture: *texture, first_level })
    }

    /// The file for `tiled`. `surface` must come from the texture's [`surface`](Texture::surface).
    ///
    /// # Errors
    /// `tiled` is too short, or there is not enough memory.
    pub fn detile(&self, surface: &Surface, tiled: &[u8], execution: Execution) -> Result<Vec<u8>> {
        let levels = self.first_level..self.texture.levels;
        let levels = levels.map(|level| detile_level(surface, tiled, level, execution));
        let levels = levels.collect::<Result<Vec<_>>>()?;
        let (mut file, layers) = (self.header.clone(), self.texture.layers as usize);
        for layer in 0..layers {
            for level in &levels {
                let bytes = level.len() / layers;
                file.extend_from_slice(&level[layer * bytes..][..bytes]);
            }
        }
        Ok(file)
    }
}

/// The start of a file. It has the DX10 extension only where it must, since fewer programs read that.
fn header(texture: &Texture, format: &Format, cube: bool) -> Result<Vec<u8>> {
    let Texture { size: (width, height), depth, layers, levels, .. } = *texture;
    let longest = width.max(height).max(depth.unwrap_or(1)).ilog2() + 1;
    if levels > longest {
        return Err(Error::argument(format!(
            "a DDS file of this size has at most {longest} levels, not {levels}"
        )));
    }
    if cube && (width != height || !layers.is_multiple_of(6)) {
        return Err(Error::argument("cubes need a square size, and 6 layers for each cube"));
    }
    let (across, down) = format.pixels();
    let factors = [width.div_ceil(across), height.div_ceil(down), depth.unwrap_or(1), format.bytes];
    if factors.map(u64::from).iter().product::<u64>() > u32::MAX.into() {
        return Err(Error::argument("a level of a DDS file must be smaller than 4 GB"));
    }

    let unwritable = |error| Error::argument(format!("cannot make a DDS header: {error}"));
    let count = if cube { layers / 6 } else { layers };
    let original = original_pixel_format(format).filter(|_| count == 1);
    if original.is_none() && format.dxgi == DxgiFormat::Unknown {
        return Err(Error::argument(format!("DDS has no arrays of {format}")));
    }
    let caps2 = match depth {
        Some(_) => Some(Caps2::VOLUME),
        None => cube.then_some(Caps2::CUBEMAP | Caps2::CUBEMAP_ALLFACES),
    };
    // The header takes only a pitch from this, and the formats that DXGI lacks all have 4 bytes.
    let sized_like =
        if format.dxgi == DxgiFormat::Unknown { DxgiFormat::R32_UInt } else { format.dxgi };
    let mut header =
        Header::new_dxgi(height, width, depth, sized_like, Some(levels), Some(layers), caps2)
            .map_err(unwritable)?;
    let header10 = original.is_none().then(|| {
        let dimension = match depth {
            Some(_) => D3D10ResourceDimension::Texture3D,
            None => D3D10ResourceDimension::Texture2D,
        };
        Header10::new(format.dxgi, cube, dimension, count, AlphaMode::Unknown)
    });
    // ddsfile would also set the RGB flag beside DX10, and Pillow would then read empty masks.
    header.spf = original.unwrap_or(four_cc(FourCC::DX10));
    let mut bytes = Vec::new();
    ddsfile::Dds { header, header10, data: Vec::new() }.write(&mut bytes).map_err(unwritable)?;
    Ok(bytes)
}

fn four_cc(code: u32) -> PixelFormat {
    PixelFormat {
        flags: PixelFormatFlags::FOURCC,
        fourcc: Some(FourCC(code)),
        ..Default::default()
    }
}

/// How the original header describes `format`, if it can.
fn original_pixel_format(format: &Format) -> Option<PixelFormat> {
    match format.coding {
        // Readers disagree on which way round the masks of this one are.
        _ if format.dxgi == DxgiFormat::R10G10B10A2_UNorm => None,
        Coding::Masks(masks) if !format.name.ends_with("-srgb") => {
            let [r_bit_mask, g_bit_mask, b_bit_mask, a_bit_mask] = masks.map(Some);
            let mut flags = match format.has_one_channel() {
                true => PixelFormatFlags::LUMINANCE,
                false => PixelFormatFlags::RGB,
            };
            flags.set(PixelFormatFlags::ALPHA_PIXELS, masks[3] != 0);
            let rgb_bit_count = Some(8 * format.bytes);
            Some(PixelFormat {
                flags,
                rgb_bit_count,
                r_bit_mask,
                g_bit_mask,
                b_bit_mask,
                a_bit_mask,
                ..Default::default()
            })
        }
        _ => FOUR_CCS
            .iter()
            .find(|(_, name)| *name == format.name)
            .map(|(code, _)| four_cc(u32::from_le_bytes(**code))),
    }
}
