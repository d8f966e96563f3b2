//! `bitmirror gpu bench`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use bitmirror::Execution;
use bitmirror::gpu::{Gpu, Timing, Workload};
use serde_json::json;

use crate::shared::files::print;

/// Each figure is the median of the runs that fit in this time, after one to warm up.
const BUDGET: Duration = Duration::from_millis(400);

pub fn run(gpu: &Gpu, json: bool) -> Result<ExitCode> {
    let backend = Execution::default().resolved_backend()?;
    let threads = rayon::current_num_threads();
    let line = |kernel: &str, [one, all, alone, whole]: [&str; 4], input: &str| {
        // The longest entry point would push the figures off a terminal.
        let kernel = kernel.trim_end_matches("_rct_rgb8_to_planes");
        print(format!("{kernel:<25} {one:>9} {all:>9} {alone:>9} {whole:>10}  {input}"))
    };
    if !json {
        print(format!("device  {gpu}\ncpu     {backend}, {threads} threads\n"))?;
        line(
            "median, in ms",
            ["CPU x1", &format!("CPU x{threads}"), "device", "+transfers"],
            "input",
        )?;
    }
    let mut rows = Vec::new();
    for workload in gpu.workloads() {
        let mut workload = workload?;
        let times = [
            median_ms(&mut workload, Timing::CpuOneThread)?,
            median_ms(&mut workload, Timing::CpuAllThreads)?,
            median_ms(&mut workload, Timing::Device)?,
            median_ms(&mut workload, Timing::DeviceWithTransfers)?,
        ];
        if json {
            rows.push(json!({
                "kernel": workload.kernel(),
                "input": workload.input(),
                "cpu_one_thread_ms": times[0],
                "cpu_all_threads_ms": times[1],
                "device_ms": times[2],
                "device_with_transfers_ms": times[3],
            }));
        } else {
            let cells = times.map(|ms| format!("{ms:.3}"));
            line(workload.kernel(), cells.each_ref().map(String::as_str), workload.input())?;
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
