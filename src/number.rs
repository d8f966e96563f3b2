//! The number formats that the fast wavelet code is generic over.
//!
//! A format is a backend's token in a wrapper. It says how a sample is stored, dequantised, lifted
//! and turned into a pixel's code. Everything else about the decoder is the same for all of them.

mod fixed;
mod float;
mod traits;

pub(crate) use fixed::Fixed;
pub(crate) use float::{Float, FloatDequantiser};
pub(crate) use traits::{CELL, Dequantiser, Number, Pair, Step, Value};
