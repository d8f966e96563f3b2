//! Detiling and tiling, against addrlib's results and against the reference.

#[path = "../common/mod.rs"]
mod common;

mod addrlib;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod formats;
#[cfg(feature = "cli")]
mod identify;
mod kernel;
mod surface;

use bitmirror::{Backend, Execution, Threading};

/// What a buffer holds where nothing may be written.
const SENTINEL: u8 = 0xa5;

/// The input of addrlib's cases: a hash of each little-endian word's index.
fn noise(bytes: usize) -> Vec<u8> {
    let word = |index: u32| {
        let v = index.wrapping_mul(0x9e37_79b9);
        let v = (v ^ v >> 16).wrapping_mul(0x85eb_ca6b);
        let v = (v ^ v >> 13).wrapping_mul(0xc2b2_ae35);
        (v ^ v >> 16).to_le_bytes()
    };
    let mut noise = (1..=bytes.div_ceil(4) as u32).map(word).collect::<Vec<_>>().into_flattened();
    noise.truncate(bytes);
    noise
}

fn reference() -> Execution {
    Execution::default().with_backend(Backend::Reference)
}

/// Each fast backend, on one thread and on several.
fn fast_executions() -> impl Iterator<Item = Execution> {
    Backend::available().filter(|&backend| backend != Backend::Reference).flat_map(|backend| {
        [Threading::Single, Threading::Rayon]
            .map(|threading| Execution::default().with_backend(backend).with_threading(threading))
    })
}

fn executions() -> impl Iterator<Item = Execution> {
    fast_executions().chain([reference()])
}
