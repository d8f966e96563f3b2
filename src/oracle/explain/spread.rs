//! Telling small errors that are rounding from small errors that are a fault.
//!
//! Where a code differs says little, since a whole flat area can round the other way. So each
//! sample is held against the reference's value *before* its rounding, and only those that no
//! ordinary rounding of that value gives are looked at. `docs/internals/diagnosis.md` has the limits.

use std::collections::HashSet;

use super::arithmetic;
use super::fault::Sound;
use super::model::Model;
use super::model::blocks::Blocks;
use super::region::Regions;
use crate::oracle::coding::{Coding, Planes, zip};
use crate::oracle::difference::{Difference, Spread};
use crate::pyrowave::decode::reference::Image;
use crate::pyrowave::{Frame, PixelFormat};
use crate::{Arithmetic, Backend, Execution, Precision, Result, UnormStore};

/// Errors above this many 8-bit codes are not assessed: nobody takes them for rounding.
const LARGEST: f32 = 16.0;

/// Fewer samples than this show no structure.
const FEWEST: usize = 8;

/// How far `found` is beyond any ordinary rounding of `value`, with its sign, or else 0.
fn excess(value: f32, found: f32, coding: Coding, arithmetic: Arithmetic) -> f32 {
    // Graphics APIs let a store miss the nearest code by a tenth of one.
    let (value, of_store) = match coding.bits {
        Some(_) => (value.clamp(0.0, 1.0), 0.6 / coding.top()),
        None => (value, 0.0),
    };
    let steps = if arithmetic.precision.lifts_in_half() { 8.0 } else { 1.5 };
    let of_transform = steps * (value - 0.5).abs().max(0.125) / 1024.0;
    let error = found / coding.top() - value;
    if error.abs() > of_store + of_transform { error } else { 0.0 }
}

/// How the samples of `excess` that are not zero lie.
fn classify(excess: &Image) -> Spread {
    let Image { width, height, ref samples } = *excess;
    let positions =
        || (0..samples.len()).filter(|&at| samples[at] != 0.0).map(|at| [at % width, at / width]);
    let count = positions().count();
    if count < FEWEST {
        return Spread::Scattered;
    }
    // Whether a zone with this share of the area holds nearly all of them, by more than chance.
    let holds = |inside: usize, share: f64| {
        10 * inside >= 9 * count && share <= 0.5 && share.powf(inside as f64) <= 1e-5
    };
    for reach in [8, 32] {
        let inner = width.saturating_sub(2 * reach) * height.saturating_sub(2 * reach);
        let is_near =
            |&[x, y]: &[usize; 2]| x.min(y).min(width - 1 - x).min(height - 1 - y) < reach;
        if holds(positions().filter(is_near).count(), 1.0 - inner as f64 / samples.len() as f64) {
            return Spread::Border;
        }
    }
    let mut phases = [[0; 32]; 32];
    positions().for_each(|[x, y]| phases[y % 32][x % 32] += 1);
    // The columns, or the rows, that hold the most.
    let busiest = |axis: usize| {
        let mut lines: Vec<usize> = (0..32).collect();
        let total =
            |line: usize| (0..32).map(|i| [phases[i][line], phases[line][i]][axis]).sum::<usize>();
        lines.sort_by_key(|&line| total(line));
        lines.split_off(24)
    };
    let [columns, rows] = [0, 1].map(busiest);
    let inside =
        positions().filter(|[x, y]| columns.contains(&(x % 32)) || rows.contains(&(y % 32)));
    let tiles: HashSet<_> = positions().map(|at| at.map(|at| at / 32)).collect();
    if count >= 64 && tiles.len() >= 6 && holds(inside.count(), 1.0 - 0.75 * 0.75) {
        return Spread::Tiles;
    }
    let (mut alike, mut unlike) = (0, 0);
    for [x, y] in positions() {
        for [other_x, other_y] in [[x + 1, y], [x, y + 1]] {
            if other_x < width && other_y < height {
                let product = samples[y * width + x].signum() * samples[other_y * width + other_x];
                alike += usize::from(product > 0.0);
                unlike += usize::from(product < 0.0);
            }
        }
    }
    let by_chance = 2.0 * (count as f64).powi(2) / samples.len() as f64;
    let enough = (count / 4).max(FEWEST);
    let is_clustered = alike + unlike >= enough && (alike + unlike) as f64 >= 8.0 * by_chance;
    if alike >= unlike + enough || is_clustered { Spread::Patches } else { Spread::Scattered }
}

