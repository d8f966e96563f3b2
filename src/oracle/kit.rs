//! A conformance kit: hard inputs, what the references make of them, and judging a port by them.

mod equations;
mod kernels;
mod sparse;
mod streams;
mod vector;

#[cfg(feature = "files")]
mod check;
#[cfg(feature = "files")]
mod common_ground;
#[cfg(feature = "files")]
mod features;
#[cfg(feature = "files")]
mod judge;
#[cfg(feature = "files")]
mod manifest;
#[cfg(feature = "files")]
mod strongest;
#[cfg(feature = "files")]
mod write;

use crate::{Backend, Execution, Result, Threading};

pub use vector::{Field, Parameter, Vector, VectorFile};
#[cfg(feature = "files")]
pub use {
    check::{CaseReport, CaseVerdict, KitReport, check_kit},
    write::write_kit,
};

/// Builds the conformance kit, which is the same on every machine. A release may add cases and
/// files, but changes none.
///
/// # Errors
/// A kernel refused one of the cases, which would be a bug.
pub fn kit() -> Result<Vec<Vector>> {
    let reference = Execution::default().with_backend(Backend::Reference);
    let execution = reference.with_threading(Threading::Single);
    let families = [streams::all(execution)?, kernels::all(execution)?, equations::all()?];
    Ok(families.into_iter().flatten().collect())
}
