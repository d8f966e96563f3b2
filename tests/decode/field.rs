//! Other projects' layouts and real network faults, from `tests/data/pyrowave/field`.

use bitmirror::pyrowave::{
    Chroma, Deframer, Framing, LossPolicy, Matrix, Options, Primaries, Range, Reader, Transfer,
};

use crate::streams::{Bytes, file, packets, picture, picture_of, records, wave};
use crate::traffic::{
    COFFEE, TEXT, assembled, assembler, content_of, frames_of, in_pan, index_of, read, take_all,
};

fn text() -> Vec<Bytes> {
    frames_of(TEXT).remove(0)
}

fn only_picture(mut reader: Reader<&[u8]>) -> (String, u32) {
    let frame = reader.next_frame().unwrap().unwrap();
    let found = (picture(&frame), frame.counts().missing());
    assert!(reader.next_frame().unwrap().is_none());
    found
}

#[test]
fn pyrowavekit_has_the_depth_and_colour_in_its_header() {
    let sdr = (Primaries::Bt709, Transfer::Sdr, Matrix::Bt709);
    let hdr = (Primaries::Bt2020, Transfer::Pq, Matrix::Bt2020);
    for (name, depth, range, rest) in [
        ("full8", 8, Range::Full, sdr),
        ("limited8", 8, Range::Limited, sdr),
        ("hdr-limited10", 10, Range::Limited, hdr),
    ] {
        let bytes = file(&format!("field/kit-{name}.wave"));
        let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
        let info = reader.info();
        assert_eq!((info.bit_depth, info.shape.unwrap().chroma()), (Some(depth), Chroma::Yuv420));
        let frame = reader.next_frame().unwrap().unwrap();
        let colour = frame.header().colour;
        assert_eq!((colour.range, colour.bit_depth.unwrap().bits()), (range, depth));
        assert_eq!((colour.primaries, colour.transfer, colour.matrix), rest);
        assert_eq!(picture(&frame), picture_of(&text()));
    }
}

#[test]
fn bare_frames_may_follow_each_other_whatever_their_counters() {
    let (frames, is_lossy) = read(&file("field/three-bare-frames.bin"));
    assert_eq!((in_pan(&frames), is_lossy), (vec![Some(0), Some(1), Some(2)], false));

    // Frames 3 and 5 have equal headers but for the counter.
    let pan = frames_of(COFFEE);
    let order = [3, 5, 5, 5, 0, 3];
    let stuck = order.map(|number| crate::traffic::with_counter(&pan[number], 0).concat()).concat();
    assert_eq!(in_pan(&read(&stuck).0), order.map(Some));
    assert_eq!(read(&file("field/planck-split-records.bin").repeat(3)).0.len(), 3);
}

#[test]
fn the_parts_of_a_block_are_joined_in_any_order() {
    let split = records(&file("field/planck-split-records.bin"));
    let (whole, backwards) = (picture_of(&text()), split.iter().rev().cloned().collect::<Vec<_>>());
    assert_eq!(picture_of(&split), whole);
    assert_eq!(picture_of(&backwards), whole);
    let twice: Vec<_> = split.iter().flat_map(|record| [record.clone(), record.clone()]).collect();
    for bytes in [split.concat(), wave(&split), wave(&backwards), wave(&twice)] {
        let reader = Reader::new(&bytes[..], Options::default()).unwrap();
        assert_eq!(only_picture(reader), (whole.clone(), 0));
    }
}

#[test]
fn a_part_with_another_quantiser_is_rejected() {
    let mut split = records(&file("field/planck-split-records.bin"));
    let second =
        split.iter().rposition(|record| record[3] < 0x80 && index_of(record) == 9).unwrap();
    split[second][4] += 8;
    let bytes = split.concat();
    let files = [wave(&split), bytes];
    split.remove(second);
    for bytes in files {
        let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
        let frame = reader.next_frame().unwrap().unwrap();
        assert_eq!((picture(&frame), frame.counts().rejected), (picture_of(&split), 1));
    }
}

