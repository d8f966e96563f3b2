//! `bitmirror vectors`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use bitmirror::oracle;

use crate::shared::execution::ArithmeticArgs;
use crate::shared::exit::{blame_flags, conclude, usage};
use crate::shared::files::print;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write the kit into. An earlier kit is replaced, but no other file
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
        (Some(output), ..) => {
            let cases = oracle::write_kit(output).map_err(blame_flags)?;
            print(format_args!("Wrote {cases} cases to {}", output.display()))?;
            Ok(ExitCode::SUCCESS)
        }
        (_, Some(kit), Some(port)) => {
            let report = oracle::check_kit(kit, port, args.arithmetic.get()?, args.tolerance)?;
            conclude(&report.to_string(), report.passes())
        }
        _ => Err(usage("give --output, or --check with --against")),
    }
}
