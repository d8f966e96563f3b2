//! The library's results as plain JavaScript objects, and its errors as `BitmirrorError`.

use bitmirror::ErrorKind;
use bitmirror::pyrowave::{BitDepth, BlockCounts, Colour, FrameHeader, Shape, Totals};
use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./error.js")]
extern "C" {
    pub type BitmirrorError;

    #[wasm_bindgen(constructor)]
    pub fn new(
        message: &str,
        kind: &str,
        frame: Option<f64>,
        byte: Option<f64>,
        detail: &str,
    ) -> BitmirrorError;
}

pub type Result<T> = std::result::Result<T, BitmirrorError>;

impl From<bitmirror::Error> for BitmirrorError {
    fn from(error: bitmirror::Error) -> Self {
        Self::from(&error)
    }
}

impl From<&bitmirror::Error> for BitmirrorError {
    fn from(error: &bitmirror::Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::InvalidArgument => "invalid-argument",
            ErrorKind::Malformed => "malformed",
            ErrorKind::Limit => "limit",
            ErrorKind::Unsupported => "unsupported",
            _ => "io",
        };
        let [frame, byte] = [error.frame(), error.byte()].map(|place| place.map(|n| n as f64));
        Self::new(&error.to_string(), kind, frame, byte, error.detail())
    }
}

pub fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new().into();
    for (name, value) in fields {
        Reflect::set(&object, &JsValue::from_str(name), value).expect_throw("a plain object");
    }
    object
}

/// A count as a `number`, where wasm-bindgen would make a `bigint`.
fn number(count: u64) -> JsValue {
    (count as f64).into()
}

pub fn shape(shape: Shape) -> JsValue {
    object(&[
        ("width", shape.width().into()),
        ("height", shape.height().into()),
        ("chroma", shape.chroma().to_string().into()),
    ])
}

pub fn colour(colour: Colour) -> JsValue {
    object(&[
        ("primaries", colour.primaries.to_string().into()),
        ("transfer", colour.transfer.to_string().into()),
        ("matrix", colour.matrix.to_string().into()),
        ("range", colour.range.to_string().into()),
        ("siting", colour.siting.to_string().into()),
        ("bitDepth", colour.bit_depth.map(BitDepth::bits).into()),
    ])
}

/// What a coded frame and a decoded one have in common.
pub fn facts(header: FrameHeader, counts: BlockCounts) -> JsValue {
    let counts = object(&[
        ("announced", counts.announced.into()),
        ("received", counts.received.into()),
        ("missing", counts.missing().into()),
        ("repeated", counts.repeated.into()),
        ("rejected", counts.rejected.into()),
        ("concealed", counts.concealed.into()),
    ]);
    let rest = object(&[
        ("colour", colour(header.colour)),
        ("counter", header.counter.into()),
        ("counts", counts),
    ]);
    let [shape, rest]: [Object; 2] = [shape(header.shape), rest].map(JsCast::unchecked_into);
    Object::assign(&shape, &rest).into()
}

pub fn totals(totals: Totals) -> JsValue {
    object(&[
        ("framesComplete", number(totals.frames_complete)),
        ("framesPartial", number(totals.frames_partial)),
        ("framesDropped", number(totals.frames_dropped)),
        ("framesSkipped", number(totals.frames_skipped)),
        ("blocksAnnounced", number(totals.blocks_announced)),
        ("blocksReceived", number(totals.blocks_received)),
        ("blocksMissing", number(totals.blocks_missing)),
        ("blocksSurplus", number(totals.blocks_surplus)),
        ("blocksRepeated", number(totals.blocks_repeated)),
        ("blocksRejected", number(totals.blocks_rejected)),
        ("blocksConcealed", number(totals.blocks_concealed)),
        ("recordsLate", number(totals.records_late)),
        ("recordsDropped", number(totals.records_dropped)),
        ("packetsRefused", number(totals.packets_refused)),
        ("bytesSkipped", number(totals.bytes_skipped)),
    ])
}
