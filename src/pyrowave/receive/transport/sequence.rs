//! Which frame a record belongs to, when there is only the three-bit counter to go by.
//!
//! A record that is not plainly of the *current* frame goes to the *rival*: a frame on probation. If
//! evidence builds up that the rival is a new frame, it becomes the current one. If the current
//! frame goes on instead, the rival was late, stale or damaged, and is discarded.
//! `docs/reference/streaming.md` has the rules in full.

use std::mem;

use super::gathering::{Arrival, Gathering, Packet, Pool};
use super::history::{History, Past};
use crate::Error;
use crate::bitstream::record::{BlockRecord, FrameHeader, Record, steps};
use crate::pyrowave::receive::frame::store::{Relation, Store};
use crate::pyrowave::receive::totals::Totals;

/// Where the packets come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Medium {
    /// Going back to an old frame is worse than losing one.
    Network,
    /// Cuts and loops are likelier than whole frames that come late.
    File,
}

#[derive(Debug)]
pub(crate) struct Sequence {
    pub(crate) current: Gathering,
    pub(crate) pool: Pool,
    /// Counts the records that are in no frame, and the frames that the counter passed over.
    pub(crate) totals: Totals,
    medium: Medium,
    rival: Gathering,
    /// The rival disagrees with the last frame that had its counter.
    rival_differs: bool,
    /// How many of the rival's records have not been counted elsewhere.
    rival_records: u64,
    /// A fault between frames, which the next one takes.
    carried: Option<Error>,
    previous: Option<u8>,
    history: History,
}

fn is_ahead(from: u8, to: u8) -> bool {
    (1..=3).contains(&steps(from, to))
}

impl Sequence {
    pub(crate) fn new(store: Store, medium: Medium) -> Self {
        Self {
            rival: Gathering::new(store.sibling()),
            current: Gathering::new(store),
            pool: Pool::default(),
            totals: Totals::default(),
            medium,
            rival_differs: false,
            rival_records: 0,
            carried: None,
            previous: None,
            history: History::default(),
        }
    }

    /// Forgets the stream, but not the memory or the totals.
    pub(crate) fn reset(&mut self) {
        self.discard_rival();
        self.current.clear();
        self.pool.spare.extend(self.pool.ended.drain(..));
        (self.carried, self.previous, self.history) = (None, None, History::default());
    }

    /// The late records so far, with those of a rival that does not look like a new frame.
    pub(crate) fn records_late(&self) -> u64 {
        self.totals.records_late + if self.rival_is_new() { 0 } else { self.rival_records }
    }

    /// The frame that would be the current one after [`settle`](Self::settle).
    pub(crate) fn newest(&self) -> &Gathering {
        if self.rival_wins_by_default() { &self.rival } else { &self.current }
    }

    pub(crate) fn newest_mut(&mut self) -> &mut Gathering {
        if self.rival_wins_by_default() { &mut self.rival } else { &mut self.current }
    }

    /// Decides on the evidence so far, because the caller will wait no longer.
    pub(crate) fn settle(&mut self) {
        if self.rival_wins_by_default() {
            self.promote_rival();
        }
    }

    /// Ends the last frames of a stream, and gives the fault that none of them has taken.
    pub(crate) fn finish(&mut self) -> Option<Error> {
        if self.rival_is_new() {
            self.promote_rival();
        }
        self.discard_rival();
        if self.current.is_used() {
            let fresh = self.pool.fresh(&self.current.store);
            self.pool.ended.push_back(mem::replace(&mut self.current, fresh));
        }
        self.carried.take()
    }

    /// Takes a packet that only continues the current frame, or changes nothing and says so.
    #[inline]
    pub(crate) fn take_plain_packet(&mut self, bytes: &[u8], packet: Packet) -> bool {
        !self.rival.is_used() && self.current.add_plain_packet(bytes, packet)
    }

    /// Takes a record. The frames that it ends are left in the pool.
    #[inline]
    pub(crate) fn take(&mut self, record: Record<'_>, arrival: Arrival) {
        let counter = record.counter();
        self.prepare_for(counter, arrival);
        match record {
            _ if counter != self.current.course.counter => self.take_other(record, arrival),
            _ if self.rival_has_taken_over() => self.add_to_rival(record, arrival, 1),
            Record::Header(header) => self.take_header(header, arrival),
            Record::Block(block) => self.take_block(block, arrival),
        }
    }

