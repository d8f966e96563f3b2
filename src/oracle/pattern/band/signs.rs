//! Right magnitudes with wrong signs.

use super::Evidence;
use super::group::{self, Coefficient, Group};
use crate::oracle::pattern::confine::{Property, confine};
use crate::oracle::pattern::{Pattern, PatternKind, Step, list};

/// A coefficient whose sign can be seen.
#[derive(Clone, Copy)]
struct Sign<'a> {
    of: Coefficient<'a>,
    /// How many signs come before it in its group, and in its block.
    in_group: usize,
    in_block: usize,
}

impl Sign<'_> {
    /// The position of its bit in the payload.
    fn bit(&self) -> usize {
        self.of.group.first_sign + self.in_group
    }
}

fn signs(block: &[Group]) -> Vec<Sign<'_>> {
    let start = block.iter().find(|group| group.is_coded).map_or(0, |group| group.first_sign);
    let visible = block.iter().flat_map(Group::coefficients);
    let visible = visible.filter(|c| c.expected().abs() > 2.0 * c.group.slack.absolute);
    let sign = |of| {
        let Coefficient { group, index, .. } = of;
        let in_group = group.magnitudes[..index].iter().filter(|&&m| m != 0).count();
        Sign { of, in_group, in_block: group.first_sign + in_group - start }
    };
    visible.map(sign).collect()
}

/// How many bits away from the right ones all of a block's signs were read, if there is such a run.
fn displacement(payload: &[u8], signs: &[Sign<'_>]) -> Option<isize> {
    // The longest record has this many bits.
    const REACH: isize = 1 << 15;
    (1..REACH).flat_map(|distance| [distance, -distance]).find(|&by| {
        signs.iter().all(|sign| {
            let bit = sign.bit().checked_add_signed(by);
            bit.is_some_and(|bit| group::is_negative(payload, bit) == (sign.of.found < 0.0))
        })
    })
}

/// A sentence and its steps, if blocks take their signs in the right order from the wrong start.
fn wrong_start(
    evidence: &Evidence<'_>,
    blocks: &[Vec<Sign<'_>>],
) -> Option<(String, &'static [Step])> {
    let telling = blocks.iter().filter(|b| b.len() >= 32 && b.iter().any(|s| s.of.is_wrong()));
    let moves = telling.take(6).map(|signs| displacement(evidence.payload, signs));
    let mut moves = moves.collect::<Option<Vec<_>>>().filter(|moves| !moves.is_empty())?;
    moves.dedup();
    let steps: &[Step] = match moves.iter().all(|by| by % 8 == 0) {
        true => &[Step::SignStart],
        false => &[Step::SignStart, Step::SignBits],
    };
    let moves = list(moves.iter().map(|by| format!("{by:+}")).collect());
    Some((
        format!(" Each wrong block reads them in order, from a start that is off by {moves} bits."),
        steps,
    ))
}

pub(super) fn describe(evidence: &Evidence<'_>) -> Option<Pattern> {
    if evidence.groups.iter().any(Group::has_wrong_size) {
        return None;
    }
    let blocks: Vec<_> = evidence.blocks().map(signs).collect();
    let all = blocks.concat();
    let is_wrong = |sign: &Sign| sign.of.is_wrong();
    let count = |is_negative: bool| {
        let such = || all.iter().filter(move |sign| (sign.of.expected() < 0.0) == is_negative);
        (such().filter(|sign| is_wrong(sign)).count(), such().count())
    };
    let ((to_negative, positive), (to_positive, negative)) = (count(false), count(true));
    let pattern = |what: String, steps: &[Step]| {
        Some(Pattern::new(PatternKind::Signs, format!("The magnitudes are right. {what}"), steps))
    };
    match (to_negative, to_positive) {
        (0, 0) => return None,
        wrong if wrong == (positive, negative) => {
            return pattern("Every sign is inverted.".into(), &[Step::SignBits]);
        }
        wrong if wrong == (0, negative) => {
            return pattern("No value is negative.".into(), &[Step::SignBits, Step::SignStart]);
        }
        _ => {}
    }
    let counts = format!(
        "Of {} signs, {to_negative} turned negative and {to_positive} turned positive.",
        all.len()
    );
    let (loading, scanning): (&[Step], &[Step]) = (&[Step::SignBits], &[Step::SignScan]);
    let properties: [Property<Sign>; 7] = [
        Property {
            name: "the thread's index divided by 32",
            of: |s| s.of.group.thread / 32,
            steps: scanning,
        },
        Property {
            name: "the cell's number in its block",
            of: |s| s.of.group.thread / 8,
            steps: scanning,
        },
        Property {
            name: "the position of the thread's first sign bit in its 32-bit word",
            of: |s| s.of.group.first_sign % 32,
            steps: loading,
        },
        Property {
            name: "the number of 32-bit boundaries between the thread's first sign bit and this one",
            of: |s| s.bit() / 32 - s.of.group.first_sign / 32,
            steps: loading,
        },
        Property { name: "the sign's number in its group", of: |s| s.in_group, steps: loading },
        Property {
            name: "the coefficient's number in its group",
            of: |s| s.of.index,
            steps: loading,
        },
        Property {
            name: "the number of zeros before the coefficient in its group",
            of: |s| s.of.index - s.in_group,
            steps: loading,
        },
    ];
    let confined = confine(&all, is_wrong, &properties).map(|found| (found.sentence, found.steps));
    let (detail, steps) = wrong_start(evidence, &blocks).or(confined).unwrap_or_else(|| {
        let first_groups: Vec<_> = all.iter().filter(|s| s.in_block == s.in_group).collect();
        if to_negative.min(to_positive) == 0 && to_negative.max(to_positive) >= 12 {
            (String::new(), loading)
        } else if first_groups.len() >= 16
            && !first_groups.iter().any(|sign| is_wrong(sign))
            && 4 * (to_negative + to_positive) >= all.len()
        {
            (" The first thread that has signs in each block is right.".into(), scanning)
        } else if has_inclusive_offsets(evidence, &all) {
            (" Each thread reads the sign bits that follow its own.".into(), scanning)
        } else {
            (String::new(), &[Step::SignBits, Step::SignScan, Step::SignStart])
        }
    });
    pattern(counts + &detail, steps)
}

/// Whether each thread starts where it should end, as after an inclusive scan.
fn has_inclusive_offsets(evidence: &Evidence<'_>, signs: &[Sign<'_>]) -> bool {
    signs.iter().all(|sign| {
        let own = sign.of.group.magnitudes.iter().filter(|&&m| m != 0).count();
        group::is_negative(evidence.payload, sign.bit() + own) == (sign.of.found < 0.0)
    })
}
