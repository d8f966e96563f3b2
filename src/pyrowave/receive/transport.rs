//! Frames on a network: packets, loss and framings.

mod assembler;
mod coarsest;
mod deframer;
pub(super) mod framing;
pub(super) mod gathering;
mod history;
pub(super) mod input;
mod loss;
mod outlet;
pub(super) mod padded;
mod screening;
pub(super) mod sequence;
mod window;

pub use assembler::Assembler;
pub use deframer::Deframer;
pub use framing::Framing;
pub use loss::{LossPolicy, Progress};
