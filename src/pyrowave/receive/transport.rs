//! Frames on a network: gathering packets, coping with loss, and taking framings off.
//!
//! `docs/internals/transport.md` describes the heuristics and their thresholds.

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
