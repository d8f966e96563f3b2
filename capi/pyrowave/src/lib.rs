//! `libpyrowave-shared`: the C interface of PyroWave's own library, on the CPU.
//!
//! `include/pyrowave.h` says what each function does. The names, layouts, result codes and checks
//! are those of version 1.0 of Hans-Kristian Arntzen's interface.
//!
//! A pointer to one value arrives as an `Option` of a reference or a box, which has the same ABI. So
//! C vouches that it is null or valid, and only functions that follow other pointers are `unsafe`.

mod bands;
mod buffer;
mod decoder;
mod device;
mod encoded;
mod encoder;
mod result;
#[path = "../../src/threads.rs"]
mod threads;
mod vulkan;
