//! Fitting other lifting passes to a level's output.

use super::patch::{self, Line, Patch, Square, lift, pass, synthesise};
pub(crate) use super::patch::{Constants, RIGHT};
use crate::oracle::pattern::fit::{dot, minimise};
use crate::oracle::pattern::{Pattern, PatternKind, Step, list};
use crate::oracle::wavelet::{APRON, TILE};

/// The mean squared residual, in units of the noise, up to which a model leaves only rounding. Two
/// independent roundings leave 2.
const ROUNDING: f64 = 5.0;

const NAMES: [&str; 6] = ["K", "1/K", "δ", "γ", "β", "α"];

/// What `model` leaves of the port's output at the positions that `counts`, in units of the noise.
fn residuals(
    patches: &[Patch],
    counts: fn(usize) -> bool,
    model: impl Fn(&Square) -> Square,
) -> Vec<f64> {
    let mut residuals = Vec::new();
    for patch in patches {
        let made = model(&patch.input);
        let positions = patch::core().filter(|at| at.iter().all(|&at| counts(at - APRON)));
        residuals.extend(positions.map(|[x, y]| (made[y][x] - patch.output[y][x]) / patch.noise));
    }
    residuals
}

fn is_rounding(residuals: &[f64]) -> bool {
    dot(residuals, residuals) <= ROUNDING * residuals.len() as f64
}

pub(super) fn constants(patches: &[Patch]) -> Option<Pattern> {
    let left =
        |constants: &Constants| residuals(patches, |_| true, |input| synthesise(input, constants));
    fit_constants(left).map(|(_, pattern)| pattern)
}

/// The fewest changed constants that leave only rounding, if they do clearly better than the right
/// ones. `residuals` are in units of the noise that rounding makes.
pub(crate) fn fit_constants(
    residuals: impl Fn(&Constants) -> Vec<f64>,
) -> Option<(Constants, Pattern)> {
    const GAIN: &[&[usize]] = &[&[0, 1]];
    const ALL: &[&[usize]] = &[&[0], &[1], &[2], &[3], &[4], &[5]];
    let before = residuals(&RIGHT);
    let (count, before) = (before.len() as f64, dot(&before, &before));
    // Each parameter of a fit is the relative change of the constants that it lists.
    let fit = |start: Constants, parameters: &[&[usize]]| {
        let changed = |changes: &[f64]| {
            let mut constants = start;
            for (indices, change) in parameters.iter().zip(changes) {
                indices.iter().for_each(|&index| constants[index] *= 1.0 + change);
            }
            constants
        };
        let fit = minimise(parameters.len(), |changes| residuals(&changed(changes)));
        (fit.squares, changed(&fit.parameters))
    };
    let mut simple: Vec<_> = ALL.chunks(1).chain([GAIN]).map(|one| fit(RIGHT, one)).collect();
    simple.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A descent from the right constants does not reach those that have changed places.
    let orders = (0..256).map(|order: usize| [0, 2, 4, 6].map(|bit| 2 + (order >> bit & 3)));
    let starts =
        orders.filter(|order| (2..6).all(|index| order.contains(&index))).map(|[a, b, c, d]| {
            let start = [0, 1, a, b, c, d].map(|index| RIGHT[index]);
            let left = residuals(&start);
            (dot(&left, &left), start)
        });
    let (_, start) = starts.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let (scales, all) = (fit(RIGHT, &ALL[..2]), fit(start, ALL));
    let least = simple[0].0.min(scales.0).min(all.0);
    if !(least <= ROUNDING * count && before - least >= (before / 20.0).max(60.0)) {
        return None;
    }
    let is_as_good = |fit: &(f64, Constants)| fit.0 <= 1.03 * least + 20.0;
    let (_, constants) = [simple[0], scales, all].into_iter().find(is_as_good)?;
    let mut pattern = describe(&constants)?;
    if is_as_good(&simple[1]) {
        pattern.evidence += " A change of another constant fits as well.";
        pattern.steps = vec![Step::LiftingConstants, Step::Scaling];
    }
    Some((constants, pattern))
}

