//! The flags that name a PyroWave stream, and opening the stream.

use std::path::PathBuf;

use anyhow::Result;
use bitmirror::files::{StreamInput, open_stream};
use bitmirror::pyrowave::{Framing, Options, Reader};
use bitmirror::{Execution, Reason};

use super::files;

#[derive(clap::Args)]
pub struct StreamArgs {
    /// A PWV1, .wave, Matroska, NUT or AVI file, or bare frames; - is standard input
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// Read IN as one frame in a network framing: punktfunk:WINDOW_BYTES, moonlight,
    /// planck:CHUNK_BYTES or artemis
    #[arg(long)]
    framing: Option<Framing>,
    /// Refuse frames of more pixels than this
    #[arg(long, value_name = "N", default_value_t = Options::default().max_pixels)]
    max_pixels: u64,
    /// Take lost blocks from the frame before, where the picture has not changed
    #[arg(long)]
    conceal: bool,
}

impl StreamArgs {
    /// The options for a decoder of this stream.
    pub fn options(&self, execution: Execution) -> Options {
        let options = Options::default().with_execution(execution);
        options.with_max_pixels(self.max_pixels).with_concealment(self.conceal)
    }

    /// Opens the stream and reads its header.
    pub fn open(&self, execution: Execution) -> Result<Reader<StreamInput>> {
        open_stream(&self.input, self.framing, self.options(execution)).map_err(with_hint)
    }

    /// An error of the reader, with the name of the input and the flag that would help.
    pub fn fault(&self, error: bitmirror::Error) -> anyhow::Error {
        anyhow::anyhow!("{}: {}", files::input_name(&self.input), with_hint(error))
    }
}

fn with_hint(error: bitmirror::Error) -> anyhow::Error {
    let hint = match error.reason() {
        Reason::TooManyPixels => "; --max-pixels raises it",
        Reason::PaddingRecord => "; --framing moonlight reads that",
        Reason::ZeroPadding => "; --framing planck:CHUNK_BYTES and --framing moonlight read those",
        Reason::UnknownFormat => "; --framing reads a frame captured from a network",
        _ => "",
    };
    anyhow::anyhow!("{error}{hint}")
}
