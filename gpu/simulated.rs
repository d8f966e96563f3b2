//! The probe and the check, on hosts that are made to behave like GPUs that we do not have.

use super::device::{Device, Handle, Host, Image, Recording, Work};
use super::shaders::BUNDLED;
use super::source::Source;
use super::{DeviceKind, Gpu, Verdict};
use crate::{Arithmetic, Contraction, HalfStore, Result, Subnormals};

const HALF_TOWARD_ZERO: &str =
    "-DMSL_HALF_TEXEL(x)=(half_bits(x) - (fabs(half_value(half_bits(x))) > fabs(x)))";

/// A host whose kernels are compiled with `flags`, which runs the built-in `files`.
fn simulated(flags: &[&str], files: &[&str]) -> Gpu {
    let mut gpu = Gpu::new(DeviceKind::Host, Box::new(Host::open(32, flags).unwrap()));
    let files: Vec<_> = BUNDLED.iter().copied().filter(|(name, _)| files.contains(name)).collect();
    gpu.use_msl_files(&files, &[]).unwrap();
    gpu
}

/// A device on which the one simdgroup function that our shaders call is `replacement`.
struct OddSimdgroups {
    host: Box<dyn Device>,
    replacement: &'static str,
    is_promised: bool,
}

impl Device for OddSimdgroups {
    fn description(&self) -> String {
        self.host.description()
    }

    fn promises_simdgroups(&self) -> bool {
        self.is_promised
    }

    fn compile(&self, source: &Source, constants: &[bool]) -> Result<Handle> {
        let text = source.text.replace("simd_prefix_inclusive_sum", self.replacement);
        self.host.compile(&Source { text, ..source.clone() }, constants)
    }

    fn allocate(&self, image: Option<Image>, contents: &[u8]) -> Result<Handle> {
        self.host.allocate(image, contents)
    }

    fn record(&self, work: &Work) -> Result<Box<dyn Recording>> {
        self.host.record(work)
    }
}

fn verdicts(gpu: &Gpu, arithmetic: Arithmetic) -> Vec<Verdict> {
    gpu.check(arithmetic).collect::<Result<_>>().unwrap()
}

#[test]
fn a_store_toward_zero_is_recognised() {
    let probe = simulated(&[HALF_TOWARD_ZERO], &[]).probe().unwrap();
    let expected = Arithmetic { half_store: HalfStore::TowardZero, ..Arithmetic::SPEC };
    assert_eq!((probe.arithmetic, probe.misfits), (expected, Vec::new()));
}

#[test]
fn a_store_that_nothing_models_is_a_misfit() {
    let probe = simulated(&["-DMSL_HALF_TEXEL(x)=(half_bits(x) | 1)"], &[]).probe().unwrap();
    assert!(matches!(&probe.misfits[..], [only] if only.starts_with("f16 store")), "{probe:?}");
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn a_device_with_apples_stores_and_flushing_passes() {
    let header = concat!(env!("CARGO_MANIFEST_DIR"), "/gpu/simulated/apple.h");
    let gpu =
        simulated(&[HALF_TOWARD_ZERO, "-include", header], &["present.metal", "sample.metal"]);
    // The shaders turn contraction off.
    let apple = Arithmetic { contraction: Contraction::Off, ..Arithmetic::APPLE };
    let all_agree = || verdicts(&gpu, apple).iter().all(|verdict| verdict.difference.is_none());
    assert!(!all_agree(), "until the probe has run, textures are taken to keep subnormals");

    let probe = gpu.probe().unwrap();
    assert_eq!((probe.arithmetic, probe.misfits), (apple, Vec::new()));
    assert_eq!([probe.texture_loads, probe.texture_stores], [Subnormals::Flushed; 2]);
    assert!(all_agree(), "{:#?}", verdicts(&gpu, apple));
}

#[test]
fn without_simdgroups_only_the_kernels_that_need_them_are_skipped() {
    let mut gpu = simulated(&[], &["dequant.metal", "detile.metal"]);
    gpu.device =
        Box::new(OddSimdgroups { host: gpu.device, replacement: "undeclared", is_promised: false });
    let probe = gpu.probe().unwrap();
    assert!(probe.simdgroup_failure.is_some() && probe.misfits.is_empty(), "{probe:?}");
    let lines: Vec<_> = verdicts(&gpu, probe.arithmetic).iter().map(Verdict::to_string).collect();
    assert!(lines[0].starts_with("SKIPPED  wavelet_dequant: "), "{lines:?}");
    assert!(lines[1].starts_with("ok       detile: "), "{lines:?}");
}

#[test]
fn any_other_trouble_with_simdgroups_is_an_error() {
    for (replacement, is_promised, complaint) in [
        ("undeclared", true, "does not compile"),
        ("simd_sum", false, "in thread 0, not 1"),
        ("*(device uint *)(1l << 40) + ", false, "crashed"),
    ] {
        let mut gpu = simulated(&[], &[]);
        gpu.device = Box::new(OddSimdgroups { host: gpu.device, replacement, is_promised });
        let error = gpu.probe().unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}
