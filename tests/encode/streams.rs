//! Budgets, packets, and the rules that PyroWave's own decoder needs a stream to keep.

use bitmirror::ErrorKind;
use bitmirror::pyrowave::{
    Assembler, Chroma, Effort, EncodedFrame, LossPolicy, Packetizer, PixelFormat, Shape,
    SourcePicture,
};
use proptest::prelude::*;

use crate::common::seeded;
use crate::pictures::{Pattern, cases, decode, draw, encoder, one_thread, psnr};

fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes[4 * index..][..4].try_into().unwrap())
}

/// The width and height of each block's part of its band, by index.
fn block_extents(shape: Shape) -> Vec<(usize, usize)> {
    let mut extents = Vec::new();
    for level in (0..5).rev() {
        let side = |pixels: usize| pixels.next_multiple_of(32).max(128) >> (level + 1);
        let parts = |side: usize| (0..side).step_by(32).map(move |start| (side - start).min(32));
        let components = if level == 0 && shape.chroma() == Chroma::Yuv420 { 1 } else { 3 };
        for _ in 0..components * if level == 4 { 4 } else { 3 } {
            for height in parts(side(shape.height())) {
                extents.extend(parts(side(shape.width())).map(|width| (width, height)));
            }
        }
    }
    extents
}

/// Reads a block without the library's help, and requires that it wastes nothing.
fn check_block(block: &[u8], (width, height): (usize, usize)) {
    let (ballot, quant_code) = (word(block, 0) & 0xffff, block[4]);
    assert!(ballot != 0 && quant_code < 200);
    for position in (0..16).filter(|position| ballot >> position & 1 == 1) {
        assert!(8 * (position % 4) < width && 8 * (position / 4) < height, "a cell overhangs");
    }
    let cells = ballot.count_ones() as usize;
    let (mut body, mut signs) = (&block[8 + 3 * cells..], 0);
    for cell in 0..cells {
        let control = u16::from_le_bytes([block[8 + 2 * cell], block[9 + 2 * cell]]);
        let scale_byte = block[8 + 2 * cells + cell];
        assert_ne!(control, 0);
        for group in 0..8 {
            let planes = usize::from(scale_byte & 15) + usize::from(control >> (2 * group) & 3);
            let bytes = body.split_off(..planes).expect("planes inside the block");
            signs += bytes.iter().fold(0, |any, plane| any | plane).count_ones() as usize;
        }
    }
    assert!((signs..signs + 32).contains(&(8 * body.len())), "{signs} signs, {} bytes", body.len());
    assert!((signs..8 * body.len()).all(|bit| body[bit / 8] >> (bit % 8) & 1 == 0));
}

fn longest_block(frame: &[u8]) -> usize {
    let (mut rest, mut longest) = (&frame[8..], 0);
    while !rest.is_empty() {
        let len = 4 * (word(rest, 0) >> 16 & 0xfff) as usize;
        (rest, longest) = (&rest[len..], len.max(longest));
    }
    longest
}