    /// Lays a malformed record, which claims `counter`, on the frame that it most likely spoils.
    pub(crate) fn take_fault(&mut self, fault: Error, counter: Option<u8>, arrival: Arrival) {
        let counter = counter.unwrap_or(self.newest().course.counter);
        self.prepare_for(counter, arrival);
        let course = self.current.course;
        let follows = steps(course.counter, counter) == 1 && self.current.store.is_complete();
        let shares_packet = course.last_packet == arrival.packet.number;
        let frame = if counter == course.counter && !self.rival_has_taken_over()
            || counter != course.counter && shares_packet && !follows
        {
            &mut self.current
        } else {
            self.begin_rival(counter, arrival);
            &mut self.rival
        };
        frame.touch(arrival.packet);
        frame.store.note(fault);
    }

    /// Begins the first frame, or promotes a rival that `counter` shows to have been a frame.
    #[inline]
    fn prepare_for(&mut self, counter: u8, arrival: Arrival) {
        if !self.current.is_used() {
            self.current.begin(counter, arrival);
            self.distrust_the_past();
        } else if self.rival.is_used()
            && is_ahead(self.rival.course.counter, counter)
            && steps(self.current.course.counter, counter) > 1
            && self.rival_is_new()
        {
            self.promote_rival();
        }
    }

    /// Whether the rival has the current counter, and a better claim to its records.
    #[inline]
    fn rival_has_taken_over(&self) -> bool {
        self.rival_shares_counter()
            && self.rival_differs
            && (self.rival.header().is_some() || !self.current.is_open())
    }

    #[inline]
    fn rival_shares_counter(&self) -> bool {
        self.rival.is_used() && self.rival.course.counter == self.current.course.counter
    }

    /// A header with the current counter.
    fn take_header(&mut self, header: FrameHeader, arrival: Arrival) {
        let (record, own) = (Record::Header(header), self.current.header());
        if own.is_none() && self.current.is_open() {
            return self.current.add(record, arrival);
        }
        // Even an equal header may begin a frame. Its blocks will tell.
        let differs = own.is_some_and(|own| own != header);
        if self.rival.header().is_some_and(|held| held != header) {
            self.discard_rival();
        }
        self.totals.records_late += u64::from(own.is_none());
        if differs || !self.rival_is_ahead() {
            self.begin_rival(header.counter, arrival);
            self.rival_differs |= differs;
            self.add_to_rival(record, arrival, differs.into());
        }
    }

    /// A block with the current counter.
    #[inline]
    fn take_block(&mut self, block: BlockRecord<'_>, arrival: Arrival) {
        let relation = self.current.store.relation(block);
        let is_wanted = matches!(relation, Relation::New | Relation::Part);
        let follows_header = self.rival_shares_counter() && self.rival.header().is_some();
        let disputes = self.current.is_disputed_by(block, relation, arrival.packet)
            || follows_header && relation == Relation::Contradiction;
        if disputes {
            // Without a header before it, either copy may be the stale one.
            self.current.course.is_disputed |= !follows_header;
            self.begin_rival(block.counter(), arrival);
            self.rival_differs = true;
        } else if is_wanted
            && self.current.is_open()
            && self.rival.is_used()
            && !(self.rival_shares_counter() && self.rival_differs)
        {
            self.discard_rival();
        }
        match is_wanted && !self.current.is_open() {
            true => self.totals.records_late += 1,
            false => self.current.add_block(block, relation, arrival),
        }
        if self.rival_shares_counter() {
            self.add_to_rival(Record::Block(block), arrival, disputes.into());
        }
    }

    /// A record with another counter.
    fn take_other(&mut self, record: Record<'_>, arrival: Arrival) {
        let (current, counter) = (self.current.course.counter, record.counter());
        let differs = self.history.rules_out(record);
        if let Record::Header(header) = record
            && (self.rival.header().is_some_and(|held| held != header && held.counter == counter)
                || self.rival_is_a_damaged_block())
        {
            self.discard_rival();
        }
        // A straggler must not cost the next frame its first packet.
        if self.rival_is_ahead()
            && !is_ahead(current, counter)
            && self.history.past(counter) == Past::Seen
            && !differs
        {
            self.totals.records_late += 1;
            return;
        }
        self.begin_rival(counter, arrival);
        self.rival_differs |= differs;
        self.add_to_rival(record, arrival, 1);
    }

    /// Makes sure that the rival has `counter`.
    fn begin_rival(&mut self, counter: u8, arrival: Arrival) {
        if !self.rival.is_used() || self.rival.course.counter != counter {
            self.discard_rival();
            self.rival.begin(counter, arrival);
        }
    }

