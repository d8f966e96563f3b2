//! From the caller's pixels to the samples that the transform reads.

mod fast;
mod layout;
mod reference;

use self::layout::{Codes, Layout, MatrixChange, Mix};
use crate::pyrowave::{BitDepth, Colour, Matrix, PixelFormat, SourcePicture};
use crate::simd::Engine;
use crate::simd::Lookahead;
use crate::{Error, Result};

/// A picture whose format can be encoded.
pub(super) struct Source<'a> {
    picture: SourcePicture<'a>,
    layouts: [Layout; 3],
}

impl<'a> Source<'a> {
    pub(super) fn new(mut picture: SourcePicture<'a>) -> Result<Self> {
        let format = picture.format;
        let depth = match format {
            PixelFormat::Yuv8 | PixelFormat::Nv12 => BitDepth::EIGHT,
            PixelFormat::Yuv10 | PixelFormat::P010 => BitDepth::TEN,
            PixelFormat::Yuv16 => BitDepth::SIXTEEN,
            // A container can name no other depths.
            PixelFormat::Rgba | PixelFormat::Bgra | PixelFormat::Rgba16 => {
                match picture.colour.reference_bit_depth() {
                    depth @ (BitDepth::EIGHT | BitDepth::TEN) => depth,
                    _ => BitDepth::SIXTEEN,
                }
            }
            PixelFormat::YuvF32 | PixelFormat::ScRgb => {
                return Err(Error::argument(format!(
                    "{format} cannot be encoded: convert it to yuv16 or rgba16"
                )));
            }
        };
        picture.colour.bit_depth = Some(depth);
        let layouts = [0, 1, 2].map(|component| match format {
            PixelFormat::Rgba | PixelFormat::Bgra | PixelFormat::Rgba16 => {
                Layout::Rgb(Mix::new(format, coded_colour(picture.colour), component))
            }
            _ if picture.colour.matrix == Matrix::Bt601 => {
                Layout::Bt601(MatrixChange::new(format, picture.colour, component))
            }
            _ => Layout::Codes(Codes::new(format, depth, component)),
        });
        Ok(Self { picture, layouts })
    }

    pub(super) fn picture(&self) -> &SourcePicture<'a> {
        &self.picture
    }

    /// The description of the samples, with their depth.
    pub(super) fn colour(&self) -> Colour {
        coded_colour(self.picture.colour)
    }

    /// The depth, if the samples are whole codes. Those that are converted are not.
    pub(super) fn sample_depth(&self) -> Option<BitDepth> {
        self.picture.colour.bit_depth.filter(|_| matches!(self.layouts[0], Layout::Codes(_)))
    }

    /// Fills `samples` from column `x` of row `y`. The last column and row repeat beyond the plane.
    pub(super) fn read(
        &self,
        engine: Engine,
        component: usize,
        x: usize,
        y: usize,
        samples: &mut [i16],
    ) -> Lookahead {
        let (picture, layout) = (&self.picture, &self.layouts[component]);
        match engine {
            Engine::Reference(_) => {
                reference::read(picture, component, layout, (x, y), samples);
                Lookahead::default()
            }
            Engine::Fast(isa) => fast::read(isa, picture, component, layout, (x, y), samples),
        }
    }
}

/// The description that a picture with `colour` is coded in. A frame's header cannot say BT.601.
fn coded_colour(mut colour: Colour) -> Colour {
    if colour.matrix == Matrix::Bt601 {
        colour.matrix = Matrix::Bt709;
    }
    colour
}
