//! The optional part of a surface's description, and the checks on it.

use super::mode::{Config, Mode};
use crate::{Error, Result};

/// The most elements along a side, and the most layers or slices. The hardware stops at 16,384 and 8,192.
const MAX_EXTENT: u32 = 1 << 16;

/// The most pixels along a side of an element.
const MAX_ELEMENT_SIDE: u32 = 16;

/// What most surfaces leave at its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SurfaceOptions {
    /// The GPU. The default is [`Config::Ps5`].
    pub config: Config,
    /// Array layers or cube faces. The default is 1.
    pub layers: u32,
    /// For layers cut out of an array, the index that the first one had there: the addresses of
    /// the `_X` modes depend on it. The default is 0.
    pub first_layer: u32,
    /// Mip levels. The default is 1. A chain may be two levels longer than its size in elements
    /// suggests, as that of a compressed format is.
    pub levels: u32,
    /// The surface's pipeBankXor, which only the `_T` and `_X` modes use. The default is 0.
    pub pipe_bank_xor: u32,
    /// The columns and rows of pixels in an element: (4, 4) for BC1 to BC7. The default is (1, 1).
    pub pixels_per_element: (u32, u32),
    /// The slices in level 0 of a volume. The default, `None`, is a 2D surface. The two are laid
    /// out differently even at a depth of 1.
    pub depth: Option<u32>,
    /// For a [`Mode::LINEAR`] surface of one level: the elements from one row to the next, which
    /// must come to a multiple of 256 bytes. The default, `None`, is the least that holds a row.
    pub pitch: Option<u32>,
}

impl Default for SurfaceOptions {
    fn default() -> Self {
        Self {
            config: Config::default(),
            layers: 1,
            first_layer: 0,
            levels: 1,
            pipe_bank_xor: 0,
            pixels_per_element: (1, 1),
            depth: None,
            pitch: None,
        }
    }
}

impl SurfaceOptions {
    /// The same, on another GPU.
    #[must_use]
    pub fn with_config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// The same, with this many layers.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// The same, cut out of an array from this layer on.
    #[must_use]
    pub fn with_first_layer(self, first_layer: u32) -> Self {
        Self { first_layer, ..self }
    }

    /// The same, with this many mip levels.
    #[must_use]
    pub fn with_levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// The same, with this pipeBankXor.
    #[must_use]
    pub fn with_pipe_bank_xor(self, pipe_bank_xor: u32) -> Self {
        Self { pipe_bank_xor, ..self }
    }

    /// The same, for a compressed format with blocks of this size.
    #[must_use]
    pub fn with_pixels_per_element(self, across: u32, down: u32) -> Self {
        Self { pixels_per_element: (across, down), ..self }
    }

    /// The same, as a volume of this many slices.
    #[must_use]
    pub fn with_depth(self, depth: u32) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// The same, with linear rows that start this many elements apart.
    #[must_use]
    pub fn with_pitch(self, pitch: u32) -> Self {
        Self { pitch: Some(pitch), ..self }
    }

    /// Refuses what addrlib rejects, and what is past our limits, for a level 0 of this many pixels.
    pub(super) fn check(
        &self,
        mode: Mode,
        element_bytes: u32,
        width: u32,
        height: u32,
    ) -> Result<()> {
        self.check_extent(width, height)?;
        if self.depth.is_some() && (self.layers, self.first_layer) != (1, 0) {
            return Err(Error::argument(
                "a volume has slices and no layers: GFX10 has no arrays of volumes",
            ));
        }
        if mode == Mode::LINEAR && self.pipe_bank_xor != 0 {
            return Err(Error::argument(format!(
                "mode {mode} takes no pipeBankXor: addrlib rejects it"
            )));
        }
        let Some(pitch) = self.pitch else { return Ok(()) };
        let (columns, step) = (width.div_ceil(self.pixels_per_element.0), 256 / element_bytes);
        let problem = if mode != Mode::LINEAR {
            format!("only the linear mode takes a pitch, not mode {mode}")
        } else if self.levels > 1 {
            "a mip chain takes no pitch: addrlib chooses one for each level".into()
        } else if pitch < columns {
            format!("a pitch of {pitch} elements cannot hold a row of {columns}")
        } else if !pitch.is_multiple_of(step) {
            format!("a pitch is a multiple of 256 bytes, which is {step} elements, not {pitch}")
        } else {
            return check_count(pitch, "columns");
        };
        Err(Error::argument(problem))
    }

    fn check_extent(&self, width: u32, height: u32) -> Result<()> {
        let Self { layers, levels, pixels_per_element: (across, down), .. } = *self;
        if ![across, down].iter().all(|side| (1..=MAX_ELEMENT_SIDE).contains(side)) {
            return Err(Error::argument(format!(
                "an element has 1 to {MAX_ELEMENT_SIDE} pixels a side, not {across}x{down}"
            )));
        }
        let (columns, rows) = (width.div_ceil(across), height.div_ceil(down));
        let slices = self.depth.unwrap_or(1);
        check_count(columns, "columns")?;
        check_count(rows, "rows")?;
        check_count(layers, "layers")?;
        check_count(slices, "slices")?;
        let longest = width.max(height).max(slices).max(4 * columns.max(rows)).ilog2() + 1;
        if !(1..=longest).contains(&levels) {
            let depth = self.depth.map(|depth| format!("x{depth}")).unwrap_or_default();
            return Err(Error::argument(format!(
                "a {width}x{height}{depth} surface has 1 to {longest} levels, not {levels}"
            )));
        }
        Ok(())
    }
}

fn check_count(count: u32, name: &str) -> Result<()> {
    match count {
        0 => Err(Error::argument(format!("a surface cannot have 0 {name}"))),
        1..=MAX_EXTENT => Ok(()),
        _ => Err(Error::limit(format!("{count} {name} are past the limit of {MAX_EXTENT}"))),
    }
}
