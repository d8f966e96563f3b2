//! The C interface of bitmirror. `include/bitmirror.h` is generated from this crate, so comments on
//! public items are written for C programmers.
//!
//! Every function follows the same pattern:
//!
//! - It returns a [`status::bitmirror_status`], and its whole body runs in [`status::guard`].
//! - It reaches the caller's memory only through [`pointers`], which refuses what it can detect.
//! - Its enumerations are `u32` aliases with constants, since C may pass any value. 0 is the default.
//! - Its structs end in `reserved` words, which [`pointers::unused`] checks on input.
//! - If it runs a kernel, it takes a context first, and works inside [`context::run`].

pub mod context;
pub mod detile;
pub mod kernels;
mod pointers;
pub mod pyrowave;
pub mod status;
mod threads;
