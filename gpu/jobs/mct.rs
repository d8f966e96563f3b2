//! The four colour kernels.

use bytemuck::{cast_slice_mut, must_cast_slice};

use super::sizes::{ROW_GROUP, TILE_GROUP, TIMED_SIZE, words};
use super::subject::Subject;
use crate::cases::mct::{self as inputs, Planes, Rgb8};
use crate::gpu::device::Dispatch;
use crate::gpu::job::{Element, Job, JobContext, Layout};
use crate::gpu::parameters::Revision;
use crate::mct::Rounding;
use crate::{Arithmetic, Plane, PlaneMut, Result, mct};

const FORWARD_RCT: &str = "j2k_forward_rct";
const FORWARD_ICT: &str = "j2k_forward_ict";
const INVERSE: &str = "j2k_inverse_mct";
const DEINTERLEAVE: &str = "j2k_lossless_deinterleave_rct_rgb8_to_planes";

pub(super) const SUBJECTS: &[Subject] = &[
    Subject {
        name: FORWARD_RCT,
        entries: &[FORWARD_RCT],
        cases: |context| cases(context, &[Transform::ForwardRct]),
        workloads: |context| workloads(context, &[Transform::ForwardRct]),
    },
    Subject {
        name: FORWARD_ICT,
        entries: &[FORWARD_ICT],
        cases: |context| {
            cases(
                context,
                &[closer_form(context, Transform::ForwardIct, Transform::PinnedForwardIct)?],
            )
        },
        workloads: |context| workloads(context, &[Transform::ForwardIct]),
    },
    Subject {
        name: INVERSE,
        entries: &[INVERSE],
        cases: inverse_cases,
        workloads: |context| {
            workloads(context, &[mct::REVERSIBLE, mct::IRREVERSIBLE].map(Transform::Inverse))
        },
    },
    Subject {
        name: DEINTERLEAVE,
        entries: &[DEINTERLEAVE],
        cases: |context| {
            inputs::rgb8().into_iter().map(|case| deinterleave(context, case)).collect()
        },
        workloads: |context| {
            let stride = 3 * TIMED_SIZE.0;
            Ok(vec![deinterleave(
                context,
                Rgb8::noise("noise", TIMED_SIZE, stride, TIMED_SIZE, 128),
            )?])
        },
    },
];

const PLANE_NAMES: [&str; 3] = ["plane 0", "plane 1", "plane 2"];

/// A code and a detail that no kernel writes, then the two reserved words.
const STALE_STATUS: [u32; 4] = [9, 9, 9, 9];

/// The index of the status among the buffers of the three transforms.
const STATUS_BUFFER: usize = 4;

#[derive(Clone, Copy)]
enum Transform {
    ForwardRct,
    ForwardIct,
    Inverse(u32),
    /// Later versions of j2k-metal pin the ICT's order of evaluation with explicit `fma`.
    PinnedForwardIct,
    PinnedInverseIct(Rounding),
}

fn set_status(status: &mut [u8], code: u32, detail: u32) {
    status[..8].copy_from_slice(must_cast_slice(&[code, detail]));
}

fn job(context: JobContext, transform: Transform, case: &Planes) -> Result<Job> {
    let (length, addends) = (case.planes[0].len(), case.addends);
    let [first, second, third] = addends.map(f32::to_bits);
    let forward = [length as u32, 0, 0, 0, 0, 0];
    let inverse = |code, rounds: bool| [length as u32, code, first, second, third, rounds.into()];
    let (entry, suffix, parameters) = match transform {
        Transform::ForwardRct => (FORWARD_RCT, String::new(), forward),
        Transform::ForwardIct => (FORWARD_ICT, String::new(), forward),
        Transform::PinnedForwardIct => (FORWARD_ICT, ", pinned ICT".into(), forward),
        Transform::Inverse(code) => (INVERSE, format!(", transform {code}"), inverse(code, false)),
        Transform::PinnedInverseIct(Rounding::None) => {
            (INVERSE, ", pinned ICT".into(), inverse(mct::IRREVERSIBLE, false))
        }
        Transform::PinnedInverseIct(_) => {
            (INVERSE, ", pinned ICT, rounded".into(), inverse(mct::IRREVERSIBLE, true))
        }
    };
    // j2k-metal 0.13.1's inverse has no status.
    let has_status = entry != INVERSE || context.shader(entry).takes_buffer(STATUS_BUFFER)?;
    let mut builder = context.begin_job(format!("{}{suffix}", case.name));
    let mut plane = |i: usize| builder.in_place(PLANE_NAMES[i], Element::F32, &case.planes[i]);
    let (a, b, c) = (plane(0)?, plane(1)?, plane(2)?);
    let status = builder.in_place("status", Element::U32, &STALE_STATUS)?;
    let dispatch = Dispatch::covering(context.kernel(entry)?, [length, 1, 1], ROW_GROUP)
        .bind(&[&a, &b, &c, &context.constants(&parameters)?, &status], &[]);
    let mut job = builder.finish(vec![dispatch], move |[a, b, c, status], execution| {
        let planes = [a, b, c].map(cast_slice_mut);
        match transform {
            Transform::ForwardRct => mct::forward_rct(planes, execution)?,
            Transform::ForwardIct => mct::forward_ict(planes, execution)?,
            Transform::PinnedForwardIct => mct::forward_ict_pinned(planes, execution)?,
            Transform::PinnedInverseIct(rounding) => {
                return mct::inverse_ict_pinned(planes, rounding, addends, execution);
            }
            Transform::Inverse(code) => {
                // The inverse writes its status only when it fails.
                let failure = mct::inverse(planes, code, addends, execution)?;
                if failure.code != 0 && has_status {
                    set_status(status, failure.code, failure.detail);
                }
                return Ok(());
            }
        }
        set_status(status, 0, 0);
        Ok(())
    });
    let is_pinned =
        matches!(transform, Transform::PinnedForwardIct | Transform::PinnedInverseIct(_));
    job.form = is_pinned.then_some(", with the pinned ICT");
    Ok(job)
}

