//! The lanes of a threadgroup that run in lockstep.

/// The width of a simdgroup on Apple GPUs, and of a warp on NVIDIA's.
pub(crate) const SIMD_WIDTH: usize = 32;

/// A bit for each lane that takes part in an operation.
pub(crate) type LaneMask = u32;

/// One simdgroup of a threadgroup.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simdgroup {
    /// `[[simdgroup_index_in_threadgroup]]`
    pub(crate) index: usize,
    /// `[[threads_per_simdgroup]]`, at most [`SIMD_WIDTH`].
    pub(crate) width: usize,
}

impl Simdgroup {
    /// The `[[thread_index_in_threadgroup]]` of a lane.
    pub(crate) fn thread(self, lane: usize) -> usize {
        self.index * self.width + lane
    }

    /// The lanes that enter `if (condition(thread))`.
    pub(crate) fn lanes_where(self, condition: impl Fn(usize) -> bool) -> LaneMask {
        (0..self.width).map(|lane| u32::from(condition(self.thread(lane))) << lane).sum()
    }

    /// The active lanes, in order.
    pub(crate) fn lanes(self, active: LaneMask) -> impl Iterator<Item = usize> {
        (0..self.width).filter(move |lane| active >> lane & 1 == 1)
    }

    /// `simd_prefix_inclusive_sum`: each active lane gets the sum of its own value and those of
    /// the active lanes below it. Inactive lanes neither give nor get.
    pub(crate) fn prefix_inclusive_sum(
        self,
        active: LaneMask,
        value: impl Fn(usize) -> u32,
    ) -> [u32; SIMD_WIDTH] {
        let mut sums = [0; SIMD_WIDTH];
        let mut running = 0u32;
        for lane in self.lanes(active) {
            running = running.wrapping_add(value(lane));
            sums[lane] = running;
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_passes_over_inactive_lanes() {
        let second = Simdgroup { index: 1, width: 4 };
        let active = second.lanes_where(|thread| thread != 5);
        let sums = second.prefix_inclusive_sum(active, |lane| 1 << lane);
        assert_eq!(sums[..5], [1, 0, 5, 13, 0]);
    }
}
