//! The one account that readers and assemblers keep of a stream.

use super::frame::BlockCounts;

/// The account of everything that a [`Reader`](crate::pyrowave::Reader), a
/// [`StreamParser`](crate::pyrowave::StreamParser) or an [`Assembler`](crate::pyrowave::Assembler)
/// has been given.
///
/// In an assembler, each frame of which a record was kept ends up in one of `frames_complete`,
/// `frames_partial` and `frames_dropped`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Totals {
    /// Frames that were handed out with all their blocks.
    pub frames_complete: u64,
    /// Frames that were handed out without some blocks, or without their header.
    pub frames_partial: u64,
    /// Frames that were left out without an error. An assembler drops those that the policy refuses,
    /// that are of unknown size or a mix of two, that wait for too long, or that a reset discards.
    /// The reader of a `.wave` file drops those that are out of order or of unknown size.
    pub frames_dropped: u64,
    /// Frames that the counter of a stream of packets passed over. It has three bits, so a long gap
    /// counts modulo 8.
    pub frames_skipped: u64,
    /// The sum of every frame's [`BlockCounts::announced`].
    pub blocks_announced: u64,
    /// The sum of every frame's [`BlockCounts::received`].
    pub blocks_received: u64,
    /// The sum of every frame's [`BlockCounts::missing`].
    pub blocks_missing: u64,
    /// Blocks that were received beyond the number that their frame announced.
    pub blocks_surplus: u64,
    /// The sum of every frame's [`BlockCounts::repeated`], with copies that came after its end.
    pub blocks_repeated: u64,
    /// The sum of every frame's [`BlockCounts::rejected`].
    pub blocks_rejected: u64,
    /// The sum of every frame's [`BlockCounts::concealed`].
    pub blocks_concealed: u64,
    /// Blocks and headers that came too late for their frame, or belonged to none.
    pub records_late: u64,
    /// Blocks and headers that were left out although they may be more than copies or stragglers of
    /// frames that were handed out. Unlike late ones, they deserve a warning.
    pub records_dropped: u64,
    /// Packets that an assembler found malformed or over the limit.
    pub packets_refused: u64,
    /// Bytes of a Matroska file that were passed over to find the next frame after damage.
    pub bytes_skipped: u64,
}

impl From<BlockCounts> for Totals {
    /// The account of a single frame.
    fn from(counts: BlockCounts) -> Self {
        let mut totals = Self::default();
        totals.add_frame(counts);
        totals.add_blocks(counts);
        totals
    }
}

impl Totals {
    /// How many frames were handed out.
    pub fn frames(&self) -> u64 {
        self.frames_complete + self.frames_partial
    }

    /// Says in words what a user should be warned of, if anything. Repeated and late records are
    /// harmless, and go unmentioned.
    pub fn warning(&self) -> Option<String> {
        let count = |n: u64, noun: &str| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
        let mut parts = Vec::new();
        if self.blocks_missing > 0 {
            let Self { blocks_missing, blocks_announced, frames_partial, .. } = self;
            parts.push(format!(
                "{blocks_missing} of {blocks_announced} blocks missing, in {frames_partial} of {} frames",
                self.frames()
            ));
        }
        let stray = count(self.records_dropped, "stray record");
        if self.frames_dropped > 0 {
            let frames = count(self.frames_dropped, "frame");
            parts.push(format!("{frames} dropped, out of order or of unknown size ({stray})"));
        } else if self.records_dropped > 0 {
            parts.push(format!("{stray} dropped"));
        }
        for (number, noun, fate) in [
            (self.blocks_concealed, "block", "taken from the frame before"),
            (self.blocks_rejected, "block", "skipped, out of range or damaged"),
            (self.blocks_surplus, "block", "more than announced"),
            (self.bytes_skipped, "byte", "skipped after damage"),
        ] {
            parts.extend((number > 0).then(|| format!("{} {fate}", count(number, noun))));
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    /// Counts a frame that is handed out, but not its blocks.
    pub(crate) fn add_frame(&mut self, counts: BlockCounts) {
        match counts.missing() {
            0 => self.frames_complete += 1,
            _ => self.frames_partial += 1,
        }
    }

    pub(crate) fn add_blocks(&mut self, counts: BlockCounts) {
        self.blocks_announced += u64::from(counts.announced);
        self.blocks_received += u64::from(counts.received);
        self.blocks_missing += u64::from(counts.missing());
        self.blocks_surplus += u64::from(counts.received.saturating_sub(counts.announced));
        self.blocks_repeated += u64::from(counts.repeated);
        self.blocks_rejected += u64::from(counts.rejected);
        self.blocks_concealed += u64::from(counts.concealed);
    }

    /// Adds what `other` counts of the records that ended up in no frame.
    pub(crate) fn add_strays(&mut self, other: Self) {
        self.records_late += other.records_late;
        self.records_dropped += other.records_dropped;
        self.frames_dropped += other.frames_dropped;
        self.frames_skipped += other.frames_skipped;
    }
}
