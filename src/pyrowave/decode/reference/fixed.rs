//! The specification of the `fixed` arithmetic: whole bands and levels, one sample at a time.
//!
//! No GPU decodes this way, so nothing here models one. `docs/internals/fixed.md` gives the reasons.

use crate::bitstream::block::{Block, cell_scale, quantiser};
use crate::bitstream::layout::{Band, LEVELS};
use crate::bitstream::wavelet::fixed::{
    BAND_GAINS, BETA, ByClass, DELTA, FROM_LOW_BAND, GAMMA, HALF, LEVEL_GAINS, LOW_BAND_FACTORS,
    ONE, TO_LOW_BAND, WHITE, class, gains_to, weight,
};
use crate::dequant::{ABSENT, BLOCK};
use crate::pyrowave::decode::weights::FixedWeights;
use crate::pyrowave::{Chroma, Frame};

/// Row by row. In a level's output, each sample is on the scale of its [`class`].
pub(super) type Samples = Vec<Vec<i16>>;

/// `x` times a weight of 15 fractional bits, to nearest with ties upward.
pub(super) fn times(x: i16, weight: i16) -> i16 {
    ((i32::from(x) * i32::from(weight) + (1 << 14)) >> 15) as i16
}

/// The output of `last_level` for one component, cropped to `width` by `height`.
pub(super) fn plane(
    frame: &Frame<'_>,
    component: usize,
    last_level: usize,
    (width, height): (usize, usize),
) -> Samples {
    let mut output: Option<Samples> = None;
    for level in (last_level..LEVELS).rev() {
        let low = output.as_ref().map(to_low_band);
        let coded =
            frame.header.shape.bands().filter(|b| (b.level, b.component) == (level, component));
        let bands: Vec<_> =
            low.into_iter().chain(coded.map(|band| dequantise(frame, &band))).collect();
        output = Some(synthesise(&bands));
    }
    output.into_iter().flatten().take(height).map(|row| row[..width].to_vec()).collect()
}

/// A plane of the same size as `like`, with `sample` at each x and y.
fn mapped(like: &Samples, sample: impl Fn(usize, usize) -> i16) -> Samples {
    (0..like.len()).map(|y| (0..like[y].len()).map(|x| sample(x, y)).collect()).collect()
}

/// A level's output with every sample on the scale of LL.
fn to_low_band(output: &Samples) -> Samples {
    mapped(output, |x, y| {
        let raised = output[y][x].wrapping_mul(LOW_BAND_FACTORS[class(x, y)]);
        times(raised, TO_LOW_BAND[class(x, y)])
    })
}

/// Blends each sample with its right neighbour and then its lower one, by these shares.
pub(super) fn resited(plane: &Samples, [across, down]: [f32; 2]) -> Samples {
    let blend = |own: i16, other: i16, share: f32| {
        own.wrapping_add(times(other.wrapping_sub(own), weight(share.into())))
    };
    let low = to_low_band(plane);
    let rows = mapped(&low, |x, y| blend(low[y][x], low[y][(x + 1).min(low[y].len() - 1)], across));
    mapped(&rows, |x, y| {
        let blended = blend(rows[y][x], rows[(y + 1).min(rows.len() - 1)][x], down);
        times(blended, FROM_LOW_BAND[class(x, y)])
    })
}

fn dequantise(frame: &Frame<'_>, band: &Band) -> Samples {
    let mut samples = vec![vec![0; band.width]; band.height];
    let columns = band.width.div_ceil(BLOCK);
    for (number, &offset) in frame.offsets[band.blocks.clone()].iter().enumerate() {
        let Some(Ok(block)) = (offset != ABSENT).then(|| Block::at(frame.payload, offset)) else {
            continue;
        };
        let (left, top) = (BLOCK * (number % columns), BLOCK * (number / columns));
        read_block(&block, BAND_GAINS[band.kind], |x, y, value| {
            if left + x < band.width && top + y < band.height {
                samples[top + y][left + x] = value;
            }
        });
    }
    samples
}