/// Whether a plane is the reference's in nearly every code, except along its borders. The errors
/// there may each be small enough for rounding, but another rounding would not spare the inside.
fn spares_the_inside(
    values: &Image,
    found: &Image,
    coding: Coding,
    arithmetic: Arithmetic,
) -> bool {
    const REACH: usize = 32;
    let (width, height) = (found.width, found.height);
    // For the left, right, top and bottom strip, and last for the rest: samples and differences.
    let mut counts = [[0; 2]; 5];
    // The values inside that another rounding would have moved. A flat area has only one.
    let mut delicate = HashSet::new();
    for (at, (&value, &sample)) in values.samples.iter().zip(&found.samples).enumerate() {
        let (x, y) = (at % width, at / width);
        let distances = [x, width - 1 - x, y, height - 1 - y, REACH - 1];
        let part = (0..5).min_by_key(|&part| distances[part]).unwrap_or(4);
        let differs = coding.store(value, arithmetic) != sample;
        counts[part] = [counts[part][0] + 1, counts[part][1] + usize::from(differs)];
        if part == 4 && !differs && ((value * coding.top()).fract() - 0.5).abs() < 0.1 {
            delicate.insert(value.to_bits());
        }
    }
    let [inside, wrong_inside] = counts[4].map(|count| count as f64);
    let stands_out = |&[all, wrong]: &[usize; 2]| {
        let rate = wrong as f64 / all as f64;
        wrong >= 64 && rate >= 0.01 && rate >= 10.0 * wrong_inside / inside
    };
    coding.bits == Some(8) && delicate.len() >= 32 && counts[..4].iter().any(stands_out)
}

/// Whether another GPU's arithmetic, or another precision, makes what looked like a structure.
fn is_other_arithmetic(
    frame: &Frame<'_>,
    coding: Coding,
    candidate: &Planes,
    excesses: &Planes,
) -> Result<bool> {
    let (blocks, regions) = (Blocks::new(frame)?, Regions::new(frame.header.shape, excesses));
    let model = Model::new(&blocks, &Sound);
    let explains = |arithmetic: Arithmetic| {
        let (mut before, mut after) = (0, 0);
        for region in &regions.survey {
            let (found, known) = (&candidate[region.plane], &excesses[region.plane]);
            for ([x, y], value) in region.positions().zip(model.values(region, arithmetic)) {
                let at = y * found.width + x;
                before += usize::from(known.samples[at] != 0.0);
                // The allowance for f16 lifting would excuse faults, and its model needs none.
                after +=
                    usize::from(excess(value, found.samples[at], coding, Arithmetic::SPEC) != 0.0);
            }
        }
        after <= before / 20
    };
    Ok(arithmetic::all(Coding::new(PixelFormat::YuvF32)?).into_iter().any(explains))
}

/// Sets the spread of each of a comparison's `planes` that has small errors.
pub(super) fn assess(
    frame: &Frame<'_>,
    coding: Coding,
    picture: &[u8],
    execution: Execution,
    planes: &mut [Difference; 3],
) -> Result<()> {
    let largest = planes.iter().map(|plane| plane.largest).fold(0.0, f64::max);
    if largest == 0.0 || largest > f64::from(LARGEST * coding.rounding()) {
        return Ok(());
    }
    // The backend that the caller chose may lack the other arithmetics that are tried below.
    let execution = execution.with_backend(Backend::Auto);
    let (shape, floats) = (frame.header.shape, Coding::new(PixelFormat::YuvF32)?);
    let arithmetic =
        if execution.arithmetic.fixed_point { Arithmetic::SPEC } else { execution.arithmetic };
    let values =
        floats.unpack(shape, &floats.decode(frame, execution.with_arithmetic(arithmetic))?)?;
    let candidate = coding.unpack(shape, picture)?;
    let excesses = [0, 1, 2].map(|plane| {
        zip(&values[plane], &candidate[plane], |value, found| {
            excess(value, found, coding, arithmetic)
        })
    });
    let mut spreads = excesses.each_ref().map(classify);
    let is_fixed = || {
        coding
            .decode(frame, execution.with_arithmetic(Arithmetic::FIXED))
            .is_ok_and(|fixed| fixed == picture)
    };
    if spreads.iter().any(|spread| spread.is_structured())
        && (is_other_arithmetic(frame, coding, &candidate, &excesses)? || is_fixed())
    {
        spreads = [Spread::Scattered; 3];
    }
    // A port may store its codes in any of the known ways. Held against another way than its own, a
    // picture that is flat but for its borders would differ only there.
    let is_faint_border = |plane: usize| {
        let (values, found) = (&values[plane], &candidate[plane]);
        let differing = |&arithmetic: &Arithmetic| {
            let pairs = values.samples.iter().zip(&found.samples);
            pairs.filter(|&(&value, &sample)| coding.store(value, arithmetic) != sample).count()
        };
        let stores = [UnormStore::NearestEven, UnormStore::FixedPoint];
        let stores = stores.map(|unorm_store| Arithmetic { unorm_store, ..arithmetic });
        let nearest = stores.into_iter().min_by_key(differing);
        nearest.is_some_and(|nearest| spares_the_inside(values, found, coding, nearest))
    };
    let is_known = || {
        let presets = arithmetic::PRESETS.map(|(preset, _)| preset);
        let precisions = Precision::ALL.iter();
        let mut known =
            precisions.flat_map(|&own| presets.map(|preset| preset.with_precision(own)));
        known.any(|known| {
            coding.decode(frame, execution.with_arithmetic(known)).is_ok_and(|made| made == picture)
        })
    };
    if spreads == [Spread::Scattered; 3]
        && let Some(plane) =
            (0..3).find(|&plane| planes[plane].differing > 0 && is_faint_border(plane))
        && !is_known()
        && !is_fixed()
    {
        spreads[plane] = Spread::Border;
    }
    for (plane, spread) in planes.iter_mut().zip(spreads) {
        plane.spread = (plane.differing > 0).then_some(spread);
    }
    Ok(())
}
