//! The forward transform in one sweep: each pair of rows is lifted down and across at once.
//!
//! Both directions use the same recurrence. It takes an odd sample and the even one after it,
//! remembers four values, and gives the pair of coefficients two places back.

use super::tile::{
    APRON, Coefficients, FIRST_UPDATE, HALF, Input, LL_WEIGHT, ODD_WEIGHT, RUN, Row,
    SECOND_PREDICTION, SECOND_UPDATE,
};
use crate::simd::{DerivedOps, FullWidth, FullWidthKernel, I16, Isa, Lookahead, prefetch_all};

/// Where in a line the samples begin that complete the tile's first coefficients. The `2 * APRON -
/// 1` samples before them start the recurrence.
const START: usize = 64;

const LINE: usize = START + 64 * RUN;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([i16; LINE]);

pub(super) fn tile(isa: Isa, input: &Input<'_>, bands: [&mut Coefficients; 4]) {
    isa.run_full_width(Transform { input, bands });
}

struct Transform<'a, 'b> {
    input: &'a Input<'b>,
    bands: [&'a mut Coefficients; 4],
}

impl FullWidthKernel for Transform<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, simd: S) {
        let Self { input, mut bands } = self;
        let (lanes, blocks) = (S::BYTES / 2, bands[0].blocks.min(RUN));
        let (top, height) = (input.corner.1, (input.band_size.1 - input.corner.1).min(32));
        let mut rows = [Line([0; LINE]); 6];
        let [odd, even, last_even, remembered @ ..] = &mut rows;
        let mut columns = Columns { odd, even, last_even, remembered };
        for step in 0..height + APRON {
            std::mem::swap(&mut columns.even, &mut columns.last_even);
            let y = (2 * (top + step)) as isize - APRON as isize;
            let mut ahead = [Lookahead::default(); 2];
            if step > 0 {
                ahead[0] = read_row(input, y - 1, blocks, columns.odd);
            }
            ahead[1] = read_row(input, y, blocks, columns.even);

            for x in (START - lanes..START + 64 * blocks).step_by(lanes) {
                ahead.iter_mut().for_each(|row| row.fetch_to_read(lanes / 16));
                columns.lift(simd, x);
            }
            if let Some(y) = step.checked_sub(APRON) {
                let rows = bands.each_mut().map(|band| &mut *band.rows);
                lift_rows(simd, columns.lifted(), blocks, rows, y);
            }
        }
    }
}

/// Reads what `blocks` blocks need of row `y`, mirrored at the plane's edges.
fn read_row(input: &Input<'_>, y: isize, blocks: usize, Line(row): &mut Line) -> Lookahead {
    let (width, height) = (2 * input.band_size.0, 2 * input.band_size.1);
    let (left, y) = (2 * input.corner.0, y.unsigned_abs());
    let origin = START - (APRON - 1);
    let before = left.min(APRON);
    let end = origin + (width - left).min(64 * blocks + APRON - 1);
    let ahead =
        (input.read)(left - before, y.min(2 * (height - 1) - y), &mut row[origin - before..end]);
    if before == 0 {
        for distance in 1..=APRON {
            row[origin - distance] = row[origin + distance];
        }
    }
    if width - left <= 64 * blocks {
        for distance in 1..APRON {
            row[end - 1 + distance] = row[end - 1 - distance];
        }
    }
    ahead
}

/// Two new rows, and what the recurrence down each column remembers.
struct Columns<'a> {
    odd: &'a mut Line,
    even: &'a mut Line,
    last_even: &'a mut Line,
    remembered: &'a mut [Line; 3],
}

impl Columns<'_> {
    /// The low and the high coefficients of the columns that were last lifted.
    fn lifted(&self) -> [&Line; 2] {
        [self.odd, &self.remembered[2]]
    }

    /// Lifts a vector of columns. The low coefficients take the place of the odd row.
    #[inline(always)]
    fn lift<S: FullWidth>(&mut self, simd: S, x: usize) {
        let [first, second, third] = self.remembered;
        let (even, last_even) = (simd.load(&self.even.0[x..]), simd.load(&self.last_even.0[x..]));
        let predicted = predict(simd, simd.load(&self.odd.0[x..]), last_even, even);
        let last_predicted = exchange(simd, &mut first.0[x..], predicted);
        let updated = update(simd, last_even, last_predicted, predicted);
        let last_updated = exchange(simd, &mut second.0[x..], updated);
        let high = add_weighted(simd, last_predicted, last_updated, updated, SECOND_PREDICTION);
        let last_high = exchange(simd, &mut third.0[x..], high);
        let low = add_weighted(simd, last_updated, last_high, high, SECOND_UPDATE);
        simd.store(low, &mut self.odd.0[x..]);
    }
}

