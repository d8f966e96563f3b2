//! Handing the wrong output of one PyroWave kernel, with its inputs, to the oracle's patterns.

use half::f16;

use crate::bitstream::layout::Band;
use crate::gpu::device::Format;
use crate::gpu::job::Describer;
use crate::oracle::pattern::band::{self, SeenBand};
use crate::oracle::pattern::level::{self, SeenLevel};
use crate::oracle::{Pattern, PatternKind, Step};
use crate::pyrowave::decode::reference::Image;

/// What a case of `idwt` is the first to have. The check ends at the first case that differs, so
/// this narrows down a fault that shows no pattern.
#[derive(Clone, Copy)]
pub(super) enum Novelty {
    None,
    Size,
    ExtremeValues,
}

/// The layers of a one-channel float texture of `size`.
pub(super) fn layers(bytes: &[u8], format: Format, (width, height): (usize, usize)) -> Vec<Image> {
    let texel = |bytes: &[u8]| match *bytes {
        [low, high] => f16::from_le_bytes([low, high]).to_f32(),
        _ => bytemuck::pod_read_unaligned(bytes),
    };
    let layer = |bytes: &[u8]| Image {
        width,
        height,
        samples: bytes.chunks(format.bytes()).map(texel).collect(),
    };
    bytes.chunks(width * height * format.bytes()).map(layer).collect()
}

/// Describes the output of `wavelet_dequant`, in which `band` is the last layer.
pub(super) fn band(band: Band, offsets: Vec<u32>, payload: Vec<u8>, format: Format) -> Describer {
    Box::new(move |_, _, output, seen| {
        let before = band.kind * seen.len() / (band.kind + 1);
        if seen[..before] != output.on_cpu()[..before] {
            let text = format!("Other layers than layer {} were written.", band.kind);
            return Ok(Some(Pattern::new(PatternKind::Permutation, text, &[Step::BandStore])));
        }
        let found = &layers(seen, format, (band.width, band.height))[band.kind];
        let seen = SeenBand { band: band.clone(), found, noise: None };
        Ok(Some(band::describe(&offsets, &payload, &[seen])))
    })
}

/// Describes the f32 output of `size` that `idwt` made of `bands`, with `shift` added.
pub(super) fn level(
    bands: [Image; 4],
    size: (usize, usize),
    shift: f32,
    novelty: Novelty,
) -> Describer {
    Box::new(move |_, _, output, seen| {
        let read = |bytes| layers(bytes, Format::R32Float, size);
        let (expected, found) = (&read(output.on_cpu())[0], &read(seen)[0]);
        let level = SeenLevel { bands: bands.each_ref(), expected, found, shift };
        Ok(Some(novelty.narrow(level::describe(&level))))
    })
}

impl Novelty {
    fn narrow(self, mut pattern: Pattern) -> Pattern {
        let (sentence, steps): (_, &[Step]) = match self {
            Self::Size if pattern.steps.is_empty() => (
                " Square bands of a power of two are right, so the fault depends on the size.",
                &[Step::GatherCoordinates, Step::Mirroring],
            ),
            Self::ExtremeValues if pattern.kind != PatternKind::Clamp => (
                " Ordinary values are right, so the fault needs very small or very large ones.",
                &[Step::Precision],
            ),
            _ => return pattern,
        };
        pattern.evidence += sentence;
        Pattern { steps: steps.to_vec(), ..pattern }
    }
}
