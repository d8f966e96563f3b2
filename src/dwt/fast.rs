//! The forward transform in one sweep: each pair of rows is lifted down and across at once.
//!
//! Both directions use the same recurrence. It takes an odd sample and the even one after it,
//! remembers four values, and gives the pair of coefficients two places back.

use super::tile::{
    APRON, Coefficients, FIRST_UPDATE, HALF, Input, LL_WEIGHT, ODD_WEIGHT, RUN, SECOND_PREDICTION,
    SECOND_UPDATE,
};
use crate::simd::{Derived, I16, Isa, Native, NativeKernel, prefetch_all};

/// Where in a line the samples begin that complete the tile's first coefficients. The `2 * APRON -
/// 1` samples before them start the recurrence.
const START: usize = 64;

const LINE: usize = START + 64 * RUN;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([i16; LINE]);

pub(super) fn tile(isa: Isa, input: &Input<'_>, bands: [&mut Coefficients; 4]) {
    isa.run_native(Transform { input, bands });
}

struct Transform<'a, 'b> {
    input: &'a Input<'b>,
    bands: [&'a mut Coefficients; 4],
}

impl NativeKernel for Transform<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Native>(self, simd: S) {
        let Self { input, mut bands } = self;
        let (lanes, blocks) = (S::BYTES / 2, bands[0].blocks.min(RUN));
        let (top, height) = (input.corner.1, (input.band_size.1 - input.corner.1).min(32));
        let mut rows = [Line([0; LINE]); 6];
        let [odd, even, last_even, remembered @ ..] = &mut rows;
        let mut columns = Columns { odd, even, last_even, remembered };
        for step in 0..height + APRON {
            std::mem::swap(&mut columns.even, &mut columns.last_even);
            let y = (2 * (top + step)) as isize - APRON as isize;
            if step > 0 {
                read_row(input, y - 1, blocks, columns.odd);
            }
            read_row(input, y, blocks, columns.even);

            let Some(y) = step.checked_sub(APRON) else {
                for x in (START - 2 * lanes..START + 64 * blocks).step_by(lanes) {
                    columns.lift(simd, x);
                }
                continue;
            };
            let mut across = [[simd.zeros(); 4]; 2];
            lift_both_ways(simd, &mut columns, START - 2 * lanes, &mut across);
            let [ll, hl, lh, hh] = bands.each_mut().map(|band| &mut *band.rows);
            for block in 0..blocks {
                for rows in [&*ll, hl, lh, hh] {
                    prefetch_all(&rows[(y + 2) % 32].0[32 * block..][..32]);
                }
                for part in 0..32 / lanes {
                    let x = 32 * block + part * lanes;
                    let [a, b, c, d] =
                        lift_both_ways(simd, &mut columns, START + 2 * x, &mut across);
                    simd.store(simd.mul_q15(a, simd.splat16(LL_WEIGHT)), &mut ll[y].0[x..]);
                    simd.store(b, &mut hl[y].0[x..]);
                    simd.store(c, &mut lh[y].0[x..]);
                    simd.store(d, &mut hh[y].0[x..]);
                }
            }
        }
    }
}

/// Reads what `blocks` blocks need of row `y`, mirrored at the plane's edges.
fn read_row(input: &Input<'_>, y: isize, blocks: usize, Line(row): &mut Line) {
    let (width, height) = (2 * input.band_size.0, 2 * input.band_size.1);
    let (left, y) = (2 * input.corner.0, y.unsigned_abs());
    let origin = START - (APRON - 1);
    let before = left.min(APRON);
    let end = origin + (width - left).min(64 * blocks + APRON - 1);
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
}

/// Two new rows, and what the recurrence down each column remembers.
struct Columns<'a> {
    odd: &'a mut Line,
    even: &'a mut Line,
    last_even: &'a mut Line,
    remembered: &'a mut [Line; 3],
}

impl Columns<'_> {
    /// The low and the high coefficients of a vector of columns.
    #[inline(always)]
    fn lift<S: Native>(&mut self, simd: S, x: usize) -> [I16<S>; 2] {
        let [first, second, third] = self.remembered;
        let (even, last_even) = (simd.load(&self.even.0[x..]), simd.load(&self.last_even.0[x..]));
        let predicted = predict(simd, simd.load(&self.odd.0[x..]), last_even, even);
        let last_predicted = exchange(simd, &mut first.0[x..], predicted);
        let updated = update(simd, last_even, last_predicted, predicted);
        let last_updated = exchange(simd, &mut second.0[x..], updated);
        let high = add_weighted(simd, last_predicted, last_updated, updated, SECOND_PREDICTION);
        let last_high = exchange(simd, &mut third.0[x..], high);
        [add_weighted(simd, last_updated, last_high, high, SECOND_UPDATE), high]
    }
}

/// A vector each of LL, HL, LH and HH, from two vectors of columns.
#[inline(always)]
fn lift_both_ways<S: Native>(
    simd: S,
    columns: &mut Columns<'_>,
    x: usize,
    [of_low, of_high]: &mut [[I16<S>; 4]; 2],
) -> [I16<S>; 4] {
    let (left, right) = (columns.lift(simd, x), columns.lift(simd, x + S::BYTES / 2));
    let [ll, hl] = lift_across(simd, left[0], right[0], of_low);
    let [lh, hh] = lift_across(simd, left[1], right[1], of_high);
    [ll, hl, lh, hh]
}

/// The low and the high coefficients of a part of a row, which begins with an odd sample.
#[inline(always)]
fn lift_across<S: Native>(
    simd: S,
    left: I16<S>,
    right: I16<S>,
    before: &mut [I16<S>; 4],
) -> [I16<S>; 2] {
    let [odd, even] = simd.unzip16(left, right);
    let (odd, even) = (simd.in_order(odd), simd.in_order(even));
    let last_even = simd.earlier_shorts(before[0], even);
    let predicted = predict(simd, odd, last_even, even);
    let last_predicted = simd.earlier_shorts(before[1], predicted);
    let updated = update(simd, last_even, last_predicted, predicted);
    let last_updated = simd.earlier_shorts(before[2], updated);
    let high = add_weighted(simd, last_predicted, last_updated, updated, SECOND_PREDICTION);
    let last_high = simd.earlier_shorts(before[3], high);
    *before = [even, predicted, updated, high];
    [add_weighted(simd, last_updated, last_high, high, SECOND_UPDATE), high]
}

#[inline(always)]
fn predict<S: Native>(simd: S, odd: I16<S>, before: I16<S>, after: I16<S>) -> I16<S> {
    simd.sub16(simd.mul_q15(odd, simd.splat16(ODD_WEIGHT)), simd.add16(before, after))
}

#[inline(always)]
fn update<S: Native>(simd: S, even: I16<S>, before: I16<S>, after: I16<S>) -> I16<S> {
    let half = simd.splat16(HALF);
    add_weighted(simd, even, simd.mul_q15(before, half), simd.mul_q15(after, half), FIRST_UPDATE)
}

#[inline(always)]
fn add_weighted<S: Native>(simd: S, to: I16<S>, a: I16<S>, b: I16<S>, weight: i16) -> I16<S> {
    simd.add16(to, simd.mul_q15(simd.add16(a, b), simd.splat16(weight)))
}

/// Stores `new`, and returns what was there.
#[inline(always)]
fn exchange<S: Native>(simd: S, place: &mut [i16], new: I16<S>) -> I16<S> {
    let old = simd.load(place);
    simd.store(new, place);
    old
}
