//! Errors that lie only at the borders, or only on tile seams, whatever their values.
//!
//! A fault in the last level shows in the samples themselves. One in a coarser level is blurred
//! over much of the picture, but the forward transform of the error brings it back into focus.

use std::collections::{HashMap, HashSet};

use super::cause::Cause;
use super::trial::Trial;
use super::views::{self, View};
use crate::bitstream::layout::LEVELS;
use crate::oracle::wavelet::APRON;

/// How far a wrong border can reach into the picture: an apron at each of the five levels.
const BORDER_REACH: usize = APRON << LEVELS;

/// The odds at which scattered errors may all land in a zone.
const CHANCE: f64 = 1e-4;

pub(super) struct Place {
    pub(super) cause: Cause,
    pub(super) evidence: String,
}

#[derive(Clone, Copy)]
enum Domain {
    Samples,
    Bands,
}

#[derive(Clone, Copy)]
enum Zone {
    Border { reach: usize },
    Seams { tile: usize },
}

impl Zone {
    fn reach(self) -> usize {
        match self {
            Self::Border { reach } => reach,
            Self::Seams { tile } => APRON.min(tile / 8),
        }
    }

    /// The distance to the nearest line of the zone and that line's axis and number, or `None`
    /// where a sample says nothing about the zone.
    fn nearest(self, at: [usize; 2], size: [usize; 2]) -> Option<(usize, [usize; 2])> {
        let border =
            |axis: usize| (at[axis], [axis, 0]).min((size[axis] - 1 - at[axis], [axis, 1]));
        let border = border(0).min(border(1));
        let Self::Seams { tile } = self else { return Some(border) };
        let seam = |axis: usize| {
            let line = (at[axis] + tile / 2) / tile;
            let inner = line > 0 && line * tile < size[axis];
            let distance = (2 * at[axis] + 1).abs_diff(2 * line * tile) / 2;
            (if inner { distance } else { tile }, [axis, line])
        };
        Some(seam(0).min(seam(1))).filter(|_| border.0 >= 2 * APRON)
    }
}

/// A sum over the zone and over everything.
#[derive(Clone, Copy, Default)]
struct Share {
    inside: f64,
    all: f64,
}

impl Share {
    fn add(&mut self, inside: bool, amount: f32) {
        if amount.is_finite() {
            self.all += f64::from(amount);
            self.inside += if inside { f64::from(amount) } else { 0.0 };
        }
    }

    fn get(self) -> f64 {
        if self.all > 0.0 { self.inside / self.all } else { 0.0 }
    }
}

/// What the views say about one zone.
#[derive(Default)]
struct Tally {
    evidence: Share,
    area: Share,
    /// The picture's own edges, which any fault's errors tend to follow.
    detail: Share,
    squared_error: Share,
    /// The squared error in the zone's half next to its lines, of that in the zone.
    core: Share,
    /// The evidence at the left and top, of that in the zone.
    near_sides: Share,
    /// Places far enough apart to be separate witnesses.
    patches: HashSet<[usize; 2]>,
    /// The evidence beside each line.
    lines: HashMap<[usize; 2], f64>,
    /// The squared error of the evidence at each distance from the lines, within an apron.
    profile: [f32; APRON],
    /// For each square of the picture: its detail in the zone, and whether it holds evidence.
    squares: HashMap<[usize; 3], (f32, bool)>,
    /// The thirds of the width and of the height that hold evidence.
    thirds: [[bool; 3]; 2],
}

impl Tally {
    fn new(trial: &Trial<'_>, views: &[View], zone: Zone, domain: Domain) -> Self {
        let mut tally = Self::default();
        let patch = match (domain, zone) {
            // Neighbouring samples err together, but the transform has pulled coefficients apart.
            (Domain::Bands, Zone::Border { reach }) => reach,
            _ => 2 * zone.reach().max(APRON),
        };
        for view in views {
            let (&View { plane, size, ref weights, .. }, [errors, picture]) =
                (view, view.context(trial));
            for (index, &value) in picture.samples.iter().enumerate() {
                let at @ [x, y] = [index % size[0], index / size[0]];
                let weight = weights.samples[y * weights.width + x];
                let Some((distance, line)) = zone.nearest(at, size) else { continue };
                let inside = distance < zone.reach();
                let squared_error = errors.samples[y * errors.width + x].powi(2);
                tally.squared_error.add(inside, squared_error);
                if inside {
                    tally.core.add(2 * distance < zone.reach(), squared_error);
                }
                if weight.is_nan() {
                    continue;
                }
                let step = |back: usize| (value - picture.samples[index - back]).powi(2);
                let detail = step(x.min(1)) + step(y.min(1) * size[0]);
                tally.detail.add(inside, detail);
                if let (Zone::Seams { tile }, 0) = (zone, distance) {
                    let square = tally.squares.entry([plane, x / tile, y / tile]).or_default();
                    *square = (square.0 + detail.min(1.0), square.1 || weight > 0.0);
                }
                tally.area.add(inside, 1.0);
                tally.evidence.add(inside, weight);
                if inside && weight > 0.0 {
                    tally.profile[distance.min(APRON - 1)] += squared_error;
                    tally.patches.insert([x / patch, y / patch]);
                    *tally.lines.entry(line).or_default() += f64::from(weight);
                    tally.near_sides.add(line[1] == 0, weight);
                    (0..2).for_each(|axis| tally.thirds[axis][3 * at[axis] / size[axis]] = true);
                }
            }
        }
        tally
    }

