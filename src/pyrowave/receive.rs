//! From bytes to checked frames: files in `container`, packets in `transport`, and in `frame` the
//! one rule by which the records of either become a frame.

pub(crate) mod container;
pub(crate) mod frame;
pub(crate) mod totals;
pub(crate) mod transport;
