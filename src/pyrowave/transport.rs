//! Frames on a network: packets, loss and framings.

mod assembler;
pub(super) mod framing;
pub(super) mod input;
mod loss;
pub(super) mod sequence;

pub use assembler::Assembler;
pub use framing::{Deframer, Framing};
pub use loss::{LossPolicy, Progress, Totals};
