//! Comparing a folder of a port's stages with the reference's.

use std::fmt;
use std::fs::File;
use std::path::Path;

use super::difference::Difference;
use super::pattern::frame::{Diagnosis, diagnose};
use super::stage::{Part, Stage, StageId, stages};
use super::stream_frame::StreamFrame;
use crate::base::error::ensure;
use crate::dequant::BLOCK;
use crate::files::npy::Array;
use crate::files::{self, has_extension};
use crate::{Arithmetic, Error, Execution, Plane, Result};

const NAMING_RULE: &str = "Stages have names like y-level0-hl.npy and y-level1-output.npy, as \
                           `dump` writes them.";

/// What [`compare_folder`] found. It prints as the verdict, and a line for each stage that differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StageComparison {
    /// The number of the frame in its stream.
    pub frame: u64,
    /// The arithmetic of the reference.
    pub arithmetic: Arithmetic,
    /// The largest error that passes, in f16 steps.
    pub tolerance: u32,
    /// The stages that the folder has, in the order in which a GPU makes them.
    pub stages: Vec<ComparedStage>,
    /// The stages of the frame that the folder lacks. They do not fail the comparison.
    pub absent: Vec<StageId>,
    /// The files that look like stages, but have the name of none. They fail the comparison.
    pub unknown: Vec<String>,
    /// What is wrong with each kernel. It is empty unless a stage is beyond the tolerance.
    pub diagnosis: Diagnosis,
}

/// One texture of a port, beside the reference's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComparedStage {
    /// What the texture should hold. If the port's array is of f16, this is rounded to f16 too.
    pub reference: Stage,
    /// What the port's array holds, cropped to the size of the reference.
    pub candidate: Stage,
    /// How the two differ.
    pub difference: Difference,
    /// The x and y of the first sample that is beyond the tolerance.
    pub first_beyond: Option<[usize; 2]>,
}

impl ComparedStage {
    /// The reference's sample and the port's at a position.
    pub(super) fn samples_at(&self, [x, y]: [usize; 2]) -> [f32; 2] {
        [&self.reference, &self.candidate].map(|stage| stage.samples()[y * stage.width() + x])
    }
}

impl StageComparison {
    /// Whether every file is a stage, and within the tolerance.
    pub fn passes(&self) -> bool {
        self.unknown.is_empty() && self.first_failure().is_none()
    }

    /// The first stage that is beyond the tolerance, with the x and y of its first such sample.
    pub fn first_failure(&self) -> Option<(&ComparedStage, [usize; 2])> {
        self.stages.iter().find_map(|stage| Some((stage, stage.first_beyond?)))
    }

    fn differing(&self) -> impl Iterator<Item = &ComparedStage> {
        self.stages.iter().filter(|stage| stage.difference.differing > 0)
    }

    fn verdict(&self) -> String {
        match self.first_failure() {
            Some((stage, [x, y])) => {
                let [expected, found] = stage.samples_at([x, y]);
                let index = stage.reference.block_index([x, y]);
                format!(
                    "FAIL: the first stage that differs is {}, in the 32x32 block at column {}, \
                     row {}{}: x {x}, y {y} is {found:?}, not {expected:?}",
                    stage.reference.id(),
                    x / BLOCK,
                    y / BLOCK,
                    index.map(|index| format!(" (block {index} of the frame)")).unwrap_or_default()
                )
            }
            None if !self.unknown.is_empty() => "FAIL: some files could not be compared".into(),
            None if self.differing().next().is_none() => "PASS: identical".into(),
            None => format!("PASS: within a tolerance of {}", self.tolerance),
        }
    }
}

