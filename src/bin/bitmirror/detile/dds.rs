//! DDS files. They hold each layer's whole mip chain in turn, whereas a surface is copied a level
//! of all layers at a time.

use std::io::{ErrorKind, Read};

use anyhow::{Result, anyhow, bail, ensure};
use bitmirror::detile::Surface;
use ddsfile::{
    AlphaMode, Caps2, D3D10ResourceDimension, DataFormat, DxgiFormat, FourCC, Header, Header10,
    MiscFlag, PixelFormat, PixelFormatFlags,
};

use super::format::{Coding, FORMATS, Format};
use super::texture::Texture;
use crate::shared::exit::{usage, warn};

/// The formats of the original header's four-character codes. We write the first code of each.
const FOUR_CCS: &[(&[u8; 4], &str)] = &[
    (b"DXT1", "bc1"),
    (b"DXT3", "bc2"),
    (b"DXT2", "bc2"),
    (b"DXT5", "bc3"),
    (b"DXT4", "bc3"),
    (b"ATI1", "bc4"),
    (b"BC4U", "bc4"),
    (b"BC4S", "bc4s"),
    (b"ATI2", "bc5"),
    (b"BC5U", "bc5"),
    (b"BC5S", "bc5s"),
];

/// Direct3D 9's format numbers, which some writers put in the same field. We only read them.
const NUMBERS: &[(u32, &str)] = &[
    (FourCC::A16B16G16R16, "rgba16"),
    (FourCC::R16F, "r16f"),
    (FourCC::G16R16F, "rg16f"),
    (FourCC::A16B16G16R16F, "rgba16f"),
    (FourCC::R32F, "r32f"),
    (FourCC::G32R32F, "rg32f"),
    (FourCC::A32B32G32R32F, "rgba32f"),
];

/// The start of a file. It has the DX10 extension only where it must, since fewer programs read that.
pub fn header(texture: &Texture, format: &Format, cube: bool) -> Result<Vec<u8>> {
    let Texture { size: (width, height), depth, layers, levels, .. } = *texture;
    let longest = width.max(height).max(depth.unwrap_or(1)).ilog2() + 1;
    if levels > longest {
        return Err(usage(format!(
            "a DDS file of this size has at most {longest} levels, not {levels}"
        )));
    }
    if cube && (width != height || !layers.is_multiple_of(6)) {
        return Err(usage("--cube needs a square size, and 6 layers for each cube"));
    }
    let (across, down) = format.pixels();
    let factors = [width.div_ceil(across), height.div_ceil(down), depth.unwrap_or(1), format.bytes];
    if factors.map(u64::from).iter().product::<u64>() > u32::MAX.into() {
        return Err(usage("a level of a DDS file must be smaller than 4 GB"));
    }

    let count = if cube { layers / 6 } else { layers };
    let original = original_pixel_format(format).filter(|_| count == 1);
    if original.is_none() && format.dxgi == DxgiFormat::Unknown {
        return Err(usage(format!("DDS has no arrays of {format}")));
    }
    let caps2 = match depth {
        Some(_) => Some(Caps2::VOLUME),
        None => cube.then_some(Caps2::CUBEMAP | Caps2::CUBEMAP_ALLFACES),
    };
    // The header takes only a pitch from this, and the formats that DXGI lacks all have 4 bytes.
    let sized_like =
        if format.dxgi == DxgiFormat::Unknown { DxgiFormat::R32_UInt } else { format.dxgi };
    let mut header =
        Header::new_dxgi(height, width, depth, sized_like, Some(levels), Some(layers), caps2)?;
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
    ddsfile::Dds { header, header10, data: Vec::new() }.write(&mut bytes)?;
    Ok(bytes)
}

