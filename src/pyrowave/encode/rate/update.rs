//! Fitting a picture to its budget by changing as little as possible of the frame before.
//!
//! Blocks that have not changed keep their records. The others are coded at the coarseness that they
//! had, because a block of a coarse level covers still parts of the picture too, and these then
//! decode as before. Only if the frame is now too long, or much too short, do some blocks move to
//! the next rung of coarseness: first those that bring the most bytes for the fewest still pixels.

use std::cmp::Reverse;

use super::slot::Slot;
use super::{Fitting, len_of};
use crate::pyrowave::encode::quant::OCTAVE;
use crate::pyrowave::encode::tasks;
use crate::pyrowave::encode::weights::COARSEST;

/// How far a block's coarseness moves at a time. With a longer rung fewer blocks have to move, but
/// the picture is less even.
const RUNG: i32 = OCTAVE / 2;

/// Moving a block by a rung changes its length by about one part in this many.
const RUNG_SHARE: usize = 7;

/// The picture is taken for a new one if under one in this many of its detailed blocks is still.
const FEWEST_STILL: usize = 64;

/// A frame that misses its budget by more than one part in this many is fitted afresh, since most
/// of its blocks would have to move anyway.
const LARGEST_MISS: usize = 5;

/// The same where most blocks have changed, as at a cut that leaves a task bar in place.
const LARGEST_MISS_IF_BUSY: usize = 12;

/// Up to one part in this many of the budget may stay unused, rather than any block be moved.
const MOST_UNUSED: usize = 50;

/// The same for a calm picture at an unchanged budget, once no block is behind the others.
/// Leaving its blocks alone makes it no worse than it was.
const MOST_UNUSED_IF_CALM: usize = 25;

/// A frame that is filled again leaves one part in this many unused, to have room to grow.
const LEAST_UNUSED: usize = 200;

/// A block that could move to another rung. Those that sort first are moved first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    /// Whether the block has been left behind by the others, and must catch up before they move on.
    is_behind: Reverse<bool>,
    /// Its bytes for each still pixel that it covers, in arbitrary units.
    yield_per_pixel: Reverse<u32>,
    slot: u32,
    block: u8,
    /// The coarseness that it would move to.
    coarseness: i32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Coarser,
    Finer,
}

/// Brings `slots` from the frame before up to date. Returns `false` if the picture has changed too
/// much for that, and must be fitted afresh. `candidates` is room for one of each block.
pub(super) fn fit(
    frame: &Fitting<'_>,
    slots: &mut [Slot],
    candidates: &mut Vec<Candidate>,
    previous_budget: usize,
) -> bool {
    let runs = || slots.iter().map(|slot| frame.pyramid.run(slot.place));
    if previous_budget == frame.budget && runs().all(|run| run.changed.len() == 0) {
        return true;
    }
    let detailed: usize = runs().map(|run| run.detailed.len()).sum();
    let still: usize = runs().map(|run| run.detailed.without(run.changed).len()).sum();
    if still <= detailed / FEWEST_STILL {
        return false;
    }

    let (usual, previous_total) = (usual_coarseness(frame, slots), len_of(slots));
    tasks::for_each(frame.execution, slots, Slot::home, |slot| {
        for block in frame.pyramid.run(slot.place).changed.iter() {
            // A block that was flat has not moved with the others, and may be far from them.
            let own = slot.coarseness[block];
            slot.propose(block, if (own - usual).abs() <= RUNG { own } else { usual });
        }
        slot.code(frame);
        slot.adopt_all();
    });

    let (budget, mut total) = (frame.budget, len_of(slots));
    let is_busy = 2 * still < detailed;
    let miss = budget / if is_busy { LARGEST_MISS_IF_BUSY } else { LARGEST_MISS };
    if total.saturating_sub(budget) > miss || usual > 0 && total + miss < previous_total {
        return false;
    }
    while total > budget {
        rank(frame, slots, Direction::Coarser, candidates);
        total = move_blocks(frame, slots, candidates, Direction::Coarser, budget);
    }
    if budget - total > budget / MOST_UNUSED {
        let is_calm = !is_busy && budget == previous_budget;
        let most_unused = budget / if is_calm { MOST_UNUSED_IF_CALM } else { MOST_UNUSED };
        refill(frame, slots, candidates, most_unused);
    }
    true
}

