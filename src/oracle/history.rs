//! What earlier frames left in a decoder's textures.

use crate::pyrowave::{Frame, Shape};

/// The last copy of each block that a stream has sent, so that [`explain_after`] can recognise
/// blocks that are left over. It holds about as much as one frame.
///
/// [`explain_after`]: super::explain_after
#[derive(Clone, Debug, Default)]
pub struct History {
    shape: Option<Shape>,
    blocks: Vec<Sent>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sent {
    /// The block's latest record, which is empty if it was never sent.
    pub(super) record: Vec<u8>,
    pub(super) in_last_frame: bool,
}

impl History {
    /// Adds the stream's next frame. One of another shape starts the history afresh.
    pub fn push(&mut self, frame: &Frame<'_>) {
        if self.shape.replace(frame.header.shape) != Some(frame.header.shape) {
            self.blocks = vec![Sent::default(); frame.offsets.len()];
        }
        for (index, sent) in self.blocks.iter_mut().enumerate() {
            let record = frame.record(index);
            sent.in_last_frame = record.is_some();
            if let Some(record) = record {
                record.bytes().clone_into(&mut sent.record);
            }
        }
    }

    /// What was sent of each block, by its index. It is empty if the last frame had another shape.
    pub(super) fn blocks(&self, shape: Shape) -> &[Sent] {
        if self.shape == Some(shape) { &self.blocks } else { &[] }
    }
}
