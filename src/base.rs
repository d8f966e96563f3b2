//! What every other folder builds on: errors, arithmetics and the options of a kernel.

pub(crate) mod arithmetic;
pub(crate) mod backend;
pub(crate) mod error;
pub(crate) mod execution;
pub(crate) mod file_kind;
pub(crate) mod names;
pub(crate) mod rng;
