//! Finding the layout that makes the smoothest picture of some tiled data.
//!
//! `docs/internals/identify.md` explains the score and its thresholds.

mod layouts;
mod roughness;
mod samples;

use std::fmt;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use self::layouts::Layout;
use self::roughness::{Judge, Verdict};
use self::samples::Samples;
use super::{Config, Mode, Surface, SurfaceOptions};
use crate::{Error, Execution, Result, Threading};

/// The best picture is a safe answer if it leads the runner-up by this much, in units of the lead
/// that chance would give.
const DECISIVE: f64 = 1.0;

/// What is known of a layout already, and so is not searched for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Known {
    /// The swizzle mode.
    pub mode: Option<Mode>,
    /// The GPU.
    pub config: Option<Config>,
    /// The surface's pipeBankXor.
    pub pipe_bank_xor: Option<u32>,
}

/// One way in which a surface may be laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// The swizzle mode.
    pub mode: Mode,
    /// The GPU.
    pub config: Config,
    /// The surface's pipeBankXor.
    pub pipe_bank_xor: u32,
}

impl Choice {
    /// Puts the choices that differ least from the defaults first.
    fn sort_key(&self) -> (bool, Option<usize>, u32, u32) {
        let config = Config::ALL.iter().position(|&config| config == self.config);
        (self.pipe_bank_xor != 0, config, self.mode.number(), self.pipe_bank_xor)
    }
}

/// One picture that the data may hold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// About the mean number of bits between neighbouring elements. Lower is smoother.
    pub score: f64,
    /// The choice that gives this picture and differs least from the defaults.
    pub choice: Choice,
    /// The other choices that give the very same bytes.
    pub same_bytes: Vec<Choice>,
}

/// What a [`LayoutSearch`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Identification {
    /// Every different picture, smoothest first. There is at least one.
    pub candidates: Vec<Candidate>,
    /// Why the first is no safe answer, if it is not.
    pub doubt: Option<Doubt>,
}

/// Why the data cannot decide between layouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// All its elements are the same.
    Uniform,
    /// Another picture is about as smooth as the best.
    CloseRunnerUp,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uniform => "all its elements are the same",
            Self::CloseRunnerUp => {
                "another candidate is about as smooth. It may be too flat or too noisy, have \
                 another size or offset, or be multisampled or compressed with DCC or HTILE"
            }
        })
    }
}

/// Gives the mean red, green, blue and alpha of one element of a compressed format.
type MeanColour = Box<dyn Fn(&[u8]) -> [u8; 4] + Send + Sync>;

/// A search through the modes, configurations and pipeBankXors that a 2D surface may have.
///
/// ```
/// use bitmirror::Execution;
/// use bitmirror::detile::{Known, LayoutSearch, Mode, Surface, SurfaceOptions};
///
/// let (options, execution) = (SurfaceOptions::default(), Execution::default());
/// let ramp: Vec<u8> = (0..128 * 128).map(|i| (i % 128 + i / 128) as u8).collect();
/// let surface = Surface::new(Mode::from_number(5)?, 1, 128, 128, options)?;
/// let mut tiled = vec![0; surface.tiled_bytes()];
/// surface.tile(&ramp, 0, &mut tiled, execution)?;
///
/// let search = LayoutSearch::new(1, (128, 128), options, 0, Known::default())?;
/// let best = &search.run(&tiled, execution)?.candidates[0];
/// assert_eq!(best.choice.mode.number(), 5);
/// # Ok::<(), bitmirror::Error>(())
/// ```
pub struct LayoutSearch {
    layouts: Vec<Layout>,
    element_bytes: usize,
    mean_colour: Option<MeanColour>,
}

impl LayoutSearch {
    /// Prepares to look at one `level` of a surface, which is described as for [`Surface::new`].
    /// The configuration and the pipeBankXor of `options` are not used.
    ///
    /// # Errors
    /// The surface is a volume, or no layout fits its description and what is `known`.
    pub fn new(
        element_bytes: u32,
        (width, height): (u32, u32),
        options: SurfaceOptions,
        level: u32,
        known: Known,
    ) -> Result<Self> {
        if options.depth.is_some() {
            return Err(Error::argument("the layout of a volume cannot be searched for"));
        }
        let surface = |choice: Choice| {
            let options =
                options.with_config(choice.config).with_pipe_bank_xor(choice.pipe_bank_xor);
            Surface::new(choice.mode, element_bytes, width, height, options)
        };
        let layouts = layouts::all(&surface, options.layers, level, known)?;
        Ok(Self { layouts, element_bytes: element_bytes as usize, mean_colour: None })
    }

