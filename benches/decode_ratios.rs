//! What formats, sizes, packets, hostile frames and threads cost, against a plain 1080p frame.
//!
//! The cases take turns, and each keeps its best time, so that a busy machine disturbs them alike.

mod common;

use std::path::PathBuf;
use std::time::Instant;

use bitmirror::pyrowave::{
    Assembler, Decoder, Downscale, FrameHeader, LossPolicy, Matrix, Options, Picture, PixelFormat,
    Primaries, Transfer,
};
use bitmirror::{Arithmetic, Backend, Execution};

// The block writer that `common` mounts looks for its random numbers in `crate::base`.
use common as base;
use common::block::Recipe;
use common::rng::Rng;
use common::{Stream, one_thread};

const ROUNDS: usize = 25;
/// The cases that are also held against plain `bgra`.
const HDR_CASES: [&str; 2] = ["bgra, tone-mapped", "scrgb"];
const PACKET_BYTES: usize = 1200;

struct Case {
    name: String,
    frames: usize,
    pixels: usize,
    play: Box<dyn FnMut()>,
}

impl Case {
    fn new(name: impl ToString, stream: &Stream, play: impl FnMut() + 'static) -> Self {
        let pixels = stream.shape.width() * stream.shape.height();
        Self { name: name.to_string(), frames: stream.frames.len(), pixels, play: Box::new(play) }
    }

    fn plain(name: impl ToString, stream: &Stream, options: Options) -> Self {
        Self::new(name, stream, stream.player(PixelFormat::Yuv8, options))
    }
}

fn main() {
    let folder = std::env::var_os("BITMIRROR_CONFORMANCE").map(PathBuf::from);
    let large = |name: &str| {
        let path = folder.as_ref()?.join(format!("pyrowave/large/photo-{name}mbps.wave"));
        Some(Stream::read(&path))
    };
    if folder.is_none() {
        println!("BITMIRROR_CONFORMANCE is not set: using the bundled frame, and no 4K or 8K");
    }
    let full_hd = large("1080p-420-200").unwrap_or_else(Stream::sample);
    let larger = [("4K", large("2160p-420-500")), ("8K", large("4320p-420-1000"))];
    let larger: Vec<_> = larger.iter().filter_map(|(name, s)| Some((*name, s.as_ref()?))).collect();

    for (name, arithmetic) in [("spec", Arithmetic::SPEC), ("fixed", Arithmetic::FIXED)] {
        let execution = Execution::default().with_arithmetic(arithmetic);
        report(&format!("{name}, one thread"), single_cases(arithmetic, &full_hd, &larger));
        for (size, stream) in [("1080p", &full_hd)].iter().chain(&larger) {
            report(
                &format!("{name}, {size}, one frame at a time"),
                thread_cases(execution, stream),
            );
        }
    }
}

fn single_cases(arithmetic: Arithmetic, full_hd: &Stream, larger: &[(&str, &Stream)]) -> Vec<Case> {
    let on = |backend| {
        Options::default().with_execution(one_thread(backend).with_arithmetic(arithmetic))
    };
    let best = on(Backend::Auto);
    let mut cases = vec![Case::plain("1080p yuv8", full_hd, best)];
    use PixelFormat::{Bgra, Nv12, P010, Yuv10, Yuv16};
    for format in [Yuv10, Yuv16, Nv12, P010, Bgra] {
        cases.push(Case::new(format, full_hd, full_hd.player(format, best)));
    }
    let hdr = relabelled_as_hdr(full_hd);
    cases.push(Case::new(HDR_CASES[0], &hdr, hdr.player(Bgra, best)));
    cases.push(Case::new(HDR_CASES[1], &hdr, hdr.player(PixelFormat::ScRgb, best)));
    for divisor in [2, 4, 8] {
        let options = best.with_downscale(Downscale::new(divisor).unwrap());
        cases.push(Case::plain(format!("1/{divisor} of the size"), full_hd, options));
    }
    cases.push(Case::new("1200-byte packets", full_hd, packet_player(full_hd, best)));
    for (name, quant_codes) in [("overflow and NaN", 0..=40), ("subnormal", 240..=255)] {
        let stream = densest_frame(full_hd, quant_codes);
        cases.push(Case::plain(format!("18 planes, {name}"), &stream, best));
    }
    cases.extend(larger.iter().map(|(name, stream)| Case::plain(name, stream, best)));
    let backends = Backend::available().skip(1);
    cases.extend(backends.map(|backend| Case::plain(backend, full_hd, on(backend))));
    cases
}

