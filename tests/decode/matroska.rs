//! Matroska, time, and files that were joined, through the library.

use std::time::Duration;

use bitmirror::pyrowave::{Frame, Options, Range, Reader, StreamParser, Transfer};
use bitmirror::{Error, FileKind, Reason};
use proptest::prelude::*;

use crate::common;
use crate::muxer::{CLUSTER, Muxer, TRACKS, element, number};
use crate::streams::{Bytes, file, numbered, pwv1};

/// What reading a stream gave.
#[derive(Debug, Default, PartialEq)]
struct Story {
    /// The records and the time of each frame that had no fault.
    frames: Vec<Bytes>,
    times: Vec<Duration>,
    faults: Vec<String>,
    length: Option<Duration>,
}

impl Story {
    fn note(&mut self, read: Result<Frame<'_>, Error>) {
        match read {
            Ok(frame) => {
                let mut header = frame.header();
                header.colour = Default::default();
                let blocks = frame.blocks().flatten().copied();
                self.frames.push(header.to_bytes().into_iter().chain(blocks).collect());
                self.times.push(frame.timestamp().unwrap());
            }
            Err(fault) => self.faults.push(fault.to_string()),
        }
    }

    fn milliseconds(&self) -> Vec<u128> {
        self.times.iter().map(|time| (time.as_micros() + 500) / 1000).collect()
    }
}

fn read(bytes: &[u8]) -> Story {
    let mut story = Story::default();
    match Reader::new(bytes, Options::default()) {
        Ok(mut reader) => {
            while let Some(read) = reader.next_frame().transpose() {
                story.note(read);
                assert!(story.faults.len() <= bytes.len());
            }
            story.length = reader.time_read();
        }
        Err(refusal) => story.note(Err(refusal)),
    }
    story
}

fn push(parser: &mut StreamParser, bytes: &[u8], piece: usize) -> Story {
    let mut story = Story::default();
    for piece in bytes.chunks(piece).map(Some).chain([None]) {
        match piece {
            Some(piece) => parser.push(piece),
            None => parser.finish(),
        }
        while let Some(read) = parser.next_frame().transpose() {
            story.note(read);
        }
    }
    Story { length: parser.time_read(), ..story }
}

fn new_parser() -> StreamParser {
    StreamParser::new(Options::default()).unwrap()
}

/// Frames of a header and one short block, each unlike the seven before it.
fn small_frames(count: usize) -> Vec<Bytes> {
    let shortest = |records: &[Bytes]| records[1..].iter().min_by_key(|r| r.len()).unwrap().clone();
    let frame =
        |records: Vec<Bytes>| [&records[0][..4], &[1, 0, 0, 0], &shortest(&records)].concat();
    (0..count).map(numbered).map(frame).collect()
}

fn shared_file(name: &str) -> Bytes {
    std::fs::read(common::data("matroska").join(name)).unwrap()
}

fn find(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|window| window == part).unwrap()
}

fn layouts() -> [Muxer; 4] {
    let plain = Muxer::default();
    [
        Muxer { is_live: true, has_extras: false, frames_in_cluster: 1, ..plain.clone() },
        Muxer { is_live: true, has_groups: true, default_duration: None, ..plain.clone() },
        Muxer { stripped: 3, tick: 20_833, ..plain.clone() },
        plain,
    ]
}

#[test]
fn real_files_give_the_frames_and_times_that_ffmpeg_finds() {
    for row in common::table(&common::data("matroska/expected.tsv")) {
        let (name, bytes) = (&row["file"], shared_file(&row["file"]));
        let story = read(&bytes);
        let stored = row["milliseconds"].split(',').map(|time| time.parse::<f64>().unwrap());
        assert_eq!(story.frames.len().to_string(), row["frames"], "{name}");
        for (time, stored) in story.times.iter().zip(stored) {
            assert!((time.as_secs_f64() * 1e3 - stored).abs() < 1.0, "{name}: {time:?}");
        }
        let faults = match &name[..] {
            "cut.mkv" => vec!["frame 4, byte 40000"],
            "damaged-cluster.mkv" => vec!["frame 14, byte 9049"],
            _ => vec![],
        };
        let places: Vec<_> = story.faults.iter().map(|f| f.split(':').next().unwrap()).collect();
        assert_eq!(places, faults);
        assert_eq!(push(&mut new_parser(), &bytes, 997), story, "{name}");
    }
}

