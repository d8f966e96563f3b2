//! Any frame: every fast backend finds the reference's faults, and gives the reference's bits.
//!
//! The last byte chooses the pixel format, the arithmetic and the scale, so that a bare frame is a seed.
#![no_main]

use bitmirror::pyrowave::{Decoder, Downscale, Framing, Picture, PixelFormat, Reader};
use bitmirror::{Arithmetic, Backend};
use bitmirror_fuzz::options;

const FORMATS: [PixelFormat; 10] = [
    PixelFormat::YuvF32,
    PixelFormat::Yuv8,
    PixelFormat::Yuv10,
    PixelFormat::Yuv16,
    PixelFormat::Nv12,
    PixelFormat::P010,
    PixelFormat::Rgba,
    PixelFormat::Bgra,
    PixelFormat::ScRgb,
    PixelFormat::Rgba16,
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, records)) = data.split_last() else { return };
    let format = FORMATS[usize::from(choice & 15) % FORMATS.len()];
    let arithmetic = if choice & 16 == 0 { Arithmetic::SPEC } else { Arithmetic::FIXED };
    let downscales = [Downscale::None, Downscale::Half, Downscale::Quarter, Downscale::Eighth];
    let downscale = downscales[usize::from(choice >> 6)];
    let options = |backend| {
        let options = options(backend).with_downscale(downscale);
        options.with_execution(options.execution.with_arithmetic(arithmetic))
    };
    // Salvage keeps the sound blocks, so few mutations go to waste.
    let outcome = |backend| {
        let mut reader = Reader::framed(records, Framing::Dense, options(backend)).unwrap();
        let (frame, fault) = reader.salvage_frame().ok()??;
        let shape = frame.header().shape.downscaled(downscale);
        let mut pixels = vec![0; format.packed_len(shape)];
        let picture = Picture::packed(format, shape, &mut pixels).ok()?;
        Decoder::new(options(backend)).unwrap().decode_frame(&frame, picture).ok()?;
        Some(((frame.counts(), fault.map(|fault| fault.to_string())), pixels))
    };
    let (expected_story, expected) = outcome(Backend::Reference).unzip();
    for backend in Backend::available().filter(|&backend| backend != Backend::Reference) {
        let (story, actual) = outcome(backend).unzip();
        assert_eq!(story, expected_story, "{backend}");
        let pairs = actual.iter().flatten().zip(expected.iter().flatten());
        let first_difference = pairs.enumerate().find(|(_, (ours, theirs))| ours != theirs);
        assert_eq!(first_difference, None, "{backend} in {format}");
    }
});