/// Gives `write` the place and the value of each coefficient that is not zero.
fn read_block(block: &Block<'_>, gain: u32, mut write: impl FnMut(usize, usize, i16)) {
    let (mut planes, signs) = block.body.split_at(block.planes_len());
    let mut signs = signs.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
    let places = (0..16).filter(|place| block.ballot >> place & 1 == 1);
    for (cell, place) in block.cells().zip(places) {
        // Half a step in units of a sample, with 15 fractional bits. The f64 product is exact.
        let step = f64::from(quantiser(block.quant_code) * cell_scale(cell.scale_byte));
        let step = (step / 2.0 * f64::from(gain) / 4096.0 * 32768.0).round() as i64;
        for group in 0..8 {
            let bytes;
            (bytes, planes) = planes.split_at(cell.planes(group));
            for i in 0..8 {
                let magnitude =
                    bytes.iter().fold(0, |sum, byte| 2 * sum + i64::from(byte >> i & 1));
                if magnitude == 0 || cell.control == 0 {
                    continue;
                }
                let sign = if signs.next() == Some(true) { -1 } else { 1 };
                let value = (sign * (2 * magnitude + 1) * step + (1 << 14)) >> 15;
                let x = 8 * (place % 4) + 4 * (group / 4) + i / 2;
                let y = 8 * (place / 4) + 2 * (group % 4) + i % 2;
                write(x, y, value.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
            }
        }
    }
}

/// One level, from LL, HL, LH and HH.
fn synthesise(bands: &[Samples]) -> Samples {
    let (width, height) = (2 * bands[0][0].len(), 2 * bands[0].len());
    let interleaved = |x: usize, y: usize| bands[2 * (y % 2) + x % 2][y / 2][x / 2];
    let columns: Samples =
        (0..width).map(|x| lift((0..height).map(|y| interleaved(x, y)).collect())).collect();
    (0..height).map(|y| lift(columns.iter().map(|column| column[y]).collect())).collect()
}

fn lift(mut line: Vec<i16>) -> Vec<i16> {
    // What each step adds to a sample, from its two neighbours.
    let steps: [fn(i16, i16) -> i16; 4] = [
        |left, right| times(left.wrapping_add(right), DELTA),
        |left, right| times(left.wrapping_add(right), GAMMA),
        |left, right| times(left, BETA) + times(right, BETA),
        |left, right| left.wrapping_add(right),
    ];
    let last = line.len() - 1;
    for (index, step) in steps.into_iter().enumerate() {
        for i in (index % 2..=last).step_by(2) {
            let (left, right) = (i.abs_diff(1), last - last.abs_diff(i + 1));
            line[i] = line[i].wrapping_add(step(line[left], line[right]));
        }
    }
    line
}

/// A sample on the scale where codes run from 0 to 1.
pub(super) fn float(plane: &Samples, x: usize, y: usize) -> f32 {
    f32::from(plane[y][x]) * (1.0 / ONE[class(x, y)]) as f32 + 0.5
}

/// A sample's code of 8, 10 or 16 bits.
pub(super) fn code(plane: &Samples, x: usize, y: usize, bits: u32) -> u16 {
    if bits == 16 {
        return level_to_code(clamp_and_scale(plane, x, y, LEVEL_GAINS) + WHITE / 2, 65535);
    }
    let (top, class) = ((1 << bits) - 1, class(x, y));
    times(plane[y][x].saturating_add(HALF[class]), gains_to(top.into())[class]).clamp(0, top) as u16
}

/// A sample clamped to the picture's range, times eight and times its class's weight in `gains`.
fn clamp_and_scale(plane: &Samples, x: usize, y: usize, gains: ByClass) -> i16 {
    let class = class(x, y);
    times(8 * plane[y][x].clamp(-HALF[class], HALF[class]), gains[class])
}

/// The code of a level on the scale of [`WHITE`], where `white` is the highest code.
fn level_to_code(level: i16, white: u32) -> u16 {
    ((level.clamp(0, WHITE) as u32 * white + WHITE as u32 / 2) / WHITE as u32) as u16
}

/// The R'G'B' codes of a pixel, where `white` is the highest.
pub(super) fn rgb(
    [luma, cb, cr]: &[Samples; 3],
    chroma: Chroma,
    (x, y): (usize, usize),
    weights: &FixedWeights,
    white: u32,
) -> [u16; 3] {
    let far = |pixel: usize, samples: usize| match pixel % 2 {
        0 => (pixel / 2).saturating_sub(1),
        _ => (pixel / 2 + 1).min(samples - 1),
    };
    // Both end on four times the scale of `WHITE`.
    let [cb, cr] = [cb, cr].map(|plane| {
        let centred = |x, y| clamp_and_scale(plane, x, y, LEVEL_GAINS) + weights.chroma_offset;
        if chroma == Chroma::Yuv444 {
            return 4 * centred(x, y);
        }
        let in_row = |y| {
            let (near, far) = (centred(x / 2, y), centred(far(x, plane[0].len()), y));
            near + times(far - near, weights.far[x % 2])
        };
        3 * in_row(y / 2) + in_row(far(y, plane.len()))
    });
    let luma = clamp_and_scale(luma, x, y, weights.luma_gains) + weights.luma_offset;
    let differences = [
        times(cr, weights.cr_to_red),
        times(cb, weights.cb_to_green) + times(cr, weights.cr_to_green),
        times(cb, weights.cb_to_blue),
    ];
    differences.map(|difference| level_to_code(luma + difference, white))
}
