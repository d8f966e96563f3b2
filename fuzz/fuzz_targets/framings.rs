//! Any bytes in each framing: the reader and the deframer find the same frame, or none.
//!
//! The last byte chooses the framing, so that a bare frame is a seed.
#![no_main]

use bitmirror::Backend;
use bitmirror::pyrowave::{Deframer, Framing, Reader};
use bitmirror_fuzz::{decode, options};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, framed)) = data.split_last() else { return };
    let framing = match choice {
        0 => Framing::Dense,
        1..4 => Framing::Moonlight,
        4 => Framing::Artemis,
        240.. => Framing::Planck { chunk_bytes: 5 * usize::from(choice) },
        _ => Framing::Punktfunk { window_bytes: choice.into() },
    };
    let options = options(Backend::Auto);
    let mut reader = Reader::framed(framed, framing, options).unwrap();
    let read = reader.salvage_frame().ok().flatten();
    let read = read.inspect(|(frame, _)| decode(frame)).filter(|(_, fault)| fault.is_none());

    let mut deframer = Deframer::new(framing).unwrap();
    let deframed = deframer.deframe(framed).ok().and_then(|dense| {
        assert!(dense.len() <= framed.len());
        let mut reader = Reader::framed(dense, Framing::Dense, options).unwrap();
        Some(reader.next_frame().ok()??.counts())
    });
    assert_eq!(read.map(|(frame, _)| frame.counts()), deframed);

    // Nothing comes out of a named hole.
    let hole = (8 + framed.len() / 3)..framed.len() / 2;
    if !hole.is_empty() {
        let (lost, starts) = (std::slice::from_ref(&hole), [hole.end, framed.len() * 3 / 4]);
        if let Ok(dense) = deframer.deframe_with_losses(framed, lost, &starts) {
            assert!(dense.len() <= framed.len() - hole.len());
        }
    }
});
