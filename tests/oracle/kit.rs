//! The conformance kit.

use std::collections::HashSet;
use std::sync::LazyLock;

use bitmirror::oracle::{self, Vector};
use bitmirror::pyrowave::{Decoder, Frame, Options, Picture, PixelFormat, Reader};
use bitmirror::{Arithmetic, Execution};

use crate::port::{Port, SOUND};

static KIT: LazyLock<Vec<Vector>> = LazyLock::new(|| oracle::kit().unwrap());

fn decode(vector: &Vector, mut picture: impl FnMut(&Frame<'_>) -> Vec<u8>) -> Vec<u8> {
    let mut reader = Reader::new(&vector.inputs[0].bytes[..], Options::default()).unwrap();
    let mut pictures = Vec::new();
    while let Some(frame) = reader.next_frame().unwrap() {
        pictures.extend(picture(&frame));
    }
    pictures
}

fn passes(port: Port, vector: &Vector) -> bool {
    decode(vector, |frame| port.yuv8(&port.planes(frame))) == vector.outputs[0].bytes
}

#[test]
fn each_stream_decodes_to_its_expected_output_in_another_port_and_in_the_fast_path() {
    for vector in KIT.iter().filter(|vector| vector.kernel == "pyrowave") {
        assert!(passes(SOUND, vector), "{}", vector.name);
        let mut floats = &vector.outputs[1].bytes[..];
        decode(vector, |frame| {
            let format = PixelFormat::YuvF32;
            let expected = floats.split_off(..format.packed_len(frame.header().shape)).unwrap();
            let comparison = oracle::compare(frame, format, expected, Execution::default());
            assert!(comparison.unwrap().total().is_within(0), "{}", vector.name);
            Vec::new()
        });
    }
}

#[test]
fn a_case_catches_its_own_trap_and_not_its_neighbours() {
    let case = |name: &str| KIT.iter().find(|vector| vector.name == name).unwrap();
    let no_level_2 = Port { gain: |band| f32::from(band.level != 2), ..SOUND };
    assert!(!passes(no_level_2, case("only-level-2")) && passes(no_level_2, case("only-level-3")));
    let wrong_start = Port {
        beyond: |level| match level {
            0 => |len| [None, Some(len - 2)],
            _ => crate::port::MIRROR,
        },
        ..SOUND
    };
    assert!(!passes(wrong_start, case("border-left")) && !passes(wrong_start, case("border-top")));
    assert!(!passes(Port { tile: |_| 32, ..SOUND }, case("tile-seams")));
}

#[test]
fn names_are_unique_and_shapes_fit_their_bytes() {
    let mut paths = HashSet::new();
    for vector in KIT.iter() {
        assert!(!vector.inputs.is_empty() || vector.kernel == "present::attribute");
        for file in vector.inputs.iter().chain(&vector.outputs) {
            assert!(paths.insert((vector.kernel, &vector.name, &file.name)), "{}", vector.name);
            if !file.shape.is_empty() {
                let bits: usize = file.name.rsplit(['u', 'f']).next().unwrap().parse().unwrap();
                assert_eq!(file.shape.iter().product::<usize>() * bits / 8, file.bytes.len());
            }
        }
    }
}

#[test]
fn a_sparse_case_has_as_many_coefficients_as_its_name_says_and_shows_in_8_bits() {
    let mut counts = [0; 2];
    for vector in KIT.iter().filter(|vector| vector.kernel == "pyrowave") {
        let Some(kind) = ["single-", "pair-"].iter().position(|p| vector.name.starts_with(p))
        else {
            continue;
        };
        counts[kind] += 1;
        decode(vector, |frame| {
            let stages = oracle::stages(frame, Execution::default()).unwrap();
            let bands = stages.iter().filter(|stage| stage.id().part != oracle::Part::Output);
            let coded = bands.flat_map(|band| band.samples()).filter(|&&value| value != 0.0);
            assert_eq!(coded.count(), kind + 1, "{}", vector.name);
            Vec::new()
        });
        let farthest = vector.outputs[0].bytes.iter().map(|code| code.abs_diff(128)).max();
        assert!((8..127).contains(&farthest.unwrap()) && !vector.optional, "{}", vector.name);
    }
    assert!(counts[0] > 30 && counts[1] > 3);
}

#[test]
fn an_unknown_rounding_is_no_border_where_only_the_border_has_detail() {
    let vector = KIT.iter().find(|vector| vector.name == "odd-border-top").unwrap();
    let mut reader = Reader::new(&vector.inputs[0].bytes[..], Options::default()).unwrap();
    let (frame, execution) = (reader.next_frame().unwrap().unwrap(), Execution::default());
    let shape = frame.header().shape;
    for arithmetic in [Arithmetic::APPLE, Arithmetic::NVIDIA] {
        let options = Options::default().with_execution(execution.with_arithmetic(arithmetic));
        let mut picture = vec![0; PixelFormat::Yuv8.packed_len(shape)];
        let target = Picture::packed(PixelFormat::Yuv8, shape, &mut picture).unwrap();
        Decoder::new(options).unwrap().decode_frame(&frame, target).unwrap();
        // With this tie rounded the other way, the picture is that of no known arithmetic.
        let grey = picture.last_mut().unwrap();
        *grey = 255 - *grey;
        let comparison = oracle::compare(&frame, PixelFormat::Yuv8, &picture, execution).unwrap();
        assert!(comparison.total().is_within(1), "{arithmetic:?}: {}", comparison.total());
    }
}
