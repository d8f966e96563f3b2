//! What the encoder keeps from the frame before, and what it must not keep.

use bitmirror::pyrowave::{
    Chroma, Colour, Effort, Encoder, Matrix, Options, PixelFormat, Shape, SourcePicture,
};
use bitmirror::{Backend, Execution, Threading};
use proptest::prelude::*;

use crate::common::seeded;
use crate::pictures::{FORMATS, Pattern, decode, draw, encode, encoder, one_thread, psnr};

const EFFORTS: [Effort; 2] = [Effort::Fast, Effort::Best];

/// A picture that can be painted on.
#[derive(Clone)]
struct Screen {
    format: PixelFormat,
    shape: Shape,
    colour: Colour,
    pixels: Vec<u8>,
}

/// The left, top, width and height of an area, in pixels.
type Area = (usize, usize, usize, usize);

impl Screen {
    fn new(pattern: Pattern, format: PixelFormat, (width, height): (usize, usize)) -> Self {
        let shape = Shape::new(width, height, Chroma::Yuv420).unwrap();
        Self { format, shape, colour: Colour::default(), pixels: draw(pattern, format, shape) }
    }

    fn desktop() -> Self {
        Self::new(Pattern::Mixed, PixelFormat::Yuv8, (640, 384))
    }

    /// Replaces each byte of an area by a function of it and its offset, in the planes of a mask.
    fn paint(&mut self, (x, y, width, height): Area, planes: u8, new: impl Fn(u8, usize) -> u8) {
        let mut start = 0;
        for (plane, (row, rows)) in self.format.plane_sizes(self.shape).enumerate() {
            let scaled = |start: usize, len: usize, side: usize, of: usize| {
                start * side / of..((start + len) * side).div_ceil(of).min(side)
            };
            for y in scaled(y, height, rows, self.shape.height()) {
                for x in scaled(x, width, row, self.shape.width()) {
                    let at = start + y * row + x;
                    if planes >> plane & 1 == 1 {
                        self.pixels[at] = new(self.pixels[at], at);
                    }
                }
            }
            start += row * rows;
        }
    }

    fn paint_noise(&mut self, area: Area, seed: usize) {
        self.paint(area, 7, |_, at| (Pattern::Noise.at(0, at, seed) * 255.0) as u8);
    }

    fn picture(&self) -> SourcePicture<'_> {
        let picture = SourcePicture::packed(self.format, self.shape, &self.pixels);
        picture.unwrap().with_colour(self.colour)
    }

    /// The next frame of `encoder`, with the counter of a first frame.
    fn encode(&self, encoder: &mut Encoder, budget: usize) -> Vec<u8> {
        encoder.set_counter(1);
        let frame = encoder.encode(self.picture(), budget).unwrap().data().to_vec();
        assert!(frame.len() <= budget);
        frame
    }

    fn psnr(&self, frame: &[u8]) -> f64 {
        psnr(self.format, &self.pixels, &decode(frame, self.format))
    }
}

/// The share of the luma samples left of column `end` that differ between two frames of a desktop.
fn changed_share(first: &[u8], second: &[u8], end: usize) -> f64 {
    let [first, second] = [first, second].map(|frame| decode(frame, PixelFormat::Yuv8));
    let still = (0..640 * 384).filter(|at| at % 640 < end);
    still.filter(|&at| first[at] != second[at]).count() as f64 / (end * 384) as f64
}

#[test]
fn a_repeated_picture_keeps_its_bytes() {
    let screen = Screen::new(Pattern::Mixed, PixelFormat::Bgra, (200, 120));
    for budget in [100, 5000, 1 << 20] {
        let mut encoder = encoder(one_thread(), Effort::Fast);
        let first = screen.encode(&mut encoder, budget);
        assert!((0..3).all(|_| screen.encode(&mut encoder, budget) == first), "{budget} bytes");
    }
}

#[test]
fn typing_leaves_the_rest_of_the_screen_alone() {
    for effort in EFFORTS {
        let (mut screen, mut encoder) = (Screen::desktop(), encoder(one_thread(), effort));
        let mut before = screen.encode(&mut encoder, 60_000);
        for letter in 0..6 {
            screen.paint_noise((560 + 8 * letter, 340, 6, 10), letter);
            let frame = screen.encode(&mut encoder, 60_000);
            assert!(frame != before);
            let share = changed_share(&before, &frame, 400);
            assert!(share < 0.005, "{share} of the still pixels change at {effort}");
            before = frame;
        }
        let (kept, afresh) = (screen.psnr(&before), screen.psnr(&encode(screen.picture(), 60_000)));
        assert!(kept > afresh - 0.2, "{kept} dB, but {afresh} afresh");
    }
}

#[test]
fn a_slightly_smaller_budget_is_met_by_changing_few_blocks() {
    let (screen, mut encoder) = (Screen::desktop(), encoder(one_thread(), Effort::Fast));
    let before = screen.encode(&mut encoder, 60_000);
    let after = screen.encode(&mut encoder, before.len() - 300);
    assert!(changed_share(&before, &after, 640) < 0.03);
    assert!(screen.encode(&mut encoder, 63_000).len() >= 63_000 * 98 / 100);
}

#[test]
fn the_picture_recovers_as_soon_as_a_busy_moment_ends() {
    for (effort, side) in [(Effort::Fast, 60), (Effort::Best, 110), (Effort::Fast, 300)] {
        let (calm, mut encoder) = (Screen::desktop(), encoder(one_thread(), effort));
        let before = calm.psnr(&calm.encode(&mut encoder, 60_000));
        for seed in 0..4 {
            let mut busy = calm.clone();
            busy.paint_noise((20, 20, side, side), seed);
            assert!(busy.encode(&mut encoder, 60_000).len() >= 60_000 * 96 / 100);
        }
        let after = calm.psnr(&calm.encode(&mut encoder, 60_000));
        assert!(after > before - 0.25, "{after} dB after {side} pixels of noise, {before} before");
    }
}

