//! The parts of a level on which models of the transform are fitted.
//!
//! A patch is the top left 24x24 of a tile's output, with the 32x32 inputs that it depends on. The
//! kernel loads and lifts the rest of a tile with other code, which may not share a fault.

use super::SeenLevel;
use crate::bitstream::wavelet::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};
use crate::oracle::wavelet::{APRON, TILE};

/// The side of a patch's output.
pub(super) const CORE: usize = TILE - 2 * APRON;

/// How many patches are fitted.
const PATCHES: usize = 8;

/// The factors on even and on odd samples, and then those of the four lifting steps in their order.
pub(crate) type Constants = [f64; 6];

pub(crate) const RIGHT: Constants =
    [K as f64, INV_K as f64, DELTA as f64, GAMMA as f64, BETA as f64, ALPHA as f64];

pub(super) type Line = [f64; TILE];
pub(super) type Square = [Line; TILE];

pub(super) struct Patch {
    /// Where its output begins in the level.
    pub(super) origin: [usize; 2],
    /// The interleaved inputs, by row. Here and in `output`, `origin` lies an apron from the corner.
    pub(super) input: Square,
    /// The port's output, less the DC shift and what the reference's own rounding adds.
    pub(super) output: Square,
    /// The root mean square of the errors that rounding alone would make.
    pub(super) noise: f64,
    /// The mean square of the port's errors, in units of `noise`.
    pub(super) badness: f64,
}

pub(super) fn lift(line: &mut Line, constants: &Constants) {
    line.iter_mut().enumerate().for_each(|(at, sample)| *sample *= constants[at % 2]);
    for (step, factor) in constants[2..].iter().enumerate() {
        for at in (2 + step..TILE - 1 - step).step_by(2) {
            line[at] -= factor * (line[at - 1] + line[at + 1]);
        }
    }
}

/// Applies `filter` to each column, and returns the result transposed, as a pass of the kernel does.
pub(super) fn pass(rows: &Square, filter: impl Fn(&mut Line)) -> Square {
    std::array::from_fn(|x| {
        let mut column = std::array::from_fn(|y| rows[y][x]);
        filter(&mut column);
        column
    })
}

pub(super) fn synthesise(input: &Square, constants: &Constants) -> Square {
    pass(&pass(input, |line| lift(line, constants)), |line| lift(line, constants))
}

/// The x and y of each output sample in a patch's squares.
pub(super) fn core() -> impl Iterator<Item = [usize; 2]> {
    (0..CORE * CORE).map(|at| [APRON + at % CORE, APRON + at / CORE])
}

impl Patch {
    /// The patch at `origin`, unless it holds a value that is not finite, or nothing but zeros.
    fn new(level: &SeenLevel<'_>, origin: [usize; 2]) -> Option<Self> {
        let [left, top] = origin.map(|at| at as isize - APRON as isize);
        let input: Square = std::array::from_fn(|y| {
            std::array::from_fn(|x| level.input([left + x as isize, top + y as isize]))
        });
        let mut output = synthesise(&input, &RIGHT);
        let mut squares = [0.0; 4];
        for [x, y] in core() {
            let pair = level.pair([origin[0] + x - APRON, origin[1] + y - APRON]);
            let [expected, found] = pair.map(|sample| f64::from(sample) - f64::from(level.shift));
            let terms = [expected - output[y][x], expected, found, found - expected];
            squares.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * term);
            output[y][x] += found - expected;
        }
        let [rounding, expected, found, error] =
            squares.map(|sum| (sum / (CORE * CORE) as f64).sqrt());
        // The port may round to f16 where the reference does not, and its values may be larger.
        let noise = rounding.max(expected / 4096.0) * (found / expected).max(1.0);
        let badness = (error / noise).powi(2);
        (noise.is_finite() && badness.is_finite()).then_some(Self {
            origin,
            input,
            output,
            noise,
            badness,
        })
    }
}

/// The patches with the largest errors. Those at the borders are taken only if there are no others.
pub(super) fn worst(level: &SeenLevel<'_>) -> Vec<Patch> {
    let sizes = [level.found.width, level.found.height];
    let [xs, ys] = [0, 1].map(|axis| {
        let end = sizes[axis].min(level.coded_size()[axis] - APRON);
        let mut starts: Vec<_> =
            (0..end).step_by(TILE).filter(|start| start + CORE <= end).collect();
        if starts.len() > 1 {
            starts.remove(0);
        }
        starts
    });
    let mut patches: Vec<Patch> = Vec::new();
    for origin in ys.iter().flat_map(|&y| xs.iter().map(move |&x| [x, y])) {
        patches.extend(Patch::new(level, origin).filter(|patch| patch.badness > 0.0));
        patches.sort_by(|a, b| b.badness.total_cmp(&a.badness));
        patches.truncate(PATCHES);
    }
    patches
}

/// Whether the errors are too large to be rounding.
pub(super) fn are_gross(patches: &[Patch]) -> bool {
    patches.iter().map(|patch| patch.badness).sum::<f64>() > 100.0 * patches.len() as f64
}
