//! The one interface to things that run MSL. It knows no kernel.

mod cuda;
mod hazard;
mod host;
mod memory;
#[cfg(target_os = "macos")]
mod metal;
#[cfg(test)]
mod tests;
mod traits;
mod work;

use std::fmt;

use crate::Result;
pub use hazard::{Hazard, HazardKind};
pub(super) use host::Host;
pub(super) use memory::{Format, Handle, Image, Memory};
pub(super) use traits::{Device, Recording};
pub(super) use work::{Dispatch, Kernel, Order, Work};

/// Something that runs MSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The default GPU of a Mac.
    Metal,
    /// The first NVIDIA GPU, through NVRTC, with textures in software.
    Cuda,
    /// One CPU core, through the C++ compiler that `CXX` names, or else `c++`.
    Host,
}

impl fmt::Display for DeviceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Metal => "metal",
            Self::Cuda => "cuda",
            Self::Host => "host",
        })
    }
}

pub(super) fn open(kind: DeviceKind) -> Result<Box<dyn Device>> {
    Ok(match kind {
        #[cfg(target_os = "macos")]
        DeviceKind::Metal => Box::new(metal::Metal::open()?),
        #[cfg(not(target_os = "macos"))]
        DeviceKind::Metal => return Err(crate::Error::unsupported("the metal device needs macOS")),
        DeviceKind::Cuda => Box::new(cuda::Cuda::open()?),
        DeviceKind::Host => Box::new(Host::open(32, &[])?),
    })
}
