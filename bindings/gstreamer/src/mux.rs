//! `pyrowavemux`, which records frames as a PWV1 file.

use std::sync::{LazyLock, Mutex};

use bitmirror::pyrowave::{Colour, Container, FrameHeader, Writer};
use gst::glib;
use gst::prelude::*;
use gst::subclass::prelude::*;

use crate::input::Input;
use crate::{caps, fail, lock, warn};

/// Where the caps state no rate, as after RTP, it is measured over this many frames.
const FRAMES_TO_MEASURE: usize = 16;

/// A longer gap is cut to this, so that a wrong timestamp cannot fill the disk.
const LONGEST_GAP_SECONDS: f64 = 10.0;

/// A gap is filled at no higher rate than this, so that a wrong rate cannot fill the disk either.
const MOST_FRAMES_A_SECOND: f64 = 1000.0;

glib::wrapper! {
    pub struct Element(ObjectSubclass<PyroWaveMux>) @extends gst::Element, gst::Object;
}

pub struct PyroWaveMux {
    sink: gst::Pad,
    source: gst::Pad,
    state: Mutex<State>,
}

struct TimedFrame {
    header: FrameHeader,
    records: Vec<u8>,
    pts: Option<gst::ClockTime>,
}

#[derive(Default)]
struct State {
    input: Option<Input>,
    /// Frames that wait until the rate is known.
    waiting: Vec<TimedFrame>,
    file: Option<File>,
}

/// The file that is being written. A change of colour begins another, which readers join to it.
struct File {
    writer: Writer<Vec<u8>>,
    colour: Colour,
    rate: Option<(u32, u32)>,
    last: Option<TimedFrame>,
    /// How many frames' time the timestamps have run ahead of the frames that were written.
    lag: f64,
}

impl File {
    /// Writes a frame. PWV1 has no timestamps, so the frame before is repeated across a gap.
    fn write(&mut self, frame: TimedFrame) -> bitmirror::Result<()> {
        if let (Some(last), Some((frames, seconds))) = (&self.last, self.rate)
            && let Some(gap) = frame.pts.opt_saturating_sub(last.pts)
        {
            let gap = gap.seconds_f64().min(LONGEST_GAP_SECONDS);
            let rate = (f64::from(frames) / f64::from(seconds)).min(MOST_FRAMES_A_SECOND);
            self.lag = (self.lag + gap * rate - 1.0).max(-1.0);
            // The jitter of a network's arrival times stays below this.
            while self.lag > 0.75 {
                self.writer.write_frame(&last.records)?;
                self.lag -= 1.0;
            }
        }
        self.writer.write_frame(&self.last.insert(frame).records)
    }
}

/// The whole number of frames a second that is nearest to the median interval.
fn measure_rate(frames: &[TimedFrame]) -> Option<(u32, u32)> {
    let mut intervals: Vec<_> =
        frames.windows(2).filter_map(|pair| pair[1].pts.opt_saturating_sub(pair[0].pts)).collect();
    intervals.sort_unstable();
    let rate = 1.0 / intervals.get(intervals.len() / 2)?.seconds_f64();
    Some((rate.round().clamp(1.0, MOST_FRAMES_A_SECOND) as u32, 1))
}

impl State {
    /// The bytes of the waiting frames.
    fn write_waiting(&mut self) -> bitmirror::Result<Vec<u8>> {
        let stated = self.input.as_ref().and_then(|input| input.frame_rate);
        let rate =
            stated.or_else(|| self.file.as_ref()?.rate).or_else(|| measure_rate(&self.waiting));
        let mut bytes = Vec::new();
        for frame in self.waiting.drain(..) {
            let FrameHeader { shape, colour, .. } = frame.header;
            let file =
                match self.file.take().filter(|file| (file.colour, file.rate) == (colour, rate)) {
                    Some(file) => file,
                    None => {
                        let writer = Writer::new(Vec::new(), Container::Pwv1, shape, colour, rate)?;
                        File { writer, colour, rate, last: None, lag: 0.0 }
                    }
                };
            let file = self.file.insert(file);
            file.write(frame)?;
            bytes.append(file.writer.get_mut());
        }
        Ok(bytes)
    }
}

