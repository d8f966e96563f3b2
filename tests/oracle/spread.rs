//! A tolerance lets rounding pass, and no fault of the same size.

use bitmirror::oracle::{self, Difference, Spread};
use bitmirror::pyrowave::{Decoder, Frame, Options, Picture, PixelFormat};
use bitmirror::{Arithmetic, Backend, Execution, Precision};

use crate::port::{Port, SOUND};
use crate::{dice, for_each_frame, small};

const ROCKET: &str = "rocket-200x130-444-16bit";

fn compare(frame: &Frame<'_>, picture: &[u8]) -> Difference {
    oracle::compare(frame, PixelFormat::Yuv8, picture, Execution::default()).unwrap().total()
}

#[test]
fn errors_of_one_code_pass_only_if_they_are_scattered() {
    type Error = fn(usize, usize) -> i8;
    let errors: [(Error, Spread); 6] = [
        (|x, y| (dice(x, y) % 3) as i8 - 1, Spread::Scattered),
        (|x, y| (dice(x, y) < 3).into(), Spread::Scattered),
        (|x, y| (x >= 198 && dice(x, y) < 60).into(), Spread::Border),
        (|x, y| (x % 32 == 31 && dice(x, y) < 128).into(), Spread::Tiles),
        (|x, y| ((80..100).contains(&x) && (50..70).contains(&y)).into(), Spread::Patches),
        (|_, _| 1, Spread::Patches),
    ];
    for_each_frame(&small(ROCKET), |frame| {
        let sound = SOUND.yuv8(&SOUND.planes(frame));
        for (error, spread) in errors {
            let mut picture = sound.clone();
            for (at, code) in picture[..200 * 130].iter_mut().enumerate() {
                *code = code.saturating_add_signed(error(at % 200, at / 200));
            }
            let difference = compare(frame, &picture);
            assert_eq!((difference.largest, difference.spread), (1.0, Some(spread)));
            assert_eq!(difference.is_within(1), spread == Spread::Scattered);
        }
    });
}

#[test]
fn a_faint_fault_fails_a_tolerance_that_covers_it() {
    let typo = Port { factors: [0.443_506_87, 0.882_191, -0.052_980_117, -1.586_134_3], ..SOUND };
    for_each_frame(&small(ROCKET), |frame| {
        let difference = compare(frame, &typo.yuv8(&typo.planes(frame)));
        assert!(difference.largest <= 2.0 && !difference.is_within(2), "{difference}");
    });
}

#[test]
fn every_arithmetic_is_scattered_even_on_flat_and_regular_pictures() {
    let presets = [Arithmetic::NVIDIA, Arithmetic::APPLE].into_iter();
    let floats =
        presets.flat_map(|preset| Precision::ALL.iter().map(move |&p| preset.with_precision(p)));
    for arithmetic in floats.chain([Arithmetic::FIXED]) {
        for name in ["flat-192x128-420", "checker-160x96-444", "ramp-256x144-420-16bit"] {
            for_each_frame(&small(name), |frame| {
                let (shape, execution) = (frame.header().shape, Execution::default());
                let options =
                    Options::default().with_execution(execution.with_arithmetic(arithmetic));
                let mut picture = vec![0; PixelFormat::Yuv8.packed_len(shape)];
                let target = Picture::packed(PixelFormat::Yuv8, shape, &mut picture).unwrap();
                Decoder::new(options).unwrap().decode_frame(frame, target).unwrap();
                let difference = compare(frame, &picture);
                assert!(difference.is_within(2), "{name}, {arithmetic:?}: {difference}");
                // A fast backend lacks most arithmetics, but must excuse their rounding all the same.
                let portable = execution.with_backend(Backend::Portable);
                let on_portable = oracle::compare(frame, PixelFormat::Yuv8, &picture, portable);
                assert_eq!(on_portable.unwrap().total(), difference, "{name}, {arithmetic:?}");
            });
        }
    }
}

#[test]
fn a_border_that_moves_each_sample_less_than_rounding_can_is_structured() {
    for_each_frame(&small(ROCKET), |frame| {
        let mut planes = SOUND.planes(frame);
        planes[0][110..].iter_mut().flatten().for_each(|value| *value += 0.1 / 255.0);
        assert_eq!(compare(frame, &SOUND.yuv8(&planes)).spread, Some(Spread::Border));
    });
}
