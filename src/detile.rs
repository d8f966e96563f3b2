//! Turning swizzled AMD GFX10 surfaces into linear ones, and back.
//!
//! A [`Surface`] knows every address from a description, and follows AMD's addrlib. The GPU kernel
//! below it, [`detile`], takes [`Parameters`] and the caller's [`Tables`].
//!
//! Sizes and coordinates count *elements*: pixels, or the blocks of a compressed format.
//!
//! ```
//! use bitmirror::Execution;
//! use bitmirror::detile::{Mode, Surface, SurfaceOptions};
//!
//! let surface = Surface::new(Mode::from_number(27)?, 4, 320, 200, SurfaceOptions::default())?;
//! let picture: Vec<u8> = (0..surface.level(0)?.linear_bytes).map(|i| (i % 251) as u8).collect();
//!
//! let mut tiled = vec![0; surface.tiled_bytes()];
//! surface.tile(&picture, 0, &mut tiled, Execution::default())?;
//! let mut linear = vec![0; picture.len()];
//! surface.detile(&tiled, 0, &mut linear, Execution::default())?;
//! assert_eq!(linear, picture);
//! # Ok::<(), bitmirror::Error>(())
//! ```

mod chain;
mod copy;
mod equation;
mod fast;
mod identify;
mod mode;
mod options;
mod parameters;
mod reference;
mod surface;

pub use chain::Level;
pub use identify::{Candidate, Choice, Doubt, Identification, Known, LayoutSearch};
pub use mode::{Config, Mode};
pub use options::SurfaceOptions;
pub use parameters::{Parameters, Tables};
pub use surface::{Dispatch, Position, Surface};

use crate::simd::Engine;
use crate::{Execution, Result};

/// SharpEmu's detile kernel: copies `layers` layers from `tiled` to the start of `linear`, tightly
/// packed.
///
/// ```text
/// block  = y / block_height * blocks_per_row + x / block_width
/// source = z * slice_elements + block * block_elements + offset(x, y)
/// linear[(z * height + y) * width + x] = tiled[source]
/// ```
///
/// [`Tables`] gives `offset`. As in the original, it does not depend on the layer `z`, whereas in
/// the hardware's `_X` modes it does. Those need a call for each layer with that layer's
/// [`Surface::dispatch`], or [`Surface::detile`].
///
/// ```
/// use bitmirror::Execution;
/// use bitmirror::detile::{Parameters, Tables, detile};
///
/// // Two 2x2 blocks, each stored column by column.
/// let parameters = Parameters {
///     width: 4,
///     height: 2,
///     block_width: 2,
///     block_height: 2,
///     block_elements: 4,
///     blocks_per_row: 2,
///     bytes_per_element: 1,
///     ..Parameters::default()
/// };
/// let (table, mut linear) = (Tables::Block(&[0, 2, 1, 3]), [0; 8]);
/// detile(b"aAbBcCdD", table, &parameters, 1, &mut linear, Execution::default())?;
/// assert_eq!(&linear, b"abcdABCD");
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// Before anything is written: a parameter is out of range, a table is short or points outside the
/// block, `linear` is short, or `tiled` lacks part of a block that is read. A buffer of more than
/// 2^32 words, which the GPU could not index, is past the limit.
pub fn detile(
    tiled: &[u8],
    tables: Tables<'_>,
    parameters: &Parameters,
    layers: u32,
    linear: &mut [u8],
    execution: Execution,
) -> Result<()> {
    let engine = execution.engine()?;
    let linear_bytes = parameters.check(tables, layers, tiled.len(), linear.len())?;
    if linear_bytes == 0 {
        return Ok(());
    }
    let linear = &mut linear[..linear_bytes];
    match engine {
        Engine::Reference(_) => reference::dispatch(tiled, tables, parameters, layers, linear),
        Engine::Fast(isa) => {
            let strategy = fast::Strategy::new(isa, linear_bytes, execution);
            fast::dispatch(tiled, tables, parameters, linear, strategy)?;
        }
    }
    Ok(())
}
