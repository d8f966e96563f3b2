//! Reading a DDS file, with the mistakes that real writers make in its header.

use std::io::{ErrorKind, Read};

use ddsfile::{
    Caps2, D3D10ResourceDimension, DataFormat, DxgiFormat, FourCC, Header, Header10, MiscFlag,
    PixelFormat, PixelFormatFlags,
};

use super::FOUR_CCS;
use crate::base::error::ensure;
use crate::detile::{Mode, Surface, SurfaceOptions};
use crate::files::texture::format::{Coding, FORMATS};
use crate::files::texture::{Format, Texture, tile_levels};
use crate::{Error, Execution, Result};

/// The bytes of the signature and the original header.
const HEADER_BYTES: usize = 128;

/// The fields in which the header and its pixel format give their own sizes: the offset of each,
/// and its right value. Some writers put 24 or 0 there, though the layout never varies.
const SIZE_FIELDS: [(usize, u32); 2] = [(4, 124), (76, 32)];

/// The offset of the number of mip levels.
const LEVELS_FIELD: usize = 28;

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

/// A DDS file in memory.
#[derive(Clone, Debug)]
pub struct Dds {
    texture: Texture,
    /// The bytes of each level of one layer.
    level_bytes: Vec<usize>,
    /// Everything after the header.
    data: Vec<u8>,
}

impl Dds {
    /// Reads a whole file, with either kind of header.
    ///
    /// # Errors
    /// Reading fails, the file is damaged or short, or its elements are not those of a surface.
    pub fn read(mut input: impl Read) -> Result<Self> {
        let mut start = Vec::new();
        input.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut start)?;
        let mut counted_levels = 0;
        if let Some(header) = start.first_chunk_mut::<HEADER_BYTES>() {
            let words = header.as_chunks_mut::<4>().0;
            SIZE_FIELDS.iter().for_each(|&(at, size)| words[at / 4] = size.to_le_bytes());
            counted_levels = u32::from_le_bytes(words[LEVELS_FIELD / 4]);
        }
        let file = ddsfile::Dds::read(start.chain(input)).map_err(|error| match error {
            ddsfile::Error::Io(cause) if cause.kind() != ErrorKind::UnexpectedEof => cause.into(),
            ddsfile::Error::Io(_) => Error::malformed("the file ends inside its DDS header"),
            other => Error::malformed(format!("not a DDS file: {other}")),
        })?;
        let stated = describe(&file.header, file.header10.as_ref())?;

        // Some writers count the faces of cubes where they should count cubes, and some leave out
        // the flag for the number of levels. Only a length that fits exactly overrules the header.
        let may_count_faces = file.header10.as_ref().is_some_and(|header| {
            header.misc_flag.contains(MiscFlag::TEXTURECUBE) && header.array_size % 6 == 0
        });
        let fewer_layers = if may_count_faces { (stated.layers / 6).max(6) } else { stated.layers };
        let readings = [stated.layers, fewer_layers].into_iter().flat_map(|layers| {
            [stated.levels, counted_levels].map(|levels| Texture { layers, levels, ..stated })
        });
        let found = file.data.len();
        let fits = |texture: &Texture| {
            level_bytes(texture).is_ok_and(|sizes| all_bytes(texture, &sizes) == found)
        };
        let texture = { readings }.find(fits).unwrap_or(stated);
        // A header that describes no surface is the fault of the file, and not of the caller.
        let level_bytes =
            level_bytes(&texture).map_err(|error| Error::malformed(error.to_string()))?;
        let needed = all_bytes(&texture, &level_bytes);
        ensure!(
            found >= needed,
            "it has {found} bytes of pixels, but its header describes {needed}"
        );
        Ok(Self { texture, level_bytes, data: file.data })
    }

    /// What it holds.
    pub fn texture(&self) -> Texture {
        self.texture
    }

    /// How many bytes follow the pixels that its header describes.
    pub fn surplus_bytes(&self) -> usize {
        self.data.len() - all_bytes(&self.texture, &self.level_bytes)
    }

    /// Tiles every level and layer. `surface` must come from its texture's [`surface`](Texture::surface).
    ///
    /// # Errors
    /// `surface` is that of a larger texture, or there is not enough memory.
    pub fn tile(&self, surface: &Surface, execution: Execution) -> Result<Vec<u8>> {
        let (mut levels, mut rest) = (vec![Vec::new(); self.level_bytes.len()], &self.data[..]);
        for _ in 0..self.texture.layers {
            for (level, &bytes) in levels.iter_mut().zip(&self.level_bytes) {
                level.extend_from_slice(&rest[..bytes]);
                rest = &rest[bytes..];
            }
        }
        tile_levels(surface, &levels, 0, execution)
    }
}

