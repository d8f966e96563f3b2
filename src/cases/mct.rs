//! Inputs for `mct`.
