//! Each ordinary porting bug is named on three real streams, and other faults are not named.

use bitmirror::oracle::{self, Cause, Explanation, History, Part, StageId};
use bitmirror::pyrowave::{Frame, PixelFormat};
use bitmirror::{Arithmetic, Execution, Precision};

use crate::port::{Port, Rows, SOUND, samples};
use crate::{dice, for_each_frame, small};

/// All three overshoot black or white.
const STREAMS: [&str; 3] = ["checker-160x96-444", "noise-128x128-444", "text-322x202-420"];
const RAMP: &str = "ramp-256x144-420-16bit";

fn explain(frame: &Frame<'_>, picture: &[u8]) -> Explanation {
    oracle::explain(frame, PixelFormat::Yuv8, picture, Execution::default()).unwrap()
}

/// `make` gets the number of the stream too, so that each can have another form of the bug.
#[track_caller]
fn assert_named(kind: &str, make: impl Fn(usize, &Frame<'_>) -> Vec<u8>) {
    for (number, name) in STREAMS.into_iter().enumerate() {
        for_each_frame(&small(name), |frame| {
            let found = explain(frame, &make(number, frame));
            assert_eq!(found.cause.as_ref().map(Cause::kind), Some(kind), "{name}: {found}");
        });
    }
}

/// A sound picture, each of whose samples is what `sample` makes of its plane, x and y.
fn redrawn(frame: &Frame<'_>, sample: impl Fn(&Rows, usize, usize) -> f32) -> Vec<u8> {
    SOUND.yuv8(&SOUND.planes(frame).map(|rows| {
        let row = |y| (0..rows[0].len()).map(|x| sample(&rows, x, y)).collect();
        (0..rows.len()).map(row).collect()
    }))
}

/// The picture of a sound transform, after `change` has been at each band.
fn with_bands(
    frame: &Frame<'_>,
    change: impl Fn(StageId, &dyn Fn(Part) -> Rows) -> Rows,
) -> Vec<u8> {
    SOUND.yuv8(&SOUND.planes_from(frame, &change))
}

fn each_coefficient(mut band: Rows, change: impl Fn(usize, usize, f32) -> f32) -> Rows {
    for (y, row) in band.iter_mut().enumerate() {
        row.iter_mut().enumerate().for_each(|(x, value)| *value = change(x, y, *value));
    }
    band
}

#[test]
fn stride() {
    assert_named("stride", |number, frame| {
        redrawn(frame, |rows, x, y| {
            let width = rows[0].len();
            let (written, read) = [(width + 32, width), (width, width + 1), (384, width)][number];
            let at = y * read + x;
            *rows.get(at / written).and_then(|row| row.get(at % written)).unwrap_or(&0.0)
        })
    });
}

#[test]
fn flip() {
    assert_named("flip", |number, frame| {
        redrawn(frame, |rows, x, y| {
            let (other_x, other_y) = (rows[0].len() - 1 - x, rows.len() - 1 - y);
            [rows[other_y][x], rows[y][other_x], rows[other_y][other_x]][number]
        })
    });
}

#[test]
fn shift() {
    assert_named("shift", |number, frame| {
        let (right, down) = [(1, 0), (0, 4), (3, 2)][number];
        redrawn(frame, |rows, x, y| rows[y.saturating_sub(down)][x.saturating_sub(right)])
    });
}

#[test]
fn transfer() {
    assert_named("transfer", |number, frame| {
        redrawn(frame, |rows, x, y| match (number, rows[y][x].clamp(0.0, 1.0)) {
            (0, dark @ ..=0.04045) => dark / 12.92,
            (0, value) => ((value + 0.055) / 1.055).powf(2.4),
            (_, dark @ ..=0.003_130_8) => dark * 12.92,
            (_, value) => 1.055 * value.powf(1.0 / 2.4) - 0.055,
        })
    });
}

#[test]
fn unwritten() {
    assert_named("unwritten", |number, frame| {
        redrawn(frame, |rows, x, y| match number {
            0 if x >= 96 => 0.5,
            1 if (32..64).contains(&x) && (64..96).contains(&y) => 1.0,
            2 if x >= rows[0].len() / 32 * 32 || y >= rows.len() / 32 * 32 => 0.0,
            _ => rows[y][x],
        })
    });
}

#[test]
fn truncation() {
    assert_named("truncation", |_, frame| {
        samples(&SOUND.planes(frame)).map(|value| (value * 255.0) as u8).collect()
    });
}

#[test]
fn clamp() {
    assert_named("clamp", |_, frame| {
        let code = |value: f32| (value * 255.0).round_ties_even() as i32 as u8;
        samples(&SOUND.planes(frame)).map(code).collect()
    });
}

#[test]
fn missing_blocks() {
    assert_named("blocks", |number, frame| {
        with_bands(frame, |id, band| {
            each_coefficient(band(id.part), |x, y, value| {
                let is_lost = match number {
                    1 => (id.plane, id.level, id.part, x / 32, y / 32) == (0, 0, Part::Lh, 1, 1),
                    _ => (x / 32 + y / 32 + id.level + id.plane + id.part as usize) % 4 == 1,
                };
                if is_lost { 0.0 } else { value }
            })
        })
    });
}

#[test]
fn blocks_left_over_from_the_frame_before() {
    let (mut history, mut before) = (History::default(), Vec::<oracle::Stage>::new());
    let mut number = 0;
    for_each_frame(&small("coffee-pan-320x180-420-12f"), |frame| {
        if number == 2 {
            let picture = with_bands(frame, |id, band| {
                let old = before.iter().find(|stage| stage.id() == id).unwrap();
                each_coefficient(band(id.part), |x, y, value| match (id.plane, id.level, x / 32) {
                    (0, 1, 1) => old.samples()[y * old.width() + x],
                    _ => value,
                })
            });
            let execution = Execution::default();
            let found =
                oracle::explain_after(&history, frame, PixelFormat::Yuv8, &picture, execution);
            let Some(Cause::Blocks { missing, stale, .. }) = found.unwrap().cause else { panic!() };
            // Three bands, each two blocks high.
            assert_eq!((missing.len(), stale.len()), (0, 6));
        }
        history.push(frame);
        before = oracle::stages(frame, Execution::default()).unwrap();
        number += 1;
    });
}

#[test]
fn signs() {
    assert_named("dequantisation", |number, frame| {
        with_bands(frame, |id, band| {
            each_coefficient(band(id.part), |x, y, value| match number {
                0 => value.abs(),
                1 => -value,
                _ if id.level < 3 && dice(x, y) < 128 => -value,
                _ => value,
            })
        })
    });
}

#[test]
fn dead_zone_bias() {
    assert_named("dequantisation", |number, frame| {
        let (stream, bias) =
            (std::fs::read(small(STREAMS[number])).unwrap(), [0.0, 1.0, 0.3][number]);
        let (steps, stages) =
            (steps(&stream), oracle::stages(frame, Execution::default()).unwrap());
        with_bands(frame, |id, band| {
            let stage = stages.iter().find(|stage| stage.id() == id).unwrap();
            each_coefficient(band(id.part), |x, y, value| {
                let cell = (stage.block_index([x, y]).unwrap(), x % 32 / 8 + y % 32 / 8 * 4);
                let Some(step) = steps.get(&cell).filter(|_| value != 0.0) else { return 0.0 };
                ((value.abs() / step).floor() + bias) * step * value.signum()
            })
        })
    });
}

/// The step size of each coded cell of a one-frame `.wave` file, by block index and cell.
fn steps(stream: &[u8]) -> std::collections::HashMap<(usize, usize), f32> {
    let word = |bytes: &[u8]| u32::from_le_bytes(*bytes.first_chunk().unwrap()) as usize;
    let (mut steps, mut packets) = (std::collections::HashMap::new(), &stream[40..]);
    while !packets.is_empty() {
        let mut records = &packets.split_off(..4 + word(packets)).unwrap()[4..];
        while !records.is_empty() {
            let (first, second) = (word(records), word(&records[4..]));
            let is_header = first >> 31 == 1;
            let record = records.split_off(..if is_header { 8 } else { 4 * (first >> 16 & 0xfff) });
            let cells: Vec<_> =
                (0..16).filter(|cell| !is_header && first >> cell & 1 == 1).collect();
            let quantiser = (8 + (second & 7)) as f32 * 2f32.powi(1 - (second >> 3 & 31) as i32);
            for (cell, scale) in cells.iter().zip(&record.unwrap()[8 + 2 * cells.len()..]) {
                steps
                    .insert((second >> 8, *cell), quantiser * (f32::from(scale >> 4) / 8.0 + 0.25));
            }
        }
    }
    steps
}

#[test]
fn band_order() {
    assert_named("band-order", |number, frame| {
        with_bands(frame, |id, band| match id.part {
            _ if number == 2 && id.level != 1 => band(id.part),
            Part::Hl => band(Part::Lh),
            Part::Lh => band(Part::Hl),
            part => band(part),
        })
    });
}

#[test]
fn exchanged_scales() {
    assert_named("gain", |number, frame| {
        let arithmetic = [Arithmetic::SPEC, Arithmetic::NVIDIA][number % 2];
        let port = Port { arithmetic, k: 1.0 / SOUND.k, ..SOUND };
        port.yuv8(&port.planes(frame))
    });
}

#[test]
fn each_precision_is_told_from_a_fault() {
    use bitmirror::pyrowave::{Decoder, Options, Picture};
    for_each_frame(&small("rocket-200x130-444-16bit"), |frame| {
        // The Metal port's textures show only where stores truncate.
        let presets = [Arithmetic::NVIDIA, Arithmetic::SPEC, Arithmetic::APPLE, Arithmetic::SPEC];
        for (preset, &precision) in presets.into_iter().zip(&Precision::ALL[1..]) {
            let shape = frame.header().shape;
            let execution = Execution::default().with_arithmetic(preset.with_precision(precision));
            let mut picture = vec![0; PixelFormat::Yuv8.packed_len(shape)];
            let mut decoder = Decoder::new(Options::default().with_execution(execution)).unwrap();
            let target = Picture::packed(PixelFormat::Yuv8, shape, &mut picture).unwrap();
            decoder.decode_frame(frame, target).unwrap();
            let found = explain(frame, &picture);
            assert_eq!(found.cause, Some(Cause::Arithmetic), "{found}");
            assert_eq!(found.remainder.unwrap().differing, 0, "{found}");
        }
    });
}

#[test]
fn faults_outside_the_table_get_their_evidence_and_no_cause() {
    type Change = fn(&Rows, usize, usize) -> f32;
    let changes: [(Change, &str); 8] = [
        (|rows, x, y| rows[y][x] + 3.0 / 255.0, "The error is a constant: +3.0 in Y"),
        (|rows, x, y| rows[y][x].max(0.0).powf(1.3), "tone curve"),
        (|rows, x, y| (rows[y][x] + rows[y][x.saturating_sub(1)]) / 2.0, "all over Y"),
        (|rows, x, y| rows[y ^ 1][x], "all over Y"),
        (|rows, x, y| if y == 50 { 0.0 } else { rows[y][x] }, "y 50 to 50"),
        (|rows, x, y| if y == 0 { dice(x, y) as f32 / 255.0 } else { rows[y][x] }, "y 0 to 0"),
        (|rows, x, y| rows[y][x.min(156)], "to 159"),
        (|rows, x, y| rows[y][x] * if y % 16 == 0 { 0.5 } else { 1.0 }, "y is 0 modulo 16"),
    ];
    for_each_frame(&small(STREAMS[0]), |frame| {
        for (change, words) in changes {
            let found = explain(frame, &redrawn(frame, change));
            assert!(found.cause.is_none() && found.summary.contains(words), "{words}: {found}");
        }
    });
}

#[test]
fn an_offset_on_a_ramp_is_no_shift() {
    for_each_frame(&small(RAMP), |frame| {
        let sound = SOUND.yuv8(&SOUND.planes(frame));
        for offset in [-1, 2] {
            let picture: Vec<_> =
                sound.iter().map(|code| code.saturating_add_signed(offset)).collect();
            let found = explain(frame, &picture);
            assert!(found.cause.is_none() && found.summary.contains("is a constant"), "{found}");
        }
        let found = explain(frame, &redrawn(frame, |rows, x, y| rows[y.saturating_sub(1)][x]));
        assert_eq!(found.cause, Some(Cause::Shift), "{found}");
    });
}

#[test]
fn flipped_tiles_of_a_ramp_are_no_seam_fault() {
    for_each_frame(&small(RAMP), |frame| {
        for last in [15, 31, 63] {
            let found = explain(frame, &redrawn(frame, |rows, x, y| rows[y][x ^ last]));
            assert_eq!(found.cause, None, "{found}");
        }
    });
}