/// The bytes of each level of one layer. They are the same in every mode.
fn level_bytes(texture: &Texture) -> Result<Vec<usize>> {
    let surface = texture.surface(Mode::LINEAR, SurfaceOptions::default())?;
    let of_level = |level| Ok(surface.level(level)?.linear_bytes / texture.layers as usize);
    (0..texture.levels).map(of_level).collect()
}

fn all_bytes(texture: &Texture, level_bytes: &[usize]) -> usize {
    level_bytes.iter().sum::<usize>() * texture.layers as usize
}

/// The texture that the headers state.
fn describe(header: &Header, header10: Option<&Header10>) -> Result<Texture> {
    let (format, element_bytes, element_pixels) = match header10 {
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
        || header10.is_some_and(|h| h.resource_dimension == D3D10ResourceDimension::Texture3D);
    let layers = match header10 {
        Some(h) if h.misc_flag.contains(MiscFlag::TEXTURECUBE) => {
            h.array_size.max(1).saturating_mul(6)
        }
        Some(h) => h.array_size.max(1),
        None => (header.caps2 & Caps2::CUBEMAP_ALLFACES).bits().count_ones().max(1),
    };
    let (size, depth) = ((header.width, header.height), volume.then_some(slices));
    let levels = header.mip_map_count.unwrap_or(1).max(1);
    Ok(Texture { size, depth, layers, levels, element_bytes, element_pixels, format })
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
        _ => Err(Error::malformed(format!("its format, {dxgi:?}, is not covered"))),
    }
}

fn original_elements(spf: &PixelFormat) -> Result<Elements> {
    if let Some(FourCC(code)) = spf.fourcc {
        let codes = FOUR_CCS.iter().map(|&(code, name)| (u32::from_le_bytes(*code), name));
        let Some((_, name)) = codes.chain(NUMBERS.iter().copied()).find(|known| known.0 == code)
        else {
            let letters = code.to_le_bytes();
            return Err(Error::malformed(format!(
                "its format, \"{}\", is not covered",
                letters.escape_ascii()
            )));
        };
        let format = Format::named(name)?;
        return Ok((Some(format), format.bytes, format.pixels()));
    }
    // ddsfile drops the bit count of a format with only alpha, which is 8.
    let bits = spf.rgb_bit_count.or(spf.flags.contains(PixelFormatFlags::ALPHA).then_some(8));
    let Some(bits) = bits.filter(|bits| bits.is_multiple_of(8)) else {
        return Err(Error::malformed(
            "its pixels are not whole bytes of colour, luminance or alpha",
        ));
    };
    let masks = [spf.r_bit_mask, spf.g_bit_mask, spf.b_bit_mask, spf.a_bit_mask];
    let coding = Coding::Masks(masks.map(Option::unwrap_or_default));
    let format = FORMATS.iter().find(|format| (format.coding, format.bytes) == (coding, bits / 8));
    // Direct3D's own tools exchange the red and blue masks of these two, so the header cannot tell.
    let format = format.filter(|format| !matches!(format.name, "rgb10a2" | "bgr10a2"));
    Ok((format, bits / 8, (1, 1)))
}
