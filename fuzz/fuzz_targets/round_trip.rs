//! Any picture and budget: the frame fits, decodes whole, and is the same on every backend.
//!
//! Six bytes choose the size, the format, the effort and the budget. The rest, repeated, are pixels.
#![no_main]

use bitmirror::Backend;
use bitmirror::pyrowave::{
    Chroma, Decoder, Effort, Encoder, Picture, PixelFormat, Shape, SourcePicture,
};
use bitmirror_fuzz::options;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&[width, height, format, flags, low, high], rest)) = data.split_first_chunk() else {
        return;
    };
    let format = PixelFormat::ALL[usize::from(format) % PixelFormat::ALL.len()];
    let chroma = if flags & 1 == 0 { Chroma::Yuv420 } else { Chroma::Yuv444 };
    let Ok(shape) = Shape::new(width.into(), height.into(), chroma) else { return };
    let pixels: Vec<u8> = rest.iter().copied().cycle().take(format.packed_len(shape)).collect();
    let Ok(picture) = SourcePicture::packed(format, shape, &pixels) else { return };
    let budget = usize::from(u16::from_le_bytes([low, high])) << (flags >> 6);

    let encode = |backend| {
        let mut encoder = Encoder::new(options(backend)).unwrap();
        encoder.set_effort(if flags & 2 == 0 { Effort::Fast } else { Effort::Best });
        encoder.set_block_limit((flags & 4 != 0).then_some(512)).unwrap();
        Some(encoder.encode(picture, budget).ok()?.data().to_vec())
    };
    let Some(frame) = encode(Backend::Reference) else { return };
    assert!(frame.len() <= budget);
    for backend in Backend::available().filter(|&backend| backend != Backend::Reference) {
        assert!(encode(backend).as_ref() == Some(&frame), "{backend}");
    }
    let mut decoded = vec![0; pixels.len()];
    let target = Picture::packed(format, shape, &mut decoded).unwrap();
    let counts = Decoder::new(options(Backend::Auto)).unwrap().decode(&frame, target).unwrap();
    assert_eq!(counts.received, counts.announced);
});
