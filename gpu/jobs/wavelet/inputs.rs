//! What a job gave to the PyroWave kernels, by which their wrong output is described.

use half::f16;

use super::frame;
use crate::bitstream::layout::Band;
use crate::gpu::device::Format;
use crate::gpu::frames::NamedFrame;
use crate::gpu::job::{JobContext, Output};
use crate::oracle::pattern::band::{self, SeenBand};
use crate::oracle::pattern::level::{self, SeenLevel};
use crate::oracle::{self, Pattern, PatternKind, Step};
use crate::pyrowave::decode::reference::Image;
use crate::{Arithmetic, Execution, Result};

pub(in crate::gpu) enum WaveletInputs {
    Band { band: Band, offsets: Vec<u32>, payload: Vec<u8> },
    Level { bands: [Image; 4], shift: f32, novelty: Novelty },
    Frame(NamedFrame),
}

/// What a case of `idwt` is the first to have. The check ends at the first case that differs, so
/// this narrows down a fault that shows no pattern.
#[derive(Clone, Copy)]
pub(in crate::gpu) enum Novelty {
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

impl WaveletInputs {
    /// Describes how the bytes `seen` in a job's first output differ from the reference's.
    pub fn describe(
        &self,
        context: JobContext,
        arithmetic: Arithmetic,
        output: &Output,
        seen: &[u8],
    ) -> Result<Option<Pattern>> {
        let Some(image) = output.memory.image else { return Ok(None) };
        let read = |bytes| layers(bytes, image.format, (image.width, image.height));
        Ok(match self {
            Self::Band { band, offsets, payload } => {
                let before = band.kind * seen.len() / (band.kind + 1);
                Some(match seen[..before] == output.on_cpu()[..before] {
                    true => {
                        let found = &read(seen)[band.kind];
                        let seen = SeenBand { band: band.clone(), found, noise: None };
                        band::describe(offsets, payload, &[seen])
                    }
                    false => {
                        let text = format!("Other layers than layer {} were written.", band.kind);
                        Pattern::new(PatternKind::Permutation, text, &[Step::BandStore])
                    }
                })
            }
            Self::Level { bands, shift, novelty } => {
                let (expected, found) = (&read(output.on_cpu())[0], &read(seen)[0]);
                let level = SeenLevel { bands: bands.each_ref(), expected, found, shift: *shift };
                Some(novelty.narrow(level::describe(&level)))
            }
            Self::Frame(named) => {
                let frame = &named.frame();
                let stages = frame::stages(context, frame)?;
                let execution = Execution::default().with_arithmetic(arithmetic);
                let diagnosis = oracle::diagnose(frame, &stages, 0, execution)?;
                diagnosis.patterns.into_iter().next().map(|(_, pattern)| pattern)
            }
        })
    }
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
