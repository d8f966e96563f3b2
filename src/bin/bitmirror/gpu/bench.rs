//! `bitmirror gpu bench`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use bitmirror::Execution;
use bitmirror::gpu::{Gpu, Timing, Workload};
use serde_json::json;

use crate::shared::exit::warn;
use crate::shared::files::print;

/// Each figure is the median of the runs that fit in this time, after one to warm up.
const BUDGET: Duration = Duration::from_millis(400);

/// The columns, each with its JSON field.
const TIMINGS: [(Timing, &str); 6] = [
    (Timing::CpuOneThread, "cpu_one_thread_ms"),
    (Timing::CpuAllThreads, "cpu_all_threads_ms"),
    (Timing::FixedOneThread, "fixed_one_thread_ms"),
    (Timing::FixedAllThreads, "fixed_all_threads_ms"),
    (Timing::Device, "device_ms"),
    (Timing::DeviceWithTransfers, "device_with_transfers_ms"),
];

pub fn run(gpu: &Gpu, json: bool) -> Result<ExitCode> {
    let backend = Execution::default().resolved_backend()?;
    let threads = rayon::current_num_threads();
    if gpu.probe()?.simdgroup_failure.is_some() {
        warn("SKIPPED: the kernels that use simdgroup functions, which this device lacks");
    }
    let line = |kernel: &str, columns: &[String], input: &str| {
        // The longest entry point would push the figures off a terminal.
        let kernel = kernel.trim_end_matches("_rct_rgb8_to_planes");
        let columns: String = columns.iter().map(|column| format!(" {column:>10}")).collect();
        print(format!("{kernel:<25}{columns}  {input}"))
    };
    if !json {
        print(format!("device  {gpu}\ncpu     {backend}, {threads} threads\n"))?;
        let [spec, fixed] =
            ["spec", "fixed"].map(|name| [1, threads].map(|n| format!("{name} x{n}")));
        let device = ["device", "+transfers"].map(String::from);
        line("median, in ms", [spec, fixed, device].as_flattened(), "input")?;
    }
    let mut rows = Vec::new();
    for workload in gpu.workloads() {
        let mut workload = workload?;
        let mut row = json!({ "kernel": workload.kernel(), "input": workload.input() });
        let mut columns = Vec::new();
        for (timing, field) in TIMINGS {
            let ms = workload.has(timing).then(|| median_ms(&mut workload, timing)).transpose()?;
            row[field] = ms.into();
            columns.push(ms.map_or("-".into(), |ms| format!("{ms:.3}")));
        }
        if json {
            rows.push(row);
        } else {
            line(workload.kernel(), &columns, workload.input())?;
        }
    }
    if json {
        let (device, backend) = (gpu.to_string(), backend.to_string());
        let report =
            json!({ "device": device, "backend": backend, "threads": threads, "results": rows });
        print(format_args!("{report:#}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn median_ms(workload: &mut Workload, timing: Timing) -> Result<f64> {
    workload.time(timing)?;
    let start = Instant::now();
    let mut times = Vec::new();
    while times.is_empty() || start.elapsed() < BUDGET {
        times.push(workload.time(timing)?);
    }
    times.sort();
    Ok(times[times.len() / 2].as_nanos() as f64 / 1e6)
}
