//! From the caller's pixels to the samples that the transform reads.

mod fast;
mod layout;
mod reference;

use self::layout::{Codes, Layout, Mix};
use crate::pyrowave::{BitDepth, Colour, PixelFormat, SourcePicture};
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
                Layout::Rgb(Mix::new(format, picture.colour, component))
            }
            _ => Layout::Codes(Codes::new(format, depth, component)),
        });
        Ok(Self { picture, layouts })
    }

    /// The description of the samples, with their depth.
    pub(super) fn colour(&self) -> Colour {
        self.picture.colour
    }

    /// The depth, if the samples are whole codes. Those that come from RGB are not.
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
