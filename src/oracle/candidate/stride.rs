//! The padding of raw frames, as their user describes it.

use std::str::FromStr;

use crate::oracle::padding::Padding;
use crate::pyrowave::{PixelFormat, Shape};
use crate::{Error, Result};

/// The bytes of a row, and perhaps the rows of a plane.
type Room = (usize, Option<usize>);

/// The bytes from one row of a padded picture to the next.
///
/// It is parsed from `LUMA` or `LUMA,CHROMA`. Either number may be followed by `xROWS`, if the
/// planes have spare rows too: `2048`, `2048,1024` or `2048x1088`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride {
    luma: Room,
    chroma: Option<Room>,
}

impl FromStr for Stride {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let room = |text: &str| match text.split_once('x') {
            Some((bytes, rows)) => Some((bytes.parse().ok()?, Some(rows.parse().ok()?))),
            None => Some((text.parse().ok()?, None)),
        };
        let stride = match text.split_once(',') {
            Some((luma, chroma)) => room(luma).zip(room(chroma).map(Some)),
            None => room(text).zip(Some(None)),
        };
        let (luma, chroma) = stride
            .ok_or_else(|| Error::argument("expected such as 2048, 2048,1024 or 2048x1088"))?;
        Ok(Self { luma, chroma })
    }
}

impl Stride {
    /// Whether the stride of chroma has to be inferred.
    pub(super) fn lacks_chroma(self) -> bool {
        self.chroma.is_none()
    }

    /// Chroma that has no number of its own is padded in proportion to luma. But APIs also give
    /// it luma's stride or round each row up alike, so those win if they come to `picture_len`.
    pub(super) fn padding(
        self,
        shape: Shape,
        format: PixelFormat,
        picture_len: Option<u64>,
    ) -> Result<Padding> {
        let tight = Padding::none(shape, format)?;
        let (stride, rows) = (self.luma.0, self.luma.1.unwrap_or(tight.rows[0]));
        let with_chroma = |(chroma_stride, chroma_rows): Room| {
            let mut padding = tight;
            padding.strides = [stride, chroma_stride];
            padding.rows = [rows, chroma_rows.unwrap_or(rows / (tight.rows[0] / tight.rows[1]))];
            padding
        };
        let proportional = stride / (tight.strides[0] / tight.strides[1]);
        let alignments = (0..16).map(|power| 1 << power);
        let aligned = alignments
            .filter(|&alignment| tight.strides[0].next_multiple_of(alignment) == stride)
            .map(|alignment| tight.strides[1].next_multiple_of(alignment));
        let mut usual =
            [proportional, stride].into_iter().chain(aligned).map(|bytes| (bytes, None));
        let fits = |&room: &Room| {
            with_chroma(room).picture_len().is_ok_and(|len| Some(len as u64) == picture_len)
        };
        let padding = with_chroma(self.chroma.or(usual.find(fits)).unwrap_or((proportional, None)));
        padding.picture_len().map_err(|error| Error::argument(format!("--stride: {error}")))?;
        Ok(padding)
    }
}
