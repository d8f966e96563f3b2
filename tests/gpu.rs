//! The MSL kernels against their references, and the check against planted faults.

#[cfg(feature = "gpu")]
#[path = "gpu/address_spaces.rs"]
mod address_spaces;
mod common;
#[cfg(all(feature = "gpu", feature = "cli"))]
#[path = "gpu/hazards.rs"]
mod hazards;
#[cfg(all(feature = "gpu", feature = "cli"))]
#[path = "gpu/patterns.rs"]
mod patterns;
#[cfg(all(feature = "gpu", feature = "cli"))]
#[path = "gpu/ports.rs"]
mod ports;

#[cfg(feature = "cli")]
fn bitmirror(arguments: &[&str]) -> std::process::Command {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    command.arg("gpu").args(arguments);
    command
}

/// The exit code, and standard output followed by standard error.
#[cfg(feature = "cli")]
fn outcome(command: &mut std::process::Command) -> (i32, String) {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

#[test]
#[cfg(all(feature = "cli", not(feature = "gpu")))]
fn without_the_feature_the_command_says_how_to_get_it() {
    for arguments in [&[][..], &["check", "--device", "host"], &["bench", "--json"]] {
        let (code, text) = outcome(&mut bitmirror(arguments));
        assert!(code == 2 && text.contains("--features gpu"), "{code}: {text}");
    }
}

#[cfg(feature = "gpu")]
mod library {
    use std::path::{Path, PathBuf};

    use bitmirror::gpu::{DeviceKind, Gpu, Timing, Verdict};
    use bitmirror::pyrowave::{Options, Reader};
    use bitmirror::{Arithmetic, ErrorKind, Result};

    use super::common;

    fn open(kind: DeviceKind) -> Option<Gpu> {
        match Gpu::open(kind) {
            Err(error) if error.kind() == ErrorKind::Unsupported && kind != DeviceKind::Host => {
                common::skip(&error.to_string());
                None
            }
            outcome => Some(outcome.unwrap()),
        }
    }

    /// Checks every kernel, and returns their names.
    fn agreeing_kernels(gpu: &Gpu) -> Vec<&'static str> {
        let probe = gpu.probe().unwrap();
        assert_eq!(probe.misfits, [""; 0]);
        let verdicts = gpu.check(probe.arithmetic).map(|verdict| {
            let verdict = verdict.unwrap();
            match verdict.skipped {
                Some(_) => common::skip(&verdict.to_string()),
                None => assert!(verdict.difference.is_none() && verdict.elements > 0, "{verdict}"),
            }
            verdict.kernel
        });
        verdicts.collect()
    }

    fn our_shaders_agree(kind: DeviceKind) {
        let Some(gpu) = open(kind) else { return };
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/gpu/shaders");
        let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let written: usize = files
            .filter(|path| !path.ends_with("probe.metal"))
            .map(|path| std::fs::read_to_string(path).unwrap().matches("\nkernel void").count())
            .sum();
        // Every kernel in the folder is checked, and then a whole frame.
        assert_eq!(agreeing_kernels(&gpu).len(), written + 1);
    }

    /// The `msl` folder, one level down in the conformance data.
    fn originals(conformance: &Path) -> PathBuf {
        let folders = std::fs::read_dir(conformance).unwrap();
        let mut candidates = folders.map(|entry| entry.unwrap().path().join("msl"));
        candidates.find(|folder| folder.is_dir()).expect("the conformance data has an msl folder")
    }

    fn the_originals_agree(kind: DeviceKind) {
        let Some(mut gpu) = open(kind) else { return };
        let Some(folder) = common::conformance() else { return };
        let folder = originals(&folder);
        for (file, kernels) in [("wavelet.metal", 3), ("mct.metal", 4), ("convert.metal", 1)] {
            let text = std::fs::read_to_string(folder.join(file)).unwrap();
            gpu.use_msl_files(&[(file, &text)], &[]).unwrap();
            assert_eq!(agreeing_kernels(&gpu).len(), kernels, "{file}");
        }
    }

    macro_rules! on_each_device {
        ($($device:ident: $kind:ident),*) => {$(
            mod $device {
                #[test]
                fn our_shaders_agree() {
                    super::our_shaders_agree(super::DeviceKind::$kind);
                }

                #[test]
                fn the_originals_agree() {
                    super::the_originals_agree(super::DeviceKind::$kind);
                }
            }
        )*};
    }
    on_each_device!(host: Host, cuda: Cuda, metal: Metal);

    #[test]
    fn the_host_has_the_spec_arithmetic_and_32_lanes() {
        let probe = Gpu::open(DeviceKind::Host).unwrap().probe().unwrap();
        assert_eq!((probe.arithmetic, probe.simdgroup_width), (Arithmetic::SPEC, 32));
    }

    /// One of our shaders with one piece of text replaced.
    pub fn altered(file: &str, from: &str, to: &str) -> String {
        let path = format!("{}/gpu/shaders/{file}", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.contains(from), "{file} lacks {from}");
        text.replacen(from, to, 1)
    }

    fn check_altered(file: &str, from: &str, to: &str) -> Result<Vec<Verdict>> {
        let mut gpu = Gpu::open(DeviceKind::Host)?;
        gpu.use_msl_files(&[(file, &altered(file, from, to))], &[])?;
        gpu.check(Arithmetic::SPEC).collect()
    }

    macro_rules! faults {
        ($($test:ident: $($kernel:literal),+ in $file:literal, $from:literal => $to:literal;)*) => {$(
            #[test]
            fn $test() {
                let verdicts = check_altered($file, $from, $to).unwrap();
                let blamed = verdicts.iter().filter(|verdict| verdict.difference.is_some());
                assert_eq!(blamed.map(|verdict| verdict.kernel).collect::<Vec<_>>(), [$($kernel),+]);
            }
        )*};
    }
    faults! {
        the_smallest_weight_one_ulp_off_is_caught: "idwt" in "idwt.metal",
            "-0.052980118572961f" => "-0.05298012f";
        a_missing_near_mirror_nudge_is_caught: "idwt" in "idwt.metal", "-int(first < 0)" => "0";
        a_far_nudge_that_is_wrong_for_odd_bands_only_is_caught: "idwt" in "idwt.metal",
            "first + 1 >= size" => "first >= size";
        another_dead_zone_bias_is_caught: "wavelet_dequant" in "dequant.metal",
            "DEAD_ZONE_BIAS = 0.5f" => "DEAD_ZONE_BIAS = 0.4999f";
        planes_read_despite_a_zero_control_word_are_caught: "wavelet_dequant" in "dequant.metal",
            " && control != 0u" => "";
        an_unrounded_colour_weight_is_caught: "j2k_forward_ict" in "mct.metal",
            "-0.33126f" => "-0.331264f";
        a_pq_constant_beyond_the_interval_is_caught: "pq_to_scrgb" in "present.metal",
            "18.8515625f" => "18.85f";
        a_missing_zero_weight_guard_is_caught: "sample_linear" in "sample.metal",
            "if (weight != 0.0f)" => "if (true)";
        a_saturation_bound_one_float_lower_is_caught: "saturate_u32", "v_1" in "convert.metal",
            "4294967040.0f" => "4294966784.0f";
        a_saturation_bound_one_float_higher_is_caught: "saturate_u32", "v_1" in "convert.metal",
            "4294967040.0f" => "4294967296.0f";
    }

    #[test]
    fn only_a_frame_is_timed_in_the_fixed_arithmetic() {
        let mut gpu = Gpu::open(DeviceKind::Host).unwrap();
        // With an unknown name, the bulk conversion and its large workload drop out.
        let small = altered("convert.metal", "void saturate_u32", "void unknown");
        let dequant = altered("dequant.metal", "", "");
        gpu.use_msl_files(&[("dequant", &dequant), ("convert", &small)], &[]).unwrap();
        let stream = std::fs::File::open(common::data("pyrowave/small/tiny-2x2-420.wave")).unwrap();
        let mut reader = Reader::new(stream, Options::default()).unwrap();
        gpu.add_frame("tiny", &reader.next_frame().unwrap().unwrap());
        let timed = gpu.workloads().map(|workload| {
            let mut workload = workload.unwrap();
            let timing = Timing::FixedOneThread;
            (workload.kernel(), workload.has(timing) && workload.time(timing).is_ok())
        });
        let expected = [("wavelet_dequant", false), ("frame", true), ("v_1", false)];
        assert_eq!(timed.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_kernel_with_other_bindings_is_an_error() {
        let error = check_altered("detile.metal", "buffer(4)", "buffer(5)").unwrap_err();
        assert!(error.to_string().contains("[[buffer(5)]]"), "{error}");
    }

    #[test]
    fn writing_to_a_swizzle_is_an_error_rather_than_lost() {
        let error = check_altered("detile.metal", "uint y =", "position.xy = uint2(0); uint y =");
        assert!(error.unwrap_err().to_string().contains("does not compile"));
    }
}

#[cfg(all(feature = "gpu", feature = "cli"))]
mod command {
    use super::library::altered;
    use super::{bitmirror, common, outcome};

    fn with_msl(arguments: &[&str], text: &[u8]) -> (i32, String) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("my \"own\" file.metal");
        std::fs::write(&path, text).unwrap();
        outcome(bitmirror(arguments).args(["--device", "host", "--msl"]).arg(path))
    }

    #[test]
    fn a_file_saved_on_windows_passes() {
        let text = altered("detile.metal", "//", "\u{feff}//").replace('\n', "\r\n");
        let (code, text) = with_msl(&["check"], text.as_bytes());
        assert!(
            code == 0 && text.contains("arithmetic  spec") && text.contains("ok       detile"),
            "{text}"
        );
    }

    #[test]
    fn a_difference_names_the_kernel_the_element_and_both_values() {
        let text = altered("detile.metal", "= tiled[", "= 1u + tiled[");
        let (code, text) = with_msl(&["check"], text.as_bytes());
        let expected = "at x 0, y 0: the device has 1 (0x00000001), the reference 0 (0x00000000)";
        assert!(code == 1 && text.contains("DIFFERS  detile") && text.contains(expected), "{text}");
    }

    #[test]
    fn a_compiler_message_has_the_users_line() {
        let text = altered("mct.metal", "floor((cr", "no_such_function((cr");
        let line = 1 + text.lines().position(|line| line.contains("no_such_function")).unwrap();
        let (code, text) = with_msl(&["check"], text.as_bytes());
        assert!(code == 1 && text.contains(&format!("my \"own\" file.metal:{line}:")), "{text}");
    }

    #[test]
    fn a_file_without_a_known_kernel_is_an_error() {
        let (code, text) = with_msl(&["check"], b"// kernel void idwt() {}\nkernel void mine() {}");
        assert!(code == 1 && text.contains("none of the known kernels"), "{text}");
        let (code, text) = with_msl(&["check"], b"\xff\xfek\0e\0");
        assert!(code == 1 && text.contains("UTF-16"), "{text}");
    }

    #[test]
    fn a_missing_compiler_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = bitmirror(&["check", "--device", "host"]);
        let (code, text) = outcome(command.env("CXX", folder.path().join("absent++")));
        assert!(
            code == 1 && text.contains("C++20 compiler") && text.contains("absent++"),
            "{text}"
        );
    }

    #[test]
    fn a_supplied_stream_is_checked_and_a_bad_one_is_named() {
        let both = altered("dequant.metal", "", "")
            + &altered("idwt.metal", "", "").replace("THREADS", "GROUP");
        let stream = common::data("pyrowave/small/tiny-2x2-420.wave");
        let (code, text) =
            with_msl(&["check", "--stream", stream.to_str().unwrap()], both.as_bytes());
        assert!(code == 0 && text.contains("frame: 5 cases"), "{text}");

        let stream = common::data("pyrowave/edge/empty.pwv1");
        let (code, text) =
            outcome(bitmirror(&["check", "--device", "host", "--stream"]).arg(stream));
        assert!(code == 1 && text.contains("empty.pwv1"), "{text}");
    }

    #[test]
    fn the_bench_gives_four_times_as_json() {
        // That leaves only the kernel whose workload is small.
        let text = altered("convert.metal", "void saturate_u32", "void unknown");
        let (code, text) = with_msl(&["bench", "--json"], text.as_bytes());
        assert_eq!(code, 0, "{text}");
        let report: serde_json::Value = serde_json::from_str(&text).unwrap();
        let row = &report["results"][0];
        assert_eq!(row["kernel"], "v_1");
        let [one, all, alone, whole] =
            ["cpu_one_thread", "cpu_all_threads", "device", "device_with_transfers"]
                .map(|time| row[format!("{time}_ms")].as_f64().unwrap());
        // One texel may take a CPU less than a tick of its clock.
        assert!(one >= 0.0 && all >= 0.0 && alone > 0.0 && whole > 0.0, "{row}");
    }
}
