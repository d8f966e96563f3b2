//! Containers: their headers, their faults, and going on after one.

use std::io::{self, Read};

use bitmirror::ErrorKind;
use bitmirror::pyrowave::{Container, FrameHeader, Options, Range, Reader};

use crate::streams::{Bytes, file, numbered, picture, picture_of, pwv1, spoilt, wave};

/// Each frame's picture, or the number in its error, reading on after errors.
fn strictly(input: impl Read) -> Vec<Result<String, u64>> {
    let mut reader = Reader::new(input, Options::default()).unwrap();
    let next = || reader.next_frame().transpose().map(|read| read.map(|frame| picture(&frame)));
    std::iter::from_fn(next).map(|read| read.map_err(|error| error.frame().unwrap())).collect()
}

fn whole(number: usize) -> Result<String, u64> {
    Ok(picture_of(&numbered(number)))
}

fn three_frames(middle: &[Bytes]) -> [Bytes; 3] {
    [numbered(0).concat(), middle.concat(), numbered(2).concat()]
}

#[test]
fn containers_are_told_by_content_and_overrule_the_frames_colour() {
    for (bytes, container, rate, depth, range) in [
        (file("edge/plain.pwv1"), Container::Pwv1, Some((60, 1)), Some(8), Range::Limited),
        (file("edge/stills.pwv1"), Container::Pwv1, None, None, Range::Limited),
        (file("edge/shuffled.wave"), Container::Wave, Some((60, 1)), Some(8), Range::Limited),
        (
            file("small/flat-192x128-420.wave"),
            Container::Wave,
            Some((60, 1)),
            Some(16),
            Range::Full,
        ),
        (numbered(0).concat(), Container::Bare, None, None, Range::Full),
    ] {
        let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
        let info = reader.info();
        assert_eq!((info.container, info.frame_rate, info.bit_depth), (container, rate, depth));
        assert_eq!(reader.next_frame().unwrap().unwrap().header().colour.range, range);
    }
}

