//! The half of `bitmirror.testing` that needs the library.

use std::path::PathBuf;

use bitmirror::oracle::{
    self, CompareOptions, FrameToExplain, History, RawLayout, StreamFrame, Word,
};
use bitmirror::pyrowave::{PixelFormat, Reader};
use bitmirror::{Execution, Reason};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::decoder::take_options;
use super::{planes, source};
use crate::array::{Array, Object, Rows};
use crate::error::OrRaise;
use crate::keywords::{Dict, Keywords};
use crate::record::record;
use crate::runner::Runner;

/// Whether a comparison passes, its verdict in words, and its report as JSON.
type Report = (bool, String, String);

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(check_kit, module)?)?;
    module.add_function(wrap_pyfunction!(compare_file, module)?)?;
    module.add_function(wrap_pyfunction!(compare_folder, module)?)?;
    module.add_function(wrap_pyfunction!(dispatch_inputs, module)?)?;
    module.add_function(wrap_pyfunction!(dump, module)?)?;
    module.add_function(wrap_pyfunction!(find_mismatch, module)?)?;
    module.add_function(wrap_pyfunction!(stages, module)?)?;
    module.add_function(wrap_pyfunction!(write_kit, module)?)
}

fn open(
    stream: &Object<'_>,
    options: Option<&Dict<'_>>,
) -> PyResult<(Runner, Reader<source::Source>)> {
    let (runner, options) = Keywords::parse(options, |keywords| {
        let runner = Runner::take(keywords)?;
        Ok((runner, take_options(runner, keywords)?))
    })?;
    let source = source::open(stream)?;
    Ok((runner, runner.run(stream.py(), |_| Reader::new(source, options))?))
}

/// Runs `work` on frame `number` of a stream.
fn with_frame<T: Send>(
    stream: &Object<'_>,
    number: u64,
    options: Option<&Dict<'_>>,
    work: impl FnOnce(&StreamFrame, Execution) -> bitmirror::Result<T> + Send,
) -> PyResult<T> {
    let (runner, mut reader) = open(stream, options)?;
    runner.run(stream.py(), move |execution| {
        work(&StreamFrame::read(&mut reader, number)?, execution)
    })
}

/// The explanation of the first frame that differs by more than `tolerance`, if there is one.
///
/// For each frame, `candidate` is called with the dtype and shapes of its planes, and gives them
/// packed.
#[pyfunction]
#[pyo3(signature = (stream, candidate, format, tolerance, **options))]
fn find_mismatch(
    stream: &Object<'_>,
    candidate: &Object<'_>,
    format: &str,
    tolerance: u32,
    options: Option<&Dict<'_>>,
) -> PyResult<Option<String>> {
    let (py, format) = (stream.py(), format.parse::<PixelFormat>().or_raise()?);
    let (runner, mut reader) = open(stream, options)?;
    let mut history = History::default();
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
                history.push(&frame);
                return Ok(None);
            }
            let explanation =
                match oracle::explain_after(&history, &frame, format, pixels, execution) {
                    Ok(explanation) => explanation.to_string(),
                    Err(error) if error.reason() == Reason::TooLargeToExplain => error.to_string(),
                    Err(error) => return Err(error),
                };
            Ok(Some(format!("frame {number}: {difference}\n{explanation}")))
        })?;
        if mismatch.is_some() {
            return Ok(mismatch);
        }
    }
}

/// Compares a file of pictures. `layout` is its format and its stride, and `explain` is whether to
/// explain and which frame.
#[pyfunction]
#[pyo3(signature = (stream, name, candidate, layout, tolerance, explain, **options))]
fn compare_file(
    stream: &Object<'_>,
    name: &str,
    candidate: PathBuf,
    layout: (Option<String>, Option<String>),
    tolerance: u32,
    explain: (bool, Option<u64>),
    options: Option<&Dict<'_>>,
) -> PyResult<Report> {
    let mut raw = RawLayout::default();
    raw.format = layout.0.map(|text| text.parse()).transpose().or_raise()?;
    raw.stride = layout.1.map(|text| text.parse()).transpose().or_raise()?;
    let (runner, mut reader) = open(stream, options)?;
    runner.run(stream.py(), move |execution| {
        let mut options =
            CompareOptions::default().with_execution(execution).with_tolerance(tolerance);
        options.explain =
            explain.0.then(|| explain.1.map_or(FrameToExplain::Worst, FrameToExplain::Number));
        let comparison = oracle::compare_file(&mut reader, &candidate, raw, options)?;
        let json = comparison.to_json(name, &candidate.to_string_lossy());
        Ok((comparison.passes(), comparison.to_string(), json))
    })
}

