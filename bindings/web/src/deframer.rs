//! Taking a network framing off a frame.

use bitmirror::pyrowave;
use wasm_bindgen::prelude::*;

use crate::values::Result;

#[wasm_bindgen]
pub struct Deframer(pyrowave::Deframer);

#[wasm_bindgen]
impl Deframer {
    #[wasm_bindgen(constructor)]
    pub fn new(framing: &str) -> Result<Self> {
        Ok(Self(pyrowave::Deframer::new(framing.parse()?)?))
    }

    /// `lost` has the start and the end of each range in turn.
    pub fn deframe(&mut self, frame: &[u8], lost: &[usize], starts: &[usize]) -> Result<Vec<u8>> {
        let lost: Vec<_> = lost.as_chunks().0.iter().map(|&[start, end]| start..end).collect();
        Ok(self.0.deframe_with_losses(frame, &lost, starts)?.into())
    }
}
