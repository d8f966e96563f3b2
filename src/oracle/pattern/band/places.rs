//! Coefficients that are missing, or right but in the wrong place.

use super::Evidence;
use super::group::{self, Coefficient, GROUPS, Group};
use crate::dequant::ABSENT;
use crate::oracle::pattern::confine::{Property, confine};
use crate::oracle::pattern::{Pattern, PatternKind, Step, is_unwritten, list, ranges, spread};

fn coefficients(groups: &[Group]) -> impl Iterator<Item = Coefficient<'_>> {
    groups.iter().flat_map(Group::coefficients)
}

fn is_wrong(groups: &[Group]) -> bool {
    groups.iter().any(Group::is_wrong)
}

fn is_empty(groups: &[Group]) -> bool {
    coefficients(groups).all(Coefficient::is_zero)
}

/// Names the first few of `blocks`.
fn name_blocks<'a>(evidence: &Evidence<'_>, blocks: impl Iterator<Item = &'a [Group]>) -> String {
    let names = blocks.take(3).map(|block| {
        let place = &evidence.places[block[0].block];
        format!("block {} (column {}, row {})", place.index, place.column, place.row)
    });
    list(names.collect())
}

/// Blocks that hold what another record codes.
pub(super) fn other_blocks(evidence: &Evidence<'_>) -> Option<Pattern> {
    let is_telling = |block: &&[Group]| {
        let telling = |c: &Coefficient| c.is_wrong() && !c.is_zero() && !is_unwritten(c.found);
        coefficients(block).filter(telling).count() >= 8
    };
    let suspects: Vec<_> = spread(evidence.blocks().filter(is_telling).collect(), 8).collect();
    let mut sources = vec![None; suspects.len()];
    for (index, &offset) in evidence.offsets.iter().enumerate().filter(|(_, o)| **o != ABSENT) {
        let other = group::decode(evidence.payload, offset);
        for (block, source) in suspects.iter().zip(&mut sources) {
            let holds = |c: Coefficient| {
                c.group.slack.same(other[c.group.thread].expected[c.index], c.found)
            };
            *source = source.or_else(|| coefficients(block).all(holds).then_some(index));
        }
    }
    let pairs = suspects.iter().zip(&sources).filter_map(|(block, source)| {
        Some(format!("{} holds block {}", name_blocks(evidence, [*block].into_iter()), (*source)?))
    });
    let pairs: Vec<_> = pairs.collect();
    let [wrong, all] = evidence.counts;
    (!pairs.is_empty() && 3 * pairs.len() >= suspects.len()).then(|| {
        let examples = list(pairs.into_iter().take(3).collect());
        let text = format!(
            "{wrong} of {all} blocks are wrong, and hold the right values of other blocks: {examples}."
        );
        Pattern::new(PatternKind::Blocks, text, &[Step::BlockLookup, Step::BandStore])
    })
}

