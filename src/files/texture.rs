//! Textures: what a tiled surface holds, and showing it as a PNG.

pub(super) mod format;
mod picture;

use self::format::Coding;
pub use self::format::Format;
use crate::detile::{Known, LayoutSearch, Mode, Surface, SurfaceOptions};
use crate::{Error, Execution, Result};

/// What a surface holds, whichever way it is laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The width and height of level 0, in pixels.
    pub size: (u32, u32),
    /// The slices in level 0 of a volume, or `None` for a 2D texture.
    pub depth: Option<u32>,
    /// Array layers or cube faces.
    pub layers: u32,
    /// Mip levels.
    pub levels: u32,
    /// The bytes of an element.
    pub element_bytes: u32,
    /// The columns and rows of pixels in an element.
    pub element_pixels: (u32, u32),
    /// What the elements are, if that is known. Tiling does not need it.
    pub format: Option<&'static Format>,
}

impl Texture {
    /// A 2D texture of one layer and one level, whose elements are pixels of an unknown format.
    pub fn new(size: (u32, u32), element_bytes: u32) -> Self {
        let (depth, format) = (None, None);
        Self { size, depth, layers: 1, levels: 1, element_bytes, element_pixels: (1, 1), format }
    }

    /// The same, with elements of `format`.
    #[must_use]
    pub fn with_format(self, format: &'static Format) -> Self {
        let (element_bytes, element_pixels) = (format.bytes, format.pixels());
        Self { element_bytes, element_pixels, format: Some(format), ..self }
    }

    /// Lays it out. `options` supplies what a texture does not say, such as the GPU.
    ///
    /// # Errors
    /// As for [`Surface::new`].
    pub fn surface(&self, mode: Mode, options: SurfaceOptions) -> Result<Surface> {
        Surface::new(mode, self.element_bytes, self.size.0, self.size.1, self.complete(options))
    }

    /// A search for its layout, which compares colours if its format is compressed.
    ///
    /// # Errors
    /// As for [`LayoutSearch::new`].
    pub fn search(
        &self,
        options: SurfaceOptions,
        level: u32,
        known: Known,
    ) -> Result<LayoutSearch> {
        let options = self.complete(options);
        let search = LayoutSearch::new(self.element_bytes, self.size, options, level, known)?;
        Ok(match self.known_format().map(|format| format.coding) {
            Ok(Coding::Bc { number, signed }) => search
                .with_mean_colour(move |element| picture::mean_colour(number, signed, element)),
            _ => search,
        })
    }

    /// A PNG of one level at 8 bits, with its layers or slices one below the other. `linear` is that
    /// level as [`Surface::detile`] gives it.
    ///
    /// # Errors
    /// The texture has no format or no such level, or `linear` has another length.
    pub fn to_png(&self, level: u32, linear: &[u8]) -> Result<Vec<u8>> {
        let sizes = self.surface(Mode::LINEAR, SurfaceOptions::default())?.level(level)?;
        if linear.len() != sizes.linear_bytes {
            let (needed, found) = (sizes.linear_bytes, linear.len());
            return Err(Error::argument(format!("level {level} has {needed} bytes, not {found}")));
        }
        picture::png(self.known_format()?, linear, self.without_levels_before(level).size, &sizes)
    }

    /// Its format, if it has one that agrees with the size of its elements.
    pub(super) fn known_format(&self) -> Result<&'static Format> {
        self.format
            .filter(|&format| *self == self.with_format(format))
            .ok_or_else(|| Error::argument("the texture has no format that fits its elements"))
    }

    /// The rest of the mip chain from `level` on, which must exist.
    pub(super) fn without_levels_before(&self, level: u32) -> Self {
        let halved = |side: u32| (side >> level).max(1);
        let (size, depth) = ((halved(self.size.0), halved(self.size.1)), self.depth.map(halved));
        Self { size, depth, levels: self.levels - level, ..*self }
    }

    fn complete(&self, mut options: SurfaceOptions) -> SurfaceOptions {
        (options.depth, options.layers, options.levels) = (self.depth, self.layers, self.levels);
        options.pixels_per_element = self.element_pixels;
        options
    }
}

/// Detiles one level of all layers into a new buffer.
///
/// # Errors
/// As for [`Surface::detile`], or there is not enough memory.
pub fn detile_level(
    surface: &Surface,
    tiled: &[u8],
    level: u32,
    execution: Execution,
) -> Result<Vec<u8>> {
    let mut linear = zeros(surface.level(level)?.linear_bytes)?;
    surface.detile(tiled, level, &mut linear, execution)?;
    Ok(linear)
}

/// Tiles `levels`, the first of which has the number `first_level`, into a new surface of zeros.
///
/// # Errors
/// As for [`Surface::tile`], or there is not enough memory.
pub fn tile_levels(
    surface: &Surface,
    levels: &[Vec<u8>],
    first_level: u32,
    execution: Execution,
) -> Result<Vec<u8>> {
    let mut tiled = zeros(surface.tiled_bytes())?;
    for (linear, level) in levels.iter().zip(first_level..=u32::MAX) {
        surface.tile(linear, level, &mut tiled, execution)?;
    }
    Ok(tiled)
}

/// A small input can describe a surface of any size, so this fails instead of aborting.
fn zeros(bytes: usize) -> Result<Vec<u8>> {
    let mut buffer = Vec::new();
    let reserved = buffer.try_reserve_exact(bytes);
    reserved.map_err(|_| Error::limit(format!("cannot hold {bytes} bytes in memory")))?;
    buffer.resize(bytes, 0);
    Ok(buffer)
}
