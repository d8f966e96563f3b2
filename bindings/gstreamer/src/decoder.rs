//! `bitmirrordec`, which decodes frames into downstream's buffers.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use bitmirror::Arithmetic;
use bitmirror::pyrowave::{Colour, Decoder, Downscale, Options, Picture, Shape};
use gst::glib;
use gst_video::prelude::*;
use gst_video::subclass::prelude::*;
use gst_video::video_codec_state::Readable;
use gst_video::{
    VideoCodecFrame, VideoCodecState, VideoColorMatrix, VideoColorRange, VideoColorimetry,
    VideoFrameRef, VideoInfo,
};

use crate::formats::{self, RawFormat};
use crate::input::Input;
use crate::threads::Threads;
use crate::{caps, fail, lock, warn};

glib::wrapper! {
    pub struct Element(ObjectSubclass<BitmirrorDec>)
        @extends gst_video::VideoDecoder, gst::Element, gst::Object;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, glib::Enum)]
#[enum_type(name = "GstBitmirrorArith")]
pub enum Arith {
    #[default]
    #[enum_value(
        name = "16-bit integers: the fastest, and within one code of spec",
        nick = "fixed"
    )]
    Fixed,
    #[enum_value(name = "The rounding of PyroWave's shaders", nick = "spec")]
    Spec,
}

#[derive(glib::Properties)]
#[properties(wrapper_type = Element)]
pub struct BitmirrorDec {
    #[property(get, set, mutable_ready, blurb = "The arithmetic", builder(Arith::Fixed))]
    arith: Mutex<Arith>,
    #[property(get, set, mutable_ready, maximum = 1024, blurb = "How many, or 0 for one a core")]
    threads: AtomicU32,
    #[property(
        get,
        set,
        mutable_ready,
        minimum = 1,
        maximum = 8,
        default = 1,
        blurb = "1, 2, 4 or 8"
    )]
    downscale: AtomicU32,
    state: Mutex<Option<State>>,
}

struct State {
    decoder: Decoder,
    threads: Threads,
    downscale: Downscale,
    input: Option<(Input, VideoCodecState<'static, Readable>)>,
    output: Option<Output>,
}

/// What was negotiated, and for which frames.
struct Output {
    shape: Shape,
    colour: Colour,
    format: RawFormat,
    info: VideoInfo,
}

#[glib::object_subclass]
impl ObjectSubclass for BitmirrorDec {
    const NAME: &str = "GstBitmirrorDec";
    type Type = Element;
    type ParentType = gst_video::VideoDecoder;

    fn new() -> Self {
        Self { arith: Mutex::default(), threads: 0.into(), downscale: 1.into(), state: None.into() }
    }
}

#[glib::derived_properties]
impl ObjectImpl for BitmirrorDec {
    fn constructed(&self) {
        self.parent_constructed();
        self.obj().set_needs_format(true);
        self.obj().set_use_default_pad_acceptcaps(true);
        self.obj().sink_pad().set_pad_flags(gst::PadFlags::ACCEPT_TEMPLATE);
    }
}

impl GstObjectImpl for BitmirrorDec {}

impl ElementImpl for BitmirrorDec {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            crate::metadata(
                "PyroWave decoder",
                "Codec/Decoder/Video",
                "Decodes PyroWave on the CPU",
            )
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 2]> = LazyLock::new(|| {
            crate::pad_templates(&caps::any(caps::FRAMES), &formats::decoded_caps())
        });
        &*TEMPLATES
    }
}

impl VideoDecoderImpl for BitmirrorDec {
    fn start(&self) -> Result<(), gst::ErrorMessage> {
        let refused = |error| gst::error_msg!(gst::LibraryError::Settings, ("{error}"));
        let threads = Threads::new(self.threads.load(Relaxed))?;
        let downscale = Downscale::new(self.downscale.load(Relaxed) as usize).map_err(refused)?;
        let arithmetic = match *lock(&self.arith) {
            Arith::Fixed => Arithmetic::FIXED,
            Arith::Spec => Arithmetic::SPEC,
        };
        let options =
            Options::default().with_execution(threads.execution.with_arithmetic(arithmetic));
        let decoder = Decoder::new(options.with_downscale(downscale)).map_err(refused)?;
        *lock(&self.state) = Some(State { decoder, threads, downscale, input: None, output: None });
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
        if let Some(state) = &mut *lock(&self.state) {
            state.input = input.caps().and_then(Input::new).map(|parsed| (parsed, input.clone()));
            state.output = None;
        }
        self.parent_set_format(input)
    }

    fn handle_frame(
        &self,
        mut frame: VideoCodecFrame<'_>,
    ) -> Result<gst::FlowSuccess, gst::FlowError> {
        // No frame depends on another, so one that is already late need not be decoded.
        let is_late = self.obj().max_decode_time(&frame) < 0;
        if !is_late && self.decode(&mut frame)? {
            self.obj().finish_frame(frame)
        } else {
            self.obj().drop_frame(frame)
        }
    }

