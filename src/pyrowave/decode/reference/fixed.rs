//! The specification of the `fixed` arithmetic: whole bands and levels, one sample at a time.
//!
//! No GPU decodes this way, so nothing here models one. `docs/reference/arithmetic.md` gives the reasons.

use crate::bitstream::block::{Block, cell_scale, quantiser};
use crate::bitstream::layout::{Band, LEVELS};
use crate::bitstream::wavelet::fixed::{
    ALPHA_FRACTION, BAND_GAINS, BETA, DELTA, GAMMA, K_SQUARED_FRACTION, ONE,
};
use crate::dequant::{ABSENT, BLOCK};
use crate::pyrowave::decode::weights::{FixedWeights, WHITE};
use crate::pyrowave::{Chroma, Frame};

/// Row by row. [`ONE`] stands for 1, and the picture's samples run from -1/2 to 1/2.
pub(super) type Samples = Vec<Vec<i16>>;

/// `x` times a weight of 15 fractional bits, to nearest with ties upward.
fn times(x: i16, weight: i16) -> i16 {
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
        let low = output.map(|mut rows| {
            rows.iter_mut()
                .flatten()
                .for_each(|x| *x = x.saturating_add(times(*x, K_SQUARED_FRACTION)));
            rows
        });
        let coded =
            frame.header.shape.bands().filter(|b| (b.level, b.component) == (level, component));
        let bands: Vec<_> =
            low.into_iter().chain(coded.map(|band| dequantise(frame, &band))).collect();
        output = Some(synthesise(&bands));
    }
    output.into_iter().flatten().take(height).map(|row| row[..width].to_vec()).collect()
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
        let gain = f64::from(gain) / f64::from(1 << 24);
        let step = (step * gain * f64::from(ONE / 2) * 32768.0).round() as i64;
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
    let steps: [fn(i16, i16) -> i16; 4] = [
        |even, sum| even.saturating_sub(times(sum, DELTA)),
        |odd, sum| odd.saturating_sub(times(sum, GAMMA)),
        |even, sum| even.saturating_add(times(sum, BETA)),
        |odd, sum| odd.saturating_add(sum).saturating_add(times(sum, ALPHA_FRACTION)),
    ];
    let last = line.len() - 1;
    for (index, step) in steps.into_iter().enumerate() {
        for i in (index % 2..=last).step_by(2) {
            let (left, right) = (i.abs_diff(1), last - last.abs_diff(i + 1));
            line[i] = step(line[i], line[left].saturating_add(line[right]));
        }
    }
    line
}

/// The R'G'B' codes of a pixel, where `white` is the highest.
pub(super) fn rgb(
    [luma, cb, cr]: &[Samples; 3],
    chroma: Chroma,
    (x, y): (usize, usize),
    weights: &FixedWeights,
    white: u32,
) -> [u16; 3] {
    let clamped = |plane: &Samples, x: usize, y: usize| plane[y][x].clamp(-ONE / 2, ONE / 2);
    let far = |pixel: usize, samples: usize| match pixel % 2 {
        0 => (pixel / 2).saturating_sub(1),
        _ => (pixel / 2 + 1).min(samples - 1),
    };
    // Both have 15 fractional bits.
    let [cb, cr] = [cb, cr].map(|plane| {
        let doubled = |x, y| 2 * (clamped(plane, x, y) + weights.chroma_offset);
        if chroma == Chroma::Yuv444 {
            return 4 * doubled(x, y);
        }
        let in_row = |y| {
            let (near, far) = (doubled(x / 2, y), doubled(far(x, plane[0].len()), y));
            near + times(far - near, weights.far[x % 2])
        };
        3 * in_row(y / 2) + in_row(far(y, plane.len()))
    });
    let luma = times(8 * clamped(luma, x, y), weights.luma_gain) + weights.luma_offset;
    let differences = [
        times(cr, weights.cr_to_red),
        times(cb, weights.cb_to_green) + times(cr, weights.cr_to_green),
        times(cb, weights.cb_to_blue),
    ];
    let code = |unit: i16| ((unit as u32 * white + WHITE as u32 / 2) / WHITE as u32) as u16;
    differences.map(|difference| code((luma + difference).clamp(0, WHITE)))
}