    /// The same, for a compressed format: `mean_colour` gives the mean red, green, blue and alpha of
    /// an element, and those are compared in place of its packed bits.
    #[must_use]
    pub fn with_mean_colour(
        self,
        mean_colour: impl Fn(&[u8]) -> [u8; 4] + Send + Sync + 'static,
    ) -> Self {
        Self { mean_colour: Some(Box::new(mean_colour)), ..self }
    }

    /// The fewest and the most bytes that the surface takes in any of the layouts.
    pub fn tiled_bytes(&self) -> RangeInclusive<usize> {
        let sizes = || self.layouts.iter().map(|layout| layout.tiled_bytes);
        sizes().min().unwrap_or(0)..=sizes().max().unwrap_or(0)
    }

    /// Ranks the layouts that fit into `tiled` by how smooth a picture they make of it.
    ///
    /// # Errors
    /// `tiled` is too short for any layout.
    pub fn run(&self, tiled: &[u8], execution: Execution) -> Result<Identification> {
        let layouts: Vec<_> =
            self.layouts.iter().filter(|l| l.tiled_bytes <= tiled.len()).collect();
        let Some(used_bytes) = layouts.iter().map(|layout| layout.used_bytes).max() else {
            let (found, least) = (tiled.len(), *self.tiled_bytes().start());
            let cause =
                format!("there are {found} bytes, but the surface needs {least} at the least");
            return Err(Error::argument(cause));
        };
        let samples =
            Samples::new(&tiled[..used_bytes], self.element_bytes, self.mean_colour.as_ref());
        let pictures = rank(&layouts, &samples, execution.threading != Threading::Single);
        let doubt = match &pictures[..] {
            _ if samples.is_uniform() => Some(Doubt::Uniform),
            [best, second, ..] if best.verdict.lead_over(&second.verdict) < DECISIVE => {
                Some(Doubt::CloseRunnerUp)
            }
            _ => None,
        };
        let candidates = pictures.into_iter().map(|Picture { verdict, mut choices }| Candidate {
            score: verdict.score,
            choice: choices.remove(0),
            same_bytes: choices,
        });
        Ok(Identification { candidates: candidates.collect(), doubt })
    }
}

/// One picture, and every choice that gives it.
struct Picture {
    verdict: Verdict,
    choices: Vec<Choice>,
}

/// Every different picture, smoothest first.
fn rank(layouts: &[&Layout], samples: &Samples, parallel: bool) -> Vec<Picture> {
    let judge = Judge::new(samples, layouts.iter().map(|layout| &layout.dispatches[0]));
    let try_keys = |layout: &&Layout| {
        let keys: Vec<u32> = layout.choices.keys().copied().collect();
        let of_layers = layout.dispatches.iter().map(|dispatch| judge.verdicts(dispatch, &keys));
        let verdicts =
            of_layers.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.and(b)).collect());
        let pairs = verdicts.into_iter().flatten().zip(layout.choices.values().cloned());
        pairs.map(|(verdict, choices)| Picture { verdict, choices }).collect::<Vec<_>>()
    };
    let mut all: Vec<Picture> = match parallel {
        true => layouts.par_iter().flat_map_iter(try_keys).collect(),
        false => layouts.iter().flat_map(try_keys).collect(),
    };

    all.sort_by(|a, b| {
        a.verdict.digest.cmp(&b.verdict.digest).then(a.verdict.score.total_cmp(&b.verdict.score))
    });
    all.dedup_by(|next, kept| {
        let same = next.verdict.digest == kept.verdict.digest;
        if same {
            kept.choices.append(&mut next.choices);
        }
        same
    });
    all.iter_mut().for_each(|picture| picture.choices.sort_by_key(Choice::sort_key));
    all.sort_by(|a, b| {
        let sort_key = |picture: &Picture| picture.choices[0].sort_key();
        a.verdict.score.total_cmp(&b.verdict.score).then(sort_key(a).cmp(&sort_key(b)))
    });
    all
}
