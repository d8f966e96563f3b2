//! `rtppyrowavepay`, which cuts frames into RTP packets and paces them.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use bitmirror::pyrowave::{FrameHeader, Packetizer};
use gst::glib;
use gst_rtp::prelude::*;
use gst_rtp::subclass::prelude::*;

use crate::input::Input;
use crate::{caps, fail, lock, warn};

const RTP_HEADER_BYTES: u32 = 12;

/// The packets that are sent back to back. Linux's default socket buffer holds about 90.
const BURST_PACKETS: usize = 16;

const DEFAULT_PACING: u32 = 30;

/// The longest frame interval that packets are paced over. A slower stream would only gain delay.
const LONGEST_INTERVAL: gst::ClockTime = gst::ClockTime::from_mseconds(40);

/// The interval of a stream that states none, which is that of 60 frames a second.
const USUAL_INTERVAL: gst::ClockTime = gst::ClockTime::from_useconds(16_667);

glib::wrapper! {
    pub struct Element(ObjectSubclass<RtpPyroWavePay>)
        @extends gst_rtp::RTPBasePayload, gst::Element, gst::Object;
}

#[derive(glib::Properties)]
#[properties(wrapper_type = Element)]
pub struct RtpPyroWavePay {
    #[property(get, set, mutable_playing, maximum = 90, default = DEFAULT_PACING,
               blurb = "The percentage of a frame's time that its packets are spread over")]
    pacing: AtomicU32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    input: Option<Input>,
    packetizer: Packetizer,
    times: FrameTimes,
}

/// Gives each frame a time of its own, because a receiver tells frames apart by the RTP timestamp.
#[derive(Default)]
struct FrameTimes {
    /// The time that the last frame came with, and the time that it was sent with.
    last: Option<(gst::ClockTime, gst::ClockTime)>,
}

impl FrameTimes {
    /// A few ticks of the RTP clock.
    const STEP: gst::ClockTime = gst::ClockTime::from_useconds(100);

    fn next(&mut self, pts: Option<gst::ClockTime>, interval: gst::ClockTime) -> gst::ClockTime {
        let following = self.last.map(|(_, sent)| sent.saturating_add(interval));
        let given = pts.or(following).unwrap_or_default();
        let sent = match self.last {
            // A time that goes back is a seek, and is kept.
            Some((before, sent)) if given >= before => given.max(sent.saturating_add(Self::STEP)),
            _ => given,
        };
        self.last = Some((given, sent));
        sent
    }
}

#[glib::object_subclass]
impl ObjectSubclass for RtpPyroWavePay {
    const NAME: &str = "GstRtpPyroWavePay";
    type Type = Element;
    type ParentType = gst_rtp::RTPBasePayload;

    fn new() -> Self {
        Self { pacing: DEFAULT_PACING.into(), state: Mutex::default() }
    }
}

#[glib::derived_properties]
impl ObjectImpl for RtpPyroWavePay {}

impl GstObjectImpl for RtpPyroWavePay {}

impl ElementImpl for RtpPyroWavePay {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            crate::metadata(
                "PyroWave payloader",
                "Codec/Payloader/Network/RTP",
                "Cuts PyroWave frames into RTP packets",
            )
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 2]> = LazyLock::new(|| {
            let mut rtp = caps::rtp();
            rtp.make_mut().set("payload", gst::IntRange::new(96, 127));
            crate::pad_templates(&caps::any(caps::FRAMES), &rtp)
        });
        &*TEMPLATES
    }
}

impl RTPBasePayloadImpl for RtpPyroWavePay {
    fn set_caps(&self, frames: &gst::Caps) -> Result<(), gst::LoggableError> {
        let input = Input::new(frames);
        lock(&self.state).input = input.inspect(|input| input.warn_of_lost_colour(&*self.obj()));
        let depth = frames.structure(0).and_then(|frames| caps::StatedColour::read(frames).bits);
        let fields = gst::Structure::builder("fields")
            .field_if_some("depth", depth.map(|bits| bits.to_string()));
        self.obj().set_options("video", true, caps::RTP_ENCODING, caps::RTP_CLOCK_RATE);
        Ok(self.obj().set_outcaps(Some(&fields.build()))?)
    }

    fn handle_buffer(&self, frame: gst::Buffer) -> Result<gst::FlowSuccess, gst::FlowError> {
        let interval = frame.duration().unwrap_or(USUAL_INTERVAL);
        let packets = self.packets(&frame, interval)?;
        let bursts = packets.len().div_ceil(BURST_PACKETS);
        let spread =
            Duration::from(interval.min(LONGEST_INTERVAL)) * self.pacing.load(Relaxed) / 100;
        let mut packets = packets.into_iter();
        for burst in 0..bursts {
            if burst > 0 {
                std::thread::sleep(spread / bursts as u32);
            }
            self.obj().push_list(packets.by_ref().take(BURST_PACKETS).collect())?;
        }
        Ok(gst::FlowSuccess::Ok)
    }
}

impl RtpPyroWavePay {
    /// The packets of a frame. A damaged frame has none.
    fn packets(
        &self,
        frame: &gst::Buffer,
        interval: gst::ClockTime,
    ) -> Result<Vec<gst::Buffer>, gst::FlowError> {
        let element = self.obj();
        let State { input: Some(input), packetizer, times } = &mut *lock(&self.state) else {
            return Err(gst::FlowError::NotNegotiated);
        };
        let pts = times.next(frame.pts(), interval);

        let bytes = frame.map_readable().map_err(|error| fail(&*element, error))?;
        let room = element.mtu().saturating_sub(RTP_HEADER_BYTES) as usize;
        let cut = input
            .frame(&bytes)
            .and_then(|(header, records)| Ok((header, packetizer.packets(records, room)?)));
        let (header, payloads) = match cut {
            Ok(cut) => cut,
            Err(error) if error.kind() == bitmirror::ErrorKind::InvalidArgument => {
                return Err(fail(&*element, format_args!("the MTU is too small: {error}")));
            }
            Err(damage) => {
                warn(&*element, format_args!("a damaged frame is left out: {damage}"));
                return Ok(Vec::new());
            }
        };
        let mut payloads = payloads.peekable();
        let mut packets = Vec::new();
        while let Some(payload) = payloads.next() {
            let mut packet = element.allocate_output_buffer(payload.len() as u32, 0, 0);
            packet.make_mut().set_pts(pts);
            fill(packet.make_mut(), payload, header, payloads.peek().is_none())
                .map_err(|error| fail(&*element, error))?;
            packets.push(packet);
        }
        Ok(packets)
    }
}

fn fill(
    packet: &mut gst::BufferRef,
    records: &[u8],
    header: FrameHeader,
    is_last: bool,
) -> Result<(), glib::BoolError> {
    let mut packet = gst_rtp::RTPBuffer::from_buffer_writable(packet)?;
    packet.set_marker(is_last);
    let payload = packet.payload_mut()?;
    payload.copy_from_slice(records);
    // A receiver sees no caps, so the frame's header must carry the colour that they stated.
    if let Some(first) = payload.first_chunk_mut::<8>()
        && matches!(FrameHeader::peek(first), Ok(Some(_)))
    {
        *first = header.to_bytes();
    }
    Ok(())
}
