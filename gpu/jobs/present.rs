//! Copy, solid, attribute and PQ.

use bytemuck::cast_slice_mut;
use half::f16;

use super::sizes::{TILE_GROUP, TIMED_SIZE};
use super::subject::Subject;
use crate::cases::present::Source;
use crate::gpu::device::{Dispatch, Format, Image};
use crate::gpu::job::{Job, JobContext};
use crate::present::{self, Pixel};
use crate::{Execution, Plane, PlaneMut, Result};

const COPY: &str = "present_copy";
const SOLID: &str = "present_solid";
const ATTRIBUTE: &str = "present_attribute";
const PQ: &str = "pq_to_scrgb";

pub(super) const SUBJECTS: &[Subject] = &[
    Subject {
        name: COPY,
        entries: &[COPY],
        cases: copy_cases,
        workloads: |context| {
            let bytes = |size| Source::noise(size, |bits| bits.map(|bits| bits as u8));
            Ok(vec![
                copy::<_, Half>(context, bytes(TIMED_SIZE), 2.5, TIMED_SIZE)?,
                copy::<_, Byte>(context, bytes((1920, 1080)), 1.0, TIMED_SIZE)?,
            ])
        },
    },
    Subject {
        name: SOLID,
        entries: &[SOLID],
        cases: |context| {
            Ok(vec![
                solid::<Float>(context, [-0.0, f32::NAN, 0.1, f32::INFINITY], (33, 9))?,
                solid::<Half>(context, [1.0009, -1e9, 5e-8, 0.3], (1, 1))?,
                solid::<Byte>(context, [-1.0, 0.5, 0.3, 2.0], (70, 17))?,
            ])
        },
        workloads: |context| Ok(vec![solid::<Byte>(context, [0.2, 0.4, 0.6, 1.0], TIMED_SIZE)?]),
    },
    Subject {
        name: ATTRIBUTE,
        entries: &[ATTRIBUTE],
        cases: |context| {
            Ok(vec![
                attribute::<Float>(context, (211, 37))?,
                attribute::<Half>(context, (3, 129))?,
                attribute::<Byte>(context, (1, 1))?,
            ])
        },
        workloads: |context| Ok(vec![attribute::<Byte>(context, TIMED_SIZE)?]),
    },
    Subject {
        name: PQ,
        entries: &[PQ],
        cases: pq_cases,
        workloads: |context| {
            Ok(vec![pq::<_, Half>(context, Source::noise(TIMED_SIZE, |bits| bits))?])
        },
    },
];

type Size = (usize, usize);
type Byte = [u8; 4];
type Half = [f16; 4];
type Float = [f32; 4];

/// A pixel that has a texture format.
trait Texel: Pixel {
    const FORMAT: Format;
    const NAME: &str;
}

macro_rules! texels {
    ($($pixel:ty: $format:ident, $name:literal;)*) => {$(
        impl Texel for $pixel {
            const FORMAT: Format = Format::$format;
            const NAME: &str = $name;
        }
    )*};
}

texels! {
    Byte: Rgba8Unorm, "rgba8";
    [u16; 4]: Rgba16Unorm, "rgba16";
    Half: Rgba16Float, "rgba16f";
    Float: Rgba32Float, "rgba32f";
}

/// Fills a target of `size`. `parameters` may be empty.
fn draw<S: Texel, T: Texel>(
    context: JobContext,
    entry: &'static str,
    source: Option<Source<S>>,
    parameters: &[f32],
    (width, height): Size,
    cpu: impl Fn(Plane<'_, S>, PlaneMut<'_, T>, Execution) -> Result<()> + 'static,
) -> Result<Job> {
    let from = source.as_ref().map(|Source { name, size: (width, height), .. }| {
        format!("{name}, {width}x{height} {} to ", S::NAME)
    });
    let mut builder =
        context.begin_job(format!("{}{width}x{height} {}", from.unwrap_or_default(), T::NAME));
    let mut dispatch = Dispatch::covering(context.kernel(entry)?, [width, height, 1], TILE_GROUP);
    dispatch.textures.push(builder.output_texture("target", Image::new(T::FORMAT, width, height))?);
    let ((columns, rows), mut pixels) = source.map(|s| (s.size, s.pixels)).unwrap_or_default();
    if !pixels.is_empty() {
        let image = Image::new(S::FORMAT, columns, rows);
        dispatch.textures.push(builder.input_texture(image, &mut pixels)?);
    }
    if !parameters.is_empty() {
        dispatch.buffers.push(context.constants(parameters)?);
    }
    Ok(builder.finish(vec![dispatch], move |[target], execution| {
        let target = PlaneMut::packed(cast_slice_mut(target), width, height)?;
        cpu(Plane::packed(&pixels, columns, rows)?, target, execution)
    }))
}

fn copy<S: Texel, T: Texel>(
    context: JobContext,
    source: Source<S>,
    scale: f32,
    size: Size,
) -> Result<Job> {
    draw::<S, T>(context, COPY, Some(source), &[scale], size, move |source, target, execution| {
        present::copy(source, scale, target, execution)
    })
}

fn solid<T: Texel>(context: JobContext, colour: [f32; 4], size: Size) -> Result<Job> {
    draw::<T, T>(context, SOLID, None, &colour, size, move |_, target, execution| {
        present::solid(colour, target, execution)
    })
}

fn attribute<T: Texel>(context: JobContext, size: Size) -> Result<Job> {
    draw::<T, T>(context, ATTRIBUTE, None, &[], size, |_, target, execution| {
        present::attribute(target, execution)
    })
}

fn pq<S: Texel, T: Texel>(context: JobContext, source: Source<S>) -> Result<Job> {
    let size = source.size;
    draw::<S, T>(context, PQ, Some(source), &[], size, present::pq_to_scrgb)
}

fn copy_cases(context: JobContext) -> Result<Vec<Job>> {
    let size = (45, 19);
    Ok(vec![
        copy::<_, Float>(context, Source::hard(size), 1.0, size)?,
        copy::<_, Half>(context, Source::hard(size), 2.5, size)?,
        copy::<_, Float>(context, Source::hard((9, 5)), 0.3, (27, 15))?,
        copy::<_, Float>(context, Source::colours(size), 1.0, (101, 64))?,
        copy::<_, Byte>(context, Source::colours((101, 64)), 0.9, size)?,
        copy::<_, Half>(context, Source::colours((1, 1)), 1.0, (3, 2))?,
        // Metal leaves the last bit of a normalised load open, so these go back to their format.
        copy::<_, Byte>(
            context,
            Source::noise(size, |bits| bits.map(|bits| bits as u8)),
            1.0,
            size,
        )?,
        copy::<_, [u16; 4]>(context, Source::noise(size, |bits| bits), 1.0, size)?,
        copy::<_, Float>(context, Source::noise(size, |bits| bits.map(f16::from_bits)), 1.0, size)?,
    ])
}

fn pq_cases(context: JobContext) -> Result<Vec<Job>> {
    let fractions = Source::noise((67, 33), |bits| bits.map(|bits| f32::from(bits) / 60000.0));
    let job = |source: Source<Float>| {
        let allowed = |&[r, g, b, alpha]: &Float| {
            let colour = present::pq_to_scrgb_interval([r, g, b]);
            colour.expect("the codes are far below the pole").into_iter().chain([alpha..=alpha])
        };
        let intervals = source.pixels.iter().flat_map(allowed).collect();
        let mut job = pq::<_, Float>(context, source)?;
        job.intervals = Some(intervals);
        Ok(job)
    };
    [Source::pq_codes(), fractions].into_iter().map(job).collect()
}
