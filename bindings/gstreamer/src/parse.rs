//! `pyrowaveparse`, which gives the frames of a file with their times and colours.
//!
//! | Its input | What it does |
//! |---|---|
//! | A file that can be pulled | Reads it in a task of its own, knows its duration, and seeks |
//! | A file that is pushed, as from a pipe | Gives each frame as it arrives |
//! | `video/x-unknown` from `matroskademux` | Passes the frames on under caps that describe them |

mod index;
mod playback;
mod type_finder;

use std::sync::{LazyLock, Mutex};

use gst::glib;
use gst::prelude::*;
use gst::subclass::prelude::*;

use self::index::{Index, pull_into, start_of};
use self::playback::{Playback, clock_time};
pub use self::type_finder::register as register_type_finder;
use crate::{caps, fail, lock, warn};

/// How many pieces the index reads for each one that is played, and before the first.
const INDEX_LEAD: usize = 8;
const INDEX_HEAD_START: usize = 64;

glib::wrapper! {
    pub struct Element(ObjectSubclass<PyroWaveParse>) @extends gst::Element, gst::Object;
}

pub struct PyroWaveParse {
    sink: gst::Pad,
    source: gst::Pad,
    /// Only used under the sink pad's stream lock, so it may stay locked while frames are pushed.
    playback: Mutex<Playback>,
    index: Mutex<Index>,
    /// Whether the input is frames from a demuxer, rather than a file.
    is_demuxed: Mutex<bool>,
}

#[glib::object_subclass]
impl ObjectSubclass for PyroWaveParse {
    const NAME: &str = "GstPyroWaveParse";
    type Type = Element;
    type ParentType = gst::Element;

    fn new() -> Self {
        let panicked = || Err(gst::loggable_error!(gst::CAT_RUST, "the element panicked"));
        let sink = crate::pad::<Self>("sink")
            .activate_function(|pad, _| {
                let mut query = gst::query::Scheduling::new();
                let can_pull = pad.peer_query(&mut query)
                    && query.has_scheduling_mode_with_flags(
                        gst::PadMode::Pull,
                        gst::SchedulingFlags::SEEKABLE,
                    );
                Ok(pad.activate_mode(
                    if can_pull { gst::PadMode::Pull } else { gst::PadMode::Push },
                    true,
                )?)
            })
            .activatemode_function(move |_, parent, mode, active| {
                Self::catch_panic_pad_function(parent, panicked, |this| {
                    Ok(this.activate(mode, active)?)
                })
            })
            .chain_function(|_, parent, buffer| {
                Self::catch_panic_pad_function(
                    parent,
                    || Err(gst::FlowError::Error),
                    |this| this.chain(buffer),
                )
            })
            .event_function(|_, parent, event| {
                Self::catch_panic_pad_function(parent, || false, |this| this.sink_event(event))
            });
        let source = crate::pad::<Self>("src")
            .flags(gst::PadFlags::FIXED_CAPS)
            .event_function(|_, parent, event| {
                Self::catch_panic_pad_function(parent, || false, |this| this.source_event(event))
            })
            .query_function(|_, parent, query| {
                Self::catch_panic_pad_function(parent, || false, |this| this.source_query(query))
            });
        Self {
            sink: sink.build(),
            source: source.build(),
            playback: Mutex::default(),
            index: Mutex::default(),
            is_demuxed: Mutex::default(),
        }
    }
}

impl ObjectImpl for PyroWaveParse {
    fn constructed(&self) {
        self.parent_constructed();
        crate::add_pads(&*self.obj(), [&self.sink, &self.source]);
    }
}

impl GstObjectImpl for PyroWaveParse {}

impl ElementImpl for PyroWaveParse {
    fn metadata() -> Option<&'static gst::subclass::ElementMetadata> {
        static METADATA: LazyLock<gst::subclass::ElementMetadata> = LazyLock::new(|| {
            crate::metadata(
                "PyroWave parser",
                "Codec/Parser/Video",
                "Reads PyroWave from PWV1, .wave and Matroska",
            )
        });
        Some(&METADATA)
    }

    fn pad_templates() -> &'static [gst::PadTemplate] {
        static TEMPLATES: LazyLock<[gst::PadTemplate; 2]> = LazyLock::new(|| {
            let mut sink = caps::any(caps::FILE);
            for fourcc in ["PWV1", "PYRW"] {
                let track = gst::Caps::builder("video/x-unknown").field("fourcc", fourcc);
                sink.merge(track.build());
            }
            crate::pad_templates(&sink, &caps::any(caps::FRAMES))
        });
        &*TEMPLATES
    }
}

