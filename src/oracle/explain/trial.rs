//! The candidate, the reference's stages in each arithmetic, and the test that a model must pass.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Cause, arithmetic};
use crate::oracle::coding::{Coding, Planes, zip};
use crate::oracle::difference::error;
use crate::oracle::wavelet::{self, Edges};
use crate::oracle::{Comparison, Difference, StageId};
use crate::pyrowave::bitstream::layout::{Band, LEVELS};
use crate::pyrowave::decode::reference::{Image, dequantise, synthesise};
use crate::pyrowave::{Frame, PixelFormat, Shape};
use crate::shader::SIMD_WIDTH;
use crate::{Arithmetic, Backend, Execution, HalfStore, Result};

/// Among fewer differences than this, some model would fit by chance.
const FEWEST_DIFFERENCES: u64 = 16;

pub(super) type Bands = HashMap<StageId, Image>;

pub(super) struct Finding {
    pub(super) cause: Cause,
    pub(super) arithmetic: Option<Arithmetic>,
    pub(super) summary: String,
    pub(super) remainder: Option<Difference>,
}

/// How far the candidate is from one prediction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Score {
    pub(super) arithmetic: Arithmetic,
    pub(super) difference: Difference,
    /// The errors that are too large for rounding.
    pub(super) gross: u64,
}

/// A model that has passed, in the arithmetic that suits it best.
pub(super) struct Fit {
    pub(super) score: Score,
    /// Whether that arithmetic is far enough ahead of the asked one to be named.
    shows_arithmetic: bool,
}

impl Fit {
    pub(super) fn finding(&self, cause: Cause, claim: &str) -> Finding {
        let arithmetic = self.shows_arithmetic.then_some(self.score.arithmetic);
        let rounding = arithmetic.map(|a| format!(", with {},", arithmetic::describe(a)));
        let summary = format!(
            "{claim} A model of this{} reproduces the candidate.",
            rounding.unwrap_or_default()
        );
        Finding { cause, arithmetic, summary, remainder: Some(self.score.difference) }
    }
}

