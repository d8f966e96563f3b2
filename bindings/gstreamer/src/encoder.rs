//! `bitmirrorenc`, which gives each picture's frame before it takes the next picture.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use bitmirror::pyrowave::{
    Chroma, Colour, Encoder, Matrix, Options, Primaries, Range, Shape, SourcePicture,
};
use gst::glib;
use gst_video::prelude::*;
use gst_video::subclass::prelude::*;
use gst_video::video_codec_state::Readable;
use gst_video::{VideoCodecFrame, VideoCodecFrameFlags, VideoCodecState, VideoFrameRef, VideoInfo};

use crate::caps::{self, StatedColour};
use crate::formats::{self, RawFormat};
use crate::threads::Threads;
use crate::{fail, lock};

/// The time that a bit rate is shared over, where neither the caps nor the buffer give one.
const USUAL_FRAME_SECONDS: f64 = 1.0 / 60.0;

/// The least budget, which gives even a frame at a tiny bit rate its mean colours.
const LEAST_FRAME_BYTES: usize = 256;

glib::wrapper! {
    pub struct Element(ObjectSubclass<BitmirrorEnc>)
        @extends gst_video::VideoEncoder, gst::Element, gst::Object;
}

#[derive(Default, glib::Properties)]
#[properties(wrapper_type = Element)]
pub struct BitmirrorEnc {
    #[property(get, set, mutable_playing, blurb = "The most kbit/s, or 0 for 1.6 bits a pixel")]
    bitrate: AtomicU32,
    #[property(get, set, mutable_ready, maximum = 1024, blurb = "How many, or 0 for one a core")]
    threads: AtomicU32,
    state: Mutex<Option<State>>,
}

struct State {
    encoder: Encoder,
    threads: Threads,
    source: Option<Source>,
}

/// The pictures that the input caps describe.
struct Source {
    input: VideoCodecState<'static, Readable>,
    format: RawFormat,
    shape: Shape,
    colour: Colour,
    /// Whether the output caps have been set. They wait for the first frame's header, since the
    /// encoder may convert the colour.
    is_announced: bool,
}

#[glib::object_subclass]
impl ObjectSubclass for BitmirrorEnc {
    const NAME: &str = "GstBitmirrorEnc";
    type Type = Element;
    type ParentType = gst_video::VideoEncoder;
}

#[glib::derived_properties]
impl ObjectImpl for BitmirrorEnc {}

impl GstObjectImpl for BitmirrorEnc {}

impl ElementImpl for BitmirrorEnc {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            crate::metadata(
                "PyroWave encoder",
                "Codec/Encoder/Video",
                "Encodes PyroWave on the CPU",
            )
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 2]> = LazyLock::new(|| {
            crate::pad_templates(&formats::source_caps(), &caps::any(caps::FRAMES))
        });
        &*TEMPLATES
    }
}

impl VideoEncoderImpl for BitmirrorEnc {
    fn start(&self) -> Result<(), gst::ErrorMessage> {
        let threads = Threads::new(self.threads.load(Relaxed))?;
        let encoder = Encoder::new(Options::default().with_execution(threads.execution))
            .map_err(|error| gst::error_msg!(gst::LibraryError::Init, ("{error}")))?;
        *lock(&self.state) = Some(State { encoder, threads, source: None });
        self.parent_start()
    }

    fn stop(&self) -> Result<(), gst::ErrorMessage> {
        *lock(&self.state) = None;
        self.parent_stop()
    }

    fn set_format(
        &self,
        input: &VideoCodecState<'static, Readable>,
    ) -> Result<(), gst::LoggableError> {
        let source = self.describe(input).map_err(|cause| {
            _ = fail(&*self.obj(), &cause);
            gst::loggable_error!(gst::CAT_RUST, "{cause}")
        })?;
        if let Some(state) = &mut *lock(&self.state) {
            state.source = Some(source);
        }
        Ok(())
    }

    fn propose_allocation(
        &self,
        query: &mut gst::query::Allocation,
    ) -> Result<(), gst::LoggableError> {
        // Any strides will do, so upstream need not copy its pictures to pack them.
        query.add_allocation_meta::<gst_video::VideoMeta>(None);
        self.parent_propose_allocation(query)
    }

