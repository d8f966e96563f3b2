//! Pictures to encode, and ways to judge what comes back.

use bitmirror::pyrowave::{
    Chroma, Decoder, Effort, Encoder, FrameHeader, Options, Picture, PixelFormat, Shape,
    SourcePicture,
};
use bitmirror::{Execution, Threading};
use proptest::prelude::*;

pub const FORMATS: [PixelFormat; 8] = [
    PixelFormat::Yuv8,
    PixelFormat::Yuv10,
    PixelFormat::Yuv16,
    PixelFormat::Nv12,
    PixelFormat::P010,
    PixelFormat::Rgba,
    PixelFormat::Bgra,
    PixelFormat::Rgba16,
];

#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Flat(f64),
    Noise,
    /// Black and white squares with this side.
    Checker(usize),
    /// Gentle waves.
    Smooth,
    /// Waves with a patch of noise and a patch of sharp marks.
    Mixed,
}

impl Pattern {
    /// A sample from 0 to 1.
    pub fn at(self, channel: usize, x: usize, y: usize) -> f64 {
        let place = (x + (y << 16)) as u64 * 4 + channel as u64 + 1;
        let noise = (crate::common::scatter(place) >> 48) as f64 / 65535.0;
        let wave = |t: usize, period: f64| (t as f64 / period + channel as f64).sin();
        match self {
            Self::Flat(level) => level,
            Self::Noise => noise,
            Self::Checker(side) => ((x / side + y / side) % 2) as f64,
            Self::Smooth => 0.5 + 0.2 * wave(x, 23.0) + 0.15 * wave(x + 2 * y, 31.0),
            Self::Mixed => match (x / 48 + y / 40) % 3 {
                0 => Self::Smooth.at(channel, x, y) + 0.1 * (noise - 0.5),
                1 => f64::from(noise < 0.9) * 0.8,
                _ => Self::Smooth.at(channel, x, y),
            },
        }
    }
}

/// The bits of a code, and how far they are shifted up in memory.
fn bits_and_shift(format: PixelFormat) -> (u32, u32) {
    match format {
        PixelFormat::Yuv10 => (10, 0),
        PixelFormat::P010 => (10, 6),
        PixelFormat::Yuv16 | PixelFormat::Rgba16 => (16, 0),
        _ => (8, 0),
    }
}

/// A packed picture. Formats that hold the same planes get the same samples.
pub fn draw(pattern: Pattern, format: PixelFormat, shape: Shape) -> Vec<u8> {
    let (bits, shift) = bits_and_shift(format);
    let width = bits.div_ceil(8) as usize;
    let mut bytes = Vec::new();
    for (plane, (row, rows)) in format.plane_sizes(shape).enumerate() {
        for (y, i) in (0..rows).flat_map(|y| (0..row / width).map(move |i| (y, i))) {
            let (channel, x) = match format {
                PixelFormat::Rgba | PixelFormat::Rgba16 => (i % 4, i / 4),
                PixelFormat::Bgra => ([2, 1, 0, 3][i % 4], i / 4),
                PixelFormat::Nv12 | PixelFormat::P010 if plane == 1 => (1 + i % 2, i / 2),
                _ => (plane, i),
            };
            let level = if channel == 3 { 1.0 } else { pattern.at(channel, x, y) };
            let code = (level * f64::from((1 << bits) - 1)).round() as u16;
            bytes.extend(&(code << shift).to_le_bytes()[..width]);
        }
    }
    bytes
}

/// The differences of two pictures, as parts of the full scale.
pub fn errors(format: PixelFormat, a: &[u8], b: &[u8]) -> Vec<f64> {
    assert_eq!(a.len(), b.len());
    let (bits, shift) = bits_and_shift(format);
    let width = bits.div_ceil(8) as usize;
    let level = |bytes: &[u8]| {
        let stored = bytes.iter().rev().fold(0, |code, &byte| code << 8 | u32::from(byte));
        f64::from(stored >> shift) / f64::from((1 << bits) - 1)
    };
    a.chunks(width).zip(b.chunks(width)).map(|(a, b)| (level(a) - level(b)).abs()).collect()
}

pub fn psnr(format: PixelFormat, a: &[u8], b: &[u8]) -> f64 {
    let errors = errors(format, a, b);
    -10.0 * (errors.iter().map(|error| error * error).sum::<f64>() / errors.len() as f64).log10()
}

pub fn one_thread() -> Options {
    Options::default().with_execution(Execution::default().with_threading(Threading::Single))
}

pub fn encoder(options: Options, effort: Effort) -> Encoder {
    let mut encoder = Encoder::new(options).unwrap();
    encoder.set_effort(effort);
    encoder
}

pub fn encode(picture: SourcePicture<'_>, budget: usize) -> Vec<u8> {
    encoder(one_thread(), Effort::Fast).encode(picture, budget).unwrap().data().to_vec()
}

pub fn decode(frame: &[u8], format: PixelFormat) -> Vec<u8> {
    let shape = FrameHeader::peek(frame).unwrap().unwrap().shape;
    let mut pixels = vec![0; format.packed_len(shape)];
    let picture = Picture::packed(format, shape, &mut pixels).unwrap();
    let counts = Decoder::new(one_thread()).unwrap().decode(frame, picture).unwrap();
    assert_eq!(counts.received, counts.announced);
    pixels
}

/// Any small picture, with a budget from nothing to more than it needs.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub pattern: Pattern,
    pub format: PixelFormat,
    pub shape: Shape,
    pub effort: Effort,
    pub budget: usize,
}

pub fn cases() -> impl Strategy<Value = Case> {
    let patterns = prop_oneof![
        1 => (0.0..=1.0).prop_map(Pattern::Flat),
        2 => Just(Pattern::Noise),
        2 => (1..40usize).prop_map(Pattern::Checker),
        3 => Just(Pattern::Mixed),
    ];
    let sizes = prop_oneof![3 => (1..200usize, 1..150usize), 1 => (1000..1100usize, 1..9usize)];
    let settings = (any::<bool>(), proptest::bool::weighted(0.25), 3.0..19.0f64);
    (patterns, 0..FORMATS.len(), sizes, settings).prop_map(
        |(pattern, format, (width, height), (is_444, is_best, log_budget))| {
            let format = FORMATS[format];
            let shape = if is_444 && !matches!(format, PixelFormat::Nv12 | PixelFormat::P010) {
                Shape::new(width, height, Chroma::Yuv444)
            } else {
                Shape::new(width.next_multiple_of(2), height.next_multiple_of(2), Chroma::Yuv420)
            };
            let effort = if is_best { Effort::Best } else { Effort::Fast };
            Case {
                pattern,
                format,
                shape: shape.unwrap(),
                effort,
                budget: log_budget.exp2() as usize,
            }
        },
    )
}