#[glib::object_subclass]
impl ObjectSubclass for PyroWaveMux {
    const NAME: &str = "GstPyroWaveMux";
    type Type = Element;
    type ParentType = gst::Element;

    fn new() -> Self {
        let sink = crate::pad::<Self>("sink")
            .chain_function(|_, parent, frame| {
                Self::catch_panic_pad_function(
                    parent,
                    || Err(gst::FlowError::Error),
                    |this| this.chain(&frame),
                )
            })
            .event_function(|_, parent, event| {
                Self::catch_panic_pad_function(parent, || false, |this| this.sink_event(event))
            });
        let source = crate::pad::<Self>("src").flags(gst::PadFlags::FIXED_CAPS);
        Self { sink: sink.build(), source: source.build(), state: Mutex::default() }
    }
}

impl ObjectImpl for PyroWaveMux {
    fn constructed(&self) {
        self.parent_constructed();
        crate::add_pads(&*self.obj(), [&self.sink, &self.source]);
    }
}

impl GstObjectImpl for PyroWaveMux {}

impl ElementImpl for PyroWaveMux {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            crate::metadata("PWV1 muxer", "Codec/Muxer", "Records PyroWave frames as a PWV1 file")
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 2]> = LazyLock::new(|| {
            crate::pad_templates(&caps::any(caps::FRAMES), &caps::any(caps::FILE))
        });
        &*TEMPLATES
    }

    fn change_state(
        &self,
        change: gst::StateChange,
    ) -> Result<gst::StateChangeSuccess, gst::StateChangeError> {
        if change == gst::StateChange::ReadyToPaused {
            *lock(&self.state) = State::default();
        }
        self.parent_change_state(change)
    }
}

impl PyroWaveMux {
    fn chain(&self, buffer: &gst::Buffer) -> Result<gst::FlowSuccess, gst::FlowError> {
        let bytes = buffer.map_readable().map_err(|error| fail(&*self.obj(), error))?;
        let mut state = lock(&self.state);
        let State { input: Some(input), waiting, file } = &mut *state else {
            return Err(gst::FlowError::NotNegotiated);
        };
        match input.frame(&bytes) {
            Ok((header, records)) => {
                waiting.push(TimedFrame { header, records: records.into(), pts: buffer.pts() });
            }
            Err(damage) => {
                warn(&*self.obj(), format_args!("a damaged frame is left out: {damage}"))
            }
        }
        let knows_rate =
            input.frame_rate.is_some() || file.is_some() || waiting.len() >= FRAMES_TO_MEASURE;
        drop(state);
        if knows_rate { self.push_waiting() } else { Ok(gst::FlowSuccess::Ok) }
    }

    fn push_waiting(&self) -> Result<gst::FlowSuccess, gst::FlowError> {
        let bytes = lock(&self.state).write_waiting().map_err(|error| fail(&*self.obj(), error))?;
        if bytes.is_empty() {
            Ok(gst::FlowSuccess::Ok)
        } else {
            self.source.push(gst::Buffer::from_mut_slice(bytes))
        }
    }

    fn sink_event(&self, event: gst::Event) -> bool {
        match event.view() {
            gst::EventView::Caps(frames) => {
                let input = Input::new(frames.caps());
                lock(&self.state).input =
                    input.inspect(|input| input.warn_of_lost_colour(&*self.obj()));
                // A file sink would go back to byte 0 at a second segment.
                if !self.source.has_current_caps() {
                    let bytes = gst::FormattedSegment::<gst::format::Bytes>::new();
                    self.source.push_event(gst::event::Caps::new(&caps::any(caps::FILE)));
                    self.source.push_event(gst::event::Segment::new(&bytes));
                }
                true
            }
            // A file sink would empty its file at a flush.
            gst::EventView::Segment(_)
            | gst::EventView::FlushStart(_)
            | gst::EventView::FlushStop(_) => true,
            gst::EventView::Eos(_) => self.push_waiting().is_ok() & self.source.push_event(event),
            _ => gst::Pad::event_default(&self.sink, Some(&*self.obj()), event),
        }
    }
}
