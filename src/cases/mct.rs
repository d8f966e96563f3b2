//! Inputs for `mct`.

use super::values;
use crate::base::rng::Rng;

/// Three planes of one length, and the addends for an inverse transform.
#[derive(Clone, Debug)]
pub(crate) struct Planes {
    pub(crate) name: String,
    pub(crate) planes: [Vec<f32>; 3],
    pub(crate) addends: [f32; 3],
}

impl Planes {
    /// Level-shifted integer samples of `bits` bits.
    pub(crate) fn samples(name: &str, length: usize, bits: u32) -> Self {
        let mut rng = Rng::new(bits.into());
        let mut sample = |_| (rng.bits() as i32 >> (32 - bits)) as f32;
        let planes = [(); 3].map(|()| (0..length).map(&mut sample).collect());
        Self { name: name.into(), planes, addends: [(1 << (bits - 1)) as f32; 3] }
    }
}

pub(crate) fn planes() -> Vec<Planes> {
    let rng = &mut Rng::new(0x3c7);
    let case = |name: &str, planes, addends| Planes { name: name.into(), planes, addends };
    let fractions = [(); 3].map(|()| values::uniform(1031, -128.0..128.0, rng));
    let subnormals = [(); 3].map(|()| values::uniform(300, -3e-38..3e-38, rng));
    vec![
        Planes::samples("8-bit samples", 4099, 8),
        Planes::samples("one pixel", 1, 12),
        Planes::samples("24-bit samples, whose sums round", 513, 24),
        case("fractions", fractions, [0.1, -127.3, 2048.7]),
        case("subnormals", subnormals, [0.0; 3]),
        case("hard values", [(); 3].map(|()| values::hard(2047, rng)), [-0.0, 0.0, 0.5]),
    ]
}

/// Packed RGB8, and the size of the planes to make of it. Sizes are in pixels.
#[derive(Clone, Debug)]
pub(crate) struct Rgb8 {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    pub(crate) source_size: (usize, usize),
    /// In bytes.
    pub(crate) stride: usize,
    pub(crate) size: (usize, usize),
    pub(crate) offset: u32,
}

impl Rgb8 {
    pub(crate) fn noise(
        name: &str,
        source_size: (usize, usize),
        stride: usize,
        size: (usize, usize),
        offset: u32,
    ) -> Self {
        let mut rng = Rng::new(stride as u64);
        let bytes = (0..stride * source_size.1).map(|_| rng.bits() as u8).collect();
        Self { name: name.into(), bytes, source_size, stride, size, offset }
    }
}

pub(crate) fn rgb8() -> Vec<Rgb8> {
    vec![
        Rgb8::noise("packed rows", (67, 35), 201, (67, 35), 128),
        Rgb8::noise("padded with black", (21, 10), 71, (40, 17), 128),
        Rgb8::noise("padded with negative zero", (5, 3), 16, (9, 9), 0),
        Rgb8::noise("cropped", (50, 20), 160, (33, 7), 2048),
        Rgb8::noise("one pixel", (1, 1), 3, (1, 1), 128),
    ]
}
