//! Finding what a level loaded, on the assumption that it lifted rightly.
//!
//! The forward transform of a patch gives back the interleaved samples that the port had in its
//! tile. A gather brings 2x2 texels of each of four bands, so its faults repeat every 4x4 samples.

use super::SeenLevel;
use super::patch::{self, CORE, Patch};
use crate::oracle::pattern::{Pattern, PatternKind, Step, figure, list};
use crate::oracle::wavelet::{self, APRON};
use crate::pyrowave::decode::reference::Image;

const BANDS: [&str; 4] = ["LL", "HL", "LH", "HH"];

/// Where one of the 16 places of each 4x4 gets its sample.
#[derive(Clone, Copy, PartialEq)]
struct Source {
    /// Whether it is in the 4x4 across the diagonal.
    is_across: bool,
    /// Its position from the corner of that 4x4.
    at: [isize; 2],
    gain: f64,
}

fn band([x, y]: [isize; 2]) -> usize {
    ((x & 1) + (y & 1) * 2) as usize
}

/// The source that accounts for `place` in every 4x4 of the recovered samples.
fn source(level: &SeenLevel<'_>, loaded: &[(&Patch, Image)], place: [isize; 2]) -> Option<Source> {
    // For each 4x4: its corner in the level, the recovered sample, and the noise of that.
    let mut seen = Vec::new();
    for (patch, samples) in loaded {
        let corners = || (APRON..CORE - APRON).step_by(4);
        for [x, y] in corners().flat_map(|y| corners().map(move |x| [x, y])) {
            let sample = samples.samples[(y + place[1] as usize) * CORE + x + place[0] as usize];
            let corner = [patch.origin[0] + x, patch.origin[1] + y].map(|at| at as isize);
            seen.push((corner, f64::from(sample), patch.noise));
        }
    }
    // The gain and the mean squared residual, in units of the noise.
    let fit = |is_across: bool, at: [isize; 2], gain: Option<f64>| {
        let pairs = seen.iter().map(|&([x, y], sample, noise)| {
            let [x, y] = if is_across { [y, x] } else { [x, y] };
            (level.input([x + at[0], y + at[1]]) / noise, sample / noise)
        });
        let sums =
            |[aa, ab, bb]: [f64; 3], (a, b): (f64, f64)| [aa + a * a, ab + a * b, bb + b * b];
        let [aa, ab, bb] = pairs.fold([0.0; 3], sums);
        let gain = gain.unwrap_or(if aa > 0.0 { ab / aa } else { 0.0 });
        let left = (bb - 2.0 * gain * ab + gain * gain * aa) / seen.len() as f64;
        // The forward transform doubles the noise of HH, and the inputs were rounded too.
        (left <= 40.0).then_some(Source { is_across, at, gain })
    };
    let nearby = || (-6..10).flat_map(|y| (-6..10).map(move |x| [x, y]));
    let moved = || {
        let mut all =
            [false, true].into_iter().flat_map(|across| nearby().map(move |at| (across, at)));
        all.find_map(|(is_across, at)| fit(is_across, at, Some(1.0)))
    };
    let zero = || fit(false, place, Some(0.0));
    fit(false, place, Some(1.0)).or_else(zero).or_else(moved).or_else(|| fit(false, place, None))
}

pub(super) fn describe(level: &SeenLevel<'_>, patches: &[Patch]) -> Option<Pattern> {
    patch::are_gross(patches).then_some(())?;
    let recover = |patch: &Patch| {
        let samples = patch::core().map(|[x, y]| patch.output[y][x] as f32).collect();
        wavelet::analyse(Image { width: CORE, height: CORE, samples })
    };
    let loaded: Vec<_> = patches.iter().map(|patch| (patch, recover(patch))).collect();
    let places = (0..16).map(|at| [at % 4, at / 4]);
    let sources = places.map(|place| Some((place, source(level, &loaded, place)?)));
    let sources = sources.collect::<Option<Vec<_>>>()?;
    let is_wrong =
        |(place, s): &&([isize; 2], Source)| s.is_across || s.at != *place || s.gain != 1.0;
    let wrong: Vec<_> = sources.iter().filter(is_wrong).collect();
    let &&(place, first) = wrong.first()?;

    let texel = |at: [isize; 2]| at.map(|at| at >> 1);
    let step =
        |place: [isize; 2], s: &Source| [0, 1].map(|axis| texel(s.at)[axis] - texel(place)[axis]);
    // One phrase for each band that is wrong, from the first of its four texels that is.
    let by_band = |phrase: &dyn Fn([isize; 2], &Source) -> String| {
        let firsts = (0..4).filter_map(|kind| wrong.iter().find(|(place, _)| band(*place) == kind));
        list(firsts.map(|(place, source)| phrase(*place, source)).collect())
    };
    let name = |at| BANDS[band(at)];
    let is_whole_bands = wrong.iter().all(|(place, source)| {
        let alike = |(other, s): &&&([isize; 2], Source)| {
            band(*other) == band(*place)
                && band(s.at) == band(source.at)
                && step(*other, s) == step(*place, source)
        };
        wrong.iter().filter(alike).count() == 4
    });
    let (what, steps): (String, &[Step]) = if wrong.iter().any(|(_, source)| source.is_across) {
        ("gathers at transposed positions".into(), &[Step::GatherCoordinates])
    } else if wrong.iter().all(|(place, source)| source.at == *place) {
        let gains = by_band(&|place, s| format!("{} times {}", name(place), figure(s.gain)));
        match wrong.iter().all(|(_, source)| source.gain == 0.0) {
            true => (gains, &[Step::BandOrder, Step::GatherOrder]),
            false => (gains, &[Step::Scaling]),
        }
    } else if wrong.iter().all(|(place, s)| s.gain == 0.0 || texel(s.at) == texel(*place)) {
        let bands = by_band(&|place, s| {
            format!(
                "{} in place of {}",
                if s.gain == 0.0 { "zeros" } else { name(s.at) },
                name(place)
            )
        });
        // A pass that confuses even and odd samples also moves bands, and always involves LL.
        let involves_ll = wrong.iter().any(|(place, s)| band(*place) == 0 || band(s.at) == 0);
        match (is_whole_bands, involves_ll) {
            (true, true) => (bands, &[Step::BandOrder, Step::Transpose]),
            (true, false) => (bands, &[Step::BandOrder]),
            (false, _) => (bands + " at some texels of each gather", &[Step::GatherOrder]),
        }
    } else if is_whole_bands {
        let moves = by_band(&|place, s| {
            let [x, y] = step(place, s);
            format!("{} from {x:+}, {y:+} texels away", name(s.at))
        });
        (moves, &[Step::GatherCoordinates])
    } else {
        let [[x, y], [from_x, from_y]] = [place, first.at].map(texel);
        let what = format!(
            "texels that have moved in each gather, at {} of its 16 places: x {x}, y {y} of {} has \
             x {from_x}, y {from_y} of {}",
            wrong.len(),
            name(place),
            name(first.at)
        );
        (what, &[Step::GatherOrder])
    };
    let text = format!("The output is the right transform of the wrong inputs, namely of {what}.");
    Some(Pattern::new(PatternKind::Inputs, text, steps))
}
