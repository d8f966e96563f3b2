//! The names of GPUs and of swizzle modes.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A GPU's arrangement of pipes and packers, on which most modes' addresses depend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Config {
    /// `ps5`: the PlayStation 5, with 16 pipes and no RB+.
    #[default]
    Ps5,
    /// `sharpemu`: what SharpEmu's tables assume, which is RB+ with 16 pipes and 8 packers.
    SharpEmu,
    /// `navi21`: the Radeon RX 6800 and 6900, RB+ with 16 pipes and 16 packers.
    Navi21,
    /// `vangogh`: the Steam Deck, RB+ with 4 pipes and 2 packers.
    VanGogh,
}

impl Config {
    /// Every configuration.
    pub const ALL: &[Self] = &[Self::Ps5, Self::SharpEmu, Self::Navi21, Self::VanGogh];

    /// The lower-case name, which [`str::parse`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ps5 => "ps5",
            Self::SharpEmu => "sharpemu",
            Self::Navi21 => "navi21",
            Self::VanGogh => "vangogh",
        }
    }

    /// The bits of a pipeBankXor that reach the address.
    pub(super) fn pipe_bank_xor_mask(self) -> u32 {
        if self == Self::VanGogh { 0xf3 } else { 0xcf }
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Config {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|config| config.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            Error::argument(format!("no configuration is named {name:?}; use {}", list(Self::ALL)))
        })
    }
}

/// addrlib's names, by number.
#[rustfmt::skip]
const MODE_NAMES: [&str; 32] = [
    "LINEAR",   "256B_S",   "256B_D",   "256B_R",
    "4KB_Z",    "4KB_S",    "4KB_D",    "4KB_R",
    "64KB_Z",   "64KB_S",   "64KB_D",   "64KB_R",
    "VAR_Z",    "VAR_S",    "VAR_D",    "VAR_R",
    "64KB_Z_T", "64KB_S_T", "64KB_D_T", "64KB_R_T",
    "4KB_Z_X",  "4KB_S_X",  "4KB_D_X",  "4KB_R_X",
    "64KB_Z_X", "64KB_S_X", "64KB_D_X", "64KB_R_X",
    "VAR_Z_X",  "VAR_S_X",  "VAR_D_X",  "VAR_R_X",
];

/// A swizzle mode of GFX10. It prints as `27 (64KB_R_X)`, and parses from either part. A name may
/// be in any case, and may start with `SW_` or `ADDR_SW_`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mode(u32);

impl Mode {
    /// Every mode that swizzles, which is all but [`Self::LINEAR`].
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self(1), Self(2), Self(5), Self(6), Self(9), Self(10), Self(17), Self(18),
        Self(21), Self(22), Self(24), Self(25), Self(26), Self(27),
    ];

    /// Mode 0: plain rows, each padded to a multiple of 256 bytes.
    pub const LINEAR: Self = Self(0);

    /// The order of depth buffers.
    pub(super) const DEPTH: Self = Self(24);

    /// The mode with this number in a texture descriptor's `SW_MODE`.
    ///
    /// # Errors
    /// addrlib rejects the mode on GFX10, or it has variable blocks.
    pub fn from_number(number: u32) -> Result<Self> {
        let mode = Self(number);
        let problem = match number {
            _ if mode == Self::LINEAR || Self::ALL.contains(&mode) => return Ok(mode),
            12..=15 | 28..=31 => format!("mode {mode} has variable blocks, which are not covered"),
            32.. => format!("there is no mode {number}"),
            _ => format!("mode {mode} does not exist on GFX10: addrlib rejects it"),
        };
        Err(Error::argument(format!("{problem}; use 0, {}", list(Self::ALL.iter().map(|m| m.0)))))
    }

    /// The value of `SW_MODE`.
    pub fn number(self) -> u32 {
        self.0
    }

    /// addrlib's name without its `ADDR_SW_`, such as `64KB_R_X`.
    pub fn name(self) -> &'static str {
        MODE_NAMES[self.0 as usize]
    }

    /// Whether each slice of a volume is laid out as a layer of a 2D array is.
    pub(super) fn stores_volumes_as_arrays(self) -> bool {
        matches!(self.0, 24 | 27)
    }

    /// Whether it is a `_T` or `_X` mode.
    pub(super) fn takes_pipe_bank_xor(self) -> bool {
        self.0 >= 16
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.0, self.name())
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let upper = text.to_ascii_uppercase();
        let bare = upper.strip_prefix("ADDR_SW_").or(upper.strip_prefix("SW_")).unwrap_or(&upper);
        let named = MODE_NAMES.iter().position(|&name| name == bare);
        let number = named.map(|number| number as u32).or(text.parse().ok()).ok_or_else(|| {
            Error::argument(format!("{text:?} is no mode: give a number or a name like 64KB_R_X"))
        })?;
        Self::from_number(number)
    }
}

fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
