//! The elements in real pipelines. `BITMIRROR` names the command whose output they must equal.

mod codec;
mod files;
mod rtp;

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, Once};

use gst::prelude::*;

const PATIENCE: gst::ClockTime = gst::ClockTime::from_seconds(60);

/// 12 frames of 320x180 at 60 a second.
const PAN: &str = "pyrowave/small/coffee-pan-320x180-420-12f.wave";

fn init() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        gst::init().unwrap();
        gstbitmirror::plugin_register_static().unwrap();
    });
}

fn data(name: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data").join(name).display().to_string()
}

fn scratch(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"))
}

/// The raw frames that the command decodes from a file in the `fixed` arithmetic.
fn decoded(file: &str, flags: &str) -> Vec<u8> {
    let command = std::env::var("BITMIRROR").expect("BITMIRROR must name the bitmirror command");
    let mut command = Command::new(command);
    command.args(["decode", file, "-o", "-", "--raw", "--arith", "fixed"]);
    let output = command.args(flags.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn bytes(buffer: &gst::BufferRef) -> Vec<u8> {
    buffer.map_readable().unwrap().to_vec()
}

/// A pipeline, to whose end a sink has been added that keeps every buffer.
struct Pipeline {
    pipeline: gst::Pipeline,
    samples: Arc<Mutex<Vec<(gst::Buffer, gst::Caps)>>>,
}

impl Pipeline {
    fn new(description: &str) -> Self {
        init();
        let pipeline = gst::parse::launch(&format!("{description} ! fakesink name=end")).unwrap();
        let this = Self { pipeline: pipeline.downcast().unwrap(), samples: Arc::default() };
        let samples = this.samples.clone();
        let kinds = gst::PadProbeType::BUFFER | gst::PadProbeType::BUFFER_LIST;
        this.pad("end", "sink").add_probe(kinds, move |pad, probe| {
            let listed = probe.buffer_list().into_iter().flat_map(|list| list.iter());
            for buffer in listed.chain(probe.buffer().map(|buffer| &**buffer)) {
                let sample = (buffer.copy_deep().unwrap(), pad.current_caps().unwrap());
                samples.lock().unwrap().push(sample);
            }
            gst::PadProbeReturn::Ok
        });
        this
    }

    fn pad(&self, element: &str, pad: &str) -> gst::Pad {
        self.pipeline.by_name(element).unwrap().static_pad(pad).unwrap()
    }

    fn preroll(&self) {
        self.pipeline.set_state(gst::State::Paused).unwrap();
        assert_eq!(self.pipeline.state(PATIENCE).0, Ok(gst::StateChangeSuccess::Success));
    }

    /// Plays to the end, and gives the warnings or the error.
    fn play(&self) -> Result<Vec<String>, String> {
        let _ = self.pipeline.set_state(gst::State::Playing);
        let mut warnings = Vec::new();
        for message in self.pipeline.bus().unwrap().iter_timed(PATIENCE) {
            match message.view() {
                gst::MessageView::Eos(_) => return Ok(warnings),
                gst::MessageView::Error(error) => return Err(error.error().to_string()),
                gst::MessageView::Warning(warning) => warnings.push(warning.error().to_string()),
                _ => {}
            }
        }
        panic!("the pipeline hangs");
    }

    #[track_caller]
    fn run(description: &str) -> Self {
        let this = Self::new(description);
        assert_eq!(this.play(), Ok(Vec::new()), "{description}");
        this
    }

    fn buffers(&self) -> Vec<gst::Buffer> {
        self.samples.lock().unwrap().iter().map(|(buffer, _)| buffer.clone()).collect()
    }

    fn bytes(&self) -> Vec<u8> {
        self.buffers().iter().flat_map(|buffer| bytes(buffer)).collect()
    }

    /// The caps of the last buffer.
    fn caps(&self) -> gst::Caps {
        self.samples.lock().unwrap().last().unwrap().1.clone()
    }

    fn field(&self, name: &str) -> String {
        self.caps().structure(0).unwrap().get(name).unwrap()
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        self.pipeline.set_state(gst::State::Null).unwrap();
    }
}

/// The frames of a file, as `pyrowaveparse` gives them.
fn frames_of(name: &str) -> Pipeline {
    Pipeline::run(&format!("filesrc location={} ! pyrowaveparse", data(name)))
}
