//! `bitmirror gpu`.

// Without the feature the flags are still parsed, so that any use ends in the advice below.
#![cfg_attr(not(feature = "gpu"), allow(dead_code))]

#[cfg(feature = "gpu")]
mod bench;
#[cfg(feature = "gpu")]
mod check;
#[cfg(feature = "gpu")]
mod open;
mod setup;

use std::process::ExitCode;

use anyhow::Result;
use bitmirror::Precision;
use clap::Subcommand;

use setup::Setup;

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
        /// Write the device's stages of the first --stream's frame into this folder, for `compare`
        #[arg(long, value_name = "DIR", requires = "streams")]
        save: Option<std::path::PathBuf>,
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

#[cfg(feature = "gpu")]
pub fn run(args: Args) -> Result<ExitCode> {
    match args.command {
        Some(Command::Check { setup, precision, save }) => {
            check::run(&open::gpu(&setup)?, precision, save.as_deref())
        }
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
