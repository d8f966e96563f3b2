//! Inputs for `present`.

use super::values;
use crate::base::rng::Rng;

/// RGBA pixels, row by row.
#[derive(Clone, Debug)]
pub(crate) struct Source<P> {
    pub(crate) name: &'static str,
    pub(crate) size: (usize, usize),
    pub(crate) pixels: Vec<P>,
}

impl<P> Source<P> {
    /// Each pixel is made from 64 random bits.
    pub(crate) fn noise(size: (usize, usize), pixel: impl Fn([u16; 4]) -> P) -> Self {
        let mut rng = Rng::new(size.0 as u64);
        let pixels = (0..size.0 * size.1).map(|_| pixel([(); 4].map(|()| rng.bits() as u16)));
        Self { name: "noise", size, pixels: pixels.collect() }
    }
}

impl Source<[f32; 4]> {
    fn of(name: &'static str, size: (usize, usize), values: &[f32]) -> Self {
        Self { name, size, pixels: values.as_chunks().0.to_vec() }
    }

    /// Colours a little beyond black and white.
    pub(crate) fn colours(size: (usize, usize)) -> Self {
        let values = values::uniform(4 * size.0 * size.1, -0.1..1.1, &mut Rng::new(0xc01));
        Self::of("colours", size, &values)
    }

    pub(crate) fn hard(size: (usize, usize)) -> Self {
        Self::of("hard values", size, &values::hard(4 * size.0 * size.1, &mut Rng::new(0x4a2d)))
    }

    /// Every 10-bit PQ code: as grey, as each primary, and among unrelated codes.
    pub(crate) fn pq_codes() -> Self {
        let row = |factors: [u32; 3]| {
            (0..1024u32).map(move |code| {
                let [r, g, b] = factors.map(|factor| (code * factor % 1024) as f32 / 1023.0);
                [r, g, b, code as f32 / 1023.0]
            })
        };
        let rows = [[1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1], [389, 1, 757]];
        Self {
            name: "every 10-bit code",
            size: (1024, 5),
            pixels: rows.into_iter().flat_map(row).collect(),
        }
    }
}
