//! From a coded frame to pixels in the module's memory.

use bitmirror::pyrowave::{
    self, BitDepth, BlockCounts, Colour, Downscale, Frame, FrameHeader, Options, Picture,
    PixelFormat,
};
use bitmirror::{Arithmetic, Execution, Threading};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::values::{self, BitmirrorError, Result, object};

#[wasm_bindgen]
extern "C" {
    /// The parts of a colour description that the caller overrules, as an object.
    pub type Overrides;

    #[wasm_bindgen(method, getter)]
    fn primaries(this: &Overrides) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn transfer(this: &Overrides) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn matrix(this: &Overrides) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn range(this: &Overrides) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn siting(this: &Overrides) -> Option<String>;
    #[wasm_bindgen(method, getter, js_name = bitDepth)]
    fn bit_depth(this: &Overrides) -> Option<u8>;
}

impl Overrides {
    fn apply(&self, mut colour: Colour) -> Result<Colour> {
        colour.primaries = self.primaries().map_or(Ok(colour.primaries), |name| name.parse())?;
        colour.transfer = self.transfer().map_or(Ok(colour.transfer), |name| name.parse())?;
        colour.matrix = self.matrix().map_or(Ok(colour.matrix), |name| name.parse())?;
        colour.range = self.range().map_or(Ok(colour.range), |name| name.parse())?;
        colour.siting = self.siting().map_or(Ok(colour.siting), |name| name.parse())?;
        colour.bit_depth = self.bit_depth().map(BitDepth::new).transpose()?.or(colour.bit_depth);
        Ok(colour)
    }
}

#[wasm_bindgen]
pub struct Decoder {
    pub(crate) options: Options,
    format: PixelFormat,
    overrides: Overrides,
    decoder: pyrowave::Decoder,
    /// Words, so that JavaScript can view the planes as arrays of any sample.
    pixels: Vec<u32>,
}

#[wasm_bindgen]
impl Decoder {
    #[wasm_bindgen(constructor)]
    pub fn new(
        format: &str,
        arith: &str,
        downscale: usize,
        max_pixels: Option<f64>,
        overrides: Overrides,
    ) -> Result<Self> {
        let execution = Execution::default()
            .with_arithmetic(Arithmetic::preset(arith, None)?)
            .with_threading(Threading::Single);
        let mut options = Options::default().with_execution(execution);
        options.max_pixels = max_pixels.map_or(options.max_pixels, |pixels| pixels as u64);
        options.downscale = Downscale::new(downscale)?;
        let (format, decoder) = (format.parse()?, pyrowave::Decoder::without_reference(options)?);
        overrides.apply(Colour::default())?;
        Ok(Self { options, format, overrides, decoder, pixels: Vec::new() })
    }

    #[wasm_bindgen(js_name = setColour)]
    pub fn set_colour(&mut self, overrides: Overrides) -> Result<()> {
        overrides.apply(Colour::default())?;
        self.overrides = overrides;
        Ok(())
    }

    pub fn decode(&mut self, frame: &[u8]) -> Result<JsValue> {
        let header = self.decoder.peek(frame)?;
        self.paint(header, &|decoder, picture| decoder.decode(frame, picture))
    }
}

type Decode<'a> = dyn Fn(&mut pyrowave::Decoder, Picture) -> bitmirror::Result<BlockCounts> + 'a;

impl Decoder {
    pub(crate) fn decode_frame(&mut self, frame: &Frame<'_>) -> Result<JsValue> {
        self.paint(frame.header(), &|decoder, picture| {
            decoder.decode_frame(frame, picture).map(|()| frame.counts())
        })
    }

    fn paint(&mut self, mut header: FrameHeader, decode: &Decode<'_>) -> Result<JsValue> {
        header.shape = header.shape.downscaled(self.options.downscale);
        header.colour = self.overrides.apply(header.colour)?;
        let (format, shape) = (self.format, header.shape);
        let words = format.packed_len(shape).div_ceil(4);
        self.pixels.try_reserve_exact(words.saturating_sub(self.pixels.len())).map_err(|_| {
            let cause = format!("there is no memory for {shape} as {format}");
            BitmirrorError::new(&cause, "limit", None, None, &cause)
        })?;
        self.pixels.resize(words, 0);
        let bytes = &mut bytemuck::cast_slice_mut(&mut self.pixels)[..format.packed_len(shape)];
        let picture = Picture::packed(format, shape, bytes)?.with_colour(header.colour);
        let counts = decode(&mut self.decoder, picture)?;
        header.colour = format.decoded_colour(header.colour);

        let size = |(row, rows): (usize, usize)| Array::of2(&row.into(), &rows.into());
        let sizes: Array = format.plane_sizes(shape).map(size).collect();
        let (facts, name) = (values::facts(header, counts), format.to_string().into());
        // SAFETY: the view is of memory that `self` keeps. Growing the module's memory would empty
        // it, and nothing is allocated from here until JavaScript has it.
        let data = unsafe { Uint8Array::view(bytes) }.into();
        Ok(object(&[("facts", facts), ("format", name), ("sizes", sizes.into()), ("data", data)]))
    }
}
