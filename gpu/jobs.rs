//! How each kernel is dispatched, and on what.

mod convert;
mod detile;
mod mct;
mod present;
mod sample;
mod sizes;
mod subject;
pub(super) mod wavelet;

#[cfg(feature = "internal")]
pub(super) use subject::DEQUANT;
pub(super) use subject::{IDWT, Subject};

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
