//! The C interface of bitmirror.
