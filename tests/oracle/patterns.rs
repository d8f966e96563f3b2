//! Faults planted in a frame's stages get a description that points to their step.

use bitmirror::oracle::{self, Diagnosis, Part, Pattern, Stage, StageId};
use bitmirror::pyrowave::{Frame, PixelFormat};
use bitmirror::{Execution, Plane};

use crate::port::{Port, Rows, SOUND};
use crate::{dice, for_each_frame, small};

const TEXT: &str = "text-322x202-420";

fn rows(stage: &Stage) -> Rows {
    stage.samples().chunks(stage.width()).map(<[f32]>::to_vec).collect()
}

fn with_rows(stage: &Stage, rows: &Rows) -> Stage {
    stage.with_samples(Plane::packed(&rows.concat(), rows[0].len(), rows.len()).unwrap()).unwrap()
}

/// Each sample becomes what `sample` makes of the rows, its x and its y.
fn redrawn(rows: &Rows, sample: impl Fn(&Rows, usize, usize) -> f32) -> Rows {
    let row = |y| (0..rows[0].len()).map(|x| sample(rows, x, y)).collect();
    (0..rows.len()).map(row).collect()
}

/// The stages of a port whose bands go through `band`, and whose levels are made by `level`.
fn stages(
    frame: &Frame<'_>,
    band: impl Fn(Rows) -> Rows,
    level: impl Fn([Rows; 4]) -> Rows,
) -> Vec<Stage> {
    let mut made: Vec<Stage> = Vec::new();
    for stage in oracle::stages(frame, Execution::default()).unwrap() {
        let StageId { plane, level: number, part, .. } = stage.id();
        let own = |level, part| {
            let is_it = |id: StageId| (id.plane, id.level, id.part) == (plane, level, part);
            made.iter().find(|stage| is_it(stage.id())).map(rows)
        };
        let samples = if part == Part::Output {
            let low = own(number + 1, Part::Output).or(own(number, Part::Ll)).unwrap();
            let [hl, lh, hh] =
                [Part::Hl, Part::Lh, Part::Hh].map(|part| own(number, part).unwrap());
            let shift = if stage.is_picture() { 0.5 } else { 0.0 };
            redrawn(&level([low, hl, lh, hh]), |rows, x, y| rows[y][x] + shift)
        } else {
            band(rows(&stage))
        };
        made.push(with_rows(&stage, &samples));
    }
    made
}

fn diagnose(band: impl Fn(Rows) -> Rows, level: impl Fn([Rows; 4]) -> Rows) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    for_each_frame(&small(TEXT), |frame| {
        let stages = stages(frame, &band, &level);
        diagnosis = oracle::diagnose(frame, &stages, 0, Execution::default()).unwrap();
    });
    diagnosis
}

fn sound(bands: [Rows; 4]) -> Rows {
    SOUND.level(bands, 0)
}

#[track_caller]
fn assert_described(pattern: &Pattern, (kind, step, words): (&str, &str, &str)) {
    let first = pattern.steps.first().map_or("", |step| step.name());
    assert_eq!((pattern.kind.name(), first), (kind, step), "{pattern}");
    assert!(pattern.to_string().contains(words), "{pattern}");
}

fn noise(x: usize, y: usize) -> f32 {
    dice(x, y) as f32 / 256.0
}

type Redraw = fn(&Rows, usize, usize) -> f32;

#[test]
fn a_sound_port_has_no_pattern() {
    let diagnosis = diagnose(|band| band, sound);
    assert_eq!((diagnosis.patterns.len(), diagnosis.levels.len()), (0, 13));
}

#[test]
fn wrong_bands_are_described_and_the_levels_after_them_are_cleared() {
    let faults: [(Redraw, _); 7] = [
        (|r, x, y| r[y][x].abs(), ("signs", "sign-bits", "No value is negative")),
        (
            |r, x, y| if y % 32 >= 8 && noise(x, y) < 0.5 { -r[y][x] } else { r[y][x] },
            ("signs", "sign-scan", "divided by 32 is 1 to 3"),
        ),
        (
            |r, x, y| r.get(y ^ 1).map_or(0.0, |row| row[x]),
            ("permutation", "band-store", "in the order 1 0 3 2 5 4 7 6"),
        ),
        (|r, x, y| r[y][x] / 2.0, ("ratio", "step-size", "0.5 times")),
        (|r, x, y| if y % 32 >= 16 { 0.0 } else { r[y][x] }, ("cells", "ballot", "8 to 15")),
        (|r, x, y| if x / 32 == 1 { 0.0 } else { r[y][x] }, ("blocks", "block-lookup", "column 1")),
        (|_, x, y| noise(x, y) / 16.0, ("unknown", "", "does not single out a step")),
    ];
    for (fault, expected) in faults {
        // A band with an odd height has a last row whose partner is not in the array.
        let is_whole = |band: &Rows| band.len().is_multiple_of(2) || expected.0 != "permutation";
        let mut diagnosis = Diagnosis::default();
        for_each_frame(&small(TEXT), |frame| {
            let mut stages = stages(frame, |band| redrawn(&band, fault), sound);
            stages.retain(|stage| stage.id().part == Part::Output || is_whole(&rows(stage)));
            diagnosis = oracle::diagnose(frame, &stages, 0, Execution::default()).unwrap();
        });
        let [(_, pattern)] = &diagnosis.patterns[..] else { panic!("{diagnosis:?}") };
        assert_described(pattern, expected);
    }
}

