//! Each kernel and whole frames, on the CPU and on a GPU, in one run.
//!
//! The device is Metal on macOS and CUDA elsewhere, unless `BITMIRROR_DEVICE` names another.

use bitmirror::gpu::{DeviceKind, Gpu, Timing};
use criterion::{Criterion, SamplingMode};

fn open() -> Result<Gpu, String> {
    let native = if cfg!(target_os = "macos") { "metal" } else { "cuda" };
    let name = std::env::var("BITMIRROR_DEVICE").unwrap_or(native.into());
    let kinds = [DeviceKind::Metal, DeviceKind::Cuda, DeviceKind::Host];
    let kind = kinds.into_iter().find(|kind| kind.to_string() == name);
    Gpu::open(kind.expect("BITMIRROR_DEVICE is metal, cuda or host")).map_err(|e| e.to_string())
}

fn cpu_against_gpu(criterion: &mut Criterion) {
    let gpu = match open() {
        Ok(gpu) => gpu,
        Err(reason) => return eprintln!("SKIPPED: {reason}"),
    };
    println!("{gpu}");
    for workload in gpu.workloads() {
        let mut workload = workload.unwrap();
        let name = format!("{}: {}", workload.kernel(), workload.input());
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        for (name, timing) in [
            ("cpu, one thread", Timing::CpuOneThread),
            ("cpu, all threads", Timing::CpuAllThreads),
            ("fixed, one thread", Timing::FixedOneThread),
            ("fixed, all threads", Timing::FixedAllThreads),
            ("device", Timing::Device),
            ("device with transfers", Timing::DeviceWithTransfers),
        ] {
            if !workload.has(timing) {
                continue;
            }
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| workload.time(timing).unwrap()).sum());
            });
        }
        group.finish();
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    cpu_against_gpu(&mut criterion);
    criterion.final_summary();
}
