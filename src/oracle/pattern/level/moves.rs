//! Right outputs of a level in the wrong places.

use std::collections::{BTreeMap, HashMap};

use super::SeenLevel;
use crate::oracle::pattern::{Pattern, PatternKind, Step, spread};
use crate::oracle::wavelet::TILE;
use crate::pyrowave::decode::reference::Image;

/// How many tiles are compared, at most and at least.
const TILES: usize = 12;
const FEWEST_TILES: usize = 4;

/// Whether the port has at `to` the sample that belongs at `from`, if both are in the output.
fn holds(level: &SeenLevel<'_>, to: [usize; 2], from: [usize; 2]) -> Option<bool> {
    let is_inside = |[x, y]: [usize; 2]| x < level.found.width && y < level.found.height;
    (is_inside(to) && is_inside(from)).then(|| {
        let (expected, found) = (level.pair(from)[0], level.pair(to)[1]);
        (expected - found).abs() <= (expected - level.shift).abs() / 512.0
    })
}

pub(super) fn describe(level: &SeenLevel<'_>, gross: &[[usize; 2]]) -> Option<Pattern> {
    gross.get(63)?;
    shifted(level, gross).or_else(|| rearranged(level, gross))
}

/// The whole output has moved, or the part of each tile that stays inside it.
fn shifted(level: &SeenLevel<'_>, gross: &[[usize; 2]]) -> Option<Pattern> {
    const REACH: isize = 8;
    let count = gross.len().min(509);
    // A stride of a prime number of samples meets every position of a tile.
    let sample: Vec<_> = (0..count).map(|nth| gross[nth * 7919 % gross.len()]).collect();
    let matches = |&[right, down]: &[isize; 2]| {
        let from = |[x, y]: [usize; 2]| {
            Some([x.checked_add_signed(-right)?, y.checked_add_signed(-down)?])
        };
        sample
            .iter()
            .filter(|&&to| from(to).and_then(|from| holds(level, to, from)) == Some(true))
            .count()
    };
    let all = (-REACH..=REACH).flat_map(|down| (-REACH..=REACH).map(move |right| [right, down]));
    let best @ [right, down] = all.max_by_key(matches)?;
    let opposite = matches(&[-right, -down]);
    let (scope, steps): (_, &[Step]) = match 100 * matches(&best) / count {
        88.. => ("The output", &[Step::GatherCoordinates, Step::OutputStore]),
        // Samples that have changed places match in both directions.
        55.. if 4 * opposite < count => {
            ("Most of each tile", &[Step::Transpose, Step::GatherCoordinates])
        }
        _ => return None,
    };
    let text = format!("{scope} is right, but moved by {right:+} in x and {down:+} in y.");
    Some(Pattern::new(PatternKind::Permutation, text, steps))
}

/// Each position of a tile holds the sample of one other position, in the same tile or in the one
/// across the diagonal.
fn rearranged(level: &SeenLevel<'_>, gross: &[[usize; 2]]) -> Option<Pattern> {
    let mut counts = BTreeMap::<[usize; 2], usize>::new();
    gross.iter().for_each(|at| *counts.entry(at.map(|at| at / TILE * TILE)).or_default() += 1);
    let most = counts.values().copied().max()?;
    let side = level.found.width.min(level.found.height);
    let is_telling = |(origin, count): &([usize; 2], usize)| {
        4 * count >= most && origin.iter().all(|at| at + TILE <= side)
    };
    let tiles = counts.into_iter().filter(is_telling).map(|(origin, _)| origin);
    let tiles: Vec<_> = spread(tiles.collect(), TILES).collect();
    tiles.get(FEWEST_TILES - 1)?;
    let place = |[x, y]: [usize; 2], slot: usize| [x + slot % TILE, y + slot / TILE];
    [false, true].into_iter().find_map(|is_across| {
        let source = |to: usize| {
            [to].into_iter().chain(0..TILE * TILE).find(|&from| {
                tiles.iter().all(|&[x, y]| {
                    let other = if is_across { [y, x] } else { [x, y] };
                    holds(level, place([x, y], to), place(other, from)) == Some(true)
                })
            })
        };
        // The apron is lifted apart from the rest, and may escape a fault or suffer more from it.
        let core = (0..TILE * TILE).filter(|slot| slot % TILE < 24 && slot / TILE < 24);
        let sources = core.map(|to| Some((to, source(to)?))).collect::<Option<Vec<_>>>()?;
        let is_transposed = sources.iter().all(|&(to, from)| from == to % TILE * TILE + to / TILE);
        let moved = sources.iter().find(|(to, from)| to != from);
        let (text, steps): (String, &[Step]) = match (is_across, moved) {
            (false, None) => return None,
            (true, None) => (
                "Each tile is right, but lies at its transposed place in the grid.".into(),
                &[Step::OutputStore, Step::GatherCoordinates],
            ),
            (true, _) if is_transposed => {
                ("The output is transposed.".into(), &[Step::OutputStore])
            }
            (false, _) if is_transposed => {
                ("Each tile is transposed in its place.".into(), &[Step::OutputStore])
            }
            (_, Some(&(to, from))) => {
                let [[x, y], [from_x, from_y]] = [to, from].map(|slot| place([0, 0], slot));
                let text = format!(
                    "Each tile holds right samples in the wrong places: x {x}, y {y} has that of \
                     x {from_x}, y {from_y}."
                );
                (text, &[Step::OutputStore, Step::Transpose])
            }
        };
        Some(Pattern::new(PatternKind::Permutation, text, steps))
    })
}

/// Many wrong runs of samples are right ones from elsewhere, by no one rule.
pub(super) fn scattered(level: &SeenLevel<'_>, gross: &[[usize; 2]]) -> Option<Pattern> {
    // Four samples in a row, unless two of them are equal, as they are in flat parts.
    let run = |image: &Image, [x, y]: [usize; 2]| {
        let run: [f32; 4] = *image.samples[y * image.width..][x..image.width].first_chunk()?;
        (0..4).all(|at| !run[..at].contains(&run[at])).then(|| run.map(f32::to_bits))
    };
    let tried: Vec<_> =
        spread(gross.to_vec(), 4093).filter_map(|at| Some((run(level.found, at)?, at))).collect();
    let mut wanted: HashMap<_, _> = tried.iter().copied().collect();
    let found = level
        .samples()
        .filter_map(|(from, ..)| Some((wanted.remove(&run(level.expected, from)?)?, from)));
    let found: Vec<_> = found.collect();
    let &([x, y], [from_x, from_y]) = found.get(found.len() / 2)?;
    (found.len() >= 16 && 20 * found.len() >= tried.len()).then(|| {
        let text = format!(
            "Parts of the output are right ones from elsewhere, at distances that vary: x {x}, \
             y {y} has the samples of x {from_x}, y {from_y}."
        );
        Pattern::new(
            PatternKind::Permutation,
            text,
            &[Step::GatherCoordinates, Step::OutputStore, Step::Transpose],
        )
    })
}
