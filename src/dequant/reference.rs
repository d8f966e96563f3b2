//! The specification of `wavelet_dequant`, run as a GPU runs it.
//!
//! A threadgroup of 128 threads decodes one block. Thread `8 * cell + group` has one group of 4x2
//! coefficients. Planes and signs have no fixed places, so each thread finds its own by a scan.

use crate::bitstream::block::{ABSENT, BLOCK, cell_scale, quantiser};
use crate::shader::{Simdgroup, Threadgroup, texture};
use crate::{Coefficient, Execution, PlaneMut};

const THREADS: usize = 128;
const CELLS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Registers {
    /// Still without their signs.
    values: [f32; 8],
    non_zero: u32,
    /// The non-zero values of the lower lanes of the same simdgroup.
    signs_before: u32,
}

struct Shared {
    /// Where each cell's planes begin, in bytes from the record's start.
    planes_start: [u32; CELLS],
    signs_start: u32,
    /// First each simdgroup's count of signs, then the running total up to and with it.
    sign_scan: [u32; THREADS],
}

/// The payload from a block's record on. Like a robust GPU buffer it reads zeros past the end,
/// which only a scan split by narrow simdgroups can reach.
#[derive(Clone, Copy)]
struct Record<'a>(&'a [u8]);

impl Record<'_> {
    fn byte(self, at: u32) -> u8 {
        self.0.get(at as usize).copied().unwrap_or(0)
    }

    fn short(self, at: u32) -> u32 {
        u32::from(self.byte(at)) | u32::from(self.byte(at + 1)) << 8
    }

    fn coded_cells(self) -> u32 {
        self.short(0).count_ones()
    }

    /// A cell's control word and scale byte, or zeros if its bit in the ballot is clear.
    fn tables(self, cell: usize) -> (u32, u8) {
        let ballot = self.short(0);
        if ballot >> cell & 1 == 0 {
            return (0, 0);
        }
        let rank = (ballot & ((1 << cell) - 1)).count_ones();
        (self.short(8 + 2 * rank), self.byte(8 + 2 * self.coded_cells() + rank))
    }

    /// The plane bytes of the first `groups` groups of a cell.
    fn plane_bytes(self, cell: usize, groups: usize) -> u32 {
        let (control, scale_byte) = self.tables(cell);
        (0..groups).map(|group| u32::from(scale_byte & 15) + (control >> (2 * group) & 3)).sum()
    }
}

/// Runs one threadgroup for each block of a band that is not empty.
///
/// `simd_width` is a power of two up to 32. Below 16 the header scan is split between simdgroups
/// and the result is wrong, exactly as on such a GPU.
pub(crate) fn dispatch<T: Coefficient>(
    offsets: &[u32],
    payload: &[u8],
    output: PlaneMut<'_, T>,
    simd_width: usize,
    execution: Execution,
) {
    let columns = output.width().div_ceil(BLOCK);
    execution.for_each_stripe(output, BLOCK, |row, mut stripe| {
        for (column, &offset) in offsets[row * columns..][..columns].iter().enumerate() {
            let record = (offset != ABSENT).then(|| Record(&payload[4 * offset as usize..]));
            run_threadgroup(record, simd_width, |[x, y], value| {
                texture::write(&mut stripe, [BLOCK * column + x, y], value, execution.arithmetic);
            });
        }
    });
}

