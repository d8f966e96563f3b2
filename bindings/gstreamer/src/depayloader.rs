//! `rtppyrowavedepay`, which gathers RTP packets into frames.
//!
//! Upstream's thread only files packets, so that it is back at its socket before that overflows. The
//! source pad's own task pushes the frames, and ends a frame whose last packet never comes.
//! `RTPBaseDepayload` can do neither, and it drops packets that arrive out of order.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bitmirror::pyrowave::{Assembler, LossPolicy, Options};
use gst::glib;
use gst::prelude::*;
use gst::subclass::prelude::*;

use crate::caps::{self, StatedColour};
use crate::{input, lock, warn};

const DEFAULT_DEADLINE_MS: u32 = 20;

/// With this many items waiting for downstream, upstream has to wait.
const LONGEST_QUEUE: usize = 4;

glib::wrapper! {
    pub struct Element(ObjectSubclass<RtpPyroWaveDepay>) @extends gst::Element, gst::Object;
}

#[derive(glib::Properties)]
#[properties(wrapper_type = Element)]
pub struct RtpPyroWaveDepay {
    #[property(get, set, mutable_playing, minimum = 1, maximum = 10_000, default = DEFAULT_DEADLINE_MS,
               blurb = "The milliseconds of silence after which an unfinished frame is shown")]
    deadline: AtomicU32,
    sink: gst::Pad,
    source: gst::Pad,
    state: Mutex<State>,
    /// Signals a change of `queue`, `flow` or whether a frame is open.
    changed: Condvar,
}

enum Item {
    Frame(gst::Buffer),
    Event(gst::Event),
}

struct State {
    assembler: Assembler,
    colour: StatedColour,
    /// The synchronisation source of the last packet.
    ssrc: Option<u32>,
    /// When the last packet of an unfinished frame arrived.
    open_since: Option<Instant>,
    /// The time of the last packet's buffer, which a frame that it ends is given.
    pts: Option<gst::ClockTime>,
    caps: Option<gst::Caps>,
    /// Events that may only follow the caps, which are not known before the first frame.
    held: Vec<gst::Event>,
    queue: VecDeque<Item>,
    /// An error stops both threads.
    flow: Result<gst::FlowSuccess, gst::FlowError>,
}

impl State {
    fn new() -> Self {
        let options = Options::default().with_concealment(true);
        Self {
            assembler: Assembler::new(options, LossPolicy::CoarsestLevel)
                .expect("the default backend runs everywhere"),
            colour: StatedColour::default(),
            ssrc: None,
            open_since: None,
            pts: None,
            caps: None,
            held: Vec::new(),
            queue: VecDeque::new(),
            flow: Ok(gst::FlowSuccess::Ok),
        }
    }

    fn take_packet(&mut self, packet: &gst::BufferRef) -> Result<(), Box<dyn std::error::Error>> {
        let rtp = gst_rtp::RTPBuffer::from_buffer_readable(packet)?;
        let (ssrc, number) = (rtp.ssrc(), rtp.timestamp());
        if self.ssrc.replace(ssrc).is_some_and(|known| known != ssrc) {
            self.end_frame();
            self.assembler.reset();
        }
        self.pts = packet.pts();
        let pushed = self.assembler.push_numbered(rtp.payload()?, number);
        self.queue_frames();
        let open = self.assembler.progress();
        self.open_since = open.map(|_| Instant::now());
        // The marker of an earlier frame must not end the newest.
        if rtp.is_marker() && open.is_some_and(|open| open.number == Some(number)) {
            self.end_frame();
        }
        Ok(pushed?)
    }

    /// Stops waiting for the rest of the open frame.
    fn end_frame(&mut self) {
        self.open_since = None;
        self.assembler.flush();
        self.queue_frames();
    }

    fn queue_frames(&mut self) {
        while let Some(frame) = self.assembler.pop() {
            let mut header = frame.header();
            header.colour = self.colour.overrule(header.colour);
            let caps = caps::of_frames(header, None);
            if self.caps.as_ref() != Some(&caps) {
                self.queue.push_back(Item::Event(gst::event::Caps::new(self.caps.insert(caps))));
                self.queue.extend(self.held.drain(..).map(Item::Event));
            }
            let mut buffer = input::buffer_of(&frame, header);
            buffer.make_mut().set_pts(self.pts);
            self.queue.push_back(Item::Frame(buffer));
        }
    }
}

#[glib::object_subclass]
impl ObjectSubclass for RtpPyroWaveDepay {
    const NAME: &str = "GstRtpPyroWaveDepay";
    type Type = Element;
    type ParentType = gst::Element;

    fn new() -> Self {
        let sink = crate::pad::<Self>("sink")
            .chain_function(|_, parent, packet| {
                Self::catch_panic_pad_function(
                    parent,
                    || Err(gst::FlowError::Error),
                    |this| this.chain(&packet),
                )
            })
            .event_function(|_, parent, event| {
                Self::catch_panic_pad_function(parent, || false, |this| this.sink_event(event))
            });
        let source = crate::pad::<Self>("src").activatemode_function(|_, parent, _, active| {
            let panicked = || Err(gst::loggable_error!(gst::CAT_RUST, "the element panicked"));
            Self::catch_panic_pad_function(parent, panicked, |this| Ok(this.activate(active)?))
        });
        Self {
            deadline: DEFAULT_DEADLINE_MS.into(),
            sink: sink.build(),
            source: source.flags(gst::PadFlags::FIXED_CAPS).build(),
            state: Mutex::new(State::new()),
            changed: Condvar::new(),
        }
    }
}

