//! Deterministic inputs, built to be hard, for the tests, the GPU check and the conformance kit.

pub(crate) mod block;
pub(crate) mod convert;
pub(crate) mod detile;
pub(crate) mod frame;
pub(crate) mod mct;
pub(crate) mod present;
pub(crate) mod sample;
pub(crate) mod values;
