//! How far the result and the kernel's loop counters can go.

/// The largest result: the last f32 below 2^32.
pub const SATURATED: u32 = 0xffff_ff00;

/// The step of both of the kernel's loop counters.
pub(super) const STEP: i32 = 8;
/// Past this limit, a counter that starts at 0 wraps before it gets there.
pub(super) const LAST_REACHABLE: i32 = i32::MAX / STEP * STEP;
