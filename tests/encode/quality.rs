//! What comes back from the decoder.

use bitmirror::pyrowave::{
    Chroma, Colour, Effort, FrameHeader, Matrix, PixelFormat, Primaries, Range, Shape, Siting,
    SourcePicture, Transfer,
};

use crate::pictures::{FORMATS, Pattern, decode, draw, encode, encoder, errors, one_thread, psnr};

const AMPLE: usize = 1 << 24;

fn largest_error(format: PixelFormat, a: &[u8], b: &[u8]) -> f64 {
    errors(format, a, b).into_iter().fold(0.0, f64::max)
}

#[test]
fn extreme_pictures_survive_at_every_depth() {
    let flat = [0.0, 0.3, 1.0].map(Pattern::Flat);
    let patterns = [Pattern::Noise, Pattern::Checker(1), Pattern::Checker(2), Pattern::Checker(16)];
    for format in FORMATS {
        let is_paired = matches!(format, PixelFormat::Nv12 | PixelFormat::P010);
        let shape =
            Shape::new(98, 66, if is_paired { Chroma::Yuv420 } else { Chroma::Yuv444 }).unwrap();
        let limit = match format {
            PixelFormat::Yuv8 | PixelFormat::Nv12 | PixelFormat::Rgba | PixelFormat::Bgra => {
                1.01 / 255.0
            }
            PixelFormat::Rgba16 => 5.0 / 1023.0,
            _ => 3.01 / 1023.0,
        };
        for pattern in flat.into_iter().chain(patterns) {
            let pixels = draw(pattern, format, shape);
            let frame = encode(SourcePicture::packed(format, shape, &pixels).unwrap(), AMPLE);
            let error = largest_error(format, &pixels, &decode(&frame, format));
            assert!(error <= limit, "{pattern:?} as {format} is off by {error}");
        }
    }
}

/// The reference checks its sums for overflow, and the signs of a filter make the largest.
#[test]
fn no_sum_overflows_on_the_worst_patterns() {
    let shape = Shape::new(128, 128, Chroma::Yuv444).unwrap();
    let is_white =
        |x: usize, period: usize| ((x * 0x9e37) >> 5 ^ (x / period * 0x61c9) >> 7) & 1 == 1;
    for period in [1, 2, 4, 8] {
        let pixel = |i: usize| {
            u8::from(is_white(i % 128 / period, 3) == is_white(i / 128 / period, 5)) * 255
        };
        let pixels: Vec<u8> = (0..3 * 128 * 128).map(pixel).collect();
        let frame =
            encode(SourcePicture::packed(PixelFormat::Yuv8, shape, &pixels).unwrap(), AMPLE);
        let error = largest_error(PixelFormat::Yuv8, &pixels, &decode(&frame, PixelFormat::Yuv8));
        assert!(error <= 1.01 / 255.0, "{error} with a period of {period}");
    }
}

#[test]
fn a_flat_picture_takes_only_its_coarsest_band() {
    let shape = Shape::new(320, 180, Chroma::Yuv420).unwrap();
    for level in [0.0, 0.123, 0.77, 1.0] {
        let pixels = draw(Pattern::Flat(level), PixelFormat::Yuv16, shape);
        let frame =
            encode(SourcePicture::packed(PixelFormat::Yuv16, shape, &pixels).unwrap(), AMPLE);
        assert_eq!(FrameHeader::peek(&frame).unwrap().unwrap().blocks, 3);
    }
}

#[test]
fn ten_bits_gain_from_their_depth() {
    let shape = Shape::new(256, 144, Chroma::Yuv420).unwrap();
    let truth = draw(Pattern::Smooth, PixelFormat::Yuv16, shape);
    let [shallow, deep] = [PixelFormat::Yuv8, PixelFormat::Yuv10].map(|format| {
        let pixels = draw(Pattern::Smooth, format, shape);
        let picture = SourcePicture::packed(format, shape, &pixels).unwrap();
        let frame = encode(picture, shape.default_frame_bytes());
        psnr(PixelFormat::Yuv16, &truth, &decode(&frame, PixelFormat::Yuv16))
    });
    assert!(deep > shallow + 4.0 && deep > 68.0, "{deep} dB from 10 bits, {shallow} from 8");
}

#[test]
fn more_bytes_and_more_effort_give_a_better_picture() {
    let (format, shape) = (PixelFormat::Yuv8, Shape::new(240, 160, Chroma::Yuv420).unwrap());
    let pixels = draw(Pattern::Mixed, format, shape);
    let picture = SourcePicture::packed(format, shape, &pixels).unwrap();
    let [fast, best] = [Effort::Fast, Effort::Best].map(|effort| {
        [8000, 16_000, 32_000].map(|budget| {
            let mut encoder = encoder(one_thread(), effort);
            psnr(format, &pixels, &decode(encoder.encode(picture, budget).unwrap().data(), format))
        })
    });
    assert!(fast.is_sorted() && best.is_sorted(), "{fast:?}, {best:?}");
    // The encoder weighs errors by how well they are seen, so one plain PSNR can go either way.
    let mean_gain = (best.iter().sum::<f64>() - fast.iter().sum::<f64>()) / 3.0;
    assert!(mean_gain > 0.2, "{fast:?}, {best:?}");
}

