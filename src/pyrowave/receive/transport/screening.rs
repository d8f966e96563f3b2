//! Finding the faults of a packet before any of its records is kept.

use std::collections::HashSet;

use super::pending::PendingFrame;
use crate::bitstream::record::{Record, differ, records, two_headers};
use crate::pyrowave::receive::frame::store::{Relation, Store};
use crate::{Error, Result};

/// Returns the first fault of a packet that may belong to `frame`. If there is none, it tells whether
/// every block was found sound. That need not be so, because a damaged block is no fault where it would
/// be ignored anyway, as a repeat or as lying beyond the layout.
pub(super) fn check(packet: &[u8], frame: Option<&PendingFrame>, checks: &Store) -> Result<bool> {
    let mut frame = frame.filter(|frame| frame.is_used());
    let is_numbered = frame.is_some_and(|frame| frame.progress.number.is_some());
    let (mut held, mut previous) = (frame.and_then(PendingFrame::header), None);
    let (mut has_checked_all, mut earlier) = (true, EarlierBlocks::default());
    for record in records(packet) {
        let (at, record) = record?;
        let placed = |fault: Error| fault.offset_by(at as u64);
        let counter = record.counter();
        let goes_on = is_numbered || previous.replace(counter) == Some(counter);
        match record {
            Record::Header(header) => {
                // At the start of a packet, another header begins another frame.
                let other = held.replace(header).filter(|&held| differ(held, header));
                if other.is_some_and(|held| goes_on && (is_numbered || held.counter == counter)) {
                    return Err(placed(two_headers()));
                }
                frame = frame.filter(|_| other.is_none());
                checks.check(record).map_err(placed)?;
            }
            Record::Block(block) => {
                let frame = frame.filter(|frame| is_numbered || frame.progress.counter == counter);
                if frame.is_some_and(|frame| frame.store.relation(block) != Relation::New) {
                    has_checked_all = false;
                } else if let Err(fault) = checks.check(record) {
                    let is_beyond = held.is_some_and(|held| {
                        held.counter == counter && block.index() >= held.shape.block_count()
                    });
                    if !is_beyond && !earlier.has(&packet[..at], counter, block.index()) {
                        return Err(placed(fault));
                    }
                    has_checked_all = false;
                }
            }
        }
    }
    Ok(has_checked_all)
}

/// The counters and indices of a packet's blocks, listed only once a damaged one asks for them.
#[derive(Default)]
struct EarlierBlocks {
    blocks: HashSet<(u8, usize)>,
    listed_bytes: usize,
}

impl EarlierBlocks {
    fn has(&mut self, before: &[u8], counter: u8, index: usize) -> bool {
        for (_, record) in records(&before[self.listed_bytes..]).flatten() {
            if let Record::Block(block) = record {
                self.blocks.insert((block.counter(), block.index()));
            }
        }
        self.listed_bytes = before.len();
        self.blocks.contains(&(counter, index))
    }
}
