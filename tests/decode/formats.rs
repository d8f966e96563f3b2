//! The pixel formats that have no hashes, held against the planar ones that do.

use bitmirror::pyrowave::{
    BitDepth, Chroma, Colour, Decoder, Encoder, FrameHeader, Matrix, Options, Picture, PixelFormat,
    Primaries, Range, Shape, Siting, SourcePicture, Transfer,
};
use bitmirror::{Arithmetic, Backend, ErrorKind, Execution};

use crate::streams::{Bytes, packets};

const TEXT_420: &str = "small/text-322x202-420.wave";
const ROCKET_444: &str = "small/rocket-200x130-444-16bit.wave";

fn decode(name: &str, format: PixelFormat, colour: Colour, backend: Backend) -> (Shape, Bytes) {
    let frame = &packets(name)[0];
    let shape = FrameHeader::peek(frame).unwrap().unwrap().shape;
    let mut pixels = vec![0; format.packed_len(shape)];
    let picture = Picture::packed(format, shape, &mut pixels).unwrap().with_colour(colour);
    let options = Options::default().with_execution(Execution::default().with_backend(backend));
    Decoder::new(options).unwrap().decode(frame, picture).unwrap();
    (shape, pixels)
}

/// From Y, Cb, Cr planes of 4:2:0 to Y and pairs.
fn paired<T: Copy>(planar: &[T]) -> Vec<T> {
    let (luma, chroma) = planar.split_at(planar.len() / 3 * 2);
    let (cb, cr) = chroma.split_at(chroma.len() / 2);
    luma.iter().chain(cb.iter().zip(cr).flat_map(|(cb, cr)| [cb, cr])).copied().collect()
}

#[test]
fn nv12_and_p010_are_the_planes_rearranged() {
    for backend in Backend::available() {
        for name in [TEXT_420, "small/tiny-2x2-420.wave", "edge/overflow.pwv1"] {
            let bytes = |format| decode(name, format, Colour::default(), backend).1;
            assert!(bytes(PixelFormat::Nv12) == paired(&bytes(PixelFormat::Yuv8)), "{backend}");
            let shifted = |&code| (u16::from_le_bytes(code) << 6).to_le_bytes();
            let high: Vec<_> =
                bytes(PixelFormat::Yuv10).as_chunks().0.iter().map(shifted).collect();
            assert!(bytes(PixelFormat::P010) == paired(&high).as_flattened(), "{backend}");
        }
    }
}

