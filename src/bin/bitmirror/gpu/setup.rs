//! The flags that choose a device, its shaders and its frames.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
pub struct Setup {
    /// What runs the MSL
    #[arg(long, value_enum, default_value = if cfg!(target_os = "macos") { "metal" } else { "cuda" })]
    pub device: DeviceName,
    /// The lanes in a simdgroup of the host device [default: 32]
    #[arg(long, value_parser = PossibleValuesParser::new(["4", "8", "16", "32", "64"])
        .try_map(|lanes| lanes.parse::<u32>()))]
    pub simd_width: Option<u32>,
    /// Use the known entry points of this file instead of the built-in shaders; may be repeated
    #[arg(long, value_name = "FILE")]
    pub msl: Vec<PathBuf>,
    /// Take the function NAME for KERNEL, as in idwt=main0; may be repeated
    #[arg(long = "entry", value_name = "KERNEL=NAME", requires = "msl", value_parser = entry)]
    pub entries: Vec<(String, String)>,
    /// Use the first frame of this PyroWave stream too; may be repeated
    #[arg(long = "stream", value_name = "FILE")]
    pub streams: Vec<PathBuf>,
}

fn entry(text: &str) -> Result<(String, String), &'static str> {
    let (kernel, name) = text.split_once('=').ok_or("it takes the form KERNEL=NAME")?;
    Ok((kernel.into(), name.into()))
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DeviceName {
    /// A Mac's GPU
    Metal,
    /// An NVIDIA GPU, through NVRTC
    Cuda,
    /// No GPU: the C++ compiler that CXX names, or c++
    Host,
}
