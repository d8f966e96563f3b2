//! The one interface to things that run MSL. It knows no kernel.

mod cuda;
mod host;
#[cfg(target_os = "macos")]
mod metal;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use super::source::{BUFFER_SLOTS, Source, TEXTURE_SLOTS};
use crate::{Error, ErrorKind, Result};
pub(super) use host::Host;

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

/// Something that a device made, and frees when the last clone goes.
#[derive(Clone)]
pub(super) struct Handle(Rc<dyn Any>);

impl Handle {
    fn new(object: impl Any) -> Self {
        Self(Rc::new(object))
    }

    fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    fn get<T: Any>(&self) -> &T {
        self.0.downcast_ref().expect("a handle goes back to the device that made it")
    }
}

/// Texel formats, in the order of `runtime/bindings.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    R8Unorm,
    R16Unorm,
    R16Float,
    R32Float,
    Rgba8Unorm,
    Rgba16Unorm,
    Rgba16Float,
    Rgba32Float,
    Rgba32Uint,
}

impl Format {
    pub fn bytes(self) -> usize {
        match self {
            Self::R8Unorm => 1,
            Self::R16Float | Self::R16Unorm => 2,
            Self::R32Float | Self::Rgba8Unorm => 4,
            Self::Rgba16Unorm | Self::Rgba16Float => 8,
            Self::Rgba32Float | Self::Rgba32Uint => 16,
        }
    }
}

/// A texture of one mip level. Its contents travel as layers of tightly packed rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Image {
    pub format: Format,
    pub width: usize,
    pub height: usize,
    /// `None` for a `texture2d`, or the length of a `texture2d_array`.
    pub layers: Option<usize>,
}

impl Image {
    pub fn new(format: Format, width: usize, height: usize) -> Self {
        Self { format, width, height, layers: None }
    }

    pub fn array(self, layers: usize) -> Self {
        Self { layers: Some(layers), ..self }
    }

    fn layer_bytes(self) -> usize {
        self.width * self.height * self.format.bytes()
    }

    pub fn bytes(self) -> usize {
        self.layer_bytes() * self.layers.unwrap_or(1)
    }

    /// The numbers of an `Image` in `runtime/bindings.h`.
    fn fields(self) -> [u32; 4] {
        [self.width, self.height, self.layers.unwrap_or(1), self.format as usize].map(|n| n as u32)
    }
}

/// A buffer or a texture. It is never empty.
#[derive(Clone)]
pub(super) struct Memory {
    handle: Handle,
    pub bytes: usize,
    pub image: Option<Image>,
}

impl Memory {
    /// Layer 0 of an array texture as a `texture2d`, for binding only.
    pub fn first_layer(&self) -> Self {
        Self { image: self.image.map(|image| Image { layers: None, ..image }), ..self.clone() }
    }
}

/// An entry point of a compiled file.
#[derive(Clone)]
pub(super) struct Kernel {
    pub module: Handle,
    pub name: String,
    pub order: Order,
}

/// For each index of a kernel's buffers and of its textures, the position in a [`Dispatch`]'s list
/// of what is bound there. Past the end of these, the position is the index.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Order {
    pub buffers: Vec<usize>,
    pub textures: Vec<usize>,
}

/// One launch. Sampler 0 is always a nearest, normalised, mirrored-repeat one.
#[derive(Clone)]
pub(super) struct Dispatch {
    pub kernel: Kernel,
    pub buffers: Vec<Memory>,
    pub textures: Vec<Memory>,
    /// Binds this much threadgroup memory at index 0.
    pub threadgroup_bytes: usize,
    pub groups: [usize; 3],
    pub group_size: [usize; 3],
    /// The earlier dispatches of the same [`Work`] that must end before it starts.
    pub after: Vec<usize>,
}

impl Dispatch {
    /// Enough threadgroups of `group_size` to cover `threads`, with nothing bound.
    pub fn covering(kernel: Kernel, threads: [usize; 3], group_size: [usize; 3]) -> Self {
        Self {
            kernel,
            buffers: Vec::new(),
            textures: Vec::new(),
            threadgroup_bytes: 0,
            groups: [0, 1, 2].map(|axis| threads[axis].div_ceil(group_size[axis])),
            group_size,
            after: Vec::new(),
        }
    }