#[test]
fn nv12_refuses_444() {
    let shape = Shape::new(2, 2, Chroma::Yuv444).unwrap();
    let error = Picture::packed(PixelFormat::Nv12, shape, &mut [0; 64]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
}

/// The textbook conversion of f32 planes, with chroma interpolated at each pixel's centre.
fn textbook_rgb(shape: Shape, planes: &[u8], colour: Colour) -> Vec<[f64; 3]> {
    let bits = colour.bit_depth.map_or(8, BitDepth::bits);
    let (top, step) = (f64::from((1 << bits) - 1), f64::from(1 << (bits - 8)));
    let code = |&sample| top * f64::from(f32::from_le_bytes(sample)).clamp(0.0, 1.0);
    let codes: Vec<f64> = planes.as_chunks().0.iter().map(code).collect();
    let (width, height) = (shape.width(), shape.height());
    let (luma, chroma) = codes.split_at(width * height);
    let (cb, cr) = chroma.split_at(chroma.len() / 2);
    let chroma_at = |plane: &[f64], x: usize, y: usize| {
        if shape.chroma() == Chroma::Yuv444 {
            return plane[y * width + x];
        }
        let first_column = if colour.siting == Siting::Left { 0.0 } else { 0.5 };
        let (u, v) = ((x as f64 - first_column) / 2.0, (y as f64 - 0.5) / 2.0);
        let taps = |at: f64, len: usize| {
            let index = |at: f64| (at.max(0.0) as usize).min(len / 2 - 1);
            let share = at - at.floor();
            [(index(at.floor()), 1.0 - share), (index(at.floor() + 1.0), share)]
        };
        let row = |y| taps(u, width).map(|(x, share)| share * plane[y * (width / 2) + x]);
        taps(v, height).iter().map(|&(y, share)| share * row(y).iter().sum::<f64>()).sum()
    };
    let (kr, kb) = match colour.matrix {
        Matrix::Bt601 => (0.299, 0.114),
        Matrix::Bt709 => (0.2126, 0.0722),
        _ => (0.2627, 0.0593),
    };
    let [black, luma_span, chroma_span] = match colour.range {
        Range::Full => [0.0, top, top],
        _ => [16.0, 219.0, 224.0].map(|code| code * step),
    };
    let pixel = |index: usize| {
        let y = (luma[index] - black) / luma_span;
        let [pb, pr] = [cb, cr]
            .map(|c| (chroma_at(c, index % width, index / width) - 128.0 * step) / chroma_span);
        let (r, b) = (y + 2.0 * (1.0 - kr) * pr, y + 2.0 * (1.0 - kb) * pb);
        [r, (y - kr * r - kb * b) / (1.0 - kr - kb), b].map(|value| 255.0 * value.clamp(0.0, 1.0))
    };
    (0..luma.len()).map(pixel).collect()
}

#[test]
fn rgb_is_the_textbook_formula_rounded() {
    for (name, choices) in [(TEXT_420, 0..8), (ROCKET_444, 0..4)] {
        let (shape, planes) = decode(name, PixelFormat::YuvF32, Colour::default(), Backend::Auto);
        for choice in choices {
            let mut colour = Colour::default();
            colour.matrix = [Matrix::Bt709, Matrix::Bt2020][choice & 1];
            colour.range = [Range::Full, Range::Limited][choice >> 1 & 1];
            colour.siting = [Siting::Centre, Siting::Left][choice >> 2];

            let rgba = decode(name, PixelFormat::Rgba, colour, Backend::Reference).1;
            let pixels = rgba.as_chunks::<4>().0;
            for (pixel, exact) in pixels.iter().zip(textbook_rgb(shape, &planes, colour)) {
                let is_near =
                    |channel: usize| (f64::from(pixel[channel]) - exact[channel]).abs() < 0.51;
                assert!((0..3).all(is_near) && pixel[3] == 255, "{pixel:?}, {exact:?}, {colour:?}");
            }
            let bgra: Vec<u8> = pixels.iter().flat_map(|&[r, g, b, a]| [b, g, r, a]).collect();
            for backend in Backend::available() {
                assert!(decode(name, PixelFormat::Rgba, colour, backend).1 == rgba, "{backend}");
                assert!(decode(name, PixelFormat::Bgra, colour, backend).1 == bgra, "{backend}");
            }
        }
    }
}

#[test]
fn rgb_follows_the_depth_range_and_matrix() {
    let (shape, planes) = decode(ROCKET_444, PixelFormat::YuvF32, Colour::default(), Backend::Auto);
    for (bits, choice) in (8..=16).flat_map(|bits| (0..6).map(move |choice| (bits, choice))) {
        let mut colour = Colour::default();
        colour.bit_depth = Some(BitDepth::new(bits).unwrap());
        colour.matrix = [Matrix::Bt601, Matrix::Bt709, Matrix::Bt2020][choice % 3];
        colour.range = [Range::Full, Range::Limited][choice / 3];
        let bytes = decode(ROCKET_444, PixelFormat::Rgba, colour, Backend::Auto).1;
        let shorts = decode(ROCKET_444, PixelFormat::Rgba16, colour, Backend::Auto).1;
        for (pixel, exact) in textbook_rgb(shape, &planes, colour).into_iter().enumerate() {
            for (at, exact) in (4 * pixel..).zip(exact.into_iter().chain([255.0])) {
                let short = u16::from_le_bytes(shorts.as_chunks().0[at]);
                assert!((f64::from(bytes[at]) - exact).abs() < 0.51, "{colour:?}");
                assert!((f64::from(short) - 257.0 * exact).abs() < 0.53, "{colour:?}");
            }
        }
    }
}

/// The limited-range 10-bit codes are those of BT.709's black, white, red, green and blue, with
/// white at 203 nits, worked out from BT.2087 and BT.2100.
#[test]
fn an_sdr_picture_at_203_nits_comes_back_from_pq_as_srgb() {
    let mut colour = Colour::default();
    (colour.primaries, colour.transfer) = (Primaries::Bt2020, Transfer::Pq);
    (colour.matrix, colour.range) = (Matrix::Bt2020, Range::Limited);
    let shape = Shape::new(8, 8, Chroma::Yuv444).unwrap();
    for (codes, lit) in [
        ([64u16, 512, 512], [false; 3]),
        ([573, 512, 512], [true; 3]),
        ([392, 438, 608], [true, false, false]),
        ([529, 424, 474], [false, true, false]),
        ([277, 667, 540], [false, false, true]),
    ] {
        let planes = codes.map(|code| code.to_le_bytes().repeat(64)).concat();
        let source = SourcePicture::packed(PixelFormat::Yuv10, shape, &planes).unwrap();
        let mut encoder = Encoder::new(Options::default()).unwrap();
        let frame = encoder.encode(source.with_colour(colour), 1 << 16).unwrap();
        for arithmetic in [Arithmetic::SPEC, Arithmetic::FIXED] {
            let options =
                Options::default().with_execution(Execution::default().with_arithmetic(arithmetic));
            let mut pixels = [0; 4 * 64];
            let picture = Picture::packed(PixelFormat::Rgba, shape, &mut pixels).unwrap();
            Decoder::new(options).unwrap().decode(frame.data(), picture).unwrap();
            // Half a 10-bit code of a bright channel is several 8-bit codes of a dark one beside it.
            let darkest = if lit == [false; 3] { 0 } else { 24 };
            let is_right = |c: usize| if lit[c] { pixels[c] >= 215 } else { pixels[c] <= darkest };
            assert!((0..3).all(is_right), "{codes:?} gives {:?}", &pixels[..3]);
            assert!(lit != [true; 3] || pixels[0].abs_diff(pixels[2]) <= 1);
        }
    }
    let label = PixelFormat::Rgba.decoded_colour(colour);
    assert_eq!((label.primaries, label.transfer), (Primaries::Bt709, Transfer::Sdr));
    assert_eq!(PixelFormat::Rgba16.decoded_colour(colour), colour);
}

#[test]
fn a_depth_has_8_to_16_bits() {
    for bits in [0, 7, 17, 255] {
        assert_eq!(BitDepth::new(bits).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
}
