//! `gpu check` on files as other people write them: our shaders under other names, with other
//! bindings and at other precisions.

use super::library::altered;
use super::{bitmirror, common, outcome};

/// Checks `files` on the host. They are called `0.metal`, `1.metal` and so on.
fn check(files: &[&str], flags: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = bitmirror(&["check", "--device", "host"]);
    for (index, text) in files.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.metal")), text).unwrap();
        command.args(["--msl", &format!("{index}.metal")]);
    }
    outcome(command.args(flags).current_dir(&folder))
}

fn has_line(text: &str, start: &str, end: &str) -> bool {
    text.lines().any(|line| line.starts_with(start) && line.ends_with(end))
}

fn exchanged(text: &str, a: &str, b: &str) -> String {
    text.split(a).map(|part| part.replace(b, a)).collect::<Vec<_>>().join(b)
}

fn idwt_at(precision: u8, name: &str) -> String {
    let text = altered("idwt.metal", "void idwt", &format!("void {name}"));
    format!("#define PRECISION {precision}\n{text}")
}

fn tiny_stream() -> String {
    common::data("pyrowave/small/tiny-2x2-420.wave").display().to_string()
}

#[test]
fn generated_files_pass_with_one_entry_name_and_their_own_order_of_bindings() {
    // Neither the names nor the declarations tell these offsets from the payload.
    let dequant = altered("dequant.metal", "void wavelet_dequant", "void main0")
        .replace("word_offsets", "_12")
        .replace("payload", "_34");
    let dequant = exchanged(&dequant, "buffer(0)", "buffer(2)");
    let idwt = exchanged(&idwt_at(2, "main0"), "texture(0)", "texture(1)");
    let flags = ["--entry", "wavelet_dequant=main0", "--entry", "idwt=main0", "--simd-width", "64"];
    let (code, text) = check(&[&dequant, &idwt], &flags);
    assert!(code == 0 && text.contains("simdgroup   64 lanes"), "{text}");
    assert!(text.contains("word_offsets at [[buffer(2)]]"), "{text}");
    assert!(
        text.contains("at precision 2 (main0 in 1.metal, with bands at [[texture(1)]]"),
        "{text}"
    );
    assert!(has_line(&text, "ok       frame", "2 (main0 in 0.metal, main0 in 1.metal)"), "{text}");
}

#[test]
fn each_of_several_files_is_judged_at_its_own_precision() {
    let faulty = idwt_at(2, "other_idwt").replace("-0.052980118572961f", "-0.05298f");
    let truncating = format!("#define TRUNCATED_WEIGHTS\n{}", idwt_at(0, "idwt"));
    let (code, text) = check(&[&idwt_at(0, "my_idwt"), &faulty, &truncating], &[]);
    assert!(has_line(&text, "ok       idwt", "precision 0-spirv (idwt in 2.metal)"), "{text}");
    assert!(
        code == 1 && has_line(&text, "ok       idwt", "precision 0 (my_idwt in 0.metal)"),
        "{text}"
    );
    assert!(has_line(&text, "DIFFERS  idwt", "precision 2 (other_idwt in 1.metal)"), "{text}");
}

#[test]
fn a_stream_runs_through_one_kernel_of_the_users_and_one_of_ours() {
    let flags = ["--stream", &tiny_stream(), "--precision", "metal"];
    let (code, text) = check(&[&altered("dequant.metal", "", "")], &flags);
    let end = "precision metal (wavelet_dequant in 0.metal, the built-in idwt)";
    assert!(code == 0 && has_line(&text, "ok       frame: 5 cases", end), "{text}");
}

