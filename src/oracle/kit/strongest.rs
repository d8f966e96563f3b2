//! Where the one coefficient of a sparse frame has ended up in a picture.

use std::fmt;

use crate::Result;
use crate::bitstream::layout::LEVELS;
use crate::oracle::coding::{Coding, map};
use crate::oracle::stage::StageId;
use crate::oracle::wavelet::{analyse, coded_size, low_band, resize, weight};
use crate::pyrowave::{PixelFormat, Shape};

/// The rounding of an 8-bit picture gives coefficients of up to about a quarter of this.
const FAINTEST: f32 = 0.03;

/// The coefficient that adds the most energy to a picture.
struct Strongest {
    band: StageId,
    place: [usize; 2],
    value: f32,
    /// The root of the energy that it adds.
    strength: f32,
}

impl fmt::Display for Strongest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { band, place: [x, y], value, .. } = self;
        write!(f, "{value:+.2} at x {x}, y {y} of {band}")
    }
}

/// A sentence on the strongest coefficient of the `expected` picture and of the one that was `found`.
pub(super) fn compare(
    shape: Shape,
    format: PixelFormat,
    [expected, found]: [&[u8]; 2],
) -> Result<Option<String>> {
    let Some(expected) = find(shape, format, expected)? else { return Ok(None) };
    Ok(Some(match find(shape, format, found)? {
        Some(found) => {
            format!("It codes {expected}; the port's picture has its strongest, {found}.")
        }
        None => format!("It codes {expected}; the port's picture has no trace of it."),
    }))
}

fn find(shape: Shape, format: PixelFormat, picture: &[u8]) -> Result<Option<Strongest>> {
    let (coding, mut strongest) = (Coding::new(format)?, None::<Strongest>);
    for (plane, samples) in coding.unpack(shape, picture)?.iter().enumerate() {
        let centred = map(samples, |sample| sample / coding.top() - 0.5);
        let mut low = resize(&centred, coded_size(shape, plane), None);
        for level in shape.last_level(plane)..LEVELS {
            let bands = analyse(low);
            for (at, &value) in bands.samples.iter().enumerate() {
                let (x, y) = (at % bands.width, at / bands.width);
                let kind = x % 2 + y % 2 * 2;
                let strength = value.abs() * weight(kind) * (1 << level) as f32;
                if (kind > 0 || level == LEVELS - 1)
                    && value.abs() > FAINTEST
                    && strongest.as_ref().is_none_or(|known| strength > known.strength)
                {
                    let band = StageId::band(plane, level, kind);
                    strongest = Some(Strongest { band, place: [x / 2, y / 2], value, strength });
                }
            }
            low = low_band(&bands);
        }
    }
    Ok(strongest)
}
