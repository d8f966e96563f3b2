//! Telling frames apart on a bad network, and judging what is lost of them.

use bitmirror::pyrowave::{Colour, FrameHeader, LossPolicy, Options, Reader};

use crate::common;
use crate::streams::{Bytes, wave};
use crate::traffic::{
    TEXT, assembled, assembler, content_of, frames_of, in_pan, index_of, packed, pan, read,
    take_all, with_counter,
};

fn stream(numbers: impl IntoIterator<Item = usize>) -> Vec<Bytes> {
    numbers.into_iter().flat_map(|number| packed(&pan(number))).collect()
}

fn whole(numbers: impl IntoIterator<Item = usize>) -> Vec<Option<usize>> {
    numbers.into_iter().map(|number| Some(number % 12)).collect()
}

fn small_streams() -> Vec<String> {
    let rows = common::table(&common::data("pyrowave/expected.tsv"));
    rows.iter().map(|row| row["file"].clone()).filter(|name| name.starts_with("small/")).collect()
}

#[test]
fn a_new_frame_does_not_fill_an_old_one_with_an_equal_header() {
    let (old, new) = (packed(&with_counter(&pan(3), 0)), packed(&with_counter(&pan(5), 0)));
    assert_eq!(old[0][..8], new[0][..8]);
    for arrived in 1..=old.len() {
        let packets = [&old[..arrived], &new].concat();
        let frames = in_pan(&assembled(&mut assembler(LossPolicy::Never), &packets));
        assert_eq!(frames, whole(if arrived == old.len() { &[3, 5][..] } else { &[5] }.to_vec()));
        assert_eq!(in_pan(&read(&wave(&packets)).0).last(), Some(&Some(5)));
    }
    // Without the new header the two cannot be parted, but the mix is known for what it is.
    let packets = [&old[..4], &new[2..]].concat();
    assert!(assembled(&mut assembler(LossPolicy::Always), &packets).is_empty());
    assert!(read(&wave(&packets)).1);
}

#[test]
fn a_lone_stale_packet_costs_at_most_one_frame() {
    let (before, around, after) = (stream(6..10), stream(10..11), stream(11..14));
    for (stale, which) in (1..10).flat_map(|stale| [0, 3].map(|which| (stale, which))) {
        for at in [0, 2, 5, around.len()] {
            let stale = [packed(&pan(stale)).remove(which)];
            let packets = [&before, &around[..at], &stale, &around[at..], &after].concat();
            let frames = in_pan(&assembled(&mut assembler(LossPolicy::Never), &packets));
            let mut sent = whole(6..14).into_iter();
            let is_in_order = frames.iter().all(|frame| sent.any(|sent| sent == *frame));
            assert!(is_in_order && frames.len() >= 7, "{:?} at {at}: {frames:?}", &stale[0][..8]);
        }
    }
}

#[test]
fn late_frames_come_out_neither_backwards_nor_twice() {
    for (order, expected) in [
        (&[0, 1, 2, 3, 1, 2, 3, 4][..], &[0, 1, 2, 3, 4][..]),
        (&[0, 2, 1, 3], &[0, 2, 3]),
        (&[1, 0, 2], &[1, 2]),
        (
            &[6, 7, 8, 9, 10, 11, 12, 13, 14, 17, 15, 16, 18],
            &[6, 7, 8, 9, 10, 11, 12, 13, 14, 17, 18],
        ),
    ] {
        let frames = assembled(&mut assembler(LossPolicy::Always), &stream(order.to_vec()));
        assert_eq!(in_pan(&frames), whole(expected.to_vec()));
    }
}

#[test]
fn a_file_keeps_the_frames_after_a_cut_or_a_loop() {
    for order in [&[0, 1, 2, 0, 1, 2][..], &[3, 2, 1], &[0, 1, 2, 3, 4, 5, 6, 7, 10, 9, 8]] {
        let (frames, is_lossy) = read(&wave(&stream(order.to_vec())));
        assert_eq!((in_pan(&frames), is_lossy), (whole(order.to_vec()), false));
    }
}

#[test]
fn one_damaged_counter_spoils_one_frame_of_a_file() {
    let frames = [0, 1, 2, 3].map(pan);
    for (spoilt, bit) in (0..4).flat_map(|frame| (4..7).map(move |bit| (frame, bit))) {
        for record in [0, 1, 30, frames[spoilt].len() - 1] {
            let mut frames = frames.clone();
            frames[spoilt][record][3] ^= 1 << bit;
            let packets: Vec<_> = frames.iter().flat_map(|frame| packed(frame)).collect();
            let (found, is_lossy) = read(&wave(&packets));
            let (mut found, mut expected) = (in_pan(&found), whole(0..4));
            assert_eq!((found.len(), is_lossy), (4, true), "frame {spoilt}, {record}, bit {bit}");
            (found[spoilt], expected[spoilt]) = (None, None);
            assert_eq!(found, expected, "frame {spoilt}, record {record}, bit {bit}");
        }
    }
}

#[test]
fn a_truncated_packet_that_spans_frames_loses_only_its_end() {
    let bytes = wave(&[stream(0..3).concat()]);
    let mut reader = Reader::new(&bytes[..bytes.len() - 100], Options::default()).unwrap();
    assert!((0..2).all(|_| reader.next_frame().unwrap().unwrap().counts().missing() == 0));
    assert_eq!(reader.next_frame().unwrap_err().frame(), Some(2));
}

