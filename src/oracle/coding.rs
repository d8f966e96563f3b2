//! Between a picture's bytes and its samples.

use crate::pyrowave::decode::reference::Image;
use crate::pyrowave::{Chroma, PixelFormat, Shape};
use crate::{Arithmetic, Error, Result};

/// Y, Cb and Cr.
pub(super) type Planes = [Image; 3];

/// A Y'CbCr pixel format. A *sample* is a code, or a float as it stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coding {
    pub(super) format: PixelFormat,
    /// `None` for floats.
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

    pub(super) fn store_plane(self, plane: &Image, arithmetic: Arithmetic) -> Image {
        map(plane, |value| self.store(value, arithmetic))
    }

    pub(super) fn unpack(self, shape: Shape, bytes: &[u8]) -> Result<Planes> {
        let format = self.format;
        let paired = matches!(format, PixelFormat::Nv12 | PixelFormat::P010);
        if paired && shape.chroma() != Chroma::Yuv420 {
            return Err(Error::argument(format!(
                "{format} holds only 4:2:0, but the frame is {shape}"
            )));
        }
        let needed = format.packed_len(shape);
        if bytes.len() != needed {
            return Err(Error::argument(format!(
                "{shape} as {format} takes {needed} bytes, but the candidate has {}",
                bytes.len()
            )));
        }
        let word = |&pair| f32::from(u16::from_le_bytes(pair)) * self.lowest_bit();
        let mut luma: Vec<f32> = match self.bits {
            Some(8) => bytes.iter().map(|&byte| byte.into()).collect(),
            Some(_) => bytes.as_chunks().0.iter().map(word).collect(),
            None => bytes.as_chunks().0.iter().map(|&float| f32::from_le_bytes(float)).collect(),
        };
        let mut cb = luma.split_off(shape.width() * shape.height());
        let cr;
        if paired {
            (cb, cr) = cb.as_chunks().0.iter().map(|&[cb, cr]| (cb, cr)).unzip();
        } else {
            cr = cb.split_off(cb.len() / 2);
        }
        Ok([(0, luma), (1, cb), (2, cr)].map(|(plane, samples)| {
            let (width, height) = shape.plane_size(plane);
            Image { width, height, samples }
        }))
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