/// Places that were not written, and blocks that were not sent but are not zero.
pub(super) fn unwritten(evidence: &Evidence<'_>) -> Option<Pattern> {
    let is_left = |c: Coefficient| is_unwritten(c.found) && c.is_wrong();
    let has_gap = |group: &Group| group.coefficients().any(is_left);
    let gaps: Vec<_> = evidence.groups.iter().filter(|group| has_gap(group)).collect();
    let wrong_blocks = || evidence.blocks().filter(|block| is_wrong(block));
    // A wrong magnitude can equal the filling by chance, but not in several places of one group.
    let any_gap = gaps.iter().any(|g| g.coefficients().filter(|&c| is_left(c)).count() > 1)
        || 4 * gaps.len() > evidence.groups.iter().filter(|group| group.is_wrong()).count();
    if wrong_blocks().all(|block| !block[0].is_sent) || any_gap && gaps.iter().all(|g| !g.is_sent) {
        let names = name_blocks(evidence, wrong_blocks().filter(|block| !block[0].is_sent));
        let fate = if any_gap { "keep what the texture held before" } else { "are not zero" };
        let text = format!("Blocks that were not sent {fate}, such as {names}.");
        return Some(Pattern::new(PatternKind::Blocks, text, &[Step::MissingBlock]));
    }
    if !any_gap {
        return None;
    }
    let untouched = |block: &&[Group]| coefficients(block).all(is_left);
    if evidence.blocks().all(|block| untouched(&block)) {
        let text = "Nothing was written to the band.";
        return Some(Pattern::new(PatternKind::Unwritten, text, &[Step::BandStore]));
    }
    if wrong_blocks().all(|block| untouched(&block)) {
        let ([wrong, all], names) = (evidence.counts, name_blocks(evidence, wrong_blocks()));
        let text = format!("{wrong} of {all} blocks were never written, such as {names}.");
        return Some(Pattern::new(
            PatternKind::Blocks,
            text,
            &[Step::BandStore, Step::BlockLookup],
        ));
    }
    let place = if gaps.iter().all(|group| group.control == 0) {
        " They all lie in cells without coefficients, which must be stored as zeros.".into()
    } else {
        fn at(c: &Coefficient<'_>) -> [usize; 2] {
            group::position(8 * c.group.thread + c.index)
        }
        let properties: [Property<Coefficient>; 6] = [
            Property { name: "x modulo 8", of: |c| at(c)[0] % 8, steps: &[] },
            Property { name: "y modulo 8", of: |c| at(c)[1] % 8, steps: &[] },
            Property { name: "x modulo 32", of: |c| at(c)[0], steps: &[] },
            Property { name: "y modulo 32", of: |c| at(c)[1], steps: &[] },
            Property {
                name: "the group's number in its cell",
                of: |c| c.group.thread % 8,
                steps: &[],
            },
            Property { name: "the magnitude", of: |c| c.magnitude() as usize, steps: &[] },
        ];
        let sent: Vec<_> = evidence.coefficients().filter(|c| c.group.is_sent).collect();
        confine(&sent, |&c| is_left(c), &properties).map(|found| found.sentence).unwrap_or_default()
    };
    let text = format!("Some coefficients were never written.{place}");
    Some(Pattern::new(PatternKind::Unwritten, text, &[Step::BandStore, Step::ThreadIndex]))
}

/// Blocks that were sent, but came out as zeros.
pub(super) fn empty_blocks(evidence: &Evidence<'_>) -> Option<Pattern> {
    let with_values = |block: &&[Group]| coefficients(block).any(|c| c.expected() != 0.0);
    let (wrong, right): (Vec<_>, Vec<_>) =
        evidence.blocks().filter(with_values).partition(|block| is_wrong(block));
    if wrong.is_empty() || !wrong.iter().all(|block| is_empty(block)) {
        return None;
    }
    if right.is_empty() {
        return Some(Pattern::new(PatternKind::Blocks, "Every coefficient is zero.", &[]));
    }
    let names = name_blocks(evidence, wrong.iter().copied());
    let mut text = format!("Some blocks that were sent came out as zeros, such as {names}.");
    let codes =
        |blocks: &[&[Group]]| -> Vec<u8> { blocks.iter().map(|b| b[0].quant_code).collect() };
    let lowest_wrong = codes(&wrong).into_iter().min();
    if wrong.len() >= 3 && right.len() >= 3 && codes(&right).into_iter().max() < lowest_wrong {
        text += &format!(" They are those with a quantiser code of {} or more.", lowest_wrong?);
        return Some(Pattern::new(PatternKind::Blocks, text, &[Step::Quantiser, Step::Precision]));
    }
    text += " The kernel takes them for missing, or does not reach them.";
    Some(Pattern::new(PatternKind::Blocks, text, &[Step::BlockLookup, Step::MissingBlock]))
}

/// Cells that have values where the record has none, or none where it has some.
pub(super) fn cells(evidence: &Evidence<'_>) -> Option<Pattern> {
    let invented = || evidence.cells().filter(|cell| cell[0].control == 0 && !is_empty(cell));
    if invented().any(|cell| cell[0].is_sent && !cell[0].is_coded)
        && invented().all(group::has_any_scale)
    {
        let text = "Cells whose bit in the ballot is clear hold values.";
        return Some(Pattern::new(PatternKind::Cells, text, &[Step::Ballot, Step::ThreadIndex]));
    }
    let mut misread = evidence.cells().filter(|cell| cell.iter().any(Group::has_wrong_size));
    if invented().next().is_some() && misread.all(|cell| cell[0].is_coded && cell[0].control == 0) {
        let text = "Cells whose control word is 0 hold values. All other magnitudes are right.";
        return Some(Pattern::new(PatternKind::Cells, text, &[Step::ZeroControl]));
    }
    let is_lost = |&number: &usize| {
        let cells = evidence.cells().filter(|cell| cell[0].thread / 8 == number);
        let coded: Vec<_> =
            cells.filter(|cell| coefficients(cell).any(|c| c.expected() != 0.0)).collect();
        coded.len() >= 3 && coded.iter().all(|cell| is_empty(cell))
    };
    let lost: Vec<_> = (0..16).filter(is_lost).collect();
    (!lost.is_empty()).then(|| {
        let text = format!("In every block, the cells numbered {} are all zeros.", ranges(&lost));
        Pattern::new(PatternKind::Cells, text, &[Step::Ballot, Step::ThreadIndex])
    })
}

