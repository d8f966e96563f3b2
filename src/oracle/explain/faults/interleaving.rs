//! A right picture in another pixel format of the same length.

use crate::Arithmetic;
use crate::oracle::coding::Coding;
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Source, Suspects, suspects};
use crate::oracle::explain::trial::Trial;
use crate::pyrowave::{Chroma, PixelFormat, Shape};

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Planar,
    /// Luma, then pairs of Cb and Cr, or of Cr and Cb.
    Paired {
        swapped: bool,
    },
    /// Y, Cb and Cr of each pixel together.
    Packed,
}

struct Misread {
    shape: Shape,
    read_as_pairs: bool,
    layout: Layout,
    /// The format whose codes the candidate has.
    written: Coding,
}

pub(super) fn layouts(trial: &Trial<'_>) -> Suspects {
    use PixelFormat::{Nv12, P010, Yuv8, Yuv10, Yuv16};
    let pairs = [false, true].map(|swapped| Layout::Paired { swapped });
    let own = trial.coding.format;
    let others = match own {
        Nv12 => vec![(Layout::Planar, Yuv8)],
        P010 => vec![(Layout::Planar, Yuv10), (Layout::Planar, Yuv16)],
        _ if trial.shape.chroma() == Chroma::Yuv444 => vec![(Layout::Packed, own), (pairs[0], own)],
        Yuv8 => pairs.map(|layout| (layout, Nv12)).into(),
        Yuv10 | Yuv16 => vec![(pairs[0], P010), (pairs[0], own)],
        _ => vec![(pairs[0], own)],
    };
    let (shape, read_as_pairs) = (trial.shape, trial.coding.is_paired());
    suspects(others.into_iter().filter_map(|(layout, format)| {
        Some(Misread { shape, read_as_pairs, layout, written: Coding::new(format).ok()? })
    }))
}

impl Fault for Misread {
    fn describe(&self, coding: Coding) -> (Cause, String) {
        let (asked, written) = (coding.format, self.written.format);
        let claim = match self.layout {
            Layout::Packed => {
                format!("Y, Cb and Cr are interleaved, but {asked} has three planes.")
            }
            Layout::Paired { swapped: true } => format!(
                "Cr and Cb are interleaved, as in NV21, but {asked} has a plane for each. With \
                 Cb first it would be {written}."
            ),
            Layout::Paired { .. } if asked == written => {
                format!("Cb and Cr are interleaved as in NV12, but {asked} has a plane for each.")
            }
            layout => {
                let how =
                    if layout == Layout::Planar { "in planes" } else { "interleaved as in NV12" };
                format!(
                    "Cb and Cr are {how}: the candidate is {written}, not {asked}. Compare it \
                     with --format {written}."
                )
            }
        };
        (Cause::Interleaving, claim)
    }

    fn store(&self, value: f32, _: usize, coding: Coding, arithmetic: Arithmetic) -> f32 {
        self.written.store(value, arithmetic) / self.written.lowest_bit() * coding.lowest_bit()
    }

    fn slack(&self, coding: Coding) -> f32 {
        self.written.rounding() / self.written.lowest_bit() * coding.lowest_bit()
    }

    fn source(&self, plane: usize, at @ [x, y]: [usize; 2]) -> Option<Source> {
        if plane == 0 && self.layout != Layout::Packed {
            return Some(Source::At(0, at));
        }
        let (width, height) = self.shape.plane_size(1);
        let (len, index) = (width * height, y * width + x);
        // Counted from the first sample of chroma, or for packed pixels from the very first.
        let offset = match self.layout {
            Layout::Packed => plane * len + index,
            _ if self.read_as_pairs => 2 * index + plane - 1,
            _ => (plane - 1) * len + index,
        };
        let (plane, index) = match self.layout {
            Layout::Planar => (1 + offset / len, offset % len),
            Layout::Paired { swapped } => (1 + (offset + usize::from(swapped)) % 2, offset / 2),
            Layout::Packed => (offset % 3, offset / 3),
        };
        Some(Source::At(plane, [index % width, index / width]))
    }
}
