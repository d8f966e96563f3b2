//! The definition of the forward transform, one sample at a time.

use super::tile::{
    APRON, Coefficients, FIRST_UPDATE, HALF, Input, LL_WEIGHT, ODD_WEIGHT, SECOND_PREDICTION,
    SECOND_UPDATE,
};

pub(super) fn tile(input: &Input<'_>, bands: [&mut Coefficients; 4]) {
    let ((band_width, band_height), (left, top)) = (input.band_size, input.corner);
    let width = 2 * (band_width - left).min(32 * bands[0].blocks);
    let height = 2 * (band_height - top).min(32);

    let sample = |x: usize, y: usize| {
        let mut value = [0];
        let x = mirror((2 * left + x) as isize - APRON as isize, 2 * band_width);
        let y = mirror((2 * top + y) as isize - APRON as isize, 2 * band_height);
        (input.read)(x, y, &mut value);
        value[0]
    };
    let columns: Vec<Vec<i16>> = (0..width + 2 * APRON)
        .map(|x| lift((0..height + 2 * APRON).map(|y| sample(x, y)).collect()))
        .collect();
    for y in 0..height {
        let row = lift(columns.iter().map(|column| column[y]).collect());
        for (x, value) in row.into_iter().enumerate() {
            let kind = x % 2 + 2 * (y % 2);
            let value = if kind == 0 { times(value, LL_WEIGHT) } else { value };
            bands[kind].rows[y / 2].0[x / 2] = value;
        }
    }
}

fn mirror(index: isize, len: usize) -> usize {
    let index = index.unsigned_abs();
    if index < len { index } else { 2 * (len - 1) - index }
}

/// Lifts a line, and returns it without the apron at each end.
fn lift(mut line: Vec<i16>) -> Vec<i16> {
    let mut step = |first: usize, new: fn(i16, i16, i16) -> i16| {
        for i in (first..line.len() - 1).step_by(2) {
            line[i] = new(line[i], line[i - 1], line[i + 1]);
        }
    };
    step(1, |odd, a, b| times(odd, ODD_WEIGHT) - (a + b));
    step(2, |even, a, b| even + times(times(a, HALF) - times(b, -HALF), FIRST_UPDATE));
    step(3, |odd, a, b| odd + times(a + b, SECOND_PREDICTION));
    step(4, |even, a, b| even + times(a + b, SECOND_UPDATE));
    line[APRON..line.len() - APRON].to_vec()
}

fn times(value: i16, weight: i16) -> i16 {
    ((i32::from(value) * i32::from(weight) + (1 << 14)) >> 15) as i16
}
