//! A right picture whose samples are in the wrong places.

use crate::base::rng::Rng;
use crate::oracle::coding::{Coding, PLANE_NAMES};
use crate::oracle::difference::error;
use crate::oracle::explain::cause::Cause;
use crate::oracle::explain::fault::{Fault, Source, Suspects, suspects};
use crate::oracle::explain::score::Bar;
use crate::oracle::explain::trial::Trial;
use crate::oracle::wavelet::coded_size;
use crate::pyrowave::Shape;

/// How many samples of each sort are looked at to choose a plane's move.
const PROBES: usize = 96;

/// The largest shift along both axes at once, and along one.
const SHIFTS: [isize; 2] = [16, 64];

/// What happened to one plane.
#[derive(Clone, Copy, PartialEq)]
enum Move {
    None,
    /// Along each axis, the length within which it is reversed.
    Flip([Option<usize>; 2]),
    Transpose,
    /// To the right and down. What enters at the edge is unknown.
    Shift([isize; 2]),
    /// The samples from one row to the next as it was written, and as it was read.
    Pitch {
        written: usize,
        read: usize,
    },
    /// Read from an unknown place, since the plane before it has another length.
    Lost,
}

impl Move {
    /// Where the sample at `[x, y]` comes from, if from inside the plane.
    #[inline]
    fn origin(self, [x, y]: [usize; 2], (width, height): (usize, usize)) -> Option<[usize; 2]> {
        let reversed = |at: usize, len: Option<usize>| len.map_or(at, |len| len - 1 - at);
        let [x, y] = match self {
            Self::None => [x, y],
            Self::Flip([across, down]) => [reversed(x, across), reversed(y, down)],
            Self::Transpose => [y, x],
            Self::Shift([right, down]) => {
                [x.checked_add_signed(-right)?, y.checked_add_signed(-down)?]
            }
            Self::Pitch { written, read } => [(y * read + x) % written, (y * read + x) / written],
            Self::Lost => return None,
        };
        (x < width && y < height).then_some([x, y])
    }

    fn describe(self, (width, height): (usize, usize)) -> String {
        match self {
            Self::None => "in place".into(),
            Self::Flip([across, down]) => {
                let how = match (across, down) {
                    (None, _) => "upside down",
                    (_, None) => "mirrored left to right",
                    _ => "upside down and mirrored",
                };
                let coded =
                    across.is_some_and(|len| len > width) || down.is_some_and(|len| len > height);
                format!("{how}{}", if coded { " within the coded size" } else { "" })
            }
            Self::Transpose => "transposed".into(),
            Self::Shift([right, down]) => format!("moved by {right:+} in x and {down:+} in y"),
            Self::Pitch { written, read } => {
                format!(
                    "written with rows {written} samples apart, but read with them {read} apart"
                )
            }
            Self::Lost => "not accounted for".into(),
        }
    }
}

struct Moved {
    shape: Shape,
    cause: Cause,
    advice: &'static str,
    planes: [Move; 3],
}

impl Fault for Moved {
    fn source(&self, plane: usize, at: [usize; 2]) -> Option<Source> {
        let origin = self.planes[plane].origin(at, self.shape.plane_size(plane));
        Some(origin.map_or(Source::Unknown, |at| Source::At(plane, at)))
    }

    /// In a smooth picture, a shift of its own for each plane can mimic much else.
    fn bar(&self) -> Bar {
        let [y, cb, cr] = self.planes;
        let agree = match (y, cb) {
            (Move::Shift(luma), Move::Shift(chroma)) => {
                luma == chroma || (0..2).all(|i| (2 * chroma[i] - luma[i]).abs() <= 1)
            }
            _ => true,
        };
        if self.cause != Cause::Shift || (agree && cb == cr) { Bar::Usual } else { Bar::Exact }
    }

    fn describe(&self, _: Coding) -> (Cause, String) {
        let [y, cb, cr] = [0, 1, 2].map(|i| self.planes[i].describe(self.shape.plane_size(i)));
        let claim = match (y == cb, cb == cr) {
            (true, true) => format!("The picture is {y}."),
            (_, true) => format!("Y is {y}; Cb and Cr are {cb}."),
            _ => {
                let each = PLANE_NAMES
                    .iter()
                    .zip([y, cb, cr])
                    .map(|(name, how)| format!("{name} is {how}"));
                format!("{}.", each.collect::<Vec<_>>().join("; "))
            }
        };
        (self.cause.clone(), format!("{claim}{}", self.advice))
    }
}