#[test]
fn a_frame_of_another_size_without_its_header_is_dropped() {
    let first = |name: &str| frames_of(&format!("small/{name}.wave")).remove(0);
    let sizes = [pan(0), frames_of(TEXT).remove(0), first("astronaut-512x512-420")];
    for (old, new) in [(0, 2), (2, 0), (1, 2), (2, 1)] {
        let (old, new) = (with_counter(&sizes[old], 0), &sizes[new]);
        let packets =
            [&old, &with_counter(new, 1)[1..], &with_counter(new, 2)].map(packed).concat();
        let mut assembler = assembler(LossPolicy::Always);
        let expected = vec![content_of(&old), content_of(new)];
        assert!(assembled(&mut assembler, &packets) == expected, "{:?}", (&old[0], &new[0]));
        assert_eq!(assembler.totals().frames_dropped, 1);
        assert!(read(&wave(&packets)) == (expected, true));
    }
}

#[test]
fn a_negotiated_size_stands_in_for_the_first_header() {
    for name in small_streams() {
        let frame = frames_of(&name).remove(0);
        let shape = FrameHeader::peek(&frame[0]).unwrap().unwrap().shape;
        let mut assembler = assembler(LossPolicy::Always);
        assembler.assume_shape(shape, Colour::default()).unwrap();
        assembler.reset();
        assembler.push(&frame[1..].concat()).unwrap();
        #[cfg(feature = "internal")]
        assert_eq!(assembler.newest().unwrap().counts().missing(), 1);
        assert!(assembled(&mut assembler, &[]) == [content_of(&frame)], "{name}");
    }
}

#[test]
fn losing_only_fine_blocks_costs_no_frame_and_losing_brightness_does() {
    for name in small_streams() {
        let frame = frames_of(&name).remove(0);
        let coarse = FrameHeader::peek(&frame[0]).unwrap().unwrap().shape.level_blocks(4, 2).end;
        let is_shown = |is_lost: &dyn Fn(usize) -> bool| {
            let blocks = frame[1..].iter().filter(|block| !is_lost(index_of(block)));
            let arrived: Vec<_> = frame[..1].iter().chain(blocks).cloned().collect();
            assembled(&mut assembler(LossPolicy::CoarsestLevel), &packed(&arrived)).len() == 1
        };
        let finest = index_of(frame.last().unwrap());
        assert!(is_shown(&|index| index == finest && index >= coarse), "{name}");
        assert!(is_shown(&|index| index >= coarse), "{name}");
        let is_flat = name.contains("flat") || name.contains("1x1");
        assert!(is_flat || !is_shown(&|index| index == 0), "{name}");
    }
}

#[test]
fn the_mask_of_sent_blocks_decides_exactly() {
    let frame = frames_of("small/starved-640x360-420.wave").remove(0);
    let mask = [frame[1..].iter().map(|block| 1 << index_of(block).min(31)).fold(0, |a, b| a | b)];
    for (lost, number) in (1..frame.len()).flat_map(|lost| [(lost, None), (lost, Some(9))]) {
        let packet = [&frame[..lost], &frame[lost + 1..]].concat().concat();
        let mut assembler = assembler(LossPolicy::CoarsestLevel);
        match number {
            Some(number) => assembler.push_numbered(&packet, number).unwrap(),
            None => assembler.push(&packet).unwrap(),
        }
        assembler.set_sent_blocks(&mask);
        assert_eq!(assembled(&mut assembler, &[]).len() == 1, index_of(&frame[lost]) >= 12);
    }
}

#[test]
fn numbered_packets_wait_in_the_window_across_frames_and_the_wrap() {
    let number = |frame: usize| (u32::MAX - 2000).wrapping_add(1500 * frame as u32);
    let packets =
        |frame| packed(&pan(frame)).into_iter().map(move |packet| (packet, number(frame)));
    let mut order: Vec<_> = [0, 2, 1, 3, 4].into_iter().flat_map(packets).collect();
    let straggler = order.remove(order.len() - 12);
    order.push(straggler);
    for (window, expected) in [(0, &[0, 2, 4][..]), (1, &[0, 1, 2, 3, 4])] {
        let (mut assembler, mut frames) = (assembler(LossPolicy::Never), Vec::new());
        assembler.set_window(window).unwrap();
        for (packet, number) in &order {
            assembler.push_numbered(packet, *number).unwrap();
            frames.extend(take_all(&mut assembler));
        }
        assert_eq!(in_pan(&frames), whole(expected.to_vec()));
    }
    assert!(assembler(LossPolicy::Never).set_window(9).is_err());
}

#[test]
fn a_numbering_that_begins_anew_is_followed_even_without_a_reset() {
    let (mut assembler, frame) = (assembler(LossPolicy::Never), pan(0).concat());
    let shown = [1000].into_iter().chain(0..20).filter(|&number| {
        assembler.push_numbered(&frame, number).unwrap();
        assembler.pop().is_some()
    });
    assert_eq!(shown.collect::<Vec<_>>(), [1000, 16, 17, 18, 19]);
}

#[test]
fn a_stray_packet_with_a_far_later_number_does_not_block_the_stream() {
    for (window, first_shown) in [(0, 16), (2, 0)] {
        let (mut assembler, mut frames) = (assembler(LossPolicy::Never), Vec::new());
        assembler.set_window(window).unwrap();
        assembler.push_numbered(&packed(&pan(5))[1], 1_000_000).unwrap();
        for number in 0..24 {
            for packet in packed(&pan(number)) {
                assembler.push_numbered(&packet, number as u32).unwrap();
                frames.extend(take_all(&mut assembler));
            }
        }
        assert_eq!(in_pan(&frames), whole(first_shown..24), "a window of {window}");
        assert_eq!(assembler.progress(), None);
    }
}
