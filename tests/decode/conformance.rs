//! The hashes and outcomes of `expected.tsv`, and the output of real GPUs.

use std::fs::{self, File};
use std::path::Path;

use bitmirror::pyrowave::{Decoder, Framing, Options, PixelFormat, Reader};
use bitmirror::{Arithmetic, Backend, Execution};

use crate::common;
use crate::streams::decode_as;

const COLUMNS: [(&str, PixelFormat); 4] = [
    ("yuv8", PixelFormat::Yuv8),
    ("yuv10", PixelFormat::Yuv10),
    ("yuv16", PixelFormat::Yuv16),
    ("yuvf32", PixelFormat::YuvF32),
];

/// The outcome, the number of frames and their hash, in the table's words.
fn decode(path: &Path, format: PixelFormat, execution: Execution) -> [String; 3] {
    let options = Options::default().with_execution(execution);
    let mut decoder = Decoder::new(options).unwrap();
    let (mut frames, mut pixels, mut warn) = (0, Vec::new(), false);
    let read = Reader::new(File::open(path).unwrap(), options).and_then(|mut reader| {
        while let Some(frame) = reader.next_frame()? {
            pixels.extend(decode_as(&mut decoder, &frame, format));
            warn |= frame.counts().received != frame.counts().announced;
            warn |= frame.counts().rejected > 0;
            frames += 1;
        }
        Ok(())
    });
    let outcome = match read {
        Ok(()) if warn => "warn",
        Ok(()) => "ok",
        Err(error) => {
            assert!(frames == 0 || error.frame() == Some(frames) && error.byte().is_some());
            "error"
        }
    };
    let hash = if frames == 0 { "-".into() } else { common::sha256(&pixels) };
    [outcome.into(), frames.to_string(), hash]
}

fn check(folder: &Path, prefix: &str, columns: &[(&str, PixelFormat)], execution: Execution) {
    let mut rows = common::table(&folder.join("expected.tsv"));
    rows.retain(|row| row["file"].starts_with(prefix));
    assert!(!rows.is_empty());
    for row in rows {
        for &(column, format) in columns {
            let actual = decode(&folder.join(&row["file"]), format, execution);
            let expected = ["outcome", "frames", column].map(|name| row[name].clone());
            assert_eq!(actual, expected, "{} {column} on {}", row["file"], execution.backend);
        }
    }
}

fn on(backend: Backend) -> Execution {
    Execution::default().with_backend(backend)
}

fn fast_backends() -> impl Iterator<Item = Backend> {
    Backend::available().filter(|&backend| backend != Backend::Reference)
}

#[test]
fn the_reference_gives_every_row() {
    check(&common::data("pyrowave"), "", &COLUMNS, on(Backend::Reference));
}

#[test]
fn the_fast_backends_give_every_row() {
    for backend in fast_backends() {
        check(&common::data("pyrowave"), "", &COLUMNS, on(backend));
    }
}

#[test]
fn the_nvidia_arithmetic_gives_every_row() {
    let execution = Execution::default().with_arithmetic(Arithmetic::NVIDIA);
    check(&common::data("pyrowave"), "", &[("nvidia_yuv8", PixelFormat::Yuv8)], execution);
}

#[test]
fn the_h200_arithmetic_decodes_our_streams_as_upstreams_decoder_did() {
    let folder = common::data("pyrowave/ours");
    for row in common::table(&folder.join("upstream-decoded.tsv")) {
        for precision in ["0", "1", "2"] {
            let arithmetic = Arithmetic::preset("h200", Some(precision.parse().unwrap())).unwrap();
            let execution = Execution::default().with_arithmetic(arithmetic);
            let actual =
                decode(&folder.join(&row["file"]), row["format"].parse().unwrap(), execution);
            let expected = ["ok", &row["frames"], &row[&format!("sha256_precision{precision}")]];
            assert_eq!(actual, expected, "{} at precision {precision}", row["file"]);
        }
    }
}

#[test]
fn the_fast_backends_give_the_large_streams() {
    let Some(folder) = common::conformance() else { return };
    for backend in fast_backends() {
        check(&folder.join("pyrowave"), "large/", &COLUMNS, on(backend));
    }
}

#[test]
fn punktfunks_fixtures_match_their_gpu() {
    let Some(folder) = common::conformance() else { return };
    let folder = folder.join("pyrowave/punktfunk");
    let windows = Framing::Punktfunk { window_bytes: 1408 };
    for (name, framing) in
        [("au-dense", Framing::Dense), ("au-dense444", Framing::Dense), ("au-chunked", windows)]
    {
        let gpu = fs::read(folder.join(format!("{name}.rtx5070ti.yuv8"))).unwrap();
        let file = File::open(folder.join(format!("{name}.bin"))).unwrap();
        let mut reader = Reader::framed(file, framing, Options::default()).unwrap();
        let frame = reader.next_frame().unwrap().unwrap();
        let distance = |arithmetic| {
            let execution = Execution::default().with_arithmetic(arithmetic);
            let mut decoder = Decoder::new(Options::default().with_execution(execution)).unwrap();
            let ours = decode_as(&mut decoder, &frame, PixelFormat::Yuv8);
            assert_eq!(ours.len(), gpu.len());
            ours.iter().zip(&gpu).map(|(ours, &gpu)| ours.abs_diff(gpu)).max()
        };
        assert_eq!(distance(Arithmetic::NVIDIA), Some(0), "{name}");
        assert_eq!(distance(Arithmetic::SPEC), Some(1), "{name}");
    }
}
