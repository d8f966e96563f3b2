//! A folder of a port's stages, against the reference's.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bitmirror::oracle::{self, Difference, Stage};
use bitmirror::{Execution, Plane};
use serde_json::{Value, json};

use super::{Args, conclude, json};
use crate::dump::{npy, with_frame};
use crate::shared::exit::usage;
use crate::shared::files;

const BLOCK: usize = 32;

struct Checked {
    stage: Stage,
    difference: Difference,
    /// The first sample that is beyond the tolerance, and its value in the port.
    failure: Option<([usize; 2], f32)>,
}

pub fn run(args: &Args, execution: Execution) -> Result<ExitCode> {
    if args.explain || args.report.is_some() || args.format.is_some() {
        return Err(usage("--explain, --report and --format are for pictures, not for a folder"));
    }
    let (input, frame) = (files::open(&args.stream.input)?, args.frame.unwrap_or(0));
    let stages = with_frame(&args.stream, input, frame, execution, |frame| {
        Ok(oracle::stages(frame, execution)?)
    })?;
    let path = |stage: &Stage| args.candidate.join(npy::file_name(stage));
    let (present, absent): (Vec<_>, Vec<_>) = stages.into_iter().partition(|s| path(s).exists());
    ensure!(
        !present.is_empty(),
        "{} holds no stage; they have names like y-level0-hl.npy and y-level1-output.npy",
        args.candidate.display()
    );
    let mut checked = Vec::new();
    for stage in present {
        let path = path(&stage);
        let outcome = check(stage, &files::read(&path)?, args.tolerance);
        checked.push(outcome.with_context(|| path.display().to_string())?);
    }
    let passes = checked.iter().all(|checked| checked.failure.is_none());
    match args.json {
        true => conclude(format_args!("{:#}", as_json(args, passes, &checked, &absent)), passes),
        false => conclude(as_text(args, &checked, &absent), passes),
    }
}

fn check(stage: Stage, file: &[u8], tolerance: u32) -> Result<Checked> {
    let array = npy::read(file)?;
    let stage = if array.is_f16 { stage.rounded_to_f16() } else { stage };
    let candidate = Plane::packed(&array.samples, array.width, array.height)?;
    let difference = stage.compare(candidate)?;
    let failure = stage.first_beyond(candidate, tolerance)?;
    let failure = failure.map(|[x, y]| ([x, y], array.samples[y * array.width + x]));
    Ok(Checked { stage, difference, failure })
}

fn first_failure(checked: &[Checked]) -> Option<(&Stage, [usize; 2], f32, f32)> {
    checked.iter().find_map(|Checked { stage, failure, .. }| {
        failure
            .map(|([x, y], found)| (stage, [x, y], stage.samples()[y * stage.width() + x], found))
    })
}

fn as_text(args: &Args, checked: &[Checked], absent: &[Stage]) -> String {
    let differing = || checked.iter().filter(|checked| checked.difference.differing > 0);
    let mut lines = vec![match first_failure(checked) {
        Some((stage, [x, y], expected, found)) => {
            let index = stage.block_index([x, y]).map(|i| format!(" (block {i} of the frame)"));
            format!(
                "FAIL: the first stage that differs is {}, in the 32x32 block at column {}, row \
                 {}{}: x {x}, y {y} is {found:?}, not {expected:?}",
                stage.id(),
                x / BLOCK,
                y / BLOCK,
                index.unwrap_or_default()
            )
        }
        None if differing().count() == 0 => "PASS: identical".into(),
        None => format!("PASS: within a tolerance of {}", args.tolerance),
    }];
    lines.extend(differing().map(|c| format!("  {:<16}  {}", c.stage.id(), c.difference)));
    lines.push(format!("Stages compared: {} of {}.", checked.len(), checked.len() + absent.len()));
    lines.join("\n")
}

fn as_json(args: &Args, passes: bool, checked: &[Checked], absent: &[Stage]) -> Value {
    let first = first_failure(checked).map(|(stage, [x, y], expected, found)| {
        let block = json!({ "column": x / BLOCK, "row": y / BLOCK, "index": stage.block_index([x, y]) });
        let stage = stage.id().to_string();
        json!({ "stage": stage, "block": block, "x": x, "y": y, "expected": expected, "found": found })
    });
    let each =
        |c: &Checked| json::merged(json::stage(c.stage.id()), json::difference(c.difference));
    let fields = json!({
        "frame": args.frame.unwrap_or(0),
        "first_difference": first,
        "stages": checked.iter().map(each).collect::<Value>(),
        "absent": absent.iter().map(|stage| stage.id().to_string()).collect::<Value>(),
    });
    json::merged(json::preamble(args, passes), fields)
}
