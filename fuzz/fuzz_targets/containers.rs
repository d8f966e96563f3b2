//! Any bytes as a file, Matroska too: reading ends, faults have a place, time never goes back, salvage
//! finds what strictness does, and pushing the bytes in pieces finds what reading does.
//!
//! Decoding would take nearly all of the time, so it is left to the other targets.
#![no_main]

use bitmirror::Backend;
use bitmirror::pyrowave::{Reader, StreamParser};
use bitmirror_fuzz::options;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let open = || Reader::new(file, options(Backend::Auto));
    let (Ok(mut strict), Ok(mut lenient)) = (open(), open()) else { return };
    let (mut is_sound, mut story, mut latest) = (true, Vec::new(), None);
    lenient.set_concealment(file.len().is_multiple_of(2));
    strict.set_concealment(file.len().is_multiple_of(2));
    while let Some(read) = lenient.salvage_frame().transpose() {
        let (frame, fault) = read.map_or_else(|e| (None, Some(e)), |(f, fault)| (Some(f), fault));
        story.push((
            frame.map(|f| (f.counts(), f.timestamp())),
            fault.as_ref().map(ToString::to_string),
        ));
        if is_sound {
            let expected = strict.next_frame().map(|frame| frame.unwrap().counts()).ok();
            assert_eq!(expected, frame.filter(|_| fault.is_none()).map(|frame| frame.counts()));
        }
        if let Some(fault) = fault {
            assert!(fault.frame().is_some() && fault.byte().unwrap() <= file.len() as u64);
            is_sound = false;
        }
        if let Some(time) = frame.and_then(|frame| frame.timestamp()) {
            assert!(latest.replace(time) <= Some(time));
        }
        assert!(story.len() <= file.len());
    }
    while !matches!(strict.next_frame(), Ok(None)) {
        assert!(strict.frames_read() <= file.len() as u64);
    }

    let (mut parser, mut story) =
        (StreamParser::new(options(Backend::Auto).with_salvage(true)).unwrap(), story.into_iter());
    parser.set_concealment(file.len().is_multiple_of(2));
    let mut bookmark = None;
    for piece in file.chunks(1 + file.len() % 61).map(Some).chain([None]) {
        match piece {
            Some(piece) => parser.push(piece),
            None => parser.finish(),
        }
        while let Some(read) = parser.next_frame().transpose() {
            let told = match read {
                Ok(f) => (Some((f.counts(), f.timestamp())), f.fault().map(ToString::to_string)),
                Err(error) => (None, Some(error.to_string())),
            };
            assert_eq!(Some(told), story.next());
            bookmark = parser.bookmark().or(bookmark);
        }
    }
    assert_eq!(story.next(), None);
    if let Some(bookmark) = bookmark {
        parser.seek(bookmark);
        parser.push(&file[bookmark.position() as usize..]);
        parser.finish();
        while !matches!(parser.next_frame(), Ok(None)) {
            assert!(parser.frames_read() <= 2 * file.len() as u64);
        }
    }
});
