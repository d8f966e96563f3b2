//! `bitmirror dump`.

mod sheet;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use crate::shared::execution::{ArithmeticArgs, ExecutionArgs, arithmetic_json};
use crate::shared::files::{self, Output};
use crate::shared::stages::{self, file_name};
use crate::shared::stream::StreamArgs;
use bitmirror::files::npy;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    stream: StreamArgs,
    /// The folder to write into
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
    let stages = stages::of_frame(&args.stream, args.frame, execution)?;
    files::create_folder(&args.output)?;
    let write = |name: &str, bytes: &[u8]| -> Result<()> {
        Ok(Output::create(&args.output.join(name), &[&args.stream.input])?.write_whole(bytes)?)
    };
    for stage in &stages {
        write(&file_name(stage), &npy::write(stage.samples(), stage.width(), stage.height())?)?;
    }
    write("contact-sheet.png", &sheet::draw(&stages)?)?;
    let listed = stages.iter().map(|stage| {
        json!({ "file": file_name(stage), "width": stage.width(), "height": stage.height() })
    });
    let index = json!({
        "version": 1,
        "frame": args.frame,
        "arithmetic": arithmetic_json(execution.arithmetic),
        "stages": listed.collect::<Value>(),
    });
    write("stages.json", format!("{index:#}\n").as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
