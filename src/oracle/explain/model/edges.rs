//! Which texels a level reads, inside its bands and beyond them.

use crate::bitstream::wavelet::{INV_K, K};
use crate::oracle::wavelet::{APRON, TILE};

/// What a pass reads beyond the end of its interleaved samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::oracle) enum Extension {
    /// Index -1 reads 1, which is right.
    Mirror,
    /// Index -1 reads 0, and -2 reads 1.
    RepeatingMirror,
    /// Every index below 0 reads 0.
    Clamp,
    /// The `Late` rules apply after the scaling by K, so a sample keeps the scale of its source.
    LateRepeatingMirror,
    LateClamp,
    Zero,
    Wrap,
    /// The `Band` rules apply to each band by itself, before the bands are interleaved.
    BandMirror,
    BandRepeatingMirror,
    BandClamp,
}

impl Extension {
    /// The index that is read for one outside a line of `len` samples, and a factor on it.
    fn read(self, at: isize, len: usize) -> (usize, f32) {
        let len = len as isize;
        let fold = |at: isize, len: isize, repeat: isize| {
            if at < 0 { -at - repeat } else { at.min(2 * len - 2 + repeat - at) }
        };
        let in_band = |texel: isize| 2 * texel + (at & 1);
        let index = match self {
            _ if (0..len).contains(&at) => at,
            Self::Zero => return (at.clamp(0, len - 1) as usize, 0.0),
            Self::Mirror => fold(at, len, 0),
            Self::RepeatingMirror | Self::LateRepeatingMirror => fold(at, len, 1),
            Self::Clamp | Self::LateClamp => at,
            Self::Wrap => at.rem_euclid(len),
            Self::BandMirror => in_band(fold(at >> 1, len / 2, 0)),
            Self::BandRepeatingMirror => in_band(fold(at >> 1, len / 2, 1)),
            Self::BandClamp => in_band((at >> 1).clamp(0, len / 2 - 1)),
        };
        let index = index.clamp(0, len - 1);
        let scale = |at: isize| if at & 1 == 0 { K } else { INV_K };
        let is_late = matches!(self, Self::LateRepeatingMirror | Self::LateClamp);
        (index as usize, if is_late { scale(index) / scale(at) } else { 1.0 })
    }
}

/// What a level reads beyond its borders, and beyond each tile in place of its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::oracle) struct Edges {
    pub(in crate::oracle) border: Extension,
    pub(in crate::oracle) seam: Option<Extension>,
    /// Where those two apply: left and right, then top and bottom. Elsewhere all is well.
    pub(in crate::oracle) sides: [[bool; 2]; 2],
}

impl Edges {
    pub(in crate::oracle) const RIGHT: Self =
        Self { border: Extension::Mirror, seam: None, sides: [[true; 2]; 2] };
}

/// Where one sample of a padded line comes from.
pub(super) struct Tap {
    /// 0 for the band that is low along this axis, 1 for the high one.
    pub(super) odd: usize,
    /// The place in that band's [`Axis::texels`].
    pub(super) rank: usize,
    pub(super) scale: f32,
}

/// One axis of a level: runs of wanted samples, each with its apron, laid end to end as one
/// padded line. Lifting straight through it spoils only the aprons.
pub(super) struct Axis {
    /// The texels that are read of the low band and of the high one, each rising.
    pub(super) texels: [Vec<usize>; 2],
    /// The even samples of the padded line, and the odd ones.
    pub(super) taps: [Vec<Tap>; 2],
    /// Where each wanted sample lies in the padded line.
    pub(super) kept: Vec<usize>,
}

impl Axis {
    /// `wanted` are rising indices into `len` interleaved samples, along x (axis 0) or y.
    pub(super) fn new(wanted: &[usize], len: usize, edges: Edges, axis: usize) -> Self {
        let tile = if edges.seam.is_some() { TILE } else { len };
        let (mut reads, mut kept) = (Vec::new(), Vec::new());
        for run in wanted.chunk_by(|a, b| b - a <= 2 * APRON && a / tile == b / tile) {
            let (start, end) = (run[0] & !1, (run[run.len() - 1] + 2) & !1);
            kept.extend(run.iter().map(|at| reads.len() + APRON + at - start));
            let origin = start / tile * tile;
            let own = origin as isize..len.min(origin + tile) as isize;
            let padded = start as isize - APRON as isize..(end + APRON) as isize;
            reads.extend(padded.map(|at| match edges.seam {
                _ if own.contains(&at) => (at as usize, 1.0),
                _ if !edges.sides[axis][usize::from(at > own.start)] => {
                    Extension::Mirror.read(at, len)
                }
                Some(seam) if (0..len as isize).contains(&at) || seam == edges.border => {
                    let (index, scale) = seam.read(at - own.start, own.len());
                    (origin + index, scale)
                }
                _ => edges.border.read(at, len),
            }));
        }
        let mut texels = [Vec::new(), Vec::new()];
        reads.iter().for_each(|(index, _)| texels[index % 2].push(index / 2));
        for texels in &mut texels {
            texels.sort();
            texels.dedup();
        }
        let taps = [0, 1].map(|parity| {
            let tap = |&(index, scale): &(usize, f32)| {
                let rank = texels[index % 2].partition_point(|&texel| texel < index / 2);
                Tap { odd: index % 2, rank, scale }
            };
            reads.iter().skip(parity).step_by(2).map(tap).collect()
        });
        Self { texels, taps, kept }
    }
}
