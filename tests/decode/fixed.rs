//! The `fixed` arithmetic and downscaling, against the exact decode of real streams.

use std::fs::File;
use std::path::{Path, PathBuf};

use bitmirror::pyrowave::{
    Chroma, Colour, Decoder, Downscale, Encoder, Frame, Options, Picture, PixelFormat, Reader,
    Shape, Siting, SourcePicture,
};
use bitmirror::{Arithmetic, ErrorKind, Execution, mct};

use crate::common;

fn decode(frame: &Frame, format: PixelFormat, arithmetic: Arithmetic, divisor: usize) -> Vec<u8> {
    let downscale = Downscale::new(divisor).unwrap();
    let execution = Execution::default().with_arithmetic(arithmetic);
    let options = Options::default().with_execution(execution).with_downscale(downscale);
    let shape = frame.header().shape.downscaled(downscale);
    let mut pixels = vec![0; format.packed_len(shape)];
    let picture = Picture::packed(format, shape, &mut pixels).unwrap();
    Decoder::new(options).unwrap().decode_frame(frame, picture).unwrap();
    pixels
}

fn first_frame(path: &Path, check: impl FnOnce(&Frame)) {
    let mut reader = Reader::new(File::open(path).unwrap(), Options::default()).unwrap();
    check(&reader.next_frame().unwrap().unwrap());
}

fn streams(folder: PathBuf) -> Vec<PathBuf> {
    let paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths
}

fn check_distance(path: &Path) {
    first_frame(path, |frame| {
        use PixelFormat::{Bgra, Yuv8, Yuv10};
        for (format, size, limit) in [(Yuv8, 1, 1), (Yuv10, 2, 4), (Bgra, 1, 3)] {
            let [spec, fixed] =
                [Arithmetic::SPEC, Arithmetic::FIXED].map(|a| decode(frame, format, a, 1));
            let code =
                |bytes: &[u8]| bytes.iter().rev().fold(0, |code, &b| code << 8 | u32::from(b));
            let pairs = spec.chunks(size).zip(fixed.chunks(size));
            let worst = pairs.map(|(a, b)| code(a).abs_diff(code(b))).max().unwrap();
            assert!(worst <= limit, "{} as {format} is off by {worst}", path.display());
        }
    });
}

#[test]
fn fixed_stays_near_spec() {
    streams(common::data("pyrowave/small")).iter().for_each(|path| check_distance(path));
}

#[test]
fn fixed_stays_near_spec_on_large_streams() {
    let Some(folder) = common::conformance() else { return };
    streams(folder.join("pyrowave/large")).iter().for_each(|path| check_distance(path));
}

/// One level of the CDF 9/7 analysis low-pass filter, by convolution with its published taps.
fn low_band(line: &[f64]) -> Vec<f64> {
    const TAPS: [f64; 5] =
        [0.602949018236, 0.266864118443, -0.078223266529, -0.016864118443, 0.026748757411];
    let last = line.len() as isize - 1;
    let at = |i: isize| line[(last - (last - i.abs()).abs()) as usize];
    let filtered = |i: isize| (-4..=4isize).map(|k| TAPS[k.unsigned_abs()] * at(i + k)).sum();
    (0..=last).step_by(2).map(filtered).collect()
}

fn planes(bytes: &[u8], shape: Shape) -> Vec<Vec<Vec<f64>>> {
    let mut samples = bytes.as_chunks().0.iter().map(|&bytes| f64::from(f32::from_le_bytes(bytes)));
    let sizes = PixelFormat::Yuv8.plane_sizes(shape);
    sizes.map(|(w, h)| (0..h).map(|_| samples.by_ref().take(w).collect()).collect()).collect()
}

