//! What the fuzz targets share.

use bitmirror::pyrowave::{Decoder, Frame, Options, Picture, PixelFormat};
use bitmirror::{Backend, Execution, Threading};

/// One thread, and frames small enough to decode thousands a second.
pub fn options(backend: Backend) -> Options {
    let execution = Execution::default().with_backend(backend).with_threading(Threading::Single);
    Options::default().with_execution(execution).with_max_pixels(1 << 16)
}

/// A frame that was handed out must decode, and its records must make the same frame again.
pub fn decode(frame: &Frame<'_>) {
    let (shape, format) = (frame.header().shape, PixelFormat::Yuv8);
    let mut decoder = Decoder::new(options(Backend::Auto)).unwrap();
    let mut first = vec![0; format.packed_len(shape)];
    decoder.decode_frame(frame, Picture::packed(format, shape, &mut first).unwrap()).unwrap();

    let mut header = frame.header();
    header.blocks = frame.counts().received + frame.counts().concealed;
    let mut records = header.to_bytes().to_vec();
    frame.blocks().for_each(|block| records.extend(block));
    let mut second = vec![1; first.len()];
    let counts = decoder.decode(&records, Picture::packed(format, shape, &mut second).unwrap());
    assert_eq!(counts.unwrap().received, header.blocks);
    assert!(first == second);
}