/// Pulling a file.
impl PyroWaveParse {
    fn is_pulling(&self) -> bool {
        self.sink.mode() == gst::PadMode::Pull
    }

    fn activate(&self, mode: gst::PadMode, active: bool) -> Result<(), glib::BoolError> {
        if !active {
            return self.sink.stop_task();
        }
        *lock(&self.playback) = Playback::default();
        *lock(&self.index) = Index::default();
        *lock(&self.is_demuxed) = false;
        if mode == gst::PadMode::Pull { self.start_task() } else { Ok(()) }
    }

    fn start_task(&self) -> Result<(), glib::BoolError> {
        let element = self.obj().downgrade();
        self.sink.start_task(move || {
            element.upgrade().iter().for_each(|element| element.imp().run_task())
        })
    }

    fn run_task(&self) {
        let (element, mut playback) = (self.obj(), lock(&self.playback));
        let Err(reason) = self.play_piece(&mut playback) else { return };
        let _ = self.sink.pause_task();
        match reason {
            gst::FlowError::Flushing => return,
            gst::FlowError::Eos
                if playback.segment.flags().contains(gst::SegmentFlags::SEGMENT) =>
            {
                let end =
                    playback.segment.stop().unwrap_or(clock_time(index::end_of(&playback.parser)));
                let done =
                    gst::message::SegmentDone::builder(end).src(&*element).seqnum(playback.seqnum);
                let _ = element.post_message(done.build());
                self.source.push_event(
                    gst::event::SegmentDone::builder(end).seqnum(playback.seqnum).build(),
                );
                return;
            }
            gst::FlowError::Eos if self.source.has_current_caps() => {}
            gst::FlowError::Eos => _ = fail(&*element, "the file has no frames"),
            error => _ = fail(&*element, format_args!("streaming stopped: {error}")),
        }
        self.source.push_event(gst::event::Eos::builder().seqnum(playback.seqnum).build());
    }

    fn play_piece(&self, playback: &mut Playback) -> Result<(), gst::FlowError> {
        let element = self.obj();
        let is_first = self.source.sticky_event::<gst::event::StreamStart>(0).is_none();
        if is_first {
            let id = self.source.create_stream_id(&*element, None);
            self.source.push_event(
                gst::event::StreamStart::builder(&id).group_id(gst::GroupId::next()).build(),
            );
        }
        if !lock(&self.index).is_complete {
            let pieces = if is_first { INDEX_HEAD_START } else { INDEX_LEAD };
            (0..pieces).try_for_each(|_| lock(&self.index).extend(&self.sink))?;
            if lock(&self.index).is_complete {
                let _ = element
                    .post_message(gst::message::DurationChanged::builder().src(&*element).build());
            }
        }
        let has_more = pull_into(&mut playback.parser, &self.sink, &mut playback.offset)?;
        playback.push_frames(element.upcast_ref(), &self.source)?;
        if has_more { Ok(()) } else { Err(gst::FlowError::Eos) }
    }

    fn seek(&self, seek: &gst::event::Seek) -> bool {
        use gst::GenericFormattedValue::Time;

        let (rate, flags, start_type, Time(start), stop_type, Time(stop)) = seek.get() else {
            return false;
        };
        if rate <= 0.0 {
            return false;
        }
        let (seqnum, flushes) = (seek.seqnum(), flags.contains(gst::SeekFlags::FLUSH));
        if flushes {
            self.source.push_event(gst::event::FlushStart::builder().seqnum(seqnum).build());
        }
        let _ = self.sink.pause_task();
        let _streaming = self.sink.stream_lock();
        if flushes {
            self.source.push_event(gst::event::FlushStop::builder(true).seqnum(seqnum).build());
        }

        let mut playback = lock(&self.playback);
        let mut segment = playback.segment.clone();
        let mut index = lock(&self.index);
        segment.set_duration(index.duration(None).map(clock_time));
        let is_valid = segment.do_seek(rate, flags, start_type, start, stop_type, stop).is_some();
        let target = segment.position().unwrap_or_default();
        // A parser can only go to a frame once it has read the file's header.
        let can_seek = is_valid && playback.parser.info().is_some();
        let found = index.find(&self.sink, target.into()).ok().flatten().filter(|_| can_seek);
        drop(index);
        if let Some(frame) = found {
            if flags.contains(gst::SeekFlags::KEY_UNIT) {
                segment.set_start(clock_time(start_of(frame)));
                segment.set_time(segment.start());
            }
            playback.parser.seek(frame);
            (playback.offset, playback.segment, playback.seqnum) =
                (frame.position(), segment, seqnum);
        }
        playback.owes_segment = true;
        drop(playback);
        self.start_task().is_ok() && found.is_some()
    }

