//! Errors of a level that lie only in certain places.

use std::collections::{BTreeSet, HashSet};

use super::SeenLevel;
use crate::oracle::pattern::{Pattern, PatternKind, Step, is_unwritten, list, ranges};
use crate::oracle::wavelet::{APRON, TILE};

/// A gather that is mirrored wrongly spoils at most this many samples from a border.
const BORDER: usize = 2 * APRON;

/// How far a position is from the left, right, top and bottom border.
fn distances(level: &SeenLevel<'_>, [x, y]: [usize; 2]) -> [usize; 4] {
    let [width, height] = level.coded_size();
    [x, width - 1 - x, y, height - 1 - y]
}

fn is_at_border(level: &SeenLevel<'_>, at: [usize; 2]) -> bool {
    distances(level, at).into_iter().any(|distance| distance < BORDER)
}

fn bounds(positions: &[[usize; 2]]) -> String {
    let [xs, ys] = [0, 1].map(|axis| {
        let all = || positions.iter().map(|at| at[axis]);
        format!("{} to {}", all().min().unwrap_or(0), all().max().unwrap_or(0))
    });
    format!("x {xs}, y {ys}")
}

pub(super) fn unwritten(level: &SeenLevel<'_>) -> Option<Pattern> {
    let left =
        level.samples().filter(|&(_, expected, found)| is_unwritten(found) && found != expected);
    let left: Vec<_> = left.map(|(at, ..)| at).collect();
    // One wrong sample in thousands can equal the filling by chance.
    if left.is_empty() || 200 * left.len() < level.wrong(0.0).len() {
        return None;
    }
    let place = match Zone::of(&left) {
        Some(zone) => format!("at {} of each 32x32 tile", zone.words()),
        None => format!("within {}", bounds(&left)),
    };
    let text = format!(
        "{} of {} samples were never written, {place}.",
        left.len(),
        level.found.samples.len()
    );
    Some(Pattern::new(PatternKind::Unwritten, text, &[Step::OutputStore]))
}

pub(super) fn border(level: &SeenLevel<'_>, wrong: &[[usize; 2]]) -> Option<Pattern> {
    let shortest = level.found.width.min(level.found.height);
    // A small level has little inside, so its border must be narrower to mean anything.
    let is_small = shortest < 3 * BORDER;
    let width = if is_small { APRON } else { BORDER };
    let is_near =
        |&at: &[usize; 2]| distances(level, at).into_iter().any(|distance| distance < width);
    if wrong.len() < 8 || shortest < 2 * APRON + 2 || !wrong.iter().all(is_near) {
        return None;
    }
    // A sample in a corner does not say which of its two borders is at fault.
    let (mut sides, mut reach) = (BTreeSet::new(), 0);
    for &at in wrong {
        let near: Vec<_> = (0..4).filter(|&side| distances(level, at)[side] < width).collect();
        if let [side] = near[..] {
            sides.insert(side);
            reach = reach.max(distances(level, at)[side] + 1);
        }
    }
    let names = sides.iter().map(|&side| ["left", "right", "top", "bottom"][side].to_string());
    let text = match sides.is_empty() {
        true => "The errors lie only in the corners of the level.".into(),
        false => format!(
            "The errors lie only within {reach} samples of the level's borders: {}.",
            list(names.collect())
        ),
    };
    // In a single tile, the level's borders are the tile's too.
    let steps: &[Step] = if is_small || shortest > TILE + BORDER {
        &[Step::Mirroring]
    } else {
        &[Step::Mirroring, Step::ApronLoad]
    };
    Some(Pattern::new(PatternKind::Border, text, steps))
}

/// Part of a tile: whole columns, whole rows, and the crossings of some other columns and rows.
struct Zone {
    whole: [Vec<usize>; 2],
    crossings: [Vec<usize>; 2],
}

impl Zone {
    /// The zone that holds `positions`, if they recur from tile to tile and leave some of it clear.
    fn of(positions: &[[usize; 2]]) -> Option<Self> {
        let phases: BTreeSet<_> = positions.iter().map(|at| at.map(|at| at % TILE)).collect();
        let tiles: HashSet<_> = positions.iter().map(|at| at.map(|at| at / TILE)).collect();
        let whole = [0, 1].map(|axis| {
            let is_full =
                |line: &usize| phases.iter().filter(|at| at[axis] == *line).count() >= TILE - 2;
            (0..TILE).filter(is_full).collect::<Vec<_>>()
        });
        let rest =
            || phases.iter().filter(|at| (0..2).all(|axis| !whole[axis].contains(&at[axis])));
        let crossings = [0, 1].map(|axis| {
            rest().map(|at| at[axis]).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>()
        });
        let clear = (TILE - whole[0].len()) * (TILE - whole[1].len())
            - crossings[0].len() * crossings[1].len();
        let recurs = tiles.len() >= 3 && positions.len() >= (2 * phases.len()).max(16);
        (recurs && clear >= TILE * TILE / 32).then_some(Self { whole, crossings })
    }

