//! The `gpu` module.
