//! Where a component is in each pixel format, and the weights that make samples of it.

use crate::bitstream::colour::Excursions;
use crate::pyrowave::encode::dwt::UNIT;
use crate::pyrowave::{BitDepth, Colour, Matrix, PixelFormat};

#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
    Codes(Codes),
    Rgb(Mix),
    Bt601(MatrixChange),
}

/// A component that is stored as it is coded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Codes {
    pub(super) plane: usize,
    /// In a plane of Cb, Cr pairs, which of the two it is.
    pub(super) of_pair: Option<usize>,
    pub(super) depth: BitDepth,
    /// How many unused bits are below the code.
    pub(super) shift: u32,
    /// A sample is `(code * gain + 2^16 >> 17) - UNIT / 2`.
    pub(super) gain: u32,
}

impl Codes {
    pub(super) fn new(format: PixelFormat, depth: BitDepth, component: usize) -> Self {
        let is_paired = component != 0 && matches!(format, PixelFormat::Nv12 | PixelFormat::P010);
        Self {
            plane: if is_paired { 1 } else { component },
            of_pair: is_paired.then(|| component - 1),
            depth,
            shift: if format == PixelFormat::P010 { 6 } else { 0 },
            gain: (f64::from(UNIT << 17) / f64::from((1 << depth.bits()) - 1)).round() as u32,
        }
    }
}

/// A component of BT.709 that is made from those of BT.601.
///
/// Both matrices agree on grey, so the new sample is the old one plus a correction that depends on
/// chroma alone: `(Cb - grey) * weights[0] + (Cr - grey) * weights[1]`, with each product rounded.
/// For the luma of 4:2:0, the corrections of the four nearest chroma samples are interpolated.
#[derive(Clone, Copy, Debug)]
pub(super) struct MatrixChange {
    /// The component that is made.
    pub(super) own: Codes,
    /// Cb and Cr.
    pub(super) chroma: [Codes; 2],
    /// The chroma sample of no colour.
    pub(super) grey: i16,
    /// With 15 fractional bits.
    pub(super) weights: [i16; 2],
}

impl MatrixChange {
    pub(super) fn new(format: PixelFormat, colour: Colour, component: usize) -> Self {
        let (red, blue) = Matrix::Bt601.red_and_blue();
        let (new_red, new_blue) = Matrix::Bt709.red_and_blue();
        let Excursions { luma_span, grey, chroma_span, .. } = colour.excursions();
        let correction = |(cb, cr): (f64, f64)| {
            // These are R', G', B' and the new Y', each less the old Y'.
            let (r, b) = (2.0 * (1.0 - red) * cr, 2.0 * (1.0 - blue) * cb);
            let g = -(red * r + blue * b) / (1.0 - red - blue);
            let luma = new_red * r + (1.0 - new_red - new_blue) * g + new_blue * b;
            match component {
                0 => luma * luma_span / chroma_span,
                1 => (b - luma) / (2.0 * (1.0 - new_blue)) - cb,
                _ => (r - luma) / (2.0 * (1.0 - new_red)) - cr,
            }
        };
        let codes = |component| Codes::new(format, colour.reference_bit_depth(), component);
        Self {
            own: codes(component),
            chroma: [codes(1), codes(2)],
            grey: ((grey - 0.5) * f64::from(UNIT)).round() as i16,
            weights: [(1.0, 0.0), (0.0, 1.0)]
                .map(|unit| (correction(unit) * 32768.0).round() as i16),
        }
    }
}

/// A component that is mixed from R'G'B': `(weights · channels + offset) >> shift`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mix {
    /// Whether a channel has two bytes.
    pub(super) is_deep: bool,
    /// In the order of the channels in memory.
    pub(super) weights: [i16; 3],
    pub(super) offset: i32,
    pub(super) shift: u32,
}

impl Mix {
    pub(super) fn new(format: PixelFormat, colour: Colour, component: usize) -> Self {
        let is_deep = format == PixelFormat::Rgba16;
        let (white, shift) = if is_deep { (65535.0, 17) } else { (255.0, 9) };
        let (red, blue) = colour.matrix.red_and_blue();
        let Excursions { black, luma_span, grey, chroma_span } = colour.excursions();
        let (zero, span) = if component == 0 { (black, luma_span) } else { (grey, chroma_span) };
        let (of_red, of_blue, of_grey) = match component {
            0 => (red, blue, 1.0),
            1 => (-0.5 * red / (1.0 - blue), 0.5, 0.0),
            _ => (0.5, -0.5 * blue / (1.0 - red), 0.0),
        };
        let one = f64::from(UNIT) * f64::from(1 << shift);
        let fixed = |weight: f64| (weight * span * one / white).round() as i16;
        // Green takes up the rounding of the others, so that grey has no colour.
        let (red, blue) = (fixed(of_red), fixed(of_blue));
        let green = fixed(of_grey) - red - blue;
        let weights =
            if format == PixelFormat::Bgra { [blue, green, red] } else { [red, green, blue] };
        let offset = ((zero - 0.5) * one).round() as i32 + (1 << (shift - 1));
        Self { is_deep, weights, offset, shift }
    }
}
