//! Judging a port by the kit, a line for each case.

use anyhow::{Result, ensure};

use super::judge::Judge;
use super::manifest::{self, Case};
use crate::shared::losses::count;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Pass,
    Fail,
    Missing,
    /// Wrong or missing, in a case that a legal decoder may fail.
    Excused,
}

/// The lines to print, and whether the port passes.
///
/// A port need not have every kernel, nor write every format. But of a kernel that it has, it
/// must give some output for each case, and all that it gives must be right.
pub fn run(judge: &Judge<'_>) -> Result<(String, bool)> {
    let cases = manifest::read(judge.kit)?;
    let is_given = |case: &Case| case.outputs.iter().any(|output| judge.is_given(output));
    let example = cases.iter().flat_map(|case| &case.outputs).next().map_or("", |file| &file.path);
    ensure!(
        cases.iter().any(is_given),
        "{} holds no output of any case; they have the kit's paths, such as {example}",
        judge.port.display()
    );
    let mut kernels: Vec<&str> = Vec::new();
    for case in &cases {
        if !kernels.contains(&case.kernel.as_str()) {
            kernels.push(&case.kernel);
        }
    }
    let (mut lines, mut verdicts) = (Vec::new(), Vec::new());
    for kernel in kernels {
        let own: Vec<_> = cases.iter().filter(|case| case.kernel == kernel).collect();
        if !own.iter().copied().any(is_given) {
            lines.push(format!(
                "{:<9}{kernel}: no outputs for its {}",
                "skipped",
                count(own.len() as u64, "case")
            ));
            continue;
        }
        for case in own {
            let (verdict, line) = check(judge, case)?;
            verdicts.push(verdict);
            lines.push(line);
        }
    }
    let tally = |wanted: Verdict| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
    let passes = tally(Verdict::Fail) + tally(Verdict::Missing) == 0 && tally(Verdict::Pass) > 0;
    lines.push(format!(
        "\n{}: {} of {} are right, {} wrong, {} missing, {} excused as optional, {} skipped",
        if passes { "PASS" } else { "FAIL" },
        tally(Verdict::Pass),
        count(cases.len() as u64, "case"),
        tally(Verdict::Fail),
        tally(Verdict::Missing),
        tally(Verdict::Excused),
        cases.len() - verdicts.len()
    ));
    Ok((lines.join("\n"), passes))
}

fn check(judge: &Judge<'_>, case: &Case) -> Result<(Verdict, String)> {
    let given: Vec<_> = case.outputs.iter().filter(|output| judge.is_given(output)).collect();
    let faults = given.iter().filter_map(|output| judge.fault(case, output).transpose());
    let mut faults = faults.collect::<Result<Vec<_>>>()?.join("; ");
    let title = format!("{}/{}", case.kernel.replace("::", "/"), case.name);
    if given.is_empty() {
        faults = "no output".into();
    } else if faults.is_empty() {
        return Ok((Verdict::Pass, format!("{:<9}{title}", "ok")));
    }
    let (verdict, word, note) = match (case.optional, given.is_empty()) {
        (true, _) => {
            (Verdict::Excused, "optional", "Its values pass ±4, where a decoder may saturate.")
        }
        (_, true) => (Verdict::Missing, "MISSING", case.proves.as_str()),
        _ => (Verdict::Fail, "FAIL", case.proves.as_str()),
    };
    let lead = if verdict == Verdict::Excused { "" } else { "It tests: " };
    Ok((verdict, format!("{word:<9}{title}: {faults}. {lead}{note}")))
}
