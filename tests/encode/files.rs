//! The containers that frames are written in.

use bitmirror::pyrowave::{
    BitDepth, Chroma, Colour, Container, Effort, PixelFormat, Range, Reader, Shape, SourcePicture,
    Writer,
};

use crate::common::data;
use crate::pictures::{Pattern, draw, encoder, one_thread};

#[test]
fn headers_are_those_of_files_from_elsewhere() {
    for (name, len) in [("edge/plain.pwv1", 24), ("small/coffee-pan-320x180-420-12f.wave", 40)] {
        let file = std::fs::read(data("pyrowave").join(name)).unwrap();
        let info = Reader::new(&file[..], one_thread()).unwrap().info();
        let (shape, mut colour) = (info.shape.unwrap(), info.colour.unwrap());
        colour.bit_depth = Some(BitDepth::EIGHT);
        let writer = Writer::new(Vec::new(), info.container, shape, colour, info.frame_rate);
        assert_eq!(writer.unwrap().into_inner(), file[..len], "{name}");
    }
}

#[test]
fn a_reader_finds_what_was_written() {
    let shape = Shape::new(33, 21, Chroma::Yuv444).unwrap();
    let pixels = draw(Pattern::Mixed, PixelFormat::Yuv10, shape);
    let mut colour = Colour::default();
    colour.range = Range::Limited;
    let picture =
        SourcePicture::packed(PixelFormat::Yuv10, shape, &pixels).unwrap().with_colour(colour);
    for (container, depth) in [(Container::Pwv1, 10), (Container::Wave, 16)] {
        let mut encoder = encoder(one_thread(), Effort::Fast);
        let header = encoder.encode(picture, 900).unwrap().header();
        let mut writer =
            Writer::new(Vec::new(), container, shape, header.colour, Some((30, 1))).unwrap();
        for _ in 0..3 {
            writer.write_frame(encoder.encode(picture, 900).unwrap().data()).unwrap();
        }
        let file = writer.into_inner();
        let mut reader = Reader::new(&file[..], one_thread()).unwrap();
        let info = reader.info();
        assert_eq!(
            (info.shape, info.frame_rate, info.bit_depth),
            (Some(shape), Some((30, 1)), Some(depth))
        );
        while let Some(frame) = reader.next_frame().unwrap() {
            assert_eq!(
                (frame.header().colour.range, frame.counts().received),
                (Range::Limited, header.blocks)
            );
        }
        assert_eq!(reader.frames_read(), 3);
    }
    assert!(Writer::new(Vec::new(), Container::Bare, shape, colour, None).is_err());
    assert!(Writer::new(Vec::new(), Container::Pwv1, shape, colour, Some((0, 1))).is_err());
}
