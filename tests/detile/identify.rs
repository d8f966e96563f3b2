//! `bitmirror detile --identify`.

use std::process::Command;
use std::sync::LazyLock;

use bitmirror::Execution;
use bitmirror::detile::{Surface, SurfaceOptions};
use serde_json::{Value, json};

use crate::cli::{piped, run};
use crate::noise;

/// Neither side is a whole number of micro-tiles, so every mode has padding.
const SIZE: (u32, u32) = (301, 275);

/// The luma of a part of the sample photograph.
static PHOTOGRAPH: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/photo-1080p.pwv1");
    let mut decode = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    let y4m = decode.args(["decode", sample, "-o", "-"]).output().unwrap().stdout;
    let luma = y4m.splitn(3, |&byte| byte == b'\n').nth(2).unwrap();
    let rows = luma.chunks(1920).skip(50).take(SIZE.1 as usize);
    rows.flat_map(|row| &row[100..][..SIZE.0 as usize]).copied().collect()
});

fn surface(choice: &Value, bytes: usize) -> Surface {
    let options = SurfaceOptions::default()
        .with_config(choice["config"].as_str().unwrap().parse().unwrap())
        .with_pipe_bank_xor(choice["pipe_bank_xor"].as_u64().unwrap() as u32);
    let mode = choice["mode"].to_string().parse().unwrap();
    Surface::new(mode, bytes as u32, SIZE.0, SIZE.1, options).unwrap()
}

/// The photograph, with noise in the other bytes of each element, and tiled over `padding`.
fn tiled(choice: &Value, bytes: usize, padding: fn(usize) -> Vec<u8>) -> (Vec<u8>, Vec<u8>) {
    let mut linear = noise(PHOTOGRAPH.len() * bytes);
    for (element, &luma) in linear.chunks_mut(bytes).zip(&*PHOTOGRAPH) {
        element[bytes - 1] = luma;
    }
    let surface = surface(choice, bytes);
    let mut tiled = padding(surface.tiled_bytes());
    surface.tile(&linear, 0, &mut tiled, Execution::default()).unwrap();
    (linear, tiled)
}

fn zeros(bytes: usize) -> Vec<u8> {
    vec![0; bytes]
}

fn identify(flags: &str, tiled: &[u8]) -> String {
    let (output, _) = run(&format!("detile in --identify {flags}"), tiled);
    assert!(output.status.success() && output.stderr.is_empty(), "{flags}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn report(flags: &str, tiled: &[u8]) -> Value {
    serde_json::from_str(&identify(&format!("--json {flags}"), tiled)).unwrap()
}

#[test]
fn the_first_candidate_and_its_group_give_the_picture() {
    let cases = [
        (27, "ps5", 0x8a, 1),
        (24, "navi21", 0x45, 2),
        (25, "vangogh", 0xf1, 4),
        (0, "ps5", 0, 4),
        (22, "sharpemu", 6, 8),
        (1, "ps5", 0, 16),
    ];
    for (index, (mode, config, pipe_bank_xor, bytes)) in cases.into_iter().enumerate() {
        let truth = json!({"mode": mode, "config": config, "pipe_bank_xor": pipe_bank_xor});
        let (linear, tiled) = tiled(&truth, bytes, [zeros, noise][index % 2]);
        let report = report(&format!("--size {}x{} --bpe {bytes}", SIZE.0, SIZE.1), &tiled);
        let gives_picture = |choice: &Value| {
            let mut found = vec![0; linear.len()];
            surface(choice, bytes).detile(&tiled, 0, &mut found, Execution::default()).unwrap();
            found == linear
        };
        let candidates = report["candidates"].as_array().unwrap();
        assert!(candidates.is_sorted_by_key(|candidate| candidate["score"].as_f64().unwrap()));
        assert_eq!(report["decided"], true, "{truth}");
        assert!(!candidates[1..].iter().any(gives_picture), "{truth}");

        let same = candidates[0]["same_bytes"].as_array().unwrap();
        let mut group = same.iter().chain(&candidates[..1]);
        assert!(group.clone().all(gives_picture), "{truth}");
        let fields = ["mode", "config", "pipe_bank_xor"];
        assert!(
            group.any(|choice| fields.iter().all(|&name| choice[name] == truth[name])),
            "{truth}"
        );
    }
}

#[test]
fn the_first_line_is_flags_that_detile_takes() {
    let truth = json!({"mode": 27, "config": "navi21", "pipe_bank_xor": 0x43});
    let (linear, tiled) = tiled(&truth, 1, zeros);
    let dump = [noise(77), tiled, noise(99)].concat();
    let text = identify("--size 301x275 --format r8 --offset 77 --mode 27", &dump);
    assert!(piped("detile", text.lines().next().unwrap(), &dump) == linear, "{text}");
    assert!(!text.contains("cannot decide"), "{text}");
}

#[test]
fn later_layers_tell_apart_modes_that_agree_on_the_first() {
    let texture = "--size 301x275 --format r8 --layers 2";
    let linear = PHOTOGRAPH.repeat(2);
    let tiled = piped("tile", &format!("{texture} --mode 25"), &linear);
    let text = identify(&format!("{texture} --config ps5"), &tiled);
    assert!(text.starts_with("--mode 25 --config ps5 --pipe-bank-xor 0x0 "), "{text}");
}

#[test]
fn blank_data_and_noise_cannot_decide() {
    let flags = "--size 128x128 --bpe 4";
    assert!(identify(flags, &noise(65536)).contains("cannot decide"));
    let blank = report(flags, &[9; 65536]);
    assert_eq!(blank["decided"], false);
    assert_eq!(blank["candidates"].as_array().unwrap().len(), 1);
}