#[test]
fn a_container_may_have_no_frames_but_needs_a_sound_header() {
    assert_eq!((strictly(&pwv1(&[])[..]), strictly(&wave(&[])[..])), (vec![], vec![]));
    let changed = |mut bytes: Bytes, at: usize, value| {
        bytes[at] = value;
        bytes
    };
    for (bytes, message) in [
        (changed(pwv1(&[]), 21, 2), "byte 21: unknown PWV1 version 2"),
        (changed(pwv1(&[]), 20, 12), "byte 20: unknown bit depth 12"),
        (changed(wave(&[]), 16, 4), "byte 16: unknown sample format 4"),
        (wave(&[])[..39].to_vec(), "byte 39: the data ends inside the PYROWAVE header"),
    ] {
        assert_eq!(Reader::new(&bytes[..], Options::default()).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_damaged_frame_spares_its_neighbours_and_can_be_salvaged() {
    let (mut damaged, mut sound) = (numbered(1), numbered(1));
    damaged[9] = spoilt(&sound.remove(9));
    let frames = three_frames(&damaged);
    let one_record_a_packet = wave(&[numbered(0), damaged.clone(), numbered(2)].concat());
    for bytes in [pwv1(&frames), wave(&frames), one_record_a_packet] {
        assert_eq!(strictly(&bytes[..]), [whole(0), Err(1), whole(2)]);

        let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
        reader.next_frame().unwrap();
        let (frame, fault) = reader.salvage_frame().unwrap().unwrap();
        assert_eq!((picture(&frame), frame.counts().rejected), (picture_of(&sound), 1));
        assert!(bytes[fault.unwrap().byte().unwrap() as usize..].starts_with(&damaged[9]));
    }
}

#[test]
fn in_packets_a_fault_is_laid_on_the_right_frame() {
    let mut unknown_code = numbered(1);
    unknown_code[0][7] |= 1;
    let empty_duplicate = [numbered(1), vec![vec![0, 0, 0, 0x10, 0, 0, 0, 0]]].concat();
    let shared_packet =
        [[numbered(0), unknown_code.clone()].concat().concat(), numbered(2).concat()];
    assert_eq!(strictly(&wave(&shared_packet)[..]), [whole(0), Err(1), whole(2)]);
    for middle in [unknown_code, empty_duplicate] {
        assert_eq!(strictly(&wave(&three_frames(&middle))[..]), [whole(0), Err(1), whole(2)]);
    }

    let intact = wave(&three_frames(&numbered(1)));
    let last_frame = intact.len() - numbered(2).concat().len();
    for end in [last_frame - 2, last_frame, last_frame + 8, intact.len() - 1] {
        assert_eq!(strictly(&intact[..end])[..3], [whole(0), whole(1), Err(2)], "cut at {end}");
    }
}

#[test]
fn in_packets_a_damaged_frame_is_numbered_once_in_both_ways_of_reading() {
    for (damaged, packet_records) in [(0, 99), (1, 99), (0, 20), (1, 20), (2, 20)] {
        let mut frames = [0, 1, 2, 3].map(numbered);
        // An unknown header code and a length of 0, each of which spoils the rest of its packet.
        frames[damaged][0][7] |= 1;
        frames[damaged][45][2] = 0;
        let packets = frames.iter().flat_map(|frame| frame.chunks(packet_records));
        let bytes = wave(&packets.map(<[_]>::concat).collect::<Vec<_>>());
        let expected = [0, 1, 2, 3].map(|n| if n == damaged { Err(n as u64) } else { whole(n) });
        assert_eq!(strictly(&bytes[..]), expected);

        let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
        for expected in expected {
            let salvaged = match reader.salvage_frame().transpose().unwrap() {
                Ok((frame, None)) => Ok(picture(&frame)),
                Ok((_, Some(fault))) | Err(fault) => Err(fault.frame().unwrap()),
            };
            assert_eq!(salvaged, expected);
        }
        assert!(reader.salvage_frame().unwrap().is_none());
    }
}

#[test]
fn a_header_that_stands_in_announces_no_more_than_the_layout_holds() {
    let every_block: Vec<_> = (0..138).map(|index| vec![0, 0, 2, 0, 0, index, 0, 0]).collect();
    let bytes = wave(&every_block);
    let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
    let frame = reader.next_frame().unwrap().unwrap();
    assert_eq!((frame.counts().received, frame.counts().missing()), (138, 1));
    assert_eq!(FrameHeader::peek(&frame.header().to_bytes()).unwrap().unwrap().blocks, 138);
}

#[test]
fn in_packets_the_container_stands_in_for_the_first_header() {
    let bytes = wave(&numbered(0)[1..]);
    let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
    let frame = reader.next_frame().unwrap().unwrap();
    assert_eq!((Ok(picture(&frame)), frame.counts().missing()), (whole(0), 1));
}

#[test]
fn blocks_beyond_the_announced_number_are_decoded() {
    let mut records = numbered(0);
    records[0][4] -= 5;
    for bytes in [wave(&records), pwv1(&[records.concat()])] {
        assert_eq!(strictly(&bytes[..]), [whole(0)]);
    }
}

#[test]
fn a_frame_longer_than_the_buffer_is_read_in_pieces() {
    let frames = three_frames(&[numbered(1).concat().repeat(600)]);
    for bytes in [pwv1(&frames), wave(&frames)] {
        assert_eq!(strictly(&bytes[..]), [whole(0), whole(1), whole(2)]);
        assert_eq!(strictly(&bytes[..5 << 20]), [whole(0), Err(1)]);
    }
}

#[test]
fn a_length_of_four_gigabytes_is_not_waited_for() {
    for head in [pwv1(&[]), wave(&[])] {
        let mut endless = head.as_slice().chain(&[255; 4][..]).chain(io::repeat(0)).take(u64::MAX);
        let mut reader = Reader::new(&mut endless, Options::default()).unwrap();
        assert_eq!(reader.next_frame().unwrap_err().kind(), ErrorKind::Malformed);
        assert!(u64::MAX - endless.limit() < 5 << 20);
    }
}

/// Gives a few bytes at a time, is interrupted in between, and fails instead of ending.
struct Faltering<'a>(&'a [u8], bool);

impl Read for Faltering<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        match (self.0.is_empty(), self.1) {
            (_, true) => Err(io::ErrorKind::Interrupted.into()),
            (true, _) => Err(io::Error::other("the cable is out")),
            _ => self.0.by_ref().take(7).read(buffer),
        }
    }
}

#[test]
fn short_reads_are_joined_and_a_failed_read_ends_the_stream() {
    let frames = three_frames(&numbered(1));
    for bytes in [pwv1(&frames), wave(&frames)] {
        assert_eq!(strictly(Faltering(&bytes, false)), [whole(0), whole(1), whole(2), Err(3)]);
    }
}

#[test]
fn a_damaged_block_does_not_hide_a_failed_read() {
    let mut records = numbered(0);
    records[1] = spoilt(&records[1]);
    let unfinished = wave(&records[..30]);
    for bytes in [unfinished, records.concat().repeat(3)] {
        let mut reader = Reader::new(Faltering(&bytes, false), Options::default()).unwrap();
        assert_eq!(reader.salvage_frame().unwrap().unwrap().1.unwrap().kind(), ErrorKind::Io);
    }
}
