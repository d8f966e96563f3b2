//! Swizzled surfaces.
