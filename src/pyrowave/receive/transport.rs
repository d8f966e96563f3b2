//! Frames on a network: packets, loss and framings.

mod assembler;
mod coarsest;
mod deframer;
pub(super) mod framing;
mod history;
pub(super) mod input;
mod loss;
pub(super) mod padded;
pub(super) mod pending;
mod ready;
mod screening;
pub(super) mod sequence;
mod window;

pub use assembler::Assembler;
pub use deframer::Deframer;
pub use framing::Framing;
pub use loss::{LossPolicy, Progress};
