//! `bitmirror play`.

use std::process::ExitCode;

use anyhow::Result;
use bitmirror::Arithmetic;
use bitmirror::files::{Destination, input_name};

use crate::decode::FrameArgs;

pub fn run(args: FrameArgs) -> Result<ExitCode> {
    let window = Destination::window(&input_name(&args.stream.input), args.colour.overrides());
    args.decode_to(window, args.execution.start(Arithmetic::FIXED)?)
}
