//! What the devices promise beyond running our shaders.

use std::io::Write;

use super::*;
use crate::ErrorKind;
use crate::gpu::shaders::BUNDLED;
use crate::gpu::source::Source;
use crate::gpu::translate::translate;

/// Writes past the harness, which hides a passing test's output.
fn skip(test: &str, reason: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "SKIPPED {test}: {reason}").unwrap();
}

fn runs_the_subset(device: Box<dyn Device>) {
    let source = Source::new("subset.metal", include_str!("subset.metal"));
    let module = device.compile(&source, &[true]).unwrap();
    let kernel = Kernel { module, name: "subset".into(), order: Order::default() };
    let failures = device.buffer(&[0; 64 * 4]).unwrap();
    let ramp = bytemuck::cast_slice(&[0.0f32, 1.0, 2.0]);
    let ramp = device.filled(Some(Image::new(Format::R32Float, 3, 1)), ramp).unwrap();
    let codes = bytemuck::cast_slice(&[u32::MAX, u32::MAX, u32::MAX, 0]);
    let codes = device.filled(Some(Image::new(Format::Rgba8Unorm, 2, 2)), codes).unwrap();
    let dispatch =
        Dispatch::covering(kernel, [1; 3], [16, 4, 1]).bind(&[&failures], &[&ramp, &codes]);
    let lines: Vec<u32> = device.result(dispatch, &failures).unwrap();
    assert_eq!(lines, [0; 64], "failing lines, by thread");
    assert_eq!(device.take_hazards(), []);
}

#[test]
fn the_host_runs_the_subset() {
    for simd_width in [4, 64] {
        runs_the_subset(Box::new(Host::open(simd_width, &[]).unwrap()));
    }
}

#[test]
fn a_gpu_newer_than_nvrtc_gets_the_newest_architecture_that_nvrtc_has() {
    let chosen = [120, 90, 87, 61].map(|gpu| cuda::architecture_for(gpu, &[75, 80, 86, 89, 90]));
    assert_eq!(chosen, [Some(90), Some(90), Some(86), None]);
}

#[test]
fn cuda_runs_the_subset() {
    open(DeviceKind::Cuda).map_or_else(|error| skip("the subset on cuda", error), runs_the_subset);
}

/// This is what shows that our stand-in for Metal's library agrees with the real one.
#[test]
fn metal_runs_the_subset() {
    let device = match open(DeviceKind::Metal) {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            return skip("the subset on metal", error);
        }
        outcome => outcome.unwrap(),
    };
    match crate::gpu::probe::probe(&*device).unwrap().simdgroup_failure {
        Some(reason) => skip("the subset on metal", reason),
        None => runs_the_subset(device),
    }
}

/// NVRTC needs no GPU, so this runs on more machines than the device does.
#[test]
fn nvrtc_takes_every_shader_and_reports_the_users_lines() {
    if !cuda::has_nvrtc() {
        return skip("compiling with NVRTC", "libnvrtc is not on the library path");
    }
    let newest = cuda::architecture_for(999, &cuda::nvrtc_architectures()).unwrap();
    let compile = |name: &str, text: &str| {
        let source = Source::new(name, text);
        cuda::compile_to_ptx(&source, &translate(&source, &[true])?.text, newest)
    };
    for (name, text) in BUNDLED.iter().chain(&[("subset.metal", include_str!("subset.metal"))]) {
        assert!(compile(name, text).unwrap().to_src().contains(".entry msl_entry_"), "{name}");
    }
    let error = compile("mine.metal", "\n\nint x = missing;").unwrap_err().to_string();
    assert!(error.contains("mine.metal(3)"), "{error}");
}
