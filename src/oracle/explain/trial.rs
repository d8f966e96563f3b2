//! The candidate, what a sound decoder makes of its frame, and the scoring of models against it.

use rayon::prelude::*;

use super::arithmetic::{self, same_transform};
use super::fault::{Fault, Sound, Source};
use super::model::Model;
use super::model::blocks::Blocks;
use super::region::{Region, Regions};
use super::score::{Score, Tally};
use super::spectrum::{self, BandError};
use crate::oracle::coding::{Coding, Planes, zip};
use crate::oracle::difference::error;
use crate::oracle::history::{History, Sent};
use crate::pyrowave::decode::reference::Image;
use crate::pyrowave::{Frame, PixelFormat, Shape};
use crate::{Arithmetic, Backend, Error, Execution, Result};

/// How many arithmetics are measured on the whole picture. A large one gets half as many.
const RANKED: usize = 8;
const LARGE_PICTURE: usize = 1 << 22;

pub(super) struct Trial<'a> {
    execution: Execution,
    pub(super) shape: Shape,
    pub(super) coding: Coding,
    pub(super) blocks: Blocks<'a>,
    pub(super) history: &'a [Sent],
    pub(super) candidate: Planes,
    /// The score of the arithmetic that the caller compared with, and its error by band.
    pub(super) asked: Score,
    pub(super) bands: Vec<BandError>,
    /// The scores of that arithmetic and of the closest others, without any fault, best first.
    pub(super) ranking: Vec<Score>,
    /// The score that a fault has to beat: `asked`, unless another arithmetic is clearly closer.
    pub(super) base: Score,
    /// The right planes before their store, in the arithmetic of `base`.
    pub(super) values: Planes,
    /// The candidate's errors in that arithmetic, in codes or as values.
    pub(super) errors: Planes,
    pub(super) regions: Regions,
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        history: &'a History,
        frame: &Frame<'a>,
        format: PixelFormat,
        candidate: &[u8],
        execution: Execution,
    ) -> Result<Self> {
        let (shape, coding) = (frame.header.shape, Coding::new(format)?);
        let nothing = || [(); 3].map(|()| Image::zeros((0, 0)));
        let unscored = Score::empty(execution.arithmetic, coding);
        let mut trial = Self {
            execution: execution.with_backend(Backend::Auto),
            shape,
            coding,
            candidate: coding.unpack(shape, candidate)?,
            blocks: Blocks::new(frame)?,
            history: history.blocks(shape),
            asked: unscored,
            bands: Vec::new(),
            ranking: Vec::new(),
            base: unscored,
            values: nothing(),
            errors: nothing(),
            regions: Regions::default(),
        };
        trial.rest_on(execution.arithmetic)?;
        trial.bands = spectrum::by_band(shape, &trial.errors);
        trial.rank_arithmetics()?;
        let closest = trial.ranking[0];
        trial.base = trial.asked;
        if 10 * closest.difference.differing < 9 * trial.asked.difference.differing
            && closest.gross <= trial.asked.gross
        {
            trial.base = closest;
            trial.rest_on(closest.arithmetic)?;
        }
        Ok(trial)
    }

    /// Sets the values, the errors and the regions for an arithmetic.
    fn rest_on(&mut self, arithmetic: Arithmetic) -> Result<()> {
        for plane in 0..3 {
            self.values[plane] = self.plane(&Sound, plane, arithmetic);
            self.errors[plane] =
                zip(&self.values[plane], &self.candidate[plane], |value, found| {
                    error(self.coding.store(value, arithmetic), found)
                });
        }
        if arithmetic.fixed_point {
            let expected = self.fixed_picture()?;
            self.errors = [0, 1, 2].map(|i| zip(&expected[i], &self.candidate[i], error));
        }
        self.regions = Regions::new(self.shape, &self.errors);
        Ok(())
    }

    /// The model has only floats, and takes `fixed` for `spec`. So this comes from the decoder.
    fn fixed_picture(&self) -> Result<Planes> {
        let execution = self.execution.with_arithmetic(Arithmetic::FIXED);
        self.coding.unpack(self.shape, &self.coding.decode(&self.blocks.frame, execution)?)
    }

    fn rank_arithmetics(&mut self) -> Result<()> {
        let asked = self.execution.arithmetic;
        let count = RANKED >> u32::from(PixelFormat::Yuv8.packed_len(self.shape) > LARGE_PICTURE);
        let first = if asked.fixed_point { Arithmetic::SPEC } else { asked };
        self.ranking =
            self.rank(&Sound, &self.shortlist(&Sound, first, count), &self.regions.whole);
        // The fixed arithmetic lacks some formats, and is then no suspect.
        if let Ok(expected) = self.fixed_picture() {
            let scores = self.each(&self.regions.whole, |region| {
                let Image { width, samples, .. } = &expected[region.plane];
                let predicted = samples[region.lines[1][0] * width..].iter().copied().map(Some);
                self.measure(region, predicted, Arithmetic::FIXED, self.coding.rounding())
            });
            self.ranking.extend(scores.into_iter().reduce(Score::and));
            self.ranking.sort_by_key(|score| score.difference.differing);
            let worst = self.ranking.iter().rposition(|score| score.arithmetic != asked);
            self.ranking.remove(worst.unwrap_or(0));
        }
        let found = self.ranking.iter().find(|score| score.arithmetic == asked);
        self.asked = *found.ok_or_else(|| Error::argument("the arithmetic cannot run"))?;
        Ok(())
    }

    /// `first`, and the arithmetics in which a model does best on the worst plane's survey:
    /// `count` in all.
    pub(super) fn shortlist(
        &self,
        fault: &dyn Fault,
        first: Arithmetic,
        count: usize,
    ) -> Vec<Arithmetic> {
        let mut others = arithmetic::all(self.coding);
        others.retain(|&other| other != first);
        let survey = &self.regions.survey[self.regions.spot[0].plane..][..1];
        let best = self.rank(fault, &others, survey).into_iter().take(count - 1);
        let best: Vec<_> = best.map(|score| score.arithmetic).collect();
        others.retain(|other| best.contains(other));
        [first].into_iter().chain(others).collect()
    }

    /// A model's score in each arithmetic, the fewest differences first. Equals keep their order.
    pub(super) fn rank(
        &self,
        fault: &dyn Fault,
        arithmetics: &[Arithmetic],
        regions: &[Region],
    ) -> Vec<Score> {
        let model = Model::new(&self.blocks, fault);
        let parts = self.each(regions, |region| self.score(&model, fault, region, arithmetics));
        let together =
            |all: Vec<Score>, part| all.into_iter().zip(part).map(|(a, b)| a.and(b)).collect();
        let mut scores = parts.into_iter().reduce(together).unwrap_or_default();
        scores.sort_by_key(|score| score.difference.differing);
        scores
    }

    fn score(
        &self,
        model: &Model<'_>,
        fault: &dyn Fault,
        region: &Region,
        arithmetics: &[Arithmetic],
    ) -> Vec<Score> {
        let sources = model.sources(region);
        let mut decoded: Vec<(Arithmetic, Vec<f32>)> = Vec::new();
        let score = |&arithmetic: &Arithmetic| {
            let known = decoded.iter().position(|(other, _)| same_transform(*other, arithmetic));
            let index = known.unwrap_or_else(|| {
                let values = match &sources {
                    Some(sources) => model.gather(sources, arithmetic),
                    None => model.values(region, arithmetic),
                };
                decoded.push((arithmetic, values));
                decoded.len() - 1
            });
            let predicted = decoded[index].1.iter().enumerate().map(|(at, &value)| {
                match sources.as_ref().map(|sources| sources[at]) {
                    Some(Source::Unknown) => None,
                    Some(Source::Constant(sample)) => Some(sample),
                    _ => Some(fault.store(value, region.plane, self.coding, arithmetic)),
                }
            });
            self.measure(region, predicted, arithmetic, fault.slack(self.coding))
        };
        arithmetics.iter().map(score).collect()
    }

    /// Scores a region's samples, row by row. Those that are `None` are left out.
    fn measure(
        &self,
        region: &Region,
        mut predicted: impl Iterator<Item = Option<f32>>,
        arithmetic: Arithmetic,
        slack: f32,
    ) -> Score {
        let (found, errors) = (&self.candidate[region.plane], &self.errors[region.plane]);
        let (mut score, rounding) = (Score::empty(arithmetic, self.coding), self.coding.rounding());
        for &y in &region.lines[1] {
            for (&x, sample) in region.lines[0].iter().zip(&mut predicted) {
                let (Some(sample), at) = (sample, y * found.width + x) else { continue };
                let error = score.difference.add([x, y], sample, found.samples[at], 0.5);
                score.gross += u64::from(error.abs() > slack);
                score.before.add(errors.samples[at], rounding);
            }
        }
        score
    }

    /// A whole plane before its store.
    pub(super) fn plane(&self, fault: &dyn Fault, plane: usize, arithmetic: Arithmetic) -> Image {
        let model = Model::new(&self.blocks, fault);
        let stripes: Vec<_> = Region::stripes(self.shape, plane).collect();
        let samples = self.each(&stripes, |stripe| model.values(stripe, arithmetic)).concat();
        let (width, height) = self.shape.plane_size(plane);
        Image { width, height, samples }
    }

    /// The size of one plane's [`errors`](Self::errors).
    pub(super) fn tally(&self, plane: usize) -> Tally {
        let (mut tally, rounding) = (Tally::default(), self.coding.rounding());
        self.errors[plane].samples.iter().for_each(|&error| tally.add(error, rounding));
        tally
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
}
