//! Any sequence of pictures and budgets: each frame fits, decodes whole, also from its packets, and
//! is the same on every backend. After a reset it is the frame of a new encoder.
//!
//! Five bytes choose the size, the format, the settings and the number of frames. Each frame then
//! has an [`Edit`] of eight bytes. The rest, repeated, are the first picture's pixels.
#![no_main]

use bitmirror::Backend;
use bitmirror::pyrowave::{
    Chroma, Colour, Decoder, Effort, Encoder, Matrix, Picture, PixelFormat, Shape, SourcePicture,
};
use bitmirror_fuzz::options;

/// What changes before a frame.
struct Edit {
    /// Where the bytes to change begin, in 65536ths of the picture's.
    start: usize,
    len: usize,
    /// What is added to each of those bytes.
    added: u8,
    budget: usize,
    resets: bool,
    packet_bytes: usize,
}

impl Edit {
    fn new(&[start_low, start_high, len, added, low, high, flags, packet]: &[u8; 8]) -> Self {
        Self {
            start: u16::from_le_bytes([start_low, start_high]).into(),
            len: usize::from(len) << (3 * (flags & 3)),
            added,
            budget: usize::from(u16::from_le_bytes([low, high])) << (flags >> 6),
            resets: flags & 4 != 0,
            packet_bytes: 6 * usize::from(packet),
        }
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&[width, height, format, flags, frames], rest)) = data.split_first_chunk() else {
        return;
    };
    let Some((edits, rest)) = rest.split_at_checked(8 * usize::from(frames % 6 + 1)) else {
        return;
    };
    let format = PixelFormat::ALL[usize::from(format) % PixelFormat::ALL.len()];
    let chroma = if flags & 1 == 0 { Chroma::Yuv420 } else { Chroma::Yuv444 };
    let Ok(shape) = Shape::new(width.into(), height.into(), chroma) else { return };
    let mut colour = Colour::default();
    colour.matrix = if flags & 8 == 0 { Matrix::Bt709 } else { Matrix::Bt601 };
    let mut pixels: Vec<u8> = rest.iter().copied().cycle().take(format.packed_len(shape)).collect();

    let new_encoder = |backend| {
        let mut encoder = Encoder::new(options(backend)).unwrap();
        encoder.set_effort(if flags & 2 == 0 { Effort::Fast } else { Effort::Best });
        encoder.set_block_limit((flags & 4 != 0).then_some(512)).unwrap();
        encoder
    };
    // The reference is too slow for more than the smallest pictures.
    let backends = Backend::available().skip(usize::from(width.max(height) > 32));
    let mut encoders: Vec<_> = backends.map(new_encoder).collect();
    let mut decoder = Decoder::new(options(Backend::Auto)).unwrap();
    let mut decoded = vec![0; pixels.len()];
    for edit in edits.as_chunks().0.iter().map(Edit::new) {
        let start = ((edit.start as u64 * pixels.len() as u64) >> 16) as usize;
        for byte in pixels[start..].iter_mut().take(edit.len) {
            *byte = byte.wrapping_add(edit.added);
        }
        let Ok(picture) = SourcePicture::packed(format, shape, &pixels) else { return };
        let picture = picture.with_colour(colour);
        if edit.resets {
            encoders.iter_mut().for_each(Encoder::reset);
        }
        let (first, others) = encoders.split_first_mut().unwrap();
        let Ok(frame) = first.encode(picture, edit.budget) else { continue };
        assert!(frame.data().len() <= edit.budget);
        for other in others {
            assert!(
                other.encode(picture, edit.budget).unwrap().data() == frame.data(),
                "{other:?}"
            );
        }
        if edit.resets {
            let mut new = new_encoder(Backend::Auto);
            new.set_counter(frame.header().counter);
            assert!(new.encode(picture, edit.budget).unwrap().data() == frame.data());
        }

        let mut assert_whole = |bytes: &[u8]| {
            let target = Picture::packed(format, shape, &mut decoded).unwrap();
            assert_eq!(decoder.decode(bytes, target).unwrap().received, frame.header().blocks);
        };
        assert_whole(frame.data());
        match frame.try_packets(edit.packet_bytes) {
            Ok(packets) => {
                let packets: Vec<_> = packets.collect();
                assert!(packets.iter().all(|packet| packet.len() <= edit.packet_bytes));
                assert_whole(&packets.concat());
            }
            Err(_) => assert!(edit.packet_bytes < 512),
        }
    }
});
