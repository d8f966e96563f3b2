//! The half of `bitmirror.testing` that needs the library.

use bitmirror::pyrowave::{PixelFormat, Reader};
use bitmirror::{ErrorKind, oracle};
use pyo3::prelude::*;

use super::decoder::take_options;
use super::{planes, source};
use crate::array::{Array, Object, Rows};
use crate::error::OrRaise;
use crate::keywords::{Dict, Keywords};
use crate::runner::Runner;

/// The explanation of the first frame that differs by more than `tolerance`, if there is one.
///
/// For each frame, `candidate` is called with the dtype and shapes of its planes, and gives them
/// packed.
#[pyfunction]
#[pyo3(signature = (stream, candidate, format, tolerance, **options))]
pub fn find_mismatch(
    stream: &Object<'_>,
    candidate: &Object<'_>,
    format: &str,
    tolerance: u32,
    options: Option<&Dict<'_>>,
) -> PyResult<Option<String>> {
    let (py, format) = (stream.py(), format.parse::<PixelFormat>().or_raise()?);
    let (runner, options) = Keywords::parse(options, |keywords| {
        let runner = Runner::take(keywords)?;
        Ok((runner, take_options(runner, keywords)?))
    })?;
    let source = source::open(stream)?;
    let mut reader = runner.run(py, |_| Reader::new(source, options))?;
    loop {
        py.check_signals()?;
        let (number, reader) = (reader.frames_read(), &mut reader);
        let Some(frame) = runner.run(py, move |_| reader.next_frame())? else { return Ok(None) };
        let layout = (planes::sample(format).0, planes::shapes(format, frame.header().shape));
        let input = Array::new("pixels", &candidate.call1(layout)?)?.read(Rows::One)?;
        let pixels = input.slice();
        let mismatch = runner.run(py, |execution| {
            let difference = oracle::compare(&frame, format, pixels, execution)?.total();
            if difference.is_within(tolerance) {
                return Ok(None);
            }
            let explanation = match oracle::explain(&frame, format, pixels, execution) {
                Ok(explanation) => explanation.to_string(),
                Err(error) if error.kind() == ErrorKind::Limit => error.to_string(),
                Err(error) => return Err(error),
            };
            Ok(Some(format!("frame {number}: {difference}\n{explanation}")))
        })?;
        if mismatch.is_some() {
            return Ok(mismatch);
        }
    }
}
