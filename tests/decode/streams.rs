//! Taking test streams apart and putting them together, without the library's parsers.

use bitmirror::pyrowave::{Decoder, Frame, FrameHeader, Options, Picture, PixelFormat};

use crate::common;

/// A record, a packet or a frame.
pub type Bytes = Vec<u8>;

pub fn file(name: &str) -> Bytes {
    std::fs::read(common::data("pyrowave").join(name)).unwrap()
}

fn word(bytes: &[u8]) -> usize {
    u32::from_le_bytes(*bytes.first_chunk().unwrap()) as usize
}

/// The frames of a PWV1 file, or the packets of a `.wave` file.
pub fn packets(name: &str) -> Vec<Bytes> {
    let file = file(name);
    let mut rest = &file[if file.starts_with(b"PWV1") { 24 } else { 40 }..];
    let next = || Some(rest.split_off(..4 + word(rest.get(..4)?))?[4..].to_vec());
    std::iter::from_fn(next).collect()
}

pub fn records(mut packet: &[u8]) -> Vec<Bytes> {
    let len = |first: usize| if first >> 31 == 1 { 8 } else { 4 * (first >> 16 & 0xfff) };
    let next = || Some(packet.split_off(..len(word(packet.get(..4)?)))?.to_vec());
    std::iter::from_fn(next).collect()
}

/// The records of frame `number` of an endless stream of 320x180: the header, and some 60 blocks
/// from the coarsest to the finest.
pub fn numbered(number: usize) -> Vec<Bytes> {
    let mut records = records(&packets("edge/plain.pwv1")[number % 3]);
    for record in &mut records {
        record[3] = record[3] & 0x8f | (number as u8 & 7) << 4;
    }
    records
}

/// A block whose planes end past its length, with the counter and index of `like`.
pub fn spoilt(like: &[u8]) -> Bytes {
    [&[1, 0, 3, like[3] & 0x70], &like[4..8], &[0xff; 4]].concat()
}

pub fn sized(packets: &[Bytes]) -> Bytes {
    packets.iter().flat_map(|p| [&(p.len() as u32).to_le_bytes(), &p[..]].concat()).collect()
}

/// A PWV1 file that announces 320x180.
pub fn pwv1(frames: &[Bytes]) -> Bytes {
    [&file("edge/plain.pwv1")[..24], &sized(frames)].concat()
}

/// A `.wave` file that announces 320x180.
pub fn wave(packets: &[Bytes]) -> Bytes {
    [&file("edge/shuffled.wave")[..40], &sized(packets)].concat()
}

/// punktfunk's windows, with a packet to a window or in pieces.
pub fn windows(packets: &[Bytes], window_bytes: usize) -> Vec<Bytes> {
    let mut windows = Vec::new();
    for packet in packets {
        let last = packet.len().div_ceil(window_bytes - 4) - 1;
        for (index, piece) in packet.chunks(window_bytes - 4).enumerate() {
            let kind =
                if last == 0 { 0 } else { 2 - u8::from(index == 0) + u8::from(index == last) };
            let mut window = [&(piece.len() as u16).to_le_bytes(), &[kind, 0], piece].concat();
            window.resize(window_bytes, 0);
            windows.push(window);
        }
    }
    windows
}

pub fn decode_as(decoder: &mut Decoder, frame: &Frame<'_>, format: PixelFormat) -> Bytes {
    let shape = frame.header().shape;
    let mut pixels = vec![0; format.packed_len(shape)];
    decoder.decode_frame(frame, Picture::packed(format, shape, &mut pixels).unwrap()).unwrap();
    pixels
}

/// The hash of a frame's 8-bit planes.
pub fn picture(frame: &Frame<'_>) -> String {
    let mut decoder = Decoder::new(Options::default()).unwrap();
    common::sha256(&decode_as(&mut decoder, frame, PixelFormat::Yuv8))
}

/// The same, from the whole-frame call.
pub fn picture_of(records: &[Bytes]) -> String {
    let frame = records.concat();
    let shape = FrameHeader::peek(&frame).unwrap().unwrap().shape;
    let mut pixels = vec![0; PixelFormat::Yuv8.packed_len(shape)];
    let picture = Picture::packed(PixelFormat::Yuv8, shape, &mut pixels).unwrap();
    Decoder::new(Options::default()).unwrap().decode(&frame, picture).unwrap();
    common::sha256(&pixels)
}