/// Positions from all over a plane: some of any sample, some of errors, some of gross errors.
fn probes(trial: &Trial<'_>, plane: usize) -> Vec<[usize; 2]> {
    let (errors, mut rng) = (&trial.errors[plane], Rng::new(0x9e0));
    let mut probes = Vec::new();
    for _ in 0..PROBES {
        for above in [trial.coding.rounding(), 0.0, -1.0] {
            let mut tries =
                (0..256).map(|_| rng.within(0..=errors.samples.len() as u32 - 1) as usize);
            probes.extend(tries.find(|&at| errors.samples[at].abs() > above));
        }
    }
    probes.into_iter().map(|at| [at % errors.width, at / errors.width]).collect()
}

/// The move that takes the most error from a plane's probes, if any takes much.
fn best_move(trial: &Trial<'_>, plane: usize, moves: impl Iterator<Item = Move>) -> Option<Move> {
    let (coding, size, probes) =
        (trial.coding, trial.shape.plane_size(plane), probes(trial, plane));
    let at = |[x, y]: [usize; 2]| y * size.0 + x;
    let weight = |error: f32| (error.abs() / coding.rounding()).min(4.0);
    let gain = |candidate: Move| {
        let (mut before, mut after, mut misses) = (0.0, 0.0, 0);
        for &probe in &probes {
            let Some(origin) = candidate.origin(probe, size) else { continue };
            let moved =
                coding.store(trial.values[plane].samples[at(origin)], trial.base.arithmetic);
            let left = weight(error(moved, trial.candidate[plane].samples[at(probe)]));
            misses += usize::from(left > 2.0);
            if misses > PROBES / 16 {
                return None;
            }
            before += weight(trial.errors[plane].samples[at(probe)]);
            after += left;
        }
        // A miss counts double, so that a move cannot win by covering more probes less well.
        (before > 2.0 * after).then_some((candidate, before - 2.0 * after))
    };
    moves
        .filter_map(gain)
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map(|best| best.0)
}

/// The planes each with their best move, and then also with `otherwise` for those that have none.
fn moved<I: Iterator<Item = Move>>(
    trial: &Trial<'_>,
    (cause, advice): (Cause, &'static str),
    otherwise: impl Fn(Move) -> Option<Move>,
    moves: impl Fn(usize) -> I,
) -> Suspects {
    let found = [0, 1, 2].map(|plane| best_move(trial, plane, moves(plane)));
    let Some(first) = found.into_iter().flatten().next() else { return Vec::new() };
    let fallbacks = [Some(Move::None), otherwise(first)].into_iter().flatten();
    let mut variants: Vec<_> = fallbacks.map(|other| found.map(|m| m.unwrap_or(other))).collect();
    variants.dedup();
    let shape = trial.shape;
    suspects(variants.into_iter().map(|planes| Moved {
        shape,
        cause: cause.clone(),
        advice,
        planes,
    }))
}

pub(super) fn flips(trial: &Trial<'_>) -> Suspects {
    moved(
        trial,
        (Cause::Flip, ""),
        |_| None,
        |plane| {
            let sizes = [trial.shape.plane_size(plane), coded_size(trial.shape, plane)];
            let flips = sizes.into_iter().flat_map(|(width, height)| {
                [[None, Some(height)], [Some(width), None], [Some(width), Some(height)]]
                    .map(Move::Flip)
            });
            flips.chain([Move::Transpose])
        },
    )
}

pub(super) fn shifts(trial: &Trial<'_>) -> Suspects {
    let [both, one] = SHIFTS;
    let mut shifts: Vec<_> = (-one..=one).flat_map(|x| (-one..=one).map(move |y| [x, y])).collect();
    shifts.retain(|&[x, y]| (x == 0) != (y == 0) || (x != 0 && x.abs().max(y.abs()) <= both));
    shifts.sort_by_key(|[x, y]| x.abs() + y.abs());
    // A plane too smooth to show its shift is taken to have moved with the others.
    moved(trial, (Cause::Shift, ""), Some, |plane| {
        let (width, height) = trial.shape.plane_size(plane);
        let keeps_most = move |[x, y]: &&[isize; 2]| {
            2 * x.unsigned_abs() < width && 2 * y.unsigned_abs() < height
        };
        shifts.iter().filter(keeps_most).map(|&by| Move::Shift(by))
    })
}

pub(super) fn pitches(trial: &Trial<'_>) -> Suspects {
    let advice = " Copy row by row, at the pitch that the API reports.";
    moved(
        trial,
        (Cause::Stride, advice),
        |_| Some(Move::Lost),
        |plane| {
            let width = trial.shape.plane_size(plane).0;
            let pitches = (width + 1..=2 * width + 512).chain((width.div_ceil(2)..width).rev());
            pitches.flat_map(move |pitch| {
                [(pitch, width), (width, pitch)]
                    .map(|(written, read)| Move::Pitch { written, read })
            })
        },
    )
}
