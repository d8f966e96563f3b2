//! Making RGBA pixels from a file into opaque ones, in a colour space that PyroWave can name.

use super::colour::ColourOverrides;
use crate::pyrowave::{Colour, Matrix, PixelFormat, Primaries, Transfer};

/// A matrix that takes linear R, G and B in one set of primaries to another.
pub(super) type Mix = [[f32; 3]; 3];

const IDENTITY: Mix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
const BT709_TO_BT2020: Mix = [
    [0.627_404, 0.329_283, 0.043_313],
    [0.069_097, 0.919_540, 0.011_362],
    [0.016_391, 0.088_013, 0.895_595],
];
pub(super) const DISPLAY_P3_TO_BT709: Mix =
    [[1.224_94, -0.224_94, 0.0], [-0.042_057, 1.042_057, 0.0], [-0.019_638, -0.078_636, 1.098_274]];

/// The highest 16-bit code.
const TOP: u16 = u16::MAX;
/// The 16-bit PQ code of 203 nits, which BT.2408 gives to white paper and graphics.
const PQ_WHITE: u16 = 38055;

/// How the codes in a file stand for light.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Curve {
    /// The curve of sRGB or BT.709, which PyroWave does not tell apart.
    #[default]
    Sdr,
    Pq,
    Hlg,
    /// The light is the code to this power.
    Power(f64),
    /// The light of evenly spaced codes from black to white. There are at least two.
    Table(Vec<f64>),
}

/// The primaries of the pixels in a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gamut {
    Named(Primaries),
    /// Primaries that PyroWave cannot name, with their matrix to those of BT.709.
    Other(Mix),
}

/// What the RGB codes in a file mean.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Space {
    pub(super) curve: Curve,
    pub(super) gamut: Gamut,
    /// Black and white are 16 and 235, in 8 bits.
    pub(super) is_narrow: bool,
}

impl Space {
    pub(super) const SRGB: Self =
        Self { curve: Curve::Sdr, gamut: Gamut::Named(Primaries::Bt709), is_narrow: false };

    /// Takes each part from `overrides`, and only otherwise from the file, where it may be an error.
    pub(super) fn new<E>(
        curve: Result<Curve, E>,
        gamut: Result<Gamut, E>,
        overrides: ColourOverrides,
    ) -> Result<Self, E> {
        let curve = match overrides.transfer {
            Some(Transfer::Pq) => Curve::Pq,
            Some(Transfer::Sdr) => Curve::Sdr,
            None => curve?,
        };
        let gamut = overrides.primaries.map_or(gamut, |primaries| Ok(Gamut::Named(primaries)))?;
        Ok(Self { curve, gamut, is_narrow: false })
    }

    /// Whether PyroWave can name this space, so that the codes may stay as they are.
    pub(super) fn is_nameable(&self) -> bool {
        matches!((&self.curve, self.gamut), (Curve::Sdr | Curve::Pq, Gamut::Named(_)))
            && !self.is_narrow
    }

    /// The description of the pixels after their [`Conversion`], with the matrix that suits them.
    pub(super) fn converted(&self) -> Colour {
        let is_hdr = matches!(self.curve, Curve::Pq | Curve::Hlg);
        let primaries = match self.gamut {
            Gamut::Named(primaries) => primaries,
            Gamut::Other(_) if is_hdr => Primaries::Bt2020,
            Gamut::Other(_) => Primaries::Bt709,
        };
        Colour {
            primaries,
            transfer: if is_hdr { Transfer::Pq } else { Transfer::Sdr },
            matrix: if primaries == Primaries::Bt2020 { Matrix::Bt2020 } else { Matrix::Bt709 },
            ..Colour::default()
        }
    }
}

impl Curve {
    /// The light of a code from 0 to 1. For PQ, 1 is 10000 nits, and for HLG it is the scene's light.
    pub(super) fn light(&self, code: f64) -> f64 {
        match self {
            Self::Sdr if code <= 0.04045 => code / 12.92,
            Self::Sdr => libm::pow((code + 0.055) / 1.055, 2.4),
            Self::Pq => {
                let root = libm::pow(code, 1.0 / PQ_M2);
                libm::pow((root - PQ_C1).max(0.0) / (PQ_C2 - PQ_C3 * root), 1.0 / PQ_M1)
            }
            Self::Hlg if code <= 0.5 => code * code / 3.0,
            Self::Hlg => (libm::exp((code - 0.559_910_73) / 0.178_832_77) + 0.284_668_92) / 12.0,
            Self::Power(power) => libm::pow(code, *power),
            Self::Table(table) => {
                let place = code * (table.len() - 1) as f64;
                let below = (place as usize).min(table.len() - 2);
                table[below] + (table[below + 1] - table[below]) * (place - below as f64)
            }
        }
    }
}

const PQ_M1: f64 = 2610.0 / 16384.0;
const PQ_M2: f64 = 2523.0 / 32.0;
const PQ_C1: f64 = 3424.0 / 4096.0;
const PQ_C2: f64 = 2413.0 / 128.0;
const PQ_C3: f64 = 2392.0 / 128.0;

/// The code from 0 to 1 of some light, in sRGB or PQ.
fn code_of(light: f64, transfer: Transfer) -> f64 {
    match transfer {
        Transfer::Sdr if light <= 0.003_130_8 => 12.92 * light,
        Transfer::Sdr => 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055,
        Transfer::Pq => {
            let power = libm::pow(light, PQ_M1);
            libm::pow((PQ_C1 + PQ_C2 * power) / (1.0 + PQ_C3 * power), PQ_M2)
        }
    }
}