#[test]
fn wrong_levels_are_described() {
    type Level = fn([Rows; 4]) -> Rows;
    let faults: [(Level, _); 9] = [
        (
            |bands| {
                Port { factors: [0.443_506_87, 0.882_411, -0.052_980_117, -1.586_134_3], ..SOUND }
                    .level(bands, 0)
            },
            ("lifting-constant", "lifting-constants", "γ by -5."),
        ),
        (
            |bands| {
                Port { factors: [-0.052_980_117, 0.882_911_1, 0.443_506_87, -1.586_134_3], ..SOUND }
                    .level(bands, 0)
            },
            ("lifting-constant", "lifting-constants", "the value of δ"),
        ),
        (
            |bands| Port { k: 1.0 / SOUND.k, ..SOUND }.level(bands, 0),
            ("lifting-constant", "scaling", "the value of 1/K"),
        ),
        (
            |bands| Port { beyond: |_| |len| [None, Some(len - 2)], ..SOUND }.level(bands, 0),
            ("border", "mirroring", "left and top"),
        ),
        (|[ll, hl, lh, hh]| sound([ll, lh, hl, hh]), ("inputs", "band-order", "LH in place of HL")),
        (
            |bands| {
                redrawn(&sound(bands), |r, x, y| if y % 32 > 24 { r[y][x] / 2.0 } else { r[y][x] })
            },
            ("tile-position", "apron-load", "y 25 to 31"),
        ),
        (
            |bands| redrawn(&sound(bands), |r, x, y| r[y][x ^ 1]),
            ("permutation", "output-store", "x 0, y 0 has that of x 1, y 0"),
        ),
        (
            |bands| redrawn(&sound(bands), |r, x, y| r[y][x] + 0.125),
            ("offset", "dc-shift", "0.125"),
        ),
        (
            |bands| redrawn(&sound(bands), |r, x, y| r[y][x] + noise(x, y) / 8.0),
            ("unknown", "", "does not single out a step"),
        ),
    ];
    for (fault, expected) in faults {
        let diagnosis = diagnose(|band| band, fault);
        let [(id, pattern)] = &diagnosis.patterns[..] else { panic!("{diagnosis:?}") };
        assert_eq!(id.part, Part::Output);
        assert_described(pattern, expected);
    }
}

#[test]
fn a_fault_in_each_kernel_gets_a_description_each() {
    let halved = |band| redrawn(&band, |rows, x, y| rows[y][x] / 2.0);
    let diagnosis = diagnose(halved, |[ll, hl, lh, hh]| sound([ll, lh, hl, hh]));
    let kinds: Vec<_> = diagnosis.patterns.iter().map(|(_, found)| found.kind.name()).collect();
    assert_eq!(kinds, ["ratio", "inputs"]);
}

#[test]
fn a_level_without_its_inputs_is_not_blamed_for_them() {
    for_each_frame(&small(TEXT), |frame| {
        let mut stages = stages(frame, |band| redrawn(&band, |r, x, y| r[y][x] / 2.0), sound);
        stages.retain(Stage::is_picture);
        let diagnosis = oracle::diagnose(frame, &stages, 0, Execution::default()).unwrap();
        assert_eq!(diagnosis.patterns[0].1.steps, []);
    });
}

#[test]
fn a_picture_alone_shows_a_mistyped_constant_and_wrong_signs() {
    for_each_frame(&small("rocket-200x130-444-16bit"), |frame| {
        let explain = |planes| {
            let picture = SOUND.yuv8(&planes);
            oracle::explain(frame, PixelFormat::Yuv8, &picture, Execution::default()).unwrap()
        };
        let typo =
            Port { factors: [0.443_506_87, 0.882_191, -0.052_980_117, -1.586_134_3], ..SOUND };
        let found = explain(typo.planes(frame));
        assert_eq!(found.cause, Some(oracle::Cause::LiftingConstant), "{found}");

        let found = explain(SOUND.planes_from(frame, &|id, band| {
            let is_flipped = |x, y| y % 32 >= 8 && noise(x, y) < 0.5;
            redrawn(&band(id.part), |r, x, y| if is_flipped(x, y) { -r[y][x] } else { r[y][x] })
        }));
        assert_described(&found.pattern.unwrap(), ("signs", "sign-scan", "is 1 to 3"));
    });
}
