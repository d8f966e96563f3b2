//! A whole frame, from blocks to planes, with nothing leaving the device in between.

use super::describe::layers;
use super::dispatch::{synthesise, unpack, unpacker, with_tail};
use super::recipes::{VIDEO_LIKE, defined};
use crate::bitstream::layout::LEVELS;
use crate::cases::block::Recipe;
use crate::gpu::device::{Dispatch, Format, Image, Memory, Work};
use crate::gpu::frames::{NamedFrame, bundled};
use crate::gpu::job::{Describer, Job, JobContext};
use crate::idwt::Shift;
use crate::oracle::pattern::UNWRITTEN;
use crate::oracle::{self, Stage, StageId};
use crate::pyrowave::{Chroma, Decoder, Frame, Options, Picture, PixelFormat, Shape};
use crate::{Execution, Result};

/// The pixel formats that are one texture a plane.
const YUV8: (PixelFormat, Format) = (PixelFormat::Yuv8, Format::R8Unorm);
const YUV16: (PixelFormat, Format) = (PixelFormat::Yuv16, Format::R16Unorm);
const YUVF32: (PixelFormat, Format) = (PixelFormat::YuvF32, Format::R32Float);

/// The work of a frame.
struct Pipeline {
    dispatches: Vec<Dispatch>,
    /// The component and level of each texture of four bands.
    textures: Vec<(usize, usize, Memory)>,
}

/// The dispatches of a frame, coarsest level first. Bands are unpacked in any order, and a level
/// waits only for its own bands and for the level that makes its LL.
fn pipeline(
    context: JobContext,
    shape: Shape,
    coded: [&Memory; 2],
    planes: &[Memory],
) -> Result<Pipeline> {
    let texture = |level| {
        let is_half = context.precision.has_half_bands(level);
        let format = if is_half { Format::R16Float } else { Format::R32Float };
        let (width, height) = shape.band_size(level);
        let image = Image::new(format, width, height).array(4);
        context.device.filled(Some(image), &vec![UNWRITTEN; image.bytes()])
    };
    let (unpacker, mut dispatches, mut textures) = (unpacker(context)?, Vec::new(), Vec::new());
    // For each component, the texture of the next level, and the dispatch that writes its LL.
    let mut next = Vec::new();
    for _ in planes {
        next.push((texture(LEVELS - 1)?, None));
    }
    for level in (0..LEVELS).rev() {
        for component in (0..planes.len()).filter(|&c| shape.last_level(c) <= level) {
            let (bands, low_band) = next[component].clone();
            let first = dispatches.len();
            for band in shape.bands().filter(|b| (b.level, b.component) == (level, component)) {
                dispatches.push(unpack(context, &unpacker, &band, coded, &bands)?);
            }
            let (output, shift) = if level == shape.last_level(component) {
                (planes[component].clone(), Shift::Dc)
            } else {
                next[component] = (texture(level - 1)?, Some(dispatches.len()));
                (next[component].0.first_layer(), Shift::None)
            };
            let after = low_band.into_iter().chain(first..dispatches.len()).collect();
            let synthesis = synthesise(context, shape.band_size(level), &bands, shift, &output)?;
            dispatches.push(Dispatch { after, ..synthesis });
            textures.push((component, level, bands));
        }
    }
    Ok(Pipeline { dispatches, textures })
}

/// Decodes `frame` on the device, and reads back every texture between its blocks and its planes.
pub(in crate::gpu) fn stages(context: JobContext, frame: &Frame<'_>) -> Result<Vec<Stage>> {
    let shape = frame.header.shape;
    let coded =
        [&context.constants(frame.offsets)?, &context.constants(&with_tail(frame.payload))?];
    let mut planes = Vec::new();
    for (width, height) in [0, 1, 2].map(|component| shape.plane_size(component)) {
        let image = Image::new(Format::R32Float, width, height);
        planes.push(context.device.filled(Some(image), &vec![UNWRITTEN; image.bytes()])?);
    }
    let Pipeline { dispatches, textures } = pipeline(context, shape, coded, &planes)?;
    let bands =
        textures.iter().flat_map(|&(component, level, _)| StageId::inputs(component, level));
    let ids = bands.chain((0..3).map(|plane| StageId::output(plane, shape.last_level(plane))));
    let downloads: Vec<_> = textures.iter().map(|(.., texture)| texture).chain(&planes).collect();
    let images = downloads.iter().filter_map(|texture| texture.image);
    let work = Work { dispatches: &dispatches, downloads: downloads.clone(), ..Work::default() };
    let read = |(bytes, image): (Vec<u8>, Image)| {
        layers(&bytes, image.format, (image.width, image.height))
    };
    let contents = context.device.run(&work)?.into_iter().zip(images).flat_map(read);
    let mut stages: Vec<_> =
        ids.zip(contents).map(|(id, image)| Stage::new(id, shape, image)).collect();
    stages.sort_by_key(|stage| stage.id().rank());
    Ok(stages)
}

