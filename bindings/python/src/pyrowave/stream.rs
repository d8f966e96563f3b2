//! Decoding a file frame by frame.

use bitmirror::pyrowave::{self, BitDepth, PixelFormat};
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;

use super::colour;
use super::decoder::{Decoder, Exclusive, totals_record};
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
    /// The rate with which the stream begins.
    frame_rate: Option<(u32, u32)>,
}

/// Iterates over the frames of a PyroWave stream, given as a path, bytes or a binary file.
///
/// Without a `format`, frames are planes at the stream's own depth. With `keep_going`, damage gives a
/// warning and what is left of the frame, not an exception.
#[pyfunction]
#[pyo3(signature = (path_or_bytes, format = None, arith = "spec", **options))]
pub fn decode(
    path_or_bytes: &Object<'_>,
    format: Option<&str>,
    arith: &str,
    options: Option<&Dict<'_>>,
) -> PyResult<Reader> {
    let (mut decoder, options, framing) = Keywords::parse(options, |keywords| {
        let decoder = Decoder::take(format.unwrap_or("yuv8"), arith, keywords)?;
        let mut options = decoder.options;
        keywords.set("keep_going", &mut options.salvage)?;
        keywords.set("conceal", &mut options.conceal)?;
        Ok((decoder, options, keywords.named("framing")?))
    })?;
    let source = source::open(path_or_bytes)?;
    let reader = decoder.runner.run(path_or_bytes.py(), |_| match framing {
        Some(framing) => pyrowave::Reader::framed(source, framing, options),
        None => pyrowave::Reader::new(source, options),
    })?;
    let info = reader.info();
    if format.is_none() {
        let depth = decoder.overrides.apply(info.colour.unwrap_or_default()).bit_depth;
        decoder.format = PixelFormat::planes_for(depth.map_or(8, BitDepth::bits));
    }
    let (keep_going, frame_rate) = (options.salvage, info.frame_rate);
    Ok(Reader { reader: Exclusive::new(reader), decoder, keep_going, frame_rate })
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
            match runner.run(py, move |_| Ok(reader.next_frame()))? {
                Ok(Some(frame)) => {
                    frame.fault().map_or(Ok(()), |fault| warn(py, &fault.to_string()))?;
                    return self.decoder.decode_frame(py, &frame, self.frame_rate, None).map(Some);
                }
                Ok(None) => {
                    // Missing blocks show in each frame's counts, but these losses show in no frame.
                    let totals = self.reader.get().totals();
                    let has_gaps = totals.records_dropped + totals.bytes_skipped > 0;
                    if let Some(warning) = totals.warning().filter(|_| has_gaps) {
                        warn(py, &warning)?;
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

    /// The account of the frames so far, and of what was left out between them.
    #[getter]
    fn totals<'py>(&mut self, py: Python<'py>) -> PyResult<Object<'py>> {
        totals_record(py, self.reader.get().totals())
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
