//! The network framings, from a slice and from a file.

use bitmirror::pyrowave::{Deframer, Framing, Options, Reader};

use crate::streams::{Bytes, numbered, picture, picture_of, sized, windows};

const WINDOWS: Framing = Framing::Punktfunk { window_bytes: 100 };

fn assert_holds(framing: Framing, framed: &[u8], records: &[Bytes]) {
    assert!(Deframer::new(framing).unwrap().deframe(framed).unwrap() == records.concat());
    let mut reader = Reader::framed(framed, framing, Options::default()).unwrap();
    assert_eq!(picture(&reader.next_frame().unwrap().unwrap()), picture_of(records));
    assert!(reader.next_frame().unwrap().is_none());
}

#[test]
fn punktfunk_joins_pieces() {
    assert_holds(WINDOWS, &windows(&numbered(0), 100).concat(), &numbered(0));
}

#[test]
fn a_lost_overlong_or_unknown_window_costs_only_its_packet() {
    let mut records = numbered(0);
    let long = records.iter().position(|record| record.len() > 2 * 96).unwrap();
    let (intact, first) = (windows(&records, 100), windows(&records[..long], 100).len());
    let pieces = records.remove(long).len().div_ceil(96);
    for window in first..first + pieces {
        for prefix in [[0, 0, 0, 0], [97, 0, 2, 0], [96, 0, 4, 0]] {
            let mut damaged = intact.clone();
            damaged[window][..4].copy_from_slice(&prefix);
            assert_holds(WINDOWS, &damaged.concat(), &records);
        }
    }
}

#[test]
fn the_last_window_may_lack_its_padding_but_no_more() {
    let header = &numbered(0)[..1];
    let window = windows(header, 100).concat();
    assert_holds(WINDOWS, &window[..12], header);
    let error = Deframer::new(WINDOWS).unwrap().deframe(&window[..11]).unwrap_err();
    assert_eq!(error.to_string(), "byte 11: the data ends inside a window");
}

#[test]
fn moonlight_has_two_forms() {
    let records = numbered(0);
    let padding =
        |words: u8| [vec![255, 255, 255, 255, words, 0, 0, 0], vec![0; 4 * words as usize]];
    let padded = (0..).zip(&records).map(|(n, r)| [padding(n % 3).concat(), r.clone()].concat());
    assert_holds(Framing::Moonlight, &padded.collect::<Vec<_>>().concat(), &records);

    let packets: Vec<_> = records.chunks(7).map(<[_]>::concat).collect();
    let counted = [(packets.len() as u32).to_le_bytes().to_vec(), sized(&packets)].concat();
    assert_holds(Framing::Moonlight, &counted, &records);
}

#[test]
fn lengths_that_lie_are_errors() {
    let header = &numbered(0)[0][..];
    for (framed, message) in [
        ([header, &[255; 8]].concat(), "byte 8: the data ends inside a padding record"),
        (
            [&[9, 0, 0, 0, 8, 0, 0, 0], header].concat(),
            "byte 16: the data ends inside packet 1 of 9",
        ),
        (
            [&[1, 0, 0, 0, 9, 9, 9, 9], header].concat(),
            "byte 4: the data ends inside packet 0 of 1",
        ),
        ([&[0, 0, 0, 0], header].concat(), "byte 4: there is data after the 0 packets"),
    ] {
        let error = Deframer::new(Framing::Moonlight).unwrap().deframe(&framed).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
    assert!(Deframer::new(Framing::Punktfunk { window_bytes: 4 }).is_err());
}
