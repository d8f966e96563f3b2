//! The same records make the same frame, whatever they came in.

use bitmirror::pyrowave::{BlockCounts, Framing, LossPolicy, Options, Reader};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::common;
use crate::streams::{Bytes, file, numbered, pwv1, records, sized, spoilt, wave, windows};
use crate::traffic::{Content, assembler, content};

/// A frame's blocks and counts, and whether it had a fault.
type Outcome = (Content, BlockCounts, bool);

fn of_reader(reader: bitmirror::Result<Reader<&[u8]>>) -> Outcome {
    let mut reader = reader.unwrap();
    let (frame, fault) = reader.salvage_frame().unwrap().unwrap();
    let outcome = (content(&frame), frame.counts(), fault.is_some());
    assert!(reader.salvage_frame().unwrap().is_none());
    outcome
}

fn of_assembler(packets: &[Bytes]) -> Outcome {
    let mut assembler = assembler(LossPolicy::Always);
    assembler.set_salvage(true);
    let faults = packets.iter().filter(|packet| assembler.push(packet).is_err()).count();
    assembler.flush();
    let frame = assembler.pop().unwrap();
    (content(&frame), frame.counts(), faults > 0)
}

/// A record to act on, what to do with it, and where the result goes.
fn edits() -> impl Strategy<Value = Vec<(Index, u8, Index)>> {
    prop::collection::vec((any::<Index>(), 0..5u8, any::<Index>()), 0..8)
}

proptest! {
    #![proptest_config(common::seeded(48))]

    #[test]
    fn every_container_and_the_assembler_agree(edits in edits(), is_split: bool, run in 1..9usize) {
        let mut blocks = match is_split {
            true => records(&file("field/planck-split-records.bin")),
            false => numbered(1),
        };
        let header = blocks.remove(0);
        blocks.retain(|record| *record != header);
        for (which, edit, place) in edits {
            let block = blocks.remove(which.index(blocks.len()));
            let beyond = [&block[..6], &[9], &block[7..]].concat();
            let results = match edit {
                0 => vec![],
                1 => vec![block.clone(), block],
                2 => vec![spoilt(&block)],
                3 => vec![spoilt(&block), block],
                _ => vec![beyond, block],
            };
            results.into_iter().for_each(|record| blocks.insert(place.index(blocks.len()), record));
        }
        let all = [vec![header], blocks].concat();
        let packets: Vec<_> = all.chunks(run).map(<[_]>::concat).collect();
        let (options, dense) = (Options::default(), [all.concat()]);

        let expected = of_reader(Reader::new(&pwv1(&dense)[..], options));
        for bytes in [&dense[0], &wave(&dense), &wave(&packets)] {
            prop_assert!(of_reader(Reader::new(&bytes[..], options)) == expected);
        }
        let counted = [(packets.len() as u32).to_le_bytes().to_vec(), sized(&packets)].concat();
        for (framing, bytes) in [
            (Framing::Moonlight, &dense[0]),
            (Framing::Moonlight, &counted),
            (Framing::Punktfunk { window_bytes: 500 }, &windows(&packets, 500).concat()),
        ] {
            prop_assert!(of_reader(Reader::framed(&bytes[..], framing, options)) == expected);
        }
        prop_assert!(of_assembler(&dense) == expected);
        prop_assert!(of_assembler(&packets) == expected);
    }
}

#[test]
fn a_sound_copy_replaces_a_damaged_block() {
    let mut records = numbered(0);
    let sound = of_reader(Reader::new(&pwv1(&[records.concat()])[..], Options::default()));
    records.insert(3, spoilt(&records[9]));
    let (blocks, counts, has_fault) =
        of_reader(Reader::new(&pwv1(&[records.concat()])[..], Options::default()));
    assert!(blocks == sound.0 && has_fault);
    assert_eq!((counts.missing(), counts.rejected, counts.repeated), (0, 1, 0));
}
