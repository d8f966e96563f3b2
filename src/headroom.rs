//! The bounds of every value that the `fixed` arithmetic holds, and the pictures that reach them.
//!
//! Synthesis goes back through the values that analysis went through, and each of those is a
//! weighted sum of the picture's samples. Its bound is half the sum of the weights' magnitudes, and
//! the picture that reaches it is white where a weight is positive and black elsewhere.
//! `docs/internals/fixed.md` has the results.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::base::rng::Rng;
use crate::bitstream::layout::LEVELS;
use crate::bitstream::wavelet::fixed::ONE;
use crate::bitstream::wavelet::{ALPHA, BETA, DELTA, GAMMA, K};
use crate::pyrowave::{
    Chroma, Decoder, Effort, Encoder, Options, Picture, PixelFormat, Shape, SourcePicture,
};
use crate::{Arithmetic, Execution};

/// A value of one direction's lifting, as the weight of each sample of a line of the picture.
#[derive(Clone)]
struct Weights {
    name: &'static str,
    /// 1 if the value is kept on the scale of odd samples, else 0.
    parity: usize,
    line: Vec<f64>,
}

impl Weights {
    fn gain(&self) -> f64 {
        self.line.iter().map(|weight| weight.abs()).sum()
    }
}

/// The values of the lifting at `level` that are stored or multiplied: first the two inputs of
/// synthesis, and last its two outputs. The sum in the last step may wrap without harm.
fn lifting_values(level: usize) -> [Weights; 8] {
    let len = 20 << level;
    // The sum of the two neighbours that are `distance` away, and a sample plus a share of that.
    let sums = |line: &[f64], distance: usize| -> Vec<f64> {
        (0..len).map(|i| line[(i + distance) % len] + line[(i + len - distance) % len]).collect()
    };
    let lifted = |line: &[f64], weight: f32, sums: &[f64]| -> Vec<f64> {
        line.iter().zip(sums).map(|(sample, sum)| sample + f64::from(weight) * sum).collect()
    };
    let mut low: Vec<f64> = (0..len).map(|i| f64::from(i == 8 << level)).collect();
    for distance in (0..).map(|level| 1 << level) {
        let odd = lifted(&low, ALPHA, &sums(&low, distance));
        let even = lifted(&low, BETA, &sums(&odd, distance));
        let high_input = lifted(&odd, GAMMA, &sums(&even, distance));
        let low_input = lifted(&even, DELTA, &sums(&high_input, distance));
        if distance == 1 << level {
            // Each value is centred on an even sample so far. These lie on the odd one after it.
            let moved = |mut line: Vec<f64>| {
                line.rotate_right(distance);
                line
            };
            return [
                ("low input", 0, low_input),
                ("high input", 1, moved(high_input.clone())),
                ("sum in the delta step", 1, sums(&high_input, distance)),
                ("after the delta step", 0, even.clone()),
                ("sum in the gamma step", 0, moved(sums(&even, distance))),
                ("after the gamma step", 1, moved(odd)),
                ("even output", 0, low.clone()),
                ("odd output", 1, moved(low)),
            ]
            .map(|(name, parity, line)| Weights { name, parity, line });
        }
        low = low_input.iter().map(|weight| weight / f64::from(K)).collect();
    }
    unreachable!()
}

/// Every value of a level, as its weights across and down the picture. Columns are lifted first,
/// while they are still the inputs of the rows. Then the rows are lifted.
fn values(level: usize) -> Vec<[Weights; 2]> {
    let line = lifting_values(level);
    let pairs = |across: &[Weights], down: &[Weights]| -> Vec<_> {
        across.iter().flat_map(|x| down.iter().map(|y| [x.clone(), y.clone()])).collect()
    };
    [pairs(&line[..2], &line), pairs(&line[2..], &line[6..])].concat()
}

#[test]
fn every_value_leaves_room_for_quantisation_error() {
    for level in 0..LEVELS {
        for [x, y] in values(level) {
            let bound = x.gain() * y.gain() / 2.0 * ONE[x.parity + y.parity];
            println!("level {level}, {} across, {} down: {bound:.0}", x.name, y.name);
            let room = if [x.name, y.name].contains(&"sum in the gamma step") { 1.75 } else { 2.2 };
            assert!(room * bound < f64::from(i16::MAX));
        }
    }
}

