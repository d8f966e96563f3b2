//! What real GPUs and drivers made of real streams.

use std::fs;
use std::path::Path;

use bitmirror::oracle::{self, Cause};
use bitmirror::pyrowave::{Framing, Options, PixelFormat, Reader};
use bitmirror::{Arithmetic, Execution};

use crate::{common, for_each_frame, small};

fn assert_nvidia_is_named(folder: &Path) -> usize {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_default = |path: &Path| !path.to_str().unwrap().contains(".precision");
    let files: Vec<_> =
        files.filter(|path| path.extension().unwrap() == "yuv8" && is_default(path)).collect();
    for path in &files {
        let (name, bytes) = (path.file_stem().unwrap().to_str().unwrap(), fs::read(path).unwrap());
        let mut rest = &bytes[..];
        for_each_frame(&small(name), |frame| {
            let len = PixelFormat::Yuv8.packed_len(frame.header().shape);
            let picture = rest.split_off(..len).unwrap();
            let found = oracle::explain(frame, PixelFormat::Yuv8, picture, Execution::default());
            let found = found.unwrap();
            if name.starts_with("tiny") {
                assert_eq!(found.ranking[0].arithmetic, Arithmetic::SPEC);
                assert_eq!((found.cause, found.ranking[0].difference.differing), (None, 0));
            } else {
                assert_eq!(found.cause, Some(Cause::Arithmetic), "{name}: {found}");
                assert_eq!(found.arithmetic, Some(Arithmetic::NVIDIA), "{name}: {found}");
            }
        });
    }
    files.len()
}

#[test]
fn the_bundled_h200_pictures_have_nvidias_rounding() {
    assert_eq!(assert_nvidia_is_named(&common::data("pyrowave/h200")), 3);
}

#[test]
fn every_h200_picture_has_nvidias_rounding() {
    let Some(root) = common::conformance() else { return };
    assert_eq!(assert_nvidia_is_named(&root.join("pyrowave/h200")), 14);
}

/// Holds each capture in `folder`, named `STREAM[.precisionN].FORMAT`, to equal bits.
fn assert_h200_is_reproduced(folder: &Path) -> usize {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().unwrap() != "md").collect();
    for path in &files {
        let parts: Vec<_> = path.file_name().unwrap().to_str().unwrap().split('.').collect();
        let arithmetic = match parts[1].strip_prefix("precision") {
            Some(name) => Arithmetic::NVIDIA.with_precision(name.parse().unwrap()),
            None => Arithmetic::H200,
        };
        let formats = [PixelFormat::Yuv8, PixelFormat::Yuv16, PixelFormat::YuvF32];
        let format = formats.into_iter().find(|f| parts.ends_with(&[&f.to_string()])).unwrap();
        let (bytes, execution) =
            (fs::read(path).unwrap(), Execution::default().with_arithmetic(arithmetic));
        let mut rest = &bytes[..];
        for_each_frame(&small(parts[0]), |frame| {
            let picture = rest.split_off(..format.packed_len(frame.header().shape)).unwrap();
            let total = oracle::compare(frame, format, picture, execution).unwrap().total();
            assert_eq!(total.differing, 0, "{}", path.display());
            // Against the default arithmetic, the differences must pass for rounding.
            let total =
                oracle::compare(frame, format, picture, Execution::default()).unwrap().total();
            assert!(
                total.differing == 0 || total.spread == Some(oracle::Spread::Scattered),
                "{}",
                path.display()
            );
        });
    }
    files.len()
}

#[test]
fn the_bundled_h200_pictures_are_reproduced_at_each_precision() {
    assert_eq!(assert_h200_is_reproduced(&common::data("pyrowave/h200")), 3);
    assert_eq!(assert_h200_is_reproduced(&common::data("precisions")), 2);
}

#[test]
fn every_h200_picture_is_reproduced_in_every_bit() {
    let Some(root) = common::conformance() else { return };
    assert!(assert_h200_is_reproduced(&root.join("pyrowave/h200")) >= 26);
}

#[test]
fn lavapipe_has_simdgroups_of_8() {
    let picture = fs::read(common::data("pyrowave/lavapipe/text-322x202-420.yuv8")).unwrap();
    for_each_frame(&small("text-322x202-420"), |frame| {
        let found = oracle::explain(frame, PixelFormat::Yuv8, &picture, Execution::default());
        let found = found.unwrap();
        assert!(matches!(found.cause, Some(Cause::NarrowSimdgroup { width: 8, .. })), "{found}");
        assert!(found.remainder.unwrap().is_within(1));
    });
}

#[test]
fn an_rtx_5070_ti_is_reproduced_in_every_byte() {
    let Some(root) = common::conformance() else { return };
    let read = |name: String| fs::read(root.join("pyrowave/punktfunk").join(name)).unwrap();
    for name in ["au-dense", "au-dense444", "au-chunked"] {
        let (stream, windows) =
            (read(format!("{name}.bin")), Framing::Punktfunk { window_bytes: 1408 });
        let mut reader = match name {
            "au-chunked" => Reader::framed(&stream[..], windows, Options::default()).unwrap(),
            _ => Reader::new(&stream[..], Options::default()).unwrap(),
        };
        let (frame, picture) =
            (reader.next_frame().unwrap().unwrap(), read(format!("{name}.rtx5070ti.yuv8")));
        let execution = Execution::default().with_arithmetic(Arithmetic::NVIDIA);
        let total =
            oracle::compare(&frame, PixelFormat::Yuv8, &picture, execution).unwrap().total();
        assert_eq!((total.samples, total.differing), (picture.len() as u64, 0), "{name}");
    }
}
