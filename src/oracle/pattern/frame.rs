//! Describing the wrong stages of a whole frame.

use half::f16;

use super::band::{self, SeenBand};
use super::level::{self, SeenLevel};
use super::{Pattern, PatternKind};
use crate::idwt::{self, Shift};
use crate::oracle::difference::{Difference, f16_steps};
use crate::oracle::stage::{Part, Stage, StageId, stages};
use crate::pyrowave::Frame;
use crate::pyrowave::decode::reference::Image;
use crate::{Execution, Result};

/// How many wrong levels are described, in search of the description that most of them share.
const LEVELS_STUDIED: usize = 6;

/// What is wrong with a port's stages of one frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// One description for each kernel that is wrong, `wavelet_dequant` before `idwt`, with the
    /// first stage in which the kernel is wrong.
    pub patterns: Vec<(StageId, Pattern)>,
    /// For each level whose output was given: how it differs from what the reference makes of the
    /// port's own inputs. The reference's inputs stand in for those that were not given.
    pub levels: Vec<(StageId, Difference)>,
}

impl Diagnosis {
    /// The entry of [`Self::levels`] for one output.
    pub fn on_own_inputs(&self, id: StageId) -> Option<Difference> {
        self.levels.iter().find(|(other, _)| *other == id).map(|&(_, difference)| difference)
    }
}

/// A level's inputs and outputs.
struct Run<'a> {
    id: StageId,
    bands: [&'a Image; 4],
    has_own_bands: bool,
    expected: Image,
    found: &'a Image,
    shift: f32,
}

/// `expected` as a texture like `found` would hold it. One that holds only f16 values is taken to
/// be an f16 texture.
fn stored_like(mut expected: Image, found: &Image) -> Image {
    let half = |value: f32| f16::from_f32(value).to_f32();
    if found.samples.iter().all(|&value| value.is_nan() || half(value) == value) {
        expected.samples.iter_mut().for_each(|value| *value = half(*value));
    }
    expected
}

fn is_beyond(expected: &Image, found: &Image, shift: f32, tolerance: u32) -> bool {
    expected.samples.iter().zip(&found.samples).any(|(&a, &b)| f16_steps(a, b, shift) > tolerance)
}

/// Describes where a port's `candidates`, any of the [`stages`] of `frame`,
/// are more than `tolerance` f16 steps off. [`Stage::with_samples`] makes a candidate.
///
/// Each level is judged on the port's own inputs, so that an earlier fault does not hide in it.
///
/// # Errors
/// A candidate has another size than its stage, or `execution` has no stages.
pub fn diagnose(
    frame: &Frame<'_>,
    candidates: &[Stage],
    tolerance: u32,
    execution: Execution,
) -> Result<Diagnosis> {
    let (shape, stages) = (frame.header.shape, stages(frame, execution)?);
    let mut given: Vec<(&Stage, &Image)> = Vec::new();
    for stage in &stages {
        if let Some(candidate) = candidates.iter().find(|other| other.id() == stage.id()) {
            stage.compare(candidate.image().plane()?)?;
            given.push((stage, candidate.image()));
        }
    }
    let own =
        |id: StageId| given.iter().find(|(stage, _)| stage.id() == id).map(|&(_, image)| image);
    let mut diagnosis = Diagnosis::default();

    let is_wrong_band = |(stage, found): &&(&Stage, &Image)| {
        let expected = || stored_like(stage.image().clone(), found);
        stage.id().part != Part::Output
            && is_beyond(stage.image(), found, 0.0, tolerance)
            && is_beyond(&expected(), found, 0.0, tolerance)
    };
    if let Some((stage, _)) = given.iter().find(is_wrong_band) {
        let seen = |band| Some(SeenBand { found: own(StageId::of(&band))?, band, noise: None });
        let bands: Vec<_> = shape.bands().filter_map(seen).collect();
        diagnosis.patterns.push((stage.id(), band::describe(frame.offsets, frame.payload, &bands)));
    }

    let mut wrong = Vec::new();
    for &(stage, found) in given.iter().filter(|(stage, _)| stage.id().part == Part::Output) {
        let id @ StageId { plane, level, .. } = stage.id();
        let inputs = StageId::inputs(plane, level);
        let right = |id| stages.iter().find(|stage| stage.id() == id).map(Stage::image);
        let [Some(ll), Some(hl), Some(lh), Some(hh)] = inputs.map(|id| own(id).or(right(id)))
        else {
            continue;
        };
        let (mode, shift) = if stage.is_picture() { (Shift::Dc, 0.5) } else { (Shift::None, 0.0) };
        let mut expected = Image::zeros((found.width, found.height));
        let planes = [ll.plane()?, hl.plane()?, lh.plane()?, hh.plane()?];
        idwt::level(planes, mode, expected.plane_mut()?, execution)?;
        if is_beyond(&expected, found, shift, 0) {
            expected = stored_like(expected, found);
        }
        let mut difference = Difference::empty(1.0, true);
        for (at, (&expected, &sample)) in expected.samples.iter().zip(&found.samples).enumerate() {
            difference.add([at % found.width, at / found.width], expected, sample, shift);
        }
        diagnosis.levels.push((id, difference));
        if !difference.is_within(tolerance) {
            let has_own_bands = inputs.iter().all(|&id| own(id).is_some());
            wrong.push(Run { id, bands: [ll, hl, lh, hh], has_own_bands, expected, found, shift });
        }
    }
    // Without its own inputs, a level would be blamed for the errors of the bands.
    if !diagnosis.patterns.is_empty() || wrong.iter().any(|run| run.has_own_bands) {
        wrong.retain(|run| run.has_own_bands);
    }
    diagnosis.patterns.extend(wrong.first().map(|first| first.id).zip(describe_levels(wrong)));
    Ok(diagnosis)
}

/// The description that the most of the largest wrong levels share. Small or smooth levels show
/// little, so one that names a step beats one that does not.
fn describe_levels(mut runs: Vec<Run<'_>>) -> Option<Pattern> {
    use PatternKind::{Border, Clamp, LiftingConstant, Offset, Rounding, TilePosition, Unwritten};
    runs.sort_by_key(|run| (run.id.plane != 0 || run.id.level > 2, run.id.level, run.id.plane));
    let describe = |run: &Run<'_>| {
        let Run { bands, ref expected, found, shift, .. } = *run;
        let mut pattern = level::describe(&SeenLevel { bands, expected, found, shift });
        pattern.evidence = format!("In {}: {}", run.id, pattern.evidence);
        if !run.has_own_bands {
            pattern.evidence += " Its inputs were not all given, so the fault may lie before it.";
            if ![Border, Clamp, LiftingConstant, Offset, TilePosition, Unwritten]
                .contains(&pattern.kind)
            {
                pattern.steps.clear();
            }
        }
        pattern
    };
    let patterns: Vec<_> = runs.iter().take(LEVELS_STUDIED).map(describe).collect();
    let support = |pattern: &&Pattern| {
        let is_alike = |other: &&Pattern| {
            (other.kind, other.steps.first()) == (pattern.kind, pattern.steps.first())
        };
        let is_specific = pattern.kind != Rounding && !pattern.steps.is_empty();
        (is_specific, pattern.kind != Rounding, patterns.iter().filter(is_alike).count())
    };
    patterns.iter().rev().max_by_key(support).cloned()
}
