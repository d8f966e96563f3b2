//! NumPy's `.npy` files.

use std::io::{self, Read};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use crate::base::error::ensure;
use crate::{Error, FileKind, Result, f16};

/// The offset of the major version, which follows the signature.
const VERSION_BYTE: usize = 6;

/// NumPy's own limits.
const LONGEST_HEADER: u32 = 10_000;
const MOST_AXES: usize = 64;

/// The most opening brackets in a header. That of an array of numbers has two.
const MOST_BRACKETS: usize = 6;

/// What the header says of an array of integers or floats.
pub(crate) struct Array {
    pub(crate) axes: Vec<u64>,
    pub(crate) is_float: bool,
    pub(crate) element_len: usize,
    big_endian: bool,
    column_major: bool,
}

/// npyz allocates whatever length a header claims, takes exponential time over nested brackets, and
/// multiplies the axes unchecked. So it is handed only a header that can do none of that.
fn read_header(input: &mut impl Read) -> Result<NpyHeader> {
    let mut start = [0; 8];
    input.read_exact(&mut start)?;
    ensure!(FileKind::of(&start) == Some(FileKind::Npy), "it lacks NumPy's signature");
    let (mut len, len_bytes) = ([0; 4], if start[VERSION_BYTE] == 1 { 2 } else { 4 });
    input.read_exact(&mut len[..len_bytes])?;
    ensure!(u32::from_le_bytes(len) <= LONGEST_HEADER, "it has over {LONGEST_HEADER} bytes");
    let mut text = vec![0; u32::from_le_bytes(len) as usize];
    input.read_exact(&mut text)?;

    let brackets = text.iter().filter(|byte| b"([{".contains(byte)).count();
    ensure!(brackets <= MOST_BRACKETS, "it describes no plain array of numbers");
    let numbers = text.split(|byte| !byte.is_ascii_digit());
    let mut numbers = numbers.filter_map(|digits| str::from_utf8(digits).ok()?.parse().ok());
    let product = numbers.try_fold(1u64, |product, n: u64| product.checked_mul(n.max(1)));
    ensure!(product.is_some(), "its array is too large");
    Ok(NpyHeader::from_reader(&[&start[..], &len[..len_bytes], &text].concat()[..])?)
}

impl Array {
    /// Reads the header.
    pub(crate) fn read(input: &mut impl Read) -> Result<Self> {
        let header = read_header(input)
            .map_err(|error| Error::malformed(format!("the .npy header is damaged: {error}")))?;
        let unfit = || format!("the array holds {}, not codes or floats", header.dtype().descr());
        let DType::Plain(name) = header.dtype() else { return Err(Error::malformed(unfit())) };
        let (kind, element_len) = (name.type_char(), name.size_field() as usize);
        let is_number = matches!(kind, TypeChar::Float | TypeChar::Uint | TypeChar::Int);
        ensure!(is_number && (1..=8).contains(&element_len), "{}", unfit());
        ensure!(header.shape().len() <= MOST_AXES, "the array has more than {MOST_AXES} axes");
        Ok(Self {
            axes: header.shape().into(),
            is_float: kind == TypeChar::Float,
            element_len,
            big_endian: name.endianness() == Endianness::Big,
            column_major: header.order() == Order::Fortran,
        })
    }

    /// The elements in row-major order. A column-major array has to be read whole for that.
    pub(crate) fn elements(&self, input: Box<dyn Read>) -> Result<Box<dyn Read>> {
        if !self.column_major {
            return Ok(input);
        }
        let stored = self.all_bytes(input)?;
        let mut ordered = Vec::with_capacity(stored.len());
        for index in 0..(stored.len() / self.element_len) as u64 {
            let axes = self.axes.iter().rev();
            let (_, at) = axes.fold((index, 0), |(rest, at), &n| (rest / n, at * n + rest % n));
            ordered.extend(&stored[at as usize * self.element_len..][..self.element_len]);
        }
        Ok(Box::new(io::Cursor::new(ordered)))
    }

    /// The array's bytes, and none of what follows them.
    pub(crate) fn all_bytes(&self, input: impl Read) -> Result<Vec<u8>> {
        let len = self.axes.iter().fold(self.element_len as u64, |len, &n| len.saturating_mul(n));
        let mut bytes = Vec::new();
        input.take(len).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 == len, "the file ends before the array does");
        Ok(bytes)
    }

    /// An integer as it stands, or a float as the bits of an f32.
    pub(crate) fn sample(&self, element: &[u8]) -> u64 {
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

/// Makes the file of a plane, as rows of f32. Every NaN is written with the same bits.
pub(crate) fn write(samples: &[f32], width: usize, height: usize) -> Result<Vec<u8>> {
    let (shape, mut bytes) = ([height as u64, width as u64], Vec::new());
    let mut writer =
        WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
    let nan = f32::from_bits(0x7fc0_0000);
    writer.extend(samples.iter().map(|&value| if value.is_nan() { nan } else { value }))?;
    writer.finish()?;
    Ok(bytes)
}
