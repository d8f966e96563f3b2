//! Any bytes as a file: reading ends, faults have a place, and salvage finds what strictness does.
#![no_main]

use bitmirror::Backend;
use bitmirror::pyrowave::Reader;
use bitmirror_fuzz::{decode, options};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let open = || Reader::new(file, options(Backend::Auto));
    let (Ok(mut strict), Ok(mut lenient)) = (open(), open()) else { return };
    let mut is_sound = true;
    while let Some(read) = lenient.salvage_frame().transpose() {
        let (frame, fault) = read.map_or_else(|e| (None, Some(e)), |(f, fault)| (Some(f), fault));
        if is_sound {
            let expected = strict.next_frame().map(|frame| frame.unwrap().counts()).ok();
            assert_eq!(expected, frame.filter(|_| fault.is_none()).map(|frame| frame.counts()));
        }
        if let Some(fault) = fault {
            assert!(fault.frame().is_some() && fault.byte().unwrap() <= file.len() as u64);
            is_sound = false;
        }
        frame.inspect(decode);
        assert!(lenient.frames_read() <= file.len() as u64);
    }
    while !matches!(strict.next_frame(), Ok(None)) {
        assert!(strict.frames_read() <= file.len() as u64);
    }
});
