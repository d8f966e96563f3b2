//! A file of MSL, and how many things it may bind.

use crate::{Error, Reason};

/// The sizes of the arrays in `runtime/bindings.h`.
pub(super) const BUFFER_SLOTS: usize = 8;
pub(super) const TEXTURE_SLOTS: usize = 2;

/// Where a kernel from naga gets the sizes of its other buffers. No kernel of ours binds this many.
pub(super) const BUFFER_SIZES_SLOT: usize = BUFFER_SLOTS - 1;

/// MSL text, and the name by which messages call it.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
    /// The kernels that will be run, if not all. The others need not keep to the subset.
    pub kernels: Option<Vec<String>>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { name: name.into(), text: text.into(), kernels: None }
    }

    /// Tells a compiler that the next line is this file's `line`.
    pub fn line_directive(&self, line: usize) -> String {
        let name = self.name.replace('\\', "\\\\").replace('"', "\\\"");
        format!("#line {line} \"{}\"\n", name.replace(char::is_control, " "))
    }

    pub fn rejected(&self, log: &str) -> Error {
        Error::malformed(format!("{} does not compile:\n{}", self.name, log.trim_end()))
            .because(Reason::ShaderRejected)
    }
}
