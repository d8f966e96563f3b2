//! Judging one picture: whether its errors are rounding ([`spread`]), and what caused them.
//!
//! A cause is named on one of two kinds of evidence. Either a [`model`] of a decoder with one of
//! the [`faults`] reproduces the candidate ([`search`] says how closely), or the errors lie where
//! only that cause puts them ([`place`]). The bands that are [`recovered`] from the picture may
//! show a pattern too. Otherwise the answer is what the [`evidence`] shows.

mod arithmetic;
mod cause;
mod evidence;
mod fault;
mod faults;
mod model;
mod place;
mod recovered;
mod region;
mod score;
mod search;
mod spectrum;
mod spread;
mod trial;
mod views;

use std::fmt;

use super::coding::Coding;
use super::difference::{Comparison, Difference, measure};
use super::history::History;
#[cfg(feature = "files")]
use super::padding::Padding;
use super::pattern::Pattern;
use crate::pyrowave::{Frame, PixelFormat, Shape};
use crate::{Arithmetic, Error, Execution, Result};
use cause::Finding;
use trial::Trial;

pub use cause::Cause;
pub use spectrum::BandError;

/// The most samples of a frame that is explained, which is a little more than 4096x2304 in 4:4:4.
/// The search holds about 30 bytes for each.
const MOST_SAMPLES: usize = 1 << 25;

/// How well one arithmetic alone accounts for a candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranked {
    /// The arithmetic. Its choice of subnormals is moot, because no picture depends on that.
    pub arithmetic: Arithmetic,
    /// What differs under it.
    pub difference: Difference,
}

/// What [`explain`] found. It prints as the summary and the remainder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// Why the candidate differs, or `None` if nothing differs or no known cause fits.
    pub cause: Option<Cause>,
    /// Whether a model of the cause reproduces the candidate, so that only rounding is left. If
    /// not, the cause is what the evidence suggests.
    pub is_proved: bool,
    /// The description of the wrong stage, if enough of it can be recovered from the picture.
    pub pattern: Option<Pattern>,
    /// The candidate's arithmetic and precision, if the evidence shows them.
    pub arithmetic: Option<Arithmetic>,
    /// The cause and the evidence in a few sentences. The wording may change.
    pub summary: String,
    /// What still differs from a model of the cause, if there is a model.
    pub remainder: Option<Difference>,
    /// The arithmetic that was asked for and the closest others, from the one that leaves the
    /// fewest differences: eight in all, or four for a frame of more than 2^22 samples.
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

/// Measures `candidate`, another decoder's picture of `frame`, against `execution`'s.
///
/// # Errors
/// `format` is not Y'CbCr, `candidate` is not exactly one picture, or `execution` cannot run.
pub fn compare(
    frame: &Frame<'_>,
    format: PixelFormat,
    candidate: &[u8],
    execution: Execution,
) -> Result<Comparison> {
    let coding = Coding::new(format)?;
    let mut planes = measure(frame, coding, candidate, execution)?;
    spread::assess(frame, coding, candidate, execution, &mut planes)?;
    Ok(Comparison { planes })
}

/// Refuses a `shape` that is too large for [`explain`].
///
/// # Errors
/// Its three planes have more than 2^25 samples, as from 4096x2731 in 4:4:4.
pub(super) fn check_explainable(shape: Shape) -> Result<()> {
    match PixelFormat::Yuv8.packed_len(shape) {
        ..=MOST_SAMPLES => Ok(()),
        samples => Err(Error::limit(format!(
            "{shape} is too large to explain: it has {samples} samples, and the limit is \
             {MOST_SAMPLES}"
        ))
        .because(crate::Reason::TooLargeToExplain)),
    }
}

/// Looks for the reason why `candidate` is not what `execution` makes of `frame`.
///
/// It decodes the frame many times, which takes a second or two at 1080p.
///
/// # Errors
/// `format` is not Y'CbCr, `candidate` is not exactly one picture, or the frame's three planes
/// have more than 2^25 samples, as from 4096x2731 in 4:4:4.
pub fn explain(
    frame: &Frame<'_>,
    format: PixelFormat,
    candidate: &[u8],
    execution: Execution,
) -> Result<Explanation> {
    explain_after(&History::default(), frame, format, candidate, execution)
}

/// Like [`explain`], and it also recognises blocks that are left over from earlier frames.
///
/// # Errors
/// As for [`explain`].
pub fn explain_after(
    history: &History,
    frame: &Frame<'_>,
    format: PixelFormat,
    candidate: &[u8],
    execution: Execution,
) -> Result<Explanation> {
    check_explainable(frame.header.shape)?;
    let trial = Trial::new(history, frame, format, candidate, execution)?;
    let ranking = trial.ranking.iter();
    let mut explanation = Explanation {
        cause: None,
        is_proved: false,
        pattern: None,
        arithmetic: None,
        summary: "Nothing differs.".into(),
        remainder: None,
        ranking: ranking
            .map(|score| Ranked { arithmetic: score.arithmetic, difference: score.difference })
            .collect(),
        bands: trial.bands.clone(),
    };
    if trial.asked.difference.differing == 0 {
        return Ok(explanation);
    }
    let by_arithmetic = arithmetic::finding(&trial.ranking, trial.asked);
    let mut finding = search::by_model(&trial);
    let is_open = match &finding {
        Some(finding) => !finding.is_proved || finding.cause == Cause::Dequantisation,
        None => by_arithmetic.is_none(),
    };
    if is_open && let Some(pattern) = recovered::describe(&trial) {
        finding = Some(recovered::finding(pattern, finding));
    }
    if let Some(finding) = finding.or_else(|| by_place(&trial)).or(by_arithmetic) {
        let Finding { cause, is_proved, pattern, arithmetic, summary, remainder } = finding;
        let cause = Some(cause);
        return Ok(Explanation {
            cause,
            is_proved,
            pattern,
            arithmetic,
            summary,
            remainder,
            ..explanation
        });
    }
    explanation.summary = format!("No known cause fits. {}", evidence::describe(&trial));
    if trial.base.gross == 0 {
        let spread = compare(frame, format, candidate, execution)?.total().spread;
        explanation.summary.extend(spread.map(|spread| format!(" The errors are {spread}.")));
    }
    Ok(explanation)
}

