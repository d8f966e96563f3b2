//! Decoding network packets.

use bitmirror::pyrowave::{self, Colour, LossPolicy, Shape};
use pyo3::prelude::*;

use super::decoder::{Decoder, Exclusive, counts_record, totals_record};
use crate::array::{Array, Object, Rows, with_bytes};
use crate::error::OrRaise;
use crate::keywords::{Dict, Keywords};
use crate::record::record;

/// Puts frames together from packets that may be lost, repeated or out of order, and decodes them.
#[pyclass(module = "bitmirror")]
pub struct Assembler {
    assembler: Exclusive<pyrowave::Assembler>,
    decoder: Decoder,
}

#[pymethods]
impl Assembler {
    #[new]
    #[pyo3(signature = (format = "yuv8", arith = "spec", **options))]
    fn new(format: &str, arith: &str, options: Option<&Dict<'_>>) -> PyResult<Self> {
        Keywords::parse(options, |keywords| {
            let decoder = Decoder::take(format, arith, keywords)?;
            let policy = keywords.named("policy")?.unwrap_or(LossPolicy::CoarsestLevel);
            let mut options = decoder.options;
            keywords.set("conceal", &mut options.conceal)?;
            keywords.set("salvage", &mut options.salvage)?;
            let mut assembler = pyrowave::Assembler::new(options, policy).or_raise()?;
            assembler.set_window(keywords.take("window")?.unwrap_or(0)).or_raise()?;
            Ok(Self { assembler: Exclusive::new(assembler), decoder })
        })
    }

    /// Takes a packet. Call pop afterwards until it gives None.
    ///
    /// `number` is the transport's own frame number, such as an RTP timestamp. With it, frames
    /// cannot be confused. After an exception the assembler can go on.
    #[pyo3(signature = (packet, number = None))]
    fn push(&mut self, packet: &Object<'_>, number: Option<u32>) -> PyResult<()> {
        // A packet takes less time than releasing the GIL would.
        with_bytes("packet", packet, |bytes| match number {
            Some(number) => self.assembler.get().push_numbered(bytes, number).or_raise(),
            None => self.assembler.get().push(bytes).or_raise(),
        })
    }

    /// Decodes the oldest frame that is due, into the planes of `out` if it is given.
    #[pyo3(signature = (*, out = None))]
    fn pop<'py>(
        &mut self,
        py: Python<'py>,
        out: Option<&Object<'py>>,
    ) -> PyResult<Option<Object<'py>>> {
        let assembler = self.assembler.get();
        // Planes that do not fit must not cost the frame.
        if let (Some(frame), Some(out)) = (assembler.peek(), out) {
            for plane in self.decoder.planes(frame.header(), out)? {
                plane.writable()?;
            }
        }
        assembler.pop().map(|frame| self.decoder.decode_frame(py, &frame, None, out)).transpose()
    }

    /// Stops waiting for the rest of the newest frame, as at a deadline or the end of a stream.
    fn flush(&mut self) {
        self.assembler.get().flush();
    }

    /// Drops every frame and forgets the counter, as after a seek or a reconnection.
    fn reset(&mut self) {
        self.assembler.get().reset();
    }

    /// Gives the negotiated size, so that the first frame survives the loss of its header.
    #[pyo3(signature = (width, height, chroma = "4:2:0"))]
    fn assume_shape(&mut self, width: usize, height: usize, chroma: &str) -> PyResult<()> {
        let shape = Shape::new(width, height, chroma.parse().or_raise()?).or_raise()?;
        self.assembler.get().assume_shape(shape, Colour::default()).or_raise()
    }

    /// Gives the encoder's mask of sent blocks, for the frame of the packet last pushed.
    fn set_sent_blocks(&mut self, mask: &Object<'_>) -> PyResult<()> {
        let mask = Array::new("mask", mask)?.of(&["uint32"])?.read(Rows::One)?;
        self.assembler.get().set_sent_blocks(mask.slice());
        Ok(())
    }

    /// What has arrived of the newest frame, unless it has been taken or flushed.
    #[getter]
    fn progress<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let Some(progress) = self.assembler.get().progress() else { return Ok(None) };
        record!(py, "Progress",
            counter: progress.counter,
            counts: counts_record(py, progress.counts)?,
            acceptable: progress.acceptable,
        )
        .map(Some)
    }

    /// The account of all packets so far.
    #[getter]
    fn totals<'py>(&mut self, py: Python<'py>) -> PyResult<Object<'py>> {
        totals_record(py, self.assembler.get().totals())
    }
}
