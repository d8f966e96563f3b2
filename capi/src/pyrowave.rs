//! Decoding PyroWave video.

pub mod assembler;
pub mod decoder;
pub mod deframer;
pub mod header;
pub mod picture;
