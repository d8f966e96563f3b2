//! Describing wrong output of `idwt`, given the bands that went in.

pub(crate) mod lifting;
mod loads;
mod moves;
mod patch;
mod places;
mod values;

use super::{Pattern, PatternKind, Step};
use crate::oracle::difference::error;
use crate::pyrowave::decode::reference::Image;

/// One run of the kernel.
pub(crate) struct SeenLevel<'a> {
    /// LL, HL, LH and HH, as the port's kernel got them.
    pub(crate) bands: [&'a Image; 4],
    /// What the reference makes of those, and what the port made. Both may be cropped alike.
    pub(crate) expected: &'a Image,
    pub(crate) found: &'a Image,
    /// The DC shift that they should have.
    pub(crate) shift: f32,
}

impl SeenLevel<'_> {
    /// The size of the output before any crop.
    fn coded_size(&self) -> [usize; 2] {
        [2 * self.bands[0].width, 2 * self.bands[0].height]
    }

    /// The interleaved input at a position, mirrored beyond the borders.
    fn input(&self, at: [isize; 2]) -> f64 {
        let [x, y] = [0, 1].map(|axis| {
            let period = 2 * self.coded_size()[axis] - 2;
            let at = at[axis].rem_euclid(period as isize) as usize;
            at.min(period - at)
        });
        let band = self.bands[x % 2 + y % 2 * 2];
        band.samples[y / 2 * band.width + x / 2].into()
    }

    /// The expected and the found sample at a position inside the output.
    fn pair(&self, [x, y]: [usize; 2]) -> [f32; 2] {
        [self.expected, self.found].map(|image| image.samples[y * image.width + x])
    }

    /// Each position, with the expected and the found sample.
    fn samples(&self) -> impl Iterator<Item = ([usize; 2], f32, f32)> + '_ {
        let (pairs, width) =
            (self.expected.samples.iter().zip(&self.found.samples), self.found.width);
        pairs
            .enumerate()
            .map(move |(at, (&expected, &found))| ([at % width, at / width], expected, found))
    }

    /// The positions whose error is above `limit`.
    fn wrong(&self, limit: f32) -> Vec<[usize; 2]> {
        let wrong =
            self.samples().filter(|&(_, expected, found)| error(expected, found).abs() > limit);
        wrong.map(|(at, ..)| at).collect()
    }

    /// The largest error that rounding can make, even with the lifting in f16: a few f16 steps of
    /// the largest sample.
    fn rounding(&self) -> f32 {
        let sizes = self.expected.samples.iter().map(|sample| (sample - self.shift).abs());
        sizes.filter(|size| size.is_finite()).fold(self.shift / 8.0, f32::max) / 256.0
    }
}

/// Describes a level whose output differs from the reference's.
pub(crate) fn describe(level: &SeenLevel<'_>) -> Pattern {
    let (differing, gross) = (level.wrong(0.0), level.wrong(level.rounding()));
    let patches = patch::worst(level);
    let described = places::unwritten(level)
        .or_else(|| values::clamp(level))
        .or_else(|| places::border(level, &differing))
        .or_else(|| values::offset(level))
        .or_else(|| moves::describe(level, &gross))
        .or_else(|| lifting::constants(&patches))
        .or_else(|| values::affine(level, &gross))
        .or_else(|| loads::describe(level, &patches))
        .or_else(|| places::in_tile(level, &differing))
        .or_else(|| places::border(level, &gross))
        .or_else(|| lifting::transposes(&patches))
        .or_else(|| lifting::filter(&patches))
        .or_else(|| places::in_tile(level, &gross))
        .or_else(|| moves::scattered(level, &gross));
    described.unwrap_or_else(|| match gross.is_empty() {
        true => {
            let text = format!(
                "{} of {} samples differ, none by more than rounding can move it, and they follow \
                 neither the borders nor the tiles. The last digits of a constant can do this too.",
                differing.len(),
                level.found.samples.len()
            );
            Pattern::new(PatternKind::Rounding, text, &[Step::Precision, Step::LiftingConstants])
        }
        false => places::unknown(level, &gross),
    })
}
