//! The search for the cause of a difference.
//!
//! A cause is named on one of two kinds of evidence. Either a model of it reproduces the
//! candidate ([`trial`] says how closely), or the errors lie where only it puts them ([`place`]).

mod arithmetic;
mod codes;
mod edges;
mod gain;
mod place;
mod spectrum;
mod trial;

use std::fmt;

use super::{Difference, StageId};
use crate::pyrowave::{Frame, PixelFormat};
use crate::{Arithmetic, Execution, Result};
use trial::{Finding, Trial};

/// Why a candidate differs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// No fault: the GPU rounds as [`Explanation::arithmetic`] says.
    Arithmetic,
    /// The scan over a block's 16 cells was split between simdgroups.
    #[non_exhaustive]
    NarrowSimdgroup {
        /// The lanes in a simdgroup.
        width: usize,
    },
    /// The transform reads the wrong samples beyond the picture's borders.
    Mirroring,
    /// The transform reads the wrong samples beyond the edges of its tiles.
    TileSeams,
    /// A band or a level is missing or has the wrong scale.
    #[non_exhaustive]
    Gain {
        /// The bands that are affected.
        bands: Vec<StageId>,
        /// What they were multiplied by: 0 if they are missing.
        factor: f32,
    },
    /// Cb and Cr have changed places.
    SwappedChroma,
    /// The samples were converted between full and limited range.
    Range,
    /// The samples have another depth, scale or place in their words than the format's.
    Depth,
}

/// How well one arithmetic alone accounts for a candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranked {
    /// Its choice of subnormals is moot, because no picture depends on it.
    pub arithmetic: Arithmetic,
    /// What differs under it.
    pub difference: Difference,
}

/// The part of the error that falls in one band.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BandError {
    /// Which band.
    pub band: StageId,
    /// About the root mean square error that it alone gives its plane, in codes or as a value.
    pub rms: f64,
    /// Its share of the picture's squared error, from 0 to 1.
    pub share: f64,
}

/// What [`explain`] found. It prints as the summary and the remainder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// `None` if nothing differs or nothing fits.
    pub cause: Option<Cause>,
    /// The candidate's arithmetic, if the evidence shows one.
    pub arithmetic: Option<Arithmetic>,
    /// The cause and the evidence in a few sentences. The wording may change.
    pub summary: String,
    /// What still differs from a model of the cause, if there is a model.
    pub remainder: Option<Difference>,
    /// Every arithmetic, from the one that leaves the fewest differences.
    pub ranking: Vec<Ranked>,
    /// The error by band, against the arithmetic that was asked for.
    pub bands: Vec<BandError>,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        self.remainder.map_or(Ok(()), |remainder| write!(f, " Remainder: {remainder}."))
    }
}

/// Looks for the reason why `candidate` is not what `execution` makes of `frame`.
///
/// It decodes the frame several times with the reference, which takes seconds at 1080p.
///
/// # Errors
/// `format` is not Y'CbCr, or `candidate` is not exactly one picture.
pub fn explain(
    frame: &Frame<'_>,
    format: PixelFormat,
    candidate: &[u8],
    execution: Execution,
) -> Result<Explanation> {
    let trial = Trial::new(frame, format, candidate, execution)?;
    let asked = trial.asked();
    let finding = match asked.difference.differing {
        0 => None,
        _ => find_fault(&trial)?.or_else(|| arithmetic::find(&trial)),
    };
    let ranked = |score: &trial::Score| Ranked {
        arithmetic: score.arithmetic,
        difference: score.difference,
    };
    let mut explanation = Explanation {
        cause: None,
        arithmetic: None,
        summary: "Nothing differs.".into(),
        remainder: None,
        ranking: trial.ranking.iter().map(ranked).collect(),
        bands: spectrum::by_band(&trial),
    };
    if let Some(Finding { cause, arithmetic, summary, remainder }) = finding {
        let cause = Some(cause);
        return Ok(Explanation { cause, arithmetic, summary, remainder, ..explanation });
    }
    if asked.difference.differing > 0 {
        explanation.summary = format!("No known cause fits.{}", arithmetic::near_miss(&trial));
    }
    Ok(explanation)
}

/// The cheapest searches come first, and evidence of place alone comes last.
fn find_fault(trial: &Trial<'_>) -> Result<Option<Finding>> {
    if trial.closest().difference.differing == 0 {
        return Ok(None);
    }
    for search in [codes::find, narrow_simdgroup, gain::find, edges::find] {
        if let Some(finding) = search(trial)? {
            return Ok(Some(finding));
        }
    }
    Ok(None)
}

fn narrow_simdgroup(trial: &Trial<'_>) -> Result<Option<Finding>> {
    if trial.closest().gross == 0 {
        return Ok(None);
    }
    for width in [8, 4, 2, 1] {
        let model =
            |arithmetic| trial.synthesise(&trial.dequantise(width, arithmetic)?, arithmetic);
        if let Some(fit) = trial.fit_decoder(model)? {
            let claim = format!(
                "The header scan is split between simdgroups of {width} lanes. It spans 16 cells, \
                 so those from cell {width} on read their planes, and all read their signs, at the \
                 wrong offset. Require 16 lanes or more, or scan through threadgroup memory."
            );
            return Ok(Some(fit.finding(Cause::NarrowSimdgroup { width }, &claim)));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::{self, block::Recipe, rng::Rng};
    use crate::pyrowave::{Chroma, Shape, frame::Parser};

    #[test]
    fn a_planted_narrow_simdgroup_is_found_with_its_width() -> Result<()> {
        let (shape, format) = (Shape::new(96, 64, Chroma::Yuv420)?, PixelFormat::Yuv8);
        let bytes = cases::frame::random(shape, &Recipe::ORDINARY, &mut Rng::new(8));
        let (mut parser, execution) = (Parser::default(), Execution::default());
        let frame = parser.parse(&bytes)?;
        let trial = Trial::new(&frame, format, &vec![0; format.packed_len(shape)], execution)?;
        for (width, arithmetic) in [(8, Arithmetic::NVIDIA), (4, Arithmetic::SPEC)] {
            let planes = trial.synthesise(&trial.dequantise(width, arithmetic)?, arithmetic)?;
            let codes = trial.store(&planes, arithmetic).map(|plane| plane.samples).concat();
            let picture: Vec<u8> = codes.into_iter().map(|code| code as u8).collect();
            let found = explain(&frame, format, &picture, execution)?;
            assert_eq!(found.cause, Some(Cause::NarrowSimdgroup { width }));
        }
        Ok(())
    }
}
