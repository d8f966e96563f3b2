//! `bitmirror kernel`, through pipes and files.

use std::io::{Seek, Write};
use std::process::{Command, Output};

fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|x| x.to_le_bytes()).collect()
}

fn kernel(args: &[&str], input: &[u8]) -> Output {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input).unwrap();
    stdin.rewind().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_bitmirror"));
    command.arg("kernel").args(args).stdin(stdin).output().unwrap()
}

#[track_caller]
fn piped(args: &[&str], input: &[f32]) -> Vec<u8> {
    let output = kernel(&[args, &["-", "-o", "-"]].concat(), &bytes(input));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn each_kernel_answers_in_its_layout() {
    let (rgb, ycc) = ([10.0, 0.0, 20.0, 0.0, 40.0, 4.0], [22.0, 1.0, 20.0, 4.0, -10.0, 0.0]);
    assert_eq!(piped(&["forward-rct"], &rgb), bytes(&ycc));
    assert_eq!(piped(&["inverse-rct"], &ycc), bytes(&rgb));
    assert_eq!(piped(&["forward-ict"], &[1.0, 0.0, 0.0]), bytes(&[0.299, -0.16875, 0.5]));
    assert_eq!(piped(&["inverse-ict"], &[0.0, 0.0, 1.0]), bytes(&[1.402, -0.71414, 0.0]));
    let white = bytes(&[125.0, 125.000_13, 125.0, 0.5]);
    assert_eq!(piped(&["pq-to-scrgb"], &[1.0, 1.0, 1.0, 0.5]), white);
    assert_eq!(piped(&["saturate-u32"], &[2.9, 1e30]), [2, 0, 0, 0, 0, 255, 255, 255]);
    assert_eq!(piped(&["pq-to-scrgb"], &[]), [0u8; 0]);
}

#[test]
fn addends_and_arithmetic_reach_the_kernel() {
    assert_eq!(piped(&["inverse-rct", "--addends", "128"], &[0.0; 3]), bytes(&[128.0; 3]));
    assert_eq!(piped(&["inverse-ict", "--addends", "-1,2,3"], &[0.0; 3]), bytes(&[-1.0, 2.0, 3.0]));
    let fused = piped(&["pq-to-scrgb", "--arith", "nvidia"], &[0.5, 0.0, 0.0, 0.0]);
    assert_eq!(fused[..4], (f32::from_bits(0x3f93_97b0) * 1.660_491).to_le_bytes());
}

#[test]
fn only_one_nan_is_written() {
    let nan = f32::from_bits(0x7fc0_0000);
    assert_eq!(piped(&["forward-ict"], &[f32::from_bits(0xffc1_2345), 0.0, 0.0]), bytes(&[nan; 3]));
    assert_eq!(piped(&["pq-to-scrgb"], &[-1.0, 0.0, 0.0, -nan]), bytes(&[nan; 4]));
}

#[test]
fn a_length_that_does_not_fit_is_named_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    for (name, length, unit) in
        [("forward-rct", 16, 12), ("pq-to-scrgb", 12, 16), ("saturate-u32", 5, 4)]
    {
        let output = kernel(&[name, "-", "-o", path.to_str().unwrap()], &vec![0; length]);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(message.contains(&format!("{length} bytes")), "{message}");
        assert!(message.contains(&format!("multiple of {unit}")), "{message}");
        assert!(!path.exists());
    }
}

#[test]
fn bad_usage_exits_with_2() {
    let input = tempfile::NamedTempFile::new().unwrap();
    let path = input.path().to_str().unwrap();
    for args in [
        &["forward-rct", "-", "-o", "-", "--addends", "1"][..],
        &["inverse-rct", "-", "-o", "-", "--addends", "1,2"],
        &["blur", "-", "-o", "-"],
        &["forward-rct", path, "-o", path],
    ] {
        assert_eq!(kernel(args, &[]).status.code(), Some(2), "{args:?}");
    }
}
