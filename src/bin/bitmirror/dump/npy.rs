//! Stages as NumPy arrays of rows.

use anyhow::{Context, Result, bail, ensure};
use bitmirror::f16;
use bitmirror::oracle::Stage;
use npyz::{DType, NpyFile, Order, TypeChar, WriteOptions, WriterBuilder};

pub struct Array {
    pub width: usize,
    pub height: usize,
    /// Row by row.
    pub samples: Vec<f32>,
    pub is_f16: bool,
}

pub fn file_name(stage: &Stage) -> String {
    format!("{}.npy", stage.id())
}

/// As f32, with one NaN.
pub fn write(stage: &Stage) -> Result<Vec<u8>> {
    let (shape, mut bytes) = ([stage.height() as u64, stage.width() as u64], Vec::new());
    let mut writer =
        WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
    let nan = f32::from_bits(0x7fc0_0000);
    writer.extend(stage.samples().iter().map(|&value| if value.is_nan() { nan } else { value }))?;
    writer.finish()?;
    Ok(bytes)
}

/// Takes f16, f32 and f64, in either byte order and either order of axes.
pub fn read(bytes: &[u8]) -> Result<Array> {
    let file = NpyFile::new(bytes).context("this is not a .npy file")?;
    let (&[height, width] | &[height, width, 1] | &[1, height, width]) = file.shape() else {
        bail!("the array's shape is {:?}, not (rows, columns)", file.shape());
    };
    let size = match file.dtype() {
        DType::Plain(name) if name.type_char() == TypeChar::Float => name.size_field(),
        _ => 0,
    };
    ensure!(matches!(size, 2 | 4 | 8), "the array holds {}, not floats", file.dtype().descr());
    const CUT_SHORT: &str = "the file ends before the array does";
    let count = height.saturating_mul(width);
    ensure!(count.saturating_mul(size) <= bytes.len() as u64, CUT_SHORT);
    let order = file.order();
    let stored = match size {
        2 => file.into_vec().map(|halves| halves.into_iter().map(f16::to_f32).collect()),
        4 => file.into_vec(),
        _ => file.into_vec().map(|doubles| doubles.into_iter().map(|x: f64| x as f32).collect()),
    };
    let stored: Vec<f32> = stored.context(CUT_SHORT)?;
    let (width, height) = (width as usize, height as usize);
    let samples = match order {
        Order::C => stored,
        Order::Fortran => {
            (0..stored.len()).map(|i| stored[i % width * height + i / width]).collect()
        }
    };
    Ok(Array { width, height, samples, is_f16: size == 2 })
}
