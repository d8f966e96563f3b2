//! The library's one error type.

use std::{fmt, io};

use super::file_kind::FileKind;

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The caller's: a buffer, size or option that does not fit.
    InvalidArgument,
    /// The data's: it breaks the rules of its format.
    Malformed,
    /// The request is valid, but past a stated limit.
    Limit,
    /// This machine lacks the backend, device or compiler that was asked for.
    Unsupported,
    /// Reading, writing or driving a device failed.
    Io,
}

/// What went wrong, for the cases in which a program can offer its user a remedy.
///
/// Match on this rather than on the message, whose words may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// A frame has more pixels than [`Options::max_pixels`](crate::pyrowave::Options::max_pixels).
    TooManyPixels,
    /// The input begins like no kind of file that is known here.
    UnknownFormat,
    /// The input is a file of this format, which the call does not read.
    OtherFormat(FileKind),
    /// A padding record of Moonlight's framing stands in what was read as bare frames.
    PaddingRecord,
    /// Zeros stand where a record should begin, as in planck's and Moonlight's framings.
    ZeroPadding,
    /// An output is also an input, which it would overwrite.
    OutputIsInput,
    /// An output's extension names a format that cannot be written there.
    UnwritableExtension,
    /// A frame has too many samples for [`explain`](crate::oracle::explain). It can still be compared.
    TooLargeToExplain,
    /// An option does not suit the file or the frame, as `nv12` does not suit 4:4:4.
    UnsuitableOption,
    /// 4:2:0 was asked for, but a side of the picture is odd.
    OddSize,
    /// `scrgb` was asked for, but the video is not BT.2020 PQ.
    NotHdr,
    /// A file has primaries, a transfer curve or a matrix that cannot be converted.
    UnknownColour,
    /// The job needs one of FFmpeg's programs, which is not installed.
    NoFfmpeg,
    /// A device's compiler refused a shader.
    ShaderRejected,
    /// Anything else. The [kind](Error::kind) and the message describe it.
    Other,
}

/// A cause and, where known, a place. It prints as `frame N, byte M: cause`.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    reason: Reason,
    /// What was being done, or to which file. It is empty, or ends in a colon and a space.
    context: String,
    cause: String,
    frame: Option<u64>,
    byte: Option<u64>,
    source: Option<io::Error>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            reason: Reason::Other,
            context: String::new(),
            cause: cause.into(),
            frame: None,
            byte: None,
            source: None,
        }))
    }

    pub(crate) fn argument(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, cause)
    }

    pub(crate) fn malformed(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, cause)
    }

    pub(crate) fn limit(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    pub(crate) fn unsupported(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    pub(crate) fn because(mut self, reason: Reason) -> Self {
        self.0.reason = reason;
        self
    }

    /// Puts `what`, such as a file's name, before the place and the cause in the message.
    #[cfg(feature = "files")]
    pub(crate) fn context(mut self, what: impl fmt::Display) -> Self {
        self.0.context.insert_str(0, &format!("{what}: "));
        self
    }

    /// Adds `offset` to the place, so that each layer can say where its slice began.
    pub(crate) fn offset_by(mut self, offset: u64) -> Self {
        self.0.byte = Some(self.0.byte.unwrap_or(0) + offset);
        self
    }

    pub(crate) fn in_frame(mut self, frame: u64) -> Self {
        self.0.frame = Some(frame);
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, more exactly than the kind says.
    pub fn reason(&self) -> Reason {
        self.0.reason
    }

    /// The message without its place, for a front end that words the place itself.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn detail(&self) -> &str {
        &self.0.cause
    }

    /// The frame of the stream in which it happened, counted from 0.
    pub fn frame(&self) -> Option<u64> {
        self.0.frame
    }

    /// The offset of the bad data in the stream or slice that the caller supplied.
    pub fn byte(&self) -> Option<u64> {
        self.0.byte
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.context)?;
        match (self.0.frame, self.0.byte) {
            (Some(frame), Some(byte)) => write!(f, "frame {frame}, byte {byte}: ")?,
            (Some(frame), None) => write!(f, "frame {frame}: ")?,
            (None, Some(byte)) => write!(f, "byte {byte}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Error {
    /// The [`io::Error`] behind an error of the kind [`ErrorKind::Io`], if there was one.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|error| error as _)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let mut wrapped = Self::new(ErrorKind::Io, error.to_string());
        wrapped.0.source = Some(error);
        wrapped
    }
}

/// Returns an error of the kind [`ErrorKind::Malformed`] unless a condition holds.
#[cfg(feature = "files")]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::malformed(format!($($message)+)));
        }
    };
}

#[cfg(feature = "files")]
pub(crate) use ensure;
