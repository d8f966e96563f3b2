//! The assembler, under what networks do to packets.

use bitmirror::ErrorKind;
use bitmirror::pyrowave::{Assembler, LossPolicy, Options};
use proptest::prelude::*;

use crate::common;
use crate::streams::{Bytes, numbered, packets, picture, picture_of, records, spoilt};

fn assembler() -> Assembler {
    Assembler::new(Options::default(), LossPolicy::Always).unwrap()
}

/// The pictures that come out while `packets` go in.
fn feed(assembler: &mut Assembler, packets: &[Bytes]) -> Vec<String> {
    let mut pictures = Vec::new();
    for packet in packets {
        assembler.push(packet).unwrap();
        while let Some(frame) = assembler.pop() {
            pictures.push(picture(&frame));
        }
    }
    pictures
}

fn whole(numbers: impl IntoIterator<Item = usize>) -> Vec<String> {
    numbers.into_iter().map(|number| picture_of(&numbered(number))).collect()
}

proptest! {
    #![proptest_config(common::seeded(8))]

    #[test]
    fn any_order_and_any_repeats_give_the_frame_once(
        packets in Just([numbered(0), numbered(0)].concat()).prop_shuffle(),
    ) {
        let mut assembler = assembler();
        prop_assert_eq!(feed(&mut assembler, &packets), whole([0]));
        let totals = assembler.totals();
        prop_assert_eq!((totals.blocks_received, totals.blocks_repeated), (57, 57));
        prop_assert_eq!(totals.records_late, 0);
    }
}

#[test]
fn the_counter_wraps_and_late_packets_are_only_counted() {
    let mut assembler = assembler();
    assert_eq!(feed(&mut assembler, &numbered(0)), whole([0]));
    for number in 1..20 {
        let mut packets = numbered(number);
        packets.splice(5..5, numbered(number - 1).drain(..2));
        assert_eq!(feed(&mut assembler, &packets), whole([number]));
    }
    let totals = assembler.totals();
    assert_eq!((totals.frames_complete, totals.records_late, totals.frames_skipped), (20, 38, 0));
}

#[test]
fn one_packet_can_end_a_partial_frame_and_hold_two_more() {
    let packet = [&numbered(0)[..30], &numbered(1), &numbered(3)].concat().concat();
    let mut assembler = assembler();
    let pictures = feed(&mut assembler, &[packet]);
    assert_eq!(pictures, [vec![picture_of(&numbered(0)[..30])], whole([1, 3])].concat());
    let totals = assembler.totals();
    assert_eq!((totals.frames_partial, totals.frames_complete, totals.frames_skipped), (1, 2, 1));
}

#[test]
fn frames_that_nobody_takes_are_counted() {
    let mut assembler = assembler();
    (0..7).for_each(|number| assembler.push(&numbered(number).concat()).unwrap());
    assert_eq!(assembler.peek().unwrap().header().counter, 2);
    assert_eq!(feed(&mut assembler, &[vec![]]), whole(2..7));
    assert_eq!(assembler.totals().frames_dropped, 2);
}

#[test]
fn progress_shows_what_has_arrived_and_a_flush_ends_the_frame() {
    let (mut assembler, frame) = (assembler(), numbered(2));
    assert_eq!(assembler.progress(), None);
    assert!(feed(&mut assembler, &frame[1..11]).is_empty());
    let progress = assembler.progress().unwrap();
    assert_eq!((progress.counter, progress.header, progress.counts.received), (2, None, 10));
    assert!(!progress.acceptable, "its size is unknown");

    assert!(feed(&mut assembler, &frame[..1]).is_empty());
    assert_eq!(assembler.progress().unwrap().counts.missing(), 48);
    assembler.flush();
    assert_eq!(feed(&mut assembler, &frame[11..]), [picture_of(&frame[..11])]);
    assert_eq!((assembler.progress(), assembler.totals().records_late), (None, 48));
}

#[test]
fn each_policy_draws_its_own_line() {
    use LossPolicy::*;
    let frame = numbered(0);
    let policies = [Always, OverHalf, CoarsestLevel, NearlyComplete, Never];
    for (lost, accepted) in [
        (0..0, [true, true, true, true, true]),
        (53..58, [true, true, true, true, false]),
        (52..58, [true, true, true, false, false]),
        (1..2, [true, true, false, false, false]),
        (30..58, [true, true, true, false, false]),
        (29..58, [true, false, true, false, false]),
        (1..58, [true, false, false, false, false]),
    ] {
        for (policy, accepted) in policies.into_iter().zip(accepted) {
            let mut assembler = Assembler::new(Options::default(), policy).unwrap();
            assembler.push(&[&frame[..lost.start], &frame[lost.end..]].concat().concat()).unwrap();
            assert_eq!(assembler.progress().unwrap().acceptable, accepted, "{policy:?} {lost:?}");
            assembler.push(&numbered(1)[0]).unwrap();
            assert_eq!(assembler.pop().is_some(), accepted);
            assert_eq!(assembler.totals().frames_dropped, u64::from(!accepted));
        }
    }
}