impl fmt::Display for StageComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.verdict())?;
        for (id, pattern) in &self.diagnosis.patterns {
            let kernel = if id.part == Part::Output { "idwt" } else { "wavelet_dequant" };
            writeln!(f, "{kernel}, {}: {pattern}", pattern.kind.name())?;
        }
        for stage in self.differing() {
            let id = stage.reference.id();
            let note = match self.diagnosis.on_own_inputs(id) {
                Some(own) if own.is_within(self.tolerance) => "; right for its own inputs",
                _ => "",
            };
            writeln!(f, "  {id:<16}  {}{note}", stage.difference)?;
        }
        if !self.unknown.is_empty() {
            let names = self.unknown.join(", ");
            writeln!(f, "No stage of this frame has the name {names}. {NAMING_RULE}")?;
        }
        let compared = self.stages.len();
        write!(f, "Stages compared: {compared} of {}.", compared + self.absent.len())
    }
}

/// Compares the `.npy` files in `folder`, which are named as [`dump`](super::dump) names them, with
/// the stages of `frame`. `tolerance` counts f16 steps.
///
/// # Errors
/// The folder holds no stage, a file cannot be read or is no array of its stage's size, or
/// `execution` has the fixed arithmetic.
pub fn compare_folder(
    frame: &StreamFrame,
    folder: &Path,
    tolerance: u32,
    execution: Execution,
) -> Result<StageComparison> {
    let references = stages(&frame.frame(), execution)?;
    let mut unknown = stage_like_files(folder)
        .map_err(|error| error.context(format!("cannot read {}", folder.display())))?;
    ensure!(!unknown.is_empty(), "{} holds no stage. {NAMING_RULE}", folder.display());
    let (mut stages, mut absent) = (Vec::new(), Vec::new());
    for reference in references {
        let name = reference.id().file_name();
        let Some(position) = unknown.iter().position(|found| *found == name) else {
            absent.push(reference.id());
            continue;
        };
        let path = folder.join(unknown.remove(position));
        let compared = compare_array(reference, files::open(&path)?, tolerance);
        stages.push(compared.map_err(|error| error.context(path.display()))?);
    }
    let mut diagnosis = Diagnosis::default();
    if stages.iter().any(|stage| stage.first_beyond.is_some()) {
        let candidates: Vec<_> = stages.iter().map(|stage| stage.candidate.clone()).collect();
        diagnosis = diagnose(&frame.frame(), &candidates, tolerance, execution)?;
    }
    let (frame, arithmetic) = (frame.number(), execution.arithmetic);
    Ok(StageComparison { frame, arithmetic, tolerance, stages, absent, unknown, diagnosis })
}

/// The sorted names in a folder that were surely meant as stages. Hidden files are the system's.
fn stage_like_files(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let has = |extensions: &[&str]| extensions.iter().any(|e| has_extension(name.as_ref(), e));
        let names_a_level = name.to_lowercase().contains("level") && !has(&["png", "txt", "md"]);
        if !name.starts_with('.') && (has(&["npy", "npz"]) || names_a_level) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

fn compare_array(reference: Stage, mut file: File, tolerance: u32) -> Result<ComparedStage> {
    let array = Array::read(&mut file)?;
    let (&[height, width] | &[height, width, 1] | &[1, height, width]) = &array.axes[..] else {
        let axes = &array.axes;
        return Err(Error::malformed(format!(
            "the array's shape is {axes:?}, not (rows, columns)"
        )));
    };
    ensure!(array.is_float, "the array holds integers, not floats");
    let bytes = array.all_bytes(array.elements(Box::new(file))?)?;
    let float = |element| f32::from_bits(array.sample(element) as u32);
    let samples: Vec<_> = bytes.chunks(array.element_len).map(float).collect();

    let reference = if array.element_len == 2 { reference.rounded_to_f16() } else { reference };
    let [width, height] = [width, height].map(|side| side.try_into().unwrap_or(usize::MAX));
    // An array of the wrong size is the fault of the file, and not of the caller.
    let candidate = Plane::packed(&samples, width, height)
        .and_then(|plane| reference.with_samples(plane))
        .map_err(|error| Error::malformed(error.to_string()))?;
    let cropped = Plane::packed(candidate.samples(), candidate.width(), candidate.height())?;
    let difference = reference.compare(cropped)?;
    let first_beyond = reference.first_beyond(cropped, tolerance)?;
    Ok(ComparedStage { reference, candidate, difference, first_beyond })
}