/// Describes a wrong frame by decoding it again, and finding the first kernel that is wrong.
fn describer(named: NamedFrame) -> Describer {
    Box::new(move |context, arithmetic, _, _| {
        let (frame, execution) = (&named.frame(), Execution::default().with_arithmetic(arithmetic));
        let diagnosis = oracle::diagnose(frame, &stages(context, frame)?, 0, execution)?;
        Ok(diagnosis.patterns.into_iter().next().map(|(_, pattern)| pattern))
    })
}

fn job(
    context: JobContext,
    named: NamedFrame,
    (pixels, format): (PixelFormat, Format),
) -> Result<Job> {
    let frame = named.frame();
    let shape = frame.header.shape;
    let kilobytes = frame.payload.len().div_ceil(1000);
    let mut builder =
        context.begin_job(format!("{}, {shape}, {kilobytes} kB to {pixels}", named.name));
    let coded =
        [&builder.input_buffer(frame.offsets)?, &builder.input_buffer(&with_tail(frame.payload))?];
    let mut planes = Vec::new();
    for (component, name) in ["Y", "Cb", "Cr"].into_iter().enumerate() {
        let (width, height) = shape.plane_size(component);
        planes.push(builder.output_texture(name, Image::new(format, width, height))?);
    }
    let dispatches = pipeline(context, shape, coded, &planes)?.dispatches;
    let describer = describer(named.clone());

    // A decoder keeps its working memory from frame to frame, as the device keeps its textures.
    let mut kept: Option<(Execution, Decoder)> = None;
    let mut job = builder.finish(dispatches, move |planes: [&mut [u8]; 3], execution| {
        let (_, decoder) = match &mut kept {
            Some(same) if same.0 == execution => same,
            other => other
                .insert((execution, Decoder::new(Options::default().with_execution(execution))?)),
        };
        let planes = planes.into_iter().zip(pixels.plane_sizes(shape).map(|(row, _)| row));
        decoder.decode_frame(&named.frame(), Picture::strided(pixels, shape, planes)?)
    });
    job.has_fixed = true;
    job.describer = Some(describer);
    Ok(job)
}

pub(super) fn cases(context: JobContext) -> Result<Vec<Job>> {
    let [text, photo] = bundled()?;
    let made_up = |name, (width, height), chroma, recipe| {
        NamedFrame::made_up(name, Shape::new(width, height, chroma)?, &defined(context, recipe))
    };
    let lossy = Recipe { blocks: 50, ..Recipe::ORDINARY };
    let frames = [
        (text, YUV8),
        (photo, YUV16),
        (made_up("half the blocks missing", (161, 33), Chroma::Yuv444, lossy)?, YUVF32),
        (made_up("any legal blocks", (130, 2), Chroma::Yuv420, Recipe::ANYTHING)?, YUV8),
    ];
    // The user's frames go first, since a check ends at the first difference.
    let supplied = context.frames.iter().map(|frame| (frame.clone(), YUVF32));
    supplied.chain(frames).map(|(frame, format)| job(context, frame, format)).collect()
}

pub(super) fn workloads(context: JobContext) -> Result<Vec<Job>> {
    let mut frames = context.frames.to_vec();
    if frames.is_empty() {
        for (width, height) in [(1920, 1080), (3840, 2160)] {
            let shape = Shape::new(width, height, Chroma::Yuv420)?;
            frames.push(NamedFrame::made_up("generated", shape, &VIDEO_LIKE)?);
        }
    }
    frames.into_iter().map(|frame| job(context, frame, YUV8)).collect()
}
