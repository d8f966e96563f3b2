//! The outcome as JSON. `docs/reference/oracle.md` lists the fields.

use bitmirror::Arithmetic;
use bitmirror::oracle::{Cause, Difference, StageId};
use serde_json::{Value, json};

use super::args::Args;
use super::outcome::{Explained, Mismatch, Outcome, PLANES};
use crate::shared::execution::arithmetic_json;
use crate::shared::files::input_name;

/// Fields may be added under one version, but none changes or goes.
const VERSION: u32 = 1;

/// Infinities become null.
pub fn difference(difference: Difference) -> Value {
    json!({
        "samples": difference.samples,
        "differing": difference.differing,
        "largest": difference.largest,
        "mean": difference.mean(),
        "psnr": difference.psnr(),
        "f16_steps": difference.f16_steps,
    })
}

/// The fields of two objects.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

pub fn stage(id: StageId) -> Value {
    let part = id.part.to_string();
    json!({ "name": id.to_string(), "plane": PLANES[id.plane], "level": id.level, "part": part })
}

/// What every report begins with.
pub fn preamble(args: &Args, arithmetic: Arithmetic, passes: bool) -> Value {
    json!({
        "version": VERSION,
        "pass": passes,
        "stream": input_name(&args.stream.input),
        "candidate": input_name(&args.candidate),
        "arithmetic": arithmetic_json(arithmetic),
        "tolerance": args.tolerance,
    })
}

pub fn outcome(args: &Args, outcome: &Outcome) -> Value {
    let planes = PLANES.into_iter().zip(outcome.planes);
    let planes = planes.map(|(name, plane)| merged(json!({ "plane": name }), difference(plane)));
    let mismatch = outcome.mismatch.as_ref().map(|mismatch| {
        let kind = match mismatch {
            Mismatch::Size(_) => "size",
            Mismatch::FrameCount(_) => "frame-count",
            Mismatch::Format(_) => "format",
        };
        json!({ "kind": kind, "message": mismatch.message() })
    });
    let first = outcome.first.as_ref().map(|first| {
        let [x, y] = first.position;
        json!({ "frame": first.frame, "plane": PLANES[first.plane], "x": x, "y": y })
    });
    let fields = json!({
        "format": outcome.format.to_string(),
        "mismatch": mismatch,
        "frames": outcome.frames,
        "differing_frames": outcome.differing_frames,
        "total": difference(outcome.total()),
        "planes": planes.collect::<Value>(),
        "first_difference": first,
        "explanation": outcome.explained.as_ref().map(explanation),
    });
    merged(preamble(args, outcome.arithmetic, outcome.passes(args.tolerance)), fields)
}

fn explanation(Explained { frame, explanation, .. }: &Explained) -> Value {
    let ranking = explanation.ranking.iter().map(|ranked| {
        merged(
            json!({ "arithmetic": arithmetic_json(ranked.arithmetic) }),
            difference(ranked.difference),
        )
    });
    let bands = explanation.bands.iter();
    let bands = bands.map(|e| merged(stage(e.band), json!({ "rms": e.rms, "share": e.share })));
    json!({
        "frame": frame,
        "cause": explanation.cause.as_ref().map(cause),
        "arithmetic": explanation.arithmetic.map(arithmetic_json),
        "summary": explanation.summary,
        "remainder": explanation.remainder.map(difference),
        "ranking": ranking.collect::<Value>(),
        "bands": bands.collect::<Value>(),
    })
}

fn cause(cause: &Cause) -> Value {
    let details = match cause {
        Cause::NarrowSimdgroup { width, .. } => json!({ "width": width }),
        Cause::Gain { bands, factor, .. } => json!({
            // Through its shortest text, so that 0.9 does not come out as 0.8999999761581421.
            "factor": factor.to_string().parse::<f64>().ok(),
            "bands": bands.iter().map(StageId::to_string).collect::<Value>(),
        }),
        Cause::Blocks { missing, stale, .. } => json!({ "missing": missing, "stale": stale }),
        _ => Value::Null,
    };
    merged(json!({ "kind": cause.kind() }), details)
}
