//! Wrong magnitudes: how they follow from the right ones, or which bytes they were made from.
//!
//! A wrong offset spoils all that follows it, so the search for bytes starts from the first wrong
//! cell or group of each block.

use std::collections::HashMap;

use super::Evidence;
use super::group::{self, Coefficient, Group, has_any_scale, has_step};
use crate::oracle::pattern::{Pattern, PatternKind, Step, list};

/// Whether nearly all of some trials, and at least one, succeeded.
fn nearly_all(outcomes: impl Iterator<Item = bool>) -> bool {
    let (all, good) = outcomes.fold((0, 0), |(all, good), ok| (all + 1, good + usize::from(ok)));
    good > 0 && 5 * good >= 4 * all
}

/// Whether the port's values of `group` are those of `planes` bytes, `by` bytes from its own.
fn is_made_from(payload: &[u8], group: &Group, by: isize, planes: usize) -> bool {
    group.first_plane.checked_add_signed(by).is_some_and(|start| {
        let magnitudes = group::magnitudes(payload, start, planes);
        group.coefficients().all(|c| match magnitudes[c.index] {
            0 => c.is_zero(),
            magnitude => group.slack.same_size((magnitude as f32 + 0.5) * group.step, c.found),
        })
    })
}

fn distances(reach: isize) -> impl Iterator<Item = isize> {
    (1..=reach).flat_map(|distance| [distance, -distance])
}

fn non_zero(groups: &[Group]) -> usize {
    groups.iter().flat_map(Group::coefficients).filter(|c| !c.is_zero()).count()
}

pub(super) fn describe(evidence: &Evidence<'_>) -> Option<Pattern> {
    other_scales(evidence).or_else(|| describe_precise(evidence))
}

/// The descriptions that need a whole magnitude, at the right step size, behind each value.
pub(super) fn describe_precise(evidence: &Evidence<'_>) -> Option<Pattern> {
    if evidence.is_recovered {
        // Within the slack of a recovered value, any error could pass for some other magnitude.
        let is_telling =
            |c: &Coefficient| 4.0 * c.group.slack.absolute < c.group.step && !c.has_right_size();
        let telling = || evidence.coefficients().filter(is_telling);
        let whole = telling().filter(|c| c.magnitude_at(c.group.step).is_some()).count();
        if whole < 32 || 20 * whole < 19 * telling().count() {
            return None;
        }
    }
    let descriptions = [from_right_magnitudes, moved_cells, other_counts, moved_groups];
    descriptions.iter().find_map(|describe| describe(evidence))
}

/// Cells whose values are multiples of a step size that another scale byte would give.
fn other_scales(evidence: &Evidence<'_>) -> Option<Pattern> {
    let wrong = |cell: &&[Group]| cell[0].is_coded && cell.iter().any(Group::has_wrong_size);
    let cells: Vec<_> = evidence.cells().filter(wrong).collect();
    let odd: Vec<_> = cells.iter().filter(|cell| !has_step(cell, cell[0].step)).collect();
    (20 * odd.len() >= cells.len() && nearly_all(odd.iter().map(|cell| has_any_scale(cell)))).then(
        || {
            let (place, _) = evidence.confine(Group::has_wrong_size);
            let text = format!(
                "Cells have wrong magnitudes, at the block's right quantiser but with the scale of \
             another scale byte.{place}"
            );
            Pattern::new(PatternKind::PlaneBytes, text, &[Step::Tables])
        },
    )
}

/// Each wrong magnitude follows from the right one and its number of planes.
fn from_right_magnitudes(evidence: &Evidence<'_>) -> Option<Pattern> {
    let is_precise = |c: &Coefficient| {
        let [low, high] = c.group.slack.interval(c.found);
        c.group.control != 0 && high - low < c.group.step / 2.0
    };
    // The right magnitude, the number of planes and the port's magnitude.
    let triple =
        |c: Coefficient| Some((c.magnitude(), c.group.planes, c.magnitude_at(c.group.step)?));
    let all: Vec<_> =
        evidence.coefficients().filter(is_precise).map(triple).collect::<Option<_>>()?;
    let wrong: Vec<_> = all.iter().copied().filter(|(right, _, found)| right != found).collect();
    let &(right, planes, found) = wrong.get(7).and(wrong.first())?;
    let holds = |rule: &dyn Fn(u32, usize) -> u32| all.iter().all(|&(m, n, to)| rule(m, n) == to);
    let shift = (1..8).find(|by| holds(&|m, _| m >> by) || holds(&|m, _| m << by));
    let (what, steps): (String, &[Step]) = if holds(&|m, n| {
        m.reverse_bits().unbounded_shr(32 - n as u32)
    }) {
        ("Each magnitude has its bit planes in the reverse order".into(), &[Step::BitPlanes])
    } else if let Some(by) = shift {
        (
            format!("Each magnitude is shifted by {by} of its planes"),
            &[Step::BitPlanes, Step::PlaneCount],
        )
    } else if let lost @ 1.. =
        wrong.iter().fold(0, |lost, (right, _, found)| lost | (right ^ found))
        && holds(&|m, _| m & !lost)
    {
        (format!("Each magnitude loses the bits {lost:#x}"), &[Step::BitPlanes])
    } else {
        let mut table = HashMap::new();
        let is_function = all.iter().all(|&(m, n, to)| *table.entry((m, n)).or_insert(to) == to);
        let distinct = table.iter().filter(|((m, _), to)| m != *to).count();
        if !is_function || wrong.len() < 2 * distinct {
            return None;
        }
        let what = "Each magnitude depends only on the right one and its number of planes";
        (what.into(), &[Step::BitPlanes, Step::PlaneCount])
    };
    let text =
        format!("The step sizes are right. {what}: {right} in {planes} planes becomes {found}.");
    Some(Pattern::new(PatternKind::BitPlanes, text, steps))
}

