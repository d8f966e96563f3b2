//! What a user should hear about a conversion that has succeeded.

use std::fmt;

use crate::pyrowave::Matrix;

/// Something that was assumed, changed or left out. It prints as one line for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// A y4m file does not name its matrix, so this one was assumed.
    AssumedMatrix(Matrix),
    /// The pictures were changed in this way, because the output cannot carry them as they are.
    Converted(String),
    /// The output lacks this part of the input, such as its audio.
    LeftOut(String),
    /// Other programs will misread the output, for this reason.
    Misleading(String),
    /// FFmpeg succeeded, but printed this.
    FfmpegSaid(String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AssumedMatrix(matrix) => {
                write!(f, "the y4m input does not name its matrix, so {matrix} is assumed")
            }
            Self::Converted(text) | Self::LeftOut(text) | Self::Misleading(text) => {
                f.write_str(text)
            }
            Self::FfmpegSaid(text) => write!(f, "FFmpeg says: {text}"),
        }
    }
}