    fn add_to_rival(&mut self, record: Record<'_>, arrival: Arrival, uncounted: u64) {
        let was_disputed = self.rival.course.is_disputed;
        self.rival.add(record, arrival);
        self.totals.records_dropped += u64::from(self.rival.course.is_disputed && !was_disputed);
        self.rival_records += uncounted;
        let counts = self.rival.store.counts();
        let is_next = steps(self.current.course.counter, self.rival.course.counter) == 1;
        let is_mostly_there = counts.missing() == 0 || counts.received > counts.announced / 2;
        let is_confirmed = self.rival.course.packets > 1
            || self.rival.header().is_some() && (is_next || is_mostly_there);
        if is_confirmed && self.rival_is_new() {
            self.promote_rival();
        }
    }

    fn rival_is_ahead(&self) -> bool {
        self.rival.is_used() && is_ahead(self.current.course.counter, self.rival.course.counter)
    }

    /// Whether the rival is just the one block that the current frame lacks.
    fn rival_is_a_damaged_block(&self) -> bool {
        let (current, rival) = (&self.current.store, &self.rival.store);
        self.rival_records == 1
            && current.counts().missing() == 1
            && rival.header().is_none()
            && rival.first_block().is_some_and(|block| current.relation(block) == Relation::New)
    }

    /// Whether the rival, if it is a frame at all, comes after the current one.
    fn rival_is_new(&self) -> bool {
        let counter = self.rival.course.counter;
        if !self.rival.is_used() || self.rival_is_ahead() {
            return self.rival.is_used() && !self.rival_is_a_damaged_block();
        }
        let is_looped = self.medium == Medium::File
            && self.rival.store.is_complete()
            && self.previous != Some(counter);
        self.rival.header().is_some()
            && match self.history.past(counter) {
                _ if self.rival_shares_counter() => self.rival_differs,
                Past::Unknown => true,
                // A lone packet that passed over this frame may have been stale itself.
                Past::Skipped => self.current.is_lone(),
                Past::Seen => self.rival_differs || is_looped,
            }
    }

    fn rival_wins_by_default(&self) -> bool {
        let is_next = steps(self.current.course.counter, self.rival.course.counter) == 1;
        self.rival_is_new() && (is_next || self.rival.header().is_some())
    }

    fn promote_rival(&mut self) {
        let (from, to) = (self.current.course.counter, self.rival.course.counter);
        self.history.remember(&self.current);
        // A lone packet that another frame with its counter overtakes was stale.
        self.current.course.is_disputed |= from == to && self.current.is_lone();
        // A header whose own packet goes on with another counter has had its counter damaged.
        let is_damaged = self.current.store.counts().received == 0
            && self.current.store.counts().missing() > 0
            && self.rival.header().is_none()
            && self.rival.course.first.packet.number == self.current.course.last_packet;

        let fresh = self.pool.fresh(&self.current.store);
        let ended = mem::replace(&mut self.current, mem::replace(&mut self.rival, fresh));
        if is_damaged && self.medium == Medium::File && ended.store.fault().is_none() {
            self.totals.records_dropped += 1;
            self.pool.spare.push(ended);
        } else {
            self.pool.ended.push_back(ended);
        }
        if let Some(fault) = self.carried.take() {
            let own = self.current.store.take_fault();
            [fault].into_iter().chain(own).for_each(|fault| self.current.store.note(fault));
        }
        (self.previous, self.rival_differs, self.rival_records) = (Some(from), false, 0);
        self.totals.frames_skipped += u64::from(steps(from + 1, to));
        if !is_ahead(from, to) {
            return self.distrust_the_past();
        }
        for passed in (1..steps(from, to)).map(|step| from + step) {
            // In a file, a frame that differs from the last with its counter always counts.
            if self.medium == Medium::Network || self.history.past(passed) != Past::Seen {
                self.history.skip(passed);
            }
        }
    }

    /// At the start and after an outage, the frames just before may still be on their way.
    fn distrust_the_past(&mut self) {
        if self.medium == Medium::Network {
            [6, 7]
                .into_iter()
                .for_each(|step| self.history.skip(self.current.course.counter + step));
        }
    }

    fn discard_rival(&mut self) {
        if !self.rival.is_used() {
            return;
        }
        let is_harmless = !self.rival_differs
            && (self.rival_shares_counter()
                || self.history.past(self.rival.course.counter) == Past::Seen
                    && !self.rival_is_ahead()
                    && !self.rival.store.is_complete());
        self.totals.records_late += self.rival_records;
        if !is_harmless {
            self.totals.records_dropped += self.rival_records;
            self.totals.frames_dropped += u64::from(self.rival.header().is_some());
        }
        match self.rival.store.take_fault() {
            Some(fault) if !self.current.store.is_complete() => self.current.store.note(fault),
            fault => self.carried = self.carried.take().or(fault),
        }
        self.rival.clear();
        (self.rival_differs, self.rival_records) = (false, 0);
    }
}
