//! What the references run on: a model of a GPU's threads, textures and arithmetic.

mod address;
mod arithmetic;
mod simdgroup;
pub(crate) mod texture;
mod threadgroup;

pub use address::AddressMode;
pub(crate) use arithmetic::canonical;
#[cfg(any(test, feature = "gpu"))]
pub(crate) use arithmetic::same_bits;
pub use arithmetic::{Arithmetic, Contraction, HalfStore, Subnormals, UnormStore};
pub(crate) use simdgroup::{SIMD_WIDTH, Simdgroup};
pub use texture::Coefficient;
pub(crate) use threadgroup::Threadgroup;
