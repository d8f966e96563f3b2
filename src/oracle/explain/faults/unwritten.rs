//! Regions that no threadgroup wrote.

use std::ops::Range;

use super::bands::{self, level_name};
use crate::oracle::coding::{Coding, PLANE_NAMES};
use crate::oracle::difference::error;
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::evidence;
use crate::oracle::explain::fault::{Fault, Source, Suspects, suspects};
use crate::oracle::explain::trial::Trial;
use crate::oracle::wavelet::TILE;

const ADVICE: &str = "Too few groups were dispatched: round their number up, on both axes.";

/// The part of a plane that holds a constant.
#[derive(Clone)]
struct Area {
    lines: [Range<usize>; 2],
    /// Whether it is all that lies outside those columns and rows, or what lies inside both.
    outside: bool,
    sample: f32,
}

impl Area {
    fn source(area: Option<&Self>, plane: usize, at: [usize; 2]) -> Source {
        let holds = |area: &&Self| (0..2).all(|i| area.lines[i].contains(&at[i])) != area.outside;
        area.filter(holds).map_or(Source::At(plane, at), |area| Source::Constant(area.sample))
    }

    fn describe(&self, name: &str) -> String {
        let [xs, ys] =
            self.lines.clone().map(|lines| format!("{} to {}", lines.start, lines.end.max(1) - 1));
        match self.outside {
            true if self.lines.iter().any(Range::is_empty) => {
                format!("all of {name} is {}", self.sample)
            }
            true => format!("{name} is {} outside x {xs}, y {ys}", self.sample),
            false => format!("{name} is {} in x {xs}, y {ys}", self.sample),
        }
    }
}

struct Unwritten([Option<Area>; 3]);

impl Fault for Unwritten {
    fn source(&self, plane: usize, at: [usize; 2]) -> Option<Source> {
        Some(Area::source(self.0[plane].as_ref(), plane, at))
    }

    fn describe(&self, _: Coding) -> (Cause, String) {
        let areas = self.0.iter().zip(PLANE_NAMES);
        let each: Vec<_> =
            areas.filter_map(|(area, name)| Some(area.as_ref()?.describe(name))).collect();
        (Cause::Unwritten, format!("A region was never written: {}. {ADVICE}", each.join("; ")))
    }
}

/// The margins of a plane that hold nothing but `sample`, as whole groups would leave them.
///
/// A margin thinner than a group begins where one ends, or it has another cause.
fn margins(trial: &Trial<'_>, plane: usize, sample: f32, group: usize) -> Area {
    let image = &trial.candidate[plane];
    let mut written = [image.width..0, image.height..0];
    for (y, row) in image.samples.chunks(image.width).enumerate() {
        let is_written = |&found: &f32| error(sample, found) != 0.0;
        if let Some((first, last)) =
            row.iter().position(is_written).zip(row.iter().rposition(is_written))
        {
            for (lines, (first, last)) in written.iter_mut().zip([(first, last), (y, y)]) {
                *lines = lines.start.min(first)..lines.end.max(last + 1);
            }
        }
    }
    for (lines, len) in written.iter_mut().zip([image.width, image.height]) {
        let thin = group.min(len / 4);
        if lines.start < thin {
            lines.start = 0;
        }
        if len - lines.end < thin {
            // Groups of 8 leave only what a division by 8 does.
            let ends = [lines.end.next_multiple_of(group), len / 8 * 8].into_iter();
            lines.end = ends.filter(|&end| end >= lines.end).fold(len, usize::min);
        }
    }
    Area { lines: written, outside: true, sample }
}

/// Margins, or one rectangle in each plane. A picture that is all constant has too many causes.
pub(super) fn regions(trial: &Trial<'_>) -> Suspects {
    let Some(constants) = evidence::constant(trial) else { return Vec::new() };
    let group = |plane| (TILE / 2) >> trial.shape.last_level(plane);
    let margins = [0, 1, 2].map(|i| Some(margins(trial, i, constants[i]?, group(i))));
    let rectangles = [0, 1, 2].map(|plane| {
        let lines = evidence::bounds(trial, plane)?;
        let holds_a_group = lines.iter().all(|lines| lines.len() >= group(plane));
        holds_a_group.then_some(Area { lines, outside: false, sample: constants[plane]? })
    });
    let is_blank = trial
        .candidate
        .iter()
        .all(|image| image.samples.iter().all(|&found| error(image.samples[0], found) == 0.0));
    suspects([margins, rectangles].into_iter().filter(|_| !is_blank).map(Unwritten))
}

/// Coarser levels whose number of groups is rounded down, and perhaps the last one's too.
struct RoundedDown {
    level: Option<usize>,
    picture: [Option<Area>; 3],
}

impl Fault for RoundedDown {
    fn written(&self, level: usize, len: usize) -> usize {
        if self.level.is_none_or(|faulty| faulty == level) { len / TILE * TILE } else { len }
    }

    fn source(&self, plane: usize, at: [usize; 2]) -> Option<Source> {
        self.picture[0].as_ref().map(|_| Area::source(self.picture[plane].as_ref(), plane, at))
    }

    fn describe(&self, _: Coding) -> (Cause, String) {
        let level = level_name(self.level);
        (
            Cause::Unwritten,
            format!("The last, partial tiles of {level} were never written. {ADVICE}"),
        )
    }
}

pub(super) fn levels(trial: &Trial<'_>) -> Suspects {
    let picture = trial.candidate.each_ref().map(|image| {
        let lines = [image.width, image.height].map(|len| 0..len / TILE * TILE);
        Some(Area { lines, outside: true, sample: *image.samples.last()? })
    });
    let coarse = bands::levels().filter(|&level| level != Some(0));
    let coarse = coarse.map(|level| RoundedDown { level, picture: Default::default() });
    let writes_some = picture.iter().flatten().any(|area| !area.lines.iter().any(Range::is_empty));
    suspects(coarse.chain(writes_some.then_some(RoundedDown { level: None, picture })))
}
