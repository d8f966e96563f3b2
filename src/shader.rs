//! What the references run on: a model of a GPU's threads, textures and arithmetic.

mod address;
mod arithmetic;

#[allow(unused_imports)]
pub use address::AddressMode;
pub use arithmetic::{Arithmetic, Contraction, HalfStore, Subnormals, UnormStore};
#[allow(unused_imports)]
pub(crate) use arithmetic::{canonical, fma, same_bits};
