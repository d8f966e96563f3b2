//! The colour, sampling, presentation and conversion kernels: known values, and every backend
//! against the reference.

#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "cli")]
mod cli;
mod convert;
mod mct;
mod present;
mod sample;
mod sample_backends;
mod sample_intervals;

use bitmirror::{Backend, Execution, Threading};
use proptest::prelude::*;

fn on(backend: Backend) -> Execution {
    Execution::default().with_backend(backend).with_threading(Threading::Single)
}

fn reference() -> Execution {
    on(Backend::Reference)
}

fn every_backend() -> impl Iterator<Item = Execution> {
    Backend::available().map(on)
}

fn fast_backends() -> impl Iterator<Item = Execution> {
    every_backend().filter(|execution| execution.backend != Backend::Reference)
}

/// Runs `work` on three threads, however many cores there are.
fn threaded<T: Send>(work: impl FnOnce(Execution) -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.install(|| work(Execution::default()))
}

/// Bits to compare, in which all NaNs are one.
fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|x| if x.is_nan() { 0x7fc0_0000 } else { x.to_bits() }).collect()
}

/// Special values, ties, ordinary numbers and arbitrary bits.
fn hard_float() -> impl Strategy<Value = f32> + Clone {
    const EDGES: &[f32] = &[
        0.0,
        1e-45,
        1e-39,
        f32::MIN_POSITIVE,
        0.499_999_97,
        1.0,
        65504.0,
        65520.0,
        8_388_607.5,
        2_147_483_520.0,
        2_147_483_648.0,
        4_294_967_040.0,
        4_294_967_296.0,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
    ];
    prop_oneof![
        (prop::sample::select(EDGES), any::<bool>()).prop_map(|(x, flip)| if flip {
            -x
        } else {
            x
        }),
        (-64..64i16).prop_map(|quarters| f32::from(quarters) / 4.0),
        -1.5f32..2.5,
        -300f32..300.0,
        any::<u32>().prop_map(f32::from_bits),
    ]
}

/// Scattered values from 0 to 1, for inputs too large for a strategy.
fn noise(count: usize) -> Vec<f32> {
    (0..count as u64).map(|i| (common::scatter(i) >> 40) as f32 / 16_777_216.0).collect()
}
