//! The parser that is pushed bytes.

use std::error::Error;
use std::io;

use bitmirror::pyrowave::{Frame, Framing, Options, Reader, StreamParser};

use crate::common;
use crate::streams::{file, packets, wave, windows};
use crate::traffic::{COFFEE, Content, content};

type Story = Vec<(Option<Content>, Option<String>)>;

fn tell(story: &mut Story, read: bitmirror::Result<Frame<'_>>) {
    story.push(match read {
        Ok(frame) => (Some(content(&frame)), frame.fault().map(|fault| fault.to_string())),
        Err(error) => (None, Some(error.to_string())),
    });
}

fn pushed(parser: &mut StreamParser, bytes: &[u8], piece: usize) -> Story {
    let mut story = Story::new();
    for piece in bytes.chunks(piece).map(Some).chain([None]) {
        match piece {
            Some(piece) => parser.push(piece),
            None => parser.finish(),
        }
        while let Some(read) = parser.next_frame().transpose() {
            tell(&mut story, read);
        }
    }
    story
}

fn read(reader: bitmirror::Result<Reader<&[u8]>>) -> Story {
    let mut story = Story::new();
    match reader {
        Ok(mut reader) => {
            while let Some(read) = reader.next_frame().transpose() {
                tell(&mut story, read);
            }
        }
        Err(error) => tell(&mut story, Err(error)),
    }
    story
}

#[test]
fn pieces_of_any_size_give_what_a_reader_gives() {
    let options = Options::default().with_salvage(true);
    for folder in ["edge", "field"] {
        for entry in std::fs::read_dir(common::data("pyrowave").join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let bytes = std::fs::read(&path).unwrap();
            let expected = read(Reader::new(&bytes[..], options));
            for piece in [3, 1000, usize::MAX] {
                let story = pushed(&mut StreamParser::new(options).unwrap(), &bytes, piece);
                assert!(story == expected, "{} in pieces of {piece}", path.display());
            }
        }
    }
    for (framing, bytes) in [
        (Framing::Moonlight, file("field/moonlight-lost-payload.bin")),
        (Framing::Planck { chunk_bytes: 1200 }, file("field/planck-chunks-1200.bin")),
        (Framing::Punktfunk { window_bytes: 100 }, windows(&packets(COFFEE)[..9], 100).concat()),
    ] {
        let story = pushed(&mut StreamParser::framed(framing, options).unwrap(), &bytes, 1);
        assert!(story == read(Reader::framed(&bytes[..], framing, options)), "{framing:?}");
    }
}

#[test]
fn a_pwv1_frame_comes_out_with_its_last_byte() {
    let (bytes, end) = (file("edge/plain.pwv1"), 28 + packets("edge/plain.pwv1")[0].len());
    let mut parser = StreamParser::new(Options::default()).unwrap();
    parser.push(&bytes[..end - 1]);
    assert!(parser.next_frame().unwrap().is_none() && parser.info().is_some());
    parser.push(&bytes[end - 1..end]);
    assert!(parser.next_frame().unwrap().is_some());
}

#[test]
fn a_bookmark_leads_back_to_its_frame() {
    let one_packet = wave(&[packets(COFFEE).concat()]);
    let names = ["edge/plain.pwv1", "edge/shuffled.wave", "field/three-bare-frames.bin"];
    for bytes in names.map(file).into_iter().chain([one_packet]) {
        let mut parser = StreamParser::new(Options::default()).unwrap();
        let (story, mut bookmarks) =
            (read(Reader::new(&bytes[..], Options::default())), Vec::new());
        parser.push(&bytes);
        parser.finish();
        while parser.next_frame().unwrap().is_some() {
            bookmarks.extend(parser.bookmark());
        }
        assert_eq!(bookmarks.len(), story.len());
        for bookmark in bookmarks.into_iter().rev() {
            parser.seek(bookmark);
            let rest = pushed(&mut parser, &bytes[bookmark.position() as usize..], 5000);
            assert!(rest == story[bookmark.frame() as usize..]);
            assert_eq!(parser.frames_read(), story.len() as u64);
        }
    }
}

#[test]
fn a_failed_read_keeps_its_source() {
    #[derive(Debug)]
    struct Broken;
    impl io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let error = Reader::new(Broken, Options::default()).unwrap_err();
    let source = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(source.kind(), io::ErrorKind::ConnectionReset);
}