fn cases(context: JobContext, transforms: &[Transform]) -> Result<Vec<Job>> {
    let cases = inputs::planes();
    let pairs = transforms.iter().flat_map(|&transform| cases.iter().map(move |c| (transform, c)));
    pairs.map(|(transform, case)| job(context, transform, case)).collect()
}

/// Whichever of two forms of the ICT has more results in common with the shader under test, so that
/// a shader with a fault is still judged by its own form.
fn closer_form(context: JobContext, plain: Transform, pinned: Transform) -> Result<Transform> {
    let case = Planes::samples("trial", 256, 8);
    let arithmetic = context.probe.map_or(Arithmetic::SPEC, |probe| probe.arithmetic);
    let equal_results = |transform| -> Result<usize> {
        let mut job = job(context, transform, &Planes { addends: [0.0; 3], ..case.clone() })?;
        job.run_reference(context, arithmetic)?;
        let seen = context.device.run(&job.with_transfers())?.concat();
        let expected = job.outputs.iter().flat_map(|output| output.on_cpu().chunks(4));
        Ok(seen.chunks(4).zip(expected).filter(|(seen, expected)| seen == expected).count())
    };
    Ok(if equal_results(pinned)? > equal_results(plain)? { pinned } else { plain })
}

fn inverse_cases(context: JobContext) -> Result<Vec<Job>> {
    let pinned = Transform::PinnedInverseIct(Rounding::None);
    let irreversible = closer_form(context, Transform::Inverse(mct::IRREVERSIBLE), pinned)?;
    let mut transforms =
        vec![Transform::Inverse(mct::REVERSIBLE), irreversible, Transform::Inverse(7)];
    if context.shader(INVERSE).revision()? == Revision::WithRounding {
        transforms.push(Transform::PinnedInverseIct(Rounding::NearestEven));
    }
    cases(context, &transforms)
}

fn workloads(context: JobContext, transforms: &[Transform]) -> Result<Vec<Job>> {
    let (width, height) = TIMED_SIZE;
    let case = Planes::samples(&format!("noise, {width}x{height}"), width * height, 8);
    transforms.iter().map(|&transform| job(context, transform, &case)).collect()
}

fn deinterleave(context: JobContext, case: Rgb8) -> Result<Job> {
    let Rgb8 { source_size: (columns, rows), stride, size: (width, height), offset, .. } = case;
    let mut builder = context.begin_job(format!("{}, {width}x{height}", case.name));
    let source = builder.input_buffer(&case.bytes)?;
    let layout = Layout::plane(Element::F32, width, height);
    let mut plane = |i: usize| builder.output_buffer(PLANE_NAMES[i], layout);
    let (a, b, c) = (plane(0)?, plane(1)?, plane(2)?);
    let status = builder.in_place("status", Element::U32, &STALE_STATUS)?;
    let mut parameters =
        words([columns, rows, stride, width, height, 3, 1, offset as usize, 0]).to_vec();
    if context.shader(DEINTERLEAVE).revision()? == Revision::WithBitDepth {
        parameters.insert(7, u8::BITS);
    }
    let dispatch =
        Dispatch::covering(context.kernel(DEINTERLEAVE)?, [width, height, 1], TILE_GROUP)
            .bind(&[&source, &a, &b, &c, &context.constants(&parameters)?, &status], &[]);
    Ok(builder.finish(vec![dispatch], move |[a, b, c, status], execution| {
        let view = |plane| PlaneMut::packed(cast_slice_mut(plane), width, height);
        let source = Plane::new(&case.bytes, 3 * columns, rows, stride)?;
        set_status(status, 0, 0);
        mct::deinterleave_rct_rgb8(source, offset, [view(a)?, view(b)?, view(c)?], execution)
    }))
}
