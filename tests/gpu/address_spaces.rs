//! The shaders compiled as C++ for OpenCL, which checks address spaces and types as Metal will.

use std::process::Command;

use super::common;
use super::library::altered;

/// What Clang objects to in `text`, or `None` after a visible skip.
fn objections(text: &str) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text.replace("[[function_constant(0)]]", "= true")).unwrap();
    let flags =
        "-x cl -cl-std=clc++ -target spir64 -cl-no-stdinc -w -fsyntax-only -Xclang -ast-print";
    let mut clang = Command::new("clang");
    clang.args(flags.split(' ')).arg(concat!("-I", env!("CARGO_MANIFEST_DIR"), "/gpu/opencl"));
    let output = match clang.arg(file.path()).output() {
        Ok(output) => output,
        Err(error) => {
            common::skip(&format!("cannot run clang: {error}"));
            return None;
        }
    };
    // Metal refuses a pointer or a reference without an address space. OpenCL makes it generic.
    let program = String::from_utf8_lossy(&output.stdout);
    let generic = program.lines().filter(|line| {
        line.split_once("__generic").is_some_and(|(_, rest)| rest.contains(['*', '&']))
    });
    Some(generic.chain([&*String::from_utf8_lossy(&output.stderr)]).collect())
}

#[test]
fn every_shader_keeps_to_its_address_spaces() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/gpu/shaders");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let texts =
        files.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap()));
    let variants = [0, 2].map(|precision| {
        let text = format!("#define PRECISION {precision}\n{}", altered("idwt.metal", "", ""));
        (format!("idwt.metal at precision {precision}"), text)
    });
    for (name, text) in texts.chain(variants) {
        let Some(objections) = objections(&text) else { return };
        assert_eq!(objections, "", "{name}");
    }
}

#[test]
fn a_wrong_or_missing_address_space_is_caught() {
    for (file, from, to, complaint) in [
        ("dequant.metal", "threadgroup uint *subtotals", "device uint *subtotals", "__local"),
        ("dequant.metal", "const device uchar *record", "const uchar *record", "record"),
        (
            "idwt.metal",
            "constant TransposedBand &band",
            "const thread TransposedBand &band",
            "__constant",
        ),
    ] {
        let Some(objections) = objections(&altered(file, from, to)) else { return };
        assert!(objections.contains(complaint), "{to}: {objections}");
    }
}

#[test]
fn a_call_or_a_constructor_that_metal_refuses_is_caught() {
    let kernel = |statement: &str| {
        format!(
            "#include <metal_stdlib>
            using namespace metal;
            kernel void k(texture2d<float, access::read> flat, texture2d_array<float, access::write> layers) {{
                float2 pair; uint2 at; int i; uint u; half h; {statement};
            }}"
        )
    };
    for (right, wrong) in [
        ("min(i, int(u))", "min(i, u)"),
        ("fmax(float(h), 1.0f)", "fmax(h, 1.0f)"),
        ("clamp(pair, pair, pair)", "clamp(pair, at, at)"),
        ("floor(pair)", "floor(at)"),
        ("popcount(at)", "popcount(pair)"),
        ("float3(pair, i)", "float4(pair, i)"),
        ("float4(pair, pair)", "float4(pair, at)"),
        ("float2(at)", "float3(at)"),
        ("as_type<float>(u)", "as_type<float>(h)"),
        ("flat.read(at)", "flat.read(pair)"),
        ("flat.read(at)", "flat.write(float4(h), at)"),
        ("layers.write(float4(h), at, u)", "layers.write(float4(h), at)"),
    ] {
        let Some(objections_to_right) = objections(&kernel(right)) else { return };
        assert_eq!(objections_to_right, "", "{right}");
        assert!(objections(&kernel(wrong)).unwrap().contains("error"), "{wrong}");
    }
}