#[test]
fn a_cut_a_new_budget_and_a_new_size_are_coded_as_first_frames() {
    let screen = |pattern, width| Screen::new(pattern, PixelFormat::Yuv8, (width, 130));
    let mut encoder = encoder(one_thread(), Effort::Fast);
    for (screen, budget) in [
        (screen(Pattern::Mixed, 200), 9000),
        (screen(Pattern::Noise, 200), 9000),
        (screen(Pattern::Noise, 200), 4000),
        (screen(Pattern::Noise, 200), 20_000),
        (screen(Pattern::Noise, 260), 20_000),
    ] {
        assert!(screen.encode(&mut encoder, budget) == encode(screen.picture(), budget));
    }
}

#[test]
fn new_settings_reach_a_picture_that_is_still() {
    let mut screen = Screen::new(Pattern::Noise, PixelFormat::Rgba, (128, 128));
    let mut running = encoder(one_thread(), Effort::Fast);
    screen.encode(&mut running, 20_000);
    for (effort, limit, matrix) in [
        (Effort::Best, None, Matrix::Bt709),
        (Effort::Best, Some(512), Matrix::Bt709),
        (Effort::Best, Some(512), Matrix::Bt2020),
    ] {
        screen.colour.matrix = matrix;
        let mut new = encoder(one_thread(), Effort::Fast);
        let frames = [&mut running, &mut new].map(|encoder| {
            encoder.set_effort(effort);
            encoder.set_block_limit(limit).unwrap();
            screen.encode(encoder, 20_000)
        });
        assert!(frames[0] == frames[1], "{effort}, {limit:?}, {matrix}");
    }
}

/// A reset encoder still skips the tiles whose pixels are the same, so a tile that it skips wrongly
/// shows as a difference from a new encoder. Tiles of the finest level are 1024x64 pixels.
#[test]
fn no_change_is_missed_at_the_edges_of_tiles() {
    let spots = [(1019, 30), (1023, 59), (1026, 66), (1039, 67), (500, 143), (3, 111), (1039, 145)];
    for (index, format) in FORMATS.into_iter().enumerate() {
        let mut screen = Screen::new(Pattern::Smooth, format, (1040, 146));
        screen.colour.matrix = [Matrix::Bt601, Matrix::Bt709, Matrix::Bt709][index % 3];
        let mut encoder = encoder(one_thread(), Effort::Fast);
        screen.encode(&mut encoder, 8);
        for (number, (x, y)) in spots.into_iter().enumerate() {
            screen.paint((x, y, 1, 1), [7, 1, 6][(number + index) % 3], |byte, _| byte ^ 0x82);
            encoder.reset();
            let frame = screen.encode(&mut encoder, 1 << 20);
            assert!(frame == encode(screen.picture(), 1 << 20), "{format} at {x}, {y}");
        }
    }
}

#[test]
fn no_block_is_stale_with_an_ample_budget() {
    let mut screen = Screen::new(Pattern::Flat(0.5), PixelFormat::Yuv8, (300, 200));
    screen.paint_noise((0, 0, 100, 200), 0);
    let mut encoder = encoder(one_thread(), Effort::Fast);
    // Detail appears, changes its sign but not its peaks, and goes again.
    for level in [128, 148, 108, 128] {
        screen.paint((230, 90, 3, 5), 7, |_, _| level);
        let decoded = decode(&screen.encode(&mut encoder, 1 << 20), screen.format);
        assert!(decoded.iter().zip(&screen.pixels).all(|(a, b)| a.abs_diff(*b) <= 1), "{level}");
    }
}

/// Areas to fill with noise or to wipe, each with a change of the budget in percent.
fn edits() -> impl Strategy<Value = Vec<(Area, bool, i32)>> {
    let side = || prop_oneof![3 => 0..30usize, 1 => 30..150usize];
    let area = (0..260usize, 0..140usize, side(), side());
    prop::collection::vec((area, any::<bool>(), prop_oneof![3 => Just(0), 1 => -8..8]), 5)
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_sequence_has_the_same_bytes_on_every_backend_and_with_any_threads(
        edits in edits(),
        format in 0..FORMATS.len(),
        is_best in proptest::bool::weighted(0.2),
        log_budget in 7.0..16.5f64,
    ) {
        let first = Screen::new(Pattern::Mixed, FORMATS[format], (260, 140));
        let frames_with = |options| {
            let (mut screen, mut budget) = (first.clone(), log_budget.exp2() as usize);
            let mut encoder = encoder(options, EFFORTS[usize::from(is_best)]);
            let mut frames = vec![screen.encode(&mut encoder, budget)];
            for &(area, is_noise, percent) in &edits {
                match is_noise {
                    true => screen.paint_noise(area, frames.len()),
                    false => screen.paint(area, 7, |_, _| 2),
                }
                budget = budget * (100 + percent) as usize / 100;
                frames.push(screen.encode(&mut encoder, budget));
            }
            frames
        };
        let expected = frames_with(one_thread());
        expected.iter().for_each(|frame| drop(decode(frame, PixelFormat::Yuv8)));
        for backend in Backend::available() {
            let execution = Execution::default().with_threading(Threading::Single);
            let options = Options::default().with_execution(execution.with_backend(backend));
            prop_assert!(frames_with(options) == expected, "{backend}");
        }
        // WebAssembly has no threads.
        #[cfg(not(target_family = "wasm"))]
        for threads in [2, 7] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let frames = pool.install(|| frames_with(Options::default()));
            prop_assert!(frames == expected, "{threads} threads");
        }
    }
}