#[test]
fn every_layout_gives_the_same_frames_on_the_same_grid() {
    let frames = small_frames(7);
    let expected = read(&Muxer::default().steady(&frames));
    assert_eq!((&expected.frames, &expected.faults), (&frames, &vec![]));
    assert_eq!(expected.times[3], Duration::from_nanos(50_050_000));

    let inner = Muxer::default().steady(&small_frames(2));
    let attachments = element(0x1941a469, &[&element(0x61a7, &[&element(0x465c, &[&inner])])]);
    let in_segment = [attachments, element(0x1abc_def0, &[b"of a later version"])].concat();
    let stated = layouts().into_iter().filter(|muxer| muxer.default_duration.is_some());
    for muxer in stated.chain([Muxer { in_segment, has_groups: true, ..Muxer::default() }]) {
        assert_eq!(read(&muxer.steady(&frames)), expected, "{muxer:?}");
    }
    assert_eq!(read(&[Muxer::default().steady(&frames), vec![0; 99]].concat()), expected);
}

#[test]
fn a_frame_comes_out_with_its_last_byte() {
    let frames = small_frames(5);
    for muxer in layouts().into_iter().filter(|muxer| muxer.default_duration.is_some()) {
        let (bytes, mut parser) = (muxer.steady(&frames), new_parser());
        for end in 1..=bytes.len() {
            parser.push(&bytes[end - 1..end]);
            let number = parser.frames_read() as usize;
            let is_due = frames.get(number).is_some_and(|f| bytes[..end].ends_with(&f[3..]));
            assert_eq!(parser.next_frame().unwrap().is_some(), is_due);
        }
        assert_eq!(parser.frames_read(), 5);
    }
}

#[test]
fn a_frame_longer_than_the_buffer_is_read_in_pieces() {
    let frames = [numbered(0).concat(), numbered(1).concat().repeat(600), numbered(2).concat()];
    let story = read(&Muxer::default().steady(&frames));
    assert_eq!((story.frames.len(), story.faults), (3, vec![]));
}

#[test]
fn times_start_at_zero_keep_their_gaps_and_never_go_back() {
    let muxer =
        Muxer { default_duration: Some(40_000_000), frames_in_cluster: 1, ..Muxer::default() };
    let times =
        |ticks: &[u64]| read(&muxer.timed(&small_frames(ticks.len()), ticks)).milliseconds();
    assert_eq!(times(&[9000, 9040, 9055, 70_000]), [0, 40, 55, 61_000]);
    assert_eq!(times(&[0, 0, 0, 500]), [0, 40, 80, 500]);
    assert_eq!(times(&[0, 40, 80, 0, 40, 900]), [0, 40, 80, 120, 160, 900]);
}

#[test]
fn the_last_frame_lasts_as_long_as_its_group_says() {
    let block = element(0xa1, &[&[0x82, 0, 0, 0], &small_frames(1)[0]]);
    let group = element(0xa0, &[&block, &number(0x9b, 2500)]);
    let in_segment = element(CLUSTER, &[&number(0xe7, 0), &group]);
    let story = read(&Muxer { in_segment, ..Muxer::default() }.steady(&[]));
    assert_eq!(story.length, Some(Duration::from_millis(2500)));
}

