//! Each fault that `explain` knows is planted and found, and others get no diagnosis.

use bitmirror::oracle::{self, Cause, Explanation, Part};
use bitmirror::pyrowave::{Frame, PixelFormat};
use bitmirror::{Arithmetic, Execution};

use crate::port::{MIRROR, Port, Rows, SOUND, samples};
use crate::{for_each_frame, small};

const ROCKET: &str = "rocket-200x130-444-16bit";
const TEXT: &str = "text-322x202-420";
const NVIDIA: Port = Port { arithmetic: Arithmetic::NVIDIA, ..SOUND };

fn explain(name: &str, format: PixelFormat, make: impl Fn(&Frame<'_>) -> Vec<u8>) -> Explanation {
    let mut explanation = None;
    for_each_frame(&small(name), |frame| {
        explanation = Some(oracle::explain(frame, format, &make(frame), Execution::default()));
    });
    explanation.unwrap().unwrap()
}

fn explain_port(name: &str, port: Port) -> Explanation {
    explain(name, PixelFormat::Yuv8, |frame| port.yuv8(&port.planes(frame)))
}

/// `change` gets a sample's plane, x, y and value.
fn explain_changed(port: Port, change: impl Fn(usize, usize, usize, f32) -> f32) -> Explanation {
    explain(ROCKET, PixelFormat::Yuv8, |frame| {
        let mut planes: [Rows; 3] = port.planes(frame);
        for (plane, rows) in planes.iter_mut().enumerate() {
            for (y, row) in rows.iter_mut().enumerate() {
                row.iter_mut().enumerate().for_each(|(x, v)| *v = change(plane, x, y, *v));
            }
        }
        port.yuv8(&planes)
    })
}

/// From -1 to 1.
fn noise(plane: usize, x: usize, y: usize) -> f32 {
    (crate::common::scatter((plane << 40 | y << 20 | x) as u64) >> 56) as f32 / 127.5 - 1.0
}

#[track_caller]
fn assert_cause(explanation: &Explanation, cause: Option<Cause>) {
    assert_eq!(explanation.cause, cause, "{explanation}");
}

#[test]
fn a_sound_port_differs_only_by_its_arithmetic() {
    let same = explain_port(TEXT, SOUND);
    assert_eq!((same.cause, same.ranking[0].difference.differing), (None, 0));
    let other = explain_port(TEXT, NVIDIA);
    assert_cause(&other, Some(Cause::Arithmetic));
    assert_eq!(other.arithmetic, Some(Arithmetic::NVIDIA));
    assert_eq!((other.remainder.unwrap().differing, other.ranking.len()), (0, 8));
}

#[test]
fn a_grey_picture_is_missing_every_band_whichever_way_it_rounds() {
    for grey in [127, 128] {
        let found = explain(TEXT, PixelFormat::Yuv8, |frame| {
            vec![grey; PixelFormat::Yuv8.packed_len(frame.header().shape)]
        });
        assert!(matches!(found.cause, Some(Cause::Gain { factor: 0.0, .. })), "{found}");
    }
}

#[test]
fn wrong_mirrors_are_found() {
    let ports = [
        Port { beyond: |_| |_| [None, None], ..SOUND },
        Port { beyond: |_| |len| [Some(0), Some(len - 1)], ..NVIDIA },
        Port {
            beyond: |level| if level == 3 { |len| [Some(len - 1), Some(0)] } else { MIRROR },
            ..SOUND
        },
        Port {
            beyond: |level| if level == 1 { |len| [None, Some(len - 2)] } else { MIRROR },
            ..SOUND
        },
    ];
    for port in ports {
        assert_cause(&explain_port(TEXT, port), Some(Cause::Mirroring));
    }
    let rim = |plane, x, y, v| if x < 2 || y < 2 { v + noise(plane, x, y) / 30.0 } else { v };
    assert_cause(&explain_changed(NVIDIA, rim), Some(Cause::Mirroring));
}

#[test]
fn tile_seams_are_found() {
    let ports = [
        Port { tile: |_| 32, ..SOUND },
        Port { tile: |level| if level == 1 { 32 } else { usize::MAX }, ..NVIDIA },
        Port { tile: |_| 64, beyond: |_| |_| [None, None], ..SOUND },
    ];
    for port in ports {
        assert_cause(&explain_port(TEXT, port), Some(Cause::TileSeams));
    }
    let faint = |_, x, _, v| if x % 32 == 31 { v + 1.0 / 255.0 } else { v };
    assert_cause(&explain_changed(NVIDIA, faint), Some(Cause::TileSeams));
}

#[test]
fn a_missing_or_scaled_band_or_level_is_named_with_its_factor() {
    let found = |port| match explain_port(ROCKET, port).cause {
        Some(Cause::Gain { bands, factor, .. }) => {
            (bands.iter().map(|band| band.to_string()).collect::<Vec<_>>().join(" "), factor)
        }
        other => panic!("{other:?}"),
    };
    assert_eq!(
        found(Port { gain: |b| f32::from((b.level, b.part) != (0, Part::Hh)), ..SOUND }),
        ("y-level0-hh cb-level0-hh cr-level0-hh".into(), 0.0)
    );
    assert_eq!(
        found(Port { gain: |b| if (b.plane, b.level) == (0, 2) { 0.8 } else { 1.0 }, ..NVIDIA }),
        ("y-level2-hl y-level2-lh y-level2-hh".into(), 0.8)
    );
    assert_eq!(
        found(Port {
            gain: |b| if (b.plane, b.part) == (2, Part::Ll) { -2.0 } else { 1.0 },
            ..SOUND
        }),
        ("cr-level4-ll".into(), -2.0)
    );
}

#[test]
fn swapped_chroma_is_found_with_the_arithmetic_beneath_it() {
    let explanation = explain(TEXT, PixelFormat::Yuv8, |frame| {
        let [y, cb, cr] = NVIDIA.planes(frame);
        NVIDIA.yuv8(&[y, cr, cb])
    });
    assert_cause(&explanation, Some(Cause::SwappedChroma));
    assert_eq!(explanation.arithmetic, Some(Arithmetic::NVIDIA));
}

#[test]
fn a_converted_range_is_found() {
    let limit =
        |plane, _, _, v| if plane == 0 { 16.0 + 219.0 * v } else { 16.0 + 224.0 * v } / 255.0;
    assert_cause(&explain_changed(SOUND, limit), Some(Cause::Range));
    let expand = |plane, _, _, v| if plane == 0 { (255.0 * v - 16.0) / 219.0 } else { v };
    assert_cause(&explain_changed(NVIDIA, expand), Some(Cause::Range));
}

#[test]
fn a_confused_depth_is_found() {
    use PixelFormat::{Yuv10, Yuv16};
    for (format, bits, factor) in [(Yuv10, 10, 64), (Yuv10, 8, 4), (Yuv16, 10, 1), (Yuv16, 8, 257)]
    {
        let explanation = explain(ROCKET, format, |frame| {
            let planes = SOUND.planes(frame);
            samples(&planes).flat_map(|v| (SOUND.code(v, bits) * factor).to_le_bytes()).collect()
        });
        assert_cause(&explanation, Some(Cause::Depth));
    }
}

#[test]
fn floats_are_explained_too() {
    let port =
        Port { gain: |b| if (b.level, b.part) == (1, Part::Lh) { 1.03 } else { 1.0 }, ..SOUND };
    let explanation = explain(ROCKET, PixelFormat::YuvF32, |frame| {
        samples(&port.planes(frame)).flat_map(f32::to_le_bytes).collect()
    });
    assert!(matches!(explanation.cause, Some(Cause::Gain { factor: 1.03, .. })), "{explanation}");
}

#[test]
fn noise_and_unknown_faults_get_no_diagnosis() {
    type Change = fn(usize, usize, usize, f32) -> f32;
    let changes: [Change; 7] = [
        |plane, x, y, v| v + noise(plane, x, y) / 255.0,
        |plane, x, y, v| v + noise(plane, x, y) / 20.0,
        |plane, x, y, _| noise(plane, x, y).abs(),
        |plane, x, y, v| if x < 20 && y < 20 { noise(plane, x, y) } else { v },
        |_, x, y, v| if (x / 32 + y / 32 * 2) % 5 == 0 { 0.0 } else { v },
        |_, _, y, v| if y >= 120 { 0.0 } else { v },
        |_, _, _, v| v + 0.02,
    ];
    for change in changes {
        let explanation = explain_changed(SOUND, change);
        assert_cause(&explanation, None);
        assert_eq!(explanation.arithmetic, None);
    }
}

#[test]
fn the_error_by_band_points_at_two_faults_that_no_model_has() {
    let gain = |band: oracle::StageId| match (band.plane, band.level, band.part) {
        (0, 1, Part::Hl) => 0.0,
        (0, 3, Part::Lh) => 2.5,
        _ => 1.0,
    };
    let explanation = explain_port(ROCKET, Port { gain, ..SOUND });
    assert_cause(&explanation, None);
    let planted = explanation.bands.iter().filter(|error| gain(error.band) != 1.0);
    assert!(planted.map(|error| error.share).sum::<f64>() > 0.85, "{:?}", explanation.bands);
}

#[test]
fn a_black_picture_of_a_ramp_is_no_border_fault() {
    let black = |frame: &Frame<'_>| vec![0; PixelFormat::Yuv8.packed_len(frame.header().shape)];
    assert_cause(&explain("ramp-256x144-420-16bit", PixelFormat::Yuv8, black), None);
}
