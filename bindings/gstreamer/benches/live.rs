//! Times the decoder element beside the library call, and streams the X screen over loopback.
//!
//! ```text
//! xvfb-run -s '-screen 0 1920x1080x24' taskset -c 0,1 cargo bench
//! ```

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bitmirror::pyrowave::{Decoder, FrameHeader, Options, Picture, PixelFormat};
use bitmirror::{Arithmetic, Execution, Threading};
use gst::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/photo-1080p.pwv1");
const FRAMES: usize = 600;

const SENDER: &str = "ximagesrc name=screen use-damage=false ! video/x-raw,framerate=60/1 \
    ! bitmirrorenc name=encoder ! rtppyrowavepay ! udpsink host=127.0.0.1 port=5004";

/// The tee's second branch gets each picture once the window has shown it.
const RECEIVER: &str = "udpsrc address=127.0.0.1 port=5004 ! rtppyrowavedepay \
    ! bitmirrordec name=decoder ! tee name=both ! ximagesink sync=false async=false \
    both. ! fakesink name=shown sync=false async=false";

/// A backdrop, so that the encoder has a picture to spend its bytes on.
const BACKDROP: &str = "decodebin ! video/x-raw,format=BGRx ! ximagesink";

fn launch(description: &str) -> Result<gst::Pipeline> {
    Ok(gst::parse::launch(description)?.downcast().map_err(|_| "not a pipeline")?)
}

fn on_buffer(
    pipeline: &gst::Pipeline,
    (element, pad): (&str, &str),
    see: impl Fn(&gst::Buffer) + Send + Sync + 'static,
) -> Result<()> {
    let pad = pipeline.by_name(element).and_then(|element| element.static_pad(pad));
    pad.ok_or("no such pad")?.add_probe(gst::PadProbeType::BUFFER, move |_, probe| {
        probe.buffer().into_iter().for_each(&see);
        gst::PadProbeReturn::Ok
    });
    Ok(())
}

fn header(frame: &gst::Buffer) -> FrameHeader {
    FrameHeader::peek(&frame.map_readable().unwrap()).unwrap().unwrap()
}

fn element_beside_library() -> Result<()> {
    // The file's header and the frame's length come before the frame.
    let frame = std::fs::read(SAMPLE)?.split_off(24 + 4);
    let execution =
        Execution::default().with_arithmetic(Arithmetic::FIXED).with_threading(Threading::Single);
    let mut decoder = Decoder::new(Options::default().with_execution(execution))?;
    let shape = decoder.peek(&frame)?.shape;
    let mut pixels = vec![0; PixelFormat::Yuv8.packed_len(shape)];
    let mut element = gst_check::Harness::new_parse("bitmirrordec threads=1");
    element.set_src_caps_str("video/x-pyrowave");
    let buffer = gst::Buffer::from_slice(frame.clone());

    let (mut library_time, mut element_time) = (Duration::MAX, Duration::MAX);
    for _ in 0..300 {
        let start = Instant::now();
        decoder.decode(&frame, Picture::packed(PixelFormat::Yuv8, shape, &mut pixels)?)?;
        let middle = Instant::now();
        element.push_and_pull(buffer.clone())?;
        library_time = library_time.min(middle - start);
        element_time = element_time.min(middle.elapsed());
    }
    let ratio = element_time.as_secs_f64() / library_time.as_secs_f64();
    println!(
        "1080p on one thread: the library {library_time:.2?}, the element {element_time:.2?}, {ratio:.2}x"
    );
    Ok(())
}

/// Frames are matched by their counter, which repeats after eight, so delays must be shorter than that.
#[derive(Default)]
struct Log {
    last_capture: Option<Instant>,
    captures: [Option<Instant>; 8],
    decoding: usize,
    sent: usize,
    bytes: usize,
    whole: usize,
    delays: Vec<Duration>,
}

fn screen_to_window() -> Result<()> {
    let backdrop = launch(&format!("filesrc location={SAMPLE} ! {BACKDROP}"))?;
    let (sender, receiver) = (launch(SENDER)?, launch(RECEIVER)?);
    let log = Arc::new(Mutex::new(Log::default()));
    let watch = |pipeline, pad, note: fn(&mut Log, &gst::Buffer)| {
        let log = log.clone();
        on_buffer(pipeline, pad, move |buffer| note(&mut log.lock().unwrap(), buffer))
    };
    watch(&sender, ("screen", "src"), |log, _| log.last_capture = Some(Instant::now()))?;
    watch(&sender, ("encoder", "src"), |log, frame| {
        log.captures[usize::from(header(frame).counter)] = log.last_capture;
        (log.sent, log.bytes) = (log.sent + 1, log.bytes + frame.size());
    })?;
    watch(&receiver, ("decoder", "sink"), |log, frame| {
        log.decoding = header(frame).counter.into();
        let mut parser = bitmirror::pyrowave::StreamParser::new(Options::default()).unwrap();
        parser.push(&frame.map_readable().unwrap());
        parser.finish();
        log.whole += usize::from(parser.next_frame().unwrap().unwrap().counts().missing() == 0);
    })?;
    watch(&receiver, ("shown", "sink"), |log, _| {
        let captured = log.captures[log.decoding];
        log.delays.extend(captured.map(|time| time.elapsed()));
    })?;

    sender.by_name("screen").ok_or("no screen")?.set_property("num-buffers", FRAMES as i32);
    for pipeline in [&backdrop, &receiver] {
        pipeline.set_state(gst::State::Playing)?;
    }
    std::thread::sleep(Duration::from_secs(1));
    let start = Instant::now();
    sender.set_state(gst::State::Playing)?;
    let ends = [gst::MessageType::Eos, gst::MessageType::Error];
    sender.bus().and_then(|bus| bus.timed_pop_filtered(gst::ClockTime::NONE, &ends));
    let seconds = start.elapsed().as_secs_f64();
    std::thread::sleep(Duration::from_millis(200));
    for pipeline in [&sender, &receiver, &backdrop] {
        pipeline.set_state(gst::State::Null)?;
    }

    let Log { sent, bytes, whole, delays, .. } = &mut *log.lock().unwrap();
    delays.sort();
    let percentile =
        |share: usize| delays.get(delays.len() * share / 100).copied().unwrap_or_default();
    println!(
        "sent {sent} frames, {:.1} a second, at {:.0} Mbit/s",
        *sent as f64 / seconds,
        *bytes as f64 * 8e-6 / seconds
    );
    println!("shown {}, of which {whole} lacked no block", delays.len());
    println!(
        "from capture to display: median {:.1?}, 99th percentile {:.1?}",
        percentile(50),
        percentile(99)
    );
    Ok(())
}

fn main() -> Result<()> {
    gst::init()?;
    gstbitmirror::plugin_register_static()?;
    element_beside_library()?;
    if std::env::var_os("DISPLAY").is_none() {
        println!("SKIPPED: streaming the screen needs DISPLAY");
        return Ok(());
    }
    screen_to_window()
}