    fn words(&self) -> String {
        let name = |axis: usize, lines: &[usize]| match period(lines) {
            TILE => format!("{} {}", ["x", "y"][axis], ranges(lines)),
            period => {
                let first: Vec<_> = lines.iter().copied().filter(|&line| line < period).collect();
                format!("{} {} modulo {period}", ["x", "y"][axis], ranges(&first))
            }
        };
        let whole = (0..2).filter(|&axis| !self.whole[axis].is_empty());
        let mut parts: Vec<_> = whole.map(|axis| name(axis, &self.whole[axis])).collect();
        let [xs, ys] = &self.crossings;
        if !xs.is_empty() {
            parts.push(format!("{} with {}", name(0, xs), name(1, ys)));
        }
        parts.join(", and at ")
    }
}

/// The shortest distance at which `lines` repeat in a tile.
fn period(lines: &[usize]) -> usize {
    let repeats = |by: &usize| lines.iter().all(|line| lines.contains(&((line + by) % TILE)));
    [2, 4, 8, 16].into_iter().find(repeats).unwrap_or(TILE)
}

pub(super) fn in_tile(level: &SeenLevel<'_>, wrong: &[[usize; 2]]) -> Option<Pattern> {
    let inner: Vec<_> = wrong.iter().copied().filter(|&at| !is_at_border(level, at)).collect();
    let zone = Zone::of(&inner)?;
    let phases: HashSet<_> = inner.iter().map(|at| at.map(|at| at % TILE)).collect();
    // The last 8 of the 40 loaded lines are loaded apart, and reach the samples from here on.
    let is_late = |line: usize| line >= TILE - 2 * APRON;
    let is_edge = |line: usize| line < APRON || is_late(line);
    // A thread lifts a run of 8 samples, so a fault at the ends of runs recurs every 8.
    let early = || phases.iter().filter(|at| !is_late(at[0]) && !is_late(at[1]));
    let recurring = early().filter(|&&[x, y]| phases.contains(&[(x + 8) % 24, (y + 8) % 24]));
    let steps: &[Step] = if phases.iter().all(|&[_, y]| is_late(y)) && !zone.whole[1].is_empty() {
        &[Step::ApronLoad]
    } else if phases.iter().all(|&[x, _]| is_late(x)) && !phases.iter().all(|&[_, y]| is_late(y)) {
        let rows: BTreeSet<_> = phases.iter().map(|&[_, y]| y).collect();
        // A wrong texel spreads over nine rows, so errors that skip rows come from the lifting.
        match rows.len() < TILE && period(&Vec::from_iter(rows)) <= 4 {
            true => &[Step::ApronPass],
            false => &[Step::ApronPass, Step::ApronLoad],
        }
    } else if early().next().is_none() {
        &[Step::ApronLoad, Step::ApronPass]
    } else if 10 * recurring.count() >= 9 * early().count() {
        // Both passes run the same lifting code, so its faults show along both axes.
        match zone.whole.iter().any(Vec::is_empty) {
            true => &[Step::Transpose, Step::LiftingSteps],
            false => &[Step::LiftingSteps, Step::Transpose],
        }
    } else if phases.iter().all(|&[x, y]| is_edge(x) || is_edge(y)) {
        &[Step::ApronLoad, Step::TileSharing]
    } else {
        &[Step::TileSharing]
    };
    let text = format!(
        "Away from the borders, the errors lie only at {} of each 32x32 tile.",
        zone.words()
    );
    Some(Pattern::new(PatternKind::TilePosition, text, steps))
}

/// What is known when no description holds.
pub(super) fn unknown(level: &SeenLevel<'_>, gross: &[[usize; 2]]) -> Pattern {
    let mut text = format!(
        "{} of {} samples are further off than rounding, within {}.",
        gross.len(),
        level.found.samples.len(),
        bounds(gross)
    );
    let [width, height] = level.coded_size();
    let side = width.min(height);
    let is_outside_square = |&at: &[usize; 2]| at[0].max(at[1]) + BORDER >= side;
    if width != height && side >= TILE && gross.len() >= 64 && gross.iter().all(is_outside_square) {
        text +=
            &format!(" The top left {side}x{side} is right, as if width and height were confused.");
        return Pattern::new(
            PatternKind::Border,
            text,
            &[Step::Mirroring, Step::GatherCoordinates],
        );
    }
    text += " Neither other constants, nor moved inputs, nor moved outputs reproduce them.";
    Pattern::new(PatternKind::Unknown, text, &[])
}
