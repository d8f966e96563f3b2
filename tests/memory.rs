//! What the decoder allocates, counted by the allocator. This is its own program for that reason.

// An allocator cannot be written without it.
#![allow(unsafe_code)]

mod common;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use bitmirror::pyrowave::{
    Assembler, Chroma, Decoder, Deframer, Encoder, FrameHeader, Framing, LossPolicy, Options,
    Picture, PixelFormat, Reader, Shape, SourcePicture,
};
use bitmirror::{Backend, Execution, Threading};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Usage {
    allocations: usize,
    live: isize,
    peak: isize,
}

const UNUSED: Usage = Usage { allocations: 0, live: 0, peak: 0 };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(UNUSED) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Usage { allocations, live, peak } = USAGE.get();
        let live = live + layout.size() as isize;
        USAGE.set(Usage { allocations: allocations + 1, live, peak: peak.max(live) });
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        USAGE.set(Usage { live: USAGE.get().live - layout.size() as isize, ..USAGE.get() });
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn measure(work: impl FnOnce()) -> Usage {
    USAGE.set(UNUSED);
    work();
    USAGE.get()
}

fn one_thread(backend: Backend) -> Options {
    let execution = Execution::default().with_backend(backend).with_threading(Threading::Single);
    Options::default().with_execution(execution)
}

fn edge(name: &str) -> Vec<u8> {
    std::fs::read(common::data("pyrowave/edge").join(name)).unwrap()
}

/// The first frame of `plain.pwv1`, which is 320x180.
fn frame() -> Vec<u8> {
    let file = edge("plain.pwv1");
    file[28..][..usize::from(u16::from_le_bytes([file[24], file[25]]))].to_vec()
}

fn pwv1(frame: &[u8], copies: usize) -> Vec<u8> {
    let sized = [&(frame.len() as u32).to_le_bytes(), frame].concat();
    [&edge("plain.pwv1")[..24], &sized.repeat(copies)].concat()
}

/// Decodes up to `frames` frames, and tells how many there were.
fn play(reader: &mut Reader<&[u8]>, decoder: &mut Decoder, out: &mut [u8], frames: usize) -> usize {
    let mut next = || {
        let frame = reader.next_frame().unwrap()?;
        let picture = Picture::packed(PixelFormat::Yuv8, frame.header().shape, out).unwrap();
        decoder.decode_frame(&frame, picture).unwrap();
        Some(())
    };
    (0..frames).map_while(|_| next()).count()
}

fn peak_of(file: &[u8], pixels: &mut [u8], frames: usize) -> isize {
    let usage = measure(|| {
        let mut reader = Reader::new(file, one_thread(Backend::Auto)).unwrap();
        let mut decoder = Decoder::new(one_thread(Backend::Auto)).unwrap();
        assert_eq!(play(&mut reader, &mut decoder, pixels, usize::MAX), frames);
    });
    usage.peak
}

#[test]
fn a_running_decoder_allocates_nothing_in_any_format() {
    use PixelFormat::*;
    let (mut frame, mut pixels) = (frame(), vec![0; 320 * 180 * 8]);
    // BT.2020 PQ, for scRGB.
    frame[7] |= 0x18;
    let shape = FrameHeader::peek(&frame).unwrap().unwrap().shape;
    for backend in Backend::available().filter(|&backend| backend != Backend::Reference) {
        for format in [Yuv8, Yuv10, Yuv16, YuvF32, Nv12, P010, Rgba, Bgra, ScRgb] {
            let mut decoder = Decoder::new(one_thread(backend)).unwrap();
            let mut decode = || {
                let picture = Picture::packed(format, shape, &mut pixels).unwrap();
                decoder.decode(&frame, picture).unwrap();
            };
            assert_ne!(measure(&mut decode), UNUSED);
            assert_eq!(measure(&mut decode), UNUSED, "{format} on {backend}");
        }
    }
}

#[test]
fn a_running_reader_allocates_nothing() {
    let (wave, mut pixels) = (edge("shuffled.wave"), vec![0; 320 * 180 * 2]);
    for file in [pwv1(&frame(), 9), [&wave[..], &counted_from(&wave[40..], 3)].concat()] {
        let mut reader = Reader::new(&file[..], one_thread(Backend::Auto)).unwrap();
        let mut decoder = Decoder::new(one_thread(Backend::Auto)).unwrap();
        play(&mut reader, &mut decoder, &mut pixels, 3);
        let usage = measure(|| assert_eq!(play(&mut reader, &mut decoder, &mut pixels, 3), 3));
        assert_eq!(usage, UNUSED);
    }
}

