//! What `host` and `cuda` promise beyond running our shaders.

use std::io::Write;

use super::*;
use crate::gpu::shaders::BUNDLED;
use crate::gpu::translate::translate;

/// Writes past the harness, which hides a passing test's output.
fn skip(test: &str, reason: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "SKIPPED {test}: {reason}").unwrap();
}

fn runs_the_subset(device: Box<dyn Device>) {
    let source = Source::new("subset.metal", include_str!("subset.metal"));
    let kernel = Kernel { module: device.compile(&source, &[true]).unwrap(), name: "subset" };
    let failures = device.buffer(&[0; 64 * 4]).unwrap();
    let dispatch = Dispatch::covering(kernel, [1; 3], [16, 4, 1]).bind(&[&failures], &[]);
    device.run(&[dispatch]).unwrap();
    assert_eq!(device.contents::<u32>(&failures).unwrap(), [0; 64], "failing lines, by thread");
}

#[test]
fn the_host_runs_the_subset() {
    runs_the_subset(open(DeviceKind::Host).unwrap());
}

#[test]
fn cuda_runs_the_subset() {
    open(DeviceKind::Cuda).map_or_else(|error| skip("the subset on cuda", error), runs_the_subset);
}

/// NVRTC needs no GPU, so this runs on more machines than the device does.
#[test]
fn nvrtc_takes_every_shader_and_reports_the_users_lines() {
    if !cuda::has_nvrtc() {
        return skip("compiling with NVRTC", "libnvrtc is not on the library path");
    }
    let compile = |name: &str, text: &str| {
        let source = Source::new(name, text);
        cuda::compile_to_ptx(&source, &translate(&source, &[true])?.text, 75)
    };
    for (name, text) in BUNDLED.iter().chain(&[("subset.metal", include_str!("subset.metal"))]) {
        assert!(compile(name, text).unwrap().to_src().contains(".entry msl_entry_"), "{name}");
    }
    let error = compile("mine.metal", "\n\nint x = missing;").unwrap_err().to_string();
    assert!(error.contains("mine.metal(3)"), "{error}");
}
