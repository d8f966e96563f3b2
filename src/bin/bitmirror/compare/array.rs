//! Pictures in a NumPy array.
//!
//! Its elements in row-major order are the raw frames, whatever its shape. Only an array whose
//! last axes are (rows, columns, 3) is read otherwise: as Y, Cb and Cr of each pixel.

use std::io::{self, Read};

use anyhow::{Context, Result, bail, ensure};
use bitmirror::f16;
use bitmirror::pyrowave::{Chroma, PixelFormat, Shape};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

pub const MAGIC: &[u8] = b"\x93NUMPY";

pub struct Array {
    axes: Vec<u64>,
    is_float: bool,
    element_len: usize,
    big_endian: bool,
    column_major: bool,
}

/// The bytes of one sample.
pub fn sample_len(format: PixelFormat) -> usize {
    match format {
        PixelFormat::Yuv8 | PixelFormat::Nv12 => 1,
        PixelFormat::YuvF32 => 4,
        _ => 2,
    }
}

impl Array {
    /// Reads the header.
    pub fn read(input: &mut impl Read) -> Result<Self> {
        let header = NpyHeader::from_reader(input).context("the .npy header is damaged")?;
        let unfit = || format!("the array holds {}, not codes or floats", header.dtype().descr());
        let DType::Plain(name) = header.dtype() else { bail!(unfit()) };
        let (kind, element_len) = (name.type_char(), name.size_field() as usize);
        let is_number = matches!(kind, TypeChar::Float | TypeChar::Uint | TypeChar::Int);
        ensure!(is_number && (1..=8).contains(&element_len), unfit());
        Ok(Self {
            axes: header.shape().into(),
            is_float: kind == TypeChar::Float,
            element_len,
            big_endian: name.endianness() == Endianness::Big,
            column_major: header.order() == Order::Fortran,
        })
    }

    /// Whether the elements can be samples of `format`. Wide integers can be any codes.
    pub fn holds(&self, format: PixelFormat) -> bool {
        self.is_float == (format == PixelFormat::YuvF32)
            && (self.is_float || self.element_len >= sample_len(format))
    }

    /// The format that the elements' type suggests, where `usual` is the stream's.
    pub fn format(&self, usual: PixelFormat) -> PixelFormat {
        match (self.is_float, self.element_len, usual) {
            (true, ..) => PixelFormat::YuvF32,
            (_, 1, _) => PixelFormat::Yuv8,
            (_, 2, PixelFormat::Yuv8) => PixelFormat::Yuv16,
            _ => usual,
        }
    }

    pub fn axes(&self) -> &[u64] {
        &self.axes
    }

    /// The elements in row-major order. A column-major array has to be read whole for that.
    pub fn elements(&self, mut input: Box<dyn Read>) -> Result<Box<dyn Read>> {
        if !self.column_major {
            return Ok(input);
        }
        let mut stored = Vec::new();
        input.read_to_end(&mut stored)?;
        let len = self.axes.iter().fold(self.element_len as u64, |len, &n| len.saturating_mul(n));
        ensure!(len <= stored.len() as u64, "the file ends before the array does");
        let mut ordered = Vec::with_capacity(len as usize);
        for index in 0..len / self.element_len as u64 {
            let axes = self.axes.iter().rev();
            let (_, at) = axes.fold((index, 0), |(rest, at), &n| (rest / n, at * n + rest % n));
            ordered.extend(&stored[at as usize * self.element_len..][..self.element_len]);
        }
        Ok(Box::new(io::Cursor::new(ordered)))
    }

    /// Up to one picture's elements, as the samples of `format`.
    pub fn picture(
        &self,
        input: &mut impl Read,
        shape: Shape,
        format: PixelFormat,
    ) -> Result<Vec<u8>> {
        const BATCH: usize = 1 << 12;
        let (len, size) = (format.packed_len(shape), sample_len(format));
        let (mut picture, mut batch) = (Vec::new(), Vec::new());
        picture.try_reserve_exact(len).context("no memory for a picture")?;
        while picture.len() < len {
            let wanted = BATCH.min((len - picture.len()) / size) * self.element_len;
            batch.clear();
            input.by_ref().take(wanted as u64).read_to_end(&mut batch)?;
            for element in batch.chunks_exact(self.element_len) {
                let sample = self.sample(element);
                ensure!(
                    sample >> (8 * size) == 0,
                    "the array holds a number that is no {format} code"
                );
                picture.extend(&sample.to_le_bytes()[..size]);
            }
            if batch.len() < wanted {
                return Ok(picture);
            }
        }
        let pixels = [shape.height() as u64, shape.width() as u64, 3];
        if shape.chroma() == Chroma::Yuv444 && self.axes.ends_with(&pixels) {
            let plane = |plane| picture.chunks(size).skip(plane).step_by(3).flatten();
            return Ok((0..3).flat_map(plane).copied().collect());
        }
        Ok(picture)
    }

    /// An integer as it stands, or a float as the bits of an f32.
    fn sample(&self, element: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match self.big_endian {
            true => element.iter().fold(0, append),
            false => element.iter().rfold(0, append),
        };
        match (self.is_float, self.element_len) {
            (true, 2) => f16::from_bits(bits as u16).to_f32().to_bits().into(),
            (true, 8) => (f64::from_bits(bits) as f32).to_bits().into(),
            _ => bits,
        }
    }
}
