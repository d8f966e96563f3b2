//! `bitmirror vectors`.

mod check;
mod judge;
mod manifest;
mod write;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::shared::execution::ArithmeticArgs;
use crate::shared::exit::{conclude, usage};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write the kit into
    #[arg(short, long, value_name = "DIR", required_unless_present = "check")]
    #[arg(conflicts_with_all = ["check", "against", "arith", "precision", "tolerance"])]
    output: Option<PathBuf>,
    /// Judge a port's outputs for the kit in this folder
    #[arg(long, value_name = "KIT", requires = "against")]
    check: Option<PathBuf>,
    /// The port's outputs, under the paths that the expected ones have in the kit
    #[arg(long, value_name = "DIR", requires = "check")]
    against: Option<PathBuf>,
    #[command(flatten)]
    arithmetic: ArithmeticArgs,
    /// The largest error that passes in a stream's pictures: in codes, or for floats in f16 steps
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u32,
}

pub fn run(args: Args) -> Result<ExitCode> {
    match (&args.output, &args.check, &args.against) {
        (Some(output), ..) => write::kit(output).map(|()| ExitCode::SUCCESS),
        (_, Some(kit), Some(port)) => {
            let (arithmetic, tolerance) = (args.arithmetic.get()?, args.tolerance);
            let (lines, passes) = check::run(&judge::Judge { kit, port, arithmetic, tolerance })?;
            conclude(&lines, passes)
        }
        _ => Err(usage("give --output, or --check with --against")),
    }
}
