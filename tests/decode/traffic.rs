//! Real frames as packets, and what comes of them.

use bitmirror::pyrowave::{Assembler, Frame, LossPolicy, Options, Reader};

use crate::streams::{Bytes, packets, records};

pub const COFFEE: &str = "small/coffee-pan-320x180-420-12f.wave";
pub const TEXT: &str = "small/text-322x202-420.wave";

/// The records of each frame of a file that has its headers first.
pub fn frames_of(name: &str) -> Vec<Vec<Bytes>> {
    let all = records(&packets(name).concat());
    all.chunk_by(|_, next| next[3] < 0x80).map(<[_]>::to_vec).collect()
}

pub fn with_counter(records: &[Bytes], counter: usize) -> Vec<Bytes> {
    let mut records = records.to_vec();
    records.iter_mut().for_each(|record| record[3] = record[3] & 0x8f | (counter as u8 & 7) << 4);
    records
}

/// Frame `number` of an endless pan, with its counter.
pub fn pan(number: usize) -> Vec<Bytes> {
    with_counter(&frames_of(COFFEE)[number % 12], number)
}

/// Packets of up to 1200 bytes, or of one longer block.
pub fn packed(records: &[Bytes]) -> Vec<Bytes> {
    let mut packets: Vec<Bytes> = Vec::new();
    for record in records {
        match packets.last_mut().filter(|packet| packet.len() + record.len() <= 1200) {
            Some(packet) => packet.extend(record),
            None => packets.push(record.clone()),
        }
    }
    packets
}

pub fn index_of(block: &[u8]) -> usize {
    u32::from_le_bytes([block[5], block[6], block[7], 0]) as usize
}

/// A frame's blocks by rising index, without their counters.
pub type Content = Vec<Bytes>;

pub fn content(frame: &Frame<'_>) -> Content {
    with_counter(&frame.blocks().map(<[u8]>::to_vec).collect::<Vec<_>>(), 0)
}

/// The same of records that begin with their header.
pub fn content_of(records: &[Bytes]) -> Content {
    with_counter(&records[1..], 0)
}

pub fn assembler(policy: LossPolicy) -> Assembler {
    Assembler::new(Options::default(), policy).unwrap()
}

pub fn take_all(assembler: &mut Assembler) -> Vec<Content> {
    std::iter::from_fn(|| assembler.pop().map(|frame| content(&frame))).collect()
}

/// What comes out of an assembler that is emptied after each packet, and flushed at the end.
pub fn assembled(assembler: &mut Assembler, packets: &[Bytes]) -> Vec<Content> {
    let mut frames = Vec::new();
    for packet in packets {
        assembler.push(packet).unwrap();
        frames.extend(take_all(assembler));
    }
    assembler.flush();
    frames.extend(take_all(assembler));
    frames
}

/// The frames of a file, and whether anything of it was missing or dropped.
pub fn read(file: &[u8]) -> (Vec<Content>, bool) {
    let mut reader = Reader::new(file, Options::default()).unwrap();
    let (mut frames, mut is_lossy) = (Vec::new(), false);
    while let Some(frame) = reader.next_frame().unwrap() {
        is_lossy |= frame.counts().missing() > 0;
        frames.push(content(&frame));
    }
    (frames, is_lossy || reader.totals().records_dropped > 0)
}

/// For each frame, its number in the pan modulo 12, if it is one of them whole.
pub fn in_pan(frames: &[Content]) -> Vec<Option<usize>> {
    let pan: Vec<_> = frames_of(COFFEE).iter().map(|frame| content_of(frame)).collect();
    frames.iter().map(|frame| pan.iter().position(|whole| whole == frame)).collect()
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = crate::common::scatter(self.0.wrapping_add(1));
        (((self.0 >> 32) * end as u64) >> 32) as usize
    }

    pub fn per_mille(&mut self, chance: usize) -> bool {
        self.below(1000) < chance
    }
}
