//! Detiling and tiling a 3840x2160 surface on one core, beside a memcpy of as many bytes.
//!
//! `cargo bench --bench detile` runs criterion and then prints each rate as a share of memcpy's.
//! With `-- ratios` it prints that table alone. Buffers are plain `Vec<u8>`s.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bitmirror::detile::{Mode, Position, Surface, SurfaceOptions, detile};
use bitmirror::{Execution, PlaneMut, Threading};
use criterion::{Criterion, SamplingMode, Throughput};

const WIDTH: u32 = 3840;
const HEIGHT: u32 = 2160;

struct Case {
    surface: Surface,
    element_bytes: usize,
    tiled: Vec<u8>,
    linear: Vec<u8>,
    execution: Execution,
}

type Operation = fn(&mut Case);

const OPERATIONS: [(&str, Operation); 5] = [
    ("memcpy", Case::memcpy),
    ("detile", Case::detile),
    ("kernel", Case::kernel),
    ("rectangle", Case::rectangle),
    ("tile", Case::tile),
];

impl Case {
    fn new(mode: u32, element_bytes: u32) -> Self {
        let mode = Mode::from_number(mode).unwrap();
        let options = SurfaceOptions::default();
        let surface = Surface::new(mode, element_bytes, WIDTH, HEIGHT, options).unwrap();
        Self {
            tiled: vec![1; surface.tiled_bytes()],
            linear: vec![2; surface.level(0).unwrap().linear_bytes],
            surface,
            element_bytes: element_bytes as usize,
            execution: Execution::default().with_threading(Threading::Single),
        }
    }

    fn memcpy(&mut self) {
        let bytes = self.linear.len();
        self.linear.copy_from_slice(&self.tiled[..bytes]);
    }

    fn detile(&mut self) {
        self.surface.detile(&self.tiled, 0, &mut self.linear, self.execution).unwrap();
    }

    /// From tables, whose making and checking is timed too.
    fn kernel(&mut self) {
        let dispatch = self.surface.dispatch(0, 0).unwrap();
        let (tables, parameters) = (dispatch.tables(), &dispatch.parameters);
        detile(&self.tiled, tables, parameters, 1, &mut self.linear, self.execution).unwrap();
    }

    /// All but one element on every side, into rows that start at odd places in their lines.
    fn rectangle(&mut self) {
        let bytes = |elements: u32| elements as usize * self.element_bytes;
        let (row_bytes, stride) = (bytes(WIDTH - 2), bytes(WIDTH - 1));
        let rows = PlaneMut::new(&mut self.linear, row_bytes, HEIGHT as usize - 2, stride).unwrap();
        let corner = Position { x: 1, y: 1, ..Position::default() };
        self.surface.detile_rectangle(&self.tiled, corner, rows, self.execution).unwrap();
    }

    fn tile(&mut self) {
        self.surface.tile(&self.linear, 0, &mut self.tiled, self.execution).unwrap();
    }
}

/// Each mode and element size.
fn cases() -> impl Iterator<Item = (u32, u32)> {
    let all = [9, 27, 24].into_iter().flat_map(|mode| [1, 2, 4, 8, 16].map(|size| (mode, size)));
    all.filter(|&case| case != (24, 16))
}

fn run_criterion() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    for (mode, size) in cases() {
        let mut case = Case::new(mode, size);
        let mut group = criterion.benchmark_group(format!("mode {mode}, {size} bpe"));
        group.sampling_mode(SamplingMode::Flat);
        group.throughput(Throughput::Bytes(case.linear.len() as u64));
        for (name, operation) in OPERATIONS {
            group.bench_function(name, |timer| timer.iter(|| operation(black_box(&mut case))));
        }
        group.finish();
    }
    criterion.final_summary();
}

/// The operations take turns, so that a change in the machine's load reaches all of them.
fn print_ratios() {
    const ROUNDS: usize = 9;
    println!("{WIDTH}x{HEIGHT}, one core, best of {ROUNDS}, as a share of memcpy's rate");
    let names: String = OPERATIONS.iter().map(|(name, _)| format!("{name:>11}")).collect();
    println!("mode  bpe{names}");
    for (mode, size) in cases() {
        let mut case = Case::new(mode, size);
        let mut best = [f64::INFINITY; OPERATIONS.len()];
        for _ in 0..ROUNDS {
            for (best, (_, operation)) in best.iter_mut().zip(OPERATIONS) {
                let start = Instant::now();
                operation(black_box(&mut case));
                *best = best.min(start.elapsed().as_secs_f64());
            }
        }
        let [memcpy, others @ ..] = best;
        let shares = others.map(|time| format!("{:>9.0} %", 100.0 * memcpy / time)).concat();
        println!("{mode:>4}{size:>5}{:>6.1} GB/s{shares}", case.linear.len() as f64 / memcpy / 1e9);
    }
}

fn main() {
    let given = |word: &str| std::env::args().any(|argument| argument == word);
    if !given("ratios") {
        run_criterion();
    }
    // `cargo test --benches` passes no `--bench`, and wants no timing.
    if given("ratios") || given("--bench") {
        print_ratios();
    }
}
