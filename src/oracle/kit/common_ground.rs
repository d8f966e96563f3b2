//! The simplest of a port's failures, and what its failures have in common.
//!
//! One bug fails most of the dense streams, whose names then say nothing. The sparse streams differ
//! from each other in few [`features`](super::features), so the features whose streams all fail
//! point at the bug.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use super::features::{self, Features};
use super::judge::Fault;
use super::manifest::{Case, case_folder};
use crate::Result;
use crate::oracle::coding::PLANE_NAMES;
use crate::oracle::count;

/// How many failures are shown, and how many features are named at most.
const SHOWN: usize = 3;

/// A stream with more coefficients has so many features that its failure singles out none.
const MOST_SPARSE_COEFFICIENTS: usize = 64;

/// A case for which the port gave an output, with the faults of that output.
pub(super) struct Judged<'a> {
    pub(super) case: &'a Case,
    pub(super) faults: Vec<Fault>,
}

/// A judged case with its features.
struct Outcome<'a> {
    judged: &'a Judged<'a>,
    features: Features,
}

impl Outcome<'_> {
    fn is_right(&self) -> bool {
        self.judged.faults.is_empty()
    }

    /// Whether it is wrong, but by no more than one 8-bit code.
    fn is_slightly_wrong(&self) -> bool {
        !self.is_right() && self.judged.faults.iter().all(|fault| fault.is_slight)
    }

    fn is_dense(&self) -> bool {
        self.features.is_stream && self.features.size > MOST_SPARSE_COEFFICIENTS
    }
}

/// A paragraph on the failures among the cases of one kernel, if there are any.
pub(super) fn describe(kit: &Path, cases: &[Judged<'_>]) -> Result<Option<String>> {
    if cases.iter().all(|judged| judged.faults.is_empty()) {
        return Ok(None);
    }
    let outcomes = cases.iter().map(|judged| {
        let features = features::of_case(kit, judged.case)?;
        Ok(Outcome { judged, features })
    });
    let mut outcomes = outcomes.collect::<Result<Vec<_>>>()?;
    // Slight errors come last, unless they are the rule among the sparse streams.
    let sparse_failures = outcomes.iter().filter(|case| !case.is_dense() && !case.is_right());
    let (slight, gross): (Vec<&Outcome<'_>>, Vec<_>) =
        sparse_failures.partition(|case| case.is_slightly_wrong());
    let mostly_slight = slight.len() > gross.len();
    outcomes.sort_by_key(|case| {
        (case.is_dense(), case.is_slightly_wrong() != mostly_slight, case.features.size)
    });
    let (right, wrong): (Vec<_>, Vec<_>) = outcomes.iter().partition(|case| case.is_right());

    let (kernel, total) = (&cases[0].case.kernel, count(cases.len() as u64, "case"));
    let mut lines = vec![format!("{kernel} is wrong in {} of {total}. The simplest:", wrong.len())];
    for outcome in wrong.iter().take(SHOWN) {
        let Judged { case, faults } = outcome.judged;
        lines.push(format!("  {}: {}", case_folder(kernel, &case.name), case.proves));
        lines.push(format!("      {}.", faults[0].words));
        if outcome.features.size == 1 {
            lines.extend(faults[0].strongest.iter().map(|words| format!("      {words}")));
        }
    }
    lines.push("What the failures have in common:".into());
    let common = common_planes(&wrong).into_iter().chain(common_features(&wrong, &right));
    lines.extend(common.map(|sentence| format!("  {sentence}")));
    Ok(Some(lines.join("\n")))
}

fn common_planes(wrong: &[&Outcome<'_>]) -> Option<String> {
    let faults = || wrong.iter().flat_map(|case| &case.judged.faults);
    let planes = (0..3).filter(|&plane| faults().any(|fault| fault.planes[plane]));
    let planes: Vec<_> = planes.map(|plane| PLANE_NAMES[plane]).collect();
    matches!(planes.len(), 1 | 2)
        .then(|| format!("The errors lie only in {}.", planes.join(" and ")))
}

/// Sentences on the features that set the `wrong` cases apart. Those are sorted from the simplest.
fn common_features(wrong: &[&Outcome<'_>], right: &[&Outcome<'_>]) -> Vec<String> {
    let simplest = wrong[0];
    // Errors this small cross the boundary of a code by chance, so which cases have them says little.
    if simplest.is_slightly_wrong() {
        return vec![
            "The simplest are wrong by no more than one 8-bit code. That can be another rounding, \
             which --arith and --precision choose, or a slightly wrong constant. Try `compare \
             --explain` on a yuvf32 output, or --tolerance 1 to see the larger errors alone."
                .into(),
        ];
    }
    if right.iter().all(|case| case.features.size == 0) {
        return vec![
            "Every case with any data is wrong, so look at a step that all of them need.".into(),
        ];
    }
    // A dense stream can have a feature and hide its effect, in a crop or in tiny values.
    let telling = |case: &&Outcome<'_>| !case.is_dense() && !case.is_slightly_wrong();
    let [sparse_wrong, sparse_right] =
        [wrong, right].map(|cases| cases.iter().copied().filter(telling).collect::<Vec<_>>());
    if simplest.is_dense() {
        return vec![
            "Only streams of many coefficients are wrong. Run `compare` on a folder of the port's \
             stages for the simplest, to find the first step that goes wrong."
                .into(),
        ];
    }

    let (mut sentences, mut unexplained) = (Vec::new(), sparse_wrong.clone());
    let mut named = Vec::new();
    let scope = if simplest.features.is_stream { "sparse stream" } else { "case" };
    while sentences.len() < SHOWN {
        let best = fatal_features(&unexplained, &sparse_right);
        // Cases that share many features cannot tell which of those is at fault.
        let Some(&feature) = best.first().filter(|_| best.len() <= SHOWN) else { break };
        let (names, cases) = (best.join(", or with "), having(&sparse_wrong, feature));
        sentences.push(format!("Every {scope} with {names} is wrong ({cases} of {cases})."));
        unexplained.retain(|case| !case.features.names.contains(feature));
        named.push(feature);
    }
    let has_named =
        |case: &&&Outcome<'_>| named.iter().any(|&name| case.features.names.contains(name));
    sentences.push(match wrong.len() - wrong.iter().filter(has_named).count() {
        0 => "Every case without that is right.".into(),
        _ if named.is_empty() => "No one feature sets them apart from the right cases.".into(),
        left => format!("That leaves {} unexplained.", count(left as u64, "wrong case")),
    });
    sentences
}

/// Of the features that no `right` case has, those that the most `wrong` cases have. If several tie,
/// the result has the first and those that belong to the very same cases.
fn fatal_features<'a>(wrong: &[&'a Outcome<'_>], right: &[&Outcome<'_>]) -> Vec<&'a str> {
    let names = wrong.iter().flat_map(|case| &case.features.names).map(String::as_str);
    let fatal: BTreeSet<_> = names.filter(|name| having(right, name) == 0).collect();
    let Some(best) = fatal.iter().copied().min_by_key(|name| Reverse(having(wrong, name))) else {
        return Vec::new();
    };
    let goes_with_best = |name: &&str| {
        wrong
            .iter()
            .all(|case| case.features.names.contains(*name) == case.features.names.contains(best))
    };
    fatal.into_iter().filter(goes_with_best).collect()
}

fn having(cases: &[&Outcome<'_>], feature: &str) -> usize {
    cases.iter().filter(|case| case.features.names.contains(feature)).count()
}
