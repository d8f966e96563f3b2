//! Which frame a record belongs to, when there is only the three-bit counter to go by.
//!
//! A record that is not plainly of the *current* frame goes to a *candidate* frame. If evidence
//! builds up that the candidate is a new frame, it becomes the current one. If the current frame goes
//! on instead, the candidate's records were late, stale or damaged, and are discarded.
//! `docs/internals/transport.md` has the rules in full.

use std::mem;

use super::history::{CounterHistory, CounterUse};
use super::pending::{FramePool, PacketInfo, PendingFrame, RecordOrigin};
use crate::Error;
use crate::bitstream::record::{BlockRecord, FrameHeader, Record, steps};
use crate::pyrowave::receive::frame::store::{Relation, Store};
use crate::pyrowave::receive::totals::Totals;

/// Where the packets come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PacketSource {
    /// A network, where showing an old frame after a newer one is worse than losing a frame.
    Network,
    /// A file, where a counter that jumps back is more likely a cut or a loop than a late frame.
    File,
}

/// Sorts records into frames by their counters and their contents.
#[derive(Debug)]
pub(crate) struct FramesByCounter {
    /// The newest frame that is known to be one.
    pub(crate) current: PendingFrame,
    pub(crate) pool: FramePool,
    /// Counts the records that are in no frame, and the frames that the counter passed over.
    pub(crate) totals: Totals,
    source: PacketSource,
    /// Records that may be the start of the next frame.
    candidate: PendingFrame,
    /// Whether the candidate disagrees with the last frame that had its counter.
    candidate_differs: bool,
    /// How many of the candidate's records will count as late if it is discarded.
    candidate_records: u64,
    /// A fault that was found between two frames, and will be reported with the next one.
    fault_between_frames: Option<Error>,
    /// The counter of the frame before the current one.
    previous: Option<u8>,
    history: CounterHistory,
}

/// Whether the counter `to` is 1 to 3 frames after `from`. Further than that, it may as well be behind.
fn is_ahead(from: u8, to: u8) -> bool {
    (1..=3).contains(&steps(from, to))
}

impl FramesByCounter {
    pub(crate) fn new(store: Store, source: PacketSource) -> Self {
        Self {
            candidate: PendingFrame::new(store.sibling()),
            current: PendingFrame::new(store),
            pool: FramePool::default(),
            totals: Totals::default(),
            source,
            candidate_differs: false,
            candidate_records: 0,
            fault_between_frames: None,
            previous: None,
            history: CounterHistory::default(),
        }
    }

    /// Forgets the stream, but not the memory or the totals.
    pub(crate) fn reset(&mut self) {
        self.discard_candidate();
        self.current.clear();
        self.pool.spare.extend(self.pool.ended.drain(..));
        (self.fault_between_frames, self.previous, self.history) =
            (None, None, CounterHistory::default());
    }

    /// The late records so far, with those of a candidate that does not look like a new frame.
    pub(crate) fn records_late(&self) -> u64 {
        self.totals.records_late + if self.candidate_is_new() { 0 } else { self.candidate_records }
    }

    /// The frame that would be the current one after [`settle`](Self::settle).
    pub(crate) fn newest(&self) -> &PendingFrame {
        if self.candidate_wins_by_default() { &self.candidate } else { &self.current }
    }

    pub(crate) fn newest_mut(&mut self) -> &mut PendingFrame {
        if self.candidate_wins_by_default() { &mut self.candidate } else { &mut self.current }
    }

    /// Promotes the candidate if the evidence so far is enough, because the caller will wait no longer.
    pub(crate) fn settle(&mut self) {
        if self.candidate_wins_by_default() {
            self.promote_candidate();
        }
    }

    /// Ends the last frames of a stream, and gives the fault that none of them has taken.
    pub(crate) fn finish(&mut self) -> Option<Error> {
        if self.candidate_is_new() {
            self.promote_candidate();
        }
        self.discard_candidate();
        if self.current.is_used() {
            let fresh = self.pool.fresh(&self.current.store);
            self.pool.ended.push_back(mem::replace(&mut self.current, fresh));
        }
        self.fault_between_frames.take()
    }

