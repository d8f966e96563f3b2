//! `bitmirror gpu check`.

use std::process::ExitCode;

use anyhow::Result;
use bitmirror::gpu::Gpu;
use bitmirror::{Arithmetic, Contraction, HalfStore, Subnormals, UnormStore};

use crate::shared::files::print;

pub fn run(gpu: &Gpu) -> Result<ExitCode> {
    let probe = gpu.probe()?;
    let mut report = vec![
        format!("device      {gpu}"),
        format!("simdgroup   {} lanes", probe.simdgroup_width),
        format!("arithmetic  {}", describe(probe.arithmetic)),
    ];
    let mut agrees = probe.misfits.is_empty();
    if !agrees {
        report.push("NO ARITHMETIC FITS this device; the one above comes closest:".into());
        report.extend(probe.misfits.iter().map(|misfit| format!("  {misfit}")));
    }
    // The exit code is the verdict, so the check goes on even if nobody reads the lines.
    let _ = print(report.join("\n") + "\n");
    for verdict in gpu.check(probe.arithmetic) {
        let verdict = verdict?;
        agrees &= verdict.difference.is_none();
        let _ = print(verdict);
    }
    Ok(if agrees { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(arithmetic: Arithmetic) -> String {
    let name = match arithmetic {
        Arithmetic::SPEC => "spec",
        Arithmetic::NVIDIA => "nvidia",
        Arithmetic::APPLE => "apple",
        _ => "mixed",
    };
    let pick = |is_spec, spec, other| if is_spec { spec } else { other };
    format!(
        "{name}: contraction {}, f16 stores {}, unorm stores {}, subnormals {}",
        pick(arithmetic.contraction == Contraction::Off, "off", "on"),
        pick(arithmetic.half_store == HalfStore::NearestEven, "to nearest even", "toward zero"),
        pick(
            arithmetic.unorm_store == UnormStore::NearestEven,
            "to nearest even",
            "in fixed point"
        ),
        pick(arithmetic.subnormals == Subnormals::Kept, "kept", "flushed"),
    )
}
