//! From the flags to a device with its shaders and frames.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use bitmirror::gpu::{DeviceKind, Gpu};
use bitmirror::pyrowave::{Options, Reader};

use super::{DeviceName, Setup};
use crate::shared::files;

pub fn gpu(setup: &Setup) -> Result<Gpu> {
    let kind = match setup.device {
        DeviceName::Metal => DeviceKind::Metal,
        DeviceName::Cuda => DeviceKind::Cuda,
        DeviceName::Host => DeviceKind::Host,
    };
    let mut gpu = Gpu::open(kind).map_err(|error| match kind {
        DeviceKind::Host => anyhow!(error),
        _ => anyhow!("{error}; `--device host` runs the shaders without a GPU"),
    })?;
    if let Some(path) = &setup.msl {
        let (name, bytes) = (files::input_name(path), files::read(path)?);
        if bytes.contains(&0) {
            bail!("{name} is not MSL text in UTF-8: it holds NUL bytes, as UTF-16 and binaries do");
        }
        // Other bytes that are not UTF-8 can only be in comments, or the compiler will object.
        gpu.use_msl(&name, &String::from_utf8_lossy(&bytes))?;
    }
    for path in &setup.streams {
        let input = files::open(path)?;
        add_first_frame(&mut gpu, path, input).with_context(|| files::input_name(path))?;
    }
    Ok(gpu)
}

fn add_first_frame(gpu: &mut Gpu, path: &Path, input: File) -> Result<()> {
    let mut reader = Reader::new(input, Options::default())?;
    let frame = reader.next_frame()?.context("the stream has no frames")?;
    gpu.add_frame(&path.file_stem().unwrap_or_default().to_string_lossy(), &frame);
    Ok(())
}
