//! The conversion, and one threadgroup of the kernel. More groups would repeat its stores.

use super::limits::{SATURATED, STEP};
use crate::shader::Threadgroup;
use crate::{Plane, PlaneMut};

/// The threadgroup is 32 x 1 x 8.
const COLUMNS: usize = 32;
const SLICES: usize = 8;

/// No trip of either loop depends on the counter, so all trips after the first repeat it. Of up
/// to 2^28 of them, the last few stand for the rest.
const TRIPS_RUN: i32 = 16;

fn saturate(x: f32) -> u32 {
    // Not `x.max(0.0)`: on Arm, that lets a signalling NaN through.
    if x >= 1.0 { x.min(SATURATED as f32) as u32 } else { 0 }
}

pub(super) fn saturate_all(input: &[f32], output: &mut [u32]) {
    for (output, &x) in output.iter_mut().zip(input) {
        *output = saturate(x);
    }
}

pub(super) fn threadgroup<const CHANNELS: usize>(
    source: Plane<'_, [f32; CHANNELS]>,
    destination: &mut PlaneMut<'_, [u32; 4]>,
    k: i32,
    n: i32,
) {
    let place = k as u32 as usize;
    let undefined = [[[0xdead_beef_u32; 4]; COLUMNS]; SLICES];
    let mut group = Threadgroup::<{ COLUMNS * SLICES }, i32, _>::new(undefined);

    group.phase(|thread, _, shared| shared[thread / COLUMNS][thread % COLUMNS] = [0; 4]);
    // The first loop only counts.
    group.phase(|thread, counter, _| {
        *counter = skip_ahead((thread / COLUMNS) as i32, k);
        while *counter < k {
            *counter = counter.wrapping_add(STEP);
        }
    });
    // The second has the same counter in every thread, as its barrier demands.
    let mut counter = skip_ahead(0, n);
    while counter < n {
        group.phase(|thread, _, shared| {
            shared[thread / COLUMNS][thread % COLUMNS] = read(source, place).map(saturate);
        });
        group.phase(|thread, _, shared| {
            if place < destination.width() && place < destination.height() {
                destination.row_mut(place)[place] = shared[thread / COLUMNS][thread % COLUMNS];
            }
        });
        counter = counter.wrapping_add(STEP);
    }
}

/// A counter that began at `start`, about [`TRIPS_RUN`] trips before it reaches `limit`.
fn skip_ahead(start: i32, limit: i32) -> i32 {
    start + (limit / STEP - TRIPS_RUN).max(0) * STEP
}

fn read<const CHANNELS: usize>(source: Plane<'_, [f32; CHANNELS]>, place: usize) -> [f32; 4] {
    let inside = place < source.width() && place < source.height();
    let stored = if inside { source.row(place)[place] } else { [0.0; CHANNELS] };
    let mut texel = [0.0, 0.0, 0.0, 1.0];
    texel[..CHANNELS].copy_from_slice(&stored);
    texel
}
