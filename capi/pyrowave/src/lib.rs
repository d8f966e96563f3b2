//! `libpyrowave-shared`: the C interface of PyroWave's own library, on the CPU.
//!
//! This crate exports the functions that all versions of Hans-Kristian Arntzen's interface share.
//! The crates in `v0` and `v1` each add the rest of one version, and are the libraries that programs
//! load. The headers in `include` say what each function does.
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

pub use buffer::CpuBuffer;
pub use decoder::Decoder;
pub use device::{Device, create_matching_device, report_version, setting};
pub use encoder::{Encoder, RateControl, encode_cpu};
pub use result::{Code, NO_VULKAN, Out, given, guard};
pub use vulkan::Pointer;