    /// The odds that scattered errors would all land in the zone, or 1 if it is too large to tell.
    fn chance(&self) -> f64 {
        let expected = self.area.get().max(self.detail.get());
        // A zone is never so thin that a handful of witnesses would do.
        if expected <= 0.7 { expected.max(0.2).powi(self.patches.len() as i32) } else { 1.0 }
    }

    /// Whether the evidence runs along the zone's lines, and is not one blemish that touches them.
    fn is_spread(&self) -> bool {
        self.thirds.iter().any(|axis| axis.iter().filter(|&&held| held).count() > 1)
    }

    /// Whether the errors are faint, or else die away from the lines as lifting spreads them.
    /// A strip that was overwritten ends at its full strength.
    fn tails_off(&self, rounding: f32) -> bool {
        let peak = self.profile.into_iter().fold(0.0, f32::max);
        let last = self.profile.into_iter().rfind(|&squares| squares > 0.0).unwrap_or(0.0);
        let mean = f64::from(self.profile.iter().sum::<f32>()) / self.evidence.inside;
        mean.sqrt() <= f64::from(8.0 * rounding) || last <= 0.3 * peak
    }

    /// Whether the tiles that hold evidence have most of the detail along the seams. A fault of
    /// the transform is in every tile, and only a flat one hides it.
    fn is_in_most_tiles(&self) -> bool {
        let mut detail = Share::default();
        self.squares.values().for_each(|&(amount, held)| detail.add(held, amount));
        detail.all == 0.0 || detail.get() >= 0.5
    }

    fn shows(&self, zone: Zone) -> bool {
        let busiest = self.lines.values().copied().fold(0.0, f64::max);
        // Whole tiles or rows that were never written have edges too, but do not fade from them.
        let shaped = match zone {
            Zone::Border { reach } => {
                let near_side = self.near_sides.get() >= 0.25;
                // A bound that is off by a little also spoils the last rows or columns alone.
                (near_side || busiest <= 0.9 * self.evidence.inside)
                    && (reach <= APRON || (reach <= 16 && near_side) || self.core.get() >= 0.9)
            }
            Zone::Seams { .. } => {
                busiest <= 0.7 * self.evidence.inside
                    && self.is_in_most_tiles()
                    && self.squared_error.get() >= 1.15 * self.area.get()
            }
        };
        self.is_spread() && self.chance() <= CHANCE && shaped
    }
}

/// The share of the evidence that lies in `zone`.
fn share(views: &[View], zone: Zone) -> Share {
    let mut share = Share::default();
    for view in views {
        for &(at, weight) in &view.witnesses {
            if let Some((distance, _)) = zone.nearest(at, view.size) {
                share.add(distance < zone.reach(), weight);
            }
        }
    }
    share
}

/// The narrowest border or the widest tiling that holds nearly all the evidence, if that is more
/// than chance.
fn judge(trial: &Trial<'_>, views: &[View], domain: Domain) -> Option<(Zone, Tally)> {
    let (enough, widest_border) = match domain {
        Domain::Samples => (0.98, BORDER_REACH),
        Domain::Bands => (0.9, 2 * APRON),
    };
    let holds = |zone: &Zone| share(views, *zone).get() >= enough;
    let reaches = (1..).map(|power| 1 << power).take_while(|&reach| reach <= widest_border);
    let border = reaches.map(|reach| Zone::Border { reach }).find(holds);
    let seams = [32, 64, 16].map(|tile| Zone::Seams { tile }).into_iter().filter(holds);
    let mut tallies =
        border.into_iter().chain(seams).map(|zone| (zone, Tally::new(trial, views, zone, domain)));
    tallies.find(|(zone, tally)| tally.shows(*zone))
}

