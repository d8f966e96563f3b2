//! Inputs for `sample`.
