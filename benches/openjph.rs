//! Times the colour transforms beside OpenJPH's, in place on planes that fit the first-level cache.
//!
//! OpenJPH is a peer in speed only. Its RCT works on integers, its forward ICT has fewer
//! multiplies, and neither inverse has addends. The bench calls the internal functions of
//! OpenJPH 0.9 (Debian's `libopenjph0.9`), whose signatures later versions changed.

#![allow(unsafe_code)]

use std::time::Instant;

use bitmirror::{Execution, Result, Threading, mct};
use libloading::Library;

const LIBRARY: &str = "libopenjph.so.0.9";
const INITIALISE: &str = "_ZN4ojph5local31init_colour_transform_functionsEv";
/// A multiple of 8, to which OpenJPH rounds its count up.
const PIXELS: usize = 2048;
/// Calls in a row, few enough that repeated transforms neither overflow nor reach subnormals.
const CALLS: usize = 32;

/// Three inputs, three outputs and a count. The RCT reads the words as i32.
type Theirs = unsafe extern "C" fn(*mut f32, *mut f32, *mut f32, *mut f32, *mut f32, *mut f32, u32);
type Ours = fn([&mut [f32]; 3], Execution) -> Result<()>;

/// OpenJPH needs 32-byte alignment. The spare values keep the planes from being 4096 bytes apart,
/// which makes loads wait for unrelated stores.
#[repr(align(64))]
struct Planes([[f32; PIXELS + 336]; 3]);

/// Seconds for one call.
fn time(planes: &mut Planes, mut call: impl FnMut([&mut [f32]; 3])) -> f64 {
    for (index, value) in planes.0.as_flattened_mut().iter_mut().enumerate() {
        *value = (index * 37 % 255) as f32 - 127.0;
    }
    let start = Instant::now();
    (0..CALLS).for_each(|_| call(planes.0.each_mut().map(|plane| &mut plane[..PIXELS])));
    start.elapsed().as_secs_f64() / CALLS as f64
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // SAFETY: loading OpenJPH runs only its C++ constructors.
    let library = match unsafe { Library::new(LIBRARY) } {
        Ok(library) => library,
        Err(error) => {
            println!("SKIPPED: {LIBRARY} cannot be loaded: {error}");
            return Ok(());
        }
    };
    // SAFETY: the mangled name says that the function takes nothing.
    unsafe { library.get::<unsafe extern "C" fn()>(INITIALISE)?() };

    let execution = Execution::default().with_threading(Threading::Single);
    println!("{PIXELS} pixels in place on {}, in Gpixel/s", execution.resolved_backend()?);
    let transforms: [(&str, &str, Ours); 4] = [
        ("forward RCT", "_ZN4ojph5local11rct_forwardE", mct::forward_rct),
        ("inverse RCT", "_ZN4ojph5local12rct_backwardE", |p, e| mct::inverse_rct(p, [1.0; 3], e)),
        ("forward ICT", "_ZN4ojph5local11ict_forwardE", mct::forward_ict),
        ("inverse ICT", "_ZN4ojph5local12ict_backwardE", |p, e| mct::inverse_ict(p, [1.0; 3], e)),
    ];
    let mut planes = Planes([[0.0; _]; 3]);
    for (name, symbol, ours) in transforms {
        // SAFETY: the symbol is a variable in which the call above stored such a function.
        let theirs = unsafe { **library.get::<*const Theirs>(symbol)? };
        let call_theirs = |planes: [&mut [f32]; 3]| {
            let [a, b, c] = planes.map(<[f32]>::as_mut_ptr);
            // SAFETY: each plane is aligned and holds `PIXELS` words; outputs may be the inputs.
            unsafe { theirs(a, b, c, a, b, c, PIXELS as u32) };
        };
        let (mut our_time, mut their_time) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..5000 {
            our_time = our_time.min(time(&mut planes, |planes| ours(planes, execution).unwrap()));
            their_time = their_time.min(time(&mut planes, call_theirs));
        }
        let [our_rate, their_rate] = [our_time, their_time].map(|time| PIXELS as f64 / time / 1e9);
        let ratio = our_rate / their_rate;
        println!("  {name}   bitmirror {our_rate:5.2}   OpenJPH {their_rate:5.2}   {ratio:.2}x");
    }
    Ok(())
}
