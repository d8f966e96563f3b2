//! `bitmirror compare`.

mod args;
mod array;
mod candidate;
mod crops;
mod folder;
mod json;
mod measure;
mod outcome;
mod pictures;
mod report;
mod signature;
mod stride;
mod text;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use crate::shared::exit::{conclude, usage, verdict};
use crate::shared::files::Output;

pub use args::Args;

pub fn run(args: Args) -> Result<ExitCode> {
    let standard = Path::new("-");
    if args.stream.input == standard && args.candidate == standard {
        return Err(usage("the stream and the candidate cannot both be standard input"));
    }
    let execution = args.execution.start(args.arithmetic.get()?)?;
    if args.candidate.is_dir() {
        let (result, passes) = folder::run(&args, execution)?;
        return conclude(&result, passes);
    }
    if args.frame.is_some() && !args.explains() {
        return Err(usage("--frame needs --explain, --report or a folder of stages"));
    }
    let outcome = measure::run(&args, execution)?;
    let passes = outcome.passes(args.tolerance);
    if let Some(path) = &args.report {
        let page = report::page(&args, &outcome)?;
        let mut output = Output::create(path, &[&args.stream.input, &args.candidate])?;
        let status = verdict(output.write_all(page.as_bytes()), passes)?;
        output.finish()?;
        if path == standard {
            return Ok(status);
        }
    }
    match args.json {
        true => conclude(&format!("{:#}", json::outcome(&args, &outcome)), passes),
        false => conclude(&text::outcome(&args, &outcome), passes),
    }
}
