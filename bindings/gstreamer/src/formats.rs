//! The raw video formats that the decoder writes and the encoder reads.

use bitmirror::pyrowave::{Chroma, Colour, PixelFormat};
use gst_video::VideoFormat;

#[derive(Clone, Copy, Debug)]
pub struct RawFormat {
    pub video: VideoFormat,
    pub pixels: PixelFormat,
    /// The sampling of a Y'CbCr format. R'G'B' goes with either.
    pub chroma: Option<Chroma>,
    pub bits: u32,
}

const fn row(
    video: VideoFormat,
    pixels: PixelFormat,
    chroma: Option<Chroma>,
    bits: u32,
) -> RawFormat {
    RawFormat { video, pixels, chroma, bits }
}

const ALL: [RawFormat; 12] = [
    row(VideoFormat::I420, PixelFormat::Yuv8, Some(Chroma::Yuv420), 8),
    row(VideoFormat::Y444, PixelFormat::Yuv8, Some(Chroma::Yuv444), 8),
    row(VideoFormat::I42010le, PixelFormat::Yuv10, Some(Chroma::Yuv420), 10),
    row(VideoFormat::Y44410le, PixelFormat::Yuv10, Some(Chroma::Yuv444), 10),
    row(VideoFormat::Y44416le, PixelFormat::Yuv16, Some(Chroma::Yuv444), 16),
    row(VideoFormat::Nv12, PixelFormat::Nv12, Some(Chroma::Yuv420), 8),
    row(VideoFormat::P01010le, PixelFormat::P010, Some(Chroma::Yuv420), 10),
    row(VideoFormat::Bgrx, PixelFormat::Bgra, None, 8),
    row(VideoFormat::Rgbx, PixelFormat::Rgba, None, 8),
    row(VideoFormat::Bgra, PixelFormat::Bgra, None, 8),
    row(VideoFormat::Rgba, PixelFormat::Rgba, None, 8),
    row(VideoFormat::Rgba64Le, PixelFormat::Rgba16, None, 16),
];

impl RawFormat {
    pub fn of(video: VideoFormat) -> Option<Self> {
        ALL.into_iter().find(|format| format.video == video)
    }

    /// The formats that can hold a stream. Those that keep its depth come first, planes before all.
    pub fn for_stream(chroma: Chroma, colour: Colour) -> Vec<Self> {
        let bits = u32::from(colour.reference_bit_depth().bits());
        let mut formats: Vec<_> = ALL
            .into_iter()
            .filter(|format| format.chroma.is_none_or(|own| own == chroma))
            .collect();
        formats.sort_by_key(|format| {
            (format.chroma.is_none(), format.bits < bits, format.bits.abs_diff(bits))
        });
        formats
    }
}

/// What the decoder may write. A downscaled 4:2:0 picture can have odd sides.
pub fn decoded_caps() -> gst::Caps {
    gst_video::VideoCapsBuilder::new().format_list(ALL.map(|format| format.video)).build()
}

/// What the encoder takes. The sides of 4:2:0 are even, so `videoconvert` picks another format for
/// a picture with an odd one.
pub fn source_caps() -> gst::Caps {
    let structure = |format: RawFormat| {
        let step = if format.chroma == Some(Chroma::Yuv420) { 2 } else { 1 };
        gst::Structure::builder("video/x-raw")
            .field("format", format.video.to_str())
            .field("width", gst::IntRange::with_step(step, 16384, step))
            .field("height", gst::IntRange::with_step(step, 16384, step))
            .build()
    };
    let mut caps: gst::Caps = ALL.into_iter().map(structure).collect();
    caps.simplify();
    caps
}
