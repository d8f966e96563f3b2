//! The command line of `compare`.

use std::path::PathBuf;

use super::stride::Stride;
use crate::shared::execution::{ArithmeticArgs, ExecutionArgs};
use crate::shared::stream::{FormatName, StreamArgs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub stream: StreamArgs,
    /// Another decoder's output: y4m, .npy, raw frames, or a folder of stages as `dump` names them
    pub candidate: PathBuf,
    /// The Y'CbCr format of a raw candidate [default: its extension, such as .yuv10; else planes
    /// at the container's depth; else yuv8]
    #[arg(long, value_enum)]
    pub format: Option<FormatName>,
    /// The bytes from one row of a raw candidate to the next, as LUMA or LUMA,CHROMA. Each may be
    /// followed by xROWS, if the planes have spare rows too
    #[arg(long, value_name = "BYTES")]
    pub stride: Option<Stride>,
    #[command(flatten)]
    pub arithmetic: ArithmeticArgs,
    /// The largest error that passes: in codes, or for floats in f16 steps
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub tolerance: u32,
    /// Look for the cause of the differences
    #[arg(long)]
    pub explain: bool,
    /// The frame to explain [default: the worst], or that a folder holds [default: 0]
    #[arg(long, value_name = "N")]
    pub frame: Option<u64>,
    /// Print JSON instead of text
    #[arg(long)]
    pub json: bool,
    /// Write a self-contained page with the pictures and the explanation
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub execution: ExecutionArgs,
}

impl Args {
    pub fn explains(&self) -> bool {
        self.explain || self.report.is_some()
    }
}
