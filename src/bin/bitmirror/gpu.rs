//! `bitmirror gpu`.

// Without the feature the flags are still parsed, so that any use ends in the advice below.
#![cfg_attr(not(feature = "gpu"), allow(dead_code))]

#[cfg(feature = "gpu")]
mod bench;
#[cfg(feature = "gpu")]
mod check;
#[cfg(feature = "gpu")]
mod open;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use bitmirror::Precision;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Subcommand, ValueEnum};

#[derive(clap::Args)]
#[cfg_attr(feature = "gpu", command(subcommand_required = true, arg_required_else_help = true))]
#[cfg_attr(not(feature = "gpu"), command(after_help = HOW_TO_GET_IT))]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Probe a device's arithmetic, then hold each MSL kernel against its reference
    Check {
        #[command(flatten)]
        setup: Setup,
        /// Hold idwt and whole frames to this precision [default: the one that each file has]
        #[arg(long, value_name = "0|0-spirv|1|2|metal")]
        precision: Option<Precision>,
    },
    /// Time each kernel and whole frames on the CPU and on a device
    Bench {
        #[command(flatten)]
        setup: Setup,
        /// Print one JSON object instead of a table
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
struct Setup {
    /// What runs the MSL
    #[arg(long, value_enum, default_value = if cfg!(target_os = "macos") { "metal" } else { "cuda" })]
    device: DeviceName,
    /// The lanes in a simdgroup of the host device [default: 32]
    #[arg(long, value_parser = PossibleValuesParser::new(["4", "8", "16", "32", "64"])
        .try_map(|lanes| lanes.parse::<u32>()))]
    simd_width: Option<u32>,
    /// Use the known entry points of this file instead of the built-in shaders; may be repeated
    #[arg(long, value_name = "FILE")]
    msl: Vec<PathBuf>,
    /// Take the function NAME for KERNEL, as in idwt=main0; may be repeated
    #[arg(long = "entry", value_name = "KERNEL=NAME", requires = "msl", value_parser = entry)]
    entries: Vec<(String, String)>,
    /// Use the first frame of this PyroWave stream too; may be repeated
    #[arg(long = "stream", value_name = "FILE")]
    streams: Vec<PathBuf>,
}

fn entry(text: &str) -> Result<(String, String), &'static str> {
    let (kernel, name) = text.split_once('=').ok_or("it takes the form KERNEL=NAME")?;
    Ok((kernel.into(), name.into()))
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DeviceName {
    /// A Mac's GPU
    Metal,
    /// An NVIDIA GPU, through NVRTC
    Cuda,
    /// No GPU: the C++ compiler that CXX names, or c++
    Host,
}

#[cfg(feature = "gpu")]
pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Some(Command::Check { setup, precision }) => check::run(&open::gpu(&setup)?, precision),
        Some(Command::Bench { setup, json }) => bench::run(&open::gpu(&setup)?, json),
        None => Err(crate::shared::exit::usage("say `gpu check` or `gpu bench`")),
    }
}

#[cfg(not(feature = "gpu"))]
const HOW_TO_GET_IT: &str = "this build lacks the `gpu` feature; to get it, run \
    `cargo install --locked --path . --features gpu` in bitmirror's source folder";

#[cfg(not(feature = "gpu"))]
pub fn run(_: Args) -> Result<ExitCode> {
    Err(crate::shared::exit::usage(HOW_TO_GET_IT))
}
