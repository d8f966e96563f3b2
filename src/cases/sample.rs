//! Inputs for `sample`.

use super::values;
use crate::base::rng::Rng;
use crate::sample::{
    AddressMode, BorderColour, Coordinates, Dialect, Filter, Layout, Point, Sampler,
};

/// An RGBA f32 texture of one level, a sampler, and the points to sample.
#[derive(Clone, Debug)]
pub(crate) struct Sampling {
    pub(crate) name: String,
    pub(crate) dimensions: usize,
    /// Width, height, and depth or layers.
    pub(crate) size: [u32; 3],
    pub(crate) texels: Vec<f32>,
    pub(crate) sampler: Sampler,
    pub(crate) offset: [i32; 3],
    pub(crate) points: Vec<Point>,
}

impl Sampling {
    /// An ordinary texture, and no points yet.
    pub(crate) fn new(dimensions: usize, size: [u32; 3], sampler: Sampler) -> Self {
        let count = 4 * size.iter().product::<u32>() as usize;
        let texels = values::uniform(count, -1.0..1.0, &mut Rng::new(count as u64));
        let Sampler { coordinates, address, dialect, .. } = sampler;
        let address = &address[..dimensions];
        let name = format!("{dimensions}D {size:?}, {coordinates:?}, {address:?}, {dialect:?}");
        Self { name, dimensions, size, texels, sampler, offset: [0; 3], points: Vec::new() }
    }

    pub(crate) fn layout(&self) -> Layout {
        let [width, height, depth] = self.size;
        match self.dimensions {
            1 => Layout::d1_array(width, depth),
            2 => Layout::d2_array(width, height, depth),
            _ => Layout::d3(width, height, depth),
        }
    }

    /// Adds infinite texels, an offset, and points on, between and far outside the texels.
    fn hardened(mut self, rng: &mut Rng) -> Self {
        self.texels.iter_mut().step_by(37).zip(values::SPECIAL).for_each(|(t, odd)| *t = odd);
        self.offset = [(); 3].map(|()| rng.within(0..=15) as i32 - 8);
        for _ in 0..401 {
            let position = std::array::from_fn(|axis| {
                let size = self.size[axis] as f32;
                let near = values::uniform(1, -3.0..size + 3.0, rng)[0] - self.offset[axis] as f32;
                let texels = match rng.within(0..=9) {
                    0 => values::hard(1, rng)[0],
                    1..=3 => (2.0 * near).round() / 2.0,
                    _ => near,
                };
                if self.sampler.coordinates == Coordinates::Pixel { texels } else { texels / size }
            });
            self.points.push(Point { position, layer: rng.within(0..=self.size[2]) });
        }
        self
    }
}

/// Each address mode on each axis, in both units, for 1D, 2D and 3D.
pub(crate) fn samplings(filter: Filter) -> Vec<Sampling> {
    use AddressMode::{ClampToBorder, ClampToEdge, ClampToZero, MirroredRepeat, Repeat};
    let modes = [ClampToZero, ClampToEdge, Repeat, MirroredRepeat, ClampToBorder];
    let borders =
        [BorderColour::OpaqueWhite, BorderColour::OpaqueBlack, BorderColour::TransparentBlack];
    let mut cases = Vec::new();
    for (dimensions, size) in [(1, [9, 1, 2]), (2, [7, 6, 3]), (3, [5, 4, 3])] {
        for first in 0..modes.len() {
            for sampler in [Sampler::pixel(filter), Sampler::normalised(filter)] {
                let address = [0, 1, 2].map(|axis| modes[(first + axis) % modes.len()]);
                let border = borders[cases.len() % borders.len()];
                cases.push(Sampling::new(dimensions, size, Sampler { address, border, ..sampler }));
            }
        }
    }
    // The two modes that metal2vulkan emulates faithfully.
    let emulated = Sampler::pixel(filter).with_dialect(Dialect::Metal2Vulkan);
    let address = [ClampToZero, ClampToEdge, ClampToEdge];
    cases.push(Sampling::new(2, [8, 5, 1], Sampler { address, ..emulated }));
    let rng = &mut Rng::new(0x5a);
    cases.into_iter().map(|case| case.hardened(rng)).collect()
}
