//! The per-element kernels.
