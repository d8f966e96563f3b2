//! `bitmirror detile` and `bitmirror tile`.

mod flags;
mod identify;
mod input;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use bitmirror::detile::Mode;
use bitmirror::files::dds::{self, Dds};
use bitmirror::files::texture::{Format, Texture, detile_level, tile_levels};
use bitmirror::files::{Output, check_extension, has_extension};
use bitmirror::{Arithmetic, FileKind};

use self::flags::Flags;
use self::input::Input;
use crate::shared::exit::{usage, warn};

const NOTES: &str = "Raw linear data is one level, tightly packed, layer by layer or slice by slice. \
    Tiled data is the whole surface; `tile` leaves zero whatever it is not given. \
    Multisampled surfaces, DCC and HTILE are not covered.";

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub struct Args {
    /// The tiled data, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .png of one level, a .dds of all, or raw elements in a .raw or .bin; - for standard output
    #[arg(short, long, value_name = "OUT", required_unless_present = "identify")]
    output: Option<PathBuf>,
    /// The swizzle mode, as a number or a name: 27, 64KB_R_X, SW_LINEAR
    #[arg(long, value_name = "N", required_unless_present = "identify")]
    mode: Option<Mode>,
    /// Rank modes, configurations and pipeBankXors by how smooth a picture they give
    #[arg(long, conflicts_with_all = ["output", "depth"])]
    identify: bool,
    /// With --identify, print JSON
    #[arg(long, requires = "identify", conflicts_with = "output")]
    json: bool,
    /// Mark the layers of a .dds as the faces of cubes
    #[arg(long, conflicts_with = "depth")]
    cube: bool,
    /// Write raw elements, whatever the name of OUT
    #[arg(long, conflicts_with = "identify")]
    raw: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub struct TileArgs {
    /// A DDS file, which gives its own size and format, or else raw elements; - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The tiled surface, in a .raw or .bin; - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The swizzle mode, as a number or a name: 27, 64KB_R_X, SW_LINEAR
    #[arg(long, value_name = "N")]
    mode: Mode,
    /// Write the tiled surface, whatever the name of OUT
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn detile(args: Args) -> Result<ExitCode> {
    let Args { input, flags, .. } = &args;
    let texture = flags.texture()?;
    let (Some(output), Some(mode)) = (&args.output, args.mode) else {
        return identify::run(input, flags, &texture, args.mode, args.json);
    };
    let extension = output_extension(output, args.raw, &["png", "dds", "raw", "bin"])?;
    let output = Output::create(output, &[input])?;
    let surface = texture.surface(mode, flags.options()).map_err(usage)?;
    surface.level(flags.level).map_err(usage)?;
    let execution = flags.execution.start(Arithmetic::SPEC)?;
    let read = || Input::open(input, flags.offset)?.read_exactly(surface.tiled_bytes());

    output.write_whole(&match extension {
        Some("dds") => {
            let format = shown_as(&texture, "DDS file")?;
            let writer = dds::Writer::new(&texture.with_format(format), flags.level, args.cube)
                .map_err(usage)?;
            if texture.format.is_none() {
                warn(format_args!("without --format, the DDS file calls its elements {format}"));
            }
            writer.detile(&surface, &read()?, execution)?
        }
        Some("png") => {
            let texture = texture.with_format(shown_as(&texture, "PNG")?);
            texture
                .to_png(flags.level, &detile_level(&surface, &read()?, flags.level, execution)?)?
        }
        _ => detile_level(&surface, &read()?, flags.level, execution)?,
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn tile(TileArgs { input: path, output, mode, raw, flags }: TileArgs) -> Result<ExitCode> {
    let is_written_as = |extension| !raw && has_extension(&output, extension);
    if has_extension(&path, "png") || is_written_as("png") {
        return Err(usage("tile reads raw elements or DDS, and writes a .raw or .bin, not PNG"));
    }
    if is_written_as("dds") {
        return Err(usage("a DDS file cannot hold tiled data; tile writes a .raw or .bin"));
    }
    output_extension(&output, raw, &["raw", "bin"])?;
    let output = Output::create(&output, &[&path])?;
    let execution = flags.execution.start(Arithmetic::SPEC)?;
    let input = Input::open(&path, flags.offset)?;

    output.write_whole(&if input.kind == Some(FileKind::Dds) || has_extension(&path, "dds") {
        let Input { name, bytes, .. } = input;
        let dds = Dds::read(bytes).context(name.clone())?;
        flags.check_against(&dds.texture(), &name)?;
        let surface = dds.texture().surface(mode, flags.options()).map_err(usage)?;
        if let surplus @ 1.. = dds.surplus_bytes() {
            warn(format_args!("{name} has {surplus} bytes more than its header describes"));
        }
        dds.tile(&surface, execution)?
    } else {
        let surface = flags.texture()?.surface(mode, flags.options()).map_err(usage)?;
        let linear = input.read_exactly(surface.level(flags.level).map_err(usage)?.linear_bytes)?;
        tile_levels(&surface, &[linear], flags.level, execution)?
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Which of the `writable` extensions the output has. With `--raw`, its name says nothing.
fn output_extension<'a>(path: &Path, raw: bool, writable: &[&'a str]) -> Result<Option<&'a str>> {
    if raw {
        return Ok(None);
    }
    check_extension(path, writable)
        .map_err(|error| usage(format!("{error}; --raw writes bare bytes under any name")))
}

/// The format of the elements in a picture file. Two element sizes have an obvious one.
fn shown_as(texture: &Texture, file: &str) -> Result<&'static Format> {
    match (texture.format, texture.element_bytes) {
        (Some(format), _) => Ok(format),
        (None, 1) if texture.element_pixels == (1, 1) => Ok(Format::named("r8")?),
        (None, 4) if texture.element_pixels == (1, 1) => Ok(Format::named("rgba8")?),
        (None, size) => Err(usage(format!(
            "a {file} of these {size}-byte elements needs --format; \
             without it, only 1- and 4-byte pixels are shown"
        ))),
    }
}
