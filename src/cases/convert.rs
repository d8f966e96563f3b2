//! Inputs for `convert`.

use super::values;
use crate::base::rng::Rng;

/// Each point at which the conversion changes its behaviour, between the floats next to it.
pub(crate) fn edges() -> Vec<f32> {
    let points = [0.0, 1.0, 2.0, 16_777_216.0, 2_147_483_648.0, 4_294_967_040.0, 4_294_967_296.0];
    let around = |x: f32| [x.next_down(), x, x.next_up(), -x];
    points.into_iter().flat_map(around).chain(values::SPECIAL).collect()
}

/// [`edges`], then hard values. The length is no multiple of a vector's.
pub(crate) fn floats() -> Vec<f32> {
    [edges(), values::hard(4001, &mut Rng::new(0xc0))].concat()
}
