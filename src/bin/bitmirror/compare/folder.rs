//! A folder of a port's stages, against the reference's.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bitmirror::oracle::{Difference, Stage};
use bitmirror::{Execution, Plane};
use serde_json::{Value, json};

use super::args::Args;
use super::json;
use crate::shared::exit::usage;
use crate::shared::files;
use crate::shared::stages::{self, file_name};
use bitmirror::files::npy::Array;

const NAMES: &str = "Stages have names like y-level0-hl.npy and y-level1-output.npy, as `dump` \
                     writes them.";

const BLOCK: usize = 32;

struct Checked {
    stage: Stage,
    difference: Difference,
    /// The first sample that is beyond the tolerance, and its value in the port.
    failure: Option<([usize; 2], f32)>,
}

/// The result in words or JSON, and whether it is a pass.
pub fn run(args: &Args, execution: Execution) -> Result<(String, bool)> {
    if args.explains() || args.format.is_some() || args.stride.is_some() {
        return Err(usage(
            "--explain, --report, --format and --stride are for pictures, not for a folder",
        ));
    }
    let stages = stages::of_frame(&args.stream, args.frame.unwrap_or(0), execution)?;
    let mut unknown = stage_like_files(&args.candidate)?;
    let (present, absent): (Vec<_>, Vec<_>) =
        stages.into_iter().partition(|stage| unknown.contains(&file_name(stage)));
    unknown.retain(|name| !present.iter().any(|stage| file_name(stage) == *name));
    ensure!(
        !present.is_empty() || !unknown.is_empty(),
        "{} holds no stage. {NAMES}",
        args.candidate.display()
    );
    let mut checked = Vec::new();
    for stage in present {
        let path = args.candidate.join(file_name(&stage));
        let outcome = check(stage, files::open(&path)?, args.tolerance);
        checked.push(outcome.with_context(|| path.display().to_string())?);
    }
    let passes = unknown.is_empty() && checked.iter().all(|checked| checked.failure.is_none());
    if !args.json {
        return Ok((as_text(args, &checked, &absent, &unknown), passes));
    }
    let preamble = json::preamble(args, execution.arithmetic, passes);
    Ok((
        format!("{:#}", json::merged(preamble, as_json(args, &checked, &absent, &unknown))),
        passes,
    ))
}

/// The names in a folder that were surely meant as stages. Hidden files are the system's.
fn stage_like_files(folder: &Path) -> Result<Vec<String>> {
    let unreadable = || format!("cannot read {}", folder.display());
    let mut names = Vec::new();
    for entry in folder.read_dir().with_context(unreadable)? {
        let name = entry.with_context(unreadable)?.file_name().to_string_lossy().into_owned();
        let path = Path::new(&name);
        let has = |extensions: &[&str]| extensions.iter().any(|e| files::has_extension(path, e));
        let is_named_so = name.to_lowercase().contains("level") && !has(&["png", "txt", "md"]);
        if !name.starts_with('.') && (has(&["npy", "npz"]) || is_named_so) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

fn check(stage: Stage, mut file: File, tolerance: u32) -> Result<Checked> {
    let array = Array::read(&mut file)?;
    let (&[height, width] | &[height, width, 1] | &[1, height, width]) = &array.axes[..] else {
        bail!("the array's shape is {:?}, not (rows, columns)", array.axes);
    };
    ensure!(array.is_float, "the array holds integers, not floats");
    let bytes = array.all_bytes(array.elements(Box::new(file))?)?;
    let float = |element| f32::from_bits(array.sample(element) as u32);
    let samples: Vec<_> = bytes.chunks(array.element_len).map(float).collect();

    let stage = if array.element_len == 2 { stage.rounded_to_f16() } else { stage };
    let candidate = Plane::packed(&samples, width.try_into()?, height.try_into()?)?;
    let difference = stage.compare(candidate)?;
    let failure = stage.first_beyond(candidate, tolerance)?;
    let failure = failure.map(|[x, y]| ([x, y], samples[y * candidate.width() + x]));
    Ok(Checked { stage, difference, failure })
}

fn first_failure(checked: &[Checked]) -> Option<(&Stage, [usize; 2], f32, f32)> {
    checked.iter().find_map(|Checked { stage, failure, .. }| {
        failure
            .map(|([x, y], found)| (stage, [x, y], stage.samples()[y * stage.width() + x], found))
    })
}

fn as_text(args: &Args, checked: &[Checked], absent: &[Stage], unknown: &[String]) -> String {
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
        None if !unknown.is_empty() => "FAIL: some files could not be compared".into(),
        None if differing().count() == 0 => "PASS: identical".into(),
        None => format!("PASS: within a tolerance of {}", args.tolerance),
    }];
    lines.extend(differing().map(|c| format!("  {:<16}  {}", c.stage.id(), c.difference)));
    if !unknown.is_empty() {
        lines.push(format!("No stage of this frame has the name {}. {NAMES}", unknown.join(", ")));
    }
    lines.push(format!("Stages compared: {} of {}.", checked.len(), checked.len() + absent.len()));
    lines.join("\n")
}

fn as_json(args: &Args, checked: &[Checked], absent: &[Stage], unknown: &[String]) -> Value {
    let first = first_failure(checked).map(|(stage, [x, y], expected, found)| {
        let block = json!({ "column": x / BLOCK, "row": y / BLOCK, "index": stage.block_index([x, y]) });
        let stage = stage.id().to_string();
        json!({ "stage": stage, "block": block, "x": x, "y": y, "expected": expected, "found": found })
    });
    let each =
        |c: &Checked| json::merged(json::stage(c.stage.id()), json::difference(c.difference));
    json!({
        "frame": args.frame.unwrap_or(0),
        "first_difference": first,
        "stages": checked.iter().map(each).collect::<Value>(),
        "absent": absent.iter().map(|stage| stage.id().to_string()).collect::<Value>(),
        "unknown": unknown,
    })
}