#[test]
fn a_frame_without_its_header_takes_the_last_size_and_is_partial() {
    let packets = [&numbered(0)[1..], &numbered(1), &numbered(2)[1..], &numbered(3)].concat();
    let mut assembler = assembler();
    assert_eq!(feed(&mut assembler, &packets), whole(1..4));
    let totals = assembler.totals();
    assert_eq!((totals.frames_dropped, totals.frames_partial, totals.frames_complete), (1, 1, 2));
}

#[test]
fn the_negotiated_colour_overrules_the_frame_header() {
    use bitmirror::pyrowave::{Chroma, Colour, Range, Shape, Transfer};

    let mut limited = Colour::default();
    limited.range = Range::Limited;
    let mut says_pq = numbered(0);
    says_pq[0][7] |= 0x10;
    let shape = Shape::new(320, 180, Chroma::Yuv420).unwrap();
    for (negotiated, expected) in [
        (limited, (Range::Limited, Transfer::Sdr)),
        (Colour::default(), (Range::Full, Transfer::Pq)),
    ] {
        let mut assembler = assembler();
        assembler.assume_shape(shape, negotiated).unwrap();
        for _ in 0..2 {
            assembler.push(&says_pq.concat()).unwrap();
            let peeked = assembler.peek().unwrap().header().colour;
            assert_eq!(assembler.pop().unwrap().header().colour, peeked);
            assert_eq!((peeked.range, peeked.transfer), expected);
            assembler.reset();
        }
    }
}

#[test]
fn it_recovers_from_any_gap_within_two_frames() {
    for (last_packets, gap) in [30, 58].into_iter().flat_map(|n| (1..=8).map(move |gap| (n, gap))) {
        let mut assembler = assembler();
        feed(&mut assembler, &[&numbered(0), &numbered(1)[..last_packets]].concat());
        let packets: Vec<_> = (1 + gap..6 + gap).flat_map(numbered).collect();
        let pictures = feed(&mut assembler, &packets);
        assert!(pictures.ends_with(&whole(3 + gap..6 + gap)), "a gap of {gap}");
    }
}

#[test]
fn a_reset_lets_the_counter_start_again() {
    let mut assembler = assembler();
    feed(&mut assembler, &[&numbered(0), &numbered(1)[..9]].concat());
    assembler.reset();
    assert_eq!(feed(&mut assembler, &numbered(0)), whole([0]));
    assert_eq!(assembler.totals().frames_dropped, 1);
}

#[test]
fn a_corrupt_packet_changes_nothing() {
    let (frame, next) = (numbered(0), numbered(1));
    let mut other_header = frame[0].clone();
    other_header[4] += 1;
    let too_large = [0xff, 0xff, 0xff, 0x9f, 0, 0, 0, 0].to_vec();
    let mut assembler = assembler();
    feed(&mut assembler, &frame[..20]);
    let before = assembler.progress();
    for (tail, kind) in [
        (spoilt(&frame[21]), ErrorKind::Malformed),
        ([next[0].clone(), spoilt(&next[1])].concat(), ErrorKind::Malformed),
        (next[1][..12].to_vec(), ErrorKind::Malformed),
        (other_header, ErrorKind::Malformed),
        (too_large, ErrorKind::Limit),
    ] {
        let error = assembler.push(&[frame[20].clone(), tail].concat()).unwrap_err();
        assert_eq!(error.kind(), kind);
        assert!(error.byte().unwrap() >= frame[20].len() as u64);
        assert_eq!(assembler.progress(), before);
    }
    assert_eq!(feed(&mut assembler, &frame[20..]), whole([0]));
    assert_eq!(assembler.totals().packets_refused, 5);
}

#[test]
fn a_block_beyond_the_layout_is_rejected_before_or_after_the_header() {
    let frame = numbered(0);
    let beyond = |index: u8| vec![0, 0, 2, 0, 0, index, 0, 0];
    let mut assembler = assembler();
    let packets = [&[beyond(138)], &frame[..1], &[beyond(139)], &frame[1..]].concat();
    assert_eq!(feed(&mut assembler, &packets), whole([0]));
    assert_eq!((assembler.totals().blocks_received, assembler.totals().blocks_rejected), (57, 2));
}

#[test]
fn the_longest_padding_is_not_kept() {
    let mut frame = numbered(5);
    frame[1].resize(4 * 0xfff, 0xee);
    (frame[1][2], frame[1][3]) = (0xff, frame[1][3] | 0x0f);
    let mut assembler = assembler();
    assembler.push(&frame.concat()).unwrap();
    let frame = assembler.pop().unwrap();
    assert_eq!([picture(&frame)], whole([5])[..]);
    assert!(frame.blocks().all(|block| block.len() < 2500 && block[3] >> 4 == 5));
}

#[test]
fn the_size_can_change_in_mid_stream() {
    let other = records(&packets("small/rocket-200x130-444-16bit.wave")[0]);
    let pictures = feed(&mut assembler(), &[numbered(0), other.clone(), numbered(2)].concat());
    assert_eq!(pictures, [&whole([0])[..], &[picture_of(&other)], &whole([2])].concat());
}
