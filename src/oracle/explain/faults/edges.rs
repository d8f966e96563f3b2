//! Wrong samples beyond a border or a tile.

use super::bands::{level_name, levels};
use crate::oracle::coding::Coding;
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Suspects, suspects};
use crate::oracle::explain::model::edges::{Edges, Extension};
use crate::oracle::explain::trial::Trial;
use crate::oracle::pattern::{Pattern, PatternKind, Step};

/// Each extension with its words. The first is the right one.
const EXTENSIONS: [(Extension, &str); 10] = [
    (Extension::Mirror, "a mirror"),
    (Extension::BandRepeatingMirror, "each band's own mirror, which always repeats the edge texel"),
    (Extension::BandClamp, "each band's edge texel"),
    (Extension::BandMirror, "each band's own mirror, which never repeats the edge texel"),
    (Extension::RepeatingMirror, "a mirror that repeats the edge sample"),
    (Extension::Clamp, "the edge sample"),
    (Extension::LateRepeatingMirror, "a mirror that repeats the edge sample"),
    (Extension::LateClamp, "the edge sample"),
    (Extension::Zero, "zeros"),
    (Extension::Wrap, "the opposite edge"),
];

const SIDES: [([[bool; 2]; 2], &str); 9] = [
    ([[true, true], [true, true]], ""),
    ([[true, true], [false, false]], " to the left and right"),
    ([[false, false], [true, true]], " above and below"),
    ([[true, false], [true, false]], " to the left and above"),
    ([[false, true], [false, true]], " to the right and below"),
    ([[true, false], [false, false]], " to the left"),
    ([[false, true], [false, false]], " to the right"),
    ([[false, false], [true, false]], " above"),
    ([[false, false], [false, true]], " below"),
];

#[derive(Clone, Copy)]
struct WrongEdges {
    edges: Edges,
    /// The level that has the fault, or `None` if every level has it.
    level: Option<usize>,
}

impl Fault for WrongEdges {
    fn edges(&self, level: usize) -> Edges {
        if self.level.is_none_or(|faulty| faulty == level) { self.edges } else { Edges::RIGHT }
    }

    fn pattern(&self) -> Option<Pattern> {
        let (cause, claim) = self.claim();
        pattern(&cause, claim)
    }

    fn describe(&self, _: Coding) -> (Cause, String) {
        let (cause, claim) = self.claim();
        let claim = format!("{claim} {}", advice(&cause));
        (cause, claim)
    }
}

impl WrongEdges {
    fn claim(&self) -> (Cause, String) {
        let Edges { border, seam, sides } = self.edges;
        let sides = SIDES.iter().find(|known| known.0 == sides).map_or("", |known| known.1);
        let read = EXTENSIONS.iter().find(|known| known.0 == seam.unwrap_or(border));
        let reads = format!("{} reads {}{sides}", level_name(self.level), read.map_or("", |r| r.1));
        match seam {
            Some(_) => (
                Cause::TileSeams,
                format!(
                    "The tile seams are wrong: beyond each 32x32 tile, {reads} instead of the \
                     neighbouring tiles."
                ),
            ),
            None => {
                (Cause::Mirroring, format!("The mirroring is wrong: beyond the borders, {reads}."))
            }
        }
    }
}

/// The description of a stage that has errors at its borders or on its seams.
pub(in crate::oracle) fn pattern(cause: &Cause, evidence: String) -> Option<Pattern> {
    match cause {
        Cause::Mirroring => Some(Pattern::new(PatternKind::Border, evidence, &[Step::Mirroring])),
        Cause::TileSeams => Some(Pattern::new(
            PatternKind::TilePosition,
            evidence,
            &[Step::ApronLoad, Step::ApronPass],
        )),
        _ => None,
    }
}

pub(in crate::oracle) fn advice(cause: &Cause) -> &'static str {
    match cause {
        Cause::TileSeams => "A tile needs an apron of 4 interleaved samples on every side.",
        _ => "The interleaved samples mirror at the coded size, and index -1 reads 1.",
    }
}

/// The rules and levels that do best on the spot, each on every choice of sides.
pub(super) fn extensions(trial: &Trial<'_>) -> Suspects {
    const LEADERS: usize = 6;
    let all = || EXTENSIONS.into_iter().map(|(extension, _)| extension);
    let edges = (all().skip(1).map(|border| Edges { border, ..Edges::RIGHT }))
        .chain(all().map(|seam| Edges { seam: Some(seam), ..Edges::RIGHT }))
        .chain(all().skip(1).map(|border| Edges { border, seam: Some(border), ..Edges::RIGHT }));
    let faults: Vec<_> =
        edges.flat_map(|edges| levels().map(move |level| WrongEdges { edges, level })).collect();
    let scores = trial
        .each(&faults, |fault| trial.rank(fault, &[trial.base.arithmetic], &trial.regions.spot)[0]);
    let mut leaders: Vec<_> = faults.into_iter().zip(scores).collect();
    leaders.retain(|(_, score)| score.difference.squares < 0.9 * score.before.squares);
    leaders.sort_by(|(_, a), (_, b)| a.difference.squares.total_cmp(&b.difference.squares));
    suspects(leaders.into_iter().take(LEADERS).flat_map(|(fault, _)| {
        SIDES.map(|(sides, _)| WrongEdges { edges: Edges { sides, ..fault.edges }, ..fault })
    }))
}