/// For each of the `len` places in a run of groups, the place whose right magnitude it holds in
/// every such run. A place that is always zero may have no source.
fn sources(units: &[&[Group]], len: usize) -> Option<Vec<Option<usize>>> {
    // Sparse bands leave several sources open, so the move of the place before is tried first.
    let mut last_move = 0;
    let source = |to: usize| {
        let known = units.iter().filter_map(|&unit| Some((unit, unit[to / 8].found[to % 8]?)));
        let mut seen: Vec<_> = known.collect();
        // Large values rule a source out soonest.
        seen.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let holds = |&from: &usize| {
            let expected = |unit: &[Group]| unit[from / 8].expected[from % 8];
            seen.iter().all(|&(unit, found)| unit[0].slack.same_size(expected(unit), found))
        };
        if seen.iter().all(|&(unit, found)| unit[0].slack.same_size(0.0, found)) {
            return Some(None);
        }
        let from = [(to + last_move) % len, to].into_iter().chain(0..len).find(holds)?;
        last_move = (from + len - to) % len;
        Some(Some(from))
    };
    (0..len).map(source).collect()
}

/// The right magnitudes, in other places of each group, cell or block.
pub(super) fn rearranged(evidence: &Evidence<'_>) -> Option<Pattern> {
    [8, 64, 8 * GROUPS].into_iter().find_map(|len| {
        let units: Vec<_> = evidence.groups.chunks(len / 8).collect();
        units.iter().filter(|unit| is_wrong(unit) && !is_empty(unit)).nth(3)?;
        let sources = sources(&units, len)?;
        let moved = (0..len).filter(|&to| sources[to].is_some_and(|from| from != to)).count();
        if moved == 0 {
            return None;
        }
        let keeps_sign = units.iter().flat_map(|unit| {
            coefficients(unit).filter(|c| !c.is_zero()).filter_map(|c| {
                let from = sources[(8 * c.group.thread + c.index) % len]?;
                Some(unit[from / 8].expected[from % 8] * c.found > 0.0)
            })
        });
        let (kept, lost): (Vec<bool>, Vec<bool>) = keeps_sign.partition(|&is_kept| is_kept);
        let signs_moved = 100 * lost.len() <= kept.len();
        let (whole, parts, part_len) = match len {
            8 => ("4x2 group", "coefficients", 1),
            64 => ("8x8 cell", "groups", 8),
            _ => ("block", "cells", 64),
        };
        // The part that each part comes from, if it moves in one piece.
        let order = sources.chunks(part_len).map(|part| {
            let from = part.iter().flatten().next()? / part_len;
            let stays_whole =
                |(i, at): (usize, &Option<usize>)| at.is_none_or(|at| at == from * part_len + i);
            part.iter().enumerate().all(stays_whole).then(|| from.to_string())
        });
        let order = match order.collect::<Option<Vec<_>>>() {
            Some(order) => format!("its {parts} in the order {}", order.join(" ")),
            None => {
                let to = (0..len).find(|&to| sources[to].is_some_and(|from| from != to))?;
                let [[x, y], [from_x, from_y]] = [to, sources[to]?].map(group::position);
                format!("{moved} of them moved: x {x}, y {y} has that of x {from_x}, y {from_y}")
            }
        };
        let (signs, steps): (_, &[Step]) = match (signs_moved, len) {
            (true, _) => ("The signs moved with them.", &[Step::BandStore]),
            (false, 8) => ("The signs did not move with them.", &[Step::GroupOrder]),
            (false, _) => ("The signs did not move with them.", &[Step::ThreadIndex]),
        };
        let text = format!("Each {whole} holds the right magnitudes, with {order}. {signs}");
        let mut pattern = Pattern::new(PatternKind::Permutation, text, steps);
        // Recovered from a picture, texels that move within 2x2 could have moved in a gather.
        let in_gather = |to: usize| sources[to].is_some_and(|from| from / 4 == to / 4);
        if signs_moved && evidence.is_recovered && (0..len).all(in_gather) {
            pattern.steps.push(Step::GatherOrder);
        }
        Some(pattern)
    })
}
