//! What a surface holds, whichever way it is laid out.

use bitmirror::detile::{Mode, Surface, SurfaceOptions};

use super::format::Format;

/// It comes from the flags, or from the header of a DDS file.
#[derive(Clone, Copy)]
pub struct Texture {
    /// The pixels of level 0.
    pub size: (u32, u32),
    /// The slices of a volume.
    pub depth: Option<u32>,
    pub layers: u32,
    pub levels: u32,
    pub element_bytes: u32,
    pub element_pixels: (u32, u32),
    pub format: Option<&'static Format>,
}

impl Texture {
    /// Lays it out. `options` supplies what a texture does not say, such as the GPU.
    pub fn surface(&self, mode: Mode, mut options: SurfaceOptions) -> bitmirror::Result<Surface> {
        (options.depth, options.layers, options.levels) = (self.depth, self.layers, self.levels);
        options.pixels_per_element = self.element_pixels;
        Surface::new(mode, self.element_bytes, self.size.0, self.size.1, options)
    }

    /// The rest of the mip chain from `level` on, which must exist.
    pub fn without_levels_before(&self, level: u32) -> Self {
        let halved = |side: u32| (side >> level).max(1);
        let (size, depth) = ((halved(self.size.0), halved(self.size.1)), self.depth.map(halved));
        Self { size, depth, levels: self.levels - level, ..*self }
    }
}
