//! Converting between a picture's bytes and its samples.

use std::slice::ChunksExact;

use crate::pyrowave::decode::reference::Image;
use crate::pyrowave::{Chroma, Decoder, Frame, Options, Picture, PixelFormat, Shape};
use crate::{Arithmetic, Error, Execution, Result};

pub(super) const PLANE_NAMES: [&str; 3] = ["Y", "Cb", "Cr"];

/// The samples of Y, Cb and Cr.
pub(super) type Planes = [Image; 3];

/// A Y'CbCr pixel format. A *sample* is a code, or a float as it stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coding {
    pub(super) format: PixelFormat,
    /// The bits of a code, or `None` for floats.
    pub(super) bits: Option<u32>,
}

impl Coding {
    pub(super) fn new(format: PixelFormat) -> Result<Self> {
        let bits = match format {
            PixelFormat::Yuv8 | PixelFormat::Nv12 => Some(8),
            PixelFormat::Yuv10 | PixelFormat::P010 => Some(10),
            PixelFormat::Yuv16 => Some(16),
            PixelFormat::YuvF32 => None,
            _ => {
                return Err(Error::argument(format!(
                    "{format} cannot be compared: PyroWave defines Y'CbCr, not the way to RGB"
                )));
            }
        };
        Ok(Self { format, bits })
    }

    /// The sample that stands for 1.
    pub(super) fn top(self) -> f32 {
        self.bits.map_or(1.0, |bits| ((1u32 << bits) - 1) as f32)
    }

    /// The most that another rounding moves a sample of an ordinary picture: one 8-bit code.
    pub(super) fn rounding(self) -> f32 {
        self.top() / 255.0
    }

    /// The sample that a 1 in the lowest stored bit comes to.
    pub(super) fn lowest_bit(self) -> f32 {
        if self.format == PixelFormat::P010 { 1.0 / 64.0 } else { 1.0 }
    }

    /// Whether a sample may stand for a value beyond it.
    pub(super) fn is_clamped(self, sample: f32) -> bool {
        self.bits.is_some() && (sample <= 0.0 || sample >= self.top())
    }

    /// The sample that a shader's output becomes.
    pub(super) fn store(self, value: f32, arithmetic: Arithmetic) -> f32 {
        self.bits.map_or(value, |bits| arithmetic.store_unorm(value, bits).into())
    }

    /// The bytes of one sample.
    pub(super) fn sample_len(self) -> usize {
        self.bits.map_or(4, |bits| bits.div_ceil(8) as usize)
    }

    /// Whether Cb and Cr share a plane, in pairs.
    pub(super) fn is_paired(self) -> bool {
        matches!(self.format, PixelFormat::Nv12 | PixelFormat::P010)
    }

    /// Refuses a `shape` that the format cannot hold.
    pub(super) fn check_shape(self, shape: Shape) -> Result<()> {
        if self.is_paired() && shape.chroma() != Chroma::Yuv420 {
            let format = self.format;
            return Err(Error::argument(format!(
                "{format} holds only 4:2:0, but the frame is {shape}"
            )));
        }
        Ok(())
    }

    /// Refuses a `picture` that is not exactly one picture of `shape`.
    pub(super) fn check(self, shape: Shape, picture: &[u8]) -> Result<()> {
        self.check_shape(shape)?;
        let (format, needed) = (self.format, self.format.packed_len(shape));
        if picture.len() != needed {
            return Err(Error::argument(format!(
                "{shape} as {format} takes {needed} bytes, but the candidate has {}",
                picture.len()
            )));
        }
        Ok(())
    }

    /// The rows of a checked `picture` that hold the samples of Y, Cb or Cr.
    pub(super) fn rows(self, shape: Shape, plane: usize, picture: &[u8]) -> ChunksExact<'_, u8> {
        let (luma, chroma) = picture.split_at(shape.width() * shape.height() * self.sample_len());
        let (cb, cr) = chroma.split_at(chroma.len() / 2);
        let bytes = if plane > 0 && self.is_paired() { chroma } else { [luma, cb, cr][plane] };
        bytes.chunks_exact(bytes.len() / shape.plane_size(plane).1)
    }

    /// The samples of `plane` in one of its [`rows`](Self::rows).
    pub(super) fn samples(self, plane: usize, row: &[u8]) -> impl Iterator<Item = f32> {
        let len = self.sample_len();
        let (first, step) = if plane > 0 && self.is_paired() { (plane - 1, 2) } else { (0, 1) };
        row.chunks_exact(step * len).map(move |bytes| self.sample(&bytes[first * len..]))
    }

    /// The sample that `bytes` begin with.
    #[inline]
    pub(super) fn sample(self, bytes: &[u8]) -> f32 {
        match self.bits {
            Some(8) => bytes[0].into(),
            Some(_) => f32::from(u16::from_le_bytes([bytes[0], bytes[1]])) * self.lowest_bit(),
            None => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    pub(super) fn unpack(self, shape: Shape, picture: &[u8]) -> Result<Planes> {
        self.check(shape, picture)?;
        Ok([0, 1, 2].map(|plane| {
            let (width, height) = shape.plane_size(plane);
            let mut samples = Vec::with_capacity(width * height);
            for row in self.rows(shape, plane, picture) {
                samples.extend(self.samples(plane, row));
            }
            Image { width, height, samples }
        }))
    }

    /// The tightly packed picture that `execution` makes of `frame`.
    pub(super) fn decode(self, frame: &Frame<'_>, execution: Execution) -> Result<Vec<u8>> {
        let shape = frame.header.shape;
        let mut picture = vec![0; self.format.packed_len(shape)];
        let mut decoder = Decoder::new(Options::default().with_execution(execution))?;
        decoder.decode_frame(frame, Picture::packed(self.format, shape, &mut picture)?)?;
        Ok(picture)
    }
}

pub(super) fn map(image: &Image, change: impl Fn(f32) -> f32) -> Image {
    Image { samples: image.samples.iter().map(|&sample| change(sample)).collect(), ..*image }
}

/// Combines two images of one size.
pub(super) fn zip(a: &Image, b: &Image, combine: impl Fn(f32, f32) -> f32) -> Image {
    Image {
        samples: a.samples.iter().zip(&b.samples).map(|(&a, &b)| combine(a, b)).collect(),
        ..*a
    }
}