    fn decide_allocation(
        &self,
        query: &mut gst::query::Allocation,
    ) -> Result<(), gst::LoggableError> {
        self.parent_decide_allocation(query)?;
        // With the meta, downstream's pool may choose the strides that suit its display.
        if query.find_allocation_meta::<gst_video::VideoMeta>().is_some()
            && let Some((Some(pool), ..)) = query.allocation_pools().next()
        {
            let mut config = pool.config();
            config.add_option(gst_video::BUFFER_POOL_OPTION_VIDEO_META);
            pool.set_config(config)?;
        }
        Ok(())
    }
}

impl BitmirrorDec {
    /// Gives `frame` its picture, or warns of its damage and returns false.
    fn decode(&self, frame: &mut VideoCodecFrame<'_>) -> Result<bool, gst::FlowError> {
        let element = self.obj();
        let mut state = lock(&self.state);
        let Some(State { decoder, threads, downscale, input: Some((input, reference)), output }) =
            &mut *state
        else {
            return Err(gst::FlowError::NotNegotiated);
        };
        let buffer = frame.input_buffer_owned().ok_or(gst::FlowError::Error)?;
        let bytes = buffer.map_readable().map_err(|error| fail(&*element, error))?;
        let lost = |damage: bitmirror::Error| {
            warn(&*element, format_args!("a damaged frame is left out: {damage}"));
            Ok(false)
        };
        let (header, records) = match input.frame(&bytes) {
            Ok(frame) => frame,
            Err(damage) => return lost(damage),
        };

        let (shape, colour) = (header.shape.downscaled(*downscale), header.colour);
        let is_current = |output: &Output| {
            (output.shape, output.colour) == (shape, colour)
                && !element.src_pad().needs_reconfigure()
        };
        let output = match output.take().filter(is_current) {
            Some(current) => output.insert(current),
            None => match self.negotiate_output(shape, colour, reference) {
                Ok(negotiated) => output.insert(negotiated),
                // A flipped bit can give one frame a size that downstream refuses.
                Err(gst::FlowError::NotNegotiated) if element.src_pad().has_current_caps() => {
                    warn(&*element, format_args!("downstream refuses a frame of {shape}"));
                    return Ok(false);
                }
                Err(error) => return Err(error),
            },
        };

        element.allocate_output_frame(frame, None)?;
        let target = frame.output_buffer_mut().ok_or(gst::FlowError::Error)?;
        let mut target = VideoFrameRef::from_buffer_ref_writable(target, &output.info)
            .map_err(|error| fail(&*element, error))?;
        let strides: Vec<usize> =
            target.plane_stride().iter().map(|&bytes| bytes as usize).collect();
        let planes = target.planes_data_mut().into_iter().zip(strides);
        let picture = Picture::strided(output.format.pixels, shape, planes)
            .map_err(|error| fail(&*element, error))?;
        threads
            .run(|| decoder.decode(records, picture.with_colour(colour)))
            .map_or_else(lost, |_| Ok(true))
    }

    /// Takes downstream's first choice that can hold the stream. Where that leaves the format open,
    /// ours is the one that loses nothing.
    fn negotiate_output(
        &self,
        shape: Shape,
        colour: Colour,
        input: &VideoCodecState<'static, Readable>,
    ) -> Result<Output, gst::FlowError> {
        let element = self.obj();
        let ours = RawFormat::for_stream(shape.chroma(), colour);
        let wanted = element.src_pad().peer_query_caps(None);
        let format = wanted
            .iter_with_features()
            .filter(|(_, features)| features.contains(gst::CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
            .find_map(|(wanted, _)| {
                ours.iter().copied().find(|format| {
                    let offer = gst::Structure::builder("video/x-raw");
                    wanted.can_intersect(&offer.field("format", format.video.to_str()).build())
                })
            })
            .unwrap_or(ours[0]);

        let (width, height) = (shape.width() as u32, shape.height() as u32);
        let mut state = element.set_output_state(format.video, width, height, Some(input))?;
        let inherited = state.info();
        let labelled = caps::colorimetry(format.pixels.decoded_colour(colour));
        let builder = VideoInfo::builder(format.video, width, height)
            .fps(inherited.fps())
            .par(inherited.par());
        let info = match format.chroma {
            Some(_) => {
                builder.colorimetry(&labelled).chroma_site(caps::chroma_site(colour)).build()
            }
            None => builder.colorimetry(&as_rgb(labelled)).build(),
        };
        let info = info.map_err(|error| fail(&*element, error))?;
        state.set_info(info.clone());
        element.negotiate(state).map_err(|error| {
            let is_flushing = element.src_pad().pad_flags().contains(gst::PadFlags::FLUSHING);
            if is_flushing { gst::FlowError::Flushing } else { error }
        })?;
        Ok(Output { shape, colour, format, info })
    }
}

/// The colorimetry of R'G'B' that was converted from Y'CbCr of this colorimetry.
fn as_rgb(video: VideoColorimetry) -> VideoColorimetry {
    use gst_video::VideoTransferFunction::{Bt709, Srgb};

    let transfer = if video.transfer() == Bt709 { Srgb } else { video.transfer() };
    VideoColorimetry::new(
        VideoColorRange::Range0_255,
        VideoColorMatrix::Rgb,
        transfer,
        video.primaries(),
    )
}
