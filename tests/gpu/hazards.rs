//! Races, overruns and the like that the `host` device must report, and lookalikes that it must not.

use bitmirror::Arithmetic;
use bitmirror::gpu::{DeviceKind, Gpu, HazardKind};

use super::library::altered;
use super::{bitmirror, common, outcome};

/// A correct `saturate_u32` with `statements` in it. They start on line 6, and see `tile`, the
/// thread's `index` in it and its `lane`. Whatever they leave in `extra` is added to the result.
fn kernel_with(statements: &str) -> String {
    format!(
        "kernel void saturate_u32(const device float *values [[buffer(0)]], device uint *results [[buffer(1)]],
            constant uint &count [[buffer(2)]], uint at [[thread_position_in_grid]],
            uint index [[thread_index_in_threadgroup]], uint lane [[thread_index_in_simdgroup]]) {{
            threadgroup uint tile[1024];
            uint extra = 0;
            {statements}
            if (at < count) results[at] = uint(fmin(fmax(values[at], 0.0f), 4294967040.0f)) + extra;
        }}"
    )
}

/// Holds what the host says of each of `cases` against a kind of hazard and pieces of its words.
fn expect(kind: Option<HazardKind>, cases: &[(&str, &[&str])]) {
    let mut gpu = Gpu::open(DeviceKind::Host).unwrap();
    for (statements, pieces) in cases {
        gpu.use_msl_files(&[("k.metal", &kernel_with(statements))], &[]).unwrap();
        let verdict = gpu.check(Arithmetic::SPEC).next().unwrap().unwrap();
        let found = verdict.hazards.first().map(|hazard| hazard.kind);
        assert_eq!((found, verdict.difference.is_some()), (kind, kind.is_some()), "{verdict}");
        let text = verdict.to_string();
        assert!(pieces.iter().all(|piece| text.contains(piece)), "{statements}\n{text}");
    }
}

#[test]
fn unordered_accesses_are_races_even_if_the_results_are_right() {
    expect(
        Some(HazardKind::Race),
        &[
            (
                "tile[index] = 0;\n if (index == 40) extra = tile[1];",
                &["tile[1] is written at k.metal:6 by thread 1 and read at k.metal:7 by thread 40"],
            ),
            (
                "tile[index] = 0; threadgroup_barrier(mem_flags::mem_threadgroup);
                 extra = tile[0];\n if (index == 63) tile[0] = 0;",
                &["read at k.metal:7", "written at k.metal:8", "follow the barrier at line 6"],
            ),
            ("tile[index / 2] = index;", &["by thread 0 and written at k.metal:6 by thread 1"]),
            (
                "tile[index] = 0;\n threadgroup_barrier(mem_flags::mem_device);\n extra = tile[0];",
                &["the barrier at line 7 lacks mem_flags::mem_threadgroup"],
            ),
            (
                "tile[index] = 0;\n simdgroup_barrier(mem_flags::mem_threadgroup); extra = tile[0];",
                &["by thread 32", "the simdgroup barrier at line 7 does not join"],
            ),
            // A simdgroup function makes lanes wait for each other, but orders no memory.
            ("tile[index] = 0; extra = simd_sum(0u); extra += tile[index ^ 1];", &["no barrier"]),
            (
                "struct Big { float4 parts[40]; }; threadgroup Big big; if (index == 0) big = {};
                 if (index == 1) extra = uint(big.parts[lane].y);",
                &["byte 20 of big is written at k.metal:6"],
            ),
        ],
    );
}

#[test]
fn ordered_or_harmless_accesses_pass() {
    expect(
        None,
        &[
            (
                "tile[index] = 0; simdgroup_barrier(mem_flags::mem_threadgroup); extra = tile[index ^ 1];",
                &[],
            ),
            ("tile[0] = 0; threadgroup_barrier(mem_flags::mem_threadgroup); extra = tile[0];", &[]),
            ("threadgroup uchar4 bytes[256]; bytes[index / 4][index % 4] = uchar(index);", &[]),
            (
                "struct S { __attribute__((noinline)) static uint4 zeros() { return 0; } };
                 threadgroup uint4 wide[1024]; wide[index] = S::zeros(); extra = wide[index].y;",
                &[],
            ),
            // The value of an unwritten element goes nowhere.
            ("tile[index] = tile[index] + 1;", &[]),
        ],
    );
}

#[test]
fn overruns_are_reported_at_their_lines() {
    expect(
        Some(HazardKind::OutOfBounds),
        &[
            (
                "threadgroup uint rows[300][4];\n rows[index][lane / 7] = 0;",
                &["an array of 4 elements is indexed with 4 at k.metal:7 by thread 28"],
            ),
            (
                "threadgroup uint *before = tile - 1;\n before[index] = 0;",
                &["byte -4 of tile, which has 4096, is written at k.metal:7 by thread 0"],
            ),
            ("uint own[2] = {};\n extra = own[int(lane) - 1];", &["indexed with -1 at k.metal:7"]),
            ("extra = values[count] == 1.25f;", &["of [[buffer(0)]]", "is read at k.metal:6"]),
            ("results[(1l << 40) + at] = 0;", &["far outside", "at k.metal:6 by thread 0"]),
        ],
    );
}

#[test]
fn the_unwritten_read_that_reaches_an_output_is_named() {
    let statements = "tile[index] = tile[index] + 1;\n extra = tile[1000];";
    let pieces = ["depends on tile[1000]", "read at k.metal:7"];
    expect(Some(HazardKind::UnwrittenRead), &[(statements, &pieces)]);
}

#[test]
fn a_barrier_that_only_some_threads_pass_is_reported() {
    let statements = "if (index < 32) threadgroup_barrier(mem_flags::mem_threadgroup);
        threadgroup_barrier(mem_flags::mem_threadgroup);";
    let pieces = ["thread 0 waits at the barrier at line 6, but thread 32", "line 7"];
    expect(Some(HazardKind::DivergentBarrier), &[(statements, &pieces)]);
}

#[test]
fn the_command_fails_and_names_the_callers_with_either_compiler() {
    let barrier = "(TILE / RUN));\n    threadgroup_barrier(mem_flags::mem_threadgroup);";
    let text = altered("idwt.metal", barrier, "(TILE / RUN));\n");
    let line = |piece| 1 + text.lines().position(|line| line.contains(piece)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.metal"), &text).unwrap();
    for compiler in ["c++", "clang++"] {
        if let Err(error) = std::process::Command::new(compiler).arg("--version").output() {
            common::skip(&format!("cannot run {compiler}: {error}"));
            continue;
        }
        let mut command = bitmirror(&["check", "--device", "host", "--msl", "k.metal"]);
        let (code, report) = outcome(command.env("CXX", compiler).current_dir(&folder));
        let read = format!(
            "read at k.metal:{} (called from line {})",
            line("SamplePair(from[pair]"),
            line("synthesise(rows, columns")
        );
        assert!(code == 1 && report.contains("\nRACE     idwt: "), "{compiler}: {report}");
        assert!(report.contains(&read) && !report.contains("DIFFERS"), "{compiler}: {report}");
    }
}