#[test]
fn downscaled_luma_is_the_low_band_of_the_whole_picture() {
    let transposed = |rows: Vec<Vec<f64>>| -> Vec<Vec<f64>> {
        (0..rows[0].len()).map(|x| rows.iter().map(|row| row[x]).collect()).collect()
    };
    let halve = |rows: Vec<Vec<f64>>| transposed(rows.iter().map(|row| low_band(row)).collect());
    first_frame(&common::data("pyrowave/small/astronaut-512x512-420.wave"), |frame| {
        let picture = |arithmetic, divisor| {
            let shape = frame.header().shape.downscaled(Downscale::new(divisor).unwrap());
            planes(&decode(frame, PixelFormat::YuvF32, arithmetic, divisor), shape)
        };
        let mut expected = picture(Arithmetic::SPEC, 1).remove(0);
        for divisor in [2, 4, 8] {
            expected = halve(halve(expected));
            for arithmetic in [Arithmetic::SPEC, Arithmetic::FIXED] {
                let got = picture(arithmetic, divisor).remove(0);
                assert_eq!(got.len(), expected.len());
                // Analysis undoes synthesis but for its roundings, which are under a code.
                let mut pairs = got.iter().flatten().zip(expected.iter().flatten());
                assert!(pairs.all(|(a, b)| (a - b).abs() < 1.0 / 255.0), "1/{divisor}");
            }
        }
    });
}

/// All three planes hold one linear ramp, so chroma must equal the luma at the place that its siting
/// names, at every size.
#[test]
fn downscaled_chroma_lies_where_its_siting_says() {
    let shape = Shape::new(256, 256, Chroma::Yuv420).unwrap();
    for (siting, first_column) in [(Siting::Centre, 0.5), (Siting::Left, 0.0)] {
        let mut colour = Colour::default();
        colour.siting = siting;
        let ramp = |x: f64, y: f64| (((x + y) / 512.0 * 65535.0).round() as u16).to_le_bytes();
        let luma = (0..256 * 256).map(|i| ramp((i % 256).into(), (i / 256).into()));
        let chroma = (0..128 * 128)
            .map(|i| ramp(f64::from(i % 128 * 2) + first_column, f64::from(i / 128 * 2) + 0.5));
        let pixels: Vec<u8> = luma.chain(chroma.clone()).chain(chroma).flatten().collect();
        let source = SourcePicture::packed(PixelFormat::Yuv16, shape, &pixels).unwrap();
        let mut encoder = Encoder::new(Options::default()).unwrap();
        let bytes = encoder.encode(source.with_colour(colour), 1 << 20).unwrap().data().to_vec();
        let mut reader = Reader::new(&bytes[..], Options::default()).unwrap();
        let frame = reader.next_frame().unwrap().unwrap();
        for arithmetic in [Arithmetic::SPEC, Arithmetic::FIXED] {
            for divisor in [2, 4, 8] {
                let small = shape.downscaled(Downscale::new(divisor).unwrap());
                let planes =
                    planes(&decode(&frame, PixelFormat::YuvF32, arithmetic, divisor), small);
                let (at, pixel) = (small.width() / 4, divisor as f64 / 512.0);
                let expected = planes[0][2 * at][2 * at] + (first_column + 0.5) * pixel;
                let pixels_off = (planes[1][at][at] - expected) / pixel;
                assert!(pixels_off.abs() < 0.15, "{siting} at 1/{divisor}: {pixels_off}");
            }
        }
    }
}

#[test]
fn downscaled_sides_round_up() {
    first_frame(&common::data("pyrowave/small/text-322x202-420.wave"), |frame| {
        let len = decode(frame, PixelFormat::Yuv8, Arithmetic::FIXED, 8).len();
        assert_eq!(len, 41 * 26 + 2 * 21 * 13);
    });
}

#[test]
fn other_kernels_refuse_fixed() {
    let fixed = Execution::default().with_arithmetic(Arithmetic::FIXED);
    let error = mct::forward_rct([&mut [0.0], &mut [0.0], &mut [0.0]], fixed).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
}
