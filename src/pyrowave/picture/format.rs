//! The layouts of pixels in memory.

use crate::base::names::names;
use crate::bitstream::{BitDepth, Colour, Shape, Transfer};

/// How samples are laid out. Samples wider than a byte are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Planes of Y, Cb and Cr, a byte a sample.
    Yuv8,
    /// The same with 10-bit codes in the low bits of two bytes.
    Yuv10,
    /// The same with 16-bit codes.
    Yuv16,
    /// The same as f32, with 0 to 1 for the codes' range and no clamp. NaN is `0x7fc00000`.
    YuvF32,
    /// A plane of Y and a plane of Cb, Cr pairs, a byte a sample. For 4:2:0 only.
    Nv12,
    /// Like [`Nv12`](Self::Nv12), with 10-bit codes in the top bits of two bytes.
    P010,
    /// One plane of R', G', B', 255 bytes, with chroma interpolated bilinearly. A PQ stream is
    /// tone-mapped to sRGB.
    Rgba,
    /// The same in the order B', G', R', 255.
    Bgra,
    /// One plane of linear scRGB as R, G, B, 1 in f16, where 1 is 80 nits. For BT.2020 PQ only.
    ScRgb,
    /// Like [`Rgba`](Self::Rgba), with 16-bit codes and no tone mapping.
    Rgba16,
}

impl PixelFormat {
    /// The planar format that holds samples of this many bits: `yuv8`, `yuv10` or `yuv16`.
    pub fn planes_for(bits: u8) -> Self {
        match bits {
            ..=8 => Self::Yuv8,
            9 | 10 => Self::Yuv10,
            _ => Self::Yuv16,
        }
    }

    /// The bytes in a row, and the number of rows, of each plane of a picture.
    pub fn plane_sizes(self, shape: Shape) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let bytes_per_pixel: &[usize] = match self {
            Self::Yuv8 => &[1, 1, 1],
            Self::Yuv10 | Self::Yuv16 => &[2, 2, 2],
            Self::YuvF32 => &[4, 4, 4],
            Self::Nv12 => &[1, 2],
            Self::P010 => &[2, 4],
            Self::Rgba | Self::Bgra => &[4],
            Self::ScRgb | Self::Rgba16 => &[8],
        };
        bytes_per_pixel.iter().enumerate().map(move |(plane, bytes)| {
            let (width, height) = shape.plane_size(plane);
            (width * bytes, height)
        })
    }

    /// The bytes of a picture whose rows and planes follow each other without padding.
    pub fn packed_len(self, shape: Shape) -> usize {
        self.plane_sizes(shape).map(|(row, rows)| row * rows).sum()
    }

    /// The description of the pixels that a stream of the colour `stream` gives in this format.
    /// Label files and surfaces with it, but give the decoder the stream's own.
    ///
    /// It is `stream`, except that [`Rgba`](Self::Rgba) and [`Bgra`](Self::Bgra) from a PQ stream
    /// are tone-mapped to sRGB: BT.709 primaries, standard dynamic range, full range and 8 bits.
    #[must_use]
    pub fn decoded_colour(self, stream: Colour) -> Colour {
        match self.tone_maps(stream) {
            true => Colour { bit_depth: Some(BitDepth::EIGHT), ..Colour::default() },
            false => stream,
        }
    }

    /// Whether decoding a stream of this colour to this format maps its light to sRGB.
    pub(crate) fn tone_maps(self, stream: Colour) -> bool {
        matches!(self, Self::Rgba | Self::Bgra) && stream.transfer == Transfer::Pq
    }
}

names!(PixelFormat, "pixel format", {
    Yuv8: "yuv8", Yuv10: "yuv10", Yuv16: "yuv16", YuvF32: "yuvf32", Nv12: "nv12", P010: "p010",
    Rgba: "rgba", Bgra: "bgra", Rgba16: "rgba16", ScRgb: "scrgb"
});

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bitstream::Range;

    #[test]
    fn a_name_parses_and_an_unknown_one_gets_the_list() {
        for &format in PixelFormat::ALL {
            assert_eq!(format.to_string().parse::<PixelFormat>().unwrap(), format);
        }
        let error = "tv".parse::<Range>().unwrap_err();
        assert_eq!(error.to_string(), "unknown range 'tv': expected one of full, limited");
    }
}
