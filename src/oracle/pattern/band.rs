//! Describing wrong output of `wavelet_dequant`.
//!
//! The record says what each coefficient is made of: its bit planes, its step size and its sign
//! bit. So each of those can be checked apart from the others.

mod group;
mod places;
mod planes;
mod signs;
mod values;

use half::f16;

use super::confine::{Property, confine};
use super::{Pattern, PatternKind, Step, spread};
use crate::bitstream::layout::Band;
use crate::dequant::BLOCK;
use crate::pyrowave::decode::reference::Image;
use group::{GROUPS, Group, Slack};

/// How many wrong blocks are studied, and how many right ones for contrast.
const WRONG_BLOCKS: usize = 96;
const RIGHT_BLOCKS: usize = 32;

/// A band as a port made it.
pub(crate) struct SeenBand<'a> {
    pub(crate) band: Band,
    pub(crate) found: &'a Image,
    /// For a band that was recovered from a picture: how far the picture's rounding can move a
    /// coefficient. A NaN in `found` is then a coefficient that could not be recovered.
    pub(crate) noise: Option<f32>,
}

/// A block that is studied.
struct Place {
    index: usize,
    column: usize,
    row: usize,
}

/// What the descriptions work from.
struct Evidence<'a> {
    offsets: &'a [u32],
    payload: &'a [u8],
    places: Vec<Place>,
    /// The groups of those blocks, 128 for each.
    groups: Vec<Group>,
    /// How many blocks are wrong, and how many there are, studied or not.
    counts: [usize; 2],
    /// Whether the bands were recovered from a picture.
    is_recovered: bool,
}

impl<'a> Evidence<'a> {
    fn new(offsets: &'a [u32], payload: &'a [u8], bands: &[SeenBand<'_>]) -> Self {
        let slacks: Vec<_> = bands.iter().map(slack).collect();
        let block = |band: usize, index: usize| {
            let SeenBand { band: Band { blocks, width, .. }, found, noise } = &bands[band];
            let (within, columns) = (index - blocks.start, width.div_ceil(BLOCK));
            let place = Place { index, column: within % columns, row: within / columns };
            let mut groups = group::decode(payload, offsets[index]);
            for group in &mut groups {
                group.slack = slacks[band];
                group.found = std::array::from_fn(|i| {
                    let [x, y] = group::position(8 * group.thread + i);
                    let [x, y] = [BLOCK * place.column + x, BLOCK * place.row + y];
                    let is_inside = x < found.width && y < found.height;
                    let value = is_inside.then(|| found.samples[y * found.width + x]);
                    value.filter(|value| noise.is_none() || !value.is_nan())
                });
            }
            (place, groups)
        };
        let all = bands.iter().enumerate();
        let all = all.flat_map(|(nth, seen)| seen.band.blocks.clone().map(move |i| (nth, i)));
        let (wrong, right): (Vec<_>, Vec<_>) =
            all.partition(|&(band, index)| block(band, index).1.iter().any(Group::is_wrong));
        let counts = [wrong.len(), wrong.len() + right.len()];
        let is_recovered = bands.iter().any(|seen| seen.noise.is_some());
        let mut evidence =
            Self { offsets, payload, places: Vec::new(), groups: Vec::new(), counts, is_recovered };
        for (band, index) in spread(wrong, WRONG_BLOCKS).chain(spread(right, RIGHT_BLOCKS)) {
            let (place, mut groups) = block(band, index);
            groups.iter_mut().for_each(|group| group.block = evidence.places.len());
            evidence.places.push(place);
            evidence.groups.extend(groups);
        }
        evidence
    }

    fn blocks(&self) -> impl Iterator<Item = &[Group]> {
        self.groups.chunks(GROUPS)
    }

    fn cells(&self) -> impl Iterator<Item = &[Group]> {
        self.groups.chunks(8)
    }

    /// Every coefficient of the port that is known.
    fn coefficients(&self) -> impl Iterator<Item = group::Coefficient<'_>> {
        self.groups.iter().flat_map(Group::coefficients)
    }

