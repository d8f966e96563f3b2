//! Inputs for `present`.