/// For a candidate that is longer than one picture: its padding, if that is all that is wrong
/// with its layout, and an explanation that names it.
///
/// # Errors
/// `format` is not Y'CbCr, or the frame fails [`check_explainable`].
#[cfg(feature = "files")]
pub(super) fn explain_padded(
    frame: &Frame<'_>,
    format: PixelFormat,
    candidate: &[u8],
    execution: Execution,
) -> Result<Option<(Padding, Explanation)>> {
    check_explainable(frame.header.shape)?;
    let (coding, tight) = (Coding::new(format)?, Padding::none(frame.header.shape, format)?);
    let quick = execution.with_backend(crate::Backend::Auto).with_arithmetic(Arithmetic::SPEC);
    let Some(padding) = tight.find(coding, &coding.decode(frame, quick)?, candidate) else {
        return Ok(None);
    };
    let rest = explain(frame, format, &padding.strip(candidate.to_vec())?, execution)?;
    let ([luma, chroma], [luma_rows, chroma_rows]) = (padding.strides, padding.rows);
    let summary = format!(
        "The planes were read back with their padding: luma has {luma_rows} rows of {luma} bytes, \
         and chroma {chroma_rows} rows of {chroma}. Copy row by row, or compare with --stride \
         {padding}. Without the padding: {}",
        rest.summary
    );
    let remainder = rest.remainder.or(rest.ranking.first().map(|ranked| ranked.difference));
    Ok(Some((padding, Explanation { cause: Some(Cause::Stride), summary, remainder, ..rest })))
}

/// Evidence of place alone is the weakest, so a plainer reading of the errors overrules it.
fn by_place(trial: &Trial<'_>) -> Option<Finding> {
    if trial.base.difference.differing == 0 || evidence::constant(trial).is_some() {
        return None;
    }
    let place::Place { cause, evidence } = place::find(trial)?;
    let summary = format!("{evidence} {}", faults::edge_advice(&cause));
    let pattern = faults::edge_pattern(&cause, evidence);
    Some(Finding { cause, is_proved: false, pattern, arithmetic: None, summary, remainder: None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::cases::{self, block::Recipe};
    use crate::pyrowave::decode::reference::{dequantise, synthesise};
    use crate::pyrowave::{Chroma, receive::frame::Parser};

    #[test]
    fn a_planted_narrow_simdgroup_is_found_with_its_width() -> Result<()> {
        let (shape, format) = (Shape::new(96, 64, Chroma::Yuv420)?, PixelFormat::Yuv8);
        let bytes = cases::frame::random(shape, &Recipe::ORDINARY, &mut Rng::new(8));
        let mut parser = Parser::default();
        let frame = parser.parse(&bytes)?;
        for (width, arithmetic) in [(8, Arithmetic::NVIDIA), (4, Arithmetic::SPEC)] {
            let execution = Execution::default().with_arithmetic(arithmetic);
            let mut picture = Vec::new();
            for plane in 0..3 {
                let band = |band: &_| dequantise(&frame, band, width, execution);
                let values = synthesise(shape, plane, band, |_, _| (), execution)?.samples;
                picture.extend(values.iter().map(|&value| arithmetic.store_unorm(value, 8) as u8));
            }
            let found = explain(&frame, format, &picture, Execution::default())?;
            assert_eq!(found.cause, Some(Cause::NarrowSimdgroup { width }));
        }
        Ok(())
    }

    #[test]
    fn the_model_has_the_references_bits_in_every_arithmetic() -> Result<()> {
        let (shape, format) = (Shape::new(70, 38, Chroma::Yuv420)?, PixelFormat::YuvF32);
        let coding = Coding::new(format)?;
        // Ordinary values, subnormal halves, and halves that overflow.
        for quant_codes in [Recipe::ORDINARY.quant_codes, 168..=199, 0..=7] {
            let base_planes = if *quant_codes.start() == 0 { 0..=9 } else { 0..=2 };
            let recipe = Recipe { quant_codes, base_planes, ..Recipe::ORDINARY };
            let bytes = cases::frame::random(shape, &recipe, &mut Rng::new(3));
            let mut parser = Parser::default();
            let frame = parser.parse(&bytes)?;
            let blocks = model::blocks::Blocks::new(&frame)?;
            let model = model::Model::new(&blocks, &fault::Sound);
            for arithmetic in arithmetic::all(coding) {
                let execution = Execution::default().with_arithmetic(arithmetic);
                let expected = coding.unpack(shape, &coding.decode(&frame, execution)?)?;
                for (plane, expected) in expected.iter().enumerate() {
                    let region = region::Region::rows(shape, plane, 0..expected.height);
                    let values = model.values(&region, arithmetic);
                    let mut pairs = values.iter().zip(&expected.samples);
                    let same = |(&a, &b)| crate::base::arithmetic::same_bits(a, b);
                    assert!(pairs.all(same), "{arithmetic:?}");
                }
            }
        }
        Ok(())
    }
}
