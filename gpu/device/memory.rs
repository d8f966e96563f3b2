//! Buffers and textures, and the handles by which a device knows what it made.

use std::any::Any;
use std::rc::Rc;

/// Something that a device made, and frees when the last clone goes.
#[derive(Clone)]
pub(in crate::gpu) struct Handle(Rc<dyn Any>);

impl Handle {
    pub(super) fn new(object: impl Any) -> Self {
        Self(Rc::new(object))
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn get<T: Any>(&self) -> &T {
        self.0.downcast_ref().expect("a handle goes back to the device that made it")
    }
}

/// Texel formats, in the order of `runtime/bindings.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::gpu) enum Format {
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
pub(in crate::gpu) struct Image {
    pub format: Format,
    pub width: usize,
    pub height: usize,
    /// The length of a `texture2d_array`, or `None` for a `texture2d`.
    pub layers: Option<usize>,
}

impl Image {
    pub fn new(format: Format, width: usize, height: usize) -> Self {
        Self { format, width, height, layers: None }
    }

    pub fn array(self, layers: usize) -> Self {
        Self { layers: Some(layers), ..self }
    }

    pub(super) fn layer_bytes(self) -> usize {
        self.width * self.height * self.format.bytes()
    }

    pub fn bytes(self) -> usize {
        self.layer_bytes() * self.layers.unwrap_or(1)
    }

    /// The numbers of an `Image` in `runtime/bindings.h`.
    pub(super) fn fields(self) -> [u32; 4] {
        [self.width, self.height, self.layers.unwrap_or(1), self.format as usize].map(|n| n as u32)
    }
}

/// A buffer or a texture. It is never empty.
#[derive(Clone)]
pub(in crate::gpu) struct Memory {
    pub(super) handle: Handle,
    pub bytes: usize,
    pub image: Option<Image>,
}

impl Memory {
    /// Layer 0 of an array texture as a `texture2d`, for binding only.
    pub fn first_layer(&self) -> Self {
        Self { image: self.image.map(|image| Image { layers: None, ..image }), ..self.clone() }
    }
}