#[test]
fn a_track_without_a_pwv1_header_has_the_colour_of_its_video_element() {
    let colour = element(0x55b0, &[&number(0x55b9, 1), &number(0x55ba, 16), &number(0x55b2, 10)]);
    let muxer = Muxer { fourcc: *b"PYRW", in_track: element(0xe0, &[&colour]), ..Muxer::default() };
    let bytes = muxer.steady(&small_frames(1));
    let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
    assert_eq!(reader.info().bit_depth, Some(10));
    let colour = reader.next_frame().unwrap().unwrap().header().colour;
    assert_eq!((colour.range, colour.transfer), (Range::Limited, Transfer::Pq));
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let zlib = element(0x6d80, &[&element(0x6240, &[&element(0x5034, &[])])]);
    let mut tracks_last = Muxer::default().steady(&small_frames(1));
    let tracks = find(&tracks_last, &TRACKS.to_be_bytes());
    tracks_last[tracks + 3] += 1;
    let file_of = |muxer: Muxer| muxer.steady(&[]);
    let remux = Reason::OtherFormat(FileKind::Matroska);
    for (bytes, cause, reason) in [
        (file_of(Muxer { in_track: zlib, ..Muxer::default() }), "compressed", remux),
        (tracks_last, "no tracks before its first cluster", remux),
        (
            file_of(Muxer { fourcc: *b"FFV1", ..Muxer::default() }),
            "no PyroWave track, only A_PCM/INT/LIT, FFV1, A_AAC",
            Reason::Other,
        ),
    ] {
        let error = Reader::new(&bytes[..], Options::default()).unwrap_err();
        assert!(error.to_string().contains(cause) && error.reason() == reason, "{error}");
    }
}

#[test]
fn joined_files_play_through_and_bookmarks_lead_back_into_each() {
    let frames = small_frames(6);
    let (first, second) = frames.split_at(3);
    let mut slower = pwv1(second);
    slower[12] = 25;
    let mut streams = vec![([pwv1(first), slower].concat(), vec![0, 17, 33, 50, 90, 130])];
    for muxer in layouts() {
        let bytes = [Muxer::default().steady(first), muxer.steady(second)].concat();
        streams.push((bytes, vec![0, 17, 33, 50, 67, 83]));
    }
    for (bytes, milliseconds) in streams {
        let story = read(&bytes);
        assert_eq!((&story.frames, story.milliseconds()), (&frames, milliseconds));
        assert_eq!(story.faults, [""; 0]);

        let (mut parser, mut bookmarks) = (new_parser(), Vec::new());
        parser.push(&bytes);
        while parser.next_frame().unwrap().is_some() {
            bookmarks.extend(parser.bookmark());
        }
        for number in [4, 0, 5, 2, 3, 1] {
            assert_eq!(bookmarks[number].timestamp(), Some(story.times[number]));
            parser.seek(bookmarks[number]);
            let rest = push(&mut parser, &bytes[bookmarks[number].position() as usize..], 50);
            assert_eq!(
                (&rest.frames[..], &rest.times[..]),
                (&frames[number..], &story.times[number..])
            );
            assert_eq!((rest.faults, rest.length), (vec![], story.length));
        }
    }
}

#[test]
fn each_of_two_joined_files_has_its_own_colour() {
    let pairs = [
        [file("field/sdr10-940.pwv1"), file("edge/plain.pwv1")],
        [shared_file("hdr.mkv"), shared_file("piped.mkv")],
    ];
    for pair in pairs {
        let bytes = pair.concat();
        let (mut reader, mut depths) =
            (Reader::new(&bytes[..], Options::default()).unwrap(), vec![]);
        while let Some(frame) = reader.next_frame().unwrap() {
            depths.push(frame.header().colour.bit_depth.unwrap().bits());
        }
        depths.dedup();
        assert_eq!(depths, [10, 8]);
    }
}