#[test]
fn an_assembler_waits_for_the_last_part_of_the_last_block() {
    let mut deframer = Deframer::new(Framing::Planck { chunk_bytes: 1200 }).unwrap();
    let chunks = file("field/planck-chunks-1200.bin");
    let mut packets: Vec<_> =
        chunks.chunks(1200).map(|chunk| records(deframer.deframe(chunk).unwrap())).collect();
    // The frame up to block 148, whose second part begins the last chunk.
    packets.last_mut().unwrap().truncate(2);
    let mut expected = text();
    expected.retain(|record| record[3] >= 0x80 || index_of(record) <= 148);
    packets.iter_mut().for_each(|packet| packet[0][4] = expected.len() as u8 - 1);

    let mut assembler = assembler(LossPolicy::Never);
    // A longer packet that is not of the frame must not make the frame's own look short.
    assembler.push(&[0; 1500]).unwrap_err();
    for packet in &packets {
        assert!(take_all(&mut assembler).is_empty());
        assembler.push(&packet.concat()).unwrap();
    }
    assert_eq!(picture(&assembler.pop().unwrap()), picture_of(&expected));
}

#[test]
fn planck_and_artemis_have_framings() {
    let whole = (picture_of(&text()), 0);
    let (planck, artemis) = (file("field/planck-chunks-1200.bin"), file("field/artemis-pyrw.bin"));
    for (bytes, framing) in [
        (&planck, Framing::Planck { chunk_bytes: 1200 }),
        (&planck, Framing::Moonlight),
        (&artemis, Framing::Artemis),
    ] {
        let reader = Reader::framed(&bytes[..], framing, Options::default()).unwrap();
        assert_eq!(only_picture(reader), whole, "{framing:?}");
    }
    assert_eq!(only_picture(Reader::new(&artemis[..], Options::default()).unwrap()), whole);
}

#[test]
fn a_lost_moonlight_payload_costs_its_three_blocks() {
    let bytes = file("field/moonlight-lost-payload.bin");
    let cut = [&bytes[..11000], &bytes[11000 + 1376..]].concat();
    let framed = |bytes| Reader::framed(bytes, Framing::Moonlight, Options::default()).unwrap();
    let (found, expected) = (only_picture(framed(&bytes[..])), only_picture(framed(&cut[..])));
    assert_eq!((found.1, found), (3, expected));
}

#[test]
fn the_assembler_never_mixes_frames_or_goes_backwards() {
    for (name, expected) in
        [("outage-mix", &[6][..]), ("stale-block", &[7, 8, 9, 10]), ("out-of-order", &[4, 7])]
    {
        let packets = packets(&format!("field/asm-{name}.wave"));
        let expected: Vec<_> = expected.iter().copied().map(Some).collect();
        let never = assembled(&mut assembler(LossPolicy::Never), &packets);
        assert_eq!(in_pan(&never), expected, "{name}");

        let mut always = assembled(&mut assembler(LossPolicy::Always), &packets);
        assert_eq!(read(&file(&format!("field/asm-{name}.wave"))), (always.clone(), true));
        if name == "outage-mix" {
            assert!(always.remove(0) == content_of(&records(&packets[..4].concat())));
        }
        assert_eq!(in_pan(&always), expected, "{name}");
    }
}

#[test]
fn a_file_loses_no_frame_to_its_counters() {
    let (frames, is_lossy) = read(&file("field/silent-drop.wave"));
    assert_eq!((in_pan(&frames), is_lossy), (vec![Some(0), Some(1), Some(8)], false));
    let (frames, is_lossy) = read(&file("field/flip-counter.wave"));
    assert_eq!((in_pan(&frames), is_lossy), (vec![Some(0), None, Some(2), Some(3), Some(4)], true));
}

#[test]
fn other_containers_are_refused_by_name() {
    for (start, name) in [
        (&b"RIFF\0\0\0\0AVI LIST"[..], "an AVI container; if it holds PyroWave, `ffmpeg"),
        (b"nut/multimedia container\0", "a NUT container"),
        (b"\0\0\0\x20ftypisom\0\0\x02\0", "an MP4"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03", "a gzip archive; unpack it"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0\x01", "a JPEG"),
    ] {
        let error = Reader::new(start, Options::default()).unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
    }
}