/// Checks a frame cut into packets, and returns the indices of the blocks in each.
fn check_packets(frame: EncodedFrame<'_>, packet_bytes: usize, counter: u32) -> Vec<Vec<usize>> {
    let shape = frame.header().shape;
    let packets: Vec<_> = frame.try_packets(packet_bytes).unwrap().collect();
    assert!(packets.concat().len() <= frame.data().len());
    if longest_block(frame.data()) <= packet_bytes {
        assert_eq!(packets.concat(), frame.data());
    }
    let size = (shape.width() - 1) as u32 | ((shape.height() - 1) as u32) << 14;
    assert_eq!(word(packets[0], 0), 1 << 31 | counter << 28 | size);

    let extents = block_extents(shape);
    let mut indices = vec![Vec::new(); packets.len()];
    for (number, (packet, indices)) in packets.iter().zip(&mut indices).enumerate() {
        let mut rest = &packet[if number == 0 { 8 } else { 0 }..];
        while !rest.is_empty() {
            let (first, index) = (word(rest, 0), (word(rest, 1) >> 8) as usize);
            assert_eq!(first >> 28, counter);
            check_block(
                rest.split_off(..4 * (first >> 16 & 0xfff) as usize).unwrap(),
                extents[index],
            );
            indices.push(index);
        }
        assert!(packet.len() <= packet_bytes);
        if let Some(next) = packets.get(number + 1) {
            assert!(packet.len() + 4 * (word(next, 0) >> 16 & 0xfff) as usize > packet_bytes);
        }
    }
    let sent = indices.concat();
    assert_eq!(word(packets[0], 1) & 0x3ff_ffff, sent.len() as u32, "the count, and code 0");
    let mask = frame.sent_blocks();
    assert_eq!(mask.len(), extents.len().div_ceil(32));
    assert!((0..32 * mask.len()).filter(|i| mask[i / 32] >> (i % 32) & 1 == 1).eq(sent));
    indices
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn every_frame_keeps_its_budget_and_the_rules(case in cases(), packet_bytes in 0..1500usize) {
        let pixels = draw(case.pattern, case.format, case.shape);
        let picture = SourcePicture::packed(case.format, case.shape, &pixels).unwrap();
        let mut encoder = encoder(one_thread(), case.effort);
        let needed = encoder.encode(picture, usize::MAX).unwrap().data().len();
        let frame = encoder.encode(picture, case.budget).unwrap();

        let (len, room) = (frame.data().len(), case.budget.min(needed));
        prop_assert!(len <= case.budget);
        // A block cannot be had for less than a few words.
        prop_assert!(len * 100 >= room * 98 || len + 48 > room, "{len} of {room}");

        let packet_bytes = match frame.try_packets(packet_bytes) {
            Ok(_) => packet_bytes,
            Err(_) => {
                prop_assert!(packet_bytes < longest_block(frame.data()).clamp(8, 512));
                512
            }
        };
        let indices = check_packets(frame, packet_bytes, 2);
        for levels in 1..=5 {
            let coarse = (0..3).map(|component| case.shape.level_blocks(5 - levels, component).end);
            let end = coarse.max().unwrap();
            let last = indices.iter().rposition(|packet| packet.iter().any(|&index| index < end));
            prop_assert_eq!(frame.coarse_packets(packet_bytes, levels), last.unwrap_or(0) + 1);
        }
        let samples = decode(frame.data(), PixelFormat::YuvF32);
        let mut samples = samples.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        prop_assert!(samples.all(|sample| sample.abs() < 4.0));
    }
}

#[test]
fn packets_assemble_into_every_frame_as_the_counter_wraps() {
    let shape = Shape::new(64, 48, Chroma::Yuv420).unwrap();
    let pixels = draw(Pattern::Mixed, PixelFormat::Yuv8, shape);
    let picture = SourcePicture::packed(PixelFormat::Yuv8, shape, &pixels).unwrap();
    let mut encoder = encoder(one_thread(), Effort::Fast);
    let mut assembler = Assembler::new(one_thread(), LossPolicy::OverHalf).unwrap();
    for number in 1..=10 {
        let frame = encoder.encode(picture, 2000).unwrap();
        check_packets(frame, 300, number % 8);
        for packet in frame.try_packets(300).unwrap() {
            assembler.push(packet).unwrap();
        }
        assert_eq!(assembler.pop().unwrap().counts().received, frame.header().blocks);
    }
}

