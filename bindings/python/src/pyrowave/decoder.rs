//! From a coded frame to a Python `Frame`.

use std::sync::{Mutex, PoisonError};

use bitmirror::pyrowave::{
    self, BlockCounts, Downscale, Frame, FrameHeader, Options, Picture, PixelFormat,
};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::colour::{self, Overrides};
use super::planes;
use crate::array::{Array, Object, Output, Rows};
use crate::error::{OrRaise, limit, malformed};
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

/// Decodes whole frames that are in memory, each of them its records back to back.
#[pyclass(module = "bitmirror")]
pub struct Decoder {
    pub runner: Runner,
    pub options: Options,
    format: PixelFormat,
    overrides: Overrides,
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
    #[pyo3(signature = (frame, out = None))]
    fn decode<'py>(
        &mut self,
        frame: &Object<'py>,
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        let input = Array::of_bytes("frame", frame)?.read(Rows::One)?;
        let bytes = input.slice();
        let header = FrameHeader::peek(bytes).or_raise()?;
        let header = header.ok_or_else(|| malformed("the frame has no header"))?;
        // The library checks this too, but only when the planes have been allocated.
        let (shape, max_pixels) = (header.shape, self.options.max_pixels);
        if (shape.width() * shape.height()) as u64 > max_pixels {
            return Err(limit(format!("{shape} is over the limit of {max_pixels} pixels")));
        }
        self.paint(frame.py(), header, out, |decoder, picture| decoder.decode(bytes, picture))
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
        out: Option<&Object<'py>>,
    ) -> PyResult<Object<'py>> {
        self.paint(py, frame.header(), out, |decoder, picture| {
            decoder.decode_frame(frame, picture).map(|()| frame.counts())
        })
    }

    /// The caller's planes, if they fit a frame, or new ones.
    pub fn planes<'py>(
        &self,
        py: Python<'py>,
        header: FrameHeader,
        out: Option<&Object<'py>>,
    ) -> PyResult<Vec<Array<'py>>> {
        let (format, shape) = (self.format, header.shape.downscaled(self.options.downscale));
        match out {
            Some(out) => {
                planes::check(planes::split("out", out, planes::count(format))?, format, shape)
            }
            None => planes::allocate(py, format, shape),
        }
    }

    fn paint<'py>(
        &mut self,
        py: Python<'py>,
        header: FrameHeader,
        out: Option<&Object<'py>>,
        decode: impl FnOnce(&mut pyrowave::Decoder, Picture<'_>) -> bitmirror::Result<BlockCounts>
        + Send,
    ) -> PyResult<Object<'py>> {
        let (shape, colour) =
            (header.shape.downscaled(self.options.downscale), self.overrides.apply(header.colour));
        let arrays = self.planes(py, header, out)?;
        let outputs = arrays.iter().map(|array| array.write(Rows::FirstAxis));
        let mut outputs = outputs.collect::<PyResult<Vec<_>>>()?;
        let views = outputs.iter_mut().map(Output::plane);
        let picture = Picture::from_planes(self.format, shape, views).or_raise()?;
        let decoder = self.decoder.get();
        let counts = self.runner.run(py, |_| decode(decoder, picture.with_colour(colour)))?;
        let planes = outputs.into_iter().map(Output::finish).collect::<PyResult<Vec<_>>>()?;
        record!(py, "Frame",
            planes: PyTuple::new(py, planes)?,
            format: self.format.to_string(),
            width: shape.width(),
            height: shape.height(),
            chroma: shape.chroma().to_string(),
            colour: colour::to_record(py, colour)?,
            counter: header.counter,
            counts: counts_record(py, counts)?,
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
