//! The y4m format.
