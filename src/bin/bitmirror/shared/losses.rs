//! The account of a stream's blocks.

use std::io::Read;

use bitmirror::pyrowave::{BlockCounts, Reader};

#[derive(Default)]
pub struct Losses {
    pub frames: u64,
    /// Frames with missing blocks.
    pub partial_frames: u64,
    pub announced: u64,
    pub received: u64,
    pub missing: u64,
    /// Blocks beyond the number that their frame announced.
    pub surplus: u64,
    pub repeated: u64,
    pub rejected: u64,
    pub concealed: u64,
    /// What the reader has left out between the frames.
    pub records_dropped: u64,
    pub frames_dropped: u64,
    pub bytes_skipped: u64,
}

impl Losses {
    pub fn add(&mut self, counts: BlockCounts) {
        self.frames += 1;
        self.partial_frames += u64::from(counts.missing() > 0);
        self.announced += u64::from(counts.announced);
        self.received += u64::from(counts.received);
        self.missing += u64::from(counts.missing());
        self.surplus += u64::from(counts.received.saturating_sub(counts.announced));
        self.repeated += u64::from(counts.repeated);
        self.rejected += u64::from(counts.rejected);
        self.concealed += u64::from(counts.concealed);
    }

    /// Takes in what `reader` has left out so far.
    pub fn note_dropped(&mut self, reader: &Reader<impl Read>) {
        self.records_dropped = reader.totals().records_dropped;
        self.frames_dropped = reader.totals().frames_dropped;
        self.bytes_skipped = reader.totals().bytes_skipped;
    }

    /// What deserves a warning, if anything. Repeated blocks do not.
    pub fn summary(&self) -> Option<String> {
        let Self { frames, partial_frames, announced, missing, surplus, rejected, .. } = *self;
        let mut parts = Vec::new();
        if missing > 0 {
            parts.push(format!(
                "{missing} of {announced} blocks missing, in {partial_frames} of {frames} frames"
            ));
        }
        if self.concealed > 0 {
            parts.push(format!("{} taken from the frame before", count(self.concealed, "block")));
        }
        if self.records_dropped + self.frames_dropped > 0 {
            let dropped = count(self.records_dropped, "stray record");
            parts.push(match self.frames_dropped {
                0 => format!("{dropped} dropped"),
                frames => format!(
                    "{} dropped, out of order or of unknown size ({dropped})",
                    count(frames, "frame")
                ),
            });
        }
        if rejected > 0 {
            parts.push(format!("{} skipped, out of range or damaged", count(rejected, "block")));
        }
        if surplus > 0 {
            parts.push(format!("{} more than announced", count(surplus, "block")));
        }
        if self.bytes_skipped > 0 {
            parts.push(format!("{} skipped after damage", count(self.bytes_skipped, "byte")));
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }
}

/// Such as "1 frame" and "2 frames".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
