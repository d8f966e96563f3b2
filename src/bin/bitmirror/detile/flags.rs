//! The flags that describe a surface, in both directions.

use std::fmt::Display;

use anyhow::{Context, Result};
use bitmirror::detile::{Config, SurfaceOptions};
use bitmirror::files::texture::{Format, Texture};

use crate::shared::execution::ExecutionArgs;
use crate::shared::exit::usage;

#[derive(clap::Args)]
pub struct Flags {
    /// The size of level 0, in elements, or in pixels with --block or --format
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    #[arg(long, value_name = "NAME", value_parser = Format::named,
        help = "What the elements are, such as rgba8 or bc7; it implies --bpe and --block",
        long_help = format!("What the elements are; it implies --bpe and --block: {}", Format::names()))]
    format: Option<&'static Format>,
    /// Bytes per element: 1, 2, 4, 8 or 16
    #[arg(long, value_name = "N")]
    bpe: Option<u32>,
    /// The pixels in an element of a compressed format: 4x4 for BC1 to BC7 [default: 1x1]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    block: Option<(u32, u32)>,
    /// The GPU: ps5, sharpemu, navi21 or vangogh [default: ps5]
    #[arg(long, value_name = "NAME")]
    pub config: Option<Config>,
    /// The slices in level 0 of a volume [default: a 2D surface]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Array layers or cube faces [default: 1]
    #[arg(long, value_name = "N")]
    layers: Option<u32>,
    /// For layers cut out of an array, the index that the first one had there
    #[arg(long, value_name = "N", default_value_t = 0)]
    first_layer: u32,
    /// Mip levels in the tiled surface [default: 1]
    #[arg(long, value_name = "N")]
    levels: Option<u32>,
    /// The mip level to copy, or the first to put in a .dds
    #[arg(long, value_name = "L", default_value_t = 0)]
    pub level: u32,
    /// The surface's pipeBankXor, in decimal or as 0x... [default: 0]
    #[arg(long, value_name = "N", value_parser = parse_number::<u32>)]
    pub pipe_bank_xor: Option<u32>,
    /// In mode 0, the elements from one row to the next [default: a row, padded to 256 bytes]
    #[arg(long, value_name = "N", value_parser = parse_number::<u32>)]
    pitch: Option<u32>,
    /// The byte of IN at which the data starts, in decimal or as 0x...
    #[arg(long, value_name = "N", value_parser = parse_number::<u64>)]
    pub offset: Option<u64>,
    #[command(flatten)]
    pub execution: ExecutionArgs,
}

fn parse_size(text: &str) -> Result<(u32, u32)> {
    let sides = text.split_once(['x', 'X']).filter(|(_, height)| !height.contains(['x', 'X']));
    let (width, height) = sides.context("expected a size like 1920x1080; slices go in --depth")?;
    Ok((width.parse()?, height.parse()?))
}

fn parse_number<T: TryFrom<u64>>(text: &str) -> Result<T> {
    let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let number = hex.map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16))?;
    T::try_from(number).ok().context("the number is too large")
}

impl Flags {
    /// The texture that the flags alone describe.
    pub fn texture(&self) -> Result<Texture> {
        let size = self.size.ok_or_else(|| usage("--size is required"))?;
        let bytes = self.bpe.or(self.format.map(Format::bytes));
        let mut texture =
            Texture::new(size, bytes.ok_or_else(|| usage("--format or --bpe is required"))?);
        (texture.layers, texture.levels) = (self.layers.unwrap_or(1), self.levels.unwrap_or(1));
        (texture.depth, texture.element_pixels) = (self.depth, self.block.unwrap_or((1, 1)));
        if let Some(format) = self.format {
            texture = texture.with_format(format);
            self.check_elements(&texture, format.name())?;
        }
        Ok(texture)
    }

    /// The options that are not part of a texture.
    pub fn options(&self) -> SurfaceOptions {
        let mut options = SurfaceOptions::default()
            .with_config(self.config.unwrap_or_default())
            .with_first_layer(self.first_layer)
            .with_pipe_bank_xor(self.pipe_bank_xor.unwrap_or(0));
        options.pitch = self.pitch;
        options
    }

    /// Refuses flags that contradict the DDS file `name`.
    pub fn check_against(&self, file: &Texture, name: &str) -> Result<()> {
        if self.level != 0 {
            return Err(usage("tile takes every level of a DDS file, so --level has no use"));
        }
        agree("size", self.size.map(sides), sides(file.size), name)?;
        let depth = file.depth.map_or("none".into(), |depth| depth.to_string());
        agree("depth", self.depth.map(|depth| depth.to_string()), depth, name)?;
        agree("layers", self.layers, file.layers, name)?;
        agree("levels", self.levels, file.levels, name)?;
        if let Some(given) = self.format {
            // Older DDS headers cannot say sRGB, and it changes no byte.
            let stem = |format: &Format| format.name().trim_end_matches("-srgb");
            let fits = (given.bytes(), given.pixels()) == (file.element_bytes, file.element_pixels);
            let found = file.format.map_or(if fits { stem(given) } else { "another" }, stem);
            agree("format", Some(stem(given)), found, name)?;
        }
        self.check_elements(file, name)
    }

    fn check_elements(&self, texture: &Texture, source: &str) -> Result<()> {
        agree("bpe", self.bpe, texture.element_bytes, source)?;
        agree("block", self.block.map(sides), sides(texture.element_pixels), source)
    }

    /// The flags that were given to describe the texture and its place, for another command line.
    pub fn repeated(&self) -> Vec<String> {
        let number = |value: Option<u32>| value.map(|value| value.to_string());
        let unless_zero = |value: u32| number(Some(value).filter(|&value| value != 0));
        let flags = [
            ("size", self.size.map(sides)),
            ("format", self.format.map(Format::to_string)),
            ("bpe", number(self.bpe)),
            ("block", self.block.map(sides)),
            ("layers", number(self.layers)),
            ("first-layer", unless_zero(self.first_layer)),
            ("levels", number(self.levels)),
            ("level", unless_zero(self.level)),
            ("pitch", number(self.pitch)),
            ("offset", self.offset.map(|offset| format!("{offset:#x}"))),
        ];
        flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag} {}", value?))).collect()
    }
}

fn sides((width, height): (u32, u32)) -> String {
    format!("{width}x{height}")
}

fn agree<T: PartialEq + Display>(
    flag: &str,
    given: Option<T>,
    found: T,
    source: &str,
) -> Result<()> {
    match given {
        Some(given) if given != found => {
            Err(usage(format!("--{flag} is {given}, but {source} has {found}")))
        }
        _ => Ok(()),
    }
}
