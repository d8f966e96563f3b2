//! Wrong samples beyond a border or a tile: by a model if one fits, else by the errors' place.

use super::trial::{Finding, Trial, energy};
use super::{Cause, place};
use crate::Result;
use crate::oracle::coding::zip;
use crate::oracle::difference::error;
use crate::oracle::wavelet::{Edges, Extension};
use crate::pyrowave::bitstream::layout::LEVELS;
use crate::pyrowave::decode::reference::Image;

/// Up to this many pixels, every model is tried. In a larger picture even the coarsest level has
/// an inside, so the place of the errors tells which models are worth the time.
const SMALL_PICTURE: usize = 1 << 19;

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
struct Model {
    edges: Edges,
    /// `None` for every level.
    level: Option<usize>,
}

impl Model {
    fn all() -> Vec<Self> {
        let wrong = || Extension::ALL.into_iter().filter(|&rule| rule != Extension::Mirror);
        let edges = (wrong().map(|border| Edges { border, ..Edges::RIGHT }))
            .chain(Extension::ALL.map(|seam| Edges { seam: Some(seam), ..Edges::RIGHT }))
            .chain(wrong().map(|border| Edges { border, seam: Some(border), ..Edges::RIGHT }));
        let levels = || [None].into_iter().chain((0..LEVELS).map(Some));
        edges.flat_map(|edges| levels().map(move |level| Self { edges, level })).collect()
    }

    /// The same fault on each of [`SIDES`].
    fn on_some_sides(self) -> [Self; 9] {
        SIDES.map(|(sides, _)| Self { edges: Edges { sides, ..self.edges }, ..self })
    }

    fn cause(self) -> Cause {
        if self.edges.seam.is_some() { Cause::TileSeams } else { Cause::Mirroring }
    }

    /// The reference's plane, plus what this fault adds to `right`, the same under linear steps.
    fn plane(self, trial: &Trial<'_>, plane: usize, right: &Image) -> Image {
        let edges = |level| match self.level {
            Some(faulty) if faulty != level => Edges::RIGHT,
            _ => self.edges,
        };
        let added = zip(&trial.linear(plane, |_| true, edges), right, |wrong, right| wrong - right);
        let arithmetic = trial.closest().arithmetic;
        zip(&trial.planes(arithmetic)[plane], &added, |value, added| {
            trial.coding.store(value + added, arithmetic)
        })
    }

    fn describe(self) -> String {
        let levels = self.level.map_or("every level".into(), |level| format!("level {level}"));
        let sides = SIDES.iter().find(|(sides, _)| *sides == self.edges.sides).map_or("", |s| s.1);
        match self.edges.seam {
            Some(seam) => format!(
                "The tile seams are wrong: beyond each 32x32 tile, {levels} reads {}{sides} \
                 instead of the neighbouring tiles.",
                seam.describe()
            ),
            None => format!(
                "The mirroring is wrong: beyond the borders, {levels} reads {}{sides}.",
                self.edges.border.describe()
            ),
        }
    }
}

fn advice(cause: &Cause) -> &'static str {
    match cause {
        Cause::TileSeams => "A tile needs an apron of 4 interleaved samples on every side.",
        _ => "The interleaved samples mirror at the coded size, and index -1 reads 1.",
    }
}

pub(super) fn find(trial: &Trial<'_>) -> Result<Option<Finding>> {
    let place = place::find(trial);
    let mut models = Model::all();
    let (width, height) = trial.coded_size(0);
    if width * height > SMALL_PICTURE {
        models.retain(|model| {
            place.as_ref().is_some_and(|place| {
                place.cause == model.cause() && model.level.is_none_or(|l| l == place.level)
            })
        });
    }
    let by_place = place.map(|place| Finding {
        summary: format!("{} {}", place.evidence, advice(&place.cause)),
        cause: place.cause,
        arithmetic: None,
        remainder: None,
    });
    Ok(by_model(trial, &models).or(by_place))
}

fn by_model(trial: &Trial<'_>, models: &[Model]) -> Option<Finding> {
    // Linear steps miss the roundings to f16, so they can only account for larger errors.
    if models.is_empty() || trial.closest().gross == 0 {
        return None;
    }
    let right = [0, 1, 2].map(|plane| trial.linear(plane, |_| true, |_| Edges::RIGHT));
    let worst = trial.worst_plane();
    let errors = trial.errors(worst, trial.closest().arithmetic);
    // The squared error that a model leaves where the candidate is wrong, and everywhere.
    let left = |model: &Model| {
        let left = zip(&model.plane(trial, worst, &right[worst]), &trial.candidate[worst], error);
        let where_wrong = zip(&left, &errors, |left, error| if error == 0.0 { 0.0 } else { left });
        (*model, energy(&where_wrong), energy(&left))
    };
    let mut leaders = trial.each(models, left);
    let before = energy(&errors);
    leaders.retain(|&(_, where_wrong, _)| where_wrong < before / 2.0);
    leaders.sort_by(|a, b| a.1.total_cmp(&b.1));
    let variants: Vec<_> = leaders.iter().take(3).flat_map(|l| l.0.on_some_sides()).collect();
    let (model, ..) = trial.each(&variants, left).into_iter().min_by(|a, b| a.2.total_cmp(&b.2))?;
    let predicted = [0, 1, 2].map(|plane| model.plane(trial, plane, &right[plane]));
    let score = trial.score(&predicted, trial.closest().arithmetic);
    trial.passes(score).then(|| Finding {
        cause: model.cause(),
        arithmetic: None,
        summary: format!(
            "{} A model of this reproduces the candidate. {}",
            model.describe(),
            advice(&model.cause())
        ),
        remainder: Some(score.difference),
    })
}
