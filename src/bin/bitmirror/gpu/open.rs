//! From the flags to a device with its shaders and frames.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use bitmirror::ErrorKind;
use bitmirror::files::open_stream;
use bitmirror::gpu::{DeviceKind, Gpu};
use bitmirror::pyrowave::Options;

use super::setup::{DeviceName, Setup};
use crate::shared::exit::usage;
use crate::shared::files;

pub fn gpu(setup: &Setup) -> Result<Gpu> {
    let kind = match setup.device {
        DeviceName::Metal => DeviceKind::Metal,
        DeviceName::Cuda => DeviceKind::Cuda,
        DeviceName::Host => DeviceKind::Host,
    };
    let mut gpu = match (kind, setup.simd_width) {
        (DeviceKind::Host, lanes) => Gpu::open_host(lanes.unwrap_or(32))?,
        (_, Some(_)) => return Err(usage("--simd-width needs `--device host`: a GPU has its own")),
        (_, None) => Gpu::open(kind)
            .map_err(|error| anyhow!("{error}; `--device host` runs the shaders without a GPU"))?,
    };
    let files = setup.msl.iter().map(|path| read_msl(path)).collect::<Result<Vec<_>>>()?;
    gpu.use_msl_files(&borrowed(&files), &borrowed(&setup.entries)).map_err(|error| match error
        .kind()
    {
        ErrorKind::InvalidArgument => usage(format_args!("--entry: {error}")),
        _ => anyhow!("{error}. `--entry KERNEL=NAME` says which function is which kernel"),
    })?;
    if !setup.streams.is_empty() && !gpu.decodes_frames() {
        return Err(usage("--stream would go unused: no --msl file has wavelet_dequant or idwt"));
    }
    for path in &setup.streams {
        add_first_frame(&mut gpu, path)?;
    }
    Ok(gpu)
}

/// The file's name for messages, and its text.
fn read_msl(path: &Path) -> Result<(String, String)> {
    let (name, bytes) = (files::input_name(path), files::read(path)?);
    if bytes.contains(&0) {
        bail!("{name} is not MSL text in UTF-8: it holds NUL bytes, as UTF-16 and binaries do");
    }
    // Other bytes that are not UTF-8 can only be in comments, or the compiler will object.
    Ok((name, String::from_utf8_lossy(&bytes).into()))
}

fn borrowed(pairs: &[(String, String)]) -> Vec<(&str, &str)> {
    pairs.iter().map(|(first, second)| (&first[..], &second[..])).collect()
}

fn add_first_frame(gpu: &mut Gpu, path: &Path) -> Result<()> {
    let mut reader = open_stream(path, None, Options::default())?;
    let name = || files::input_name(path);
    let frame = reader.next_frame().with_context(name)?;
    let frame = frame.context("the stream has no frames").with_context(name)?;
    gpu.add_frame(&path.file_stem().unwrap_or_default().to_string_lossy(), &frame);
    Ok(())
}
