//! Bit-exact CPU ports of GPU media kernels.
//!
//! Each kernel has a *reference* that runs as the GPU does and a *fast* SIMD path with the same
//! bits. An [`Execution`] chooses between them.

pub mod convert;
pub mod dequant;
pub mod detile;
pub mod idwt;
pub mod mct;
pub mod oracle;
pub mod present;
pub mod pyrowave;
pub mod sample;

#[cfg(feature = "gpu")]
#[path = "../gpu/mod.rs"]
pub mod gpu;

mod cases;
#[cfg(test)]
mod equivalence;
mod error;
mod execution;
mod plane;
mod shader;
mod simd;

pub use error::{Error, ErrorKind, Result};
pub use execution::{Backend, Execution, Threading};
pub use half::f16;
pub use plane::{Plane, PlaneMut};
pub use shader::{Arithmetic, Coefficient, Contraction, HalfStore, Subnormals, UnormStore};