fn place(zone: Zone, tally: &Tally, what: &str) -> Place {
    let (cause, claim, lines) = match zone {
        Zone::Border { .. } => {
            (Cause::Mirroring, "only at the borders, as from wrong mirroring", "a border".into())
        }
        Zone::Seams { tile } => {
            (Cause::TileSeams, "on tile seams", format!("a multiple of {tile} in x or y"))
        }
    };
    let evidence = format!(
        "The errors lie {claim}: {:.1} % of {what} are within {} samples of {lines}, on {:.1} % \
         of the area.",
        100.0 * tally.evidence.get(),
        zone.reach(),
        100.0 * tally.area.get()
    );
    Place { cause, evidence }
}

pub(super) fn find(trial: &Trial<'_>) -> Option<Place> {
    let limits = [(0.0, "the differences"), (trial.coding.rounding(), "the errors above rounding")];
    for (above, what) in limits {
        if let Some((zone, tally)) = in_samples(trial, above) {
            let is_lifted = zone.reach() > APRON || tally.tails_off(trial.coding.rounding());
            return is_lifted.then(|| place(zone, &tally, what));
        }
    }
    in_bands(trial, true).or_else(|| in_bands(trial, false))
}

fn in_samples(trial: &Trial<'_>, above: f32) -> Option<(Zone, Tally)> {
    let views = views::of_samples(trial, above);
    let (zone, tally) = judge(trial, &views, Domain::Samples)?;
    // Errors just above rounding in the zone and just below it elsewhere are no contrast.
    let contrast = tally.squared_error.get() >= (2.0 * tally.area.get()).min(0.75);
    contrast.then_some((zone, tally))
}

/// Looks at the finest level whose high bands hold errors. A clamp bends coarse errors into fine
/// ones, which `skip_clamped` avoids at the price of seeing less.
fn in_bands(trial: &Trial<'_>, skip_clamped: bool) -> Option<Place> {
    let levels = views::by_level(trial, skip_clamped);
    let border = Zone::Border { reach: 2 * APRON };
    let shares: Vec<_> = levels.iter().map(|views| share(views, border)).collect();
    let inside: f64 = shares.iter().map(|share| share.inside).sum();
    let all: f64 = shares.iter().map(|share| share.all).sum();
    let mut finer = 0.0;
    for (level, views) in levels.iter().enumerate() {
        if finer < shares[level].all / 20.0 + all / 100.0
            && let Some((zone, tally)) = judge(trial, views, Domain::Bands)
        {
            // Wrong seams spread over all of a coarser level, but a wrong border stays put.
            let is_confined = matches!(zone, Zone::Seams { .. }) || inside >= 0.95 * all;
            if is_confined && fades_inward(trial, zone, level) {
                let what = format!("the errors at level {level}, the finest that has any,");
                return Some(place(zone, &tally, &what));
            }
        }
        finer += shares[level].all;
    }
    None
}

/// Whether the samples that lie far from the borders are spared, and for seams also far from those
/// of `level` and of every coarser one. A smooth error that fills the picture or each tile, such as
/// a wrong slope, also has high bands only along those lines, where it bends or jumps.
fn fades_inward(trial: &Trial<'_>, zone: Zone, level: usize) -> bool {
    // This many samples of a level's output hold nearly all the error of a wrong edge.
    const REACH: usize = 3;
    let (mut area, mut squares) = (Share::default(), Share::default());
    for (plane, errors) in trial.errors.iter().enumerate() {
        let last = trial.shape.last_level(plane);
        let depths = level.saturating_sub(last)..=LEVELS - 1 - last;
        let is_inner = |at: usize, len: usize| {
            depths.clone().all(|depth| {
                let from_seam = match zone {
                    Zone::Border { .. } => usize::MAX,
                    Zone::Seams { tile } => {
                        let within = (at >> depth) % tile;
                        within.min(tile - 1 - within)
                    }
                };
                from_seam.min(at.min(len - 1 - at) >> depth) >= REACH
            })
        };
        let [columns, rows] = [errors.width, errors.height]
            .map(|len| (0..len).map(|at| is_inner(at, len)).collect::<Vec<_>>());
        for (y, row) in errors.samples.chunks(errors.width).enumerate() {
            for (x, error) in row.iter().enumerate() {
                let inner = columns[x] && rows[y];
                area.add(inner, 1.0);
                squares.add(inner, (error.abs() - trial.coding.rounding()).max(0.0).powi(2));
            }
        }
    }
    squares.get() <= area.get() / 20.0
}
