//! The JSON forms of a comparison. `docs/reference/oracle.md` describes their fields.
//!
//! JSON has no infinity and no NaN, so such a number is written as `null`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::coding::PLANE_NAMES;
use super::difference::{Difference, Spread};
use super::explain::Cause;
use super::folder::StageComparison;
use super::pattern::Pattern;
use super::stage::StageId;
use super::stream::{ExplainedFrame, Mismatch, StreamComparison};
use crate::dequant::BLOCK;
use crate::{Arithmetic, Contraction, Error, HalfStore, Result, Subnormals, UnormStore};

/// Fields may be added under one version, but none changes or goes.
const VERSION: u32 = 1;

/// Indented JSON, without a final line end.
pub(super) fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our types have only strings as keys")
}

/// Parses a file, which an editor may have given a byte order mark.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        .map_err(|error| Error::malformed(error.to_string()))
}

/// An arithmetic as JSON and the command's tables spell it. Only the feature `internal` exports it.
#[derive(Serialize, Deserialize)]
#[doc(hidden)]
pub struct ArithmeticNames {
    /// The name of the preset, if it is one.
    pub name: Option<String>,
    pub contraction: String,
    pub half_store: String,
    pub unorm_store: String,
    pub subnormals: String,
    /// The name of the precision, or `None` for the fixed arithmetic, which has none.
    pub precision: Option<String>,
}

impl From<Arithmetic> for ArithmeticNames {
    fn from(arithmetic: Arithmetic) -> Self {
        let Arithmetic { contraction, half_store, unorm_store, subnormals, .. } = arithmetic;
        let either = |condition, yes: &str, no: &str| if condition { yes } else { no }.to_owned();
        Self {
            name: arithmetic.preset_name().map(String::from),
            contraction: either(contraction == Contraction::Fused, "fused", "off"),
            half_store: either(half_store == HalfStore::TowardZero, "toward-zero", "nearest-even"),
            unorm_store: String::from(match unorm_store {
                UnormStore::FixedPoint => "fixed-point",
                UnormStore::ExactProduct => "exact-product",
                UnormStore::NearestEven => "nearest-even",
            }),
            subnormals: either(subnormals == Subnormals::Flushed, "flushed", "kept"),
            precision: (!arithmetic.fixed_point).then(|| arithmetic.precision.to_string()),
        }
    }
}

/// The fields that every report begins with, and then those of its `body`.
#[derive(Serialize)]
struct Report<'a, Body> {
    version: u32,
    pass: bool,
    stream: &'a str,
    candidate: &'a str,
    arithmetic: ArithmeticNames,
    tolerance: u32,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
struct Errors {
    samples: u64,
    differing: u64,
    largest: f64,
    mean: f64,
    psnr: f64,
    f16_steps: Option<u32>,
    spread: Option<&'static str>,
}

impl From<Difference> for Errors {
    fn from(difference: Difference) -> Self {
        let Difference { samples, differing, largest, f16_steps, .. } = difference;
        let (mean, psnr) = (difference.mean(), difference.psnr());
        Self {
            samples,
            differing,
            largest,
            mean,
            psnr,
            f16_steps,
            spread: difference.spread.map(Spread::name),
        }
    }
}

/// The fields that name a stage, and then those of `details`.
#[derive(Serialize)]
struct OfStage<Details> {
    name: String,
    plane: &'static str,
    level: usize,
    part: String,
    #[serde(flatten)]
    details: Details,
}

impl<Details> OfStage<Details> {
    fn new(id: StageId, details: Details) -> Self {
        let (name, plane, part) = (id.to_string(), PLANE_NAMES[id.plane], id.part.to_string());
        Self { name, plane, level: id.level, part, details }
    }
}

#[derive(Serialize)]
struct Pictures<'a> {
    format: &'static str,
    mismatch: Option<MismatchFields<'a>>,
    frames: u64,
    differing_frames: u64,
    total: Errors,
    planes: [PlaneErrors; 3],
    first_difference: Option<SampleOfPicture>,
    explanation: Option<ExplanationFields<'a>>,
}

#[derive(Serialize)]
struct MismatchFields<'a> {
    kind: &'static str,
    message: &'a str,
}

#[derive(Serialize)]
struct PlaneErrors {
    plane: &'static str,
    #[serde(flatten)]
    errors: Errors,
}

#[derive(Serialize)]
struct SampleOfPicture {
    frame: u64,
    plane: &'static str,
    x: usize,
    y: usize,
}

#[derive(Serialize)]
struct ExplanationFields<'a> {
    frame: u64,
    cause: Option<CauseFields<'a>>,
    proved: bool,
    pattern: Option<PatternFields>,
    arithmetic: Option<ArithmeticNames>,
    summary: &'a str,
    remainder: Option<Errors>,
    ranking: Vec<RankedErrors>,
    bands: Vec<OfStage<BandShare>>,
}

#[derive(Serialize)]
struct CauseFields<'a> {
    kind: &'static str,
    #[serde(flatten)]
    details: Option<CauseDetails<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum CauseDetails<'a> {
    NarrowSimdgroup { width: usize },
    Gain { factor: f32, bands: Vec<String> },
    Blocks { missing: &'a [usize], stale: &'a [usize] },
}

#[derive(Serialize)]
struct RankedErrors {
    arithmetic: ArithmeticNames,
    #[serde(flatten)]
    errors: Errors,
}

#[derive(Serialize)]
struct BandShare {
    rms: f64,
    share: f64,
}