fn relabelled_as_hdr(stream: &Stream) -> Stream {
    let mut frames = stream.frames.clone();
    for records in &mut frames {
        let mut header = FrameHeader::peek(&records[0]).unwrap().unwrap();
        let colour = &mut header.colour;
        (colour.primaries, colour.transfer, colour.matrix) =
            (Primaries::Bt2020, Transfer::Pq, Matrix::Bt2020);
        records[0] = header.to_bytes().to_vec();
    }
    Stream { shape: stream.shape, frames }
}

fn thread_cases(execution: Execution, stream: &Stream) -> Vec<Case> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let counts = (0..).map(|power| 1 << power).take_while(|&threads| threads <= cores);
    let case = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut play =
            stream.player(PixelFormat::Yuv8, Options::default().with_execution(execution));
        Case::new(format!("{threads} threads"), stream, move || pool.install(&mut play))
    };
    counts.map(case).collect()
}

/// Prints each case's time, and its time a pixel as a multiple of the first case's.
fn report(title: &str, mut cases: Vec<Case>) {
    let mut best = vec![f64::INFINITY; cases.len()];
    for _ in 0..ROUNDS {
        for (case, best) in cases.iter_mut().zip(&mut best) {
            // The first play after another case's warms the caches.
            for _ in 0..2 {
                let start = Instant::now();
                (case.play)();
                *best = best.min(start.elapsed().as_secs_f64() / case.frames as f64);
            }
        }
    }
    println!("{title}");
    let unit = best[0] / cases[0].pixels as f64;
    let plain_bgra = cases.iter().position(|case| case.name == "bgra").map(|index| best[index]);
    for (case, time) in cases.iter().zip(best) {
        let ratio = time / case.pixels as f64 / unit;
        print!("  {:<28} {:7.3} ms  {ratio:5.2} x the time a pixel", case.name, time * 1e3);
        match plain_bgra.filter(|_| HDR_CASES.contains(&case.name.as_str())) {
            Some(bgra) => println!(", {:.2} x bgra", time / bgra),
            None => println!(),
        }
    }
}

/// Feeds the stream to an assembler as a sender would cut it, and decodes what comes out.
fn packet_player(stream: &Stream, options: Options) -> impl FnMut() + use<> {
    let mut packets: Vec<Vec<u8>> = Vec::new();
    for records in &stream.frames {
        let mut packet = Vec::new();
        for record in records {
            if packet.len() + record.len() > PACKET_BYTES {
                packets.push(std::mem::take(&mut packet));
            }
            packet.extend(record);
        }
        packets.push(packet);
    }
    let mut assembler = Assembler::new(options, LossPolicy::OverHalf).unwrap();
    let mut decoder = Decoder::new(options).unwrap();
    let (shape, frames) = (stream.shape, stream.frames.len());
    let mut pixels = vec![0; PixelFormat::Yuv8.packed_len(shape)];
    move || {
        assembler.reset();
        let mut decoded = 0;
        for packet in &packets {
            assembler.push(packet).unwrap();
            while let Some(frame) = assembler.pop() {
                let picture = Picture::packed(PixelFormat::Yuv8, shape, &mut pixels).unwrap();
                decoder.decode_frame(&frame, picture).unwrap();
                decoded += 1;
            }
        }
        assert_eq!(decoded, frames);
    }
}

/// A frame like those of `stream`, in which every coefficient of every block has 18 planes.
fn densest_frame(stream: &Stream, quant_codes: std::ops::RangeInclusive<u32>) -> Stream {
    /// Those of 1920x1080 in 4:2:0.
    const BLOCKS: u32 = 3261;
    let recipe = Recipe {
        base_planes: 15..=15,
        quant_codes,
        cells: 100,
        coefficients: 100,
        ..Recipe::ORDINARY
    };
    let mut header = FrameHeader::peek(&stream.frames[0][0]).unwrap().unwrap();
    header.blocks = BLOCKS;
    let mut rng = Rng::new(0);
    let blocks = (0..BLOCKS as usize).map(|index| {
        let mut block = recipe.block(&mut rng);
        block.cells.iter_mut().flatten().for_each(|cell| cell.control = 0xffff);
        block.record(index, header.counter)
    });
    let records = [header.to_bytes().to_vec()].into_iter().chain(blocks).collect();
    Stream { shape: stream.shape, frames: vec![records] }
}
