//! `dwt`: one level of the forward CDF 9/7 wavelet transform, in 16-bit integers.
//!
//! It lifts the columns and then the rows. Edges mirror without repeating the edge sample. With
//! `x * c` for `(x * c + 2^14) >> 15`, a lifting pass is:
//!
//! ```text
//! odd   = odd * ODD_WEIGHT - (left + right)
//! even += (left * HALF - right * -HALF) * FIRST_UPDATE
//! odd  += (left + right) * SECOND_PREDICTION
//! even += (left + right) * SECOND_UPDATE
//! ```
//!
//! These are the usual steps with the odd samples divided by `-ALPHA`. That puts every weight below
//! 1, and with the halving it keeps the sums small, which leaves more bits for the samples. One half
//! rounds up and the other down, since a bias would add up over the levels. Only LL
//! is scaled afterwards: [`band_unit`] has the other bands' factors, which the quantiser applies.

mod fast;
mod reference;
mod tile;

pub(crate) use tile::{APRON, Coefficients, Input, RUN, Row, UNIT, band_unit};

use crate::simd::Engine;

/// Transforms one tile of `input` into the same blocks of LL, HL, LH and HH.
///
/// All `bands` have equally many blocks. What they hold beyond the band's edge afterwards is
/// unspecified.
pub(crate) fn tile(engine: Engine, input: &Input<'_>, bands: [&mut Coefficients; 4]) {
    match engine {
        Engine::Reference(_) => reference::tile(input, bands),
        Engine::Fast(isa) => fast::tile(isa, input, bands),
    }
}
