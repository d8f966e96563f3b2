//! Taking a network framing off a frame.

use bitmirror::pyrowave;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::array::{Object, with_bytes};
use crate::error::OrRaise;

/// Turns frames in a network framing into what Decoder.decode and Assembler.push take.
///
/// `framing` is "punktfunk:WINDOW_BYTES", "moonlight", "planck:CHUNK_BYTES" or "artemis".
#[pyclass(module = "bitmirror")]
pub struct Deframer(pyrowave::Deframer);

#[pymethods]
impl Deframer {
    #[new]
    fn new(framing: &str) -> PyResult<Self> {
        framing.parse().and_then(pyrowave::Deframer::new).map(Self).or_raise()
    }

    /// Gives the records of one frame, back to back.
    ///
    /// `lost` has the (start, end) offsets of the bytes that the transport could not deliver, and
    /// `record_starts` the offsets at which a record is known to begin. Both must rise.
    #[pyo3(signature = (frame, *, lost = None, record_starts = None))]
    fn deframe<'py>(
        &mut self,
        frame: &Object<'py>,
        lost: Option<Vec<(usize, usize)>>,
        record_starts: Option<Vec<usize>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let lost: Vec<_> = lost.into_iter().flatten().map(|(start, end)| start..end).collect();
        with_bytes("frame", frame, |bytes| {
            let records =
                self.0.deframe_with_losses(bytes, &lost, &record_starts.unwrap_or_default());
            Ok(PyBytes::new(frame.py(), records.or_raise()?))
        })
    }
}