/// Says how `constants` differ from the right ones, unless a store that rounds toward zero would
/// look the same.
fn describe(constants: &Constants) -> Option<Pattern> {
    let change = |index: usize| constants[index] - RIGHT[index];
    let largest = (0..6).map(|index| change(index).abs()).fold(0.0, f64::max);
    let moved: Vec<_> = (0..6).filter(|&index| change(index).abs() > largest / 50.0).collect();
    let gain = constants[0] / RIGHT[0];
    if moved == [0, 1] && (constants[1] / RIGHT[1] - gain).abs() < 1e-9 {
        let text = format!("The output is {:.4} times the right one.", gain * gain);
        let pattern = Pattern::new(PatternKind::Ratio, text, &[Step::Scaling, Step::OutputStore]);
        return ((gain - 1.0).abs() > 2e-3).then_some(pattern);
    }
    let twin = |index: usize| {
        (0..6).find(|&other| other != index && (constants[index] / RIGHT[other] - 1.0).abs() < 2e-3)
    };
    let each = moved.iter().map(|&index| {
        let (value, name) = (constants[index], NAMES[index]);
        let note =
            twin(index).map(|other| format!(", the value of {}", NAMES[other])).unwrap_or_default();
        format!("{name} by {:+.1e} (from {:.5} to {value:.5}{note})", change(index), RIGHT[index])
    });
    let text = format!(
        "A fit of the constants moves {}, and then only rounding is left.",
        list(each.collect())
    );
    let mut steps = match moved.iter().filter(|&&index| index < 2).count() {
        0 => vec![Step::LiftingConstants],
        scales if scales == moved.len() => vec![Step::Scaling],
        _ => vec![Step::LiftingConstants, Step::Scaling],
    };
    // Steps that are missing, or in the wrong order or place, can amount to other constants.
    let is_exchange = moved.iter().all(|&index| twin(index).is_some());
    let is_missing = moved.iter().any(|&index| constants[index].abs() < 1e-3);
    let are_several = moved.iter().filter(|&&index| index >= 2).count() > 1;
    if is_missing || are_several && largest >= 2e-3 && !is_exchange {
        steps.insert(0, Step::LiftingSteps);
    }
    if moved.len() > 1 && largest < 2e-3 {
        steps.push(Step::Precision);
    }
    Some(Pattern::new(PatternKind::LiftingConstant, text, &steps))
}

/// The passes are right, but the samples of each 2x2 change places as a pass writes them back.
pub(super) fn transposes(patches: &[Patch]) -> Option<Pattern> {
    patch::are_gross(patches).then_some(())?;
    // Two bits for each place of a 2x2 say which place its sample comes from.
    const UNMOVED: usize = 0b11_10_01_00;
    let moved = |square: Square, order: usize| -> Square {
        std::array::from_fn(|y| {
            std::array::from_fn(|x| {
                let from = order >> (2 * (x % 2 + y % 2 * 2));
                square[y & !1 | from >> 1 & 1][x & !1 | from & 1]
            })
        })
    };
    let fits = |patches: &[Patch], [first, second]: [usize; 2]| {
        let one = |input: &Square, order| moved(pass(input, |line| lift(line, &RIGHT)), order);
        is_rounding(&residuals(patches, |_| true, |input| one(&one(input, first), second)))
    };
    let mut orders = (0..256).flat_map(|order| [[order, order], [order, UNMOVED]]);
    let [order, _] = orders.find(|&orders| fits(&patches[..1], orders) && fits(patches, orders))?;
    let order = [0, 2, 4, 6].map(|bit| (order >> bit & 3).to_string()).join(" ");
    let text = format!(
        "The lifting is right, but between the passes each 2x2 of samples takes the order {order}."
    );
    Some(Pattern::new(PatternKind::Permutation, text, &[Step::Transpose]))
}

/// Both passes apply one filter, with other taps for even and for odd samples, but the wrong one.
pub(super) fn filter(patches: &[Patch]) -> Option<Pattern> {
    const TAPS: usize = 2 * APRON + 1;
    patch::are_gross(patches).then_some(())?;
    let model = |changes: &[f64]| {
        let filter = |line: &mut Line| {
            let input = *line;
            lift(line, &RIGHT);
            for at in APRON..TILE - APRON {
                line[at] += dot(&changes[at % 2 * TAPS..][..TAPS], &input[at - APRON..]);
            }
        };
        // At the ends of a thread's run of 8 samples, steps in the wrong order miss their neighbours.
        residuals(
            patches,
            |at| (2..6).contains(&(at % 8)),
            |input| pass(&pass(input, filter), filter),
        )
    };
    let fit = minimise(2 * TAPS, model);
    let text = "Both passes apply the same linear filter, but it is not the 9/7 wavelet's, and no constants were found that give it.";
    (!is_rounding(&model(&[0.0; 2 * TAPS])) && is_rounding(&model(&fit.parameters))).then(|| {
        Pattern::new(PatternKind::Filter, text, &[Step::LiftingSteps, Step::LiftingConstants])
    })
}
