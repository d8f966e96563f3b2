//! The four colour kernels.

use bytemuck::{cast_slice_mut, must_cast_slice};

use super::sizes::{ROW_GROUP, TILE_GROUP, TIMED_SIZE, words};
use super::subject::Subject;
use crate::cases::mct::{self as inputs, Planes, Rgb8};
use crate::gpu::device::Dispatch;
use crate::gpu::job::{Element, Job, Layout, Rig};
use crate::{Plane, PlaneMut, Result, mct};

const FORWARD_RCT: &str = "j2k_forward_rct";
const FORWARD_ICT: &str = "j2k_forward_ict";
const INVERSE: &str = "j2k_inverse_mct";
const DEINTERLEAVE: &str = "j2k_lossless_deinterleave_rct_rgb8_to_planes";

pub(super) const SUBJECTS: &[Subject] = &[
    Subject {
        name: FORWARD_RCT,
        entries: &[FORWARD_RCT],
        cases: |rig| cases(rig, &[Transform::ForwardRct]),
        workloads: |rig| workloads(rig, &[Transform::ForwardRct]),
    },
    Subject {
        name: FORWARD_ICT,
        entries: &[FORWARD_ICT],
        cases: |rig| cases(rig, &[Transform::ForwardIct]),
        workloads: |rig| workloads(rig, &[Transform::ForwardIct]),
    },
    Subject {
        name: INVERSE,
        entries: &[INVERSE],
        cases: |rig| cases(rig, &[mct::REVERSIBLE, mct::IRREVERSIBLE, 7].map(Transform::Inverse)),
        workloads: |rig| {
            workloads(rig, &[mct::REVERSIBLE, mct::IRREVERSIBLE].map(Transform::Inverse))
        },
    },
    Subject {
        name: DEINTERLEAVE,
        entries: &[DEINTERLEAVE],
        cases: |rig| inputs::rgb8().into_iter().map(|case| deinterleave(rig, case)).collect(),
        workloads: |rig| {
            let stride = 3 * TIMED_SIZE.0;
            Ok(vec![deinterleave(rig, Rgb8::noise("noise", TIMED_SIZE, stride, TIMED_SIZE, 128))?])
        },
    },
];

const PLANE_NAMES: [&str; 3] = ["plane 0", "plane 1", "plane 2"];

/// A code and a detail that no kernel writes, then the two reserved words.
const STALE_STATUS: [u32; 4] = [9, 9, 9, 9];

#[derive(Clone, Copy)]
enum Transform {
    ForwardRct,
    ForwardIct,
    Inverse(u32),
}

fn set_status(status: &mut [u8], code: u32, detail: u32) {
    status[..8].copy_from_slice(must_cast_slice(&[code, detail]));
}

fn job(rig: Rig, transform: Transform, case: &Planes) -> Result<Job> {
    let (length, addends) = (case.planes[0].len(), case.addends);
    let [first, second, third] = addends.map(f32::to_bits);
    let (entry, suffix, parameters) = match transform {
        Transform::ForwardRct => (FORWARD_RCT, String::new(), [length as u32, 0, 0, 0, 0]),
        Transform::ForwardIct => (FORWARD_ICT, String::new(), [length as u32, 0, 0, 0, 0]),
        Transform::Inverse(code) => {
            (INVERSE, format!(", transform {code}"), [length as u32, code, first, second, third])
        }
    };
    let mut draft = rig.draft(format!("{}{suffix}", case.name));
    let mut plane = |i: usize| draft.in_place(PLANE_NAMES[i], Element::F32, &case.planes[i]);
    let (a, b, c) = (plane(0)?, plane(1)?, plane(2)?);
    let status = draft.in_place("status", Element::U32, &STALE_STATUS)?;
    let dispatch = Dispatch::covering(rig.kernel(entry)?, [length, 1, 1], ROW_GROUP)
        .bind(&[&a, &b, &c, &rig.constants(&parameters)?, &status], &[]);
    Ok(draft.finish(vec![dispatch], move |[a, b, c, status], execution| {
        let planes = [a, b, c].map(cast_slice_mut);
        match transform {
            Transform::ForwardRct => mct::forward_rct(planes, execution)?,
            Transform::ForwardIct => mct::forward_ict(planes, execution)?,
            Transform::Inverse(code) => {
                // The inverse writes its status only when it fails.
                let failure = mct::inverse(planes, code, addends, execution)?;
                if failure.code != 0 {
                    set_status(status, failure.code, failure.detail);
                }
                return Ok(());
            }
        }
        set_status(status, 0, 0);
        Ok(())
    }))
}

fn cases(rig: Rig, transforms: &[Transform]) -> Result<Vec<Job>> {
    let cases = inputs::planes();
    let pairs = transforms.iter().flat_map(|&transform| cases.iter().map(move |c| (transform, c)));
    pairs.map(|(transform, case)| job(rig, transform, case)).collect()
}

fn workloads(rig: Rig, transforms: &[Transform]) -> Result<Vec<Job>> {
    let (width, height) = TIMED_SIZE;
    let case = Planes::samples(&format!("noise, {width}x{height}"), width * height, 8);
    transforms.iter().map(|&transform| job(rig, transform, &case)).collect()
}

fn deinterleave(rig: Rig, case: Rgb8) -> Result<Job> {
    let Rgb8 { source_size: (columns, rows), stride, size: (width, height), offset, .. } = case;
    let mut draft = rig.draft(format!("{}, {width}x{height}", case.name));
    let source = draft.input_buffer(&case.bytes)?;
    let layout = Layout::plane(Element::F32, width, height);
    let mut plane = |i: usize| draft.output_buffer(PLANE_NAMES[i], layout);
    let (a, b, c) = (plane(0)?, plane(1)?, plane(2)?);
    let status = draft.in_place("status", Element::U32, &STALE_STATUS)?;
    let parameters = words([columns, rows, stride, width, height, 3, 1, offset as usize, 0]);
    let dispatch = Dispatch::covering(rig.kernel(DEINTERLEAVE)?, [width, height, 1], TILE_GROUP)
        .bind(&[&source, &a, &b, &c, &rig.constants(&parameters)?, &status], &[]);
    Ok(draft.finish(vec![dispatch], move |[a, b, c, status], execution| {
        let view = |plane| PlaneMut::packed(cast_slice_mut(plane), width, height);
        let source = Plane::new(&case.bytes, 3 * columns, rows, stride)?;
        set_status(status, 0, 0);
        mct::deinterleave_rct_rgb8(source, offset, [view(a)?, view(b)?, view(c)?], execution)
    }))
}
