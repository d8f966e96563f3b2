//! Holding a device's results against the references.

use std::fmt;

use half::f16;

use super::device::Hazard;
use super::job::{Element, Job, JobContext, Layout};
use super::jobs::{IDWT, Subject};
use super::shaders::Shader;
use crate::base::arithmetic::same_bits;
use crate::oracle::Pattern;
use crate::{Arithmetic, Precision, Result};

/// How one kernel fared. It prints as a line for people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// The entry point, or `frame` for a whole PyroWave frame.
    pub kernel: &'static str,
    /// The inputs that were tried. The first one that differs is the last.
    pub cases: usize,
    /// The numbers that were compared.
    pub elements: usize,
    /// Why the kernel fails, in words: the input, the first element that differs and both values,
    /// or else its first hazard. `None` if it passes.
    pub difference: Option<String>,
    /// For the PyroWave kernels: what the wrong elements have in common, and where to look.
    pub pattern: Option<Pattern>,
    /// The races, overruns and the like that the `host` device saw: the first of each kind.
    pub hazards: Vec<Hazard>,
    /// The precision that `idwt` and `frame` were held to. Other kernels have none.
    pub precision: Option<Precision>,
    /// Why the device cannot run the kernel, if nothing was tried.
    pub skipped: Option<String>,
    by_interval: bool,
    /// Which functions of which files ran, and how they were bound. Empty for the built-in ones.
    origin: String,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, cases, elements, .. } = self;
        let how = if self.by_interval { "within their intervals" } else { "with equal bits" };
        let at = match self.precision {
            Some(Precision::Mixed | Precision::Metal) if *kernel == IDWT => {
                ", at precision 1 or metal".into()
            }
            Some(precision) => format!(", at precision {precision}"),
            None => String::new(),
        };
        let lines =
            self.hazards.iter().map(|h| format!("{:8} {kernel}: {}", h.kind, h.description));
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))?;
        match self.hazards.first() {
            Some(first) if self.difference.as_ref() == Some(&first.description) => return Ok(()),
            Some(_) => writeln!(f)?,
            None => {}
        }
        match (&self.skipped, &self.difference) {
            (Some(reason), _) => write!(f, "SKIPPED  {kernel}: {reason}")?,
            (_, Some(difference)) => write!(f, "DIFFERS  {kernel}: {difference}{at}")?,
            _ => write!(f, "ok       {kernel}: {cases} cases, {elements} elements {how}{at}")?,
        }
        if !self.origin.is_empty() {
            write!(f, " ({})", self.origin)?;
        }
        let Some(pattern) = &self.pattern else { return Ok(()) };
        write!(f, "\n         {}: {pattern}", pattern.kind.name())
    }
}

impl Verdict {
    /// The verdict before any case has run.
    pub(super) fn new(context: JobContext, subject: &Subject) -> Self {
        Self {
            kernel: subject.name,
            cases: 0,
            elements: 0,
            difference: None,
            pattern: None,
            hazards: Vec::new(),
            precision: subject.has_precision().then_some(context.precision),
            skipped: context.obstacle(),
            by_interval: false,
            origin: Shader::origins(context.shaders),
        }
    }

    /// Any hazard fails the kernel. Wrong values that follow from a race say nothing of their own,
    /// and would point to an innocent step, so the race replaces them.
    pub(super) fn with_hazards(mut self, hazards: Vec<Hazard>) -> Self {
        if self.difference.is_none() || hazards.iter().any(|hazard| hazard.kind.is_about_order()) {
            self.difference = hazards.first().map(|first| first.description.clone());
            self.pattern = None;
        }
        Self { hazards, ..self }
    }
}

pub(super) fn check(
    context: JobContext,
    subject: &Subject,
    arithmetic: Arithmetic,
) -> Result<Verdict> {
    let mut verdict = Verdict::new(context, subject);
    if verdict.skipped.is_some() {
        return Ok(verdict);
    }
    let jobs = (subject.cases)(context)?;
    if let [shader] = context.shaders {
        verdict.origin += &shader.reordering(&jobs[0].dispatches[0].kernel.order);
    }
    verdict.origin += jobs.iter().find_map(|job| job.form).unwrap_or_default();
    let arithmetic = arithmetic.with_precision(context.precision);
    for mut job in jobs {
        job.run_reference(context, arithmetic)?;
        let seen = context.device.run(&job.with_transfers())?;
        verdict.cases += 1;
        verdict.by_interval |= job.intervals.is_some();
        verdict.difference = compare(&job, &seen, &mut verdict.elements);
        if verdict.difference.is_some() {
            if let Some(describe) = &job.describer {
                verdict.pattern = describe(context, arithmetic, &job.outputs[0], &seen[0])?;
            }
            break;
        }
    }
    Ok(verdict)
}

/// The first difference between the CPU's outputs and those `seen` on the device.
fn compare(job: &Job, seen: &[Vec<u8>], elements: &mut usize) -> Option<String> {
    for (output, seen) in job.outputs.iter().zip(seen) {
        let element = output.layout.element;
        let pairs = || Number::all(element, seen).zip(Number::all(element, output.on_cpu()));
        let interval = |index: usize| job.intervals.as_ref().map(|intervals| &intervals[index]);
        let mut misses = pairs().enumerate().filter(|&(index, (seen, expected))| {
            let is_within = interval(index).zip(seen.float()).is_some_and(|(i, x)| i.contains(&x));
            !(seen.equals(expected) || is_within)
        });
        let count = seen.len() / element.bytes();
        *elements += count;
        if let Some((index, (seen, expected))) = misses.next() {
            let allowed = interval(index).map(|i| format!(", and {i:?} is allowed"));
            return Some(format!(
                "case \"{}\", {} at {}: the device has {seen}, the reference {expected}{}; \
                 {} of {count} differ",
                job.case,
                output.name,
                place(output.layout, index),
                allowed.unwrap_or_default(),
                1 + misses.count(),
            ));
        }
    }
    None
}

fn place(Layout { channels, width, height, layers, .. }: Layout, index: usize) -> String {
    let mut rest = index / channels;
    let mut parts = Vec::new();
    for (axis, size) in [("x", width), ("y", height), ("layer", layers)] {
        if size > 1 || axis == "x" {
            parts.push(format!("{axis} {}", rest % size));
        }
        rest /= size;
    }
    if channels > 1 {
        parts.push(format!("channel {}", index % channels));
    }
    parts.join(", ")
}

#[derive(Clone, Copy)]
struct Number {
    element: Element,
    bits: u32,
}

impl Number {
    fn all(element: Element, bytes: &[u8]) -> impl Iterator<Item = Self> {
        let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |n, &b| n << 8 | u32::from(b));
        bytes.chunks(element.bytes()).map(move |bytes| Self { element, bits: little_endian(bytes) })
    }

    fn float(self) -> Option<f32> {
        match self.element {
            Element::F16 => Some(f16::from_bits(self.bits as u16).into()),
            Element::F32 => Some(f32::from_bits(self.bits)),
            Element::U8 | Element::U16 | Element::U32 => None,
        }
    }

    fn equals(self, other: Self) -> bool {
        self.float().zip(other.float()).map_or(self.bits == other.bits, |(a, b)| same_bits(a, b))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.float() {
            Some(value) => write!(f, "{value:?}")?,
            None => write!(f, "{}", self.bits)?,
        }
        write!(f, " (0x{:01$x})", self.bits, 2 * self.element.bytes())
    }
}
