//! A conformance kit: hard inputs, and what the references make of them.

mod additions;
mod equations;
mod kernels;
mod streams;
mod vector;

use crate::{Backend, Execution, Result, Threading};

pub use vector::{Field, Parameter, Vector, VectorFile};

/// Builds the core of the [`kit`]: cases and files to which nothing is ever added, so that a hash
/// of them all stays the same.
///
/// # Errors
/// A kernel refused one of the cases, which would be a bug.
pub fn vectors() -> Result<Vec<Vector>> {
    let reference = Execution::default().with_backend(Backend::Reference);
    let execution = reference.with_threading(Threading::Single);
    Ok([streams::all(execution)?, kernels::all(execution)?].concat())
}

/// Builds the whole kit, which is the same on every machine and may grow with each release.
///
/// To [`vectors`] it adds bare frames, 10- and 16-bit outputs, parameter blocks with their layout,
/// the marks on optional cases, and cases for the address equations of swizzled surfaces.
///
/// # Errors
/// A kernel refused one of the cases, which would be a bug.
pub fn kit() -> Result<Vec<Vector>> {
    let (mut vectors, execution) =
        (vectors()?, Execution::default().with_threading(Threading::Single));
    vectors.iter_mut().try_for_each(|vector| additions::add_to(vector, execution))?;
    vectors.extend(equations::all()?);
    Ok(vectors)
}
