//! The three sampling kernels.

use bytemuck::cast_slice_mut;

use super::sizes::{ROW_GROUP, TIMED_SIZE, words};
use super::subject::Subject;
use crate::Result;
use crate::cases::sample::{Sampling, samplings};
use crate::gpu::device::{Dispatch, Format, Image};
use crate::gpu::job::{Element, Job, JobContext, Layout};
use crate::sample::{
    self, AddressMode, BorderColour, Coordinates, Filter, Lookup, Point, Sampler, Texels, Texture,
};

const NEAREST: &str = "sample_nearest";
const LINEAR: &str = "sample_linear";
const GATHER: &str = "sample_gather";

macro_rules! subject {
    ($entry:ident, $filter:ident) => {
        Subject {
            name: $entry,
            entries: &[$entry],
            cases: |context| cases(context, $entry, Filter::$filter),
            workloads: |context| Ok(vec![job(context, $entry, upscaling(Filter::$filter), 0)?]),
        }
    };
}

pub(super) const SUBJECTS: &[Subject] =
    &[subject!(NEAREST, Nearest), subject!(LINEAR, Linear), subject!(GATHER, Nearest)];

/// The shader's `Lookup`.
fn parameters(case: &Sampling, component: usize) -> [[u32; 4]; 5] {
    let padded = |[x, y, z]: [u32; 3]| [x, y, z, 0];
    let border: [f32; 4] = match case.sampler.border {
        BorderColour::TransparentBlack => [0.0; 4],
        BorderColour::OpaqueBlack => [0.0, 0.0, 0.0, 1.0],
        BorderColour::OpaqueWhite => [1.0; 4],
    };
    let address = case.sampler.address.map(|mode| match mode {
        AddressMode::ClampToZero => 0,
        AddressMode::ClampToEdge => 1,
        AddressMode::Repeat => 2,
        AddressMode::MirroredRepeat => 3,
        AddressMode::ClampToBorder => 4,
    });
    let is_normalised = case.sampler.coordinates == Coordinates::Normalised;
    [
        border.map(f32::to_bits),
        padded(case.size),
        padded(case.offset.map(i32::cast_unsigned)),
        padded(address),
        words([case.dimensions, is_normalised.into(), component, case.points.len()]),
    ]
}

fn job(
    context: JobContext,
    entry: &'static str,
    mut case: Sampling,
    component: usize,
) -> Result<Job> {
    let ([width, height, layers], count) = (case.size.map(|side| side as usize), case.points.len());
    let mut builder = context.begin_job(&case.name);
    let image = Image::new(Format::Rgba32Float, width, height).array(layers);
    let texels = builder.input_texture(image, &mut case.texels)?;
    let layout = Layout { channels: 4, ..Layout::plane(Element::F32, count, 1) };
    let buffers = [
        &builder.input_buffer(&case.points)?,
        &builder.output_buffer("samples", layout)?,
        &context.constants(&parameters(&case, component))?,
    ];
    let dispatch = Dispatch::covering(context.kernel(entry)?, [count, 1, 1], ROW_GROUP)
        .bind(&buffers, &[&texels]);
    Ok(builder.finish(vec![dispatch], move |[results], execution| {
        let Sampling { sampler, offset: offset @ [x, y, _], ref points, .. } = case;
        let texture = &Texture::new(case.layout(), Texels::F32(&case.texels))?;
        let results: &mut [[f32; 4]] = cast_slice_mut(results);
        if entry == GATHER {
            return sample::gather_batch(
                texture,
                sampler,
                component,
                [x, y],
                points,
                results,
                execution,
            );
        }
        let lookup = Lookup::default().with_offset(offset);
        sample::sample_batch(texture, sampler, lookup, points, results, execution)
    }))
}

fn cases(context: JobContext, entry: &'static str, filter: Filter) -> Result<Vec<Job>> {
    let cases =
        samplings(filter).into_iter().filter(|case| entry != GATHER || case.dimensions == 2);
    cases.enumerate().map(|(index, case)| job(context, entry, case, index % 4)).collect()
}

/// A point for each pixel of a picture twice the texture's size, in reading order.
fn upscaling(filter: Filter) -> Sampling {
    let (width, height) = TIMED_SIZE;
    let size = words([width / 2, height / 2, 1]);
    let centre = |pixel: usize| (pixel as f32 + 0.5) / 2.0;
    Sampling {
        name: format!("{width}x{height} points of {}x{} rgba32f", size[0], size[1]),
        points: (0..width * height)
            .map(|i| Point::d2(centre(i % width), centre(i / width)))
            .collect(),
        ..Sampling::new(2, size, Sampler::pixel(filter))
    }
}