    fn source_event(&self, event: gst::Event) -> bool {
        match event.view() {
            gst::EventView::Seek(seek) if self.is_pulling() => self.seek(seek),
            gst::EventView::Seek(_) if !*lock(&self.is_demuxed) => false,
            _ => gst::Pad::event_default(&self.source, Some(&*self.obj()), event),
        }
    }

    fn duration(&self) -> Option<gst::ClockTime> {
        let bytes = self.sink.peer_query_duration::<gst::format::Bytes>();
        lock(&self.index).duration(bytes.map(u64::from)).map(clock_time)
    }

    fn source_query(&self, query: &mut gst::QueryRef) -> bool {
        let is_file = !*lock(&self.is_demuxed);
        match query.view_mut() {
            gst::QueryViewMut::Duration(query)
                if is_file && query.format() == gst::Format::Time =>
            {
                self.duration().map(|duration| query.set(duration)).is_some()
            }
            gst::QueryViewMut::Seeking(query) if is_file && query.format() == gst::Format::Time => {
                query.set(self.is_pulling(), gst::ClockTime::ZERO, self.duration());
                true
            }
            _ => gst::Pad::query_default(&self.source, Some(&*self.obj()), query),
        }
    }
}

/// Taking what upstream pushes.
impl PyroWaveParse {
    fn chain(&self, buffer: gst::Buffer) -> Result<gst::FlowSuccess, gst::FlowError> {
        if *lock(&self.is_demuxed) {
            return self.source.push(buffer);
        }
        let mut playback = lock(&self.playback);
        playback.parser.push(&buffer.map_readable().map_err(|error| fail(&*self.obj(), error))?);
        playback.push_frames(self.obj().upcast_ref(), &self.source).map(|()| gst::FlowSuccess::Ok)
    }

    fn sink_event(&self, event: gst::Event) -> bool {
        let is_demuxed = *lock(&self.is_demuxed);
        match event.view() {
            gst::EventView::Caps(input) => {
                let track = input.caps().structure(0).filter(|caps| caps.name() != caps::FILE);
                *lock(&self.is_demuxed) = track.is_some();
                return track.is_none_or(|track| {
                    self.source.push_event(gst::event::Caps::new(&self.describe(track)))
                });
            }
            gst::EventView::Segment(_) if !is_demuxed => return true,
            gst::EventView::FlushStop(_) if !is_demuxed => {
                *lock(&self.playback) = Playback::default()
            }
            gst::EventView::Eos(_) if !is_demuxed => {
                let mut playback = lock(&self.playback);
                playback.parser.finish();
                let _ = playback.push_frames(self.obj().upcast_ref(), &self.source);
            }
            _ => {}
        }
        gst::Pad::event_default(&self.sink, Some(&*self.obj()), event)
    }

    /// The caps of a demuxer's track. `matroskademux` drops the track's extradata, which holds the
    /// range and the depth, so that is read from the file again.
    fn describe(&self, track: &gst::StructureRef) -> gst::Caps {
        let mut frames = track.to_owned();
        frames.set_name(caps::FRAMES);
        frames.remove_fields(["codec-id", "fourcc"]);
        match type_finder::upstream_header(&self.sink).and_then(|info| info.colour) {
            Some(colour) => caps::set_colour(&mut frames, colour),
            None if frames.has_field("colorimetry") => {}
            None => warn(&*self.obj(), "the demuxer states no colour, so the frames' own is taken"),
        }
        frames.into()
    }
}