/// Sized packets of one record each, with `first` added to their counters.
fn counted_from(packets: &[u8], first: u8) -> Vec<u8> {
    let (mut packets, mut at) = (packets.to_vec(), 0);
    while let Some(&[low, high, _, _, _, _, _, kind]) = packets[at..].first_chunk() {
        packets[at + 7] = kind & 0x8f | kind.wrapping_add(first << 4) & 0x70;
        at += 4 + usize::from(u16::from_le_bytes([low, high]));
    }
    packets
}

#[test]
fn a_running_assembler_allocates_nothing_even_with_loss() {
    let rounds = [0, 3, 6, 1].map(|first| counted_from(&edge("lost-blocks.wave")[40..], first));
    let mut assembler = Assembler::new(one_thread(Backend::Auto), LossPolicy::OverHalf).unwrap();
    let mut deframer = Deframer::new(Framing::Dense).unwrap();
    let usages = rounds.each_ref().map(|round| {
        let mut rest = &round[..];
        measure(|| {
            while let Some(&[low, high, ..]) = rest.split_off(..4) {
                let packet =
                    rest.split_off(..usize::from(u16::from_le_bytes([low, high]))).unwrap();
                assembler.push(deframer.deframe(packet).unwrap()).unwrap();
                while assembler.pop().is_some() {}
            }
        })
    });
    assert_eq!(usages[2..], [UNUSED; 2]);
    assert_eq!(assembler.totals().frames_partial, 11);
}

#[test]
fn a_running_encoder_allocates_nothing_whatever_the_picture_and_budget() {
    let shape = Shape::new(320, 180, Chroma::Yuv420).unwrap();
    let noise: Vec<u8> = (0..320 * 180 * 4u64).map(|i| (i * i * i % 65_521) as u8).collect();
    let picture = |format| SourcePicture::packed(format, shape, &noise).unwrap();
    let mut encoder = Encoder::new(one_thread(Backend::Auto)).unwrap();
    encoder.encode(picture(PixelFormat::Yuv8), 8).unwrap();
    let usage = measure(|| {
        for (format, budget) in [(PixelFormat::Bgra, 9000), (PixelFormat::P010, usize::MAX)] {
            let frame = encoder.encode(picture(format), budget).unwrap();
            assert!(frame.try_packets(1200).unwrap().count() > frame.coarse_packets(1200, 2));
        }
    });
    assert_eq!(usage, UNUSED);
}

#[test]
fn a_4k_stream_needs_under_16_mb_however_long_it_is() {
    // A real block in every place that 500 Mbit/s can pay for.
    let small = frame();
    let block = &small[8..][..4 * usize::from(small[10])];
    let mut header = FrameHeader::peek(&small).unwrap().unwrap();
    header.shape = Shape::new(3840, 2160, Chroma::Yuv420).unwrap();
    header.blocks = ((1 << 20) / block.len() as u32).min(12_000);
    let mut frame = header.to_bytes().to_vec();
    for index in 0..header.blocks {
        frame.extend([&block[..5], &index.to_le_bytes()[..3], &block[8..]].concat());
    }

    let mut pixels = vec![0; PixelFormat::Yuv8.packed_len(header.shape)];
    let [short, long] = [1, 10].map(|frames| peak_of(&pwv1(&frame, frames), &mut pixels, frames));
    assert!(short < 16_000_000, "{short}");
    assert_eq!(long, short);
}

#[test]
fn duplicates_take_no_memory() {
    let mut pixels = vec![0; 320 * 180 * 2];
    let [some, many] = [600, 3000].map(|n| peak_of(&pwv1(&frame().repeat(n), 1), &mut pixels, 1));
    assert_eq!(many, some);
}

#[test]
fn lying_lengths_and_sizes_take_no_memory() {
    // A bare frame of 16384x16384, whose blocks all differ.
    let mut bare = vec![0xff, 0xff, 0xff, 0x8f, 0, 0, 0, 0];
    bare.extend((0..100_000u64).flat_map(|index| (index << 40 | 2 << 16).to_le_bytes()));
    for file in [edge("huge-record.pwv1"), edge("over-the-limit.pwv1"), bare] {
        let usage = measure(|| {
            let mut reader = Reader::new(&file[..], one_thread(Backend::Auto)).unwrap();
            while reader.next_frame().map(|frame| frame.unwrap()).is_ok() {}
        });
        assert!(usage.peak < 100_000, "{usage:?}");
    }
}
