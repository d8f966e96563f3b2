//! The parts of a picture on which models are tried.

use std::ops::Range;

use crate::oracle::coding::Planes;
use crate::pyrowave::Shape;
use crate::pyrowave::decode::reference::Image;

/// The rows that one task decodes.
const STRIPE: usize = 64;

/// The side of the squares among which the worst is sought.
const PATCH: usize = 16;

/// The samples of one plane that lie in certain columns and rows.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub(super) plane: usize,
    /// The x and the y of its samples, each rising.
    pub(super) lines: [Vec<usize>; 2],
}

impl Region {
    pub(super) fn rows(shape: Shape, plane: usize, rows: Range<usize>) -> Self {
        Self { plane, lines: [(0..shape.plane_size(plane).0).collect(), rows.collect()] }
    }

    /// A whole plane, from the top.
    pub(super) fn stripes(shape: Shape, plane: usize) -> impl Iterator<Item = Self> {
        let height = shape.plane_size(plane).1;
        let tops = (0..height).step_by(STRIPE);
        tops.map(move |top| Self::rows(shape, plane, top..height.min(top + STRIPE)))
    }

    /// Each x and y, row by row.
    pub(super) fn positions(&self) -> impl Iterator<Item = [usize; 2]> {
        let [xs, ys] = &self.lines;
        ys.iter().flat_map(move |&y| xs.iter().map(move |&x| [x, y]))
    }

    /// The lines of `image` that lie within each radius of each centre.
    fn around(plane: usize, image: &Image, centres: &[([usize; 2], usize)]) -> Self {
        let lines = [(0, image.width), (1, image.height)].map(|(axis, len)| {
            let is_near = |&at: &usize| {
                let reach = |&(centre, radius): &([usize; 2], usize)| {
                    (centre[axis]..centre[axis] + 2 * radius).contains(&(at + radius))
                };
                centres.iter().any(reach)
            };
            (0..len).filter(is_near).collect()
        });
        Self { plane, lines }
    }
}

/// Ever larger parts of the picture. A model has to do well on each to be tried on the next.
#[derive(Default)]
pub(super) struct Regions {
    /// The 32x32 samples around the worst errors of the worst plane.
    pub(super) spot: Vec<Region>,
    /// Up to 128x128 samples of each plane: around its worst and first errors, and on a grid that
    /// takes in the borders.
    pub(super) survey: Vec<Region>,
    pub(super) whole: Vec<Region>,
}

impl Regions {
    pub(super) fn new(shape: Shape, errors: &Planes) -> Self {
        let worst = errors.each_ref().map(worst_patch);
        let plane = (0..3).rev().max_by(|&a, &b| worst[a].1.total_cmp(&worst[b].1)).unwrap_or(0);
        let survey = errors.iter().enumerate().map(|(plane, image)| {
            let first = image.samples.iter().position(|&error| error != 0.0).unwrap_or(0);
            let mut centres =
                vec![(worst[plane].0, 24), ([first % image.width, first / image.width], 8)];
            let grid = |i: usize, len: usize| 8 + len.saturating_sub(16) * i / 3;
            centres.extend((0..4).map(|i| ([grid(i, image.width), grid(i, image.height)], 8)));
            Region::around(plane, image, &centres)
        });
        Self {
            spot: vec![Region::around(plane, &errors[plane], &[(worst[plane].0, PATCH)])],
            survey: survey.collect(),
            whole: (0..3).flat_map(|plane| Region::stripes(shape, plane)).collect(),
        }
    }
}

/// The centre of the square with the most squared error, and that error.
fn worst_patch(errors: &Image) -> ([usize; 2], f32) {
    let columns = errors.width.div_ceil(PATCH);
    let mut sums = vec![0.0; columns * errors.height.div_ceil(PATCH)];
    for (y, row) in errors.samples.chunks(errors.width).enumerate() {
        for (sum, errors) in sums[y / PATCH * columns..].iter_mut().zip(row.chunks(PATCH)) {
            *sum += errors.iter().map(|error| error * error).sum::<f32>();
        }
    }
    let worst = (0..sums.len()).rev().max_by(|&a, &b| sums[a].total_cmp(&sums[b])).unwrap_or(0);
    ([worst % columns, worst / columns].map(|patch| patch * PATCH + PATCH / 2), sums[worst])
}
