//! Damaged copies of sound streams: nothing panics or hangs, and the backends agree on them.

use bitmirror::pyrowave::{
    Assembler, Decoder, Deframer, Framing, LossPolicy, Options, PixelFormat, Reader,
};
use bitmirror::{Backend, Execution};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::common;
use crate::streams::{Bytes, decode_as, numbered, picture, pwv1, sized, wave, windows};

/// A byte to change, the bits to flip in it, and whether to cut there instead.
type Mutation = (Index, u8, bool);

fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    prop::collection::vec((any::<Index>(), 1..=255u8, prop::bool::weighted(0.1)), 1..8)
}

fn mutate(mut bytes: Bytes, mutations: &[Mutation]) -> Bytes {
    for &(index, bits, cut) in mutations {
        let at = index.index(bytes.len());
        if cut { bytes.truncate(at + 1) } else { bytes[at] ^= bits }
    }
    bytes
}

/// A frame of its shortest records, so that many mutations hit a header or a table.
fn sparse(number: usize) -> Vec<Bytes> {
    numbered(number).into_iter().filter(|record| record.len() < 64).collect()
}

fn options(backend: Backend) -> Options {
    let execution = Execution::default().with_backend(backend);
    Options::default().with_execution(execution).with_max_pixels(1 << 17)
}

/// The hash and the fault of every frame.
fn salvage(mut reader: Reader<&[u8]>, len: usize, backend: Backend) -> Vec<String> {
    let mut decoder = Decoder::new(options(backend)).unwrap();
    let mut story = Vec::new();
    while let Some(read) = reader.salvage_frame().transpose() {
        let fault = read.map_or_else(Some, |(frame, fault)| {
            story.push(common::sha256(&decode_as(&mut decoder, &frame, PixelFormat::YuvF32)));
            fault
        });
        if let Some(fault) = fault {
            assert!(fault.frame().is_some() && fault.byte().unwrap() <= len as u64, "{fault}");
            story.push(fault.to_string());
        }
        assert!(story.len() <= len);
    }
    story
}

proptest! {
    #![proptest_config(common::seeded(48))]

    #[test]
    fn backends_agree_on_a_damaged_frame(mutations in mutations()) {
        let bytes = pwv1(&[mutate(numbered(0).concat(), &mutations)]);
        let on = |backend| {
            salvage(Reader::new(&bytes[..], options(backend)).unwrap(), bytes.len(), backend)
        };
        let stories: Vec<_> = Backend::available().map(on).collect();
        prop_assert!(stories.iter().all(|story| !story.is_empty() && *story == stories[0]));
    }
}

proptest! {
    #![proptest_config(common::seeded(200))]

    #[test]
    fn damaged_containers_end_with_placed_faults(mutations in mutations(), is_wave: bool) {
        let frames = [sparse(0), sparse(1)];
        let sound = if is_wave { wave(&frames.concat()) } else { pwv1(&frames.map(|f| f.concat())) };
        let bytes = mutate(sound, &mutations);
        if let Ok(reader) = Reader::new(&bytes[..], options(Backend::Auto)) {
            salvage(reader, bytes.len(), Backend::Auto);
        }
    }

    #[test]
    fn damaged_framings_give_whole_records_or_a_fault(mutations in mutations(), kind in 0..3usize) {
        let records = sparse(0);
        let (framing, sound) = [
            (Framing::Punktfunk { window_bytes: 32 }, windows(&records, 32).concat()),
            (Framing::Moonlight, [vec![records.len() as u8, 0, 0, 0], sized(&records)].concat()),
            (Framing::Moonlight, records.join(&[255, 255, 255, 255, 0, 0, 0, 0][..])),
        ][kind].clone();
        let bytes = mutate(sound, &mutations);
        let reader = Reader::framed(&bytes[..], framing, options(Backend::Auto)).unwrap();
        prop_assert!(!salvage(reader, bytes.len(), Backend::Auto).is_empty());
        if let Ok(dense) = Deframer::new(framing).unwrap().deframe(&bytes) {
            prop_assert_eq!(crate::streams::records(dense).concat(), dense);
        }
    }

    #[test]
    fn a_damaged_packet_is_kept_whole_or_not_at_all(mutations in mutations()) {
        let mut assembler = Assembler::new(options(Backend::Auto), LossPolicy::Always).unwrap();
        assembler.push(&numbered(0)[..9].concat()).unwrap();
        let (progress, mut totals) = (assembler.progress(), assembler.totals());
        if assembler.push(&mutate([sparse(0), sparse(1)].concat().concat(), &mutations)).is_err() {
            totals.packets_refused += 1;
            prop_assert_eq!((assembler.progress(), assembler.totals()), (progress, totals));
        }
        assembler.flush();
        while let Some(frame) = assembler.pop() {
            picture(&frame);
        }
    }
}
