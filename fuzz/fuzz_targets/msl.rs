//! Any text as MSL: translating it ends, without a panic.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(bitmirror::gpu::translated(text)));
