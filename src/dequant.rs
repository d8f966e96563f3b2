//! `wavelet_dequant`: from PyroWave's coded blocks to one band of wavelet coefficients.
//!
//! The kernel is Hans-Kristian Arntzen's, from PyroWave, as punktfunk ported it to Metal.
//! `docs/internals/format.md` describes a block.
//!
//! The kernel has no multiply that feeds an inexact add, and no subnormal, so of the
//! [`Arithmetic`](crate::Arithmetic) choices only the rounding of an f16 store changes its result.

pub(crate) mod fast;
pub(crate) mod reference;

pub use crate::bitstream::block::ABSENT;
pub(crate) use crate::bitstream::block::BLOCK;

use crate::bitstream::block;
use crate::shader::SIMD_WIDTH;
use crate::simd::Engine;
use crate::{Coefficient, Error, Execution, PlaneMut, Result};

/// Decodes a band, whose size is that of `output`.
///
/// `offsets` has an entry for each 32x32 block, row by row: where its record begins in `payload`,
/// counted in 4-byte words, or [`ABSENT`]. What blocks hold beyond the band's edge is discarded.
///
/// ```
/// use bitmirror::{Execution, PlaneMut, dequant};
///
/// // One cell, whose first group has one plane; quantiser and scale are 1; a negative sign.
/// let block = [1, 0, 4, 0, 32, 0, 0, 0, 1, 0, 0x60, 0b1, 0b1, 0, 0, 0];
/// let mut band = [0f32; 16];
/// dequant::band(&[0], &block, PlaneMut::packed(&mut band, 4, 4)?, Execution::default())?;
/// assert_eq!(band[..2], [-1.5, 0.0]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// `offsets` has the wrong length, or a block is malformed. `output` is then untouched.
pub fn band<T: Coefficient>(
    offsets: &[u32],
    payload: &[u8],
    output: PlaneMut<'_, T>,
    execution: Execution,
) -> Result<()> {
    let engine = execution.engine()?;
    let (width, height) = (output.width(), output.height());
    let blocks = width.div_ceil(BLOCK) * height.div_ceil(BLOCK);
    if offsets.len() != blocks {
        return Err(Error::argument(format!(
            "a {width}x{height} band has {blocks} blocks, but there are {} offsets",
            offsets.len()
        )));
    }
    for &offset in offsets.iter().filter(|&&offset| offset != ABSENT) {
        check(engine, payload, offset)?;
    }
    if blocks == 0 {
        return Ok(());
    }
    match engine {
        Engine::Reference(_) => {
            reference::dispatch(offsets, payload, output, SIMD_WIDTH, execution)
        }
        Engine::Fast(isa) => {
            fast::band(isa, fast::CodedBand { offsets, payload }, output, execution)
        }
    }
    Ok(())
}

/// Checks that the tables, planes and signs of the block at word `offset` end inside it.
pub(crate) fn check(engine: Engine, payload: &[u8], offset: u32) -> Result<()> {
    match engine {
        Engine::Fast(isa) if isa.choose(fast::IsSound { payload, offset }) => Ok(()),
        _ => block::check(payload, offset),
    }
}