fn run_threadgroup(
    record: Option<Record<'_>>,
    simd_width: usize,
    mut write: impl FnMut([usize; 2], f32),
) {
    let shared = Shared { planes_start: [0; CELLS], signs_start: 0, sign_scan: [0; THREADS] };
    let mut threads = Threadgroup::<THREADS, Registers, _>::new(shared);
    let Some(record) = record else {
        return threads.phase(|thread, _, _| (0..8).for_each(|i| write(position(thread, i), 0.0)));
    };

    threads.simd_phase(simd_width, |simd, _, shared| scan_header(record, simd, shared));

    threads.simd_phase(simd_width, |simd, lanes, shared| {
        for (lane, registers) in lanes.iter_mut().enumerate() {
            registers.values = unsigned_values(record, simd.thread(lane), shared);
            registers.non_zero = registers.values.iter().filter(|&&v| v != 0.0).count() as u32;
        }
        let sums = simd.prefix_inclusive_sum(u32::MAX, |lane| lanes[lane].non_zero);
        for (registers, sum) in lanes.iter_mut().zip(sums) {
            registers.signs_before = sum - registers.non_zero;
        }
        shared.sign_scan[simd.index] = sums[simd.width - 1];
    });

    threads.simd_phase(simd_width, |simd, _, shared| scan_simdgroup_totals(simd, shared));

    threads.phase(|thread, registers, shared| {
        let earlier_simdgroups = match thread / simd_width {
            0 => 0,
            index => shared.sign_scan[index - 1],
        };
        let mut sign_bit = 8 * shared.signs_start + earlier_simdgroups + registers.signs_before;
        for (i, mut value) in registers.values.into_iter().enumerate() {
            if value != 0.0 {
                if record.byte(sign_bit / 8) >> (sign_bit % 8) & 1 == 1 {
                    value = -value;
                }
                sign_bit += 1;
            }
            write(position(thread, i), value);
        }
    });
}

/// Threads 0 to 15 take a cell each, and sum their sizes to find where each cell's planes begin.
fn scan_header(record: Record<'_>, simd: Simdgroup, shared: &mut Shared) {
    let active = simd.lanes_where(|thread| thread < CELLS);
    let size = |lane| record.plane_bytes(simd.thread(lane), 8);
    let sums = simd.prefix_inclusive_sum(active, size);
    for lane in simd.lanes(active) {
        let end = 8 + 3 * record.coded_cells() + sums[lane];
        shared.planes_start[simd.thread(lane)] = end - size(lane);
        if simd.thread(lane) == CELLS - 1 {
            shared.signs_start = end;
        }
    }
}

/// The second level of the sign scan: one thread for each simdgroup.
fn scan_simdgroup_totals(simd: Simdgroup, shared: &mut Shared) {
    let active = simd.lanes_where(|thread| thread < THREADS / simd.width);
    let sums = simd.prefix_inclusive_sum(active, |lane| shared.sign_scan[simd.thread(lane)]);
    // From 16 lanes up, simdgroup 0 holds all the totals. For narrower ones PyroWave has another
    // scan that gets the right sums, for which this carry stands.
    let carry = simd.thread(0).checked_sub(1).map_or(0, |before| shared.sign_scan[before]);
    for lane in simd.lanes(active) {
        shared.sign_scan[simd.thread(lane)] = carry + sums[lane];
    }
}

/// Gathers a thread's eight magnitudes from its planes, and scales them.
fn unsigned_values(record: Record<'_>, thread: usize, shared: &Shared) -> [f32; 8] {
    let (cell, group) = (thread / 8, thread % 8);
    let (control, scale_byte) = record.tables(cell);
    if control == 0 {
        return [0.0; 8];
    }
    let [start, end] =
        [group, group + 1].map(|g| shared.planes_start[cell] + record.plane_bytes(cell, g));
    let mut magnitudes = [0u32; 8];
    for plane in (start..end).map(|at| record.byte(at)) {
        for (i, magnitude) in magnitudes.iter_mut().enumerate() {
            *magnitude = *magnitude << 1 | u32::from(plane >> i & 1);
        }
    }
    let step = quantiser(record.byte(4)) * cell_scale(scale_byte);
    // The half puts the value in the middle of the interval that was truncated to it.
    magnitudes.map(|magnitude| if magnitude == 0 { 0.0 } else { (magnitude as f32 + 0.5) * step })
}

/// Where a thread's coefficient `i` lies in the block.
fn position(thread: usize, i: usize) -> [usize; 2] {
    let (cell, group) = (thread / 8, thread % 8);
    [8 * (cell % 4) + 4 * (group / 4) + i / 2, 8 * (cell / 4) + 2 * (group % 4) + i % 2]
}