    /// Takes a packet that only continues the current frame, or changes nothing and says so.
    #[inline]
    pub(crate) fn take_plain_packet(&mut self, bytes: &[u8], packet: PacketInfo) -> bool {
        !self.candidate.is_used() && self.current.add_plain_packet(bytes, packet)
    }

    /// Takes a record. The frames that it ends are left in the pool.
    #[inline]
    pub(crate) fn take(&mut self, record: Record<'_>, origin: RecordOrigin) {
        let counter = record.counter();
        self.prepare_for(counter, origin);
        match record {
            _ if counter != self.current.progress.counter => self.take_other(record, origin),
            _ if self.candidate_has_taken_over() => self.add_to_candidate(record, origin, 1),
            Record::Header(header) => self.take_header(header, origin),
            Record::Block(block) => self.take_block(block, origin),
        }
    }

    /// Reports a malformed record, which claims `counter`, with the frame that it most likely belongs to.
    pub(crate) fn take_fault(&mut self, fault: Error, counter: Option<u8>, origin: RecordOrigin) {
        let counter = counter.unwrap_or(self.newest().progress.counter);
        self.prepare_for(counter, origin);
        let progress = self.current.progress;
        let follows = steps(progress.counter, counter) == 1 && self.current.store.is_complete();
        let shares_packet = progress.last_packet == origin.packet.number;
        let frame = if counter == progress.counter && !self.candidate_has_taken_over()
            || counter != progress.counter && shares_packet && !follows
        {
            &mut self.current
        } else {
            self.begin_candidate(counter, origin);
            &mut self.candidate
        };
        frame.note_packet(origin.packet);
        frame.store.note(fault);
    }

    /// Begins the first frame, or promotes a candidate that `counter` shows to have been a frame.
    #[inline]
    fn prepare_for(&mut self, counter: u8, origin: RecordOrigin) {
        if !self.current.is_used() {
            self.current.begin(counter, origin);
            self.mark_previous_counters_skipped();
        } else if self.candidate.is_used()
            && is_ahead(self.candidate.progress.counter, counter)
            && steps(self.current.progress.counter, counter) > 1
            && self.candidate_is_new()
        {
            self.promote_candidate();
        }
    }

    /// Whether the candidate has the current counter, and a better claim to its records.
    #[inline]
    fn candidate_has_taken_over(&self) -> bool {
        self.candidate_shares_counter()
            && self.candidate_differs
            && (self.candidate.header().is_some() || !self.current.is_open())
    }

    #[inline]
    fn candidate_shares_counter(&self) -> bool {
        self.candidate.is_used() && self.candidate.progress.counter == self.current.progress.counter
    }

    /// Takes a header that has the current frame's counter.
    fn take_header(&mut self, header: FrameHeader, origin: RecordOrigin) {
        let (record, own) = (Record::Header(header), self.current.header());
        if own.is_none() && self.current.is_open() {
            return self.current.add(record, origin);
        }
        // Even an equal header may begin a frame. Its blocks will tell.
        let differs = own.is_some_and(|own| own != header);
        if self.candidate.header().is_some_and(|held| held != header) {
            self.discard_candidate();
        }
        self.totals.records_late += u64::from(own.is_none());
        if differs || !self.candidate_is_ahead() {
            self.begin_candidate(header.counter, origin);
            self.candidate_differs |= differs;
            self.add_to_candidate(record, origin, differs.into());
        }
    }

