//! The formats of a texture's elements.

use std::fmt;

use ddsfile::DxgiFormat::{self, *};

use self::Coding::*;
use crate::{Error, Result};

/// How an element holds its pixels. Channels are in the order red, green, blue, alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::files) enum Coding {
    /// Unsigned fractions in these bits of a little-endian word. An absent channel has none.
    Masks([u32; 4]),
    /// A 16-bit unsigned fraction for each channel.
    Unorm16,
    Float16,
    Float32,
    /// Unsigned floats of 11, 11 and 10 bits.
    PackedFloats,
    /// Three 9-bit mantissas and one exponent.
    SharedExponent,
    /// 4x4 pixels in BC1 to BC7.
    Bc {
        number: u8,
        signed: bool,
    },
}

/// What the elements of a texture are, such as `rgba8` or `bc7`. It prints as that name.
#[derive(Debug, PartialEq)]
pub struct Format {
    pub(in crate::files) name: &'static str,
    pub(in crate::files) bytes: u32,
    pub(in crate::files) coding: Coding,
    /// `Unknown` if Direct3D 10 lacks it.
    pub(in crate::files) dxgi: DxgiFormat,
}

const RGBA8: Coding = Masks([0xff, 0xff00, 0xff_0000, 0xff00_0000]);
const BGRA8: Coding = Masks([0xff_0000, 0xff00, 0xff, 0xff00_0000]);

const fn bc(number: u8) -> Coding {
    Bc { number, signed: false }
}

const fn signed_bc(number: u8) -> Coding {
    Bc { number, signed: true }
}

const fn row(name: &'static str, bytes: u32, coding: Coding, dxgi: DxgiFormat) -> Format {
    Format { name, bytes, coding, dxgi }
}

pub(in crate::files) const FORMATS: &[Format] = &[
    row("r8", 1, Masks([0xff, 0, 0, 0]), R8_UNorm),
    row("rg8", 2, Masks([0xff, 0xff00, 0, 0]), R8G8_UNorm),
    row("rgba8", 4, RGBA8, R8G8B8A8_UNorm),
    row("rgba8-srgb", 4, RGBA8, R8G8B8A8_UNorm_sRGB),
    row("bgra8", 4, BGRA8, B8G8R8A8_UNorm),
    row("bgra8-srgb", 4, BGRA8, B8G8R8A8_UNorm_sRGB),
    row("rgbx8", 4, Masks([0xff, 0xff00, 0xff_0000, 0]), Unknown),
    row("bgrx8", 4, Masks([0xff_0000, 0xff00, 0xff, 0]), B8G8R8X8_UNorm),
    row("rgb10a2", 4, Masks([0x3ff, 0xf_fc00, 0x3ff0_0000, 0xc000_0000]), R10G10B10A2_UNorm),
    row("bgr10a2", 4, Masks([0x3ff0_0000, 0xf_fc00, 0x3ff, 0xc000_0000]), Unknown),
    row("b5g6r5", 2, Masks([0xf800, 0x7e0, 0x1f, 0]), B5G6R5_UNorm),
    row("bgr5a1", 2, Masks([0x7c00, 0x3e0, 0x1f, 0x8000]), B5G5R5A1_UNorm),
    row("bgra4", 2, Masks([0xf00, 0xf0, 0xf, 0xf000]), B4G4R4A4_UNorm),
    row("r16", 2, Masks([0xffff, 0, 0, 0]), R16_UNorm),
    row("rg16", 4, Masks([0xffff, 0xffff_0000, 0, 0]), R16G16_UNorm),
    row("rgba16", 8, Unorm16, R16G16B16A16_UNorm),
    row("r16f", 2, Float16, R16_Float),
    row("rg16f", 4, Float16, R16G16_Float),
    row("rgba16f", 8, Float16, R16G16B16A16_Float),
    row("r32f", 4, Float32, R32_Float),
    row("rg32f", 8, Float32, R32G32_Float),
    row("rgba32f", 16, Float32, R32G32B32A32_Float),
    row("rg11b10f", 4, PackedFloats, R11G11B10_Float),
    row("rgb9e5", 4, SharedExponent, R9G9B9E5_SharedExp),
    row("bc1", 8, bc(1), BC1_UNorm),
    row("bc1-srgb", 8, bc(1), BC1_UNorm_sRGB),
    row("bc2", 16, bc(2), BC2_UNorm),
    row("bc2-srgb", 16, bc(2), BC2_UNorm_sRGB),
    row("bc3", 16, bc(3), BC3_UNorm),
    row("bc3-srgb", 16, bc(3), BC3_UNorm_sRGB),
    row("bc4", 8, bc(4), BC4_UNorm),
    row("bc4s", 8, signed_bc(4), BC4_SNorm),
    row("bc5", 16, bc(5), BC5_UNorm),
    row("bc5s", 16, signed_bc(5), BC5_SNorm),
    row("bc6h", 16, bc(6), BC6H_UF16),
    row("bc6hs", 16, signed_bc(6), BC6H_SF16),
    row("bc7", 16, bc(7), BC7_UNorm),
    row("bc7-srgb", 16, bc(7), BC7_UNorm_sRGB),
];

const ALIASES: &[(&str, &str)] = &[
    ("bc6", "bc6h"),
    ("dxt1", "bc1"),
    ("dxt3", "bc2"),
    ("dxt5", "bc3"),
    ("rgb565", "b5g6r5"),
    ("r11g11b10f", "rg11b10f"),
    ("d16", "r16"),
    ("d32f", "r32f"),
];

impl Format {
    /// The names of all formats, with commas between them.
    pub fn names() -> String {
        FORMATS.iter().map(|format| format.name).collect::<Vec<_>>().join(", ")
    }

    /// Finds a format by our name, an alias or DXGI's name, in any case and with or without `-` and `_`.
    ///
    /// # Errors
    /// No format has that name.
    pub fn named(text: &str) -> Result<&'static Self> {
        let plain = |name: &str| name.to_ascii_lowercase().replace(['-', '_'], "");
        let typed = plain(text);
        let typed = typed.strip_prefix("dxgiformat").unwrap_or(&typed);
        let name =
            ALIASES.iter().find(|(alias, _)| *alias == typed).map_or(typed, |(_, name)| name);
        let found = FORMATS.iter().find(|format| {
            plain(format.name) == name
                || format.dxgi != Unknown && plain(&format!("{:?}", format.dxgi)) == name
        });
        found.ok_or_else(|| {
            Error::argument(format!("no format is named {text:?}; use {}", Self::names()))
        })
    }

    /// The name that it prints as.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The bytes of an element.
    pub fn bytes(&self) -> u32 {
        self.bytes
    }

    fn is_compressed(&self) -> bool {
        matches!(self.coding, Bc { .. })
    }

    /// The columns and rows of pixels in an element.
    pub fn pixels(&self) -> (u32, u32) {
        if self.is_compressed() { (4, 4) } else { (1, 1) }
    }

    pub(in crate::files) fn has_one_channel(&self) -> bool {
        matches!(
            (self.coding, self.bytes),
            (Masks([_, 0, 0, 0]) | Bc { number: 4, .. }, _) | (Float16, 2) | (Float32, 4)
        )
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
