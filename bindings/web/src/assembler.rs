//! Frames from network packets.

use bitmirror::pyrowave::{self, Colour, Shape};
use wasm_bindgen::prelude::*;

use crate::decoder::Decoder;
use crate::values::{self, Result};

#[wasm_bindgen]
pub struct Assembler(pyrowave::Assembler);

#[wasm_bindgen]
impl Assembler {
    #[wasm_bindgen(constructor)]
    pub fn new(decoder: &Decoder, policy: &str, window: usize, salvage: bool) -> Result<Self> {
        let options = decoder.options.with_salvage(salvage);
        let mut assembler = pyrowave::Assembler::new(options, policy.parse()?)?;
        assembler.set_window(window)?;
        Ok(Self(assembler))
    }

    pub fn push(&mut self, packet: &[u8], number: Option<u32>) -> Result<()> {
        Ok(match number {
            Some(number) => self.0.push_numbered(packet, number),
            None => self.0.push(packet),
        }?)
    }

    pub fn pop(&mut self, decoder: &mut Decoder) -> Result<JsValue> {
        self.0.pop().map_or(Ok(JsValue::UNDEFINED), |frame| decoder.decode_frame(&frame))
    }

    pub fn flush(&mut self) {
        self.0.flush();
    }

    pub fn reset(&mut self) {
        self.0.reset();
    }

    #[wasm_bindgen(js_name = setConcealment)]
    pub fn set_concealment(&mut self, conceal: bool) {
        self.0.set_concealment(conceal);
    }

    #[wasm_bindgen(js_name = setSentBlocks)]
    pub fn set_sent_blocks(&mut self, mask: &[u32]) {
        self.0.set_sent_blocks(mask);
    }

    #[wasm_bindgen(js_name = assumeShape)]
    pub fn assume_shape(&mut self, width: usize, height: usize, chroma: &str) -> Result<()> {
        Ok(self.0.assume_shape(Shape::new(width, height, chroma.parse()?)?, Colour::default())?)
    }

    pub fn totals(&self) -> JsValue {
        values::totals(self.0.totals())
    }
}