/// Compares a folder of stages.
#[pyfunction]
#[pyo3(signature = (stream, name, folder, frame, tolerance, **options))]
fn compare_folder(
    stream: &Object<'_>,
    name: &str,
    folder: PathBuf,
    frame: u64,
    tolerance: u32,
    options: Option<&Dict<'_>>,
) -> PyResult<Report> {
    with_frame(stream, frame, options, |frame, execution| {
        let comparison = oracle::compare_folder(frame, &folder, tolerance, execution)?;
        let json = comparison.to_json(name, &folder.to_string_lossy());
        Ok((comparison.passes(), comparison.to_string(), json))
    })
}

/// The stages of a frame, by name.
#[pyfunction]
#[pyo3(signature = (stream, frame, **options))]
fn stages<'py>(
    stream: &Object<'py>,
    frame: u64,
    options: Option<&Dict<'_>>,
) -> PyResult<Dict<'py>> {
    let (py, arrays) = (stream.py(), PyDict::new(stream.py()));
    for stage in
        with_frame(stream, frame, options, |f, execution| oracle::stages(&f.frame(), execution))?
    {
        let array =
            PyArray1::from_slice(py, stage.samples()).reshape([stage.height(), stage.width()])?;
        arrays.set_item(stage.id().to_string(), array)?;
    }
    Ok(arrays)
}

/// The inputs of each dispatch of a frame.
#[pyfunction]
fn dispatch_inputs<'py>(stream: &Object<'py>, frame: u64) -> PyResult<Object<'py>> {
    let py = stream.py();
    let inputs =
        with_frame(stream, frame, None, |frame, _| Ok(oracle::dispatch_inputs(&frame.frame())))?;
    let dispatches = inputs.dispatches.iter().map(|dispatch| {
        let parameters = PyDict::new(py);
        for &(name, word) in &dispatch.parameters {
            match word {
                Word::Unsigned(value) => parameters.set_item(name, value)?,
                Word::Signed(value) => parameters.set_item(name, value)?,
                Word::Float(value) => parameters.set_item(name, value)?,
            }
        }
        let words = dispatch.parameters.iter().map(|(_, word)| word.to_bits());
        record!(py, "WaveletDispatch",
            kernel: dispatch.kernel,
            reads: dispatch.reads.iter().map(ToString::to_string).collect::<Vec<_>>(),
            writes: dispatch.writes.to_string(),
            dc_shift: dispatch.dc_shift,
            threadgroups: <(usize, usize)>::from(dispatch.threadgroups),
            threads: dispatch.threads,
            parameters: parameters,
            parameter_block: PyArray1::from_iter(py, words),
        )
    });
    record!(py, "DispatchInputs",
        dispatches: dispatches.collect::<PyResult<Vec<_>>>()?,
        payload: PyArray1::from_vec(py, inputs.payload),
        offsets: PyArray1::from_vec(py, inputs.offsets),
    )
}

/// Writes the stages of a frame into a folder.
#[pyfunction]
#[pyo3(signature = (stream, folder, frame, **options))]
fn dump(
    stream: &Object<'_>,
    folder: PathBuf,
    frame: u64,
    options: Option<&Dict<'_>>,
) -> PyResult<()> {
    with_frame(stream, frame, options, |frame, execution| oracle::dump(frame, &folder, execution))
}

/// Writes the conformance kit into a folder, and returns the number of its cases.
#[pyfunction]
fn write_kit(py: Python<'_>, folder: PathBuf) -> PyResult<usize> {
    Runner::parse(None)?.run(py, |_| oracle::write_kit(&folder))
}

/// Whether a port passes the kit, and the report in words.
#[pyfunction]
#[pyo3(signature = (kit, port, tolerance, **options))]
fn check_kit(
    py: Python<'_>,
    kit: PathBuf,
    port: PathBuf,
    tolerance: u32,
    options: Option<&Dict<'_>>,
) -> PyResult<(bool, String)> {
    Runner::parse(options)?.run(py, |execution| {
        let report = oracle::check_kit(&kit, &port, execution.arithmetic, tolerance)?;
        Ok((report.passes(), report.to_string()))
    })
}
