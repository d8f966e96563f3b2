//! Detiling and tiling a 3840x2160 surface and volumes on one core, beside a memcpy of as many bytes.
//!
//! `cargo bench --bench detile` runs criterion and then prints each rate as a share of memcpy's.
//! With `-- ratios` it prints that table alone. Buffers are plain `Vec<u8>`s.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bitmirror::detile::{Mode, Position, Surface, SurfaceOptions, detile};
use bitmirror::{Execution, PlaneMut, Threading};
use criterion::{Criterion, SamplingMode, Throughput};

/// Width, height and, for a volume, depth.
type Size = (u32, u32, Option<u32>);

const SURFACE: Size = (3840, 2160, None);

/// A large cube, a small one, and a fog volume whose sides are not whole blocks.
const VOLUMES: [Size; 3] = [(256, 256, Some(256)), (128, 128, Some(128)), (240, 135, Some(128))];

struct Case {
    surface: Surface,
    element_bytes: usize,
    tiled: Vec<u8>,
    linear: Vec<u8>,
    execution: Execution,
}

type Operation = fn(&mut Case);

const SURFACE_OPERATIONS: &[(&str, Operation)] = &[
    ("memcpy", Case::memcpy),
    ("detile", Case::detile),
    ("kernel", Case::kernel),
    ("rectangle", Case::rectangle),
    ("tile", Case::tile),
];

const VOLUME_OPERATIONS: &[(&str, Operation)] =
    &[("memcpy", Case::memcpy), ("detile", Case::detile), ("tile", Case::tile)];

impl Case {
    fn new(mode: u32, element_bytes: u32, (width, height, depth): Size) -> Self {
        let mode = Mode::from_number(mode).unwrap();
        let mut options = SurfaceOptions::default();
        options.depth = depth;
        let surface = Surface::new(mode, element_bytes, width, height, options).unwrap();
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
        let (width, height, _) = SURFACE;
        let (row_bytes, stride) = (bytes(width - 2), bytes(width - 1));
        let rows = PlaneMut::new(&mut self.linear, row_bytes, height as usize - 2, stride).unwrap();
        let corner = Position { x: 1, y: 1, ..Position::default() };
        self.surface.detile_rectangle(&self.tiled, corner, rows, self.execution).unwrap();
    }

    fn tile(&mut self) {
        self.surface.tile(&self.linear, 0, &mut self.tiled, self.execution).unwrap();
    }
}

/// Operations on one size, for each of some modes and element sizes.
struct Table {
    size: Size,
    cases: Vec<(u32, u32)>,
    operations: &'static [(&'static str, Operation)],
}

impl Table {
    fn all() -> impl Iterator<Item = Self> {
        let cases = |modes: &[u32], sizes: &[u32]| {
            let all = modes.iter().flat_map(|&mode| sizes.iter().map(move |&size| (mode, size)));
            all.filter(|&case| case != (24, 16)).collect()
        };
        let surface = Self {
            size: SURFACE,
            cases: cases(&[9, 27, 24], &[1, 2, 4, 8, 16]),
            operations: SURFACE_OPERATIONS,
        };
        let volumes = VOLUMES.map(|size| Self {
            size,
            cases: cases(&[0, 5, 9, 25, 26, 27], &[4, 8]),
            operations: VOLUME_OPERATIONS,
        });
        [surface].into_iter().chain(volumes)
    }

    fn name(&self) -> String {
        let (width, height, depth) = self.size;
        format!("{width}x{height}{}", depth.map(|depth| format!("x{depth}")).unwrap_or_default())
    }

    fn run_criterion(&self, criterion: &mut Criterion) {
        for &(mode, size) in &self.cases {
            let mut case = Case::new(mode, size, self.size);
            let mut group =
                criterion.benchmark_group(format!("{}, mode {mode}, {size} bpe", self.name()));
            group.sampling_mode(SamplingMode::Flat);
            group.throughput(Throughput::Bytes(case.linear.len() as u64));
            for &(name, operation) in self.operations {
                group.bench_function(name, |timer| timer.iter(|| operation(black_box(&mut case))));
            }
            group.finish();
        }
    }

    /// The operations take turns, so that a change in the machine's load reaches all of them.
    fn print_ratios(&self) {
        const ROUNDS: usize = 9;
        println!("{}, one core, best of {ROUNDS}, as a share of memcpy's rate", self.name());
        let names: String = self.operations.iter().map(|(name, _)| format!("{name:>11}")).collect();
        println!("mode  bpe{names}");
        for &(mode, size) in &self.cases {
            let mut case = Case::new(mode, size, self.size);
            let mut best = vec![f64::INFINITY; self.operations.len()];
            for _ in 0..ROUNDS {
                for (best, (_, operation)) in best.iter_mut().zip(self.operations) {
                    let start = Instant::now();
                    operation(black_box(&mut case));
                    *best = best.min(start.elapsed().as_secs_f64());
                }
            }
            let share = |time: &f64| format!("{:>9.0} %", 100.0 * best[0] / time);
            let shares: String = best[1..].iter().map(share).collect();
            println!(
                "{mode:>4}{size:>5}{:>6.1} GB/s{shares}",
                case.linear.len() as f64 / best[0] / 1e9
            );
        }
    }
}

fn run_criterion() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();
    Table::all().for_each(|table| table.run_criterion(&mut criterion));
    criterion.final_summary();
}

fn main() {
    let given = |word: &str| std::env::args().any(|argument| argument == word);
    if !given("ratios") {
        run_criterion();
    }
    // `cargo test --benches` passes no `--bench`, and wants no timing.
    if given("ratios") || given("--bench") {
        Table::all().for_each(|table| table.print_ratios());
    }
}
