//! Holding one output of a port against the kit's.

use std::path::Path;

use anyhow::{Context, Result};
use bitmirror::oracle::{self, Difference};
use bitmirror::pyrowave::{Options, PixelFormat, Reader};
use bitmirror::{Arithmetic, Execution, f16, present};

use super::manifest::{Case, Entry};
use crate::shared::files;

pub struct Judge<'a> {
    pub kit: &'a Path,
    pub port: &'a Path,
    /// These two are for the streams. The single kernels are held to the bits of `spec`.
    pub arithmetic: Arithmetic,
    pub tolerance: u32,
}

impl Judge<'_> {
    pub fn is_given(&self, output: &Entry) -> bool {
        self.port.join(&output.path).exists()
    }

    /// What is wrong with the port's file for `output`, if anything.
    pub fn fault(&self, case: &Case, output: &Entry) -> Result<Option<String>> {
        let (expected, found) =
            (output.read(self.kit)?, files::read(&self.port.join(&output.path))?);
        let input = || case.inputs.first().context("a case has no input")?.read(self.kit);
        let (stem, format) = output.stem_and_format();
        let fault = match case.kernel.as_str() {
            _ if found.len() != expected.len() => {
                Some(format!("it has {} bytes, not {}", found.len(), expected.len()))
            }
            "pyrowave" => {
                let arithmetic = match stem.strip_prefix("expected-") {
                    Some(name) => Arithmetic::preset(name, None)?,
                    None => self.arithmetic,
                };
                let total = measure(&input()?, format.parse()?, &found, arithmetic)?;
                (!total.is_within(self.tolerance)).then(|| total.to_string())
            }
            "present::pq_to_scrgb" => {
                let source = input()?;
                array_fault(output, &expected, &found, |at, value| is_near_pq(&source, at, value))
            }
            _ => array_fault(output, &expected, &found, |_, _| false),
        };
        Ok(fault.map(|fault| format!("{stem}.{format}: {fault}")))
    }
}

fn measure(
    stream: &[u8],
    format: PixelFormat,
    mut pictures: &[u8],
    arithmetic: Arithmetic,
) -> Result<Difference> {
    let execution = Execution::default().with_arithmetic(arithmetic);
    let (mut reader, mut total) = (Reader::new(stream, Options::default())?, Difference::default());
    while let Some(frame) = reader.next_frame()? {
        let picture = pictures.split_off(..format.packed_len(frame.header().shape));
        let picture = picture.context("a stream of the kit has more frames than its output")?;
        total = total.and(oracle::compare(&frame, format, picture, execution)?.total());
    }
    Ok(total)
}

/// Whether a GPU's inexact `pow` may make `value` of the pixel that holds channel number `at`.
fn is_near_pq(source: &[u8], at: usize, value: f64) -> bool {
    let codes = source.as_chunks().0.get(at / 4 * 4..).and_then(|pixel| pixel.first_chunk());
    let intervals =
        codes.and_then(|codes| present::pq_to_scrgb_interval(codes.map(f32::from_le_bytes)));
    intervals
        .is_some_and(|all| all.get(at % 4).is_some_and(|range| range.contains(&(value as f32))))
}

/// Elements must have equal bits, where any NaN equals any NaN, unless `excuses` their value.
fn array_fault(
    output: &Entry,
    expected: &[u8],
    found: &[u8],
    excuses: impl Fn(usize, f64) -> bool,
) -> Option<String> {
    let (len, value): (usize, fn(u32) -> f64) = match output.stem_and_format().1 {
        "f32" => (4, |bits| f32::from_bits(bits).into()),
        "f16" => (2, |bits| f16::from_bits(bits as u16).into()),
        "u32" => (4, f64::from),
        _ => (1, f64::from),
    };
    let element =
        |bytes: &[u8]| value(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte)));
    let pairs =
        expected.chunks(len).zip(found.chunks(len)).enumerate().filter(|(_, (a, b))| a != b);
    let mut wrong =
        pairs.map(|(at, (expected, found))| (at, element(expected), element(found))).filter(
            |&(at, expected, found)| !(expected.is_nan() && found.is_nan() || excuses(at, found)),
        );
    let (mut at, first_expected, first_found) = wrong.next()?;
    let mut index = output.shape.clone();
    for axis in index.iter_mut().rev() {
        (*axis, at) = (at % (*axis).max(1), at / (*axis).max(1));
    }
    let [first_expected, first_found] = [first_expected, first_found].map(|value| {
        if output.stem_and_format().1.starts_with('f') {
            format!("{:?}", value as f32)
        } else {
            value.to_string()
        }
    });
    Some(format!(
        "{} of {} elements differ; the first, at {index:?}, is {first_found}, not {first_expected}",
        1 + wrong.count(),
        expected.len() / len
    ))
}
