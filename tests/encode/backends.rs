//! A frame's bytes depend on neither the backend, the threads nor the layout of its samples.

use bitmirror::pyrowave::{
    Chroma, Colour, Effort, Matrix, Options, PixelFormat, Shape, Siting, SourcePicture,
};
use bitmirror::{Backend, Execution, Threading};
use proptest::prelude::*;

use crate::common::seeded;
use crate::pictures::{Case, FORMATS, Pattern, cases, draw, encode, encoder, one_thread};

fn assert_backends_agree(case: Case, siting: Siting, matrix: Matrix) {
    let pixels = draw(case.pattern, case.format, case.shape);
    let mut colour = Colour::default();
    (colour.siting, colour.matrix) = (siting, matrix);
    let picture = SourcePicture::packed(case.format, case.shape, &pixels).unwrap();
    let on = |backend| {
        let execution =
            Execution::default().with_backend(backend).with_threading(Threading::Single);
        let mut encoder = encoder(Options::default().with_execution(execution), case.effort);
        encoder.encode(picture.with_colour(colour), case.budget).unwrap().data().to_vec()
    };
    let expected = on(Backend::Reference);
    for backend in Backend::available().filter(|&backend| backend != Backend::Reference) {
        assert!(on(backend) == expected, "{backend} differs on {case:?}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_backend_gives_the_bytes_of_the_reference(case in cases(), is_left: bool, is_601: bool) {
        let siting = if is_left { Siting::Left } else { Siting::Centre };
        assert_backends_agree(case, siting, if is_601 { Matrix::Bt601 } else { Matrix::Bt709 });
    }
}

#[test]
fn backends_agree_in_every_format() {
    for (index, format) in FORMATS.into_iter().enumerate() {
        let shape = Shape::new(70, 38, Chroma::Yuv420).unwrap();
        let case =
            Case { pattern: Pattern::Noise, format, shape, effort: Effort::Fast, budget: 1 << 20 };
        for matrix in [Matrix::Bt709, Matrix::Bt601] {
            assert_backends_agree(case, [Siting::Left, Siting::Centre][index % 2], matrix);
        }
    }
}

#[test]
fn backends_agree_where_coarser_levels_span_tiles() {
    let (pattern, format) = (Pattern::Mixed, PixelFormat::Bgra);
    let shape = Shape::new(2100, 66, Chroma::Yuv420).unwrap();
    let case = Case { pattern, format, shape, effort: Effort::Fast, budget: 60_000 };
    assert_backends_agree(case, Siting::Left, Matrix::Bt709);
}

#[test]
fn backends_agree_on_long_rows_of_bt601() {
    for (chroma, siting) in [(Chroma::Yuv420, Siting::Centre), (Chroma::Yuv444, Siting::Left)] {
        let (pattern, format) = (Pattern::Noise, PixelFormat::Yuv8);
        let shape = Shape::new(1100, 6, chroma).unwrap();
        let case = Case { pattern, format, shape, effort: Effort::Fast, budget: 1 << 20 };
        assert_backends_agree(case, siting, Matrix::Bt601);
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "WebAssembly has no threads")]
fn threads_change_no_byte() {
    let shape = Shape::new(400, 260, Chroma::Yuv420).unwrap();
    let frames = [(Pattern::Mixed, 30_000), (Pattern::Noise, 9000), (Pattern::Checker(3), 700)];
    let frames = frames.map(|(pattern, budget)| (draw(pattern, PixelFormat::Yuv8, shape), budget));
    for threads in [2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut encoder = encoder(Options::default(), Effort::Fast);
        for (pixels, budget) in &frames {
            let picture = SourcePicture::packed(PixelFormat::Yuv8, shape, pixels).unwrap();
            encoder.set_counter(1);
            let bytes = pool.install(|| encoder.encode(picture, *budget).unwrap().data().to_vec());
            assert!(bytes == encode(picture, *budget), "{threads} threads, {budget} bytes");
        }
    }
}

#[test]
fn one_encoder_follows_changes_of_size_and_depth() {
    let mut encoder = encoder(one_thread(), Effort::Fast);
    for (format, width) in
        [(PixelFormat::Yuv8, 90), (PixelFormat::Yuv10, 90), (PixelFormat::Yuv8, 200)]
    {
        let shape = Shape::new(width, 50, Chroma::Yuv444).unwrap();
        let pixels = draw(Pattern::Mixed, format, shape);
        let picture = SourcePicture::packed(format, shape, &pixels).unwrap();
        encoder.set_counter(1);
        assert!(encoder.encode(picture, 1 << 20).unwrap().data() == encode(picture, 1 << 20));
    }
}

#[test]
fn layouts_of_the_same_samples_give_the_same_bytes() {
    use PixelFormat::{Bgra, Nv12, P010, Rgba, Yuv8, Yuv10};
    let shape = Shape::new(150, 74, Chroma::Yuv420).unwrap();
    for (plain, other) in [(Yuv8, Nv12), (Yuv10, P010), (Rgba, Bgra)] {
        let pixels = draw(Pattern::Mixed, plain, shape);
        let expected = encode(SourcePicture::packed(plain, shape, &pixels).unwrap(), 5000);

        let packed = draw(Pattern::Mixed, other, shape);
        let mut rest = &packed[..];
        let pad = |(row, rows): (usize, usize)| {
            let rows = rest.split_off(..row * rows).unwrap().chunks(row);
            (rows.flat_map(|row| [&[0xff; 7], row].concat()).collect::<Vec<u8>>(), row + 7)
        };
        let planes: Vec<_> = other.plane_sizes(shape).map(pad).collect();
        let planes = planes.iter().map(|(bytes, stride)| (&bytes[7..], *stride));
        assert!(encode(SourcePicture::strided(other, shape, planes).unwrap(), 5000) == expected);
    }
}
