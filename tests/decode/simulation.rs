//! A seeded network with loss, bursts, outages, reordering, duplicates and stale packets, and a sender
//! that restarts and changes size. Every frame that comes out as complete is held against what was
//! sent.

use std::collections::HashSet;

use bitmirror::pyrowave::{Assembler, LossPolicy};

use crate::streams::Bytes;
use crate::traffic::{COFFEE, Random, TEXT, assembler, frames_of, packed, with_counter};

const FRAMES: usize = 40;
const WINDOW: usize = 2;

struct Sent {
    number: u32,
    /// Each block ends with a word of padding that has the frame's place in the run.
    blocks: Vec<Bytes>,
    packets: Vec<Bytes>,
}

struct Run {
    frames: Vec<Sent>,
    /// A frame and one of its packets, in the order of arrival.
    arrivals: Vec<(usize, usize)>,
}

fn send(clips: &[Vec<Vec<Bytes>>], random: &mut Random) -> (Vec<Sent>, Vec<Option<usize>>) {
    let step = [1, 1500][random.below(2)];
    let (mut number, mut counter) = (u32::MAX - 30 * step, random.below(8));
    let (mut clip, mut shown) = (0, random.below(12));
    let (mut frames, mut outages) = (Vec::new(), Vec::new());
    for place in 0..FRAMES {
        // The frames that an outage swallows whole are not even made.
        let swallowed = (place > 1 && random.per_mille(30)).then(|| random.below(40));
        let passed = 1 + swallowed.unwrap_or(0);
        (counter, shown) = (counter + passed, shown + passed);
        number = number.wrapping_add(step * passed as u32);
        if random.per_mille(10) {
            (counter, number) = (1, number.wrapping_add(10 * step));
        }
        if random.per_mille(20) {
            clip = [0, 0, 1, 2][random.below(4)];
        }
        let mut records = with_counter(&clips[clip][shown % clips[clip].len()], counter);
        for block in &mut records[1..] {
            block.extend((place as u32).to_le_bytes());
            let field = u16::from_le_bytes([block[2], block[3]]) + 1;
            block[2..4].copy_from_slice(&field.to_le_bytes());
        }
        frames.push(Sent { number, packets: packed(&records), blocks: records.split_off(1) });
        outages.push(swallowed);
    }
    (frames, outages)
}

fn untagged(block: &[u8]) -> &[u8] {
    &block[..block.len() - 4]
}

impl Run {
    fn new(clips: &[Vec<Vec<Bytes>>], seed: u64) -> Self {
        let random = &mut Random(seed);
        let (frames, outages) = send(clips, random);
        let [loss, disorder, copies] = [(); 3].map(|()| [0, 0, 10, 50][random.below(4)]);
        let (mut timed, mut now, mut burst) = (Vec::new(), 0, 0);
        for (place, frame) in frames.iter().enumerate() {
            let count = frame.packets.len();
            // An outage takes the end of one frame and the start of a later one.
            let first = if outages[place].is_some() { random.below(count) } else { 0 };
            let is_cut = outages.get(place + 1).is_some_and(Option::is_some);
            now += count * outages[place].unwrap_or(0);
            let end = if is_cut { 1 + random.below(count) } else { count };
            let frame_delay = if random.per_mille(disorder) { random.below(20) } else { 0 };
            for packet in first..end {
                now += 1;
                burst =
                    if random.per_mille(loss / 10) { random.below(20) } else { burst.max(1) - 1 };
                if place == 0 {
                    timed.push((0, place, packet));
                } else if burst == 0 && !random.per_mille(loss) {
                    for _ in 0..=usize::from(random.per_mille(copies)) {
                        let delay = match random.per_mille(disorder) {
                            true if random.per_mille(50) => random.below(120),
                            true => random.below(12),
                            false => 0,
                        };
                        timed.push((now + frame_delay + delay, place, packet));
                    }
                }
            }
        }
        timed.sort_by_key(|&(time, ..)| time);
        let arrivals = timed.into_iter().map(|(_, place, packet)| (place, packet)).collect();
        Self { frames, arrivals }
    }

    /// The frames whose packets all came before more than [`WINDOW`] later frames had begun.
    fn in_time(&self) -> Vec<usize> {
        let mut arrived = vec![HashSet::new(); FRAMES];
        let is_completed_by = |&&(place, packet): &&(usize, usize)| {
            arrived[place].insert(packet)
                && arrived[place].len() == self.frames[place].packets.len()
                && arrived[place + 1..].iter().filter(|later| !later.is_empty()).count() <= WINDOW
        };
        self.arrivals.iter().filter(is_completed_by).map(|&(place, _)| place).collect()
    }

    /// For each frame that comes out as complete, its place, unless it is not what was sent.
    fn receive(&self, has_numbers: bool) -> Vec<Option<usize>> {
        let (mut assembler, mut shown) = (assembler(LossPolicy::Never), Vec::new());
        assembler.set_window(WINDOW).unwrap();
        let mut take = |assembler: &mut Assembler| {
            while let Some(frame) = assembler.pop() {
                // Blocks of two frames that show the same picture may mix, and no harm is done.
                let tags =
                    frame.blocks().map(|block| u32::from_le_bytes(*block.last_chunk().unwrap()));
                let place = tags.max().unwrap() as usize;
                let sent = self.frames[place].blocks.iter().map(|block| untagged(block));
                shown.push(frame.blocks().map(untagged).eq(sent).then_some(place));
            }
        };
        for &(place, packet) in &self.arrivals {
            let Sent { number, packets, .. } = &self.frames[place];
            match has_numbers {
                true => assembler.push_numbered(&packets[packet], *number).unwrap(),
                false => assembler.push(&packets[packet]).unwrap(),
            }
            take(&mut assembler);
        }
        assembler.flush();
        take(&mut assembler);
        shown
    }
}

#[derive(Debug, Default, PartialEq)]
struct Score {
    in_time: usize,
    lost: usize,
    wrong: usize,
    out_of_order: usize,
}

/// The scores with frame numbers and without.
fn simulate(runs: u64) -> [Score; 2] {
    let clips = [COFFEE, TEXT, "small/ramp-256x144-420-16bit.wave"].map(frames_of);
    let mut scores = [Score::default(), Score::default()];
    for seed in 0..runs {
        let run = Run::new(&clips, seed);
        let in_time = run.in_time();
        for (score, has_numbers) in scores.iter_mut().zip([true, false]) {
            let shown = run.receive(has_numbers);
            let right: Vec<_> = shown.iter().flatten().collect();
            score.in_time += in_time.len();
            score.lost += in_time.iter().filter(|place| !right.contains(place)).count();
            score.wrong += shown.len() - right.len();
            score.out_of_order += right.windows(2).filter(|pair| pair[0] >= pair[1]).count();
        }
    }
    scores
}

fn check(runs: u64) {
    let [numbered, counted] = simulate(runs);
    println!("with frame numbers: {numbered:?}\nwithout: {counted:?}");
    assert_eq!(numbered, Score { in_time: numbered.in_time, ..Score::default() });
    assert!(numbered.in_time as u64 > 20 * runs);
    assert!(500 * (counted.wrong + counted.out_of_order) < counted.in_time);
    assert!(10 * counted.lost < counted.in_time);
}

#[test]
fn a_hundred_bad_networks() {
    check(100);
}

#[test]
#[ignore = "it takes a minute, and gives the figures of docs/reference/streaming.md"]
fn ten_thousand_bad_networks() {
    check(10_000);
}
