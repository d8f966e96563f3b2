//! Inputs for `detile`.

use crate::Result;
use crate::detile::{Dispatch, Mode, Surface, SurfaceOptions, Tables};

/// A tiled surface and all that the kernel takes with it.
#[derive(Clone, Debug)]
pub(crate) struct Tiled {
    pub(crate) name: String,
    /// Each word holds its own index, so a wrong result shows the address that was read.
    pub(crate) bytes: Vec<u8>,
    pub(crate) dispatch: Dispatch,
    pub(crate) layers: u32,
    block_table: Option<Vec<u32>>,
}

impl Tiled {
    pub(crate) fn new(
        mode: u32,
        element_bytes: u32,
        (width, height): (u32, u32),
        layers: u32,
    ) -> Result<Self> {
        let options = SurfaceOptions::default().with_layers(layers);
        let surface =
            Surface::new(Mode::from_number(mode)?, element_bytes, width, height, options)?;
        Ok(Self {
            name: format!("mode {mode}, {width}x{height}x{layers} of {element_bytes} bytes"),
            bytes: (0..(surface.tiled_bytes() / 4) as u32).flat_map(u32::to_le_bytes).collect(),
            dispatch: surface.dispatch(0, 0)?,
            layers,
            block_table: None,
        })
    }

    /// The same addresses through the kernel's other equation, where the mode allows it.
    fn with_block_table(self) -> Self {
        let name = format!("{}, block table", self.name);
        Self { name, block_table: self.dispatch.block_table(), ..self }
    }

    pub(crate) fn tables(&self) -> Tables<'_> {
        self.block_table.as_deref().map_or(self.dispatch.tables(), Tables::Block)
    }
}

/// Both equations and each element size that the GPU kernel has, with partial blocks and layers.
pub(crate) fn surfaces() -> Result<Vec<Tiled>> {
    Ok(vec![
        Tiled::new(27, 4, (259, 131), 1)?,
        Tiled::new(27, 16, (70, 65), 1)?,
        Tiled::new(24, 8, (129, 9), 1)?,
        Tiled::new(9, 4, (1, 1), 1)?,
        Tiled::new(9, 8, (131, 70), 2)?,
        Tiled::new(5, 4, (45, 67), 3)?.with_block_table(),
        Tiled::new(1, 16, (9, 6), 2)?.with_block_table(),
    ])
}