#[test]
fn a_cut_file_gives_its_whole_frames_and_then_those_of_the_next_recording() {
    let frames = small_frames(7);
    let (first, second) = frames.split_at(3);
    let muxed = layouts().map(|muxer| (muxer.steady(first), muxer.steady(second), muxer.is_live));
    for (bytes, next, is_live) in muxed {
        let ends: Vec<_> = first.iter().map(|f| find(&bytes, &f[3..]) + f.len() - 3).collect();
        for cut in ends[0]..bytes.len() {
            let whole = ends.iter().filter(|&&end| end <= cut).count();
            let is_in_frame = ends.get(whole).is_some_and(|end| cut + first[whole].len() > end + 3);
            let story = read(&bytes[..cut]);
            assert_eq!(story.frames, first[..whole], "cut at {cut}");
            // A live stream that stops between two elements has simply ended.
            assert!(
                story.faults.len() == 1 || is_live && !is_in_frame,
                "{cut}: {:?}",
                story.faults
            );
            if is_in_frame {
                let story = read(&[&bytes[..cut], &next].concat());
                assert!(story.frames.ends_with(second), "cut at {cut}: {:?}", story.faults);
                assert!(!story.faults.is_empty());
            }
        }
    }
}

#[test]
fn a_pwv1_sender_may_restart_inside_a_frame() {
    let frames = [0, 1, 2].map(|number| numbered(number).concat());
    let (bytes, sound) = (pwv1(&frames), read(&pwv1(&frames)).frames);
    for lost in [500, 2000, frames[2].len() - 5, frames[2].len()] {
        let story = read(&[&bytes[..bytes.len() - lost], &bytes].concat());
        assert_eq!(story.frames, [&sound[..2], &sound].concat(), "{lost} bytes lost");
        assert!(story.faults.len() == 1 && story.faults[0].starts_with("frame 2"));
    }
}

/// This tries every bit outside the frames. After the list of tracks, a flipped bit also costs no more
/// than one frame.
#[test]
fn no_flipped_bit_loses_a_frame_without_a_fault() {
    let frames = small_frames(4);
    for muxer in layouts() {
        let mut bytes = muxer.steady(&frames);
        let stored = frames.iter().map(|frame| &frame[muxer.stripped..]);
        let places: Vec<_> =
            stored.map(|f| (find(&bytes, f), f.len())).map(|(a, n)| a..a + n).collect();
        let first_cluster =
            bytes[..places[0].start].windows(4).rposition(|id| id == CLUSTER.to_be_bytes());
        for at in (0..bytes.len()).filter(|at| !places.iter().any(|frame| frame.contains(at))) {
            for bit in 0..8 {
                bytes[at] ^= 1 << bit;
                let Story { frames: found, faults, .. } = read(&bytes);
                let place = format!("bit {bit} of byte {at} in {muxer:?}: {faults:?}");
                assert!(found.len() == frames.len() || !faults.is_empty(), "{place}");
                if Some(at) >= first_cluster {
                    let kept = frames.iter().filter(|frame| found.contains(frame)).count();
                    assert!(kept + 1 >= frames.len(), "{place}");
                }
                bytes[at] ^= 1 << bit;
            }
        }
    }
}

proptest! {
    #![proptest_config(common::seeded(400))]

    #[test]
    fn damage_reads_the_same_however_the_bytes_arrive(
        layout in 0..4usize,
        changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>(), 0..4u8), 1..6),
        piece in 1..40usize,
    ) {
        let mut bytes = layouts()[layout].steady(&small_frames(4)).repeat(2);
        for (index, value, kind) in changes {
            let at = index.index(bytes.len());
            let end = bytes.len().min(at + usize::from(value));
            match kind {
                0 => drop(bytes.drain(at + 1..end.max(at + 1))),
                1 => bytes[at..end].fill(0),
                _ => bytes[at] = value,
            }
        }
        let story = read(&bytes);
        prop_assert!(story.times.is_sorted());
        prop_assert_eq!(push(&mut new_parser(), &bytes, piece), story);
    }
}
