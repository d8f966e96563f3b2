//! Planes, read and written as one-channel textures.

use half::f16;

use super::AddressMode;
use crate::Arithmetic;
use crate::{Plane, PlaneMut};

/// The element of a coefficient texture: [`f16`](struct@f16) or `f32`.
pub trait Coefficient: Copy + Default + Send + Sync + sealed::Texel {}

impl Coefficient for f16 {}
impl Coefficient for f32 {}

pub(crate) mod sealed {
    use super::{Arithmetic, f16};

    pub enum Row<H, F> {
        Half(H),
        Float(F),
    }

    pub trait Texel: Sized {
        /// What the texture holds after a shader writes `value`.
        fn store(value: f32, arithmetic: Arithmetic) -> Self;
        fn load(self) -> f32;
        /// Lets fast paths convert whole rows.
        fn as_row(row: &[Self]) -> Row<&[f16], &[f32]>;
        fn as_row_mut(row: &mut [Self]) -> Row<&mut [f16], &mut [f32]>;
    }

    impl Texel for f16 {
        fn store(value: f32, arithmetic: Arithmetic) -> Self {
            arithmetic.store_half(value)
        }

        fn load(self) -> f32 {
            self.to_f32()
        }

        fn as_row(row: &[Self]) -> Row<&[f16], &[f32]> {
            Row::Half(row)
        }

        fn as_row_mut(row: &mut [Self]) -> Row<&mut [f16], &mut [f32]> {
            Row::Half(row)
        }
    }

    impl Texel for f32 {
        fn store(value: f32, _: Arithmetic) -> Self {
            value
        }

        fn load(self) -> f32 {
            self
        }

        fn as_row(row: &[Self]) -> Row<&[f16], &[f32]> {
            Row::Float(row)
        }

        fn as_row_mut(row: &mut [Self]) -> Row<&mut [f16], &mut [f32]> {
            Row::Float(row)
        }
    }
}

/// `texture.write`, which drops what falls outside.
pub(crate) fn write<T: Coefficient>(
    texture: &mut PlaneMut<'_, T>,
    [x, y]: [usize; 2],
    value: f32,
    arithmetic: Arithmetic,
) {
    if x < texture.width() && y < texture.height() {
        texture.row_mut(y)[x] = T::store(value, arithmetic);
    }
}

/// `texture.gather` at normalised coordinates: the four texels that a bilinear filter would mix,
/// as lower left, lower right, upper right, upper left.
pub(crate) fn gather<T: Coefficient>(
    texture: Plane<'_, T>,
    address: AddressMode,
    [u, v]: [f32; 2],
) -> [f32; 4] {
    let pair = |coordinate: f32, size: usize| {
        let first = (coordinate * size as f32 - 0.5).floor() as i64;
        [first, first + 1].map(|index| address.resolve(index, size))
    };
    let ([left, right], [upper, lower]) = (pair(u, texture.width()), pair(v, texture.height()));
    [(left, lower), (right, lower), (right, upper), (left, upper)]
        .map(|(x, y)| x.zip(y).map_or(0.0, |(x, y)| texture.row(y)[x].load()))
}
