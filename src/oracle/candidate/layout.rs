//! How a file holds its pictures, and in which format.

use std::path::Path;

use super::array;
use super::stride::Stride;
use crate::files::input_name;
use crate::files::npy::Array;
use crate::files::y4m::read as y4m;
use crate::oracle::coding::Coding;
use crate::pyrowave::PixelFormat;
use crate::{Error, Result};

/// What a file of raw frames cannot say about itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawLayout {
    /// The format of its samples. The default is what its header or its extension says, and else
    /// planes at the depth of the stream.
    pub format: Option<PixelFormat>,
    /// The padding of its rows and planes. The default is none.
    pub stride: Option<Stride>,
}

impl RawLayout {
    /// The same, with samples of this format.
    #[must_use]
    pub fn with_format(self, format: PixelFormat) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The same, with padding.
    #[must_use]
    pub fn with_stride(self, stride: Stride) -> Self {
        Self { stride: Some(stride), ..self }
    }
}

/// How the file holds its pictures.
pub(super) enum Layout {
    Raw,
    Padded(Stride),
    Y4m(y4m::Header),
    Array(Array),
}

impl Layout {
    /// The format of the samples in the file at `path`. The first that says anything decides: the
    /// caller's `asked`, the file's header or name, and the stream's `usual` format.
    pub(super) fn coding(
        &self,
        path: &Path,
        asked: Option<PixelFormat>,
        usual: PixelFormat,
    ) -> Result<Coding> {
        let named_by = |path: &Path| path.extension()?.to_str()?.to_lowercase().parse().ok();
        let format = match self {
            Self::Y4m(header) => asked.unwrap_or(header.format),
            // The name of an array may have two extensions, as in `out.yuv10.npy`.
            Self::Array(array) => {
                asked.or(named_by(&path.with_extension(""))).unwrap_or(array::format(array, usual))
            }
            _ => asked.or(named_by(path)).unwrap_or(usual),
        };
        let coding = Coding::new(format).map_err(|_| {
            Error::argument(format!("compare takes Y'CbCr as the codec makes it, not {format}"))
        })?;
        let name = input_name(path);
        let contradiction = match self {
            Self::Y4m(header) if header.format != format => {
                format!("--format is {format}, but {name} is y4m of {}", header.format)
            }
            Self::Array(array) if !array::holds(array, coding) => {
                format!("the format is {format}, but {name} holds {}", array::format(array, usual))
            }
            _ => return Ok(coding),
        };
        Err(Error::argument(contradiction))
    }
}
