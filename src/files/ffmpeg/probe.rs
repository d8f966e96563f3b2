//! What `ffprobe` says of an input.

use serde::Deserialize;

use super::Source;
use crate::files::timeline::quotient;
use crate::{Error, Result};

/// The FourCCs of a PyroWave track.
const PYROWAVE_TAGS: [&str; 2] = ["PWV1", "PYRW"];

/// FFmpeg draws any text file, or any file called `.bin`, as a video in one of these codecs.
const TEXT_ART: [&str; 4] = ["ansi", "bintext", "xbin", "idf"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    pixel_formats: Vec<Layout>,
    /// The frame of the file's first packet. Only there does a picture show its rotation.
    frames: Vec<Frame>,
    streams: Vec<Stream>,
    format: Container,
}

/// One of FFmpeg's pixel formats.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layout {
    name: String,
    /// 1 if chroma has half as many rows as luma.
    pub(super) log2_chroma_h: u8,
    flags: LayoutFlags,
    components: Vec<Component>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LayoutFlags {
    rgb: u8,
    palette: u8,
    alpha: u8,
}

#[derive(Deserialize)]
struct Component {
    bit_depth: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Frame {
    stream_index: usize,
    interlaced_frame: u8,
    side_data_list: Vec<SideData>,
}

/// Text that `ffprobe` leaves out, because it is unknown, is empty here.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Stream {
    pub(super) index: usize,
    codec_type: String,
    codec_name: String,
    codec_tag_string: String,
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) sample_aspect_ratio: String,
    pub(super) pix_fmt: String,
    pub(super) color_range: String,
    pub(super) color_space: String,
    pub(super) color_transfer: String,
    pub(super) color_primaries: String,
    pub(super) chroma_location: String,
    field_order: String,
    pub(super) r_frame_rate: String,
    pub(super) avg_frame_rate: String,
    pub(super) nb_frames: String,
    duration: String,
    disposition: Disposition,
    tags: Tags,
    side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Disposition {
    default: u8,
    attached_pic: u8,
    dependent: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tags {
    /// Matroska's length of a track, such as `00:01:02.500000000`.
    #[serde(rename = "DURATION")]
    duration: String,
    #[serde(alias = "ALPHA_MODE")]
    alpha_mode: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    side_data_type: String,
    rotation: Option<f64>,
    crop_left: usize,
    crop_right: usize,
    crop_top: usize,
    crop_bottom: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    format_name: String,
}

impl Report {
    fn of(source: &mut Source, sections: &str) -> Result<Self> {
        let json = source.probe(&format!("{sections} -of json"))?;
        serde_json::from_str(&String::from_utf8_lossy(&json))
            .map_err(|error| Error::malformed(format!("cannot read ffprobe's report: {error}")))
    }
}

impl Stream {
    fn is_pyrowave(&self) -> bool {
        PYROWAVE_TAGS.contains(&self.codec_tag_string.as_str())
    }
}

/// The index of the first PyroWave track. Without one, the error names the codecs that there are.
pub(super) fn find_pyrowave(source: &mut Source) -> Result<usize> {
    let streams = Report::of(source, "-show_streams")?.streams;
    if let Some(stream) = streams.iter().find(|stream| stream.is_pyrowave()) {
        return Ok(stream.index);
    }
    let names = streams.iter().map(|stream| stream.codec_name.as_str());
    let names: Vec<_> = names.filter(|name| !name.is_empty()).take(8).collect();
    let only = if names.is_empty() { "" } else { ", only " };
    Err(Error::malformed(format!("it has no PyroWave track{only}{}", names.join(", "))))
}

/// The video track of an input that is to be encoded.
pub(super) struct Track {
    pub(super) stream: Stream,
    pub(super) layout: Layout,
    pub(super) is_interlaced: bool,
    pub(super) has_audio: bool,
    pub(super) other_videos: usize,
    /// FFmpeg's name for the file's format.
    pub(super) container: String,
}

impl Track {
    pub(super) fn probe(source: &mut Source) -> Result<Self> {
        let sections = "-show_pixel_formats -show_format -show_streams -show_frames";
        Self::choose(Report::of(source, &format!("{sections} -read_intervals %+#1"))?)
    }

    fn choose(Report { pixel_formats, frames, streams, format }: Report) -> Result<Self> {
        let has_audio = streams.iter().any(|stream| stream.codec_type == "audio");
        let is_video = |stream: &Stream| {
            stream.codec_type == "video"
                && stream.disposition.attached_pic == 0
                && !TEXT_ART.contains(&stream.codec_name.as_str())
        };
        let videos: Vec<_> = streams.into_iter().filter(is_video).collect();
        if videos.iter().filter(|stream| stream.disposition.dependent == 1).count() > 1 {
            return Err(Error::unsupported(
                "it is a picture in tiles, which are not joined; save it as JPEG or PNG",
            ));
        }
        let other_videos = videos.len().saturating_sub(1);
        // Of several that rank alike, the last that is looked at wins, and that is the first track.
        let stream = videos.into_iter().rev().max_by_key(|stream| {
            (
                stream.nb_frames != "1",
                stream.disposition.default,
                stream.width.saturating_mul(stream.height),
            )
        });
        let mut stream = stream.ok_or_else(|| Error::malformed("FFmpeg finds no video in it"))?;
        if stream.is_pyrowave() {
            return Err(Error::malformed("it already holds PyroWave; decode it first"));
        }
        let layout = pixel_formats.into_iter().find(|layout| layout.name == stream.pix_fmt);
        let layout = layout.filter(|_| stream.width > 0 && stream.height > 0);
        let layout = layout.ok_or_else(|| Error::malformed("FFmpeg cannot decode its video"))?;
        let mut is_interlaced = ["tt", "bb", "tb", "bt"].contains(&stream.field_order.as_str());
        if let Some(frame) = frames.into_iter().find(|frame| frame.stream_index == stream.index) {
            is_interlaced |= frame.interlaced_frame == 1;
            stream.side_data_list.splice(..0, frame.side_data_list);
        }
        Ok(Self {
            stream,
            layout,
            is_interlaced,
            has_audio,
            other_videos,
            container: format.format_name,
        })
    }

    /// Whether the file is a picture or several, for which FFmpeg makes up a rate.
    pub(super) fn is_picture_file(&self) -> bool {
        self.container == "image2" || self.container.ends_with("_pipe")
    }

    /// Whether the container has no timestamps, but only a rate.
    pub(super) fn is_y4m(&self) -> bool {
        self.container == "yuv4mpegpipe"
    }

    /// Whether the file is an animation, whose last picture may stay for longer than the others.
    pub(super) fn is_animation(&self) -> bool {
        ["gif", "apng"].contains(&self.container.as_str())
    }

    /// Whether FFmpeg will turn the pictures by a quarter, as the file asks.
    pub(super) fn is_turned(&self) -> bool {
        let degrees = self.stream.side_data_list.iter().find_map(|data| data.rotation);
        degrees.is_some_and(|degrees| (degrees.abs() % 180.0 - 90.0).abs() < 1.0)
    }

    /// The stored size, less the margins that the container tells FFmpeg to crop.
    pub(super) fn cropped_size(&self) -> (usize, usize) {
        let Stream { width, height, side_data_list, .. } = &self.stream;
        side_data_list.iter().fold((*width, *height), |(width, height), crop| {
            let width = width.saturating_sub(crop.crop_left).saturating_sub(crop.crop_right);
            (width, height.saturating_sub(crop.crop_top).saturating_sub(crop.crop_bottom))
        })
    }

    pub(super) fn has_icc_profile(&self) -> bool {
        self.stream.side_data_list.iter().any(|data| data.side_data_type == "ICC profile")
    }

    /// The decoder to ask for, if FFmpeg's usual one would leave out the track's transparency.
    pub(super) fn decoder_for_alpha(&self) -> Option<&'static str> {
        match (self.stream.tags.alpha_mode.as_str(), self.stream.codec_name.as_str()) {
            ("1", "vp8") => Some("libvpx"),
            ("1", "vp9") => Some("libvpx-vp9"),
            _ => None,
        }
    }

    /// The seconds that the track lasts, if the file states them. For MPEG streams FFmpeg guesses.
    pub(super) fn stated_seconds(&self) -> Option<f64> {
        let Stream { duration, tags, nb_frames, avg_frame_rate, .. } = &self.stream;
        // FFmpeg shortens the duration of an AVI file that is cut, but not its count of frames.
        if self.container == "avi" {
            return Some(nb_frames.parse::<f64>().ok()? / quotient(ratio(avg_frame_rate)?));
        }
        let mut parts = if duration.is_empty() { &tags.duration } else { duration }.split(':');
        let seconds = parts.try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?));
        seconds.filter(|_| !self.container.starts_with("mpeg"))
    }
}

impl Layout {
    pub(super) fn bits(&self) -> u8 {
        self.components.iter().map(|component| component.bit_depth).max().unwrap_or(8)
    }

    pub(super) fn is_grey(&self) -> bool {
        self.components.len() < 3 && self.flags.palette == 0
    }

    pub(super) fn is_rgb(&self) -> bool {
        self.flags.rgb == 1 || self.flags.palette == 1
    }

    pub(super) fn has_alpha(&self) -> bool {
        self.flags.alpha == 1
    }
}

/// Reads a ratio of positive numbers, such as `30000/1001` or `32:27`.
pub(super) fn ratio(text: &str) -> Option<(u32, u32)> {
    let (above, below) = text.split_once(['/', ':'])?;
    above.parse().ok().zip(below.parse().ok()).filter(|&(above, below)| above > 0 && below > 0)
}
