//! What loss does to the picture, with each policy and with concealment.

use bitmirror::pyrowave::{Decoder, Encoder, LossPolicy, Options, PixelFormat, SourcePicture};

use crate::common;
use crate::streams::{Bytes, decode_as, records};
use crate::traffic::{
    COFFEE, Random, TEXT, assembled, assembler, content_of, frames_of, index_of, packed,
    with_counter,
};

/// For each frame of a looping clip, its PSNR against the same frame without loss, if it is shown.
/// The same seed loses the same packets.
fn psnrs(
    clip: &[Vec<Bytes>],
    frames: usize,
    (policy, conceal): (LossPolicy, bool),
) -> Vec<Option<f64>> {
    let mut decoder = Decoder::new(Options::default()).unwrap();
    let (mut assembler, mut random) = (assembler(policy), Random(7));
    let mut receive = |number: usize, loss| {
        for packet in packed(&clip[number % clip.len()]) {
            if !random.per_mille(loss) {
                assembler.push_numbered(&packet, number as u32).unwrap();
            }
        }
        assembler.flush();
        let pixels = assembler.pop().map(|f| decode_as(&mut decoder, &f, PixelFormat::Yuv8));
        assembler.set_concealment(conceal);
        pixels
    };
    let clean: Vec<_> = (0..clip.len()).map(|number| receive(number, 0).unwrap()).collect();
    receive(clip.len(), 0);
    let psnr = |number: usize| {
        let (pixels, clean) = (receive(number, 30)?, &clean[number % clip.len()]);
        let errors = pixels.iter().zip(clean).map(|(&a, &b)| u64::from(a.abs_diff(b)).pow(2));
        let mean = errors.sum::<u64>() as f64 / clean.len() as f64;
        Some((10.0 * (255.0 * 255.0 / mean).log10()).min(99.0))
    };
    (clip.len() + 1..).take(frames).map(psnr).collect()
}

/// The worst, the top of the worst tenth, and the median.
fn spread(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    [0, values.len() / 10, values.len() / 2].map(|at| values.get(at).copied().unwrap_or(f64::NAN))
}

/// The [`spread`] of what concealment adds to the frames that lost something.
fn gains(clip: &[Vec<Bytes>], frames: usize) -> [f64; 3] {
    let [plain, concealed] = [false, true].map(|on| psnrs(clip, frames, (LossPolicy::Always, on)));
    let pairs =
        plain.into_iter().zip(concealed).filter_map(|(plain, concealed)| plain.zip(concealed));
    spread(pairs.filter(|&(plain, _)| plain < 99.0).map(|(plain, concealed)| concealed - plain))
}

/// Four pictures of one size: one photograph, turned and rolled.
fn cuts() -> Vec<Vec<Bytes>> {
    let mut clip = vec![frames_of("small/astronaut-512x512-420.wave").remove(0)];
    let mut encoder = Encoder::new(Options::default()).unwrap();
    let mut decoder = Decoder::new(Options::default()).unwrap();
    let mut assembler = assembler(LossPolicy::Never);
    assembler.push(&clip[0].concat()).unwrap();
    let frame = assembler.pop().unwrap();
    let (shape, mut pixels) =
        (frame.header().shape, decode_as(&mut decoder, &frame, PixelFormat::Yuv8));
    for turn in 0..3 {
        let (luma, chroma) = pixels.split_at_mut(512 * 512);
        match turn {
            1 => [luma, chroma].into_iter().for_each(|plane| plane.rotate_left(plane.len() / 4)),
            _ => [luma, chroma].into_iter().for_each(<[u8]>::reverse),
        }
        let source = SourcePicture::packed(PixelFormat::Yuv8, shape, &pixels);
        clip.push(records(encoder.encode(source.unwrap(), 50_000).unwrap().data()));
    }
    clip
}

#[test]
fn concealment_mends_a_still_picture_and_spares_cuts_and_motion() {
    let [_, _, still] = gains(&frames_of(TEXT), 60);
    let (cuts, pan) = (gains(&cuts(), 60), gains(&frames_of(COFFEE), 120));
    println!("gains in dB: still {still:.1}, cuts {cuts:.2?}, pan {pan:.2?}");
    assert!(still >= 15.0 && cuts[1] >= -0.5 && pan[1] >= -0.5);
}

#[test]
fn an_old_block_stands_in_for_three_frames_at_most() {
    let text = frames_of(TEXT).remove(0);
    let without_first = [&text[..1], &text[2..]].concat();
    let frame =
        |number| with_counter(if number == 0 { &text } else { &without_first }, number).concat();
    let packets: Vec<_> = (0..7).map(frame).collect();
    let mut always = assembler(LossPolicy::Always);
    always.set_concealment(true);
    let frames = assembled(&mut always, &packets);
    let has_first = frames.iter().map(|frame| index_of(&frame[0]) == 0);
    assert_eq!(has_first.collect::<Vec<_>>(), [true, true, true, true, false, false, false]);
    assert_eq!(always.totals().blocks_concealed, 3);

    let mut choosy = assembler(LossPolicy::CoarsestLevel);
    choosy.set_concealment(true);
    assert!(assembled(&mut choosy, &packets) == vec![content_of(&text); 4]);
}

#[test]
#[ignore = "it takes a minute, and gives the figures of docs/reference/streaming.md"]
fn figures_of_1080p_at_three_percent_loss() {
    let Some(folder) = common::conformance() else { return };
    let large = |name| frames_of(folder.join("pyrowave/large").join(name).to_str().unwrap());
    let (desktop, photo) =
        (large("desktop-1080p-444-200mbps.wave"), large("photo-1080p-420-200mbps.wave"));
    let cuts = [desktop[0].clone(), large("photo-1080p-444-16bit-500mbps.wave").remove(0)];
    for (name, clip) in [("still", &desktop[..1]), ("moving", &photo), ("cuts", &cuts)] {
        use LossPolicy::*;
        for setting in
            [(Always, false), (CoarsestLevel, false), (Always, true), (CoarsestLevel, true)]
        {
            let shown: Vec<_> = psnrs(clip, 100, setting).into_iter().flatten().collect();
            let spread = spread(shown.iter().copied());
            println!("{name} {setting:?}: {} of 100 shown, {spread:.1?} dB", shown.len());
            assert!(shown.len() >= 25);
        }
    }
}