    /// A sentence on which groups meet `is_wrong`, and the steps that this points to.
    fn confine(&self, is_wrong: impl Fn(&Group) -> bool) -> (String, &'static [Step]) {
        let properties: [Property<&Group>; 6] = [
            Property {
                name: "the cell's number in its block",
                of: |g| g.thread / 8,
                steps: &[Step::HeaderScan, Step::Tables, Step::Ballot],
            },
            Property {
                name: "the group's number in its cell",
                of: |g| g.thread % 8,
                steps: &[Step::GroupOffset, Step::PlaneCount],
            },
            Property {
                name: "the bit length of the group's largest magnitude",
                of: |g| {
                    (32 - g.magnitudes.iter().fold(0, |any, m| any | m).leading_zeros()) as usize
                },
                steps: &[Step::BitPlanes],
            },
            Property {
                name: "the cell's number of base planes",
                of: |g| usize::from(g.scale_byte & 15),
                steps: &[Step::PlaneCount],
            },
            Property {
                name: "the group's field of the control word",
                of: |g| usize::from(g.control >> (2 * (g.thread % 8)) & 3),
                steps: &[Step::PlaneCount],
            },
            Property {
                name: "the cell's scale code",
                of: |g| usize::from(g.scale_byte >> 4),
                steps: &[Step::CellScale],
            },
        ];
        let telling = |g: &&Group| is_wrong(g) || g.coefficients().any(|c| c.expected() != 0.0);
        let groups: Vec<_> = self.groups.iter().filter(telling).collect();
        let found = confine(&groups, |group| is_wrong(group), &properties);
        found.map_or((String::new(), &[]), |found| (found.sentence, found.steps))
    }
}

/// A texture that holds only f16 values may have been rounded to them.
fn slack(seen: &SeenBand<'_>) -> Slack {
    let is_half = |&value: &f32| value.is_nan() || f16::from_f32(value).to_f32() == value;
    match seen.noise {
        Some(noise) => Slack { absolute: noise, ..Slack::HALF },
        None if seen.found.samples.iter().all(is_half) => Slack::HALF,
        None => Slack::SINGLE,
    }
}

/// Describes `bands`, at least one of which differs from what `offsets` and `payload` code.
pub(crate) fn describe(offsets: &[u32], payload: &[u8], bands: &[SeenBand<'_>]) -> Pattern {
    let evidence = Evidence::new(offsets, payload, bands);
    let descriptions = [
        values::rounding,
        places::other_blocks,
        places::unwritten,
        signs::describe,
        places::rearranged,
        values::offset,
        places::empty_blocks,
        values::ratio_by_field,
        places::cells,
        values::small_errors,
        values::ratio_by_place,
        planes::describe,
    ];
    descriptions.iter().find_map(|describe| describe(&evidence)).unwrap_or_else(|| {
        let ([wrong, all], (place, steps)) =
            (evidence.counts, evidence.confine(Group::has_wrong_size));
        let text = format!(
            "Magnitudes are wrong in {wrong} of {all} blocks, and are not the right ones moved, \
             scaled or offset.{place}"
        );
        Pattern::new(PatternKind::Unknown, text, steps)
    })
}

/// Describes bands that were recovered from a picture, if a statement holds that a fault of the
/// transform could not make true as well.
pub(crate) fn describe_recovered(
    offsets: &[u32],
    payload: &[u8],
    bands: &[SeenBand<'_>],
) -> Option<Pattern> {
    const FEWEST_WRONG: usize = 64;
    let mut evidence = Evidence::new(offsets, payload, bands);
    let wrong = evidence.coefficients().filter(|c| c.is_wrong()).count();
    if wrong < FEWEST_WRONG {
        return None;
    }
    // A picture's rounding is not quite noise, so a few magnitudes land outside their slack.
    if 5 * evidence.coefficients().filter(|c| !c.has_right_size()).count() <= wrong {
        for Group { found, expected, slack, .. } in &mut evidence.groups {
            for (found, &expected) in found.iter_mut().zip(&*expected) {
                *found = found.filter(|&found| slack.same_size(expected, found));
            }
        }
    }
    let descriptions = [
        signs::describe,
        places::rearranged,
        values::offset,
        values::ratio_by_field,
        planes::describe_precise,
    ];
    descriptions.iter().find_map(|describe| describe(&evidence))
}
