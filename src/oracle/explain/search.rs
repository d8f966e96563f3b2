//! The one search that every fault goes through.
//!
//! A model is tried on a spot, then on a survey of the picture, and only then on all of it. So
//! hundreds can be tried, and what is named has been held against every sample.

use super::arithmetic;
use super::cause::Finding;
use super::evidence;
use super::fault::{Fault, Suspects};
use super::faults::{FITTED, TABLE};
use super::score::{Bar, Score};
use super::trial::Trial;
use crate::{Arithmetic, UnormStore};

/// How many faults of a family may be tried in every arithmetic.
const LEADERS: usize = 3;

/// In how many arithmetics a fault is tried on the whole picture.
const FINALISTS: usize = 4;

/// A fault whose model reproduces the candidate.
pub(super) fn by_model(trial: &Trial<'_>) -> Option<Finding> {
    if trial.base.difference.differing == 0 {
        return None;
    }
    let rival = evidence::left_by_offsets(trial);
    let mut best: Option<Finding> = None;
    for family in TABLE {
        if let Some(finding) = try_family(trial, &family(trial), rival)
            && best.as_ref().is_none_or(|best| match finding.is_proved == best.is_proved {
                true => 2 * left(&finding) < left(best),
                false => finding.is_proved,
            })
        {
            best = Some(finding);
        }
        if best.as_ref().is_some_and(|best| left(best) == 0) {
            break;
        }
    }
    best.or_else(|| FITTED.iter().find_map(|family| try_family(trial, &family(trial), rival)))
}

/// The differences that a finding's model leaves.
fn left(finding: &Finding) -> u64 {
    finding.remainder.map_or(0, |remainder| remainder.differing)
}

/// The first of the leading `suspects` that reproduces the candidate, or comes close.
///
/// `rival` is what a plain offset leaves, if one fits. On a smooth picture many a fault comes close
/// to an offset, so a model must then be exact, and leave no more than that.
fn try_family(trial: &Trial<'_>, suspects: &Suspects, rival: Option<u64>) -> Option<Finding> {
    let scores = trial.each(suspects, |fault| screen(trial, &**fault));
    let mut screened: Vec<_> =
        suspects.iter().zip(scores).filter_map(|(fault, score)| Some((fault, score?))).collect();
    for _ in 0..LEADERS {
        // A family lists its likelier faults first, and a small lead is chance.
        let squares = |(_, score): &(_, Score)| score.difference.squares;
        let least = screened.iter().map(squares).min_by(f64::total_cmp)?;
        let leader = screened.iter().position(|entry| 0.9 * squares(entry) <= least)?;
        let (fault, score) = screened.remove(leader);
        let bar = if rival.is_some() { Bar::Exact } else { fault.bar() };
        if let Some(finding) = prove(trial, &**fault, score, bar)
            && rival.is_none_or(|rival| left(&finding) <= rival)
        {
            return Some(finding);
        }
    }
    None
}

/// A fault's score on the survey, if it is promising there and on the spot.
fn screen(trial: &Trial<'_>, fault: &dyn Fault) -> Option<Score> {
    // A gross fault hides which unorm store the candidate has, and they round mid-grey apart.
    let base = trial.base.arithmetic;
    let unorm_store = match base.unorm_store {
        UnormStore::FixedPoint => UnormStore::NearestEven,
        _ => UnormStore::FixedPoint,
    };
    let mut likely = vec![base, Arithmetic { unorm_store, fixed_point: false, ..base }];
    // A faint fault can make the wrong arithmetic look closest, and only the right one shows it.
    if trial.base.gross < trial.base.difference.differing / 2 {
        likely.extend([trial.asked.arithmetic, Arithmetic::SPEC, Arithmetic::NVIDIA]);
    }
    let spot = trial.rank(fault, &likely, &trial.regions.spot)[0];
    if !spot.is_promising() && fault.bar() != Bar::Fitted {
        return None;
    }
    Some(trial.rank(fault, &[spot.arithmetic], &trial.regions.survey)[0])
        .filter(Score::is_promising)
}

fn prove(trial: &Trial<'_>, fault: &dyn Fault, screened: Score, bar: Bar) -> Option<Finding> {
    let asked =
        if trial.asked.arithmetic.fixed_point { Arithmetic::SPEC } else { trial.asked.arithmetic };
    let mut scores = Vec::new();
    if screened.difference.differing == 0 {
        scores = trial.rank(fault, &[asked, screened.arithmetic], &trial.regions.whole);
    }
    if scores.first().is_none_or(|best| best.difference.differing > 0) {
        // No arithmetic mends a gross error.
        if screened.gross > screened.before.gross / 2 + screened.before.differing / 20 {
            return None;
        }
        let finalists = trial.shortlist(fault, asked, FINALISTS);
        if !trial.rank(fault, &finalists, &trial.regions.survey).iter().any(Score::is_convincing) {
            return None;
        }
        scores = trial.rank(fault, &finalists, &trial.regions.whole);
    }
    let named = arithmetic::named(&scores, *scores.iter().find(|s| s.arithmetic == asked)?);
    let mut scores = named.into_iter().chain(scores);
    let proof = scores.clone().find(|score| score.proves(bar, trial.coding));
    let score = proof.or_else(|| scores.find(|score| score.suggests(bar, trial.coding)))?;
    let shown = named.map(|named| named.arithmetic).filter(|&named| named == score.arithmetic);
    let rounding = shown.map(|shown| format!(", with {},", arithmetic::describe(shown)));
    let outcome = match proof.is_some() {
        true => "reproduces the candidate".into(),
        false => {
            let share = 100.0 * (1.0 - score.difference.squares / score.before.squares);
            format!(
                "removes {share:.1} % of the squared error, but leaves more than rounding, so this is not proved"
            )
        }
    };
    let (cause, claim) = fault.describe(trial.coding);
    let summary = format!("{claim} A model of this{} {outcome}.", rounding.unwrap_or_default());
    let (is_proved, pattern, remainder) =
        (proof.is_some(), fault.pattern(), Some(score.difference));
    Some(Finding { cause, is_proved, pattern, arithmetic: shown, summary, remainder })
}
