//! The caps of encoded PyroWave, and the colour description in them.

use bitmirror::pyrowave::{
    BitDepth, Colour, FrameHeader, Matrix, Primaries, Range, Siting, Transfer,
};
use gst_video::{
    VideoChromaSite, VideoColorMatrix, VideoColorPrimaries, VideoColorRange, VideoColorimetry,
    VideoTransferFunction,
};

/// The media type of buffers that hold one whole frame each.
pub const FRAMES: &str = "video/x-pyrowave";

/// The media type of a file: PWV1, `.wave`, or Matroska with PyroWave alone.
pub const FILE: &str = "application/x-pyrowave";

pub const RTP_ENCODING: &str = "X-PYROWAVE";
pub const RTP_CLOCK_RATE: u32 = 90_000;

pub fn any(media_type: &str) -> gst::Caps {
    gst::Caps::new_empty_simple(media_type)
}

pub fn rtp() -> gst::Caps {
    gst::Caps::builder("application/x-rtp")
        .field("media", "video")
        .field("clock-rate", RTP_CLOCK_RATE as i32)
        .field("encoding-name", RTP_ENCODING)
        .build()
}

/// The caps of frames that have this header.
pub fn of_frames(header: FrameHeader, frame_rate: Option<(u32, u32)>) -> gst::Caps {
    let FrameHeader { shape, colour, .. } = header;
    let rate = frame_rate
        .and_then(|(frames, seconds)| Some((frames.try_into().ok()?, seconds.try_into().ok()?)));
    let mut frames = gst::Structure::builder(FRAMES)
        .field("width", shape.width() as i32)
        .field("height", shape.height() as i32)
        .field("framerate", gst::Fraction::from(rate.unwrap_or((0, 1))))
        .field("chroma-format", shape.chroma().name())
        .build();
    set_colour(&mut frames, colour);
    frames.into()
}

pub fn set_colour(frames: &mut gst::StructureRef, colour: Colour) {
    frames.set("colorimetry", colorimetry(colour).to_string());
    frames.set("chroma-site", if colour.siting == Siting::Left { "mpeg2" } else { "jpeg" });
    frames.set_if_some("bit-depth-luma", colour.bit_depth.map(|depth| u32::from(depth.bits())));
}

/// The frames a second, unless the caps leave the rate open.
pub fn frame_rate(caps: &gst::StructureRef) -> Option<(u32, u32)> {
    let rate = caps.get::<gst::Fraction>("framerate").ok()?;
    (rate.numer() > 0).then(|| (rate.numer().unsigned_abs(), rate.denom().unsigned_abs()))
}

pub fn colorimetry(colour: Colour) -> VideoColorimetry {
    let is_bt2020 = colour.primaries == Primaries::Bt2020;
    VideoColorimetry::new(
        match colour.range {
            Range::Limited => VideoColorRange::Range16_235,
            _ => VideoColorRange::Range0_255,
        },
        match colour.matrix {
            Matrix::Bt601 => VideoColorMatrix::Bt601,
            Matrix::Bt2020 => VideoColorMatrix::Bt2020,
            _ => VideoColorMatrix::Bt709,
        },
        match colour.transfer {
            Transfer::Pq => VideoTransferFunction::Smpte2084,
            _ if is_bt2020 => VideoTransferFunction::Bt202010,
            _ => VideoTransferFunction::Bt709,
        },
        if is_bt2020 { VideoColorPrimaries::Bt2020 } else { VideoColorPrimaries::Bt709 },
    )
}

pub fn chroma_site(colour: Colour) -> VideoChromaSite {
    if colour.siting == Siting::Left { VideoChromaSite::MPEG2 } else { VideoChromaSite::JPEG }
}

/// What caps say of the colour. Any part may be unknown.
#[derive(Clone, Copy, Debug, Default)]
pub struct StatedColour {
    pub colorimetry: Option<VideoColorimetry>,
    pub chroma_site: Option<VideoChromaSite>,
    pub bits: Option<u32>,
}

impl StatedColour {
    /// Reads the caps of frames, or those of RTP, in which every value is a string.
    pub fn read(caps: &gst::StructureRef) -> Self {
        let text = |field| caps.get::<&str>(field).ok();
        Self {
            colorimetry: text("colorimetry").and_then(|text| text.parse().ok()),
            chroma_site: text("chroma-site").and_then(|text| text.parse().ok()),
            bits: caps.get("bit-depth-luma").ok().or_else(|| text("depth")?.parse().ok()),
        }
    }

    /// Replaces the parts of `colour` that the caps know. PyroWave's own encoder writes the default
    /// description into every frame, whatever the video is, so the caps are the better witness.
    pub fn overrule(self, mut colour: Colour) -> Colour {
        if let Some(stated) = self.colorimetry {
            colour.range = match stated.range() {
                VideoColorRange::Range0_255 => Range::Full,
                VideoColorRange::Range16_235 => Range::Limited,
                _ => colour.range,
            };
            colour.matrix = match stated.matrix() {
                VideoColorMatrix::Bt601 | VideoColorMatrix::Fcc => Matrix::Bt601,
                VideoColorMatrix::Bt709 | VideoColorMatrix::Smpte240m => Matrix::Bt709,
                VideoColorMatrix::Bt2020 => Matrix::Bt2020,
                _ => colour.matrix,
            };
            colour.transfer = match stated.transfer() {
                VideoTransferFunction::Unknown => colour.transfer,
                VideoTransferFunction::Smpte2084 => Transfer::Pq,
                _ => Transfer::Sdr,
            };
            colour.primaries = match stated.primaries() {
                VideoColorPrimaries::Unknown => colour.primaries,
                VideoColorPrimaries::Bt2020 => Primaries::Bt2020,
                _ => Primaries::Bt709,
            };
        }
        if let Some(site) = self.chroma_site.filter(|site| !site.is_empty()) {
            let is_left = site.contains(VideoChromaSite::H_COSITED);
            colour.siting = if is_left { Siting::Left } else { Siting::Centre };
        }
        let depth = self.bits.and_then(|bits| BitDepth::new(bits.try_into().ok()?).ok());
        colour.bit_depth = depth.or(colour.bit_depth);
        colour
    }
}

/// Names the part of a colorimetry that PyroWave cannot signal, and that would look wrong under the
/// nearest label that it has.
pub fn unsupported_part(colorimetry: VideoColorimetry) -> Option<String> {
    use VideoColorPrimaries::{Adobergb, Film, Smpteeg432, Smpterp431, Smptest428};
    use VideoTransferFunction::{AribStdB67, Gamma10, Log100, Log316};

    match (colorimetry.transfer(), colorimetry.primaries()) {
        (AribStdB67, _) => Some("the HLG transfer".into()),
        (transfer @ (Gamma10 | Log100 | Log316), _) => Some(format!("the transfer {transfer:?}")),
        (_, primaries @ (Adobergb | Film | Smpteeg432 | Smpterp431 | Smptest428)) => {
            Some(format!("the primaries {primaries:?}"))
        }
        _ => None,
    }
}
