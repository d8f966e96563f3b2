//! `wavelet_dequant`, `idwt`, and a whole PyroWave frame through both.

mod describe;
mod dispatch;
mod frame;
mod recipes;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::f16;

use super::sizes::TIMED_SIZE;
use super::subject::{DEQUANT, IDWT, Subject};
use crate::base::rng::Rng;
use crate::bitstream::layout::Band;
use crate::cases::block::Recipe;
use crate::cases::values;
use crate::dequant::{self, BLOCK};
use crate::gpu::device::{Format, Image};
use crate::gpu::frames;
use crate::gpu::job::{Job, JobContext};
use crate::idwt::{self, Shift};
use crate::pyrowave::decode::reference::dequantise;
use crate::shader::SIMD_WIDTH;
use crate::{Arithmetic, Coefficient, Error, Execution, Plane, PlaneMut, Precision, Result};
use describe::{Novelty, layers};
use dispatch::{synthesise, unpack, unpacker, with_tail};
use recipes::{VIDEO_LIKE, defined};

#[cfg(feature = "internal")]
pub(in crate::gpu) use frame::stages;

pub(super) const SUBJECTS: &[Subject] = &[
    Subject { name: DEQUANT, entries: &[DEQUANT], cases: band_cases, workloads: band_workload },
    Subject { name: IDWT, entries: &[IDWT], cases: level_cases, workloads: level_workload },
    Subject {
        name: "frame",
        entries: &[DEQUANT, IDWT],
        cases: frame::cases,
        workloads: frame::workloads,
    },
];

fn format_of<T>() -> Format {
    if size_of::<T>() == 2 { Format::R16Float } else { Format::R32Float }
}

/// The band fills the texture's last layer, and the layers before it must stay as they are.
fn band_job<T: Coefficient + Pod>(
    context: JobContext,
    name: &str,
    band: Band,
    (offsets, payload): (Vec<u32>, Vec<u8>),
) -> Result<Job> {
    let Band { width, height, .. } = band;
    let mut builder =
        context.begin_job(format!("{name}, {width}x{height} f{}", 8 * size_of::<T>()));
    let coded = [&builder.input_buffer(&offsets)?, &builder.input_buffer(&with_tail(&payload))?];
    let image = Image::new(format_of::<T>(), width, height).array(band.kind + 1);
    let texture = builder.output_texture("band", image)?;
    let dispatch = unpack(context, &unpacker(context)?, &band, coded, &texture)?;
    let describer = describe::band(band.clone(), offsets.clone(), payload.clone(), image.format);
    let mut job = builder.finish(vec![dispatch], move |[texels], execution| {
        let layer = &mut cast_slice_mut::<_, T>(texels)[band.kind * width * height..];
        let output = PlaneMut::packed(layer, width, height)?;
        dequant::band(&offsets[band.blocks.clone()], &payload, output, execution)
    });
    job.describer = Some(describer);
    Ok(job)
}

fn made_up_band<T: Coefficient + Pod>(
    context: JobContext,
    name: &str,
    (width, height): (usize, usize),
    layer: usize,
    recipe: &Recipe,
) -> Result<Job> {
    let blocks = layer..layer + width.div_ceil(BLOCK) * height.div_ceil(BLOCK);
    let coded = recipe.band(blocks.end, &mut Rng::new(width as u64));
    let band = Band { level: 0, component: 0, kind: layer, width, height, blocks };
    band_job::<T>(context, name, band, coded)
}

fn band_cases(context: JobContext) -> Result<Vec<Job>> {
    let deep = Recipe { base_planes: 15..=15, quant_codes: 184..=199, ..Recipe::ORDINARY };
    let full = Recipe { blocks: 100, cells: 100, coefficients: 100, ..deep };
    // The first case has enough blocks for a description to tell the fields of a record apart.
    let recipes = [
        ("ordinary blocks", (224, 128), Recipe::ORDINARY),
        ("any legal blocks", (225, 131), Recipe::ANYTHING),
        ("subnormal halves", (70, 33), Recipe::SUBNORMAL),
        ("full blocks of up to 18 planes", (33, 5), full),
        ("blocks without cells", (64, 32), Recipe { cells: 0, ..Recipe::ORDINARY }),
        ("missing blocks only", (40, 40), Recipe { blocks: 0, ..Recipe::ORDINARY }),
    ];
    let mut jobs = Vec::new();
    for (index, (name, size, recipe)) in recipes.into_iter().enumerate() {
        let recipe = defined(context, recipe);
        jobs.push(made_up_band::<f32>(context, name, size, index % 4, &recipe)?);
        jobs.push(made_up_band::<f16>(context, name, size, 3 - index % 4, &recipe)?);
    }
    let [text, _] = frames::bundled()?;
    let real = text.frame();
    for band in real.header.shape.bands().filter(|band| (band.component, band.kind) == (0, 1)) {
        let is_half = context.precision.has_half_bands(band.level);
        let job = if is_half { band_job::<f16> } else { band_job::<f32> };
        jobs.push(job(context, &text.name, band, (real.offsets.into(), real.payload.into()))?);
    }
    Ok(jobs)
}

fn band_workload(context: JobContext) -> Result<Vec<Job>> {
    Ok(vec![made_up_band::<f16>(context, "generated", TIMED_SIZE, 0, &VIDEO_LIKE)?])
}

