//! `bitmirror detile` and `bitmirror tile`.

mod dds;
mod flags;
mod format;
mod identify;
mod input;
mod picture;
mod texture;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bitmirror::Arithmetic;
use bitmirror::detile::Mode;

use crate::shared::exit::{usage, warn};
use crate::shared::files::{self, Output};
use dds::Dds;
use flags::Flags;
use format::Format;
use texture::Texture;

const NOTES: &str = "Raw linear data is one level, tightly packed, layer by layer or slice by slice. \
    Tiled data is the whole surface; `tile` leaves zero whatever it is not given. \
    Multisampled surfaces, DCC and HTILE are not covered.";

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub struct Args {
    /// The tiled data, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// A .png of one level, a .dds of all, or else raw elements; - for standard output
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
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub struct TileArgs {
    /// A .dds, which gives its own size and format, or else raw elements; - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The tiled surface, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The swizzle mode, as a number or a name: 27, 64KB_R_X, SW_LINEAR
    #[arg(long, value_name = "N")]
    mode: Mode,
    #[command(flatten)]
    flags: Flags,
}

pub fn detile(args: Args) -> Result<ExitCode> {
    let Args { input, flags, .. } = &args;
    let texture = flags.texture()?;
    let (Some(output), Some(mode)) = (&args.output, args.mode) else {
        return identify::run(input, flags, &texture, args.mode, args.json);
    };
    let surface = texture.surface(mode, flags.options()).map_err(usage)?;
    let level = surface.level(flags.level).map_err(usage)?;
    let execution = flags.execution.start(Arithmetic::SPEC)?;
    let read = || input::read_exactly(input, flags.offset, surface.tiled_bytes());
    let detile = |tiled: &[u8], level: u32| {
        let mut linear = zeros(surface.level(level)?.linear_bytes)?;
        surface.detile(tiled, level, &mut linear, execution)?;
        anyhow::Ok(linear)
    };

    let bytes = if files::has_extension(output, "dds") {
        let format = shown_as(&texture, "DDS file")?;
        let header = dds::header(&texture.without_levels_before(flags.level), format, args.cube)?;
        if texture.format.is_none() {
            warn(format_args!("without --format, the DDS file calls its elements {format}"));
        }
        let tiled = read()?;
        let levels = (flags.level..texture.levels).map(|level| detile(&tiled, level));
        dds::encode(header, &levels.collect::<Result<Vec<_>>>()?, texture.layers)
    } else if files::has_extension(output, "png") {
        let format = shown_as(&texture, "PNG")?;
        let size = texture.without_levels_before(flags.level).size;
        picture::png(format, &detile(&read()?, flags.level)?, size, &level)?
    } else {
        detile(&read()?, flags.level)?
    };
    write(output, input, &bytes)
}

pub fn tile(TileArgs { input, output, mode, flags }: TileArgs) -> Result<ExitCode> {
    if [&input, &output].iter().any(|path| files::has_extension(path, "png")) {
        return Err(usage("tile reads raw elements or DDS, and writes raw elements, not PNG"));
    }
    if files::has_extension(&output, "dds") {
        return Err(usage("a DDS file cannot hold tiled data; detile writes one"));
    }
    let execution = flags.execution.start(Arithmetic::SPEC)?;
    let name = files::input_name(&input);

    let tiled = if files::has_extension(&input, "dds") {
        let dds = Dds::read(input::open_at(&input, flags.offset)?).context(name.clone())?;
        flags.check_against(&dds.texture, &name)?;
        let surface = dds.texture.surface(mode, flags.options()).map_err(usage)?;
        let levels = dds.levels(&surface).context(name)?;
        let mut tiled = zeros(surface.tiled_bytes())?;
        for (level, linear) in (0..).zip(levels) {
            surface.tile(&linear, level, &mut tiled, execution)?;
        }
        tiled
    } else {
        let surface = flags.texture()?.surface(mode, flags.options()).map_err(usage)?;
        let level = surface.level(flags.level).map_err(usage)?;
        let linear = input::read_exactly(&input, flags.offset, level.linear_bytes)?;
        let mut tiled = zeros(surface.tiled_bytes())?;
        surface.tile(&linear, flags.level, &mut tiled, execution)?;
        tiled
    };
    write(&output, &input, &tiled)
}

/// The format of the elements in a picture file. Two element sizes have an obvious one.
fn shown_as(texture: &Texture, file: &str) -> Result<&'static Format> {
    match (texture.format, texture.element_bytes) {
        (Some(format), _) => Ok(format),
        (None, 1) if texture.element_pixels == (1, 1) => Format::named("r8"),
        (None, 4) if texture.element_pixels == (1, 1) => Format::named("rgba8"),
        (None, size) => Err(usage(format!(
            "a {file} of these {size}-byte elements needs --format; \
             without it, only 1- and 4-byte pixels are shown"
        ))),
    }
}

/// A small input can describe a surface of any size, so this fails instead of aborting.
fn zeros(bytes: usize) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    ensure!(buffer.try_reserve_exact(bytes).is_ok(), "cannot hold {bytes} bytes in memory");
    buffer.resize(bytes, 0);
    Ok(buffer)
}

fn write(output: &Path, input: &Path, bytes: &[u8]) -> Result<ExitCode> {
    let mut output = Output::create(output, &[input])?;
    output.write_all(bytes)?;
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}