#[test]
fn a_port_that_counts_on_32_lanes_fails_at_another_width() {
    let text = altered("dequant.metal", "simdgroup, simd_width}", "simdgroup, 32u}");
    let (code, text) = check(&[&text], &["--simd-width", "16"]);
    assert!(code == 1 && text.contains("DIFFERS  wavelet_dequant"), "{text}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_crash_is_told_in_the_kernels_terms() {
    let text = altered("detile.metal", "tiled[from", "tiled[surface.width / position.x + from");
    let (code, text) = check(&[&text], &[]);
    assert!(
        code == 1 && text.contains("divided an integer by zero, in thread (0, 0, 0)"),
        "{text}"
    );
}

#[test]
fn a_flag_that_would_do_nothing_is_refused() {
    let detile = altered("detile.metal", "", "");
    for (flags, complaint) in [
        (["--stream", &tiny_stream()], "--stream would go unused"),
        (["--entry", "detile=main0"], "the kernel functions are detile"),
        (["--entry", "untile=detile"], "untile is not a known kernel"),
        (["--simd-width", "12"], "4, 8, 16, 32, 64"),
    ] {
        let (code, text) = check(&[&detile], &flags);
        assert!(code == 2 && text.contains(complaint), "{text}");
    }
    let (code, text) = outcome(&mut bitmirror(&["check", "--device", "cuda", "--simd-width", "8"]));
    assert!(code == 2 && text.contains("--device host"), "{text}");
}

#[test]
fn a_file_in_nagas_style_passes() {
    // naga gives no indices, passes threadgroup memory and the buffers' sizes as parameters, and
    // has no function constants.
    let detile = altered(
        "detile.metal",
        "kernel void",
        "struct _mslBufferSizes { uint size0; };
            typedef uint Words[1];\nkernel void",
    )
    .replace("const device uint *tiled [[buffer(0)]]", "device Words const& tiled [[user(fake0)]]")
    .replace("[[buffer(3)]]", "[[user(fake0)]], constant _mslBufferSizes& sizes [[user(fake0)]]")
    .replace("= tiled[", "= sizes.size0 < 4u * (from + 1u) ? 0u : tiled[");
    let idwt = altered("idwt.metal", "[[function_constant(0)]]", "= false")
        .replace("threadgroup LinePair rows[TILE / 2];", "")
        .replace(
            "kernel void idwt(",
            "typedef LinePair Rows[TILE / 2];\nkernel void idwt(threadgroup Rows& rows,",
        );
    let (code, text) = check(&[&detile, &idwt], &[]);
    assert!(
        code == 0 && text.contains("ok       detile") && text.contains("ok       idwt"),
        "{text}"
    );
}

#[test]
fn the_later_layouts_and_the_pinned_ict_of_j2k_metal_are_followed() {
    let forward = "fma(float3(0.114f, 0.5f, -0.08131f), float3(rgb.b), fma(float3(0.299f, -0.16875f, 0.5f), \
        float3(rgb.r), float3(0.587f, -0.33126f, -0.41869f) * rgb.g))";
    let inverse = "float3(fma(cr, 1.402f, luma), fma(cr, -0.71414f, fma(cb, -0.34413f, luma)), fma(cb, 1.772f, luma))";
    let text = altered("mct.metal", "float addends[3];", "float addends[3]; uint round_centered;")
        .replace("int sample_offset;", "uint bit_depth; int sample_offset; uint signed_samples;")
        .replace("int(bytes[0])", "int(bytes[0] & ((1u << job.bit_depth) - 1u))")
        .replace("return (float3(0.299f", &format!("return {forward}; (float3(0.299f"))
        .replace("return float3(1.402f", &format!("return {inverse}; float3(1.402f"))
        .replace(
            "inverse_ict(luma[at], cb[at], cr[at])",
            "select(inverse_ict(luma[at], cb[at], cr[at]), rint(inverse_ict(luma[at], cb[at], cr[at])) + 0.0f, \
             bool3(job.round_centered != 0u))",
        );
    let faulty = text.replace("fma(cr, -0.71414f", "fma(cr, -0.714136f");
    let (code, text) = check(&[&text, &faulty], &[]);
    assert_eq!(text.lines().filter(|line| line.starts_with("ok ")).count(), 7, "{text}");
    assert!(has_line(&text, "ok       j2k_forward_ict", "0.metal, with the pinned ICT)"), "{text}");
    assert!(
        code == 1 && has_line(&text, "DIFFERS  j2k_inverse_mct", "1.metal, with the pinned ICT)"),
        "{text}"
    );
}

#[test]
fn parameters_of_an_unknown_size_are_an_error() {
    for (file, member, complaint) in [
        // The new member fits in the struct's padding, so `sizeof` stays the same.
        ("dequant.metal", "int layer;", "Band, the parameters of wavelet_dequant, has 24 bytes"),
        ("mct.metal", "uint transform;", "or 24 bytes with round_centered at byte 20"),
    ] {
        let (code, text) = check(&[&altered(file, member, &format!("int extra; {member}"))], &[]);
        assert!(code == 1 && text.contains(complaint) && !text.contains("DIFFERS"), "{text}");
    }
}
