//! Bit-exact CPU ports of GPU media kernels.
//!
//! Each kernel has a *reference* that runs as the GPU does and a *fast* SIMD path with the same
//! bits. An [`Execution`] chooses between them, and an [`Arithmetic`] says which GPU's rounding
//! the reference reproduces.
//!
//! | To | See |
//! |---|---|
//! | Decode or encode PyroWave video | [`pyrowave`] |
//! | Find the fault in another decoder | [`oracle`] |
//! | Run one kernel | [`dequant`], [`idwt`], [`detile`], [`mct`], [`sample`], [`present`], [`convert`] |
//! | Run the kernels as MSL | `gpu`, with the feature of that name |
//!
//! The default feature, `cli`, builds the command. The feature `files` adds picture files, FFmpeg,
//! and the oracle's jobs on files and folders. The feature `internal` is for this project's own
//! programs, and what it adds may change in any release.
//!
//! No input makes a call panic or hang: it returns an [`Error`] that names the cause.

pub mod convert;
pub mod dequant;
pub mod detile;
pub mod idwt;
pub mod mct;
pub mod oracle;
pub mod present;
pub mod pyrowave;
pub mod sample;

#[cfg(feature = "files")]
pub mod files;
#[cfg(feature = "gpu")]
#[path = "../gpu/mod.rs"]
pub mod gpu;

mod base;
mod bitstream;
// Some builders serve only the tests and the GPU check.
#[cfg_attr(not(all(test, feature = "gpu")), allow(dead_code))]
mod cases;
#[cfg(test)]
mod equivalence;
#[cfg(test)]
mod headroom;
mod number;
mod shader;
mod simd;

pub use base::arithmetic::{Arithmetic, Contraction, HalfStore, Precision, Subnormals, UnormStore};
pub use base::backend::Backend;
pub use base::error::{Error, ErrorKind, Reason, Result};
pub use base::execution::{Execution, Threading};
pub use base::file_kind::{FileContent, FileKind};
pub use half::f16;
pub use shader::Coefficient;
pub use simd::plane::{Plane, PlaneMut};