/// `texels` holds the four bands. The output is `crop` short of their full size each way.
fn level_job<T: Coefficient + Pod>(
    context: JobContext,
    (name, novelty): (&str, Novelty),
    (width, height): (usize, usize),
    mut texels: Vec<T>,
    shift: Shift,
    crop: usize,
) -> Result<Job> {
    let picture = Image::new(Format::R32Float, 2 * width - crop, 2 * height - crop);
    let bits = 8 * size_of::<T>();
    let mut builder =
        context.begin_job(format!("{name}, {}x{} from f{bits}", picture.width, picture.height));
    let image = Image::new(format_of::<T>(), width, height).array(4);
    let bands = builder.input_texture(image, &mut texels)?;
    let output = builder.output_texture("picture", picture)?;
    let dispatch = synthesise(context, (width, height), &bands, shift, &output)?;
    let inputs = layers(cast_slice(&texels), image.format, (width, height)).try_into().ok();
    let mut job = builder.finish(vec![dispatch], move |[samples], execution| {
        let band = |kind: usize| Plane::packed(&texels[kind * width * height..], width, height);
        let output = PlaneMut::packed(cast_slice_mut(samples), picture.width, picture.height)?;
        idwt::level([band(0)?, band(1)?, band(2)?, band(3)?], shift, output, execution)
    });
    let shift = if shift == Shift::Dc { 0.5 } else { 0.0 };
    let size = (picture.width, picture.height);
    job.describer = inputs.map(|bands| describe::level(bands, size, shift, novelty));
    Ok(job)
}

/// The precision of the `idwt` under test: that of `arithmetic`, unless one of `others` is much
/// closer to it.
///
/// Closeness rather than equality lets a shader with a small fault be judged at its own precision.
pub(in crate::gpu) fn find_precision(
    context: JobContext,
    arithmetic: Arithmetic,
    others: &[Precision],
) -> Result<Precision> {
    let texels = values::uniform(4 * 32 * 32, -1.0..1.0, &mut Rng::new(1));
    let mut job = level_job(context, ("noise", Novelty::None), (32, 32), texels, Shift::None, 0)?;
    let seen: Vec<f32> =
        context.device.result(job.dispatches[0].clone(), &job.outputs[0].memory)?;
    let mut median_error = |precision| {
        job.run_reference(context, arithmetic.with_precision(precision))?;
        let expected: &[f32] = cast_slice(job.outputs[0].on_cpu());
        let mut errors: Vec<f32> = seen.iter().zip(expected).map(|(a, b)| (a - b).abs()).collect();
        errors.sort_by(f32::total_cmp);
        Ok::<_, Error>(errors[errors.len() / 2])
    };
    let mut best = (arithmetic.precision, median_error(arithmetic.precision)? / 2.0);
    for &other in others {
        let error = median_error(other)?;
        if error < best.1 {
            best = (other, error);
        }
    }
    Ok(best.0)
}

fn halves(values: &[f32]) -> Vec<f16> {
    values.iter().copied().map(f16::from_f32).collect()
}

fn level_cases(context: JobContext) -> Result<Vec<Job>> {
    let rng = &mut Rng::new(0x1d37);
    // A constant that is off in its last place changes about one sample in 2000.
    let kinds = [
        (("noise", Novelty::None), (128, 128), 1.0),
        (("oblong bands", Novelty::Size), (51, 37), 1.0),
        (("bands a little past a tile", Novelty::Size), (34, 49), 1.0),
        (("odd bands", Novelty::Size), (5, 7), 1.0),
        (("the smallest bands", Novelty::Size), (4, 4), 1.0),
        (("subnormal halves", Novelty::ExtremeValues), (19, 16), 1e-5),
        (("overflowing halves", Novelty::ExtremeValues), (33, 15), 2e4),
    ];
    let mut jobs = Vec::new();
    for (name, size, reach) in kinds {
        let texels = values::uniform(4 * size.0 * size.1, -reach..reach, rng);
        jobs.push(level_job(context, name, size, halves(&texels), Shift::Dc, 3)?);
        jobs.push(level_job(context, name, size, texels, Shift::None, 0)?);
    }
    let mut texels = values::uniform(4 * 40 * 40, -1.0..1.0, rng);
    texels.iter_mut().step_by(199).zip(values::SPECIAL).for_each(|(texel, odd)| *texel = odd);
    jobs.push(level_job(
        context,
        ("special values", Novelty::ExtremeValues),
        (40, 40),
        texels,
        Shift::Dc,
        0,
    )?);

    let [text, _] = frames::bundled()?;
    let real = text.frame();
    let (mut texels, shape) = (Vec::new(), real.header.shape);
    for band in shape.bands().take(4) {
        texels.extend(dequantise(&real, &band, SIMD_WIDTH, Execution::default())?.samples);
    }
    jobs.push(level_job(
        context,
        (&text.name, Novelty::None),
        shape.band_size(4),
        texels,
        Shift::None,
        0,
    )?);
    Ok(jobs)
}

fn level_workload(context: JobContext) -> Result<Vec<Job>> {
    let (width, height) = TIMED_SIZE;
    let texels = halves(&values::uniform(width * height, -0.5..0.5, &mut Rng::new(1)));
    Ok(vec![level_job(
        context,
        ("noise", Novelty::None),
        (width / 2, height / 2),
        texels,
        Shift::Dc,
        0,
    )?])
}