#[test]
fn rgb_gets_the_codes_of_the_standards() {
    let shape = Shape::new(16, 16, Chroma::Yuv420).unwrap();
    let table = [
        (Matrix::Bt709, Range::Limited, [255, 0, 0], [63, 102, 240]),
        (Matrix::Bt709, Range::Limited, [0, 255, 0], [173, 42, 26]),
        (Matrix::Bt709, Range::Limited, [255, 255, 255], [235, 128, 128]),
        (Matrix::Bt709, Range::Full, [0, 0, 255], [18, 255, 116]),
        (Matrix::Bt2020, Range::Limited, [255, 0, 0], [74, 97, 240]),
    ];
    for (matrix, range, [red, green, blue], expected) in table {
        let mut colour = Colour::default();
        (colour.matrix, colour.range) = (matrix, range);
        let pixels = [blue, green, red, 0].repeat(256);
        let picture = SourcePicture::packed(PixelFormat::Bgra, shape, &pixels).unwrap();
        let planes = decode(&encode(picture.with_colour(colour), AMPLE), PixelFormat::Yuv8);
        assert_eq!([planes[0], planes[256], planes[320]], expected, "{colour:?}");
    }
}

/// The codes are those of the 100 % colour bars in the two standards.
#[test]
fn bt601_becomes_bt709() {
    let bars: [([u16; 3], [u16; 3]); 6] = [
        ([940, 512, 512], [940, 512, 512]),
        ([840, 64, 585], [877, 64, 553]),
        ([678, 663, 64], [754, 615, 64]),
        ([578, 215, 137], [691, 167, 105]),
        ([326, 361, 960], [250, 409, 960]),
        ([164, 960, 439], [127, 960, 471]),
    ];
    let mut colour = Colour::default();
    (colour.matrix, colour.range) = (Matrix::Bt601, Range::Limited);
    for (chroma, samples) in [(Chroma::Yuv420, [256, 64, 64]), (Chroma::Yuv444, [256; 3])] {
        let (format, shape) = (PixelFormat::Yuv10, Shape::new(16, 16, chroma).unwrap());
        let flat = |codes: [u16; 3]| -> Vec<u8> {
            (0..3).flat_map(|plane| codes[plane].to_le_bytes().repeat(samples[plane])).collect()
        };
        for (old, new) in bars {
            let pixels = flat(old);
            let picture = SourcePicture::packed(format, shape, &pixels).unwrap();
            let mut encoder = encoder(one_thread(), Effort::Fast);
            let frame = encoder.encode(picture.with_colour(colour), AMPLE).unwrap();
            assert_eq!(frame.header().colour.matrix, Matrix::Bt709);
            let error = largest_error(format, &flat(new), &decode(frame.data(), format));
            assert!(error <= 1.01 / 1023.0, "{old:?} is off by {error}");
        }
    }
}

#[test]
fn rgb_is_coded_as_bt709_where_bt601_is_asked_for() {
    let (format, shape) = (PixelFormat::Rgba, Shape::new(32, 32, Chroma::Yuv420).unwrap());
    let pixels = draw(Pattern::Smooth, format, shape);
    let picture = SourcePicture::packed(format, shape, &pixels).unwrap();
    let mut colour = Colour::default();
    colour.matrix = Matrix::Bt601;
    assert_eq!(encode(picture.with_colour(colour), 2000), encode(picture, 2000));
}

/// A bias of a tenth of a code in the transform would change a tenth of these samples.
#[test]
fn a_ten_bit_ramp_comes_back_without_a_bias() {
    let (format, shape) = (PixelFormat::Yuv10, Shape::new(512, 128, Chroma::Yuv444).unwrap());
    let code = |i: usize| (200 + 200 * (i / (512 * 128)) + i % 512 * 2 / 7) as u16;
    let pixels: Vec<u8> = (0..3 * 512 * 128).flat_map(|i| code(i).to_le_bytes()).collect();
    let frame = encode(SourcePicture::packed(format, shape, &pixels).unwrap(), AMPLE);
    let decoded = decode(&frame, PixelFormat::YuvF32);
    for (plane, samples) in decoded.as_chunks().0.chunks(512 * 128).enumerate() {
        let error = |(i, &bytes)| {
            f64::from(f32::from_le_bytes(bytes)) * 1023.0 - f64::from(code(plane * 512 * 128 + i))
        };
        let bias = samples.iter().enumerate().map(error).sum::<f64>() / (512.0 * 128.0);
        assert!(bias.abs() < 0.05, "plane {plane} is off by {bias} codes");
    }
}

#[test]
fn the_colour_bits_tell_a_decoder_how_to_get_the_rgb_back() {
    let shape = Shape::new(96, 64, Chroma::Yuv420).unwrap();
    for bit in 0..5 {
        // PQ would come back tone-mapped in 8 bits.
        let format = if bit == 1 { PixelFormat::Rgba16 } else { PixelFormat::Rgba };
        let pixels = draw(Pattern::Smooth, format, shape);
        let mut colour = Colour::default();
        match bit {
            0 => colour.primaries = Primaries::Bt2020,
            1 => colour.transfer = Transfer::Pq,
            2 => colour.matrix = Matrix::Bt2020,
            3 => colour.range = Range::Limited,
            _ => colour.siting = Siting::Left,
        }
        let picture = SourcePicture::packed(format, shape, &pixels).unwrap().with_colour(colour);
        let frame = encode(picture, AMPLE);
        assert_eq!(frame[7] >> 3, 1 << bit);
        let quality = psnr(format, &pixels, &decode(&frame, format));
        assert!(quality > 54.0, "{quality} dB with {colour:?}");
    }
}
