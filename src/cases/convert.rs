//! Inputs for `convert`.
