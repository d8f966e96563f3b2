//! How each kernel is dispatched, and on what.

mod convert;
mod detile;
mod mct;
mod present;
mod sample;
pub(super) mod wavelet;

use super::job::{Job, Rig};
use crate::Result;

/// The size of the pictures on which single kernels are timed.
const TIMED_SIZE: (usize, usize) = (3840, 2160);

/// The threadgroups of kernels that work on each element, or each pixel, by itself.
const ROW_GROUP: [usize; 3] = [256, 1, 1];
const TILE_GROUP: [usize; 3] = [32, 8, 1];

/// A kernel, or several that work together.
pub(super) struct Subject {
    pub name: &'static str,
    /// The entry points that it needs.
    pub entries: &'static [&'static str],
    /// Small, hard inputs.
    pub cases: fn(Rig) -> Result<Vec<Job>>,
    /// Large, ordinary ones.
    pub workloads: fn(Rig) -> Result<Vec<Job>>,
}

impl Subject {
    /// Whether its results depend on PyroWave's precision.
    pub fn has_precision(&self) -> bool {
        self.entries.contains(&wavelet::IDWT)
    }
}

pub(super) fn subjects() -> impl Iterator<Item = &'static Subject> {
    [
        wavelet::SUBJECTS,
        detile::SUBJECTS,
        mct::SUBJECTS,
        sample::SUBJECTS,
        present::SUBJECTS,
        convert::SUBJECTS,
    ]
    .into_iter()
    .flatten()
}

/// Every entry point that has a reference.
pub(super) fn entries() -> Vec<&'static str> {
    subjects().filter(|subject| subject.entries.len() == 1).map(|only| only.entries[0]).collect()
}

/// Sizes and counts as a kernel's parameters.
fn words<const N: usize>(numbers: [usize; N]) -> [u32; N] {
    numbers.map(|number| number as u32)
}