#[derive(Serialize)]
struct Stages<'a> {
    frame: u64,
    first_difference: Option<SampleOfStage>,
    pattern: Option<PatternFields>,
    patterns: Vec<PatternFields>,
    stages: Vec<OfStage<StageErrors>>,
    absent: Vec<String>,
    unknown: &'a [String],
}

#[derive(Serialize)]
struct StageErrors {
    #[serde(flatten)]
    errors: Errors,
    on_own_inputs: Option<Errors>,
}

#[derive(Clone, Serialize)]
struct PatternFields {
    kind: &'static str,
    stage: Option<String>,
    steps: Vec<&'static str>,
    summary: String,
}

fn pattern(stage: Option<StageId>, pattern: &Pattern) -> PatternFields {
    PatternFields {
        kind: pattern.kind.name(),
        stage: stage.map(|id| id.to_string()),
        steps: pattern.steps.iter().map(|step| step.name()).collect(),
        summary: pattern.to_string(),
    }
}

#[derive(Serialize)]
struct SampleOfStage {
    stage: String,
    block: BlockPlace,
    x: usize,
    y: usize,
    expected: f64,
    found: f64,
}

#[derive(Serialize)]
struct BlockPlace {
    column: usize,
    row: usize,
    index: Option<usize>,
}

impl StreamComparison {
    /// The report that `bitmirror compare --json` prints, with these names for the two inputs.
    pub fn to_json(&self, stream: &str, candidate: &str) -> String {
        let mismatch = self.mismatch.as_ref().map(|mismatch| MismatchFields {
            kind: match mismatch {
                Mismatch::Size(_) => "size",
                Mismatch::FrameCount(_) => "frame-count",
                Mismatch::Format(_) => "format",
            },
            message: mismatch.message(),
        });
        let first_difference = self.first.map(|first| {
            let [x, y] = first.position;
            SampleOfPicture { frame: first.frame, plane: PLANE_NAMES[first.plane], x, y }
        });
        let body = Pictures {
            format: self.format.name(),
            mismatch,
            frames: self.frames,
            differing_frames: self.differing_frames,
            total: self.total().into(),
            planes: [0, 1, 2]
                .map(|i| PlaneErrors { plane: PLANE_NAMES[i], errors: self.planes[i].into() }),
            first_difference,
            explanation: self.explained.as_ref().map(explanation),
        };
        let (pass, arithmetic, tolerance) = (self.passes(), self.arithmetic.into(), self.tolerance);
        to_text(&Report { version: VERSION, pass, stream, candidate, arithmetic, tolerance, body })
    }
}

fn explanation(
    ExplainedFrame { frame, explanation, .. }: &ExplainedFrame,
) -> ExplanationFields<'_> {
    let ranking = explanation.ranking.iter().map(|ranked| RankedErrors {
        arithmetic: ranked.arithmetic.into(),
        errors: ranked.difference.into(),
    });
    let bands = explanation.bands.iter();
    let bands = bands.map(|e| OfStage::new(e.band, BandShare { rms: e.rms, share: e.share }));
    ExplanationFields {
        frame: frame.number(),
        cause: explanation.cause.as_ref().map(cause),
        proved: explanation.is_proved,
        pattern: explanation.pattern.as_ref().map(|found| pattern(None, found)),
        arithmetic: explanation.arithmetic.map(Into::into),
        summary: &explanation.summary,
        remainder: explanation.remainder.map(Into::into),
        ranking: ranking.collect(),
        bands: bands.collect(),
    }
}

fn cause(cause: &Cause) -> CauseFields<'_> {
    let details = match cause {
        &Cause::NarrowSimdgroup { width } => Some(CauseDetails::NarrowSimdgroup { width }),
        Cause::Gain { bands, factor } => {
            let bands = bands.iter().map(StageId::to_string).collect();
            Some(CauseDetails::Gain { factor: *factor, bands })
        }
        Cause::Blocks { missing, stale } => Some(CauseDetails::Blocks { missing, stale }),
        _ => None,
    };
    CauseFields { kind: cause.kind(), details }
}

impl StageComparison {
    /// The report that `bitmirror compare --json` prints, with these names for the two inputs.
    pub fn to_json(&self, stream: &str, candidate: &str) -> String {
        let first_difference = self.first_failure().map(|(stage, [x, y])| {
            let [expected, found] = stage.samples_at([x, y]).map(f64::from);
            let index = stage.reference.block_index([x, y]);
            let block = BlockPlace { column: x / BLOCK, row: y / BLOCK, index };
            SampleOfStage { stage: stage.reference.id().to_string(), block, x, y, expected, found }
        });
        let stages = self.stages.iter().map(|stage| {
            let id = stage.reference.id();
            let on_own_inputs = self.diagnosis.on_own_inputs(id).map(Into::into);
            OfStage::new(id, StageErrors { errors: stage.difference.into(), on_own_inputs })
        });
        let patterns = self.diagnosis.patterns.iter().map(|(id, found)| pattern(Some(*id), found));
        let patterns: Vec<_> = patterns.collect();
        let body = Stages {
            frame: self.frame,
            first_difference,
            pattern: patterns.first().cloned(),
            patterns,
            stages: stages.collect(),
            absent: self.absent.iter().map(StageId::to_string).collect(),
            unknown: &self.unknown,
        };
        let (pass, arithmetic, tolerance) = (self.passes(), self.arithmetic.into(), self.tolerance);
        to_text(&Report { version: VERSION, pass, stream, candidate, arithmetic, tolerance, body })
    }
}
