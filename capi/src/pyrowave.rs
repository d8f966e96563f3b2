//! Decoding and encoding PyroWave video.

pub mod assembler;
pub mod decoder;
pub mod deframer;
pub mod encoder;
pub mod header;
pub mod picture;
