//! Comparing the outputs that a port gave for one case with the kit's.

use std::path::Path;

use super::manifest::{Case, Entry, read_file};
use super::strongest;
use crate::oracle::coding::Coding;
use crate::oracle::stream::{CompareOptions, Comparer};
use crate::pyrowave::{Options, PixelFormat, Reader};
use crate::{Arithmetic, Error, Execution, Result, f16, present};

pub(super) struct Judge<'a> {
    /// The folder of the kit.
    pub(super) kit: &'a Path,
    /// The folder of the port's outputs.
    pub(super) port: &'a Path,
    /// The arithmetic of the streams. The single kernels are held to the bits of `spec`.
    pub(super) arithmetic: Arithmetic,
    /// The largest error that passes in a stream's pictures.
    pub(super) tolerance: u32,
}

/// What is wrong with one output.
#[derive(Default)]
pub(super) struct Fault {
    pub(super) words: String,
    /// For pictures, whether Y, Cb and Cr have errors.
    pub(super) planes: [bool; 3],
    /// Whether it is pictures whose errors are all within one 8-bit code.
    pub(super) is_slight: bool,
    /// For pictures with larger errors, a sentence on the strongest coefficient of the first.
    pub(super) strongest: Option<String>,
}

impl From<String> for Fault {
    fn from(words: String) -> Self {
        Self { words, ..Self::default() }
    }
}

impl Judge<'_> {
    /// The outputs of `case` for which the port has a file.
    pub(super) fn given_outputs<'a>(&self, case: &'a Case) -> impl Iterator<Item = &'a Entry> {
        case.outputs.iter().filter(|output| self.port.join(&output.file).exists())
    }

    /// What is wrong with each of the port's files for `case` that is wrong.
    pub(super) fn faults(&self, case: &Case) -> Result<Vec<Fault>> {
        self.given_outputs(case).filter_map(|output| self.fault(case, output).transpose()).collect()
    }

    fn fault(&self, case: &Case, output: &Entry) -> Result<Option<Fault>> {
        let (expected, found) = (output.read(self.kit)?, read_file(&self.port.join(&output.file))?);
        let (stem, format) = output.stem_and_format();
        let fault = match case.kernel.as_str() {
            _ if found.len() != expected.len() => {
                Some(format!("it has {} bytes, not {}", found.len(), expected.len()).into())
            }
            "pyrowave" => {
                let arithmetic = match stem.strip_prefix("expected-") {
                    Some(name) => Arithmetic::preset(name, None)?,
                    None => self.arithmetic,
                };
                let options = CompareOptions::default()
                    .with_execution(Execution::default().with_arithmetic(arithmetic))
                    .with_tolerance(self.tolerance);
                let stream = case.first_input(self.kit)?;
                picture_fault(&stream, format.parse()?, [&expected, &found], options)?
            }
            "present::pq_to_scrgb" => {
                let source = case.first_input(self.kit)?;
                array_fault(output, &expected, &found, |at, value| is_near_pq(&source, at, value))
            }
            _ => array_fault(output, &expected, &found, |_, _| false),
        };
        Ok(fault.map(|fault| Fault { words: format!("{stem}.{format}: {}", fault.words), ..fault }))
    }
}

/// `pictures` are the kit's and the port's for every frame of `stream`, and have the same length.
fn picture_fault(
    stream: &[u8],
    format: PixelFormat,
    pictures: [&[u8]; 2],
    options: CompareOptions,
) -> Result<Option<Fault>> {
    let mut reader = Reader::new(stream, Options::default())?;
    let (mut comparer, mut rest, mut first_shape) =
        (Comparer::new(format, options)?, pictures[1], None);
    while let Some(frame) = reader.next_frame()? {
        first_shape.get_or_insert(frame.header.shape);
        let picture = rest.split_off(..format.packed_len(frame.header.shape)).ok_or_else(|| {
            Error::malformed("a stream of the kit has more frames than its output")
        })?;
        comparer.add(&frame, picture)?;
    }
    let comparison = comparer.finish()?;
    let Some(shape) = first_shape.filter(|_| !comparison.passes()) else { return Ok(None) };
    let total = comparison.total();
    let is_slight = total.largest <= f64::from(Coding::new(format)?.rounding());
    let first_pictures = pictures.map(|all| &all[..format.packed_len(shape)]);
    Ok(Some(Fault {
        words: total.to_string(),
        planes: comparison.planes.map(|plane| plane.differing > 0),
        is_slight,
        strongest: if is_slight {
            None
        } else {
            strongest::compare(shape, format, first_pictures)?
        },
    }))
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
) -> Option<Fault> {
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
    let mut index = output.shape.clone().unwrap_or_default();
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
    Some(Fault::from(format!(
        "{} of {} elements differ; the first, at {index:?}, is {first_found}, not {first_expected}",
        1 + wrong.count(),
        expected.len() / len
    )))
}