    fn handle_frame(
        &self,
        mut frame: VideoCodecFrame<'_>,
    ) -> Result<gst::FlowSuccess, gst::FlowError> {
        let encoded = self.encode(&frame)?;
        frame.set_output_buffer(encoded);
        frame.set_flags(VideoCodecFrameFlags::SYNC_POINT);
        self.obj().finish_frame(frame)
    }
}

impl BitmirrorEnc {
    fn describe(&self, input: &VideoCodecState<'static, Readable>) -> Result<Source, String> {
        let info = input.info();
        let format =
            RawFormat::of(info.format()).ok_or("the format is not one of the template's")?;
        if let Some(part) = caps::unsupported_part(info.colorimetry()) {
            return Err(format!(
                "PyroWave cannot signal {part}; convert the video to BT.709 or PQ"
            ));
        }
        let stated = StatedColour {
            colorimetry: Some(info.colorimetry()),
            chroma_site: format.chroma.map(|_| info.chroma_site()),
            bits: Some(format.bits),
        };
        let mut colour = stated.overrule(Colour::default());
        if format.chroma.is_none() {
            colour.range = Range::Full;
            colour.matrix =
                if colour.primaries == Primaries::Bt2020 { Matrix::Bt2020 } else { Matrix::Bt709 };
        }
        let chroma = format.chroma.unwrap_or_else(|| self.chroma_for_rgb(info));
        let shape = Shape::new(info.width() as usize, info.height() as usize, chroma)
            .map_err(|error| error.to_string())?;
        Ok(Source { input: input.clone(), format, shape, colour, is_announced: false })
    }

    /// 4:2:0, unless the picture has an odd side or downstream asks for 4:4:4.
    fn chroma_for_rgb(&self, info: &VideoInfo) -> Chroma {
        let subsampled = gst::Caps::builder(caps::FRAMES).field("chroma-format", "4:2:0").build();
        let is_welcome = self.obj().src_pad().peer_query_caps(None).can_intersect(&subsampled);
        if is_welcome && (info.width() | info.height()) & 1 == 0 {
            Chroma::Yuv420
        } else {
            Chroma::Yuv444
        }
    }

    fn frame_bytes(&self, source: &Source, duration: Option<gst::ClockTime>) -> usize {
        let rate = source.input.info().fps();
        let seconds = match rate.numer() {
            1.. => f64::from(rate.denom()) / f64::from(rate.numer()),
            _ => duration.map_or(USUAL_FRAME_SECONDS, gst::ClockTime::seconds_f64),
        };
        match self.bitrate.load(Relaxed) {
            0 => source.shape.default_frame_bytes(),
            kilobits => ((f64::from(kilobits) * 125.0 * seconds) as usize).max(LEAST_FRAME_BYTES),
        }
    }

    fn encode(&self, frame: &VideoCodecFrame<'_>) -> Result<gst::Buffer, gst::FlowError> {
        let element = self.obj();
        let mut state = lock(&self.state);
        let Some(State { encoder, threads, source: Some(source) }) = &mut *state else {
            return Err(gst::FlowError::NotNegotiated);
        };
        let (buffer, info) =
            (frame.input_buffer().ok_or(gst::FlowError::Error)?, source.input.info());
        let pixels = VideoFrameRef::from_buffer_ref_readable(buffer, info)
            .map_err(|error| fail(&*element, error))?;
        let strides = pixels.plane_stride().iter().map(|&bytes| bytes as usize);
        let planes = pixels.planes_data().into_iter().zip(strides);
        let picture = SourcePicture::strided(source.format.pixels, source.shape, planes)
            .map_err(|error| fail(&*element, error))?
            .with_colour(source.colour);
        let frame_bytes = self.frame_bytes(source, frame.duration());
        let (header, bytes) = threads
            .run(|| {
                encoder
                    .encode(picture, frame_bytes)
                    .map(|frame| (frame.header(), frame.data().to_vec()))
            })
            .map_err(|error| fail(&*element, error))?;

        if !source.is_announced {
            // The base class fills the caps in from a reference, so that must have the coded colour.
            let mut output =
                element.set_output_state(caps::of_frames(header, None), Some(&source.input))?;
            let coded = VideoInfo::builder_from_info(info)
                .colorimetry(&caps::colorimetry(header.colour))
                .chroma_site(caps::chroma_site(header.colour))
                .build();
            output.set_info(coded.map_err(|error| fail(&*element, error))?);
            element.negotiate(output)?;
            source.is_announced = true;
        }
        Ok(gst::Buffer::from_mut_slice(bytes))
    }
}
