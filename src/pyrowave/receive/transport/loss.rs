//! Which frames are worth showing although packets were lost.

use crate::base::names::names;
use crate::bitstream::record::FrameHeader;
use crate::pyrowave::receive::frame::BlockCounts;

/// When a frame that lacks blocks is worth showing. A complete frame always is.
///
/// Missing blocks decode as zeros. At the fine levels that blurs a patch; at the coarsest it turns
/// a large area grey. An encoder does not send blocks that are all zero, so an absent block counts
/// as lost only if the sender's mask or the blocks that did arrive say so. `docs/reference/streaming.md`
/// recommends [`CoarsestLevel`](Self::CoarsestLevel).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LossPolicy {
    /// Whatever is missing.
    #[default]
    Always,
    /// With more than half of its blocks.
    OverHalf,
    /// With the whole of its coarsest level.
    CoarsestLevel,
    /// With the whole of its coarsest level, and more than 90 % of its blocks.
    NearlyComplete,
    /// Never.
    Never,
}

names!(LossPolicy, "loss policy", {
    Always: "always", OverHalf: "over-half", CoarsestLevel: "coarsest-level",
    NearlyComplete: "nearly-complete", Never: "never"
});

impl LossPolicy {
    pub(crate) fn accepts(self, counts: BlockCounts, has_coarsest: impl Fn() -> bool) -> bool {
        let over =
            |percent| 100 * u64::from(counts.received) > percent * u64::from(counts.announced);
        counts.missing() == 0
            || match self {
                Self::Always => true,
                Self::OverHalf => over(50),
                Self::CoarsestLevel => has_coarsest(),
                Self::NearlyComplete => over(90) && has_coarsest(),
                Self::Never => false,
            }
    }
}

/// What has arrived of the frame that an [`Assembler`](crate::pyrowave::Assembler) is gathering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Progress {
    /// The frame's number, modulo 8.
    pub counter: u8,
    /// The transport's number for it, if its packets came with one.
    pub number: Option<u32>,
    /// Its header, once that has arrived.
    pub header: Option<FrameHeader>,
    /// Its blocks so far. None are announced before the header.
    pub counts: BlockCounts,
    /// Whether the [`LossPolicy`] would let it through if it ended now.
    /// Concealment can only improve on that.
    pub acceptable: bool,
}
