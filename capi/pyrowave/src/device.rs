//! What stands in for a GPU: an arithmetic and a pool of threads.

use std::ffi::{CString, c_char, c_void};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, mem};

use bitmirror::pyrowave::{Options, Shape};
use bitmirror::{Arithmetic, Execution};

use crate::result::{
    Code, GENERIC, INVALID_ARGUMENT, NO_VULKAN, Out, Result, given, guard, require, store,
};
use crate::threads::{MAX_THREADS, Threads};

/// `PYROWAVE_MAX_FRAME_CONTEXTS`.
pub const FRAME_CONTEXTS: usize = 2;

const VK_QUEUE_GRAPHICS_BIT: u32 = 1;
const VK_QUEUE_COMPUTE_BIT: u32 = 2;
const VK_QUEUE_GLOBAL_PRIORITY_MEDIUM: u32 = 256;

/// `pyrowave_device`. Encoders and decoders hold a clone, so it may be destroyed before them.
#[derive(Clone)]
pub struct Device(Arc<State>);

struct State {
    decoder_arithmetic: Arithmetic,
    threads: Threads,
    has_command_buffer: AtomicBool,
    /// For each kind of [`Work`], the number of frames and their total time.
    times: Mutex<[(u64, Duration); 2]>,
}

#[derive(Clone, Copy)]
pub enum Work {
    Encoding,
    Decoding,
}

impl Device {
    fn new() -> Result<Self> {
        let arithmetic = setting("BITMIRROR_ARITH", "spec or fixed", |text| match text {
            "spec" => Some(Arithmetic::SPEC),
            "fixed" => Some(Arithmetic::FIXED),
            _ => None,
        })?;
        let threads = setting("BITMIRROR_THREADS", "1 to 1024", |text| {
            text.parse().ok().filter(|threads| (1..=MAX_THREADS).contains(threads))
        })?;
        Ok(Self(Arc::new(State {
            decoder_arithmetic: arithmetic.unwrap_or(Arithmetic::SPEC),
            threads: Threads::start(threads.unwrap_or(0), "pyrowave").map_err(|_| GENERIC)?,
            has_command_buffer: AtomicBool::new(false),
            times: Mutex::default(),
        })))
    }

    /// The options for frames of `shape`, which is also their limit.
    pub fn options(&self, shape: Shape) -> Options {
        let execution = Execution::default()
            .with_threading(self.0.threads.threading())
            .with_arithmetic(self.0.decoder_arithmetic);
        let pixels = (shape.width() * shape.height()) as u64;
        Options::default().with_execution(execution).with_max_pixels(pixels)
    }

    /// Refuses CPU buffers while the host has set a command buffer, as upstream does.
    pub fn require_no_command_buffer(&self) -> Result {
        require(!self.0.has_command_buffer.load(Ordering::Relaxed))
    }

    /// Works on one frame with the device's threads, and times it.
    pub fn run<T: Send>(&self, work: Work, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        self.require_no_command_buffer()?;
        let start = Instant::now();
        let outcome = self.0.threads.install(job)?;
        let mut times = self.0.times.lock().unwrap_or_else(PoisonError::into_inner);
        let (frames, time) = &mut times[work as usize];
        (*frames, *time) = (*frames + 1, *time + start.elapsed());
        Ok(outcome)
    }
}

/// Parses an environment variable, unless it is unset or empty. A bad value is named on standard
/// error, beside the `expected` ones.
pub fn setting<T>(
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let Some(text) = env::var_os(name).filter(|text| !text.is_empty()) else { return Ok(None) };
    text.to_str().and_then(parse).map(Some).ok_or_else(|| {
        // The interface has no error text, and the host would blame a missing GPU.
        let _ = writeln!(io::stderr(), "libpyrowave: {name} is {text:?}, but must be {expected}");
        INVALID_ARGUMENT
    })
}

/// Stores the major, minor and patch numbers of `version` through the pointers that are not null.
pub fn report_version(version: [u32; 3], places: [Out<'_, u32>; 3]) {
    for (out, number) in places.into_iter().zip(version) {
        let _ = store(out, number);
    }
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_create_default_device(device: Out<'_, Box<Device>>) -> Code {
    guard(|| store(device, Box::new(Device::new()?)))
}

/// Makes the default device, unless the host asks for a particular GPU: by its vendor and product
/// numbers, or by its device UUID, driver UUID and LUID.
pub fn create_matching_device(
    numbers: [u32; 2],
    identifiers: [*const c_void; 3],
    device: Out<'_, Box<Device>>,
) -> Code {
    match numbers == [0, 0] && identifiers.iter().all(|identifier| identifier.is_null()) {
        true => pyrowave_create_default_device(device),
        false => NO_VULKAN,
    }
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_device_get_global_priority(_: Option<&Device>) -> u32 {
    VK_QUEUE_GLOBAL_PRIORITY_MEDIUM
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_device_set_queue_type(device: Option<&Device>, queue: u32) -> Code {
    guard(|| {
        given(device)?;
        require(matches!(queue, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT))
    })
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_device_set_command_buffer(device: Option<&Device>, buffer: *mut c_void) {
    if let Some(Device(state)) = device {
        state.has_command_buffer.store(!buffer.is_null(), Ordering::Relaxed);
    }
}

/// # Safety
/// `callback` may be called with `userdata` and a text that lasts for that call.
#[unsafe(no_mangle)]
unsafe extern "C" fn pyrowave_device_report_performance_stats(
    device: Option<&Device>,
    callback: Option<unsafe extern "C" fn(*mut c_void, *const c_char)>,
    userdata: *mut c_void,
    reset: bool,
) {
    let Some(Device(state)) = device else { return };
    let times = {
        let mut times = state.times.lock().unwrap_or_else(PoisonError::into_inner);
        if reset { mem::take(&mut *times) } else { *times }
    };
    for (name, (frames, time)) in ["Encode", "Decode"].into_iter().zip(times) {
        if let Some(callback) = callback.filter(|_| frames > 0) {
            let mean = time.as_secs_f64() * 1e3 / frames as f64;
            let line =
                CString::new(format!("{name}: {mean:.3} ms per frame\n")).unwrap_or_default();
            // SAFETY: the caller vouches for the callback.
            unsafe { callback(userdata, line.as_ptr()) };
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn pyrowave_device_destroy(device: Option<Box<Device>>) {
    drop(device);
}
