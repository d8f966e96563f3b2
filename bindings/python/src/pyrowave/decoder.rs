//! From a coded frame to a Python `Frame`.

use std::sync::{Mutex, PoisonError};

use bitmirror::pyrowave::{
    self, BlockCounts, Downscale, Frame, FrameHeader, Options, Picture, PixelFormat, Totals,
};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::colour::{self, Overrides};
use super::planes;
use crate::array::{Array, Object, Output, Rows, with_bytes};
use crate::error::{OrRaise, raised};
use crate::keywords::{Dict, Keywords};
use crate::record::record;
use crate::runner::Runner;

/// Python wants its objects to be `Sync`, but lends one mutably to one thread at a time anyway.
pub struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn get(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn take_options(runner: Runner, keywords: &Keywords<'_>) -> PyResult<Options> {
    let mut options = Options::default().with_execution(runner.execution);
    keywords.set("max_pixels", &mut options.max_pixels)?;
    Ok(options)
}

/// What only a frame from a file knows.
#[derive(Default)]
struct Origin {
    timestamp: Option<f64>,
    frame_rate: Option<(u32, u32)>,
    fault: Option<PyErr>,
}

/// Decodes whole frames that are in memory, each of them its records back to back.
#[pyclass(module = "bitmirror")]
pub struct Decoder {
    pub runner: Runner,
    pub options: Options,
    pub format: PixelFormat,
    pub overrides: Overrides,
    decoder: Exclusive<pyrowave::Decoder>,
}

#[pymethods]
impl Decoder {
    #[new]
    #[pyo3(signature = (format = "yuv8", arith = "spec", **options))]
    fn new(format: &str, arith: &str, options: Option<&Dict<'_>>) -> PyResult<Self> {
        Keywords::parse(options, |keywords| Self::take(format, arith, keywords))
    }

    /// Decodes one frame, into the planes of `out` if it is given.
    #[pyo3(signature = (frame, *, out = None))]
    fn decode<'py>(
        &mut self,
        frame: &Object<'py>,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        with_bytes("frame", frame, |bytes| {
            let header = self.decoder.get().peek(bytes).or_raise()?;
            self.paint(frame.py(), header, Origin::default(), out, |decoder, picture| {
                decoder.decode(bytes, picture)
            })
        })
    }
}

impl Decoder {
    pub fn take(format: &str, arith: &str, keywords: &Keywords<'_>) -> PyResult<Self> {
        let runner = Runner::take_with(arith, keywords)?;
        let downscale = Downscale::new(keywords.take("downscale")?.unwrap_or(1)).or_raise()?;
        let options = take_options(runner, keywords)?.with_downscale(downscale);
        let decoder = pyrowave::Decoder::new(options).or_raise()?;
        Ok(Self {
            runner,
            options,
            format: format.parse().or_raise()?,
            overrides: Overrides::take(keywords)?,
            decoder: Exclusive::new(decoder),
        })
    }

    pub fn decode_frame<'py>(
        &mut self,
        py: Python<'py>,
        frame: &Frame<'_>,
        frame_rate: Option<(u32, u32)>,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let timestamp = frame.timestamp().map(|time| time.as_secs_f64());
        let origin = Origin { timestamp, frame_rate, fault: frame.fault().map(raised) };
        self.paint(py, frame.header(), origin, out, |decoder, picture| {
            decoder.decode_frame(frame, picture).map(|()| frame.counts())
        })
    }

    /// The caller's planes, if they fit a frame.
    pub fn planes<'py>(&self, header: FrameHeader, out: &Object<'py>) -> PyResult<Vec<Array<'py>>> {
        let (format, shape) = (self.format, header.shape.downscaled(self.options.downscale));
        planes::check(planes::split("out", out, planes::count(format))?, format, shape)
    }

    fn paint<'py>(
        &mut self,
        py: Python<'py>,
        header: FrameHeader,
        origin: Origin,
        out: Option<&Object<'py>>,
        decode: impl FnOnce(&mut pyrowave::Decoder, Picture<'_>) -> bitmirror::Result<BlockCounts>
        + Send,
    ) -> PyResult<Object<'py>> {
        let (shape, colour) =
            (header.shape.downscaled(self.options.downscale), self.overrides.apply(header.colour));
        let given = out.map(|out| self.planes(header, out)).transpose()?;
        let (format, runner, decoder) = (self.format, self.runner, self.decoder.get());
        let fill =
            |picture: Picture<'_>| runner.run(py, |_| decode(decoder, picture.with_colour(colour)));
        let (planes, counts) = match given {
            None => planes::fill_new(py, format, shape, |bytes| {
                fill(Picture::packed(format, shape, bytes).or_raise()?)
            })?,
            Some(arrays) => {
                let outputs = arrays.iter().map(|array| array.write(Rows::FirstAxis));
                let mut outputs = outputs.collect::<PyResult<Vec<_>>>()?;
                let views = outputs.iter_mut().map(Output::plane);
                let counts = fill(Picture::from_planes(format, shape, views).or_raise()?)?;
                (outputs.into_iter().map(Output::finish).collect::<PyResult<_>>()?, counts)
            }
        };
        record!(py, "Frame",
            planes: PyTuple::new(py, planes)?,
            format: format.name(),
            width: shape.width(),
            height: shape.height(),
            chroma: shape.chroma().name(),
            colour: colour::to_record(py, format.decoded_colour(colour))?,
            counter: header.counter,
            counts: counts_record(py, counts)?,
            timestamp: origin.timestamp,
            frame_rate: origin.frame_rate,
            fault: origin.fault.map(|fault| fault.into_value(py)),
        )
    }
}

pub fn counts_record(py: Python<'_>, counts: BlockCounts) -> PyResult<Object<'_>> {
    record!(py, "BlockCounts",
        announced: counts.announced,
        received: counts.received,
        missing: counts.missing(),
        repeated: counts.repeated,
        rejected: counts.rejected,
        concealed: counts.concealed,
    )
}

pub fn totals_record(py: Python<'_>, totals: Totals) -> PyResult<Object<'_>> {
    record!(py, "Totals", from totals:
        frames_complete, frames_partial, frames_dropped, frames_skipped,
        blocks_announced, blocks_received, blocks_missing, blocks_surplus, blocks_repeated,
        blocks_rejected, blocks_concealed,
        records_late, records_dropped, packets_refused, bytes_skipped)
}
