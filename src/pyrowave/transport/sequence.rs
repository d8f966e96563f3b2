//! Which frame a record belongs to, in a stream of packets.

use crate::pyrowave::FrameHeader;
use crate::pyrowave::bitstream::record::{Record, differ};
use crate::pyrowave::frame::store::Store;

/// Where a record goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// It has the counter of the frame in the store.
    Current,
    /// It begins another frame.
    Next,
    /// Its frame is gone.
    Late,
}

/// The newest frame of a stream of packets, and what is remembered of those before it.
#[derive(Debug)]
pub(crate) struct Sequence {
    pub(crate) store: Store,
    /// What a frame whose header is lost is taken to be like.
    pub(crate) last_header: Option<FrameHeader>,
    pub(crate) late_records: u64,
    counter: Option<u8>,
    previous: Option<u8>,
    /// The counter of a header that looked late, if no block has been kept since.
    stray: Option<u8>,
    /// The frame still takes records.
    open: bool,
    header_assumed: bool,
}

/// How many frames `to` is after `from`, modulo 8.
pub(crate) fn steps(from: u8, to: u8) -> u8 {
    to.wrapping_sub(from) & 7
}

fn is_ahead(from: u8, to: u8) -> bool {
    (1..=3).contains(&steps(from, to))
}

pub(crate) fn counter_of(record: Record<'_>) -> u8 {
    match record {
        Record::Header(header) => header.counter,
        Record::Block { counter, .. } => counter,
    }
}

impl Sequence {
    pub(crate) fn new(store: Store) -> Self {
        Self {
            store,
            last_header: None,
            late_records: 0,
            counter: None,
            previous: None,
            stray: None,
            open: false,
            header_assumed: false,
        }
    }

    /// Forgets the stream, but not the memory or the count of late records.
    pub(crate) fn reset(&mut self) {
        self.store.clear();
        (self.last_header, self.counter, self.previous, self.stray) = (None, None, None, None);
        (self.open, self.header_assumed) = (false, false);
    }

    pub(crate) fn counter(&self) -> Option<u8> {
        self.counter
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open
    }

    /// The frame's own header, if it has arrived.
    pub(crate) fn header(&self) -> Option<FrameHeader> {
        self.store.header().filter(|_| !self.header_assumed)
    }

    /// The frame's own header, or else the one that will stand in for it.
    pub(crate) fn header_or_last(&self) -> Option<FrameHeader> {
        let counter = self.counter?;
        self.store.header().or(self.last_header.map(|last| FrameHeader { counter, ..last }))
    }

    #[inline]
    pub(crate) fn place(&self, record: Record<'_>) -> Place {
        match record {
            Record::Header(header) if self.follows_a_gap(header) => Place::Next,
            _ => self.place_by_counter(counter_of(record)),
        }
    }

    #[inline]
    pub(crate) fn place_by_counter(&self, counter: u8) -> Place {
        match self.counter {
            Some(current) if current == counter => Place::Current,
            Some(current) if !is_ahead(current, counter) => Place::Late,
            _ => Place::Next,
        }
    }

    /// Whether a header that is not ahead begins a frame all the same. It does once this frame
    /// is over, or when it is the second of a run of headers that has left this frame behind.
    fn follows_a_gap(&self, header: FrameHeader) -> bool {
        let continues_run = self.stray.is_some_and(|stray| is_ahead(stray, header.counter));
        if self.counter == Some(header.counter) {
            continues_run && self.header().is_some_and(|held| differ(held, header))
        } else {
            let is_over = !self.open || self.store.is_complete();
            self.previous != Some(header.counter) && (is_over || continues_run)
        }
    }

    /// Empties the store for the frame that `counter` numbers.
    pub(crate) fn begin(&mut self, counter: u8) {
        self.store.clear();
        self.previous = self.counter.replace(counter);
        (self.stray, self.open, self.header_assumed) = (None, true, false);
    }

    /// Whether the store is to see a record of [`Place::Current`] or [`Place::Late`].
    /// Otherwise it is counted as late.
    #[inline]
    pub(crate) fn admit(&mut self, record: Record<'_>, place: Place) -> bool {
        let admitted = match (record, place) {
            (Record::Header(header), Place::Late) => {
                self.stray = Some(header.counter);
                false
            }
            (Record::Block { .. }, Place::Late) => false,
            (Record::Header(header), _) => self.open || self.header() == Some(header),
            (Record::Block { index, .. }, _) if self.store.wants(index) => {
                self.stray = self.stray.filter(|_| !self.open);
                self.open
            }
            // A closed frame's repeats are still counted as such.
            (Record::Block { .. }, _) => true,
        };
        self.late_records += u64::from(!admitted);
        admitted
    }

    /// Ends the frame. The store then has one to give, unless no header was ever seen.
    pub(crate) fn close(&mut self) {
        self.open = false;
        self.last_header = self.header().or(self.last_header);
        if let (None, Some(header)) = (self.store.header(), self.header_or_last()) {
            self.store.assume_header(header);
            self.header_assumed = true;
        }
    }
}
