//! The progress bar, which only a terminal sees.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::exit;

pub struct Progress(Option<ProgressBar>);

impl Progress {
    /// The bar measures against the size of `input`. Without a file, it only counts frames.
    pub fn new(input: Option<&Path>) -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let file = input.and_then(|path| path.metadata().ok());
            let len = file.filter(|file| file.is_file()).map(|file| file.len());
            let (bar, template) = match len {
                Some(len) => (ProgressBar::new(len), "{msg} {wide_bar} {percent}% {eta}"),
                None => (ProgressBar::no_length(), "{msg} {spinner} {elapsed}"),
            };
            let style = ProgressStyle::with_template(template).expect("a valid template");
            bar.with_style(style).with_finish(ProgressFinish::AndClear)
        }))
    }

    pub fn show(&self, frames: u64, bytes: u64) {
        if let Some(bar) = &self.0 {
            bar.set_message(format!("frame {frames}"));
            bar.set_position(bytes);
        }
    }

    pub fn warn(&self, message: impl Display) {
        match &self.0 {
            Some(bar) => bar.suspend(|| exit::warn(message)),
            None => exit::warn(message),
        }
    }
}
