//! Judging a port by the kit, case by case.

use std::fmt;
use std::path::Path;

use super::common_ground::{self, Judged};
use super::judge::Judge;
use super::manifest::{Case, Manifest, case_folder};
use crate::base::error::ensure;
use crate::oracle::count;
use crate::{Arithmetic, Result};

/// What [`check_kit`] found.
///
/// It prints as the simplest failures and what they have in common, a line for each case, and the
/// verdict.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KitReport {
    /// Every case of the kit, with those of one kernel together.
    pub cases: Vec<CaseReport>,
    /// For each kernel with a wrong output, a paragraph on where to start looking.
    pub leads: Vec<String>,
}

/// What became of one case.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CaseReport {
    /// The kernel under test, as in [`Vector`](super::Vector).
    pub kernel: String,
    /// The name of the case, as in [`Vector`](super::Vector).
    pub name: String,
    /// What a port that passes has got right.
    pub proves: String,
    /// How the port did on the case.
    pub verdict: CaseVerdict,
    /// What is wrong with each of its outputs that is wrong.
    pub faults: Vec<String>,
}

/// How a port did on one case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CaseVerdict {
    /// Every output that it gave is right.
    Right,
    /// An output is wrong.
    Wrong,
    /// It gave no output, though it did for other cases of the kernel.
    Missing,
    /// The output is wrong or missing, in a case that a legal decoder may fail.
    Excused,
    /// It gave no output for any case of the kernel.
    Skipped,
}

/// Judges the outputs in the folder `port`, which have the paths of the expected ones in the folder
/// `kit`. That may be the kit of any release.
///
/// A port need not have every kernel, nor write every format. But of a kernel that it has, it must
/// give some output for each case, and all that it gives must be right. `arithmetic` and `tolerance`
/// apply to the streams; the single kernels are held to the bits of [`Arithmetic::SPEC`].
///
/// # Errors
/// The kit is damaged, a file cannot be read, or `port` holds no output at all.
pub fn check_kit(
    kit: &Path,
    port: &Path,
    arithmetic: Arithmetic,
    tolerance: u32,
) -> Result<KitReport> {
    let (cases, judge) = (Manifest::read(kit)?.cases, Judge { kit, port, arithmetic, tolerance });
    let is_given = |case: &Case| judge.given_outputs(case).next().is_some();
    let example = cases.iter().flat_map(|case| &case.outputs).next().map_or("", |file| &file.file);
    ensure!(
        cases.iter().any(is_given),
        "{} holds no output of any case; they have the kit's paths, such as {example}",
        port.display()
    );
    let mut report = KitReport { cases: Vec::new(), leads: Vec::new() };
    let mut rest: Vec<_> = cases.iter().collect();
    while let Some(&first) = rest.first() {
        let of_kernel: Vec<_>;
        (of_kernel, rest) = rest.into_iter().partition(|case| case.kernel == first.kernel);
        let has_kernel = of_kernel.iter().copied().any(is_given);
        let mut judged = Vec::new();
        for case in of_kernel {
            let faults = judge.faults(case)?;
            let verdict = match (is_given(case), faults.is_empty()) {
                _ if !has_kernel => CaseVerdict::Skipped,
                (true, true) => CaseVerdict::Right,
                _ if case.is_optional() => CaseVerdict::Excused,
                (true, false) => CaseVerdict::Wrong,
                (false, _) => CaseVerdict::Missing,
            };
            report.cases.push(CaseReport {
                kernel: case.kernel.clone(),
                name: case.name.clone(),
                proves: case.proves.clone(),
                verdict,
                faults: faults.iter().map(|fault| fault.words.clone()).collect(),
            });
            if matches!(verdict, CaseVerdict::Right | CaseVerdict::Wrong) {
                judged.push(Judged { case, faults });
            }
        }
        report.leads.extend(common_ground::describe(kit, &judged)?);
    }
    Ok(report)
}

impl KitReport {
    /// Whether some case is right, and none is wrong or missing.
    pub fn passes(&self) -> bool {
        let failures = self.tally(CaseVerdict::Wrong) + self.tally(CaseVerdict::Missing);
        failures == 0 && self.tally(CaseVerdict::Right) > 0
    }

    fn tally(&self, verdict: CaseVerdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }
}

impl fmt::Display for KitReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for lead in &self.leads {
            writeln!(f, "{lead}\n")?;
        }
        for cases in self.cases.chunk_by(|a, b| a.kernel == b.kernel) {
            if cases[0].verdict == CaseVerdict::Skipped {
                let (kernel, cases) = (&cases[0].kernel, count(cases.len() as u64, "case"));
                writeln!(f, "skipped  {kernel}: no outputs for its {cases}")?;
                continue;
            }
            cases.iter().try_for_each(|case| writeln!(f, "{case}"))?;
        }
        write!(
            f,
            "\n{}: {} of {} are right, {} wrong, {} missing, {} excused as optional, {} skipped",
            if self.passes() { "PASS" } else { "FAIL" },
            self.tally(CaseVerdict::Right),
            count(self.cases.len() as u64, "case"),
            self.tally(CaseVerdict::Wrong),
            self.tally(CaseVerdict::Missing),
            self.tally(CaseVerdict::Excused),
            self.tally(CaseVerdict::Skipped),
        )
    }
}

impl fmt::Display for CaseReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (title, proves) = (case_folder(&self.kernel, &self.name), &self.proves);
        let faults =
            if self.faults.is_empty() { "no output".into() } else { self.faults.join("; ") };
        match self.verdict {
            CaseVerdict::Right => write!(f, "ok       {title}"),
            CaseVerdict::Skipped => write!(f, "skipped  {title}"),
            CaseVerdict::Wrong => write!(f, "FAIL     {title}: {faults}. It tests: {proves}"),
            CaseVerdict::Missing => write!(f, "MISSING  {title}: {faults}. It tests: {proves}"),
            CaseVerdict::Excused => write!(
                f,
                "optional {title}: {faults}. Its values pass ±4, where a decoder may saturate."
            ),
        }
    }
}
