//! The simplest of a port's failures, and what its failures have in common.
//!
//! One bug fails most of the dense streams, whose names then say nothing. The sparse streams differ
//! from each other in few [`features`](super::features), so the features whose streams all fail
//! point at the bug.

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
    outcomes.sort_by_key(|outcome| outcome.features.size);
    let (right, wrong): (Vec<_>, Vec<_>) =
        outcomes.iter().partition(|outcome| outcome.judged.faults.is_empty());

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
    let faults: Vec<_> = wrong.iter().flat_map(|outcome| &outcome.judged.faults).collect();
    let mut common = common_errors(&faults);
    // Errors this small cross a code's boundary by chance, so which cases show them means little.
    if !faults.iter().all(|fault| fault.is_slight) {
        common.extend(common_features(&wrong, &right));
    }
    lines.push("What the failures have in common:".into());
    lines.extend(common.iter().map(|sentence| format!("  {sentence}")));
    Ok(Some(lines.join("\n")))
}

fn common_errors(faults: &[&Fault]) -> Vec<String> {
    let mut sentences = Vec::new();
    let planes = (0..3).filter(|&plane| faults.iter().any(|fault| fault.planes[plane]));
    let planes: Vec<_> = planes.map(|plane| PLANE_NAMES[plane]).collect();
    if matches!(planes.len(), 1 | 2) {
        sentences.push(format!("The errors lie only in {}.", planes.join(" and ")));
    }
    if faults.iter().all(|fault| fault.is_slight) {
        sentences.push(
            "No error is above one 8-bit code. That can be another rounding, which --arith and \
             --precision choose, or a slightly wrong constant. `compare --explain` on a case's \
             yuvf32 output tells them apart."
                .into(),
        );
    }
    sentences
}

/// Names the features whose cases all fail, starting from the simplest failure. Both lists are
/// sorted from the simplest case.
fn common_features(wrong: &[&Outcome<'_>], right: &[&Outcome<'_>]) -> Vec<String> {
    if right.is_empty() {
        return vec!["No case is right, so the fault is in a step that every case needs.".into()];
    }
    let having = |cases: &[&Outcome<'_>], feature: &String| {
        cases.iter().filter(|case| case.features.names.contains(feature)).count()
    };
    let (mut sentences, mut unexplained) = (Vec::new(), wrong.to_vec());
    for simplest in wrong {
        if sentences.len() == SHOWN
            || !unexplained.iter().any(|&case| std::ptr::eq(case, *simplest))
        {
            continue;
        }
        let fatal = simplest.features.names.iter().filter(|&name| having(right, name) == 0);
        let Some(most) = fatal.clone().map(|name| having(&unexplained, name)).max() else {
            continue;
        };
        let is_dense =
            simplest.features.is_stream && simplest.features.size > MOST_SPARSE_COEFFICIENTS;
        let best: Vec<_> = fatal.filter(|&name| having(&unexplained, name) == most).collect();
        if is_dense && (most < wrong.len() || best.len() > SHOWN) {
            break;
        }
        let names: Vec<_> = best.iter().map(|name| name.as_str()).collect();
        let cases = count(having(wrong, best[0]) as u64, "case");
        sentences.push(format!("Every case with {} is wrong ({cases}).", names.join(", or with ")));
        unexplained.retain(|case| !case.features.names.contains(best[0]));
    }
    let simplest = &wrong[0].features;
    sentences.push(match unexplained.len() {
        0 => "Every other case is right.".into(),
        _ if sentences.is_empty()
            && simplest.is_stream
            && simplest.size > MOST_SPARSE_COEFFICIENTS =>
        {
            "Only streams of many coefficients are wrong, and no one feature accounts for them. \
             `compare` on a folder of the port's stages finds the first step that goes wrong."
                .into()
        }
        _ if sentences.is_empty() => "No one feature sets them apart from the right cases.".into(),
        left => format!("That leaves {} unexplained.", count(left as u64, "wrong case")),
    });
    sentences
}
