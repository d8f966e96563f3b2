//! The kernels that work on plain buffers and images.

pub mod convert;
pub mod image;
pub mod mct;
pub mod present;
pub mod sample;
pub mod wavelet;