/// Encodes a 4:4:4 picture that has `sample` in Y and Cb and its negative in Cr, and returns the
/// largest difference between the 8-bit codes of `spec` and `fixed`.
fn distance(side: usize, effort: Effort, budget: usize, sample: impl FnMut(usize) -> u8) -> u8 {
    let shape = Shape::new(side, side, Chroma::Yuv444).unwrap();
    let plane: Vec<u8> = (0..side * side).map(sample).collect();
    let pixels = [plane.clone(), plane.clone(), plane.iter().map(|code| !code).collect()].concat();
    let mut encoder = Encoder::new(Options::default()).unwrap();
    encoder.set_effort(effort);
    let source = SourcePicture::packed(PixelFormat::Yuv8, shape, &pixels).unwrap();
    let frame = encoder.encode(source, budget).unwrap();
    let [spec, fixed] = [Arithmetic::SPEC, Arithmetic::FIXED].map(|arithmetic| {
        let execution = Execution::default().with_arithmetic(arithmetic);
        let mut decoder = Decoder::new(Options::default().with_execution(execution)).unwrap();
        let mut codes = vec![0; pixels.len()];
        let picture = Picture::packed(PixelFormat::Yuv8, shape, &mut codes).unwrap();
        decoder.decode(frame.data(), picture).unwrap();
        codes
    });
    spec.iter().zip(fixed).map(|(spec, fixed)| spec.abs_diff(fixed)).max().unwrap()
}

const UNLIMITED: usize = 1 << 24;

#[test]
fn fixed_stays_within_a_code_of_spec_on_the_worst_pictures() {
    for level in 0..LEVELS {
        for (index, [x, y]) in values(level).into_iter().enumerate() {
            let side = x.line.len();
            let worst = |i: usize| if x.line[i % side] * y.line[i / side] > 0.0 { 255 } else { 0 };
            for budget in [200 << (index % 6), UNLIMITED] {
                let distance = distance(side, Effort::Fast, budget, worst);
                assert!(distance <= 1, "level {level}, {} and {}, {budget} bytes", x.name, y.name);
            }
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(0xb17),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..Config::default()
    })]

    #[test]
    fn fixed_stays_within_a_code_of_spec_on_hard_pictures(
        kind in 0..5,
        side in 16..160usize,
        grain in 0..3usize,
        effort in prop_oneof![Just(Effort::Fast), Just(Effort::Best)],
        log_budget in 6.0..19.0f64,
        seed: u64,
    ) {
        let mut rng = Rng::new(seed);
        let noise: Vec<bool> = (0..side * side).map(|_| rng.percent(50)).collect();
        let mut error = vec![0.0; (side + 1) * (side + 1) + 1];
        let sample = |i: usize| {
            let (x, y) = ((i % side) >> grain, (i / side) >> grain);
            let ring = ((x * x + y * y) as f64 * std::f64::consts::PI / side as f64).cos();
            let ramp = (i % side) as f64 / side as f64;
            let is_white = match kind {
                0 => noise[y * side + x],
                1 => return (127.5 + 127.5 * ring).round() as u8,
                2 => ring > 0.0,
                // Bayer's ordered dither, and Floyd and Steinberg's error diffusion.
                3 => {
                    let rank = (0..3).fold(0, |rank, bit| 4 * rank + 2 * ((x ^ y) >> bit & 1) + (y >> bit & 1));
                    64.0 * ramp > rank as f64
                }
                _ => {
                    let wanted = ramp + error[i];
                    let rest = wanted - f64::from(wanted > 0.5);
                    for (to, share) in [(1, 7.0), (side - 1, 3.0), (side, 5.0), (side + 1, 1.0)] {
                        error[i + to] += rest * share / 16.0;
                    }
                    wanted > 0.5
                }
            };
            if is_white { 255 } else { 0 }
        };
        let budget = if log_budget > 17.5 { UNLIMITED } else { log_budget.exp2() as usize };
        prop_assert!(distance(side, effort, budget, sample) <= 1);
    }
}
