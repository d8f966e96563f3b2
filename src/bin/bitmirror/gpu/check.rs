//! `bitmirror gpu check`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use bitmirror::gpu::{Gpu, Probe, Verdict};
use bitmirror::{Arithmetic, Contraction, HalfStore, Precision, Subnormals, UnormStore, oracle};

use crate::shared::files::print;

pub fn run(gpu: &Gpu, precision: Option<Precision>, save: Option<&Path>) -> Result<ExitCode> {
    let probe = gpu.probe()?;
    // The exit code is the verdict, so the check goes on even if nobody reads the lines.
    let _ = print(format_args!("device      {gpu}\n{}\n", report(&probe)));
    let others = match precision {
        None => Precision::ALL,
        // Both are precision 0, and only round its constants differently.
        Some(Precision::Half) => &[Precision::HalfSpirv],
        Some(_) => &[],
    };
    let arithmetic = probe.arithmetic.with_precision(precision.unwrap_or_default());
    let agrees = all_agree(gpu.check_finding_precision(arithmetic, others))?;
    if let Some(folder) = save {
        let (stages, arithmetic) = gpu.stages(arithmetic, others)?;
        oracle::write_stages(folder, stages, 0, arithmetic)?;
        let preset = arithmetic.preset_name().unwrap_or("spec");
        let _ = print(format_args!(
            "saved    the stages in {}; compare them with --arith {preset} --precision {}",
            folder.display(),
            arithmetic.precision
        ));
    }
    Ok(if agrees && probe.misfits.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn all_agree(verdicts: impl Iterator<Item = bitmirror::Result<Verdict>>) -> Result<bool> {
    let (mut agrees, mut any_ran) = (true, false);
    for verdict in verdicts {
        let verdict = verdict?;
        agrees &= verdict.difference.is_none();
        any_ran |= verdict.skipped.is_none();
        let _ = print(verdict);
    }
    ensure!(any_ran, "this device can run none of the kernels");
    Ok(agrees)
}

fn report(probe: &Probe) -> String {
    let mut lines = vec![
        match &probe.simdgroup_failure {
            None => format!("simdgroup   {} lanes", probe.simdgroup_width),
            Some(failure) => format!("simdgroup   none: {failure}"),
        },
        format!(
            "textures    f32 subnormals {} by loads, {} by stores",
            fate(probe.texture_loads),
            fate(probe.texture_stores)
        ),
        format!("arithmetic  {}", describe(probe.arithmetic)),
    ];
    if !probe.misfits.is_empty() {
        lines.push("NO ARITHMETIC FITS this device; the one above comes closest:".into());
        lines.extend(probe.misfits.iter().map(|misfit| format!("  {misfit}")));
    }
    lines.join("\n")
}

fn fate(subnormals: Subnormals) -> &'static str {
    if subnormals == Subnormals::Kept { "kept" } else { "flushed" }
}

fn describe(arithmetic: Arithmetic) -> String {
    let is_nearest = arithmetic.half_store == HalfStore::NearestEven;
    format!(
        "{}: contraction {}, f16 stores {}, unorm stores {}, subnormals {}",
        arithmetic.preset_name().unwrap_or("mixed"),
        if arithmetic.contraction == Contraction::Off { "off" } else { "on" },
        if is_nearest { "to nearest even" } else { "toward zero" },
        match arithmetic.unorm_store {
            UnormStore::NearestEven => "to nearest even",
            UnormStore::ExactProduct => "of the exact product",
            _ => "in fixed point",
        },
        fate(arithmetic.subnormals),
    )
}