    /// Takes a block that has the current frame's counter.
    #[inline]
    fn take_block(&mut self, block: BlockRecord<'_>, origin: RecordOrigin) {
        let relation = self.current.store.relation(block);
        let is_wanted = matches!(relation, Relation::New | Relation::Part);
        let follows_header = self.candidate_shares_counter() && self.candidate.header().is_some();
        let disputes = self.current.is_disputed_by(block, relation, origin.packet)
            || follows_header && relation == Relation::Contradiction;
        if disputes {
            // Without a header before it, either copy may be the stale one.
            self.current.progress.is_disputed |= !follows_header;
            self.begin_candidate(block.counter(), origin);
            self.candidate_differs = true;
        } else if is_wanted
            && self.current.is_open()
            && self.candidate.is_used()
            && !(self.candidate_shares_counter() && self.candidate_differs)
        {
            self.discard_candidate();
        }
        match is_wanted && !self.current.is_open() {
            true => self.totals.records_late += 1,
            false => self.current.add_block(block, relation, origin),
        }
        if self.candidate_shares_counter() {
            self.add_to_candidate(Record::Block(block), origin, disputes.into());
        }
    }

    /// Takes a record whose counter is not the current frame's.
    fn take_other(&mut self, record: Record<'_>, origin: RecordOrigin) {
        let (current, counter) = (self.current.progress.counter, record.counter());
        let differs = self.history.contradicts(record);
        if let Record::Header(header) = record
            && (self
                .candidate
                .header()
                .is_some_and(|held| held != header && held.counter == counter)
                || self.candidate_is_a_damaged_block())
        {
            self.discard_candidate();
        }
        // A late record of an old frame must not displace a candidate that looks like the next frame.
        if self.candidate_is_ahead()
            && !is_ahead(current, counter)
            && self.history.last_use(counter) == CounterUse::Seen
            && !differs
        {
            self.totals.records_late += 1;
            return;
        }
        self.begin_candidate(counter, origin);
        self.candidate_differs |= differs;
        self.add_to_candidate(record, origin, 1);
    }

    /// Begins a candidate with `counter`, unless there is one already. Any other candidate is discarded.
    fn begin_candidate(&mut self, counter: u8, origin: RecordOrigin) {
        if !self.candidate.is_used() || self.candidate.progress.counter != counter {
            self.discard_candidate();
            self.candidate.begin(counter, origin);
        }
    }

    /// Adds a record to the candidate, and promotes the candidate if that confirms it. `uncounted` is 1
    /// if nothing else has accounted for the record, and otherwise 0.
    fn add_to_candidate(&mut self, record: Record<'_>, origin: RecordOrigin, uncounted: u64) {
        let was_disputed = self.candidate.progress.is_disputed;
        self.candidate.add(record, origin);
        self.totals.records_dropped +=
            u64::from(self.candidate.progress.is_disputed && !was_disputed);
        self.candidate_records += uncounted;
        let counts = self.candidate.store.counts();
        let is_next = steps(self.current.progress.counter, self.candidate.progress.counter) == 1;
        let is_mostly_there = counts.missing() == 0 || counts.received > counts.announced / 2;
        let is_confirmed = self.candidate.progress.packets > 1
            || self.candidate.header().is_some() && (is_next || is_mostly_there);
        if is_confirmed && self.candidate_is_new() {
            self.promote_candidate();
        }
    }

    fn candidate_is_ahead(&self) -> bool {
        self.candidate.is_used()
            && is_ahead(self.current.progress.counter, self.candidate.progress.counter)
    }

    /// Whether the candidate is just the one block that the current frame lacks.
    fn candidate_is_a_damaged_block(&self) -> bool {
        let (current, candidate) = (&self.current.store, &self.candidate.store);
        self.candidate_records == 1
            && current.counts().missing() == 1
            && candidate.header().is_none()
            && candidate.first_block().is_some_and(|block| current.relation(block) == Relation::New)
    }