/// Cells that are decoded rightly from the wrong start.
fn moved_cells(evidence: &Evidence<'_>) -> Option<Pattern> {
    let reach = evidence.payload.len().min(1 << 16) as isize;
    let is_wrong = |cell: &&[Group]| cell[0].control != 0 && cell.iter().any(Group::has_wrong_size);
    let firsts = evidence.blocks().filter_map(|block| block.chunks(8).find(is_wrong));
    let is_whole = |cell: &&[Group]| cell.iter().filter(|g| non_zero(&[**g]) > 0).count() >= 3;
    let cells: Vec<_> = firsts.filter(is_whole).take(10).collect();
    let moved_by = |cell: &&[Group]| {
        let holds = |by| cell.iter().all(|g| is_made_from(evidence.payload, g, by, g.planes));
        distances(reach).find(|&by| holds(by))
    };
    let moves: Vec<_> = cells.iter().map(moved_by).collect();
    if !nearly_all(moves.iter().map(Option::is_some)) {
        return None;
    }
    let mut moves: Vec<_> = moves.into_iter().flatten().collect();
    let is_fixed = moves.len() > 2 && moves.iter().all(|&by| by == moves[0]);
    moves.dedup();
    let first_cells_are_right = evidence.blocks().all(|block| {
        block.chunks(8).find(|cell| cell[0].is_coded).is_none_or(|cell| !is_wrong(&cell))
    });
    let (scope, steps): (_, &[Step]) = match (first_cells_are_right, is_fixed) {
        (true, _) => ("The first coded cell of each block is right.", &[Step::HeaderScan]),
        (false, true) => ("Even first cells are wrong.", &[Step::HeaderScan, Step::BitPlanes]),
        (false, false) => ("Even first cells are wrong.", &[Step::HeaderScan]),
    };
    let moves = list(moves.iter().take(4).map(|by| format!("{by:+}")).collect());
    let (place, _) = evidence.confine(Group::has_wrong_size);
    let text = format!(
        "Whole cells are decoded rightly, but from the wrong bytes: their planes start {moves} \
         bytes off.{place} {scope}"
    );
    Some(Pattern::new(PatternKind::PlaneBytes, text, steps))
}

/// The first group with a wrong magnitude in each block.
fn first_wrong_groups<'a>(evidence: &'a Evidence<'_>) -> impl Iterator<Item = &'a Group> {
    let is_wrong = |group: &&Group| group.control != 0 && group.has_wrong_size();
    evidence.blocks().filter_map(move |block| block.iter().find(is_wrong))
}

/// Groups that start at the right byte, and take the wrong number of planes.
fn other_counts(evidence: &Evidence<'_>) -> Option<Pattern> {
    let count = |group| (0..32).find(|&planes| is_made_from(evidence.payload, group, 0, planes));
    let counts: Vec<_> = first_wrong_groups(evidence).map(|group| (group, count(group))).collect();
    if !nearly_all(counts.iter().map(|(_, count)| count.is_some())) {
        return None;
    }
    // Zeros are what no planes make, and much else too.
    let telling = counts.iter().filter_map(|&(group, count)| Some((group, count?)));
    let (group, count) = telling.max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 0)?;
    let (place, _) = evidence.confine(Group::has_wrong_size);
    let text = format!(
        "The first wrong group of each block starts at the right byte, but takes the wrong number \
         of planes, such as {count} for {}.{place}",
        group.planes
    );
    Some(Pattern::new(PatternKind::PlaneBytes, text, &[Step::PlaneCount, Step::Tables]))
}

/// Groups that take the right number of planes from elsewhere in or near their cell.
fn moved_groups(evidence: &Evidence<'_>) -> Option<Pattern> {
    // The largest cell has this many bytes of planes.
    const REACH: isize = 144;
    let moved_by =
        |g: &Group| distances(REACH).find(|&by| is_made_from(evidence.payload, g, by, g.planes));
    // One plane could be matched by chance, so every wrong group with more of them is tried.
    let is_telling =
        |g: &&Group| g.control != 0 && g.planes >= 2 && g.has_wrong_size() && non_zero(&[**g]) >= 2;
    let firsts = evidence.blocks().filter_map(|block| block.iter().find(is_telling));
    let moves: Vec<_> = firsts.take(32).map(moved_by).collect();
    if !nearly_all(moves.iter().map(Option::is_some)) {
        return None;
    }
    let moves = list(moves.iter().flatten().take(4).map(|by| format!("{by:+}")).collect());
    let (place, _) = evidence.confine(Group::has_wrong_size);
    let text = format!(
        "Groups take the right number of planes from the wrong bytes, such as {moves} bytes off, \
         and the groups of one cell are not off by the same amount.{place}"
    );
    Some(Pattern::new(PatternKind::PlaneBytes, text, &[Step::GroupOffset]))
}
