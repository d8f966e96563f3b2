//! Decoding a file frame by frame.

use bitmirror::pyrowave;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;

use super::colour;
use super::decoder::{Decoder, Exclusive};
use super::source::{self, Source};
use crate::array::Object;
use crate::error::raised;
use crate::keywords::{Dict, Keywords};
use crate::record::record;

/// An iterator over the frames of a stream. After an error it goes on with the next frame.
#[pyclass(module = "bitmirror")]
pub struct Reader {
    reader: Exclusive<pyrowave::Reader<Source>>,
    decoder: Decoder,
    keep_going: bool,
}

/// Iterates over the frames of a PyroWave stream, given as a path, bytes or a binary file.
///
/// With `keep_going`, damage gives a warning and what is left of the frame, not an exception.
#[pyfunction]
#[pyo3(signature = (path_or_bytes, format = "yuv8", arith = "spec", **options))]
pub fn decode(
    path_or_bytes: &Object<'_>,
    format: &str,
    arith: &str,
    options: Option<&Dict<'_>>,
) -> PyResult<Reader> {
    let (mut keep_going, mut conceal) = (false, false);
    let decoder = Keywords::parse(options, |keywords| {
        keywords.set("keep_going", &mut keep_going)?;
        keywords.set("conceal", &mut conceal)?;
        Decoder::take(format, arith, keywords)
    })?;
    let (source, options) = (source::open(path_or_bytes)?, decoder.options);
    let py = path_or_bytes.py();
    let mut reader = decoder.runner.run(py, |_| pyrowave::Reader::new(source, options))?;
    reader.set_concealment(conceal);
    Ok(Reader { reader: Exclusive::new(reader), decoder, keep_going })
}

#[pymethods]
impl Reader {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let (keep_going, runner) = (self.keep_going, self.decoder.runner);
        loop {
            let reader = self.reader.get();
            let read = runner.run(py, move |_| {
                Ok(match keep_going {
                    true => reader.salvage_frame(),
                    false => reader.next_frame().map(|frame| frame.map(|frame| (frame, None))),
                })
            })?;
            match read {
                Ok(Some((frame, fault))) => {
                    fault.as_ref().map_or(Ok(()), |fault| warn(py, &fault.to_string()))?;
                    return self
                        .decoder
                        .decode_frame(py, &frame, fault.map(raised), None)
                        .map(Some);
                }
                Ok(None) => {
                    let dropped = self.reader.get().records_dropped();
                    if dropped > 0 {
                        warn(py, &format!("{dropped} records fit no frame, and were left out"))?;
                    }
                    return Ok(None);
                }
                Err(fault) if keep_going && fault.kind() != bitmirror::ErrorKind::Io => {
                    warn(py, &fault.to_string())?;
                }
                Err(error) => return Err(raised(error)),
            }
        }
    }

    /// What the container says.
    #[getter]
    fn info<'py>(&mut self, py: Python<'py>) -> PyResult<Object<'py>> {
        let info = self.reader.get().info();
        record!(py, "StreamInfo",
            container: info.container.to_string(),
            width: info.shape.map(|shape| shape.width()),
            height: info.shape.map(|shape| shape.height()),
            chroma: info.shape.map(|shape| shape.chroma().to_string()),
            colour: info.colour.map(|colour| colour::to_record(py, colour)).transpose()?,
            frame_rate: info.frame_rate,
        )
    }
}

fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    let category = py.get_type::<PyRuntimeWarning>();
    py.import("warnings")?.call_method1("warn", (message, category)).map(drop)
}
