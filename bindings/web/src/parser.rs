//! Frames from the bytes of a file.

use bitmirror::pyrowave::{self, Frame};
use js_sys::{Array, Uint8Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::decoder::Decoder;
use crate::values::{self, BitmirrorError, Result, object};

/// Where a frame begins in its stream.
#[wasm_bindgen]
pub struct Bookmark(pyrowave::Bookmark);

#[wasm_bindgen]
impl Bookmark {
    /// The byte from which to push after a seek.
    #[wasm_bindgen(getter)]
    pub fn position(&self) -> f64 {
        self.0.position() as f64
    }

    /// The frame's number, counted from 0.
    #[wasm_bindgen(getter)]
    pub fn frame(&self) -> f64 {
        self.0.frame() as f64
    }

    /// The frame's time in seconds.
    #[wasm_bindgen(getter)]
    pub fn timestamp(&self) -> Option<f64> {
        self.0.timestamp().map(|time| time.as_secs_f64())
    }
}

#[wasm_bindgen]
pub struct StreamParser {
    parser: pyrowave::StreamParser,
}

#[wasm_bindgen]
impl StreamParser {
    #[wasm_bindgen(constructor)]
    pub fn new(
        decoder: &Decoder,
        salvage: bool,
        conceal: bool,
        framing: Option<String>,
    ) -> Result<Self> {
        let options = decoder.options.with_salvage(salvage).with_concealment(conceal);
        let parser = match framing {
            Some(framing) => pyrowave::StreamParser::framed(framing.parse()?, options),
            None => pyrowave::StreamParser::new(options),
        }?;
        Ok(Self { parser })
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.parser.push(bytes);
    }

    pub fn finish(&mut self) {
        self.parser.finish();
    }

    #[wasm_bindgen(js_name = nextFrame)]
    pub fn next_frame(&mut self, decoder: &mut Decoder) -> Result<JsValue> {
        self.next(&mut |frame| decoder.decode_frame(frame))
    }

    #[wasm_bindgen(js_name = nextEncodedFrame)]
    pub fn next_encoded_frame(&mut self) -> Result<JsValue> {
        self.next(&mut |frame| Ok(encoded(frame)))
    }

    pub fn info(&self) -> JsValue {
        let Some(info) = self.parser.info() else { return JsValue::UNDEFINED };
        let pair = |(frames, seconds): (u32, u32)| Array::of2(&frames.into(), &seconds.into());
        object(&[
            ("container", info.container.to_string().into()),
            ("shape", info.shape.map(values::shape).into()),
            ("colour", info.colour.map(values::colour).into()),
            ("frameRate", info.frame_rate.map(pair).into()),
        ])
    }

    #[wasm_bindgen(js_name = framesRead)]
    pub fn frames_read(&self) -> f64 {
        self.parser.frames_read() as f64
    }

    #[wasm_bindgen(js_name = timeRead)]
    pub fn time_read(&self) -> Option<f64> {
        self.parser.time_read().map(|time| time.as_secs_f64())
    }

    pub fn totals(&self) -> JsValue {
        values::totals(self.parser.totals())
    }

    pub fn bookmark(&self) -> Option<Bookmark> {
        self.parser.bookmark().map(Bookmark)
    }

    pub fn seek(&mut self, bookmark: &Bookmark) {
        self.parser.seek(bookmark.0);
    }
}

impl StreamParser {
    fn next(&mut self, convert: &mut dyn FnMut(&Frame<'_>) -> Result<JsValue>) -> Result<JsValue> {
        let Some(frame) = self.parser.next_frame()? else { return Ok(JsValue::UNDEFINED) };
        // This allocates, so it comes before the view of the pixels is made.
        let fault = frame.fault().map(BitmirrorError::from).into();
        let timestamp = frame.timestamp().map(|time| time.as_secs_f64()).into();
        Ok(Array::of3(&convert(&frame)?, &fault, &timestamp).into())
    }
}

/// The frame's header and sound blocks back to back, and where each of them ends.
fn encoded(frame: &Frame<'_>) -> JsValue {
    let mut bytes = frame.header().to_bytes().to_vec();
    let mut ends = vec![bytes.len() as u32];
    for block in frame.blocks() {
        bytes.extend_from_slice(block);
        ends.push(bytes.len() as u32);
    }
    object(&[
        ("facts", values::facts(frame.header(), frame.counts())),
        ("data", Uint8Array::from(&bytes[..]).into()),
        ("recordEnds", Uint32Array::from(&ends[..]).into()),
    ])
}
