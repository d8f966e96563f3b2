//! The formats of sources and targets.

use bytemuck::{Pod, Zeroable};
use half::f16;

/// An RGBA pixel: `[f32; 4]`, `[f16; 4]`, or normalised codes in `[u8; 4]`, `[u16; 4]` or
/// [`Rgb10A2`]. A code of n bits stands for code / (2^n − 1).
pub trait Pixel: Sealed {}

/// The pixel of an HDR10 swapchain: ten bits each of red, green and blue from the low end, then
/// two of alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Rgb10A2(pub u32);

impl Rgb10A2 {
    /// Packs the low bits of red, green, blue and alpha codes.
    #[inline]
    pub fn from_codes(codes: [u16; 4]) -> Self {
        let [r, g, b, a] = codes.map(|code| u32::from(code & 0x3ff));
        Self(r | g << 10 | b << 20 | a << 30)
    }

    /// The red, green, blue and alpha codes.
    #[inline]
    pub fn codes(self) -> [u16; 4] {
        [0, 10, 20, 30].map(|shift| (self.0 >> shift & 0x3ff) as u16)
    }
}

/// Lets generic entry points hand their rows to code that is compiled once.
pub trait Sealed: Pod + Send + Sync {
    fn view(pixels: &[Self]) -> Pixels<'_>;
    fn view_mut(pixels: &mut [Self]) -> PixelsMut<'_>;
}

macro_rules! formats {
    ($($name:ident: $pixel:ty),*) => {
        #[derive(Clone, Copy)]
        pub enum Pixels<'a> {
            $($name(&'a [$pixel])),*
        }

        pub enum PixelsMut<'a> {
            $($name(&'a mut [$pixel])),*
        }

        $(
            impl Pixel for $pixel {}

            impl Sealed for $pixel {
                fn view(pixels: &[Self]) -> Pixels<'_> {
                    Pixels::$name(pixels)
                }

                fn view_mut(pixels: &mut [Self]) -> PixelsMut<'_> {
                    PixelsMut::$name(pixels)
                }
            }
        )*
    };
}

formats!(F32: [f32; 4], F16: [f16; 4], Unorm8: [u8; 4], Unorm16: [u16; 4], Rgb10A2: Rgb10A2);