    /// Whether the candidate, if it is a frame at all, comes after the current one.
    fn candidate_is_new(&self) -> bool {
        let counter = self.candidate.progress.counter;
        if !self.candidate.is_used() || self.candidate_is_ahead() {
            return self.candidate.is_used() && !self.candidate_is_a_damaged_block();
        }
        let is_looped = self.source == PacketSource::File
            && self.candidate.store.is_complete()
            && self.previous != Some(counter);
        self.candidate.header().is_some()
            && match self.history.last_use(counter) {
                _ if self.candidate_shares_counter() => self.candidate_differs,
                CounterUse::Unknown => true,
                // If a single packet made us skip this counter, that packet may have been the stale one.
                CounterUse::Skipped => self.current.rests_on_one_packet(),
                CounterUse::Seen => self.candidate_differs || is_looped,
            }
    }

    /// Whether the candidate becomes the current frame if no further record comes.
    fn candidate_wins_by_default(&self) -> bool {
        let is_next = steps(self.current.progress.counter, self.candidate.progress.counter) == 1;
        self.candidate_is_new() && (is_next || self.candidate.header().is_some())
    }

    /// Ends the current frame, and makes the candidate the current one.
    fn promote_candidate(&mut self) {
        let (from, to) = (self.current.progress.counter, self.candidate.progress.counter);
        self.history.remember(&self.current);
        // A frame of a single packet that is followed by another with the same counter was stale.
        self.current.progress.is_disputed |= from == to && self.current.rests_on_one_packet();
        // A header whose own packet goes on with another counter has had its counter damaged.
        let is_damaged = self.current.store.counts().received == 0
            && self.current.store.counts().missing() > 0
            && self.candidate.header().is_none()
            && self.candidate.progress.first.packet.number == self.current.progress.last_packet;

        let fresh = self.pool.fresh(&self.current.store);
        let ended = mem::replace(&mut self.current, mem::replace(&mut self.candidate, fresh));
        if is_damaged && self.source == PacketSource::File && ended.store.fault().is_none() {
            self.totals.records_dropped += 1;
            self.pool.spare.push(ended);
        } else {
            self.pool.ended.push_back(ended);
        }
        if let Some(fault) = self.fault_between_frames.take() {
            let own = self.current.store.take_fault();
            [fault].into_iter().chain(own).for_each(|fault| self.current.store.note(fault));
        }
        (self.previous, self.candidate_differs, self.candidate_records) = (Some(from), false, 0);
        self.totals.frames_skipped += u64::from(steps(from + 1, to));
        if !is_ahead(from, to) {
            return self.mark_previous_counters_skipped();
        }
        for passed in (1..steps(from, to)).map(|step| from + step) {
            // In a file, a frame that differs from the last with its counter always counts.
            if self.source == PacketSource::Network
                || self.history.last_use(passed) != CounterUse::Seen
            {
                self.history.skip(passed);
            }
        }
    }

    /// At the start and after an outage, the frames of the two counters before the current one may still
    /// arrive late, so they must not start a frame.
    fn mark_previous_counters_skipped(&mut self) {
        if self.source == PacketSource::Network {
            for frames_back in [1, 2] {
                self.history.skip(self.current.progress.counter + 8 - frames_back);
            }
        }
    }

    /// Drops the candidate, and counts its records as late. Unless they look like copies or stragglers
    /// of a frame that was seen, they count as dropped too.
    fn discard_candidate(&mut self) {
        if !self.candidate.is_used() {
            return;
        }
        let is_harmless = !self.candidate_differs
            && (self.candidate_shares_counter()
                || self.history.last_use(self.candidate.progress.counter) == CounterUse::Seen
                    && !self.candidate_is_ahead()
                    && !self.candidate.store.is_complete());
        self.totals.records_late += self.candidate_records;
        if !is_harmless {
            self.totals.records_dropped += self.candidate_records;
            self.totals.frames_dropped += u64::from(self.candidate.header().is_some());
        }
        match self.candidate.store.take_fault() {
            Some(fault) if !self.current.store.is_complete() => self.current.store.note(fault),
            fault => self.fault_between_frames = self.fault_between_frames.take().or(fault),
        }
        self.candidate.clear();
        (self.candidate_differs, self.candidate_records) = (false, 0);
    }
}
