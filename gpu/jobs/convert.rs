//! The saturating conversion in bulk, and the kernel that Tint generated around it.

use bytemuck::cast_slice_mut;

use super::sizes::{ROW_GROUP, TIMED_SIZE};
use super::subject::Subject;
use crate::base::rng::Rng;
use crate::cases::{convert as inputs, values};
use crate::gpu::device::{Dispatch, Format, Image};
use crate::gpu::job::{Element, Job, JobContext, Layout};
use crate::{Plane, PlaneMut, Result, convert};

const BULK: &str = "saturate_u32";
const DIAGONAL: &str = "v_1";

pub(super) const SUBJECTS: &[Subject] = &[
    Subject {
        name: BULK,
        entries: &[BULK],
        cases: |context| {
            Ok(vec![
                bulk(context, "hard values", inputs::floats())?,
                bulk(context, "one value", vec![2.9])?,
            ])
        },
        workloads: |context| {
            let (width, height) = TIMED_SIZE;
            let values = values::uniform(width * height, -1e9..5e9, &mut Rng::new(1));
            Ok(vec![bulk(context, &format!("noise, {width}x{height}"), values)?])
        },
    },
    Subject {
        name: DIAGONAL,
        entries: &[DIAGONAL],
        cases: diagonal_cases,
        workloads: |context| {
            Ok(vec![diagonal(context, "one texel", &[[2.5; 4]], 1, vec![(0, 8)])?])
        },
    },
];

fn bulk(context: JobContext, name: &str, values: Vec<f32>) -> Result<Job> {
    let mut builder = context.begin_job(name);
    let buffers = [
        &builder.input_buffer(&values)?,
        &builder.output_buffer("results", Layout::plane(Element::U32, values.len(), 1))?,
        &context.constants(&[values.len() as u32])?,
    ];
    let dispatch = Dispatch::covering(context.kernel(BULK)?, [values.len(), 1, 1], ROW_GROUP)
        .bind(&buffers, &[]);
    Ok(builder.finish(vec![dispatch], move |[results], execution| {
        convert::saturate_u32(&values, cast_slice_mut(results), execution)
    }))
}

/// The source is a square with `texels` on its diagonal, and the destination one of `side`.
/// There is a dispatch for each (place, limit) of `runs`, and no two write the same texel.
fn diagonal(
    context: JobContext,
    name: &str,
    texels: &[[f32; 4]],
    side: usize,
    runs: Vec<(i32, i32)>,
) -> Result<Job> {
    let source_side = texels.len();
    let mut square = vec![[77.0f32; 4]; source_side * source_side];
    square.iter_mut().step_by(source_side + 1).zip(texels).for_each(|(to, from)| *to = *from);
    let mut builder = context.begin_job(name);
    let textures = [
        &builder.output_texture("destination", Image::new(Format::Rgba32Uint, side, side))?,
        &builder.input_texture(
            Image::new(Format::Rgba32Float, source_side, source_side),
            &mut square,
        )?,
    ];
    let dispatch = |&(place, limit): &(i32, i32)| {
        let uniforms = context.constants(&[[0; 4], [0; 4], [0; 4], [place, 0, limit, 0]])?;
        let one_group = Dispatch::covering(context.kernel(DIAGONAL)?, [1; 3], [32, 1, 8]);
        Ok(Dispatch { threadgroup_bytes: 4096, ..one_group.bind(&[&uniforms], &textures) })
    };
    let dispatches = runs.iter().map(dispatch).collect::<Result<_>>()?;
    Ok(builder.finish(dispatches, move |[destination], execution| {
        runs.iter().try_for_each(|&(place, limit)| {
            let source = Plane::packed(&square, source_side, source_side)?;
            let destination = PlaneMut::packed(cast_slice_mut(destination), side, side)?;
            convert::diagonal_texel(source, place, limit, destination, execution)
        })
    }))
}

fn diagonal_cases(context: JobContext) -> Result<Vec<Job>> {
    let edges = inputs::edges();
    let texels = edges.as_chunks().0;
    let each_texel = (0..texels.len() as i32).map(|k| (k, 1 + 3 * k)).collect();
    let few = &texels[..3];
    Ok(vec![
        diagonal(context, "values at the edges", texels, texels.len(), each_texel)?,
        diagonal(context, "loops that never run", few, 3, vec![(1, 0), (2, -5)])?,
        diagonal(context, "reads outside the source", few, 6, vec![(3, 1), (5, 9)])?,
        diagonal(context, "writes outside the destination", few, 2, vec![(2, 8), (-1, 8)])?,
    ])
}