pub(super) fn product(left: Mix, right: Mix) -> Mix {
    left.map(|row| [0, 1, 2].map(|column| dot(row, right.map(|row| row[column]))))
}

fn dot(left: [f32; 3], right: [f32; 3]) -> f32 {
    left[0] * right[0] + left[1] * right[1] + left[2] * right[2]
}

/// Whether `mix` changes no colour visibly.
pub(super) fn is_nearly_identity(mix: Mix) -> bool {
    mix.as_flattened().iter().zip(IDENTITY.as_flattened()).all(|(a, b)| (a - b).abs() < 0.02)
}

/// A function of light from 0 to 1, sampled evenly in its fourth root to be fine near black.
#[derive(Debug)]
struct LightTable<T>(Vec<T>);

impl<T: Copy> LightTable<T> {
    fn new(function: impl Fn(f64) -> T) -> Self {
        let square = |x: f64| x * x;
        Self((0..=TOP).map(|i| function(square(square(f64::from(i) / f64::from(TOP))))).collect())
    }

    fn at(&self, light: f32) -> T {
        // The cast takes the NaN of negative light to 0, and anything over 1 to the last entry.
        self.0[usize::from((light.sqrt().sqrt() * f32::from(TOP) + 0.5) as u16)]
    }
}

/// The way from a file's codes through linear light to the codes that are encoded.
#[derive(Debug)]
struct Relighting {
    /// The light of each 16-bit code.
    lights: Vec<f32>,
    /// For HLG, what a display multiplies the scene's light by, as a function of its luminance.
    gains: Option<LightTable<f32>>,
    mix: Mix,
    codes: LightTable<u16>,
}

impl Relighting {
    fn new(space: &Space, format: PixelFormat) -> Self {
        let Colour { primaries, transfer, .. } = space.converted();
        let step = if format == PixelFormat::Rgba16 { 256.0 } else { 257.0 };
        let (black, span) =
            if space.is_narrow { (16.0 * step, 219.0 * step) } else { (0.0, f64::from(TOP)) };
        let light = |code| space.curve.light(((f64::from(code) - black) / span).clamp(0.0, 1.0));
        // BT.2408 converts HLG to PQ as a display of 1000 nits shows it, whose system gamma is 1.2.
        let gain = |luminance| (0.1 * libm::pow(luminance, 0.2)) as f32;
        Self {
            lights: (0..=TOP).map(|code| light(code) as f32).collect(),
            gains: (space.curve == Curve::Hlg).then(|| LightTable::new(gain)),
            mix: match (space.gamut, primaries) {
                (Gamut::Named(_), _) => IDENTITY,
                (Gamut::Other(mix), Primaries::Bt709) => mix,
                (Gamut::Other(mix), Primaries::Bt2020) => product(BT709_TO_BT2020, mix),
            },
            codes: LightTable::new(|light| (code_of(light, transfer) * 65535.0).round() as u16),
        }
    }

    fn apply(&self, codes: [u16; 3]) -> [u16; 3] {
        let light = codes.map(|code| self.lights[usize::from(code)]);
        let luminance = || dot(light, [0.2627, 0.678, 0.0593]);
        let gain = self.gains.as_ref().map_or(1.0, |gains| gains.at(luminance()));
        self.mix.map(|row| self.codes.at(gain * dot(row, light)))
    }
}

/// Changes pixels of `rgba` or `rgba16` in place, to those that [`Space::converted`] describes.
#[derive(Debug)]
pub(super) struct Conversion {
    format: PixelFormat,
    /// Absent if the codes keep their meaning.
    relighting: Option<Relighting>,
    /// What shows through transparent pixels, in converted 16-bit codes.
    background: [u16; 3],
}

impl Conversion {
    /// `background` is in the file's own codes, scaled to 16 bits. Without one it is white.
    pub(super) fn new(space: &Space, format: PixelFormat, background: Option<[u16; 3]>) -> Self {
        let relighting = (!space.is_nameable()).then(|| Relighting::new(space, format));
        let white = if space.converted().transfer == Transfer::Pq { PQ_WHITE } else { TOP };
        let relight = |codes| relighting.as_ref().map_or(codes, |way| way.apply(codes));
        Self { format, background: background.map_or([white; 3], relight), relighting }
    }

    pub(super) fn apply(&self, pixels: &mut [u8]) {
        if self.format == PixelFormat::Rgba16 {
            let narrow = u16::to_le_bytes;
            self.apply_to(pixels.as_chunks_mut().0, u16::from_le_bytes, narrow);
        } else {
            let narrow = |code| ((u32::from(code) + 128) / 257) as u8;
            self.apply_to(pixels, |byte| 257 * u16::from(byte), narrow);
        }
    }

    fn apply_to<T: Copy>(
        &self,
        samples: &mut [T],
        wide: impl Fn(T) -> u16,
        narrow: impl Fn(u16) -> T,
    ) {
        for pixel in samples.as_chunks_mut::<4>().0 {
            let [red, green, blue, alpha] = pixel.map(&wide);
            let codes = match &self.relighting {
                Some(relighting) => relighting.apply([red, green, blue]),
                None if alpha == TOP => continue,
                None => [red, green, blue],
            };
            // Codes are blended rather than light, as browsers do it.
            let (alpha, top) = (u32::from(alpha), u32::from(TOP));
            for ((sample, front), back) in pixel.iter_mut().zip(codes).zip(self.background) {
                let sum = u32::from(front) * alpha + u32::from(back) * (top - alpha);
                *sample = narrow(((sum + top / 2) / top) as u16);
            }
        }
    }
}
