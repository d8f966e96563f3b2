//! The `mct` module.
