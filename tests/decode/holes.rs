//! Framed frames that have lost payloads.

use std::ops::Range;

use bitmirror::ErrorKind;
use bitmirror::pyrowave::{Deframer, Framing};

use crate::streams::{Bytes, records, sized};
use crate::traffic::{TEXT, frames_of, index_of, packed};

/// A Moonlight frame, and the place of each record. With `pads`, only records longer than a payload
/// span payloads.
fn moonlight(records: &[Bytes], payload: usize, pads: bool) -> (Bytes, Vec<Range<usize>>) {
    let (mut frame, mut places) = (Bytes::new(), Vec::new());
    for record in records {
        let room = payload - frame.len() % payload;
        if pads && (8..record.len()).contains(&room) && record.len() <= payload {
            frame.extend([u32::MAX, room as u32 / 4 - 2].map(u32::to_le_bytes).as_flattened());
            frame.resize(frame.len() + room - 8, 0);
        }
        places.push(frame.len()..frame.len() + record.len());
        frame.extend(record);
    }
    (frame, places)
}

fn untouched(records: &[Bytes], places: &[Range<usize>], hole: &Range<usize>) -> Vec<Bytes> {
    let is_clear = |place: &Range<usize>| place.end <= hole.start || hole.end <= place.start;
    records
        .iter()
        .zip(places)
        .filter(|(_, place)| is_clear(place))
        .map(|(r, _)| r.clone())
        .collect()
}

fn indices(records: &[Bytes]) -> Vec<usize> {
    records.iter().map(|record| index_of(record)).collect()
}

fn holes(len: usize, payload: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(payload).map(move |start| start..len.min(start + payload))
}

#[test]
fn exactly_the_records_that_a_hole_touches_are_lost() {
    let mut deframer = Deframer::new(Framing::Moonlight).unwrap();
    for name in [TEXT, "small/noise-128x128-444.wave", "small/astronaut-512x512-420.wave"] {
        let sent = frames_of(name).remove(0);
        for (payload, pads) in [(1376, true), (1376, false), (400, true)] {
            let (frame, places) = moonlight(&sent, payload, pads);
            let starts: Vec<_> =
                places.iter().map(|p| p.start).filter(|s| s % payload == 0).collect();
            assert!(deframer.deframe(&frame).unwrap() == sent.concat(), "{name}");
            for hole in holes(frame.len(), payload) {
                let (mut damaged, expected) = (frame.clone(), untouched(&sent, &places, &hole));
                damaged[hole.clone()].fill(0xa5);
                for starts in [&starts[..], &[]] {
                    let lost = std::slice::from_ref(&hole);
                    let dense = deframer.deframe_with_losses(&damaged, lost, starts).unwrap();
                    assert_eq!(indices(&records(dense)), indices(&expected), "{name}, {hole:?}");
                    assert!(dense == expected.concat());
                }
                // Told nothing, it may misjudge the one record that ends where the zeros begin.
                damaged[hole.clone()].fill(0);
                let found = records(deframer.deframe(&damaged).unwrap());
                let misjudged = found.iter().filter(|record| !expected.contains(record)).count()
                    + expected.iter().filter(|record| !found.contains(record)).count();
                let meets_a_record = places.iter().any(|place| place.contains(&hole.start));
                assert!(misjudged <= usize::from(meets_a_record), "{name}, {hole:?}: {misjudged}");
            }
        }
    }
}

#[test]
fn counted_packets_survive_a_named_hole_too() {
    let sent = frames_of(TEXT).remove(0);
    let packets = packed(&sent);
    let frame = [(packets.len() as u32).to_le_bytes().to_vec(), sized(&packets)].concat();
    let place = |record: &Bytes| {
        let start = frame.windows(record.len()).position(|bytes| bytes == record).unwrap();
        start..start + record.len()
    };
    let places: Vec<_> = sent.iter().map(place).collect();
    let mut deframer = Deframer::new(Framing::Moonlight).unwrap();
    for hole in holes(frame.len(), 1376) {
        let mut damaged = frame.clone();
        damaged[hole.clone()].fill(0);
        let dense = deframer.deframe_with_losses(&damaged, std::slice::from_ref(&hole), &[]);
        assert!(records(dense.unwrap()) == untouched(&sent, &places, &hole), "{hole:?}");
    }
}

#[test]
fn holes_must_rise_and_lie_in_the_frame() {
    let mut deframer = Deframer::new(Framing::Moonlight).unwrap();
    for (lost, starts) in [([8..12, 0..4], [0, 0]), ([0..4, 8..99], [0, 0]), ([0..4, 4..8], [8, 4])]
    {
        let error = deframer.deframe_with_losses(&[0; 16], &lost, &starts).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    }
}
