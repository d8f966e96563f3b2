//! The fast decoder.
