//! `bitmirror detile` and `bitmirror tile`.

use std::io::Write;
use std::num::ParseIntError;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bitmirror::Arithmetic;
use bitmirror::detile::{Config, Level, Mode, Surface, SurfaceOptions};

use crate::shared::execution::ExecutionArgs;
use crate::shared::exit::{usage, warn};
use crate::shared::files::{self, Output};
use crate::shared::png::{self, ColorType};

#[allow(dead_code)]
pub type TileArgs = Args;

#[derive(clap::Args)]
#[command(after_help = "Linear data is one level, tightly packed, layer by layer. \
    Tiled data is the whole surface; `tile` leaves its padding and other levels zero.")]
pub struct Args {
    /// The raw surface, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The result, or - for standard output; `detile` shows 1- and 4-byte elements in a .png
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The swizzle mode, as a number or a name: 27 or 64KB_R_X
    #[arg(long, value_name = "N")]
    mode: Mode,
    /// Bytes per element: 1, 2, 4, 8 or 16
    #[arg(long, value_name = "N")]
    bpe: u32,
    /// The size of level 0, in elements, or in pixels with --block
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: (u32, u32),
    /// The pixels in an element of a compressed format: 4x4 for BC1 to BC7
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "1x1")]
    block: (u32, u32),
    /// The GPU: ps5, sharpemu, navi21 or vangogh
    #[arg(long, value_name = "NAME", default_value_t)]
    config: Config,
    /// Array layers or cube faces
    #[arg(long, value_name = "N", default_value_t = 1)]
    layers: u32,
    /// For layers cut out of an array, the index that the first one had there
    #[arg(long, value_name = "N", default_value_t = 0)]
    first_layer: u32,
    /// Mip levels in the tiled surface
    #[arg(long, value_name = "N", default_value_t = 1)]
    levels: u32,
    /// The mip level to copy
    #[arg(long, value_name = "L", default_value_t = 0)]
    level: u32,
    /// The surface's pipeBankXor, in decimal or as 0x...
    #[arg(long, value_name = "N", value_parser = parse_number, default_value_t = 0)]
    pipe_bank_xor: u32,
    #[command(flatten)]
    execution: ExecutionArgs,
}

fn parse_size(text: &str) -> Result<(u32, u32)> {
    let (width, height) = text.split_once(['x', 'X']).context("expected a size like 1920x1080")?;
    Ok((width.parse()?, height.parse()?))
}

fn parse_number(text: &str) -> Result<u32, ParseIntError> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16))
}

impl Args {
    fn describe(&self) -> Result<(Surface, Level)> {
        let options = SurfaceOptions::default()
            .with_config(self.config)
            .with_layers(self.layers)
            .with_first_layer(self.first_layer)
            .with_levels(self.levels)
            .with_pipe_bank_xor(self.pipe_bank_xor)
            .with_pixels_per_element(self.block.0, self.block.1);
        let (width, height) = self.size;
        let surface = Surface::new(self.mode, self.bpe, width, height, options).map_err(usage)?;
        let level = surface.level(self.level).map_err(usage)?;
        Ok((surface, level))
    }

    /// The input, which must have at least `needed` bytes.
    fn read(&self, needed: usize) -> Result<Vec<u8>> {
        let bytes = files::read(&self.input)?;
        let (name, found) = (files::input_name(&self.input), bytes.len());
        ensure!(found >= needed, "{name} has {found} bytes, but the surface needs {needed}");
        if found > needed {
            warn(format_args!("{name} has {found} bytes, of which the surface uses {needed}"));
        }
        Ok(bytes)
    }

    fn write(&self, bytes: &[u8]) -> Result<ExitCode> {
        Output::create(&self.output, &[&self.input])?.write_all(bytes)?;
        Ok(ExitCode::SUCCESS)
    }
}

pub fn detile(args: Args) -> Result<ExitCode> {
    let (surface, level) = args.describe()?;
    let colour = match (files::has_extension(&args.output, "png"), args.bpe) {
        (false, _) => None,
        (true, 1) => Some(ColorType::Grayscale),
        (true, 4) => Some(ColorType::Rgba),
        (true, size) => {
            return Err(usage(format!("a PNG shows 1- and 4-byte elements, not {size}-byte ones")));
        }
    };
    let execution = args.execution.start(Arithmetic::SPEC)?;
    let tiled = args.read(surface.tiled_bytes())?;
    let mut linear = vec![0; level.linear_bytes];
    surface.detile(&tiled, args.level, &mut linear, execution)?;
    let Some(colour) = colour else { return args.write(&linear) };
    let rows = level.height as usize * args.layers as usize;
    args.write(&png::encode(&linear, level.width as usize, rows, colour)?)
}

pub fn tile(args: Args) -> Result<ExitCode> {
    let (surface, level) = args.describe()?;
    if [&args.input, &args.output].iter().any(|path| files::has_extension(path, "png")) {
        return Err(usage("tile reads and writes raw elements, not PNG"));
    }
    let execution = args.execution.start(Arithmetic::SPEC)?;
    let linear = args.read(level.linear_bytes)?;
    // A small level can belong to a surface of any size.
    let (mut tiled, bytes) = (Vec::new(), surface.tiled_bytes());
    tiled.try_reserve_exact(bytes).with_context(|| format!("cannot hold {bytes} tiled bytes"))?;
    tiled.resize(bytes, 0);
    surface.tile(&linear, args.level, &mut tiled, execution)?;
    args.write(&tiled)
}