/// Completes a file. Each of `levels` holds all the layers.
pub fn encode(header: Vec<u8>, levels: &[Vec<u8>], layers: u32) -> Vec<u8> {
    let mut file = header;
    for layer in 0..layers as usize {
        for level in levels {
            let bytes = level.len() / layers as usize;
            file.extend_from_slice(&level[layer * bytes..][..bytes]);
        }
    }
    file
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

pub struct Dds {
    pub texture: Texture,
    data: Vec<u8>,
}

impl Dds {
    pub fn read(input: impl Read) -> Result<Self> {
        let ddsfile::Dds { header, header10, data } =
            ddsfile::Dds::read(input).map_err(|error| match error {
                ddsfile::Error::Io(cause) if cause.kind() != ErrorKind::UnexpectedEof => {
                    cause.into()
                }
                ddsfile::Error::Io(_) => anyhow!("the file ends inside its DDS header"),
                other => anyhow!("not a DDS file: {other}"),
            })?;
        let (format, element_bytes, element_pixels) = match &header10 {
            Some(header10) => dxgi_elements(header10.dxgi_format)?,
            None => original_elements(&header.spf)?,
        };
        ensure!(
            matches!(element_bytes, 1 | 2 | 4 | 8 | 16),
            "its pixels have {element_bytes} bytes, but a surface's have 1, 2, 4, 8 or 16"
        );
        // Writers leave counts of 1 as 0, and mark a volume in any of three ways.
        let slices = header.depth.unwrap_or(1).max(1);
        let volume = slices > 1
            || header.caps2.contains(Caps2::VOLUME)
            || header10
                .as_ref()
                .is_some_and(|h| h.resource_dimension == D3D10ResourceDimension::Texture3D);
        let layers = match &header10 {
            Some(h) if h.misc_flag.contains(MiscFlag::TEXTURECUBE) => {
                h.array_size.max(1).saturating_mul(6)
            }
            Some(h) => h.array_size.max(1),
            None => (header.caps2 & Caps2::CUBEMAP_ALLFACES).bits().count_ones().max(1),
        };
        let (size, depth) = ((header.width, header.height), volume.then_some(slices));
        let levels = header.mip_map_count.unwrap_or(1).max(1);
        let texture =
            Texture { size, depth, layers, levels, element_bytes, element_pixels, format };
        // Any mode would do: a header that describes no surface is the file's fault, not the flags'.
        texture.surface(bitmirror::detile::Mode::LINEAR, Default::default())?;
        Ok(Self { texture, data })
    }

    /// Each level of all the layers, for a surface that lays this texture out.
    pub fn levels(&self, surface: &Surface) -> Result<Vec<Vec<u8>>> {
        let layers = self.texture.layers as usize;
        let sizes =
            (0..self.texture.levels).map(|level| Ok(surface.level(level)?.linear_bytes / layers));
        let sizes: Vec<usize> = sizes.collect::<Result<_>>()?;
        let chain_bytes: usize = sizes.iter().sum();
        let (found, needed) = (self.data.len(), chain_bytes * layers);
        ensure!(
            found >= needed,
            "it has {found} bytes of pixels, but its header describes {needed}"
        );
        if found > needed {
            warn(format_args!(
                "the DDS file has {found} bytes of pixels, of which its header describes {needed}"
            ));
        }
        let mut levels = vec![Vec::new(); sizes.len()];
        for mut chain in self.data[..needed].chunks(chain_bytes) {
            for (level, &bytes) in levels.iter_mut().zip(&sizes) {
                level.extend_from_slice(&chain[..bytes]);
                chain = &chain[bytes..];
            }
        }
        Ok(levels)
    }
}

/// The format if we have a name for it, and the bytes and pixels of an element. Tiling needs no name.
type Elements = (Option<&'static Format>, u32, (u32, u32));

fn dxgi_elements(dxgi: DxgiFormat) -> Result<Elements> {
    let format = FORMATS.iter().find(|format| format.dxgi == dxgi);
    // From AYUV on, all but the one that we name are video, palettes or ASTC.
    let plain = format.is_some() || (dxgi as u32) < DxgiFormat::AYUV as u32;
    match (dxgi.get_block_size(), dxgi.get_bits_per_pixel()) {
        (Some(bytes), _) if plain => Ok((format, bytes, (4, 4))),
        (_, Some(bits)) if plain && dxgi.get_pitch(1) == Some(u32::from(bits) / 8) => {
            Ok((format, u32::from(bits) / 8, (1, 1)))
        }
        _ => bail!("its format, {dxgi:?}, is not covered"),
    }
}

fn original_elements(spf: &PixelFormat) -> Result<Elements> {
    if let Some(FourCC(code)) = spf.fourcc {
        let codes = FOUR_CCS.iter().map(|&(code, name)| (u32::from_le_bytes(*code), name));
        let Some((_, name)) = codes.chain(NUMBERS.iter().copied()).find(|known| known.0 == code)
        else {
            bail!("its format, \"{}\", is not covered", code.to_le_bytes().escape_ascii());
        };
        let format = Format::named(name)?;
        return Ok((Some(format), format.bytes, format.pixels()));
    }
    // ddsfile drops the bit count of a format with only alpha, which is 8.
    let bits = spf.rgb_bit_count.or(spf.flags.contains(PixelFormatFlags::ALPHA).then_some(8));
    let Some(bits) = bits.filter(|bits| bits.is_multiple_of(8)) else {
        bail!("its pixels are not whole bytes of colour, luminance or alpha");
    };
    let masks = [spf.r_bit_mask, spf.g_bit_mask, spf.b_bit_mask, spf.a_bit_mask];
    let coding = Coding::Masks(masks.map(Option::unwrap_or_default));
    let format = FORMATS.iter().find(|format| (format.coding, format.bytes) == (coding, bits / 8));
    Ok((format, bits / 8, (1, 1)))
}
