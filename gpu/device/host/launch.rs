//! Runs one dispatch as a process, and collects the hazards that it reports.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempPath;

use super::lines;
use crate::Result;
use crate::gpu::device::hazard::{Hazard, HazardKind};
use crate::gpu::device::memory::{Image, Memory};
use crate::gpu::device::traits::failure;
use crate::gpu::device::work::Dispatch;
use crate::gpu::source::Source;

/// A compiled file.
pub(super) struct Program {
    pub path: PathBuf,
    pub source: Source,
    pub simd_width: u32,
}

/// What reads of unwritten threadgroup memory give instead of 0: `byte`, at the first `places` of
/// the places that make such reads.
#[derive(Clone, Copy, Default)]
struct Poison {
    places: usize,
    byte: u8,
}

/// Repeated, the first is a NaN or the largest integer, and the second is a large positive float.
const POISON_BYTES: [u8; 2] = [0xff, 0x5a];

/// What a program printed. `runtime/host/report.cpp` describes it.
struct Report(String);

impl Report {
    /// The rest of each line that starts with `label`.
    fn lines(&self, label: &'static str) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(move |line| line.strip_prefix(label)?.strip_prefix(' '))
    }

    /// How long the dispatch took, or `None` if it did not end.
    fn time(&self) -> Option<Duration> {
        self.lines("NANOSECONDS").next()?.parse().ok().map(Duration::from_nanos)
    }
}

/// The file that holds a buffer or a texture.
pub(super) fn file_of(memory: &Memory) -> &Path {
    memory.handle.get::<TempPath>()
}

/// Runs `dispatch`, and adds to `hazards` those of a kind that is not yet among them.
pub(super) fn launch(dispatch: &Dispatch, hazards: &mut Vec<Hazard>) -> Result<Duration> {
    let (Program { path, source, .. }, name) =
        (dispatch.kernel.module.get(), &dispatch.kernel.name);
    let report = run(dispatch, Poison::default())?;
    let hazard = |kind, text| Hazard { kind, description: lines::resolve(text, path, source) };
    for kind in HazardKind::ALL.into_iter().filter(|&kind| kind != HazardKind::UnwrittenRead) {
        if hazards.iter().all(|known| known.kind != kind) {
            hazards.extend(report.lines(kind.label()).next().map(|text| hazard(kind, text)));
        }
    }
    let Some(time) = report.time() else {
        let why = report.lines("STOPPED").next().unwrap_or("ended without a result");
        return Err(failure(format!("{name} {why}")));
    };
    // After a race or an overrun, an unwritten read is most likely its consequence.
    let unwritten: Vec<_> = report.lines(HazardKind::UnwrittenRead.label()).collect();
    if hazards.is_empty()
        && !unwritten.is_empty()
        && let Some(index) = first_read_that_matters(dispatch, unwritten.len())?
    {
        hazards.push(hazard(HazardKind::UnwrittenRead, unwritten[index]));
    }
    Ok(time)
}

/// Of the `places` that read unwritten memory, the index of the first whose value reaches an output.
/// It runs the dispatch again with other values there, and leaves all memory as it found it.
fn first_read_that_matters(dispatch: &Dispatch, places: usize) -> Result<Option<usize>> {
    let files = || dispatch.buffers.iter().chain(&dispatch.textures).map(file_of);
    let contents = || files().map(fs::read).collect::<std::io::Result<Vec<_>>>();
    let before = contents()?;
    let outcome = |poison| -> Result<_> {
        // A value that crashes the kernel matters too.
        let has_ended = run(dispatch, poison).is_ok_and(|report| report.time().is_some());
        let after = contents()?;
        files().zip(&before).try_for_each(|(file, bytes)| fs::write(file, bytes))?;
        Ok(has_ended.then_some(after))
    };
    let with_zeros = outcome(Poison::default())?;
    for byte in POISON_BYTES {
        if outcome(Poison { places, byte })? == with_zeros {
            continue;
        }
        // Poison at the first `harmless` places changes nothing, and at the first `harmful` it does.
        let (mut harmless, mut harmful) = (0, places);
        while harmful - harmless > 1 {
            let places = harmless.midpoint(harmful);
            match outcome(Poison { places, byte })? == with_zeros {
                true => harmless = places,
                false => harmful = places,
            }
        }
        return Ok(Some(harmless));
    }
    Ok(None)
}

fn run(dispatch: &Dispatch, poison: Poison) -> Result<Report> {
    let (program, name): (&Program, _) = (dispatch.kernel.module.get(), &dispatch.kernel.name);
    let mut command = Command::new(&program.path);
    let lanes = program.simd_width as usize;
    let rest = [lanes, dispatch.threadgroup_bytes, poison.places, poison.byte.into()];
    let numbers = dispatch.groups.iter().chain(&dispatch.group_size).chain(&rest);
    command.arg(name).args(numbers.map(usize::to_string));
    for (kind, list) in ["buffer", "texture"].into_iter().zip(dispatch.bound()) {
        for (index, memory) in list.enumerate() {
            command.arg(kind).arg(index.to_string()).arg(file_of(memory));
            command.args(memory.image.into_iter().flat_map(Image::fields).map(|n| n.to_string()));
        }
    }
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| failure(format!("cannot start {name}: {error}")))?;
    if !output.status.success() {
        let why = String::from_utf8_lossy(output.stderr.trim_ascii());
        return Err(failure(format!("{name} could not run ({}). {why}", output.status)));
    }
    Ok(Report(String::from_utf8_lossy(&output.stdout).into()))
}