pub(super) struct Trial<'a> {
    frame: Frame<'a>,
    execution: Execution,
    pub(super) shape: Shape,
    pub(super) coding: Coding,
    pub(super) candidate: Planes,
    /// The dequantised bands, stored to nearest and toward zero.
    bands: [Bands; 2],
    /// The reference's planes before their store, for each of [`arithmetic::TRANSFORMS`].
    planes: Vec<Planes>,
    /// Each arithmetic without any fault, best first.
    pub(super) ranking: Vec<Score>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        frame: &Frame<'a>,
        format: PixelFormat,
        candidate: &[u8],
        execution: Execution,
    ) -> Result<Self> {
        let (shape, coding) = (frame.header.shape, Coding::new(format)?);
        let mut trial = Self {
            frame: *frame,
            execution: execution.with_backend(Backend::Auto),
            shape,
            coding,
            candidate: coding.unpack(shape, candidate)?,
            bands: Default::default(),
            planes: Vec::new(),
            ranking: Vec::new(),
        };
        trial.bands = [
            trial.dequantise(SIMD_WIDTH, Arithmetic::SPEC)?,
            trial.dequantise(SIMD_WIDTH, Arithmetic::NVIDIA)?,
        ];
        for arithmetic in arithmetic::TRANSFORMS {
            trial.planes.push(trial.synthesise(trial.bands(arithmetic), arithmetic)?);
        }
        trial.ranking = trial.rank(|a| trial.score(&trial.store(trial.planes(a), a), a));
        Ok(trial)
    }

    /// The score of the arithmetic that the caller compared with.
    pub(super) fn asked(&self) -> Score {
        self.asked_among(&self.ranking)
    }

    fn asked_among(&self, scores: &[Score]) -> Score {
        let asked = |score: &&Score| arithmetic::alike(score.arithmetic, self.execution.arithmetic);
        *scores.iter().find(asked).unwrap_or(&scores[0])
    }

    /// The score that a fault's model has to beat.
    pub(super) fn closest(&self) -> Score {
        self.ranking[0]
    }

    pub(super) fn bands(&self, arithmetic: Arithmetic) -> &Bands {
        &self.bands[usize::from(arithmetic.half_store == HalfStore::TowardZero)]
    }

    pub(super) fn planes(&self, arithmetic: Arithmetic) -> &Planes {
        &self.planes[arithmetic::transform_index(arithmetic)]
    }

    pub(super) fn store(&self, planes: &Planes, arithmetic: Arithmetic) -> Planes {
        planes.each_ref().map(|plane| self.coding.store_plane(plane, arithmetic))
    }

    /// The errors of a plane against the reference, in samples.
    pub(super) fn errors(&self, plane: usize, arithmetic: Arithmetic) -> Image {
        zip(&self.planes(arithmetic)[plane], &self.candidate[plane], |value, found| {
            error(self.coding.store(value, arithmetic), found)
        })
    }

    /// The plane with the most error, on which hypotheses are screened.
    pub(super) fn worst_plane(&self) -> usize {
        let squares = [0, 1, 2].map(|i| energy(&self.errors(i, self.closest().arithmetic)));
        (0..3).max_by(|&a, &b| squares[a].total_cmp(&squares[b])).unwrap_or(0)
    }

    /// The size of a plane before its crop.
    pub(super) fn coded_size(&self, plane: usize) -> (usize, usize) {
        let (width, height) = self.shape.band_size(self.shape.last_level(plane));
        (2 * width, 2 * height)
    }

    pub(super) fn dequantise(&self, simd_width: usize, arithmetic: Arithmetic) -> Result<Bands> {
        let execution = self.execution.with_arithmetic(arithmetic);
        let image = |band: &Band| dequantise(&self.frame, band, simd_width, execution);
        self.shape.bands().map(|band| Ok((StageId::of(&band), image(&band)?))).collect()
    }

    pub(super) fn synthesise(&self, bands: &Bands, arithmetic: Arithmetic) -> Result<Planes> {
        let execution = self.execution.with_arithmetic(arithmetic);
        let band = |band: &Band| Ok(bands[&StageId::of(band)].clone());
        let plane = |plane| synthesise(self.shape, plane, band, |_, _| (), execution);
        Ok([plane(0)?, plane(1)?, plane(2)?])
    }

    /// What the `chosen` bands add to a plane under the linear transform, with each level's edges.
    pub(super) fn linear(
        &self,
        plane: usize,
        chosen: impl Fn(StageId) -> bool,
        edges: impl Fn(usize) -> Edges,
    ) -> Image {
        let coded = self.bands(self.closest().arithmetic);
        let mut low = None;
        for level in (self.shape.last_level(plane)..LEVELS).rev() {
            let ids = [0, 1, 2, 3].map(|kind| StageId::band(plane, level, kind));
            let mut bands = ids.map(|id| coded.get(&id).filter(|_| chosen(id)));
            bands[0] = bands[0].or(low.as_ref());
            if bands.iter().any(Option::is_some) {
                low = Some(wavelet::synthesise(bands, self.shape.band_size(level), edges(level)));
            }
        }
        let size = self.shape.plane_size(plane);
        low.map_or_else(|| Image::zeros(size), |image| wavelet::resize(&image, size, None))
    }

    /// `work` for each item, on the caller's threads.
    pub(super) fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync + Send,
    ) -> Vec<R> {
        match self.execution.threads() {
            1 => items.iter().map(work).collect(),
            _ => items.par_iter().map(work).collect(),
        }
    }

    pub(super) fn score(&self, predicted: &Planes, arithmetic: Arithmetic) -> Score {
        self.score_within(predicted, arithmetic, self.coding.rounding())
    }

    /// Like [`Self::score`], for a model whose own rounding comes to `slack`.
    pub(super) fn score_within(
        &self,
        predicted: &Planes,
        arithmetic: Arithmetic,
        slack: f32,
    ) -> Score {
        let pairs = predicted.iter().zip(&self.candidate);
        let samples = pairs.flat_map(|(a, b)| a.samples.iter().zip(&b.samples));
        Score {
            arithmetic,
            gross: samples.filter(|&(&a, &b)| error(a, b).abs() > slack).count() as u64,
            difference: Comparison::between(predicted, &self.candidate, self.coding).total(),
        }
    }

    /// Among equals, the order of [`arithmetic::all`] stays.
    fn rank(&self, score: impl Fn(Arithmetic) -> Score + Sync + Send) -> Vec<Score> {
        let mut scores = self.each(&arithmetic::all(), |&arithmetic| score(arithmetic));
        scores.sort_by_key(|score| score.difference.differing);
        scores
    }

    /// Whether a model has taken enough of the error away to be worth trying in each arithmetic.
    pub(super) fn is_promising(&self, score: Score) -> bool {
        let before = self.closest();
        score.difference.squares <= before.difference.squares / 2.0
            || score.difference.differing <= before.difference.differing / 2
    }

    /// Whether a model accounts for the candidate. It must remove 95 % of the differences and
    /// leave only rounding; or, since the candidate may round in a way that we cannot, remove
    /// 99.5 % of the errors that are too large for rounding and most of the squared error.
    pub(super) fn passes(&self, after: Score) -> bool {
        let before = self.closest();
        let exact =
            after.gross == 0 && after.difference.differing <= before.difference.differing / 20;
        let close = before.gross >= FEWEST_DIFFERENCES
            && after.gross <= before.gross / 200
            && after.difference.squares <= before.difference.squares / 4.0;
        before.difference.differing >= FEWEST_DIFFERENCES && (exact || close)
    }

    /// Tries a model in each arithmetic, if it is promising in the closest.
    pub(super) fn fit(&self, score: impl Fn(Arithmetic) -> Score + Sync + Send) -> Option<Fit> {
        if !self.is_promising(score(self.closest().arithmetic)) {
            return None;
        }
        let scores = self.rank(score);
        let named = arithmetic::named(&scores, self.asked_among(&scores));
        let score = named.unwrap_or(scores[0]);
        self.passes(score).then_some(Fit { score, shows_arithmetic: named.is_some() })
    }

    /// Like [`Self::fit`], for a model that decodes the frame again.
    pub(super) fn fit_decoder(
        &self,
        decode: impl Fn(Arithmetic) -> Result<Planes>,
    ) -> Result<Option<Fit>> {
        let score = |planes: &Planes, a| self.score(&self.store(planes, a), a);
        // The first transform is that of `spec`, which is the quickest.
        let [quickest, others @ ..] = arithmetic::TRANSFORMS;
        let mut planes = vec![decode(quickest)?];
        let rounding =
            Arithmetic { unorm_store: self.closest().arithmetic.unorm_store, ..quickest };
        if !self.is_promising(score(&planes[0], rounding)) {
            return Ok(None);
        }
        for arithmetic in others {
            planes.push(decode(arithmetic)?);
        }
        Ok(self.fit(|a| score(&planes[arithmetic::transform_index(a)], a)))
    }
}

/// The sum of the squares of the finite samples.
pub(super) fn energy(image: &Image) -> f64 {
    image.samples.iter().filter(|x| x.is_finite()).map(|&x| f64::from(x).powi(2)).sum()
}