/// Spends unused bytes: on the blocks that gave bytes up for a busy moment, and on the rest as well if
/// more than `most_unused` bytes are still left.
fn refill(
    frame: &Fitting<'_>,
    slots: &mut [Slot],
    candidates: &mut Vec<Candidate>,
    most_unused: usize,
) {
    let (budget, least_unused) = (frame.budget, frame.budget / LEAST_UNUSED);
    // Just past the limit only a few blocks move, and well past it the frame is filled as a new one
    // would be. So a picture that wavers changes little, and one that was busy recovers at once.
    let excess = (budget - len_of(slots)).saturating_sub(most_unused);
    let goal = budget - most_unused.saturating_sub(excess).max(least_unused);

    rank(frame, slots, Direction::Finer, candidates);
    let behind = &candidates[..candidates.partition_point(|candidate| candidate.is_behind.0)];
    let mut total = move_blocks(frame, slots, behind, Direction::Finer, budget - least_unused);
    while total < goal {
        let before = (total, usual_coarseness(frame, slots));
        rank(frame, slots, Direction::Finer, candidates);
        total = move_blocks(frame, slots, candidates, Direction::Finer, goal);
        if before == (total, usual_coarseness(frame, slots)) {
            break;
        }
    }
}

/// The median coarseness of the blocks that are not flat.
fn usual_coarseness(frame: &Fitting<'_>, slots: &[Slot]) -> i32 {
    let (mut counts, mut all) = ([0u32; COARSEST as usize + 1], 0u32);
    for slot in slots {
        for block in frame.pyramid.run(slot.place).detailed.iter() {
            counts[slot.coarseness[block].min(COARSEST) as usize] += 1;
            all += 1;
        }
    }
    let mut below = 0;
    let passes_half = |count: &u32| {
        below += count;
        2 * below >= all
    };
    counts.iter().position(passes_half).unwrap_or(0) as i32
}

/// Lists the blocks that may move in `direction`, in the order in which they should.
fn rank(
    frame: &Fitting<'_>,
    slots: &[Slot],
    direction: Direction,
    candidates: &mut Vec<Candidate>,
) {
    let usual = usual_coarseness(frame, slots);
    let sign = if direction == Direction::Coarser { 1 } else { -1 };
    candidates.clear();
    for (position, slot) in slots.iter().enumerate() {
        let run = frame.pyramid.run(slot.place);
        for block in run.detailed.iter() {
            let own = slot.coarseness[block];
            let lag = sign * (usual - own);
            // Past the coarsest rung there is no median to go by.
            let coarseness = match lag {
                _ if usual == COARSEST && direction == Direction::Coarser => own + RUNG,
                lag if lag > RUNG / 2 => usual,
                lag if lag >= -RUNG / 2 => (usual + sign * RUNG).max(0),
                _ => continue,
            };
            if coarseness == own {
                continue;
            }
            // A block may lag by one rung, unless it has given up quality that it could get back.
            let is_owed = direction == Direction::Finer && own > slot.first_coarseness[block];
            let most_lag = if is_owed { RUNG / 2 } else { RUNG + RUNG / 2 };
            // A cell covers four times as many pixels at each level, and chroma is seen less.
            let cell_area = (if slot.place.is_chroma { 1 } else { 8 }) << (2 * slot.place.level);
            let still_area = run.still_cells(block) * cell_area;
            candidates.push(Candidate {
                is_behind: Reverse(lag > most_lag),
                yield_per_pixel: Reverse(
                    ((slot.kept.len_of(block) << 16) / (still_area + 1)) as u32,
                ),
                slot: position as u32,
                block: block as u8,
                coarseness,
            });
        }
    }
    candidates.sort_unstable();
}

/// Moves the first `candidates` until the frame has reached `goal` bytes, and returns its length.
fn move_blocks(
    frame: &Fitting<'_>,
    slots: &mut [Slot],
    mut candidates: &[Candidate],
    direction: Direction,
    goal: usize,
) -> usize {
    let mut total = len_of(slots);
    let distance = |total: usize| match direction {
        Direction::Coarser => total.saturating_sub(goal),
        Direction::Finer => goal.saturating_sub(total),
    };
    // Threads code a batch that should just cover the distance. If it does not, the next is larger.
    let mut least_batch = 1;
    while distance(total) > 0 && !candidates.is_empty() {
        let (mut count, mut expected) = (0, 0);
        while let Some(next) = candidates.get(count)
            && (count < least_batch || expected < distance(total))
        {
            let slot = &mut slots[next.slot as usize];
            slot.propose(next.block.into(), next.coarseness);
            expected += slot.kept.len_of(next.block.into()) / RUNG_SHARE;
            count += 1;
        }
        tasks::for_each(frame.execution, slots, Slot::home, |slot| slot.code(frame));
        for candidate in &candidates[..count] {
            let (slot, block) = (&mut slots[candidate.slot as usize], candidate.block.into());
            let with_block = slot.total_with(block, total);
            if distance(total) > 0
                && (direction == Direction::Coarser || with_block <= frame.budget)
            {
                slot.adopt(block);
                total = with_block;
            }
        }
        slots.iter_mut().for_each(Slot::withdraw);
        (candidates, least_batch) = (&candidates[count..], 2 * least_batch);
    }
    total
}