#[glib::derived_properties]
impl ObjectImpl for RtpPyroWaveDepay {
    fn constructed(&self) {
        self.parent_constructed();
        crate::add_pads(&*self.obj(), [&self.sink, &self.source]);
    }
}

impl GstObjectImpl for RtpPyroWaveDepay {}

impl ElementImpl for RtpPyroWaveDepay {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            crate::metadata(
                "PyroWave depayloader",
                "Codec/Depayloader/Network/RTP",
                "Gathers RTP packets into PyroWave frames, and conceals losses",
            )
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 2]> =
            LazyLock::new(|| crate::pad_templates(&caps::rtp(), &caps::any(caps::FRAMES)));
        &*TEMPLATES
    }
}

impl RtpPyroWaveDepay {
    fn activate(&self, active: bool) -> Result<(), glib::BoolError> {
        if active {
            *lock(&self.state) = State::new();
            return self.start_task();
        }
        self.stop_with(gst::FlowError::Flushing);
        self.source.stop_task()
    }

    fn start_task(&self) -> Result<(), glib::BoolError> {
        let element = self.obj().downgrade();
        self.source.start_task(move || {
            element.upgrade().iter().for_each(|element| element.imp().push_next())
        })
    }

    fn stop_with(&self, error: gst::FlowError) {
        lock(&self.state).flow = Err(error);
        self.changed.notify_all();
    }

    fn wait<'a>(&self, state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        self.changed.wait(state).unwrap_or_else(PoisonError::into_inner)
    }

    fn chain(&self, packet: &gst::Buffer) -> Result<gst::FlowSuccess, gst::FlowError> {
        let mut state = lock(&self.state);
        while state.flow.is_ok() && state.queue.len() >= LONGEST_QUEUE {
            state = self.wait(state);
        }
        state.flow?;
        let was_open = state.open_since.is_some();
        let taken = state.take_packet(packet);
        if !state.queue.is_empty() || !was_open {
            self.changed.notify_all();
        }
        drop(state);
        if let Err(damage) = taken {
            warn(&*self.obj(), format_args!("a damaged packet is left out: {damage}"));
        }
        Ok(gst::FlowSuccess::Ok)
    }

    fn sink_event(&self, event: gst::Event) -> bool {
        use gst::EventView;

        match event.view() {
            EventView::FlushStart(_) => {
                self.stop_with(gst::FlowError::Flushing);
                return self.source.push_event(event) & self.source.pause_task().is_ok();
            }
            EventView::FlushStop(_) => {
                let mut state = lock(&self.state);
                *state = State { colour: state.colour, ..State::new() };
                drop(state);
                return self.source.push_event(event) & self.start_task().is_ok();
            }
            _ if !event.is_serialized() => return self.source.push_event(event),
            _ => {}
        }
        let mut state = lock(&self.state);
        match event.view() {
            EventView::Caps(rtp) => {
                state.colour = rtp.caps().structure(0).map(StatedColour::read).unwrap_or_default();
            }
            EventView::Eos(_) => {
                state.end_frame();
                state.queue.push_back(Item::Event(event));
            }
            EventView::StreamStart(_) => state.queue.push_back(Item::Event(event)),
            _ if state.caps.is_some() => state.queue.push_back(Item::Event(event)),
            _ if event.is_sticky() => state.held.push(event),
            _ => {}
        }
        self.changed.notify_all();
        true
    }

    /// One turn of the source pad's task.
    fn push_next(&self) {
        let pushed = self.next_item().and_then(|item| match item {
            Item::Frame(frame) => {
                self.source.push(frame).map(drop).inspect_err(|&error| self.stop_with(error))
            }
            Item::Event(event) => {
                self.source.push_event(event);
                Ok(())
            }
        });
        if let Err(error) = pushed {
            // Upstream learns of the error with its next packet, but none may ever come.
            if !matches!(error, gst::FlowError::Flushing | gst::FlowError::Eos) {
                _ = crate::fail(&*self.obj(), format_args!("streaming stopped: {error}"));
            }
            let _ = self.source.pause_task();
        }
    }

    /// Waits for the next item, and ends the open frame if its deadline passes first.
    fn next_item(&self) -> Result<Item, gst::FlowError> {
        let mut state = lock(&self.state);
        loop {
            state.flow?;
            if let Some(item) = state.queue.pop_front() {
                self.changed.notify_all();
                return Ok(item);
            }
            let deadline = Duration::from_millis(self.deadline.load(Relaxed).into());
            match state.open_since.map(|since| since.elapsed()) {
                None => state = self.wait(state),
                Some(silence) if silence < deadline => {
                    let woken = self.changed.wait_timeout(state, deadline - silence);
                    state = woken.unwrap_or_else(PoisonError::into_inner).0;
                }
                Some(silence) => {
                    // With the time of its last packet, a sink would drop the frame as late.
                    state.pts = state.pts.opt_add(gst::ClockTime::try_from(silence).ok());
                    state.end_frame();
                }
            }
        }
    }
}
