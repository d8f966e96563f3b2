//! The `detile` module.
