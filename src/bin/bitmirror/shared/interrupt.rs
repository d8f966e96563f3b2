//! Ctrl-C, after which the user must hear where an unfinished output is.

use std::sync::Once;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use bitmirror::files::{describe_unfinished, interruption};
use signal_hook::consts::{SIGINT, SIGTERM};

const PERIOD: Duration = Duration::from_millis(50);

/// Catches the signals. A thread looks for them, since the main one may be waiting for a pipe.
pub fn watch() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, interruption(), signal as usize)?;
    }
    thread::Builder::new().spawn(|| {
        while interruption().load(Ordering::SeqCst) == 0 {
            thread::sleep(PERIOD);
        }
        // The main thread gets a moment to close a window that it is waiting for.
        thread::sleep(2 * PERIOD);
        end_if_interrupted();
    })?;
    Ok(())
}

/// Ends the process by the signal that came, if one did, so that a shell's loop stops too.
pub fn end_if_interrupted() {
    static END: Once = Once::new();
    let signal = interruption().load(Ordering::SeqCst);
    if signal != 0 {
        END.call_once(|| {
            if let Some(unfinished) = describe_unfinished() {
                super::exit::say("interrupted", unfinished);
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        });
    }
}
