//! `bitmirror dump`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use bitmirror::oracle;

use crate::shared::execution::{ArithmeticArgs, ExecutionArgs};
use crate::shared::exit::blame_flags;
use crate::shared::stages::read_frame;
use crate::shared::stream::StreamArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    /// The folder to write into. An earlier dump is replaced, but no other file
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Which frame, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: u64,
    #[command(flatten)]
    arithmetic: ArithmeticArgs,
    #[command(flatten)]
    execution: ExecutionArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let execution = args.execution.start(args.arithmetic.get()?)?;
    let frame = read_frame(&args.stream, args.frame, execution)?;
    oracle::dump(&frame, &args.output, execution).map_err(blame_flags)?;
    Ok(ExitCode::SUCCESS)
}
