//! Pictures whose rows and planes are followed by unused bytes.

use std::fmt;

use super::coding::Coding;
use super::difference::error;
use crate::base::rng::Rng;
use crate::pyrowave::{PixelFormat, Shape};
use crate::{Error, Result};

/// How many samples of each plane tell whether a layout is the right one.
const PROBES: usize = 256;

/// How much room each plane of a picture takes, as when a texture is read back.
///
/// It prints as the command's `--stride` takes it, such as `384x202,192x101`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Padding {
    /// The bytes from one row to the next: for luma, then for each chroma plane.
    pub(super) strides: [usize; 2],
    /// The rows from one plane to the next, likewise.
    pub(super) rows: [usize; 2],
    /// The strides, and then the rows, that the picture has without any padding.
    tight: [[usize; 2]; 2],
    /// The number of planes after luma: 1 if Cb and Cr are paired, and otherwise 2.
    chroma_planes: usize,
}

impl Padding {
    /// The padding of a tightly packed picture, whose strides and rows can then be raised.
    ///
    /// # Errors
    /// `format` is not Y'CbCr, or cannot hold `shape`.
    pub(super) fn none(shape: Shape, format: PixelFormat) -> Result<Self> {
        let coding = Coding::new(format)?;
        coding.check_shape(shape)?;
        let chroma_planes = if coding.is_paired() { 1 } else { 2 };
        let (width, height) = shape.plane_size(1);
        let strides = [shape.width(), 2 * width / chroma_planes].map(|n| n * coding.sample_len());
        let rows = [shape.height(), height];
        Ok(Self { strides, rows, tight: [strides, rows], chroma_planes })
    }

    /// The bytes of one picture.
    ///
    /// # Errors
    /// A plane does not fit in its room, or the picture would not fit in memory.
    pub(super) fn picture_len(&self) -> Result<usize> {
        let [strides, rows] = self.tight;
        for (i, name) in ["luma", "chroma"].into_iter().enumerate() {
            if self.strides[i] < strides[i] || self.rows[i] < rows[i] {
                return Err(Error::argument(format!(
                    "{name} takes {} rows of {} bytes, which do not fit in {} rows of {}",
                    rows[i], strides[i], self.rows[i], self.strides[i]
                )));
            }
        }
        let plane = |i: usize| self.strides[i].saturating_mul(self.rows[i]);
        let len = plane(0).saturating_add(plane(1).saturating_mul(self.chroma_planes));
        isize::try_from(len).map(|_| len).map_err(|_| Error::limit("the stride is too large"))
    }

    /// The tightly packed picture in `padded`.
    ///
    /// # Errors
    /// `padded` is not exactly one picture, or [`picture_len`](Self::picture_len) fails.
    pub(super) fn strip(&self, mut padded: Vec<u8>) -> Result<Vec<u8>> {
        let len = self.picture_len()?;
        if padded.len() != len {
            let found = padded.len();
            return Err(Error::argument(format!(
                "a padded picture takes {len} bytes, not {found}"
            )));
        }
        let ([strides, rows], mut end) = (self.tight, 0);
        for plane in 0..=self.chroma_planes {
            let i = plane.min(1);
            for start in (0..rows[i]).map(|y| self.row_start(plane, y)) {
                padded.copy_within(start..start + strides[i], end);
                end += strides[i];
            }
        }
        padded.truncate(end);
        Ok(padded)
    }

    fn row_start(&self, plane: usize, y: usize) -> usize {
        match plane {
            0 => y * self.strides[0],
            _ => {
                self.rows[0] * self.strides[0] + ((plane - 1) * self.rows[1] + y) * self.strides[1]
            }
        }
    }

    /// The padding with which `padded` is, but for rounding, the packed picture `expected`.
    pub(super) fn find(self, coding: Coding, expected: &[u8], padded: &[u8]) -> Option<Self> {
        let (len, mut rng) = (coding.sample_len(), Rng::new(0x57));
        let [tight_strides, tight_rows] = self.tight;
        let mut below = |end: usize| rng.within(0..=end as u32 - 1) as usize;
        let probes: Vec<_> = (0..(1 + self.chroma_planes) * PROBES)
            .map(|probe| (probe / PROBES, (probe / PROBES).min(1)))
            .map(|(plane, i)| (plane, below(tight_strides[i] / len) * len, below(tight_rows[i])))
            .collect();
        // The number of probes that are wrong, if it is small.
        let misses = |padding: &Self, probes: &[(usize, usize, usize)]| {
            let most = probes.len() / 50;
            let wrong = probes.iter().filter(|&&(plane, x, y)| {
                let expected = coding.sample(&expected[self.row_start(plane, y) + x..]);
                let found = coding.sample(&padded[padding.row_start(plane, y) + x..]);
                error(expected, found).abs() > 2.0 * coding.rounding()
            });
            Some(wrong.take(most + 1).count()).filter(|&count| count <= most)
        };
        if padded.len() <= expected.len() || misses(&self, &probes) == Some(0) {
            return None;
        }
        // Heights are rounded up to a power of two, or are those of the coded picture.
        let heights = |rows: usize| (0..=8).map(move |power| rows.next_multiple_of(1 << power));
        let widest = (padded.len() / tight_rows[0]).min(tight_strides[0] + (1 << 16));
        let mut fits = Vec::new();
        for stride in (tight_strides[0]..=widest).step_by(len) {
            let luma = Self { strides: [stride, tight_strides[1]], ..self };
            if misses(&luma, &probes[..PROBES]).is_none() {
                continue;
            }
            for luma_rows in heights(tight_rows[0]) {
                let room = padded.len().saturating_sub(stride * luma_rows);
                for rows in heights(tight_rows[1]).chain([luma_rows / 2]) {
                    let strides = [stride, room / self.chroma_planes / rows.max(1)];
                    let padding = Self { strides, rows: [luma_rows, rows], ..self };
                    if padding.picture_len().is_ok_and(|len| len == padded.len()) {
                        fits.extend(misses(&padding, &probes).map(|count| (count, padding)));
                    }
                }
            }
        }
        fits.into_iter().min_by_key(|&(count, _)| count).map(|(_, padding)| padding)
    }
}

impl fmt::Display for Padding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([luma, chroma], [luma_rows, chroma_rows]) = (self.strides, self.rows);
        match self.rows == self.tight[1] {
            true => write!(f, "{luma},{chroma}"),
            false => write!(f, "{luma}x{luma_rows},{chroma}x{chroma_rows}"),
        }
    }
}
