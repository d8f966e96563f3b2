//! What the references run on: a model of a GPU's threads and textures.

mod address;
mod simdgroup;
pub(crate) mod texture;
mod threadgroup;

pub use address::AddressMode;
pub(crate) use simdgroup::{SIMD_WIDTH, Simdgroup};
pub use texture::Coefficient;
pub(crate) use threadgroup::Threadgroup;
