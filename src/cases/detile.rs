//! Inputs for `detile`.