/// Lifts two lines across, as paired vectors, into row `y` of LL and HL and of LH and HH.
#[inline(always)]
fn lift_rows<S: FullWidth>(
    simd: S,
    lines: [&Line; 2],
    blocks: usize,
    [ll, hl, lh, hh]: [&mut [Row; 32]; 4],
    y: usize,
) {
    let lanes = S::BYTES / 2;
    let mut before = [simd.zeros(); 4];
    lift_across::<S, 1>(simd, lines, START - lanes, &mut before);
    for x in (0..32 * blocks).step_by(2 * lanes) {
        for line in (x..x + 2 * lanes).step_by(32) {
            for rows in [&*ll, hl, lh, hh] {
                prefetch_all(&rows[(y + 2) % 32].0[line..][..32]);
            }
        }
        let [low, high] = lift_across::<S, 4>(simd, lines, START + 2 * x, &mut before);
        for half in 0..2 {
            let x = x + half * lanes;
            let [a, c] = simd.unpair_shorts(low[2 * half], low[2 * half + 1]);
            let [b, d] = simd.unpair_shorts(high[2 * half], high[2 * half + 1]);
            simd.store(simd.mul_q15(a, simd.splat16(LL_WEIGHT)), &mut ll[y].0[x..]);
            simd.store(b, &mut hl[y].0[x..]);
            simd.store(c, &mut lh[y].0[x..]);
            simd.store(d, &mut hh[y].0[x..]);
        }
    }
}

/// Returns the low and the high coefficients of `LEN` vectors of both lines, from the odd sample `x`
/// on. Every vector takes one step before any takes the next, which hides the steps' latency.
#[inline(always)]
fn lift_across<S: FullWidth, const LEN: usize>(
    simd: S,
    [upper, lower]: [&Line; 2],
    x: usize,
    before: &mut [I16<S>; 4],
) -> [[I16<S>; LEN]; 2] {
    let lanes = S::BYTES / 2;
    let (upper, lower) = (&upper.0[x..][..LEN * lanes], &lower.0[x..][..LEN * lanes]);
    let [mut high, mut low] = [[simd.zeros(); LEN]; 2];
    for i in 0..LEN {
        [high[i], low[i]] =
            simd.unweave_shorts(simd.load(&upper[i * lanes..]), simd.load(&lower[i * lanes..]));
    }
    for i in 0..LEN {
        let (last, new) = delay(simd, &mut before[0], low[i]);
        (high[i], low[i]) = (predict(simd, high[i], last, new), last);
    }
    for i in 0..LEN {
        let (last, new) = delay(simd, &mut before[1], high[i]);
        (low[i], high[i]) = (update(simd, low[i], last, new), last);
    }
    for i in 0..LEN {
        let (last, new) = delay(simd, &mut before[2], low[i]);
        (high[i], low[i]) = (add_weighted(simd, high[i], last, new, SECOND_PREDICTION), last);
    }
    for i in 0..LEN {
        let (last, new) = delay(simd, &mut before[3], high[i]);
        low[i] = add_weighted(simd, low[i], last, new, SECOND_UPDATE);
    }
    [low, high]
}

/// Returns the left neighbours of the columns in `new`, and `new` itself. `held` is the vector before
/// it, which has the first column's neighbour, and `new` takes its place.
#[inline(always)]
fn delay<S: FullWidth>(simd: S, held: &mut I16<S>, new: I16<S>) -> (I16<S>, I16<S>) {
    (simd.left_shorts(std::mem::replace(held, new), new), new)
}

#[inline(always)]
fn predict<S: FullWidth>(simd: S, odd: I16<S>, before: I16<S>, after: I16<S>) -> I16<S> {
    simd.sub16(simd.mul_q15(odd, simd.splat16(ODD_WEIGHT)), simd.add16(before, after))
}

#[inline(always)]
fn update<S: FullWidth>(simd: S, even: I16<S>, before: I16<S>, after: I16<S>) -> I16<S> {
    let mean = simd
        .sub16(simd.mul_q15(before, simd.splat16(HALF)), simd.mul_q15(after, simd.splat16(-HALF)));
    simd.add16(even, simd.mul_q15(mean, simd.splat16(FIRST_UPDATE)))
}

#[inline(always)]
fn add_weighted<S: FullWidth>(simd: S, to: I16<S>, a: I16<S>, b: I16<S>, weight: i16) -> I16<S> {
    simd.add16(to, simd.mul_q15(simd.add16(a, b), simd.splat16(weight)))
}

/// Stores `new`, and returns what was there.
#[inline(always)]
fn exchange<S: FullWidth>(simd: S, place: &mut [i16], new: I16<S>) -> I16<S> {
    let old = simd.load(place);
    simd.store(new, place);
    old
}
