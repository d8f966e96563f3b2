//! A whole frame, from blocks to planes, with nothing leaving the device in between.

use super::{VIDEO_LIKE, defined, synthesise, unpack, with_tail};
use crate::cases::block::Recipe;
use crate::cases::{self, rng::Rng};
use crate::gpu::device::{Dispatch, Format, Image, Memory};
use crate::gpu::job::{Job, Rig};
use crate::idwt::Shift;
use crate::pyrowave::bitstream::layout::LEVELS;
use crate::pyrowave::frame::Parser;
use crate::pyrowave::{
    BlockCounts, Chroma, Decoder, Frame, FrameHeader, Options, Picture, PixelFormat, Reader, Shape,
};
use crate::{Error, Execution, Result};

const TEXT: &[u8] = include_bytes!("../../../tests/data/pyrowave/small/text-322x202-420.wave");
const PHOTO: &[u8] =
    include_bytes!("../../../tests/data/pyrowave/small/rocket-200x130-444-16bit.wave");

/// The pixel formats that are one texture a plane.
const YUV8: (PixelFormat, Format) = (PixelFormat::Yuv8, Format::R8Unorm);
const YUV16: (PixelFormat, Format) = (PixelFormat::Yuv16, Format::R16Unorm);
const YUVF32: (PixelFormat, Format) = (PixelFormat::YuvF32, Format::R32Float);

/// A checked frame that outlives its source.
#[derive(Clone)]
pub(in crate::gpu) struct OwnedFrame {
    pub name: String,
    pub header: FrameHeader,
    pub offsets: Vec<u32>,
    pub payload: Vec<u8>,
}

impl OwnedFrame {
    pub fn new(name: &str, frame: &Frame<'_>) -> Self {
        let (offsets, payload) = (frame.offsets.to_vec(), frame.payload.to_vec());
        Self { name: name.into(), header: frame.header, offsets, payload }
    }

    fn made_up(name: &str, shape: Shape, recipe: &Recipe) -> Result<Self> {
        let bytes = cases::frame::random(shape, recipe, &mut Rng::new(shape.width() as u64));
        Ok(Self::new(name, &Parser::default().parse(&bytes)?))
    }

    pub fn borrow(&self) -> Frame<'_> {
        let Self { header, offsets, payload, .. } = self;
        Frame { header: *header, counts: BlockCounts::default(), offsets, payload }
    }
}

/// Frames from PyroWave's own encoder, built in so that a check needs no files.
pub(super) fn bundled() -> Result<[OwnedFrame; 2]> {
    let first = |name, stream: &[u8]| {
        let mut reader = Reader::new(stream, Options::default())?;
        let frame = reader.next_frame()?.expect("the built-in streams have frames");
        Ok::<_, Error>(OwnedFrame::new(name, &frame))
    };
    Ok([first("encoded text", TEXT)?, first("an encoded photo", PHOTO)?])
}

/// The dispatches that make the plane of one component.
fn component_dispatches(
    rig: Rig,
    shape: Shape,
    component: usize,
    coded: [&Memory; 2],
    plane: Memory,
) -> Result<Vec<Dispatch>> {
    // From the plane back to the coarsest level, each level's output being the next one's LL.
    let (mut dispatches, mut output, mut shift) = (Vec::new(), plane, Shift::Dc);
    for level in shape.last_level(component)..LEVELS {
        let bands: Vec<_> = shape
            .bands()
            .filter(|band| (band.level, band.component) == (level, component))
            .collect();
        let format = if bands[0].is_half() { Format::R16Float } else { Format::R32Float };
        let (width, height) = shape.band_size(level);
        let image = Image::new(format, width, height).array(4);
        let texture = rig.device.filled(Some(image), &vec![0; image.bytes()])?;
        dispatches.push(synthesise(rig, (width, height), &texture, shift, &output)?);
        for band in &bands {
            dispatches.push(unpack(rig, band, coded, &texture)?);
        }
        (output, shift) = (texture.first_layer(), Shift::None);
    }
    dispatches.reverse();
    Ok(dispatches)
}

fn job(rig: Rig, frame: OwnedFrame, (pixels, format): (PixelFormat, Format)) -> Result<Job> {
    let shape = frame.header.shape;
    let kilobytes = frame.payload.len().div_ceil(1000);
    let mut draft = rig.draft(format!("{}, {shape}, {kilobytes} kB to {pixels}", frame.name));
    let coded =
        [&draft.input(None, &frame.offsets)?, &draft.input(None, &with_tail(&frame.payload))?];
    let mut dispatches = Vec::new();
    for (component, name) in ["Y", "Cb", "Cr"].into_iter().enumerate() {
        let (width, height) = shape.plane_size(component);
        let plane = draft.output_texture(name, Image::new(format, width, height))?;
        dispatches.extend(component_dispatches(rig, shape, component, coded, plane)?);
    }

    // A decoder keeps its working memory from frame to frame, as the device keeps its textures.
    let mut kept: Option<(Execution, Decoder)> = None;
    Ok(draft.finish(dispatches, move |planes: [&mut [u8]; 3], execution| {
        let (_, decoder) = match &mut kept {
            Some(same) if same.0 == execution => same,
            other => other
                .insert((execution, Decoder::new(Options::default().with_execution(execution))?)),
        };
        let planes = planes.into_iter().zip(pixels.plane_sizes(shape).map(|(row, _)| row));
        decoder.decode_frame(&frame.borrow(), Picture::strided(pixels, shape, planes)?)
    }))
}

pub(super) fn cases(rig: Rig) -> Result<Vec<Job>> {
    let [text, photo] = bundled()?;
    let made_up = |name, (width, height), chroma, recipe| {
        OwnedFrame::made_up(name, Shape::new(width, height, chroma)?, &defined(rig, recipe))
    };
    let lossy = Recipe { blocks: 50, ..Recipe::ORDINARY };
    let frames = [
        (text, YUV8),
        (photo, YUV16),
        (made_up("half the blocks missing", (161, 33), Chroma::Yuv444, lossy)?, YUVF32),
        (made_up("any legal blocks", (130, 2), Chroma::Yuv420, Recipe::ANYTHING)?, YUV8),
    ];
    let supplied = rig.frames.iter().map(|frame| (frame.clone(), YUVF32));
    frames.into_iter().chain(supplied).map(|(frame, format)| job(rig, frame, format)).collect()
}

pub(super) fn workloads(rig: Rig) -> Result<Vec<Job>> {
    let mut frames = rig.frames.to_vec();
    if frames.is_empty() {
        for (width, height) in [(1920, 1080), (3840, 2160)] {
            let shape = Shape::new(width, height, Chroma::Yuv420)?;
            frames.push(OwnedFrame::made_up("generated", shape, &VIDEO_LIKE)?);
        }
    }
    frames.into_iter().map(|frame| job(rig, frame, YUV8)).collect()
}
