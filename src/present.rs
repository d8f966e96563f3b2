//! The `present` module.