#[test]
fn a_block_limit_leaves_no_block_too_long_and_no_block_out() {
    let shape = Shape::new(192, 128, Chroma::Yuv444).unwrap();
    let pixels = draw(Pattern::Noise, PixelFormat::Yuv10, shape);
    let picture = SourcePicture::packed(PixelFormat::Yuv10, shape, &pixels).unwrap();
    let mut encoder = encoder(one_thread(), Effort::Fast);
    let frame = encoder.encode(picture, 1 << 20).unwrap();
    let blocks = frame.header().blocks;
    assert!(longest_block(frame.data()) > 1200);

    encoder.set_block_limit(Some(512)).unwrap();
    let frame = encoder.encode(picture, 1 << 20).unwrap();
    check_packets(frame, 512, 2);
    assert!(longest_block(frame.data()) <= 512);
    assert_eq!(frame.header().blocks, blocks);
    assert_eq!(encoder.set_block_limit(Some(511)).unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn long_blocks_are_shortened_for_the_packets_alone() {
    let (format, shape) = (PixelFormat::Yuv8, Shape::new(128, 128, Chroma::Yuv420).unwrap());
    let pixels = draw(Pattern::Noise, format, shape);
    let mut encoder = encoder(one_thread(), Effort::Fast);
    let frame = encoder.encode(SourcePicture::packed(format, shape, &pixels).unwrap(), 1 << 20);
    let frame = frame.unwrap();
    assert!(longest_block(frame.data()) > 1200);

    // A block of noise has 1024 coefficients, so each 128 bytes are a bit for each, or 6 dB.
    let sizes = [(1200, 50.0), (800, 31.0), (512, 19.0)];
    let cuts = sizes.map(|(size, _)| frame.try_packets(size).unwrap().collect::<Vec<_>>());
    for ((size, least), packets) in sizes.into_iter().zip(cuts) {
        check_packets(frame, size, 1);
        let quality = psnr(format, &pixels, &decode(&packets.concat(), format));
        assert!(quality > least, "{quality} dB in packets of {size}");
        assert!(Packetizer::new().packets(frame.data(), size).unwrap().eq(packets));
    }
    assert!(psnr(format, &pixels, &decode(frame.data(), format)) > 60.0);
    for size in [0, 7, 8, 20] {
        let error = frame.try_packets(size).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains(&format!("a packet of {size}")), "{error}");
        let packets = frame.packets(size);
        assert!(packets.eq(frame.try_packets(512).unwrap()));
        assert_eq!(frame.coarse_packets(size, 2), frame.coarse_packets(512, 2));
    }
}

#[test]
fn a_packetizer_takes_padding_off_and_refuses_damage() {
    // A frame of 128x128 with one block of 400 words. Its one cell has a coefficient of -1.5 steps.
    let words = [0x801f_c07f, 1, 400 << 16 | 1, 20 << 8 | 40, 0x0160_0001, 1];
    let mut frame: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    frame.resize(8 + 1600, 0);
    let mut packetizer = Packetizer::new();
    let packets: Vec<_> = packetizer.packets(&frame, 600).unwrap().collect();
    assert_eq!((packets.len(), packets[0].len()), (1, 24));
    assert_eq!(decode(packets[0], PixelFormat::YuvF32), decode(&frame, PixelFormat::YuvF32));

    let cut_short = packetizer.packets(&frame[..1000], 600).err().unwrap();
    assert_eq!((cut_short.kind(), cut_short.byte()), (ErrorKind::Malformed, Some(8)));
    // Sixteen cells of eighteen planes do not fit 400 words.
    frame[8..10].fill(0xff);
    frame[16..].fill(0xff);
    let overlong = packetizer.packets(&frame, 600).err().unwrap();
    assert_eq!((overlong.kind(), overlong.byte()), (ErrorKind::Malformed, Some(8)));
    // Sixteen cells of seven planes fit, but not in a packet, and the step is already the largest.
    frame[12] = 7;
    frame[48..64].fill(0x64);
    assert_eq!(packetizer.packets(&frame, 600).err().unwrap().kind(), ErrorKind::Limit);
}

#[test]
fn the_longest_sides_can_be_encoded() {
    for (width, height) in [(16384, 1), (1, 16384)] {
        let shape = Shape::new(width, height, Chroma::Yuv444).unwrap();
        let pixels = draw(Pattern::Smooth, PixelFormat::Yuv8, shape);
        let picture = SourcePicture::packed(PixelFormat::Yuv8, shape, &pixels).unwrap();
        let mut encoder = encoder(one_thread(), Effort::Fast);
        let frame = encoder.encode(picture, 1 << 20).unwrap();
        check_packets(frame, 1200, 1);
        let decoded = decode(frame.data(), PixelFormat::Yuv8);
        assert!(psnr(PixelFormat::Yuv8, &pixels, &decoded) > 35.0);
    }
}

#[test]
fn what_cannot_be_encoded_is_named_and_spends_no_counter() {
    let shape = Shape::new(20, 10, Chroma::Yuv420).unwrap();
    let picture = |format| SourcePicture::packed(format, shape, &[0; 1200]).unwrap();
    let mut limited = encoder(one_thread().with_max_pixels(199), Effort::Fast);
    assert_eq!(
        limited.encode(picture(PixelFormat::Yuv8), 99).unwrap_err().kind(),
        ErrorKind::Limit
    );

    let mut encoder = encoder(one_thread(), Effort::Fast);
    for (format, budget, cause) in
        [(PixelFormat::Yuv8, 7, "header"), (PixelFormat::YuvF32, 99, "yuvf32")]
    {
        let error = encoder.encode(picture(format), budget).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains(cause), "{error}");
    }
    #[cfg(feature = "internal")]
    assert!(encoder.last_frame().is_none());
    let frame = encoder.encode(picture(PixelFormat::Yuv8), 8).unwrap();
    assert_eq!((frame.data().len(), frame.header().counter), (8, 1));
}