    pub fn bind(self, buffers: &[&Memory], textures: &[&Memory]) -> Self {
        let owned = |list: &[&Memory]| list.iter().copied().cloned().collect();
        Self { buffers: owned(buffers), textures: owned(textures), ..self }
    }

    /// Its buffers, and its textures, by the kernel's indices.
    fn bound(&self) -> [impl Iterator<Item = &Memory>; 2] {
        let Order { buffers, textures } = &self.kernel.order;
        [(&self.buffers, buffers), (&self.textures, textures)].map(|(list, order)| {
            (0..list.len()).map(move |index| &list[*order.get(index).unwrap_or(&index)])
        })
    }

    /// Whether `memory`, or a view of it, is among its bindings.
    fn binds(&self, memory: &Memory) -> bool {
        self.buffers.iter().chain(&self.textures).any(|bound| bound.handle.is(&memory.handle))
    }
}

/// What is submitted to a device at once. A dispatch waits for the uploads that it binds, and a
/// download for the dispatches that bind it.
#[derive(Default)]
pub(super) struct Work<'a> {
    /// Memory, and all its new contents.
    pub uploads: Vec<(&'a Memory, &'a [u8])>,
    pub dispatches: &'a [Dispatch],
    pub downloads: Vec<&'a Memory>,
}

/// [`Work`] that is ready to run, with its transfers staged in memory that the device can reach.
pub(super) trait Recording {
    /// Runs the work, waits, and returns the time by the device's own clock.
    fn replay(&mut self) -> Result<Duration>;

    /// What the last replay brought back, for each of the downloads.
    fn downloaded(&self) -> Result<Vec<Vec<u8>>>;
}

pub(super) trait Device {
    /// The hardware or the compiler, for people.
    fn description(&self) -> String;

    /// Compiles with safe math, contraction off, and these boolean function constants by index.
    fn compile(&self, source: &Source, constants: &[bool]) -> Result<Handle>;

    /// A buffer, or with `image` a texture, that holds `contents`.
    fn allocate(&self, image: Option<Image>, contents: &[u8]) -> Result<Handle>;

    fn record(&self, work: &Work) -> Result<Box<dyn Recording>>;
}

impl dyn Device {
    /// A buffer that holds `contents`.
    pub fn buffer(&self, contents: &[u8]) -> Result<Memory> {
        self.filled(None, contents)
    }

    /// A buffer, or with `image` a texture, that holds `contents`.
    pub fn filled(&self, image: Option<Image>, contents: &[u8]) -> Result<Memory> {
        let bytes = contents.len();
        assert!(bytes > 0 && image.is_none_or(|image| image.bytes() == bytes));
        Ok(Memory { handle: self.allocate(image, contents)?, bytes, image })
    }

    /// Does `work` once, and returns its downloads.
    pub fn run(&self, work: &Work) -> Result<Vec<Vec<u8>>> {
        let mut recording = self.record(work)?;
        recording.replay()?;
        recording.downloaded()
    }

    /// What `output` holds after `dispatch`.
    pub fn result<T: bytemuck::Pod>(&self, dispatch: Dispatch, output: &Memory) -> Result<Vec<T>> {
        let work = Work { dispatches: &[dispatch], downloads: vec![output], ..Work::default() };
        let bytes = self.run(&work)?.concat();
        Ok(bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

pub(super) fn open(kind: DeviceKind) -> Result<Box<dyn Device>> {
    Ok(match kind {
        #[cfg(target_os = "macos")]
        DeviceKind::Metal => Box::new(metal::Metal::open()?),
        #[cfg(not(target_os = "macos"))]
        DeviceKind::Metal => return Err(Error::unsupported("the metal device needs macOS")),
        DeviceKind::Cuda => Box::new(cuda::Cuda::open()?),
        DeviceKind::Host => Box::new(Host::open(32, &[])?),
    })
}

/// The error of a device that failed at its work.
fn failure(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Io, cause)
}
